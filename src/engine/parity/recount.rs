//! The second algorithm, with which an audit recounts a tile: textbook backtracking of each colour.
//!
//! It must not share a fault with the first. So it uses no kernel, list, join, vector code or moved
//! matrix: only the tile, which defines what is to be counted. `scripts/referee.rs` does without even that.

use super::units::Tile;
use crate::board::{Partial, ones};
use crate::engine::{SLICES, Stop, Stopped};

const EVEN_COLUMNS: u64 = 0x5555_5555;
/// With fewer rows left than this a search is over in moments, and does not ask whether to stop.
const ROWS_WORTH_STOPPING: usize = 8;

/// A slice has one in every [`SLICES`] of the tile's pairs of a pattern and a set of odd columns.
pub(super) fn count_slice(
    start: &Partial,
    tile: &Tile,
    slice: u64,
    stop: &Stop,
) -> Result<u128, Stopped> {
    let [evens, odds] = &tile.sets;
    let slots = Slots::new(start);
    let mut solutions = 0;
    for pair in (slice as usize..tile.patterns.len() * odds.len()).step_by(SLICES as usize) {
        let pattern = &tile.patterns[pair / odds.len()];
        let odd = &odds[pair % odds.len()];
        let rows = pattern.rows.into();
        let odd_columns = columns(odd.mask) << 1;
        let ours = Colour {
            parity: pattern.colour.into(),
            rows,
            odd_columns,
        };
        let our_ways = ours.placements(start, stop)?;
        let their_ways = ours.other(start).placements(start, stop)?;
        for even in evens {
            let [ours, theirs] =
                [columns(even.mask), start.columns & !columns(even.mask)].map(|set| slots.of(set));
            solutions += pattern.weight([even, odd])
                * u128::from(our_ways[ours])
                * u128::from(their_ways[theirs]);
        }
    }
    Ok(solutions)
}

/// The even columns of the board that a mask names.
fn columns(mask: u32) -> u64 {
    ones(mask.into()).map(|bit| 1 << (2 * bit)).sum()
}

/// Numbers the sets of even columns of a board from 0, with few gaps, by folding the right half of a
/// set in between the bits of its left half.
#[derive(Clone, Copy)]
struct Slots {
    half: u32,
}

impl Slots {
    fn new(start: &Partial) -> Slots {
        let width = u64::BITS - start.columns.leading_zeros();
        Slots {
            half: width.max(1).next_multiple_of(4) / 2,
        }
    }

    fn len(self) -> usize {
        1 << self.half
    }

    /// Odd columns are ignored.
    fn of(self, columns: u64) -> usize {
        let even = (columns & EVEN_COLUMNS) as usize;
        (even | even >> (self.half - 1)) & (self.len() - 1)
    }
}

/// One colour's rows and odd columns. It may take any even ones.
struct Colour {
    /// Row plus column of its squares, modulo 2.
    parity: usize,
    rows: u64,
    odd_columns: u64,
}

impl Colour {
    fn other(&self, start: &Partial) -> Colour {
        let odd_columns = start.columns & !EVEN_COLUMNS & !self.odd_columns;
        Colour {
            parity: 1 - self.parity,
            rows: start.rows & !self.rows,
            odd_columns,
        }
    }

    /// The ways to fill its rows, at the slot of the even columns that they use.
    fn placements(&self, start: &Partial, stop: &Stop) -> Result<Vec<u64>, Stopped> {
        let takes_even_column = |row: usize| row % 2 == self.parity;
        let mut rows: Vec<_> = ones(self.rows).collect();
        // Rows with few choices first, and from the middle out, as that cuts the search short soonest.
        let height = (u64::BITS - start.rows.leading_zeros()) as usize;
        rows.sort_by_key(|&row| (takes_even_column(row), (2 * row).abs_diff(height)));
        let choices = |row| {
            start.open[row]
                & if takes_even_column(row) {
                    EVEN_COLUMNS
                } else {
                    self.odd_columns
                }
        };
        let rows: Vec<_> = rows.into_iter().map(|row| (row, choices(row))).collect();

        let slots = Slots::new(start);
        let mut search = Backtracker {
            slots,
            ways: vec![0; slots.len()],
            stop,
        };
        if rows.is_empty() {
            search.ways[0] = 1;
        } else {
            search.fill(&rows, 0, 0, 0);
        }
        // A search that was stopped has only given up quietly.
        stop.check().map(|()| search.ways)
    }
}

struct Backtracker<'a> {
    slots: Slots,
    ways: Vec<u64>,
    stop: &'a Stop,
}

impl Backtracker<'_> {
    /// Each row comes with the columns that it may take. The masks have the lines that are taken.
    fn fill(&mut self, rows: &[(usize, u64)], columns: u64, sums: u64, differences: u64) {
        if rows.len() >= ROWS_WORTH_STOPPING && self.stop.check().is_err() {
            return;
        }
        let (row, choices) = rows[0];
        let mut open = choices & !(columns | sums >> row | differences >> (31 - row));
        while open != 0 {
            let queen = open & open.wrapping_neg();
            open ^= queen;
            if rows.len() == 1 {
                self.ways[self.slots.of(columns | queen)] += 1;
            } else {
                let sum = queen << row;
                let difference = queen << (31 - row);
                self.fill(
                    &rows[1..],
                    columns | queen,
                    sums | sum,
                    differences | difference,
                );
            }
        }
    }
}
