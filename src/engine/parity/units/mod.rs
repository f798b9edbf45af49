//! Cuts the cells of a board into units, and weighs them by symmetry.
//!
//! A *slab* has three lists: of row patterns, in groups; of sets of even columns; and of sets of
//! odd columns. Its cells are all their combinations. Each list is cut into near-equal runs, and
//! a unit is a *tile*: one run of each, with one stretch of each group's rotations.
//!
//! `docs/parity-plan-1.md` states all of this for outside programs, and checkpoints refer to units by
//! index. So any change here needs a new plan version.

mod constrained;
mod even;
mod grain;
mod necklaces;
mod odd;
mod stretches;

use crate::Board;
use crate::board::Partial;
use crate::engine::Description;
use constrained::Constrained;
use even::EvenBoard;
pub(super) use grain::Grain;
pub(super) use necklaces::least_rotation;
use odd::OddBoard;
use std::ops::Range;
use std::sync::Arc;
use stretches::Stretches;

/// No rank has more sets than this, so a run of this length holds the start of one.
const LONG_RUN: usize = 64;

/// The rows that one colour has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    pub rows: u32,
    /// Row plus column of its squares, modulo 2.
    pub colour: u8,
    /// By whether the set of even columns is tied, and then that of odd ones.
    pub weights: [[u8; 2]; 2],
}

impl Pattern {
    /// How many solutions each one in this cell stands for.
    pub fn weight(&self, [even, odd]: [&ColumnSet; 2]) -> u128 {
        let weight = self.weights[usize::from(even.is_tied)][usize::from(odd.is_tied)];
        u128::from(weight * even.weight * odd.weight)
    }
}

/// The even columns, or the odd ones, that a pattern's colour has.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnSet {
    /// Bit `j` is column `2j`, or `2j + 1`.
    pub mask: u32,
    /// A list is cut only where this changes, if it can be: `shifts` needs whole ranks.
    pub rank: u32,
    pub is_tied: bool,
    pub weight: u8,
}

