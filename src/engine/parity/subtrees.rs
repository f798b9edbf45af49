//! Counts the solutions under every placement of the first two rows, in one sweep over the cells.
//! It is cut as plan 1 cuts a constrained board, and counted by the join. It is never saved.
//!
//! The first queen is taken to be in an even column. Mirroring gives the odd ones on an even board.
//! An odd board is swept again, moved one column to the right; there mirroring spares half of each.

use super::cell::{ByColour, Colour, Columns, Parity, Squares, Tile};
use super::join::Joiner;
use super::join::openings::{self, Opening, second_colour};
use super::plans::one::{Grain, Units};
use crate::board::{Partial, low_bits};
use crate::engine::{Abandoned, Context, MemoryNeeds, Plan, Stopped, SubtreeSums, Tally};
use crate::simd::with_simd;
use crate::{Board, Square};
use std::ops::RangeInclusive;

/// Smaller boards take no time either way. On larger ones the matrices outgrow the caches, and
/// counting each subtree by itself is about as quick.
const SIZES: RangeInclusive<usize> = 12..=22;
const _: () = assert!(*SIZES.end() < openings::MAX_COLUMNS);

pub fn plan(board: &Board, worker_memory: usize, sums: SubtreeSums) -> Option<Box<dyn Plan>> {
    let n = board.n();
    let has_memory = worker_memory as u64 >= MemoryNeeds::for_lists(n).most / 2;
    if board.is_empty() && SIZES.contains(&n) && has_memory {
        Some(Box::new(Subtrees::new(n, sums)))
    } else {
        None
    }
}

pub struct Subtrees {
    n: usize,
    pub sweeps: Vec<Sweep>,
    sums: SubtreeSums,
}

/// The cells whose first queen is dark, once the board is `moved` this many columns to the right.
pub struct Sweep {
    moved: usize,
    pub joiner: Joiner,
    units: Units,
    /// By the colour of their second queen.
    openings: ByColour<Vec<Opening>>,
}

impl Sweep {
    fn new(n: usize, moved: usize) -> Sweep {
        let mut start = Partial::empty(n);
        start.columns <<= moved;
        for row in 0..n {
            start.open[row] <<= moved;
        }
        let first_columns = if n.is_multiple_of(2) {
            n
        } else {
            moved + n / 2 + 1
        };
        start.open[0] &= u64::from(Columns::all(Parity::Even).bits()) & low_bits(first_columns);
        let squares = Squares {
            n,
            start,
            placed: ByColour::default(),
            is_uniform: false,
        };

        let mut openings = ByColour::<Vec<_>>::default();
        for first in squares.open_in(0).iter() {
            for second in squares
                .open_in(1)
                .iter()
                .filter(|second| second.abs_diff(first) > 1)
            {
                openings[Colour::of(Square::new(1, second))].push(Opening { first, second });
            }
        }
        Sweep {
            moved,
            units: Units::with_grain(&squares, |_| Grain::OF_SUBTREES),
            joiner: Joiner::new(squares),
            openings,
        }
    }
}

impl Subtrees {
    pub fn new(n: usize, sums: SubtreeSums) -> Subtrees {
        let sweeps = (0..=n % 2).map(|moved| Sweep::new(n, moved)).collect();
        Subtrees { n, sweeps, sums }
    }

    /// Its patterns all give the second queen one colour.
    fn count_tile(&self, sweep: &Sweep, tile: &Tile, context: &Context) -> Result<(), Stopped> {
        let openings = &sweep.openings[second_colour(&tile.patterns[0])];
        let counted = with_simd!(context.backend, |simd| openings::count(
            simd,
            &sweep.joiner,
            tile,
            openings,
            context
        ));
        let counts = match counted {
            Ok(counts) => counts,
            Err(Abandoned::Stopped) => return Err(Stopped),
            Err(Abandoned::TooLong) => {
                return tile
                    .halves()
                    .iter()
                    .try_for_each(|half| self.count_tile(sweep, half, context));
            }
        };
        for (opening, count) in openings.iter().zip(counts) {
            let columns = [opening.first - sweep.moved, opening.second - sweep.moved];
            self.sums.add(columns, count);
            let is_in_the_middle = 2 * columns[0] + 1 == self.n;
            if !is_in_the_middle {
                self.sums
                    .add(columns.map(|column| self.n - 1 - column), count);
            }
        }
        Ok(())
    }
}

impl Plan for Subtrees {
    fn unit_count(&self) -> u64 {
        self.sweeps.iter().map(|sweep| sweep.units.len()).sum()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let (sweep, unit) = match index.checked_sub(self.sweeps[0].units.len()) {
            None => (&self.sweeps[0], index),
            Some(unit) => (&self.sweeps[1], unit),
        };
        let whole = sweep.units.tile(unit);
        for colour in Colour::BOTH {
            let mut tile = whole.clone();
            tile.patterns
                .retain(|pattern| second_colour(pattern) == colour);
            if !tile.patterns.is_empty() {
                self.count_tile(sweep, &tile, context)?;
            }
        }
        Ok(Tally::default())
    }
}
