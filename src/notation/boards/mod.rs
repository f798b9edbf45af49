//! Puts rows, columns and squares together into claims, and holds them to the sizes and totals around them.

mod claim;
mod grid;
mod grids;
mod lists;
mod numbers;
mod run;
mod squares;
mod summary;
mod totals;

pub use claim::{Claim, Notation, Purpose, Spot, too_many_queens};
pub use grid::{Cell, EMPTY, Header, Label, MAX_GRID, Row, is_rule_character};
pub use lists::Item;
pub use numbers::Size;
pub use run::Run;
pub use squares::Fact;
pub use summary::Summary;

use super::marks::{ADVICE, Alphabet};
use super::text::{Place, is_unseparated};
use crate::Error;
use grid::Block;
use numbers::{Explained, Numbers};
use squares::Squares;
use std::collections::VecDeque;

pub struct Boards {
    pub purpose: Purpose,
    pub alphabet: Alphabet,
    /// The size that the caller expects.
    wanted: Option<usize>,
    /// At most one of these two is in progress.
    pub block: Block,
    squares: Squares,
    pub numbers: Numbers,
    /// The width of a grid that has just ended, whose labels may follow, and whether it had others.
    ended_grid: Option<(usize, bool)>,
    /// The width of a table of solutions, and the index of its next row.
    next_index: Option<(usize, u32)>,
    faint: Option<Claim>,
    /// Those that no solution has followed yet, with the brackets around them.
    empty_lists: Vec<(Place, usize)>,
    pub claims: VecDeque<Claim>,
    pub summary: Summary,
}

impl Boards {
    pub fn new(purpose: Purpose, alphabet: Alphabet, wanted: Option<usize>) -> Boards {
        Boards {
            purpose,
            alphabet,
            wanted,
            block: Block::default(),
            squares: Squares::default(),
            numbers: Numbers::default(),
            ended_grid: None,
            next_index: None,
            faint: None,
            empty_lists: Vec::new(),
            claims: VecDeque::new(),
            summary: Summary::default(),
        }
    }

    /// What the text has said, or else the caller.
    pub fn known_size(&self) -> Option<usize> {
        self.numbers.size.map(|size| size.n).or(self.wanted)
    }

    /// That, or else a bare number above.
    pub fn likely_size(&self) -> Option<usize> {
        self.known_size().or(self.numbers.last_waiting().filter(|&size| size > 1).map(|size| size as usize))
    }

    /// Whether numbers that could be either are a row rather than a list.
    pub fn expects_row(&self) -> bool {
        self.block.expects_row() || matches!(self.alphabet, Alphabet::Named(_))
    }

    /// Ends whatever is in progress, as a line of another kind does.
    pub fn end_board(&mut self) -> Result<(), Error> {
        self.end_grid()?;
        self.end_squares()?;
        (self.ended_grid, self.block.has_heading) = (None, false);
        Ok(())
    }

    /// A line that holds only these digits.
    pub fn bare_digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.end_board()?;
        let number = digits.parse().unwrap_or(u64::MAX);
        let is_count = |n| crate::published_count(n) == Some(number.into());
        let is_a_total = number == self.summary.boards() || (4..=20).any(is_count);
        if is_unseparated(digits) && !is_a_total {
            return self.digits(place, digits);
        }
        self.number(place, number)
    }

    fn number(&mut self, place: Place, number: u64) -> Result<(), Error> {
        if self.numbers.take_as_total(number) {
            self.numbers.totals.state_bare(place.line, number);
            self.summary.skipped_lines += 1;
            return Ok(());
        }
        self.numbers.wait(place, number);
        if self.numbers.is_crowded() {
            self.explain_number(None)?;
        }
        Ok(())
    }

    pub fn size(&mut self, size: Size) -> Result<(), Error> {
        self.end_board()?;
        self.numbers.state_size(size, self.purpose)
    }

    /// Returns whether one was waiting.
    fn explain_number(&mut self, next: Option<&Claim>) -> Result<bool, Error> {
        match self.numbers.explain(next, self.purpose)? {
            None => return Ok(false),
            Some(Explained::Skipped) => self.summary.skipped_lines += 1,
            Some(Explained::Digit(place, digit)) => {
                let is_open_square = digit == 0 && self.purpose == Purpose::Board;
                let mut claim =
                    Claim::new(place, if is_open_square { Notation::Grid } else { Notation::Columns }, 1);
                if !is_open_square {
                    claim.queens.push([0, 0]);
                }
                self.push(claim)?;
            }
        }
        Ok(true)
    }

    pub fn claim(&mut self, claim: Claim) -> Result<(), Error> {
        self.end_board()?;
        while self.explain_number(Some(&claim))? {}
        self.numbers.check_size(Some(&claim))?;
        self.push(claim)
    }

    fn push(&mut self, claim: Claim) -> Result<(), Error> {
        if self.purpose == Purpose::Board && self.summary.boards() > 0 {
            return Err(claim.place.error("a second board starts here, but the file must hold one"));
        }
        if let Some(wanted) = self.wanted.filter(|&wanted| wanted != claim.n) {
            return Err(claim
                .place
                .error(format!("the file's board has n = {}, but n = {wanted} was asked for", claim.n)));
        }
        self.numbers.count(&claim);
        self.summary.add(&claim);
        self.claims.push_back(claim);
        Ok(())
    }

    /// At the end of the text.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.end_board()?;
        self.finish_squares()?;
        if let Some(&(place, _)) = self.empty_lists.first() {
            return Err(lists::empty_list(place));
        }
        if self.purpose == Purpose::Board && self.summary.boards() == 0 {
            self.last_resort()?;
        }
        while self.explain_number(None)? {}
        self.numbers.check_size(None)?;
        self.numbers.totals.finish();
        if self.purpose == Purpose::Solutions {
            self.summary.other_total = self.numbers.totals.wrong;
        }
        // A bare number may as well be a damaged solution, which no caller may miss.
        match self.summary.other_total.filter(|&(line, _)| Some(line) == self.numbers.totals.bare_line) {
            Some((line, total)) => {
                Err(self.numbers.unexplained(Place { line, column: 1 }, total as u64, self.summary.boards()))
            }
            None => Ok(()),
        }
    }

    /// A puzzle with nothing on it may be only commas, one open square, or its size.
    fn last_resort(&mut self) -> Result<(), Error> {
        let is_believable = |claim: &Claim| {
            claim.n > 1
                || self.summary.skipped_lines == 0
                || self.known_size() == Some(1)
                || self.numbers.last_waiting() == Some(1)
        };
        match (self.faint.clone().filter(is_believable), self.numbers.size) {
            (Some(claim), _) => self.claim(claim),
            (None, Some(size)) if size.n > crate::Board::MAX_N => {
                Err(size.number.error(format!("expected a size from 0 to {}", crate::Board::MAX_N)))
            }
            (None, Some(size)) => self.claim(Claim::new(size.number, Notation::Parameters, size.n)),
            (None, None)
                if self.numbers.last_waiting().is_some_and(|number| number <= 1)
                    && self.summary.skipped_lines == 0 =>
            {
                Ok(())
            }
            (None, None) => Err(no_board()),
        }
    }
}

pub fn no_board() -> Error {
    Error::parse(
        1,
        1,
        format!(
            "no board here; expected a grid of Q, . and #, a list, FEN, facts or `letting n = ...`; {ADVICE}"
        ),
    )
}
