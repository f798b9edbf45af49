//! Looks at solutions and at the search itself, where the engines only count.

mod listing;
mod solve;
mod trace;
mod tree;

pub use listing::Solutions;
pub use solve::{construct, solve};
pub use trace::{Event, Trace};
pub use tree::{RandomPath, TreeEstimate, TreeSize};

use crate::Board;

/// The column of each row's queen, for the rows where `board` has one.
fn placed_columns(board: &Board) -> [u8; 64] {
    let mut columns = [0; 64];
    board
        .queens()
        .for_each(|queen| columns[queen.row] = queen.column as u8);
    columns
}
