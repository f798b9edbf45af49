//! Plan 1's units and weights, as `docs/parity-plan-1.md` defines them.
//!
//! A *slab* has three lists: of row patterns, in groups; of sets of even columns; and of sets of
//! odd columns. Its cells are all their combinations. Each list is cut into near-equal runs, and
//! a unit is a tile of one run of each, with one stretch of each group's rotations.

mod constrained;
mod even;
mod grain;
pub mod necklaces;
mod odd;
mod slab;
mod stretches;

pub use grain::Grain;

use crate::engine::parity::cell::{ByParity, Parity, Squares, Tile, run, run_of_sets};
use constrained::Constrained;
use even::EvenBoard;
use odd::OddBoard;
use slab::Slabs;

pub struct Units {
    slabs: Box<dyn Slabs>,
    /// For each slab.
    cuts: Vec<Cut>,
    len: u64,
}

/// Into how many runs each list of a slab is cut.
struct Cut {
    first_unit: u64,
    group_runs: usize,
    set_runs: ByParity<usize>,
}

impl Cut {
    fn tiles_in_a_stretch(&self) -> usize {
        self.group_runs * self.set_runs.even * self.set_runs.odd
    }
}

impl Units {
    pub fn new(squares: &Squares) -> Units {
        if squares.is_uniform {
            Units::with_grain(squares, |crowd| Grain::of_empty_board(squares.n, crowd))
        } else {
            Units::with_grain(squares, |crowd| {
                Grain::of_constrained_board(squares.rows().len(), crowd)
            })
        }
    }

    /// `grain` is given the number of queens in a slab's crowded colour.
    pub fn with_grain(squares: &Squares, grain: impl Fn(usize) -> Grain) -> Units {
        let slabs: Box<dyn Slabs> = match Parity::of(squares.n) {
            // No symmetry moves anything.
            _ if squares.n < 2 || !squares.is_uniform => Box::new(Constrained::new(squares)),
            Parity::Even => Box::new(EvenBoard::new(squares.n)),
            Parity::Odd => Box::new(OddBoard::new(squares.n)),
        };
        let mut cuts = Vec::new();
        let mut len = 0;
        for index in 0..slabs.len() {
            let slab = slabs.slab(index);
            let most = grain(slab.crowd);
            let cut = Cut {
                first_unit: len,
                group_runs: slab.groups.len().div_ceil(most.groups),
                set_runs: ByParity {
                    even: slab.sets.even.len().div_ceil(most.even),
                    odd: slab.sets.odd.len().div_ceil(most.odd),
                },
            };
            len += slab.stretches.len() as u64 * cut.tiles_in_a_stretch() as u64;
            cuts.push(cut);
        }
        Units { slabs, cuts, len }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The cells of a unit.
    pub fn tile(&self, unit: u64) -> Tile {
        let index = self.cuts.partition_point(|cut| cut.first_unit <= unit) - 1;
        let cut = &self.cuts[index];
        let slab = self.slabs.slab(index);

        // The digits of its number within the slab, from the lowest.
        let mut rest = (unit - cut.first_unit) as usize;
        let mut next_digit = |base: usize| {
            let digit = rest % base;
            rest /= base;
            digit
        };
        let odd_run = next_digit(cut.set_runs.odd);
        let even_run = next_digit(cut.set_runs.even);
        let group_run = next_digit(cut.group_runs);
        let stretch = rest;

        let mut patterns = Vec::new();
        for &group in &slab.groups[run(slab.groups.len(), cut.group_runs, group_run)] {
            let of_steps = |steps| self.slabs.patterns(index, group, steps);
            patterns.extend(slab.stretches.patterns(stretch, of_steps));
        }
        let sets = ByParity {
            even: run_of_sets(&slab.sets.even, cut.set_runs.even, even_run).to_vec(),
            odd: run_of_sets(&slab.sets.odd, cut.set_runs.odd, odd_run).to_vec(),
        };
        Tile { patterns, sets }
    }
}
