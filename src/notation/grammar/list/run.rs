//! The entries between two brackets, or on one line: columns, a square, or the cells of a row.

use crate::Error;
use crate::notation::boards::{Boards, Cell, MAX_GRID, Named, Row, limit_queens};
use crate::notation::text::{Place, is_unseparated, whole_number};

#[derive(Default)]
pub struct Run {
    pub place: Place,
    pub entries: usize,
    /// Those that are numbers, and those that are marks. `0` and `1` are both.
    numbers: Vec<u32>,
    cells: Vec<Cell>,
    /// The digits of each number, if all have as many.
    digits: Option<usize>,
    /// The separator that came last, if it did.
    pub separator: Option<char>,
    /// Whether there was nothing between two separators. That is padding if no entry follows.
    has_gap: bool,
    /// Whether a `;` or `|` parts its entries, and so cannot be the end of it.
    has_strong_separator: bool,
}

impl Run {
    /// Adds an entry that is a number, a mark, or both.
    pub fn push(&mut self, place: Place, word: &str, mark: Option<char>) -> Result<(), Error> {
        let number = whole_number(word);
        let digits = word.len();
        if self.entries == 0 {
            self.place = place;
            self.digits = Some(digits);
        }
        let entry = self.entries + 1;
        let are_numbers = self.are_numbers();
        let are_cells = self.are_cells();
        limit_queens(place, entry)?;
        place.ensure(
            !self.has_gap,
            format_args!("entry {entry} is empty; every row needs a column"),
        )?;
        self.entries = entry;
        self.separator = None;
        self.digits = self.digits.filter(|&all| all == digits);
        self.numbers.extend(number.filter(|_| are_numbers));
        let cell = mark.map(|mark| Cell {
            mark,
            column: place.column as u32,
        });
        self.cells
            .extend(cell.filter(|_| are_cells && entry <= MAX_GRID));
        let misfit = format_args!(
            "entry {entry} does not fit the others: a list holds columns or marks, not both"
        );
        place.ensure(self.are_numbers() || self.are_cells(), misfit)
    }

    pub fn separate(&mut self, sign: char) {
        self.has_strong_separator |= self.entries > 0 && matches!(sign, ';' | '|');
        self.has_gap |= self.separator.replace(sign) == Some(sign) && self.entries > 0;
    }

    /// Whether a `;` or `|` would end it. `2 4 1 3; 3 1 4 2` is two lists, but `2; 4; 1; 3` is one.
    pub fn is_whole(&self, is_inside_brackets: bool) -> bool {
        !self.has_strong_separator && self.entries >= if is_inside_brackets { 2 } else { 4 }
    }

    fn are_numbers(&self) -> bool {
        self.numbers.len() == self.entries
    }

    pub fn are_cells(&self) -> bool {
        self.cells.len() == self.entries
    }

    pub fn lone_number(&self) -> Option<(Place, u32)> {
        self.numbers
            .first()
            .filter(|_| self.entries == 1)
            .map(|&number| (self.place, number))
    }

    /// Returns whether it was a square.
    pub fn hand_over(self, is_nested: bool, out: &mut Boards) -> Result<bool, Error> {
        let are_numbers = self.are_numbers();
        let are_cells = self.are_cells();
        let Run {
            place,
            numbers,
            cells,
            ..
        } = self;
        let written = |digits: usize| {
            numbers
                .iter()
                .map(move |number| format!("{number:0digits$}"))
        };
        // Whole lists like `2413 3142` are too large to be columns or a square.
        let are_large = || {
            numbers
                .iter()
                .all(|&number| number as usize > numbers.len().max(100))
        };
        // But two numbers are a square of a large board, unless each has every column of a small
        // one.
        let is_a_square = |digits: usize| {
            let has_leading_zero = written(digits).any(|list| list.starts_with('0'));
            let are_lists =
                !out.is_among_pairs() && written(digits).all(|list| is_permutation(&list));
            numbers.len() == 2 && !has_leading_zero && !are_lists
        };
        let are_lists = |&digits: &usize| {
            are_numbers
                && are_large()
                && written(digits).any(|list| is_unseparated(&list))
                && !is_a_square(digits)
        };
        let are_too_many_cells =
            self.entries > MAX_GRID && are_numbers && numbers.iter().all(|&number| number <= 1);
        place.ensure(
            !are_too_many_cells,
            format_args!("a line may have at most {MAX_GRID} cells"),
        )?;
        // `1 1 1 1` is a wrong solution, but a puzzle's row of queens.
        let could_be_columns =
            || are_numbers && !numbers[1..].contains(&0) && !out.is_puzzle() && !out.expects_row();
        match (self.digits.filter(are_lists), &numbers[..]) {
            _ if self.entries == 0 => {}
            (Some(digits), _) => written(digits).try_for_each(|list| out.digits(place, &list))?,
            (_, &[row, column]) if are_numbers => {
                let named = if is_nested {
                    Named::Pair
                } else {
                    Named::BarePair
                };
                return out.square(place, named([row, column])).map(|()| true);
            }
            _ if are_cells && !could_be_columns() => out.row(Row::new(place.line, cells))?,
            _ => out.columns(place, numbers, None)?,
        }
        Ok(false)
    }
}

/// Whether no digit of `list` occurs twice, and none is too high for a column.
fn is_permutation(list: &str) -> bool {
    is_unseparated(list) && list.chars().all(|digit| list.matches(digit).count() == 1)
}
