//! What a puzzle and an answer are: boards, squares and solutions.

mod hopeless;
mod partial;
mod published;
mod puzzle;
mod solution;
mod square;

pub(crate) use hopeless::is_hopeless;
pub(crate) use partial::{Partial, low_bits, ones, reversed};
pub use published::{ReportedCount, published_count};
pub use puzzle::{Board, Conflict};
pub use solution::Solution;
pub(crate) use square::CHESS_MAX_N;
pub use square::Square;
