//! Puts rows, columns and squares together into claims, and holds them to the sizes and totals
//! around them.

mod claim;
mod columns;
mod grid;
mod numbers;
mod squares;
mod summary;

pub use claim::{Claim, Notation, Purpose, Spot, limit_queens};
pub use grid::{Cell, EMPTY, Header, Heading, Label, MAX_GRID, Row, is_rule_character};
pub use numbers::{Size, Total};
pub use squares::Named;
pub use summary::Summary;

use super::marks::{ADVICE, Alphabet};
use crate::{Board, Error};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Boards {
    pub purpose: Purpose,
    pub alphabet: Alphabet,
    /// The size that the caller expects.
    wanted: Option<usize>,
    /// At most one of these two is in progress.
    pub block: grid::Block,
    squares: Option<squares::Squares>,
    pub numbers: numbers::Numbers,
    /// The size and notation of the last board.
    last: Option<(usize, Notation)>,
    /// The width of a table of solutions, and the index of its next row.
    next_index: Option<(usize, u32)>,
    /// A lone open square, or only commas. That is a board only in a file that holds nothing else.
    faint: Option<Claim>,
    /// Lines that looked like rows of three squares or more.
    wide_rows: usize,
    pub claims: VecDeque<Claim>,
    pub summary: Summary,
}

impl Boards {
    pub fn new(purpose: Purpose, alphabet: Alphabet, wanted: Option<usize>) -> Boards {
        Boards {
            purpose,
            alphabet,
            wanted,
            ..Boards::default()
        }
    }

    pub fn is_puzzle(&self) -> bool {
        self.purpose == Purpose::Board
    }

    /// Ends whatever is in progress, as a line of another kind does.
    pub fn end_board(&mut self) -> Result<(), Error> {
        self.end_grid()?;
        self.block = grid::Block::default();
        self.end_squares()
    }

    pub fn claim(&mut self, claim: Claim) -> Result<(), Error> {
        self.end_board()?;
        self.explain_numbers(Some(&claim))?;
        self.push(claim)
    }

    fn push(&mut self, claim: Claim) -> Result<(), Error> {
        let Claim { place, n, .. } = &claim;
        let wanted = self.wanted.unwrap_or(claim.n);
        let is_wanted = !self.is_puzzle() || self.last.is_none();
        place.ensure(
            is_wanted,
            "a second board starts here, but the file must hold one",
        )?;
        let misfit = format_args!("the file's board has n = {n}, but n = {wanted} was asked for");
        place.ensure(*n == wanted, misfit)?;
        self.last = Some((claim.n, claim.notation));
        self.numbers.count_board(claim.n);
        self.summary.add(&claim);
        self.claims.push_back(claim);
        Ok(())
    }

    /// At the end of the text.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.end_board()?;
        self.finish_squares()?;
        if self.is_puzzle() && self.last.is_none() {
            // A puzzle with nothing on it may be only commas, one open square, or its size.
            let is_single = self.summary.skipped_lines == 0 || self.likely_size() == Some(1);
            match (
                self.faint.take().filter(|claim| claim.n > 1 || is_single),
                self.numbers.size,
            ) {
                (Some(claim), _) => self.claim(claim)?,
                (None, Some(Size { number, n, .. })) => {
                    number.ensure(
                        n <= Board::MAX_N,
                        format!("expected a size from 0 to {}", Board::MAX_N),
                    )?;
                    self.claim(Claim::new(number, Notation::Parameters, n))?;
                }
                (None, None) if self.likely_size().is_none_or(|n| n > 1) => return Err(no_board()),
                (None, None) => {}
            }
        }
        self.explain_numbers(None)?;
        // A puzzle may be nearly all empty cells or dashes, which are dropped where they do not
        // fit.
        if self.is_puzzle() && self.wide_rows > 1 && matches!(self.last, Some((1, _))) {
            return Err(Error::parse(
                1,
                1,
                "the grid is ragged: its rows are not all of one width",
            ));
        }
        self.settle_total()
    }
}

pub fn no_board() -> Error {
    let expected = "a grid of Q, . and #, a list, FEN, facts or `letting n = ...`";
    Error::parse(
        1,
        1,
        format!("no board here; expected {expected}; {ADVICE}"),
    )
}
