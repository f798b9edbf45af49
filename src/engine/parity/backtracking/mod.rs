//! Counts a tile by textbook backtracking of each colour. Audits of plan 1 use it.
//!
//! It must not share a fault with the join, which counted. So it uses no kernel, list, vector code
//! or moved matrix: only the tile, which defines what is to be counted. `scripts/referee.rs` does
//! without even that.
//!
//! For example, let dark have rows 0, 3, 4 and 7 of the 8 x 8 board, and odd columns 3 and 5. The
//! search fills rows 3 and 7 from those two columns, and rows 0 and 4 from any even ones. It notes
//! each placement under the even columns that it took: two of them took columns 0 and 2. The same
//! search for light finds one placement that took the other even columns, 4 and 6. So that cell
//! holds 2 x 1 solutions, and the same two searches serve every other set of even columns.

use super::cell::{ByParity, BySide, ColumnSet, Columns, Parity, Pattern, Side, Squares, Tile};
use crate::engine::{SLICES, Stop, Stopped};

/// With fewer rows left than this a search is over in moments, and does not ask whether to stop.
const ROWS_WORTH_STOPPING: usize = 8;

/// A slice has one in every [`SLICES`] of the tile's pairs of a pattern and a set of odd columns.
pub fn count_slice(
    squares: &Squares,
    tile: &Tile,
    slice: u64,
    stop: &Stop,
) -> Result<u128, Stopped> {
    let slots = Slots::new(squares.columns());
    let pairs = tile.patterns.len() * tile.sets.odd.len();
    let mut solutions = 0;
    for pair in (slice as usize..pairs).step_by(SLICES as usize) {
        let pattern = &tile.patterns[pair / tile.sets.odd.len()];
        let odd = &tile.sets.odd[pair % tile.sets.odd.len()];
        let ways = BySide {
            named: placements(squares, Side::Named, pattern, odd, stop)?,
            other: placements(squares, Side::Other, pattern, odd, stop)?,
        };
        for even in &tile.sets.even {
            let in_cell = BySide::from_fn(|side| {
                let columns = squares
                    .columns_of(side, even, Parity::Even)
                    .lines(Parity::Even);
                u128::from(ways[side][slots.of(columns.bits().into())])
            });
            solutions += pattern.weight(ByParity { even, odd }) * in_cell.named * in_cell.other;
        }
    }
    Ok(solutions)
}

/// The ways to fill the rows of a `side`, given its `odd` columns, at the slot of the even columns
/// that they use.
fn placements(
    squares: &Squares,
    side: Side,
    pattern: &Pattern,
    odd: &ColumnSet,
    stop: &Stop,
) -> Result<Vec<u64>, Stopped> {
    let allowed = ByParity {
        even: Columns::all(Parity::Even),
        odd: squares
            .columns_of(side, odd, Parity::Odd)
            .lines(Parity::Odd),
    };
    let parity_of_columns = |row| pattern.colour_of(side).across(Parity::of(row));
    let mut numbers: Vec<_> = squares.rows_of(side, pattern).iter().collect();
    // Rows with few choices first, and from the middle out, as that cuts the search short soonest.
    let height = (u32::BITS - squares.rows().bits().leading_zeros()) as usize;
    numbers.sort_by_key(|&row| {
        (
            parity_of_columns(row) == Parity::Even,
            (2 * row).abs_diff(height),
        )
    });
    let row = |number| Row {
        number,
        choices: squares
            .open_in(number)
            .and(allowed[parity_of_columns(number)])
            .bits()
            .into(),
    };
    let rows: Vec<_> = numbers.into_iter().map(row).collect();

    let slots = Slots::new(squares.columns());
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
    stop.check()?;
    Ok(search.ways)
}

/// Numbers the sets of even columns of a board from 0, with few gaps, by folding the right half of
/// a set in between the bits of its left half.
#[derive(Clone, Copy)]
struct Slots {
    half: u32,
}

impl Slots {
    fn new(columns: Columns) -> Slots {
        let width = u32::BITS - columns.bits().leading_zeros();
        Slots {
            half: width.max(1).next_multiple_of(4) / 2,
        }
    }

    fn len(self) -> usize {
        1 << self.half
    }

    /// Odd columns are ignored.
    fn of(self, columns: u64) -> usize {
        let even = (columns & u64::from(Columns::all(Parity::Even).bits())) as usize;
        (even | even >> (self.half - 1)) & (self.len() - 1)
    }
}

#[derive(Clone, Copy)]
struct Row {
    number: usize,
    /// The columns that its queen may take.
    choices: u64,
}

struct Backtracker<'a> {
    slots: Slots,
    ways: Vec<u64>,
    stop: &'a Stop,
}

impl Backtracker<'_> {
    /// The three masks have the columns and the diagonals that are taken.
    fn fill(&mut self, rows: &[Row], columns: u64, sums: u64, differences: u64) {
        if rows.len() >= ROWS_WORTH_STOPPING && self.stop.check().is_err() {
            return;
        }
        let row = rows[0].number;
        let mut open = rows[0].choices & !(columns | sums >> row | differences >> (31 - row));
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
