//! The plans and the three ways to count, against each other and against what is known.

mod balance;
mod plan_1;
mod plan_2;

use super::cell::{
    ByParity, Colour, ColumnMask, ColumnSet, Pattern, RowMask, Rows, Squares, TieWeights, Tile,
};
use super::plans::room::has_room_for_both;
use crate::Board;
use crate::board::Partial;

fn empty_squares(n: usize) -> Squares {
    Squares::new(&Board::new(n).unwrap(), Partial::empty(n))
}

/// The one cell in which dark has these masks of lines.
fn lone_cell(rows: ByParity<u32>, columns: ByParity<u32>) -> Tile {
    let rows = Rows::of_masks(ByParity::from_fn(|parity| RowMask::new(rows[parity])));
    Tile {
        patterns: vec![Pattern {
            rows,
            colour: Colour::Dark,
            weights: TieWeights::all(1),
        }],
        sets: ByParity::from_fn(|parity| vec![ColumnSet::plain(ColumnMask::new(columns[parity]))]),
    }
}

/// Of the empty `n` board, but for those that have no room for their queens.
fn assert_weighs_as_all_cells(n: usize, tiles: impl Iterator<Item = Tile>) {
    let mut weighed = 0;
    for Tile { patterns, sets } in tiles {
        let tied = |sets: &[ColumnSet], is_tied| -> u128 {
            sets.iter()
                .filter(|set| set.weight.is_tied == is_tied)
                .map(|set| u128::from(set.weight.factor))
                .sum()
        };
        for (even, odd) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let rows: u128 = patterns
                .iter()
                .map(|pattern| u128::from(pattern.weights.0[even][odd]))
                .sum();
            weighed += rows * tied(&sets.even, even == 1) * tied(&sets.odd, odd == 1);
        }
    }
    let choose =
        |n: usize, k: usize| (0..k).fold(1u128, |ways, i| ways * (n - i) as u128 / (i + 1) as u128);
    // The dark queens have `size` even rows and columns, and as many odd ones or one fewer.
    let fits = |size: &usize| has_room_for_both(n, 2 * size - n % 2);
    let cells = |size| (choose(n.div_ceil(2), size) * choose(n / 2, size - n % 2)).pow(2);
    assert_eq!(
        weighed,
        (n % 2..=n.div_ceil(2)).filter(fits).map(cells).sum(),
        "n = {n}"
    );
}