impl ColumnSet {
    pub fn plain(mask: u32) -> ColumnSet {
        ColumnSet {
            mask,
            rank: mask,
            is_tied: false,
            weight: 1,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub patterns: Vec<Pattern>,
    /// Of even columns, and of odd ones.
    pub sets: [Vec<ColumnSet>; 2],
}

impl Tile {
    pub fn describe(&self, description: &mut Description) {
        for pattern in &self.patterns {
            description
                .0
                .extend([u64::from(pattern.rows), pattern.colour.into()]);
            description.0.extend(
                pattern
                    .weights
                    .as_flattened()
                    .iter()
                    .map(|&weight| u64::from(weight)),
            );
        }
        for &ColumnSet {
            mask,
            is_tied,
            weight,
            ..
        } in self.sets.iter().flatten()
        {
            description.number(u64::from(mask) << 16 | u64::from(is_tied) << 8 | u64::from(weight));
        }
    }

    /// By its patterns, or if it has only one, by its columns. It must have more than one cell.
    pub fn halves(&self) -> Vec<Tile> {
        if self.patterns.len() == 1 {
            assert!(
                self.sets.iter().any(|sets| sets.len() > 1),
                "a cell has no halves"
            );
            return self.halves_by_columns();
        }
        let half = |patterns: &[Pattern]| Tile {
            patterns: patterns.to_vec(),
            sets: self.sets.clone(),
        };
        self.patterns
            .chunks(self.patterns.len().div_ceil(2))
            .map(half)
            .collect()
    }

    /// By the longer of its lists of sets.
    pub fn halves_by_columns(&self) -> Vec<Tile> {
        let parity = usize::from(self.sets[1].len() >= self.sets[0].len());
        let half = |sets: &[ColumnSet]| {
            let mut tile = self.clone();
            tile.sets[parity] = sets.to_vec();
            tile
        };
        (0..2)
            .map(|index| half(run_of_sets(&self.sets[parity], 2, index)))
            .collect()
    }
}

struct Slab {
    /// The queens of the colour that has more.
    crowd: usize,
    stretches: Stretches,
    /// A mask for each group of patterns.
    groups: Arc<[u32]>,
    sets: [Arc<[ColumnSet]>; 2],
}

/// The slabs of one kind of board.
trait Slabs: Send + Sync {
    fn len(&self) -> usize;
    fn slab(&self, index: usize) -> Slab;
    /// The patterns that some `steps` of rotation give one of a slab's groups.
    fn patterns(&self, index: usize, group: u32, steps: Range<usize>) -> Vec<Pattern>;
}

pub(super) struct Units {
    slabs: Box<dyn Slabs>,
    /// For each slab its first unit, and the runs of its three lists.
    cuts: Vec<(u64, [usize; 3])>,
    len: u64,
}

impl Units {
    pub fn of_empty_board(n: usize) -> Units {
        Units::of_empty_board_with(n, |crowd| Grain::of_empty_board(n, crowd))
    }

    pub fn of_empty_board_with(n: usize, grain: impl Fn(usize) -> Grain) -> Units {
        match n {
            // No symmetry moves anything.
            0 | 1 => Units::new(Constrained::new(n, &Partial::empty(n), 0), grain),
            _ if n.is_multiple_of(2) => Units::new(EvenBoard::new(n), grain),
            _ => Units::new(OddBoard::new(n), grain),
        }
    }

    /// Without symmetry.
    pub fn of(board: &Board, start: &Partial) -> Units {
        let placed_on_dark = board
            .queens()
            .filter(|queen| (queen.row + queen.column) % 2 == 0)
            .count();
        Units::new(
            Constrained::new(board.n(), start, placed_on_dark),
            |crowd| Grain::of_constrained_board(start.rows_left(), crowd),
        )
    }

    /// For an empty board of size `n`, moved or with a row narrowed to give `start`.
    pub fn of_subtrees(n: usize, start: &Partial) -> Units {
        Units::new(Constrained::new(n, start, 0), |_| Grain::OF_SUBTREES)
    }

    fn new(slabs: impl Slabs + 'static, grain: impl Fn(usize) -> Grain) -> Units {
        let mut cuts = Vec::new();
        let mut len = 0;
        for index in 0..slabs.len() {
            let Slab {
                crowd,
                stretches,
                groups,
                sets: [even, odd],
            } = slabs.slab(index);
            let most = grain(crowd);
            let runs = [
                (groups.len(), most.groups),
                (even.len(), most.even),
                (odd.len(), most.odd),
            ];
            let runs = runs.map(|(len, most)| len.div_ceil(most));
            cuts.push((len, runs));
            len += stretches.len() as u64 * runs.iter().map(|&runs| runs as u64).product::<u64>();
        }
        Units {
            slabs: Box::new(slabs),
            cuts,
            len,
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn tile(&self, unit: u64) -> Tile {
        let index = self
            .cuts
            .partition_point(|&(first_unit, _)| first_unit <= unit)
            - 1;
        let (first_unit, [group_runs, even_runs, odd_runs]) = self.cuts[index];
        let Slab {
            stretches,
            groups,
            sets: [even, odd],
            ..
        } = self.slabs.slab(index);
        let tiles = group_runs * even_runs * odd_runs;
        let stretch = (unit - first_unit) as usize / tiles;
        let place = (unit - first_unit) as usize % tiles;
        let mut patterns = Vec::new();
        for &group in &groups[run(groups.len(), group_runs, place / odd_runs / even_runs)] {
            patterns.extend(
                stretches.patterns(stretch, |steps| self.slabs.patterns(index, group, steps)),
            );
        }
        let even = run_of_sets(&even, even_runs, place / odd_runs % even_runs).to_vec();
        let odd = run_of_sets(&odd, odd_runs, place % odd_runs).to_vec();
        Tile {
            patterns,
            sets: [even, odd],
        }
    }
}

/// One of `runs` near-equal runs of a list.
fn run(len: usize, runs: usize, index: usize) -> Range<usize> {
    len * index / runs..len * (index + 1) / runs
}

/// As [`run`], but if the runs are long, each cut moves back to the start of its rank.
fn run_of_sets(sets: &[ColumnSet], runs: usize, index: usize) -> &[ColumnSet] {
    let are_long = sets.len() >= LONG_RUN * runs;
    let moved_back = |mut cut: usize| {
        while are_long && (1..sets.len()).contains(&cut) && sets[cut - 1].rank == sets[cut].rank {
            cut -= 1;
        }
        cut
    };
    let Range { start, end } = run(sets.len(), runs, index);
    &sets[moved_back(start)..moved_back(end)]
}

/// Whether an `n` board has room for this many queens of one colour.
///
/// Their diagonals are at least two apart each way, so the variances of their rows and of their
/// columns add up to (queens^2 - 1) / 3 or more. Even the outermost lines may fall short of that.
pub(super) fn has_room(n: usize, queens: usize) -> bool {
    let spread: usize = (0..queens)
        .map(|queen| (n - 1 - queen / 2 * 2).pow(2))
        .sum();
    3 * spread + 2 * queens >= 2 * queens.pow(3)
}
