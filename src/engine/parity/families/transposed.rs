//! The one place where rows and columns change places.
//!
//! A unit of plan 2 has one set of even rows for each colour. The method wants one set of even
//! columns, for its fixed arm. Transposing a board keeps every colour and every count, so the rest
//! of this folder works on the transposed tile, and calls its lines what they are there.

use crate::engine::parity::cell::{
    ByColour, ByParity, ColumnMask, ColumnSet, Columns, Parity, Pattern, RowMask, SetWeight,
    Squares, TieWeights, Tile,
};
use std::ops::Range;

/// For each row, the columns in which a queen may stand.
pub type OpenSquares = [Columns; 32];

/// It has a cell for every way to take one share of the odd columns, one of the even rows and one
/// of the odd rows.
#[derive(Clone)]
pub struct TransposedTile {
    pub n: usize,
    pub open: OpenSquares,
    /// The same in every cell.
    pub even_columns: ByColour<ColumnMask>,
    /// Those that weigh alike are together.
    pub odd_columns: Vec<SharedColumns>,
    pub rows: ByParity<Vec<SharedRows>>,
}

/// One way to share the odd columns out between the colours.
#[derive(Clone, Copy)]
pub struct SharedColumns {
    pub masks: ByColour<ColumnMask>,
    pub weights: TieWeights,
}

/// One way to share the rows of one parity out between the colours.
#[derive(Clone, Copy)]
pub struct SharedRows {
    pub masks: ByColour<RowMask>,
    pub weight: SetWeight,
}

impl TransposedTile {
    /// The places of each run of the odd columns that weigh alike.
    pub fn runs_alike(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        let runs = self.odd_columns.chunk_by(|a, b| a.weights == b.weights);
        runs.map(move |run| {
            end += run.len();
            end - run.len()..end
        })
    }

    pub fn of(tile: &Tile, squares: &Squares) -> TransposedTile {
        let first = &tile.patterns[0];
        let columns_from = |pattern: &Pattern, parity| {
            ByColour::from_fn(|colour| {
                squares
                    .rows_of(pattern.side_of(colour), pattern)
                    .mask(parity)
                    .transposed()
            })
        };
        let rows_from = |set: &ColumnSet, parity| SharedRows {
            masks: ByColour::from_fn(|colour| {
                squares
                    .columns_of(first.side_of(colour), set, parity)
                    .transposed()
            }),
            weight: set.weight,
        };
        let shared = |pattern: &Pattern| SharedColumns {
            masks: columns_from(pattern, Parity::Odd),
            weights: pattern.weights,
        };
        let mut odd_columns: Vec<_> = tile.patterns.iter().map(shared).collect();
        odd_columns.sort_by_key(|columns| (columns.weights, columns.masks.dark));
        let open_in = |new_row| {
            squares
                .rows()
                .iter()
                .filter(|&row| squares.open_in(row).contains(new_row))
                .collect()
        };
        TransposedTile {
            n: squares.n,
            open: std::array::from_fn(open_in),
            even_columns: columns_from(first, Parity::Even),
            odd_columns,
            rows: ByParity::from_fn(|parity| {
                tile.sets[parity]
                    .iter()
                    .map(|set| rows_from(set, parity))
                    .collect()
            }),
        }
    }
}
