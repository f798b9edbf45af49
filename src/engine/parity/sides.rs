//! What the two colours have in a tile. *Side* 0 is the colour that a pattern names, and side 1 the
//! other.

use super::arm::{ArmRows, COLUMNS, Squares, arm_lines, board_lines};
use super::crowded::Crowded;
use super::shifts::{Pass, Shifts};
use super::tuning::Tuning;
use super::units::{ColumnSet, Pattern, Tile};
use crate::board::{Partial, ones};

/// The parities of the columns of keys and of probes.
pub(super) const KEYS: usize = 0;
pub(super) const PROBES: usize = 1;

/// All that one side's matrix depends on. Neighbouring patterns often have one side's in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    /// Of the keys, and of the probes.
    pub arms: [ArmRows; 2],
    /// How many rows of the board the probes' first row lies below the keys'.
    pub offset: i32,
}

/// A pattern, and the shape of each side in it.
pub(super) struct Link {
    pub pattern: Pattern,
    pub shapes: [Shape; 2],
}

impl Link {
    pub fn new(squares: &Squares, pattern: Pattern) -> Link {
        let shape = |side| {
            let (rows, colour) = rows_and_colour(squares, &pattern, side);
            let (keys, keys_top) = squares.arm(rows, colour);
            let (probes, probes_top) = squares.arm(rows, 1 - colour);
            Shape {
                arms: [keys, probes],
                offset: probes_top - keys_top,
            }
        };
        Link {
            pattern,
            shapes: [shape(0), shape(1)],
        }
    }

    pub fn shares_a_matrix(&self, other: &Link) -> bool {
        self.shapes[0] == other.shapes[0] || self.shapes[1] == other.shapes[1]
    }
}

/// How one side's matrix is made.
pub(super) enum Side {
    Joined(Pass),
    /// From the joins of only some cells.
    Shifted(Vec<Pass>, Shifts),
    Searched(Crowded),
    /// With lines of its own for each column of its top queen, which must be an even one.
    ByTopQueen(Pass),
    /// It needs no matrix.
    Unused,
}

impl Side {
    pub fn new(squares: &Squares, tile: &Tile, side: usize, tuning: &Tuning) -> Side {
        let masks = masks(squares, tile, side);
        let queens = masks[KEYS][0].count_ones() + masks[PROBES][0].count_ones();
        if queens >= tuning.search_from[side]
            && share_of_all(squares, &masks) >= tuning.least_share_to_search
        {
            return Side::Searched(Crowded::new(squares, &masks));
        }
        let n = squares.start.rows_left();
        let may_shift = squares.is_uniform && n >= 2 && n.is_multiple_of(2);
        if may_shift
            && queens >= tuning.shift_from
            && masks[PROBES].len() >= tuning.least_sets_to_shift
            && let Some((passes, shifts)) = Shifts::new(n, &masks)
        {
            let passes = passes
                .into_iter()
                .filter(|pass| !pass.sets[PROBES].is_empty());
            return Side::Shifted(passes.collect(), shifts);
        }
        Side::Joined(Pass::of_all(masks))
    }

    pub fn passes(&self) -> &[Pass] {
        match self {
            Side::Joined(pass) | Side::ByTopQueen(pass) => std::slice::from_ref(pass),
            Side::Shifted(passes, _) => passes,
            Side::Searched(_) | Side::Unused => &[],
        }
    }
}

/// The even columns that `side` has in each line of a tile, and the odd ones in each cell.
pub(super) fn masks(squares: &Squares, tile: &Tile, side: usize) -> [Vec<u32>; 2] {
    [KEYS, PROBES].map(|parity| {
        tile.sets[parity]
            .iter()
            .map(|set| columns(squares, set, side, parity))
            .collect()
    })
}

/// The share that `masks` are of the sets of columns that a search would go through.
fn share_of_all(squares: &Squares, masks: &[Vec<u32>; 2]) -> f32 {
    let mut share = if squares.mirroring_keeps_colours() {
        2.0
    } else {
        1.0
    };
    for (masks, parity) in masks.iter().zip(0..) {
        share *= masks.len() as f32;
        let columns = arm_lines(squares.start.columns, parity).count_ones();
        for chosen in 0..masks[0].count_ones() {
            share *= (chosen + 1) as f32 / (columns - chosen) as f32;
        }
    }
    share
}

/// One side of a pattern, as a board for the kernel that has every unfilled column.
pub(super) fn board(squares: &Squares, pattern: &Pattern, side: usize) -> Partial {
    let (rows, colour) = rows_and_colour(squares, pattern, side);
    let mut board = Partial {
        rows: rows.into(),
        ..squares.start.clone()
    };
    for row in ones(board.rows) {
        board.open[row] &= u64::from(board_lines(COLUMNS, (row as u32 + colour) % 2));
    }
    board
}

/// The same, with only the columns of one cell.
pub(super) fn cell(
    squares: &Squares,
    pattern: &Pattern,
    sets: [&ColumnSet; 2],
    side: usize,
) -> Partial {
    let [even, odd] = [KEYS, PROBES]
        .map(|parity| board_lines(columns(squares, sets[parity], side, parity), parity as u32));
    let mut board = Partial {
        columns: (even | odd).into(),
        ..board(squares, pattern, side)
    };
    for row in ones(board.rows) {
        board.open[row] &= board.columns;
    }
    board
}

fn rows_and_colour(squares: &Squares, pattern: &Pattern, side: usize) -> (u32, u32) {
    let rows = pattern.rows;
    let colour = u32::from(pattern.colour);
    if side == 0 {
        (rows, colour)
    } else {
        (squares.start.rows as u32 ^ rows, 1 - colour)
    }
}

/// The columns of this parity that `side` has in a cell with `set`.
fn columns(squares: &Squares, set: &ColumnSet, side: usize, parity: usize) -> u32 {
    let unfilled = arm_lines(squares.start.columns, parity as u32);
    if side == 0 {
        set.mask
    } else {
        unfilled ^ set.mask
    }
}
