//! What a problem and an answer are: boards, squares, solutions, and the files that hold boards.

mod file;
mod hopeless;
mod partial;
mod problem;
mod published;
mod solution;
mod square;

pub(crate) use file::decode;
pub(crate) use hopeless::is_hopeless;
pub(crate) use partial::{Partial, low_bits, ones, reversed};
pub use problem::{Board, Conflict};
pub use published::published_count;
pub use solution::Solution;
pub use square::Square;
