//! The vocabulary of counting by colour. `docs/parity.md` introduces it with a picture.
//!
//! - A *cell* gives each row and each column of the board to the dark queens or to the light ones.
//! - A colour's queens in even columns all have rows of one parity, and those in odd columns have
//!   rows of the other. Each of those two groups is an *arm*.
//! - A [`Pattern`] says which rows a colour has, and a [`ColumnSet`] which columns of one parity.
//! - A [`Tile`] is some patterns, some sets of even columns and some sets of odd columns. It holds
//!   a cell for every way to take one of each.
//! - The [`BalanceRule`] gives each count a factor, for a second sum that checks the first.

mod balance;
mod lines;
mod runs;
mod squares;
mod tile;
mod two_ways;

pub use balance::{BalanceRule, Slides};
pub use lines::{Axis, ColumnAxis, ColumnMask, Columns, Lines, Mask, RowAxis, RowMask, Rows};
pub use runs::{run, run_of_sets};
pub use squares::Squares;
pub use tile::{ColumnSet, Pattern, SetWeight, TieWeights, Tile};
pub use two_ways::{ByColour, ByParity, BySide, Colour, Parity, Side};
