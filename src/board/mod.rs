//! What a problem and an answer are: boards, squares and solutions.

mod hopeless;
mod partial;
mod problem;
mod published;
mod solution;
mod square;

pub(crate) use hopeless::is_hopeless;
pub(crate) use partial::{Partial, low_bits, ones, reversed};
pub use problem::{Board, Conflict};
pub use published::published_count;
pub use solution::Solution;
pub(crate) use square::CHESS_MAX_N;
pub use square::Square;
