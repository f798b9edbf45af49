//! What each side of a tile has, and the way in which its matrix is made.

use super::arm::ArmRows;
use super::crowded::Crowded;
use super::shifts::{Pass, Shifts};
use super::tuning::Tuning;
use crate::board::Partial;
use crate::engine::parity::cell::{
    ByParity, BySide, ColumnMask, ColumnSet, Columns, Parity, Pattern, Side, Squares, Tile,
};

/// All that one side's matrix depends on. Neighbouring patterns often have one side's in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// By the parity of their columns.
    pub arms: ByParity<ArmRows>,
    /// How many rows of the board the arm in odd columns starts below the other.
    pub offset: i32,
}

impl Shape {
    fn new(squares: &Squares, pattern: &Pattern, side: Side) -> Shape {
        let rows = squares.rows_of(side, pattern);
        let parity_of_rows = |columns| pattern.colour_of(side).across(columns);
        let top = |columns| ArmRows::top(squares, rows, parity_of_rows(columns)) as i32;
        Shape {
            arms: ByParity::from_fn(|columns| ArmRows::new(squares, rows, parity_of_rows(columns))),
            offset: top(Parity::Odd) - top(Parity::Even),
        }
    }
}

/// A pattern, and the shape of each side in it.
pub struct Link {
    pub pattern: Pattern,
    pub shapes: BySide<Shape>,
}

impl Link {
    pub fn all_of(squares: &Squares, tile: &Tile) -> Vec<Link> {
        let link = |&pattern: &Pattern| Link {
            pattern,
            shapes: BySide::from_fn(|side| Shape::new(squares, &pattern, side)),
        };
        tile.patterns.iter().map(link).collect()
    }

    pub fn shares_a_matrix(&self, next: &Link) -> bool {
        self.shapes.named == next.shapes.named || self.shapes.other == next.shapes.other
    }
}

/// How one side's matrix is made.
pub enum Way {
    Joined(Pass),
    /// From the joins of only some cells.
    Shifted(Vec<Pass>, Shifts),
    Searched(Crowded),
    /// With lines of its own for each column of its top queen, which must be an even one.
    ByTopQueen(Pass),
    /// It needs no matrix.
    Unused,
}

impl Way {
    pub fn new(squares: &Squares, tile: &Tile, side: Side, tuning: &Tuning) -> Way {
        let masks = masks(squares, tile, side);
        let queens = masks.even[0].len() + masks.odd[0].len();
        if queens >= tuning.search_from[side]
            && share_of_all(squares, &masks) >= tuning.least_share_to_search
        {
            return Way::Searched(Crowded::new(squares, &masks));
        }
        let may_shift = squares.is_uniform && squares.n >= 2 && squares.n.is_multiple_of(2);
        if may_shift
            && queens >= tuning.shift_from
            && masks.odd.len() >= tuning.least_sets_to_shift
            && let Some((passes, shifts)) = Shifts::new(squares.n, &masks)
        {
            let passes = passes.into_iter().filter(|pass| !pass.sets.odd.is_empty());
            return Way::Shifted(passes.collect(), shifts);
        }
        Way::Joined(Pass::of_all(&masks))
    }

    pub fn passes(&self) -> &[Pass] {
        match self {
            Way::Joined(pass) | Way::ByTopQueen(pass) => std::slice::from_ref(pass),
            Way::Shifted(passes, _) => passes,
            Way::Searched(_) | Way::Unused => &[],
        }
    }
}

/// The columns that a `side` has in each of a tile's sets.
pub fn masks(squares: &Squares, tile: &Tile, side: Side) -> ByParity<Vec<ColumnMask>> {
    ByParity::from_fn(|parity| {
        tile.sets[parity]
            .iter()
            .map(|set| squares.columns_of(side, set, parity))
            .collect()
    })
}

/// The share that `masks` are of the sets of columns that a search would go through.
fn share_of_all(squares: &Squares, masks: &ByParity<Vec<ColumnMask>>) -> f32 {
    let mut share = if squares.mirroring_keeps_colours() {
        2.0
    } else {
        1.0
    };
    for parity in Parity::BOTH {
        share *= masks[parity].len() as f32;
        let columns = squares.columns().mask(parity).len();
        for chosen in 0..masks[parity][0].len() {
            share *= (chosen + 1) as f32 / (columns - chosen) as f32;
        }
    }
    share
}

/// One side of a pattern, as a board for the kernel that has every unfilled column.
pub fn board(squares: &Squares, pattern: &Pattern, side: Side) -> Partial {
    board_within(squares, pattern, side, squares.columns())
}

/// The same, with only the columns of one cell.
pub fn cell(
    squares: &Squares,
    pattern: &Pattern,
    sets: ByParity<&ColumnSet>,
    side: Side,
) -> Partial {
    let masks = ByParity::from_fn(|parity| squares.columns_of(side, sets[parity], parity));
    board_within(squares, pattern, side, Columns::of_masks(masks))
}

fn board_within(squares: &Squares, pattern: &Pattern, side: Side, columns: Columns) -> Partial {
    let rows = squares.rows_of(side, pattern);
    let mut board = Partial {
        rows: rows.bits().into(),
        columns: columns.bits().into(),
        ..squares.start.clone()
    };
    for row in rows.iter() {
        let of_its_colour = Columns::all(pattern.colour_of(side).across(Parity::of(row)));
        board.open[row] &= u64::from(columns.and(of_its_colour).bits());
    }
    board
}
