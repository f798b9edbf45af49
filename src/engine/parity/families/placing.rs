//! Places the queens of one arm by plain backtracking. That lists the fixed arm, and counts a colour
//! where there are no lists.

use super::lists::NewRow;
use super::transposed::TransposedTile;
use crate::board::ones;
use crate::engine::parity::cell::{Colour, ColumnMask, Parity, RowMask};
use crate::engine::{Stop, Stopped};
use crate::simd::Simd;

/// For one colour of a tile. Its entries are those of the back end `S`.
pub struct Placer<'a, S> {
    pub tile: &'a TransposedTile,
    pub colour: Colour,
    pub simd: S,
}

impl<S: Simd> Placer<'_, S> {
    /// Every placement of the arm in these `rows` and the even columns.
    pub fn fixed_arm(&self, rows: RowMask) -> Vec<u64> {
        let mut entries = Vec::new();
        let columns = self.tile.even_columns[self.colour];
        place(
            &self.new_rows(rows, Parity::Even),
            columns.bits() as u16,
            0,
            &mut |entry| entries.push(entry),
        );
        entries
    }

    /// The ways to add an arm in these `rows` and `odd_columns` to one of the `entries`.
    pub fn count_added(
        &self,
        entries: &[u64],
        rows: RowMask,
        odd_columns: ColumnMask,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let rows = self.new_rows(rows, Parity::Odd);
        let mut count = 0;
        for &entry in entries {
            stop.check()?;
            place(&rows, odd_columns.bits() as u16, entry, &mut |_| count += 1);
        }
        Ok(count)
    }

    /// The `rows` of the arm in `columns` of one parity, from the middle out, as that cuts a search
    /// short soonest.
    fn new_rows(&self, rows: RowMask, columns: Parity) -> Vec<NewRow> {
        let mut rows: Vec<_> = rows.lines(self.colour.across(columns)).iter().collect();
        let middle = rows.iter().sum::<usize>() / rows.len().max(1);
        rows.sort_by_key(|row| row.abs_diff(middle));
        rows.into_iter()
            .map(|row| NewRow::new(self.simd, &self.tile.open, row, columns))
            .collect()
    }
}

/// Hands `found` every way to add a queen to `entry` in each of `rows`, with these `columns`.
fn place(rows: &[NewRow], columns: u16, entry: u64, found: &mut impl FnMut(u64)) {
    let Some((row, rows)) = rows.split_first() else {
        return found(entry);
    };
    let fits = |column: usize| u16::from(entry & row.queens[column % 16] == 0) << column;
    let fitting =
        ones((columns & row.open).into()).fold(0, |fitting, column| fitting | fits(column));
    for column in ones(fitting.into()) {
        place(
            rows,
            columns ^ 1 << column,
            entry | row.queens[column],
            found,
        );
    }
}
