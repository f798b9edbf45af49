//! Lists of columns. The first of a text settles whether they all count from 0 or from 1.

use super::{Boards, Claim, Notation, limit_queens};
use crate::Error;
use crate::notation::text::Place;

impl Boards {
    pub fn columns(&mut self, place: Place, mut columns: Vec<u32>, n: Option<usize>) -> Result<(), Error> {
        self.drop_index(&mut columns);
        self.end_board()?;
        let n = n.unwrap_or(columns.len());
        limit_queens(place, n.max(columns.len()))?;
        // In `0 2 0 0`, or `2 4 0 3`, a zero rather stands for a queen that is missing.
        let zeros = columns.iter().filter(|&&column| column == 0).count();
        let may_start_at_zero = (zeros == 1 || (zeros > 1 && !self.is_puzzle()))
            && columns.iter().all(|&column| (column as usize) < n);
        let base = *self.summary.base.get_or_insert(u32::from(!may_start_at_zero));
        if let Some(index) = columns.iter().position(|&column| column < base) {
            return Err(place.error(format!("entry {} is 0, but these columns count from 1", index + 1)));
        }
        let queens = (0..).zip(columns).map(|(row, column)| [row, column - base]).collect();
        self.claim(Claim { base, queens, ..Claim::new(place, Notation::Columns, n) })
    }

    /// Columns that are run together: `2413`.
    pub fn digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.columns(place, digits.chars().filter_map(|digit| digit.to_digit(10)).collect(), None)
    }

    /// Takes the number of a table's row off `columns`, as pandas and judges print one under labels.
    fn drop_index(&mut self, columns: &mut Vec<u32>) {
        let has_index = |width: usize| columns.len() == width + 1;
        let (is_lone, header) = (!self.block.has_rows(), &mut self.block.header);
        if let Some(header) = header.take_if(|header| {
            let fits = header.are_names && header.width == columns.len();
            is_lone && (fits || (has_index(header.width) && columns[0] <= 1))
        }) {
            self.summary.skipped_lines += 1;
            self.next_index = has_index(header.width).then(|| (header.width, columns[0]));
        }
        self.next_index = self.next_index.filter(|&(width, index)| has_index(width) && columns[0] == index);
        if let Some((_, index)) = &mut self.next_index {
            *index = index.saturating_add(1);
            columns.remove(0);
        }
    }
}
