//! The board that the cells divide, and what each colour has of it in one cell.

use super::{ByColour, Colour, ColumnMask, ColumnSet, Columns, Parity, Pattern, Rows, Side};
use crate::Board;
use crate::board::Partial;

/// Where queens may still stand, on a board of at most 32 lines each way.
#[derive(Clone)]
pub struct Squares {
    pub n: usize,
    pub start: Partial,
    /// The queens that stand there already.
    pub placed: ByColour<usize>,
    /// Every row is alike, so that moving a colour's rows up or down leaves its count the same.
    pub is_uniform: bool,
}

impl Squares {
    pub fn new(board: &Board, start: Partial) -> Squares {
        let on = |colour| {
            board
                .queens()
                .filter(|&queen| Colour::of(queen) == colour)
                .count()
        };
        Squares {
            n: board.n(),
            start,
            placed: ByColour::from_fn(on),
            is_uniform: board.is_empty(),
        }
    }

    /// The unfilled rows.
    pub fn rows(&self) -> Rows {
        Rows::new(self.start.rows as u32)
    }

    /// The unfilled columns.
    pub fn columns(&self) -> Columns {
        Columns::new(self.start.columns as u32)
    }

    /// The columns of an unfilled row that are neither blocked nor attacked.
    pub fn open_in(&self, row: usize) -> Columns {
        Columns::new(self.start.open[row] as u32).and(self.columns())
    }

    pub fn mirroring_keeps_colours(&self) -> bool {
        self.is_uniform && self.n % 2 == 1
    }

    /// The rows that a `side` has in the cells of a `pattern`.
    pub fn rows_of(&self, side: Side, pattern: &Pattern) -> Rows {
        match side {
            Side::Named => pattern.rows,
            Side::Other => self.rows().without(pattern.rows),
        }
    }

    /// The columns that a `side` has in the cells of a `set`, whose columns have this `parity`.
    pub fn columns_of(&self, side: Side, set: &ColumnSet, parity: Parity) -> ColumnMask {
        match side {
            Side::Named => set.mask,
            Side::Other => self.columns().mask(parity).without(set.mask),
        }
    }
}
