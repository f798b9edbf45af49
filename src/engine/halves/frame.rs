//! A board whose middle rows are filled, seen as an upper and a lower half.

use crate::board::{Partial, low_bits, ones, reversed};
use crate::engine::Description;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Half {
    Upper,
    Lower,
}

pub(super) const HALVES: [Half; 2] = [Half::Upper, Half::Lower];

/// Orders *arms*, which `docs/halves.md` defines. An arm and its complement rank the same, and no
/// others do.
pub(super) type Rank = u32;

/// The rank of an arm of `length` lines, given with bit 0 at the edge of the board.
pub(super) fn rank(arm: u32, length: usize) -> Rank {
    // Where neighbouring bits differ: all that complementing keeps.
    (arm ^ arm >> 1) & (low_bits(length) >> 1) as u32
}

/// Within a half, a row is a *cell* of a column, and cell 0 is the half's top row.
#[derive(Clone)]
pub(super) struct Frame {
    pub n: usize,
    board: Partial,
    /// For each half, the cells filled by a queen left of the centre.
    placed_left: [u32; 2],
    /// Whether solutions are weighed by the ranks of their arms.
    pub ranked: bool,
}

impl Frame {
    /// Places the middle queen of an odd board, if its cell is open.
    pub fn new(n: usize, start: &Partial, middle: Option<usize>, ranked: bool) -> Option<Frame> {
        let mut board = start.clone();
        let centre = n / 2;
        if let Some(column) = middle {
            board.try_place(centre, column).then_some(())?;
            // Transposing swaps the middle row's queen with the middle column's, and they cannot be
            // equally far out: keep the solutions whose middle column's queen is the farther one.
            for open in &mut board.open[column..centre] {
                *open &= !(1 << centre);
            }
        }
        Some(Frame {
            n,
            board,
            placed_left: [0; 2],
            ranked,
        })
    }

    /// The queens placed so far, and by some examples the way that arms are ranked.
    pub fn describe(&self, description: &mut Description) {
        description.board(&self.board);
        for half in HALVES {
            for cell in ones(self.unfilled_cells(half).into()) {
                description.number(self.arm_rank(half, 1 << cell).into());
            }
        }
    }

    pub fn height(&self) -> usize {
        self.n / 2
    }

    pub fn top_row(&self, half: Half) -> usize {
        if half == Half::Upper {
            0
        } else {
            self.n - self.height()
        }
    }

    pub fn unfilled_cells(&self, half: Half) -> u32 {
        (self.board.rows >> self.top_row(half) & low_bits(self.height())) as u32
    }

    /// The cells of `column` where `half` can put a queen.
    pub fn open_cells(&self, half: Half, column: usize) -> u32 {
        let rows = &self.board.open[self.top_row(half)..];
        let cells = ones(self.unfilled_cells(half).into());
        cells.fold(0, |open, cell| {
            open | ((rows[cell] >> column & 1) as u32) << cell
        })
    }

    /// The unfilled columns that `half` has, when the upper half's are `upper`.
    pub fn columns(&self, half: Half, upper: u32) -> u32 {
        self.board.columns as u32 & if half == Half::Upper { upper } else { !upper }
    }

    /// The rank of the arm of `half` when its left quadrant fills `cells`.
    pub fn arm_rank(&self, half: Half, cells: u32) -> Rank {
        let arm = cells | self.placed_left[half as usize];
        match half {
            _ if !self.ranked => 0,
            Half::Upper => rank(arm, self.height()),
            Half::Lower => rank(reversed(arm, self.height()), self.height()),
        }
    }

    /// Puts a queen in `column` of the innermost unfilled row of `half`, if that cell is open.
    pub fn narrowed(&self, half: Half, column: usize) -> Option<Frame> {
        let mut cells = ones(self.unfilled_cells(half).into());
        let cell = if half == Half::Upper {
            cells.last()
        } else {
            cells.next()
        }?;
        let mut next = self.clone();
        next.placed_left[half as usize] |= u32::from(column < self.height()) << cell;
        next.board
            .try_place(self.top_row(half) + cell, column)
            .then_some(next)
    }
}
