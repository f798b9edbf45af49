//! Sizes and totals that a text gives beside its boards. A bare number is skipped only once a board
//! explains it: as its size, its place in the list, or the number of boards.

use super::claim::{Claim, Notation, Purpose};
use super::totals::Totals;
use crate::Error;
use crate::notation::text::Place;

/// As many as may stand between two boards: a total, a size and the next total.
const MAX_WAITING: usize = 3;

/// A line such as `n = 8` or `8x8`.
#[derive(Clone, Copy)]
pub struct Size {
    pub line: Place,
    /// The place of the number.
    pub number: Place,
    pub n: usize,
}

impl Size {
    fn contradicts(self, n: usize) -> Error {
        self.line.error(format!("this says n = {}, but the board has {n} rows", self.n))
    }
}

#[derive(Default)]
pub struct Numbers {
    /// A size that no board has followed yet.
    pub size: Option<Size>,
    /// Bare numbers since the last board.
    waiting: Vec<(Place, u64)>,
    /// The size and notation of the last board.
    last: Option<(usize, Notation)>,
    boards: u64,
    boards_at_last_total: u64,
    pub totals: Totals,
}

impl Numbers {
    pub fn state_size(&mut self, size: Size, purpose: Purpose) -> Result<(), Error> {
        if purpose == Purpose::Board && self.size.is_some_and(|earlier| earlier.n != size.n) {
            return Err(size.line.error("n is given twice"));
        }
        self.size = Some(size);
        Ok(())
    }

    /// Takes `number` as the total of the boards above, if it is that. `1` may also be the 1x1 solution.
    pub fn take_as_total(&mut self, number: u64) -> bool {
        let follows_larger_grid = self.last.is_some_and(|(n, notation)| n > 1 && notation == Notation::Grid);
        let since_last_total = self.boards - self.boards_at_last_total;
        let is_total = since_last_total > 0
            && (number == since_last_total || number == self.boards)
            && (number > 1 || follows_larger_grid)
            && self.waiting.is_empty();
        if is_total {
            self.boards_at_last_total = self.boards;
        }
        is_total
    }

    pub fn wait(&mut self, place: Place, number: u64) {
        self.waiting.push((place, number));
    }

    pub fn is_crowded(&self) -> bool {
        self.waiting.len() > MAX_WAITING
    }

    /// The last bare number, which may be the size of what comes next.
    pub fn last_waiting(&self) -> Option<u64> {
        self.waiting.last().map(|&(_, number)| number)
    }

    /// The size of the last board, if it was in this notation.
    pub fn size_of_last(&self, notation: Notation) -> Option<usize> {
        self.last.filter(|&(_, last)| last == notation).map(|(n, _)| n)
    }

    pub fn count(&mut self, claim: &Claim) {
        self.boards += 1;
        self.totals.add_board(claim.n);
        self.last = Some((claim.n, claim.notation));
    }

    /// Checks a stated size against the board that comes `next`, or the one before it.
    pub fn check_size(&mut self, next: Option<&Claim>) -> Result<(), Error> {
        let Some(size) = self.size.take() else { return Ok(()) };
        let neighbours = [next.map(|claim| claim.n), self.last.map(|(n, _)| n)];
        match neighbours.iter().flatten().next() {
            Some(&n) if !neighbours.contains(&Some(size.n)) => Err(size.contradicts(n)),
            _ => Ok(()),
        }
    }

    /// Explains the oldest waiting number, by the board that comes `next` if one does.
    pub fn explain(&mut self, next: Option<&Claim>, purpose: Purpose) -> Result<Option<Explained>, Error> {
        if self.waiting.is_empty() {
            return Ok(None);
        }
        let (place, number) = self.waiting.remove(0);
        let is_size_of = |n: usize| n as u64 == number;
        let precedes_grid = next.is_some_and(|claim| claim.notation == Notation::Grid);
        let is_alone = next.is_none() && self.boards == 0 && self.waiting.is_empty();
        let is_size_below = self.last.is_some_and(|(n, _)| n > 1 && is_size_of(n));
        let is_explained = match (number, purpose) {
            (0 | 1, _) if is_alone => return Ok(Some(Explained::Digit(place, number))),
            (1, Purpose::Solutions) if !precedes_grid => return Ok(Some(Explained::Digit(place, number))),
            // A judge's count of cases.
            (1, Purpose::Board) => true,
            // No solutions, or the end of the cases.
            (0, _) => true,
            _ if next.is_some_and(|claim| is_size_of(claim.n)) || is_size_below => true,
            // Below a puzzle, any number may be its total.
            (_, Purpose::Board) => self.boards > 0,
            (_, Purpose::Solutions) if next.is_none() && self.boards == 0 => false,
            (_, Purpose::Solutions)
                if next.is_some() && number == self.boards - self.boards_at_last_total + 1 =>
            {
                true
            }
            (_, Purpose::Solutions) => {
                self.totals.state_bare(place.line, number);
                true
            }
        };
        if !is_explained {
            return Err(self.unexplained(place, number, self.boards));
        }
        Ok(Some(Explained::Skipped))
    }

    pub fn unexplained(&self, place: Place, number: u64, boards: u64) -> Error {
        place.error(format!(
            "{number} is neither a solution, a board's size, nor the number of boards ({boards}); $ starts a comment"
        ))
    }
}

pub enum Explained {
    Skipped,
    /// `0` or `1`, as a 1x1 board.
    Digit(Place, u64),
}
