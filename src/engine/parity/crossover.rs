//! Which of its plans is the faster on a board, and whether this engine beats backtracking there.
//!
//! Its work hardly falls as squares are taken away, while a search tree can shrink to nothing
//! because of a few rows. So on a constrained board the tree is estimated, and set against a cost
//! that goes by the number of rows alone. The figures were measured on random boards.

use crate::board::{Partial, ones};
use crate::{Board, Engine};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const FAMILIES_FROM_ROWS: usize = 23;
const EMPTY_FROM_N: usize = 9;
const CONSTRAINED_FROM_ROWS: usize = 15;
/// With one row fewer than that, it takes as long as the kernel does for a tree of this size.
const NODES_AT_FEWEST_ROWS: f64 = 6.5e6;
/// The row that makes `r` rows multiplies its time by `r` times this.
const GROWTH: f64 = 0.22;
const DESCENTS: u32 = 256;

pub fn fastest_plan(board: &Board) -> u32 {
    if board.n().saturating_sub(board.queens().count()) >= FAMILIES_FROM_ROWS {
        2
    } else {
        1
    }
}

/// On a large board the two plans check each other, as any other engine would take far longer.
pub fn second_opinion(board: &Board, plan: u32) -> (Engine, u32) {
    match plan {
        2 => (Engine::Parity, 1),
        _ if board.n().saturating_sub(board.queens().count()) >= 20 => (Engine::Parity, 2),
        _ if board.is_empty() => (Engine::Halves, 1),
        _ => (Engine::Backtrack, 1),
    }
}

pub fn is_faster_on(board: &Board) -> bool {
    if board.is_empty() {
        return board.n() >= EMPTY_FROM_N;
    }
    let Some(start) = board
        .start()
        .filter(|start| start.rows_left() >= CONSTRAINED_FROM_ROWS)
    else {
        return false;
    };
    let mut cost = NODES_AT_FEWEST_ROWS;
    for rows in CONSTRAINED_FROM_ROWS..=start.rows_left() {
        cost *= rows as f64 * GROWTH;
    }
    tree_size(&start) > cost
}

/// Knuth's estimate, for a search that turns back once any row has no open cell. The seed is fixed,
/// so every machine agrees.
fn tree_size(start: &Partial) -> f64 {
    let mut random = Pcg64::seed_from_u64(0);
    let mut nodes = 0.0;
    for _ in 0..DESCENTS {
        let mut board = start.clone();
        let mut width = 1.0;
        while let Some(row) = board.first_row()
            && ones(board.rows).all(|row| board.open[row] != 0)
        {
            let choices = board.open[row].count_ones();
            width *= f64::from(choices);
            nodes += width;
            let column = ones(board.open[row]).nth(random.random_range(0..choices) as usize);
            board.place(row, column.expect("it is one of the open cells"));
        }
    }
    nodes / f64::from(DESCENTS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Square;

    /// The first `rows` rows may use only as many columns.
    fn cornered(n: usize, rows: usize) -> Board {
        let mut board = Board::new(n).unwrap();
        for (row, column) in (0..rows).flat_map(|row| (rows..n).map(move |column| (row, column))) {
            board.block(Square::new(row, column)).unwrap();
        }
        board
    }

    #[test]
    fn a_few_tight_rows_leave_a_mostly_open_board_to_backtracking() {
        for (n, rows) in [(24, 2), (28, 3), (20, 4), (20, 12)] {
            assert!(!is_faster_on(&cornered(n, rows)), "{rows} rows of {n}");
        }
        assert!(
            [18, 24, 32]
                .into_iter()
                .all(|n| is_faster_on(&cornered(n, 1)))
        );
    }
}
