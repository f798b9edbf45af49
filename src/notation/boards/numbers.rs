//! Sizes and totals that a text gives beside its boards. A bare number is skipped only once a board
//! explains it: as its size, its place in the list, or a total. A total must be the number of the
//! boards above it or below it, or the true count for their size.

use super::{Boards, Claim, Notation};
use crate::notation::text::{Place, is_unseparated};
use crate::{Error, published_count};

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

#[derive(Clone, Copy)]
pub struct Total {
    pub place: Place,
    pub count: u128,
    /// Whether it is a number with no words.
    pub is_bare: bool,
}

#[derive(Default)]
pub struct Numbers {
    /// A size that no board has followed yet.
    pub size: Option<Size>,
    /// Bare numbers since the last board.
    waiting: Vec<(Place, usize)>,
    boards_since_total: u128,
    /// Whether prose has spoken of one.
    pub is_total_due: bool,
    /// The last total, if only the boards below it can bear it out.
    total: Option<Total>,
}

impl Numbers {
    pub fn count_board(&mut self, n: usize) {
        self.boards_since_total += 1;
        self.total
            .take_if(|total| published_count(n) == Some(total.count));
    }
}

impl Boards {
    /// What the text has said, or else the caller; or above a puzzle, a bare number.
    pub fn likely_size(&self) -> Option<usize> {
        let bare = self
            .numbers
            .waiting
            .last()
            .map(|&(_, number)| number)
            .filter(|_| self.is_puzzle());
        self.numbers
            .size
            .map(|size| size.n)
            .or(self.wanted)
            .or(bare)
    }

    pub fn size(&mut self, size: Size) -> Result<(), Error> {
        self.end_board()?;
        let earlier = self.numbers.size.replace(size).filter(|_| self.is_puzzle());
        size.line.ensure(
            earlier.is_none_or(|earlier| earlier.n == size.n),
            "n is given twice",
        )
    }

    /// A line that holds only these digits.
    pub fn bare_digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.end_board()?;
        let number = digits.parse().unwrap_or(usize::MAX);
        let is_count = |n| published_count(n) == Some(number as u128);
        if is_unseparated(digits)
            && number as u64 != self.summary.boards()
            && !(4..=20).any(is_count)
        {
            return self.digits(place, digits);
        }
        self.numbers.waiting.push((place, number));
        if self.numbers.waiting.len() > MAX_WAITING {
            self.explain_number(None)
        } else {
            Ok(())
        }
    }

    /// By the board that comes `next` if one does, and the one before.
    pub fn explain_numbers(&mut self, next: Option<&Claim>) -> Result<(), Error> {
        while !self.numbers.waiting.is_empty() {
            self.explain_number(next)?;
        }
        let Some(Size { line, n: said, .. }) = self.numbers.size.take() else {
            return Ok(());
        };
        let sizes = [next.map(|claim| claim.n), self.last.map(|(n, _)| n)];
        let n = sizes[0].or(sizes[1]).unwrap_or(said);
        let is_met = n == said || sizes[1] == Some(said);
        line.ensure(
            is_met,
            format!("this says n = {said}, but the board has n = {n}"),
        )
    }

    fn explain_number(&mut self, next: Option<&Claim>) -> Result<(), Error> {
        let (place, number) = self.numbers.waiting.remove(0);
        let neighbours = || {
            next.map(|claim| (claim.n, claim.notation))
                .into_iter()
                .chain(self.last)
        };
        let is_beside_grid = neighbours().any(|(n, notation)| n > 1 && notation == Notation::Grid);
        let has_words = if self.is_puzzle() {
            self.summary.skipped_lines > 0
        } else {
            self.numbers.is_total_due
        };
        let is_alone = neighbours().count() + self.numbers.waiting.len() == 0 && !has_words;
        let as_total = Total {
            place,
            count: number as u128,
            is_bare: true,
        };
        let is_ordinal = next.is_some() && number as u128 == self.numbers.boards_since_total + 1;
        match (number, self.is_puzzle()) {
            (0, true) if is_alone => return self.push(Claim::new(place, Notation::Grid, 1)),
            (0 | 1, is_puzzle) if is_alone || (number == 1 && !is_puzzle && !is_beside_grid) => {
                return self.push(Claim {
                    queens: vec![[0, 0]],
                    ..Claim::new(place, Notation::Columns, 1)
                });
            }
            // No solutions, or a judge's end or count of its cases.
            (0, _) | (1, true) => {}
            _ if neighbours().any(|(n, _)| n == number) => {}
            // Below a puzzle, any number may be its total.
            (_, true) if self.last.is_some() => {}
            (_, false) if is_ordinal => {}
            (_, false) if neighbours().count() > 0 => self.state_total(as_total, None)?,
            _ => return Err(self.unexplained(as_total)),
        }
        self.summary.skipped_lines += 1;
        Ok(())
    }

    /// The `size` is one that the text has named for it.
    pub fn state_total(&mut self, total: Total, size: Option<usize>) -> Result<(), Error> {
        let Total { count, is_bare, .. } = total;
        self.settle_total()?;
        let size = size.or(self.numbers.size.map(|size| size.n).filter(|_| !is_bare));
        let is_true = size.or(self.last.map(|(n, _)| n)).and_then(published_count) == Some(count);
        let is_met = is_true || self.is_puzzle() || (count > 0 && self.were_read(count));
        self.numbers.total = (!is_met).then_some(total);
        self.numbers.boards_since_total = 0;
        Ok(())
    }

    pub fn settle_total(&mut self) -> Result<(), Error> {
        let unmet = self
            .numbers
            .total
            .take()
            .filter(|total| !self.were_read(total.count));
        let Some(total) = unmet else { return Ok(()) };
        self.summary
            .other_total
            .get_or_insert((total.place.line, total.count));
        // A bare number may as well be a damaged solution, which no caller may miss.
        if total.is_bare {
            Err(self.unexplained(total))
        } else {
            Ok(())
        }
    }

    fn were_read(&self, count: u128) -> bool {
        count == self.numbers.boards_since_total || count == self.summary.boards().into()
    }

    fn unexplained(&self, Total { place, count, .. }: Total) -> Error {
        let kinds = format!(
            "a solution, a board's size, nor the number of boards ({})",
            self.summary.boards()
        );
        place.error(format!("{count} is neither {kinds}; $ starts a comment"))
    }
}
