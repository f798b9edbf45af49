//! The arms of a colour, as the join numbers their lines and diagonals.
//!
//! A colour's queens stand either in even columns or in odd ones, and each of those two *arms* has
//! rows of one parity. So an arm is a small board of its own: its row `i` and column `j` are lines
//! `2i` and `2j` of the real board, give or take the origin. Its diagonals are numbered `i + j`
//! (*sums*) and `j - i + 15` (*differences*), which leaves bit 31 of their masks unused.

use crate::engine::kernel::{LISTING_MARGIN, Row};
use crate::engine::parity::cell::{ColumnMask, Parity, RowMask, Rows, Squares};

/// The most lines that an arm has each way.
pub const MAX_LINES: u32 = LISTING_MARGIN;

/// Something for each direction of an arm's diagonals. By default that is a set of them.
#[derive(Clone, Copy, Default)]
pub struct Diagonals<T = u32> {
    pub sums: T,
    pub differences: T,
}

impl Diagonals {
    /// The two through a square.
    pub fn of(row: u32, column: u32) -> Diagonals {
        Diagonals {
            sums: 1 << (row + column),
            differences: 1 << (column + MAX_LINES - 1 - row),
        }
    }

    pub fn or(self, other: Diagonals) -> Diagonals {
        Diagonals {
            sums: self.sums | other.sums,
            differences: self.differences | other.differences,
        }
    }

    /// The columns of `row` that lie on one of them.
    #[inline(always)]
    pub fn columns_in(self, row: u32) -> u32 {
        self.sums >> row | self.differences >> (MAX_LINES - 1 - row)
    }
}

/// The rows of an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArmRows {
    /// Bit `i` is row `origin + 2i` of the board.
    pub mask: RowMask,
    origin: usize,
}

impl ArmRows {
    /// Those of one `parity` among a colour's `rows`. On a uniform board they are moved to the top,
    /// so that arms of one shape are equal.
    pub fn new(squares: &Squares, rows: Rows, parity: Parity) -> ArmRows {
        let mask = rows.mask(parity);
        match ArmRows::rows_to_move(squares, mask) {
            Some(gap) => ArmRows {
                mask: RowMask::new(mask.bits() >> gap),
                origin: 0,
            },
            None => ArmRows {
                mask,
                origin: parity.line(0),
            },
        }
    }

    /// The row of the board that bit 0 of that arm really stands for.
    pub fn top(squares: &Squares, rows: Rows, parity: Parity) -> usize {
        parity.line(ArmRows::rows_to_move(squares, rows.mask(parity)).unwrap_or(0))
    }

    fn rows_to_move(squares: &Squares, mask: RowMask) -> Option<usize> {
        mask.iter().next().filter(|_| squares.is_uniform)
    }

    /// As the kernel takes them, for an arm whose columns have this `parity`.
    pub fn for_kernel(self, squares: &Squares, parity: Parity) -> Vec<Row> {
        let row = |number: usize| Row {
            number: number as u32,
            allowed: squares
                .open_in(self.origin + 2 * number)
                .mask(parity)
                .bits(),
        };
        self.mask.iter().map(row).collect()
    }
}

/// Sets of an arm's columns as the kernel carries them: each with its *bin*, its place among these
/// sets, in the high half.
pub fn with_bins(masks: impl IntoIterator<Item = ColumnMask>) -> Vec<u32> {
    masks
        .into_iter()
        .zip(0u32..)
        .map(|(mask, bin)| mask.bits() | bin << MAX_LINES)
        .collect()
}

/// The columns of such a set.
pub const COLUMNS: u32 = (1 << MAX_LINES) - 1;
