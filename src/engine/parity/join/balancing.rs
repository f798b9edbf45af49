//! Adds up the balance cell by cell, just as it is defined. That costs little beside a join.

use super::matrix::{At, Matrix};
use crate::engine::Balance;
use crate::engine::parity::cell::{
    BalanceRule, ByParity, ColumnSet, Columns, Pattern, Side, Slides, Squares, Tile,
};
use std::num::Wrapping;

/// For one side of one pattern.
pub struct PatternBalance<'a> {
    rule: BalanceRule,
    squares: &'a Squares,
    pattern: &'a Pattern,
    side: Side,
    rows: Slides,
}

impl<'a> PatternBalance<'a> {
    pub fn new(rule: BalanceRule, squares: &'a Squares, pattern: &'a Pattern, side: Side) -> Self {
        PatternBalance {
            rule,
            squares,
            pattern,
            side,
            rows: rule.slides(pattern.colour_of(side), squares.rows_of(side, pattern)),
        }
    }

    /// Of all the side's counts in a `tile`.
    pub fn of_matrix(&self, tile: &Tile, matrix: &Matrix) -> Balance {
        let mut balance = Wrapping(0);
        for (line, even) in tile.sets.even.iter().enumerate() {
            for (cell, odd) in tile.sets.odd.iter().enumerate() {
                let count = matrix.count_at(At { line, cell });
                if count != 0 {
                    balance += self.of_cell(ByParity { even, odd }, count);
                }
            }
        }
        balance
    }

    /// Of its `count` in the cell that has these `sets` of columns.
    pub fn of_cell(&self, sets: ByParity<&ColumnSet>, count: u128) -> Balance {
        let masks =
            ByParity::from_fn(|parity| self.squares.columns_of(self.side, sets[parity], parity));
        let colour = self.pattern.colour_of(self.side);
        let columns = self.rule.slides(colour, Columns::of_masks(masks));
        self.rows.factor_with(columns) * Wrapping((self.pattern.weight(sets) * count) as u64)
    }
}
