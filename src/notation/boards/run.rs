//! The entries between two brackets, or on one line: columns, or the cells of a row.

use super::claim::{Claim, too_many_queens};
use super::grid::{Cell, MAX_GRID};
use crate::Error;
use crate::notation::text::{Place, is_unseparated};

#[derive(Default)]
pub struct Run {
    pub place: Place,
    pub entries: usize,
    /// Those that are numbers.
    pub numbers: Vec<u32>,
    /// Those that are marks. `0` and `1` are both.
    pub cells: Vec<Cell>,
    /// The digits of each number, if all have as many.
    pub digits: Option<usize>,
    /// The brackets around it.
    pub depth: usize,
    /// Whether a `;` or `|` parts its entries, and so cannot be the end of it.
    pub has_strong_separator: bool,
}

impl Run {
    /// Adds an entry that is a number with so many digits, a mark, or both.
    pub fn push(
        &mut self,
        place: Place,
        number: Option<(u32, usize)>,
        mark: Option<char>,
    ) -> Result<(), Error> {
        if self.entries == 0 {
            (self.place, self.digits) = (place, number.map(|(_, digits)| digits));
        }
        if self.entries == Claim::MAX_N {
            return Err(too_many_queens(place));
        }
        let (are_numbers, are_cells) = (self.are_numbers(), self.are_cells());
        self.entries += 1;
        if let Some((number, digits)) = number.filter(|_| are_numbers) {
            self.numbers.push(number);
            self.digits = self.digits.filter(|&common| common == digits);
        }
        if let Some(mark) = mark.filter(|_| are_cells && self.entries <= MAX_GRID) {
            self.cells.push(Cell { mark, column: place.column as u32 });
        }
        if !self.are_numbers() && !self.are_cells() {
            return Err(place.error(format!(
                "entry {} does not fit the others: a list holds columns or marks, not both",
                self.entries
            )));
        }
        Ok(())
    }

    pub fn are_numbers(&self) -> bool {
        self.numbers.len() == self.entries
    }

    pub fn are_cells(&self) -> bool {
        self.cells.len() == self.entries
    }

    /// A row and a column.
    pub fn pair(&self) -> Option<[u32; 2]> {
        let is_pair = self.are_numbers() && self.digits_of_unseparated_lists().is_none();
        self.numbers[..].try_into().ok().filter(|_| is_pair)
    }

    /// The length of each entry, if they are whole lists like `2413 3142`: too large to be columns or a square.
    pub fn digits_of_unseparated_lists(&self) -> Option<usize> {
        let are_large = || self.numbers.iter().all(|&number| number as usize > self.entries.max(100));
        let are_lists =
            |digits: usize| self.numbers.iter().any(|number| is_unseparated(&format!("{number:0digits$}")));
        self.digits.filter(|&digits| (4..=10).contains(&digits) && are_large() && are_lists(digits))
    }

    /// Takes back the last entry, if it is a number.
    pub fn pop_number(&mut self) -> Option<u32> {
        let number = if self.are_numbers() { self.numbers.pop()? } else { return None };
        self.entries -= 1;
        self.cells.truncate(self.entries);
        Some(number)
    }
}
