//! Queens that are named one by one: `b4`, `1:2`, `(0, 1)` or `queen(1,2)`.

use super::claim::{Claim, Notation, Spot, too_many_queens};
use crate::board::CHESS_MAX_N;
use crate::notation::text::Place;
use crate::{Error, Square};

pub enum Fact {
    Queen([u32; 2]),
    Blocked([u32; 2]),
    /// The first and the last of some rows' numbers.
    Lines([u32; 2]),
    /// The same for columns, where they have facts of their own.
    Columns([u32; 2]),
    Size(u32),
}

/// Gathers the squares of one board.
#[derive(Default)]
pub struct Squares {
    place: Option<Place>,
    /// As written: from 0 or from 1.
    pairs: Vec<Spot>,
    /// Each one's place and text. Ranks count from the bottom, so they wait for the size.
    chess: Vec<(Place, String)>,
    blocked: Vec<Spot>,
    /// The ranges of row numbers that facts gave.
    lines: Vec<[u32; 2]>,
    /// The greatest number of a column, if facts gave those apart.
    last_column: Option<u32>,
    size: Option<usize>,
    pub has_facts: bool,
    /// Whether they were written `ROW:COLUMN`, outside brackets, and so count from 1.
    pub count_from_one: bool,
    /// Whether a pair stood inside a list, and so is not itself a list of two columns.
    pub are_nested: bool,
}

impl Squares {
    pub fn queens(&self) -> usize {
        self.pairs.len() + self.chess.len()
    }

    pub fn is_empty(&self) -> bool {
        self.place.is_none()
    }

    pub fn place(&self) -> Place {
        self.place.unwrap_or_default()
    }

    pub fn states_size(&self) -> bool {
        self.size.is_some() || !self.lines.is_empty()
    }

    fn make_room(&mut self, place: Place, is_fact: bool) -> Result<(), Error> {
        if !self.is_empty() && is_fact != self.has_facts {
            return Err(
                place.error("facts and bare squares are mixed; write queen(ROW,COLUMN) or block(ROW,COLUMN)")
            );
        }
        self.has_facts = is_fact;
        self.place.get_or_insert(place);
        if self.queens() + self.blocked.len() + self.lines.len() >= 2 * Claim::MAX_N
            || self.queens() >= Claim::MAX_N
        {
            return Err(too_many_queens(place));
        }
        Ok(())
    }

    pub fn push_pair(&mut self, place: Place, pair: Spot) -> Result<(), Error> {
        self.make_room(place, false)?;
        self.pairs.push(pair);
        Ok(())
    }

    pub fn push_chess(&mut self, place: Place, name: &str) -> Result<(), Error> {
        self.make_room(place, false)?;
        if self.queens() >= CHESS_MAX_N {
            Square::parse(name, self.queens() + 1).map_err(|error| place.error(error))?;
        }
        self.chess.push((place, name.to_owned()));
        Ok(())
    }

    pub fn push_fact(&mut self, place: Place, fact: Fact) -> Result<(), Error> {
        self.make_room(place, true)?;
        match fact {
            Fact::Queen(square) => self.pairs.push(square),
            Fact::Blocked(square) => self.blocked.push(square),
            Fact::Lines(range) => self.lines.push(range),
            Fact::Columns([_, last]) => self.last_column = self.last_column.max(Some(last)),
            Fact::Size(size) if self.size.is_some_and(|earlier| earlier != size as usize) => {
                return Err(two_sizes(place));
            }
            Fact::Size(size) => self.size = Some(size as usize),
        }
        Ok(())
    }

    /// Whether it is one square, written `b4` or `1:2`.
    pub fn is_one_named_square(&self) -> bool {
        self.queens() == 1 && (self.count_from_one || !self.chess.is_empty())
    }

    /// Whether its first line could be a judge's `n n`, or `n k` above k squares.
    pub fn may_start_with_size(&self, n: usize) -> bool {
        let Some(&[first, second]) = self.pairs.first().filter(|_| !self.are_nested) else { return false };
        first as usize == n && self.pairs.len() < n && [n, self.pairs.len() - 1].contains(&(second as usize))
    }

    /// Two numbers alone: a list of two columns, or a grid's height and width.
    pub fn lone_pair(&self) -> Option<(Place, Spot)> {
        let is_bare = !self.are_nested && !self.has_facts && !self.count_from_one && self.chess.is_empty();
        match self.pairs[..] {
            [pair] if is_bare => Some((self.place?, pair)),
            _ => None,
        }
    }

    /// The first row's number and the size, if facts gave them.
    fn stated_lines(&mut self, place: Place) -> Result<Option<(u32, usize)>, Error> {
        self.lines.sort_unstable();
        let Some(&[first, _]) = self.lines.first() else { return Ok(None) };
        let mut next = u64::from(first.min(1));
        for &[start, end] in &self.lines {
            if u64::from(start) > next {
                return Err(place.error(format!("the facts that number the rows leave out {next}")));
            }
            next = next.max(u64::from(end) + 1);
        }
        Ok(Some((first, (next - u64::from(first)) as usize)))
    }

    /// `size` is what the text or the caller says, or else it is the number of queens. `base` is what earlier lists showed.
    pub fn finish(mut self, size: Option<usize>, base: Option<u32>) -> Result<Named, Error> {
        let place = self.place();
        let lines = self.stated_lines(place)?;
        if let Some((first, rows)) = lines {
            let has_other_columns =
                self.last_column.is_some_and(|last| last as usize + 1 != first as usize + rows);
            if has_other_columns || self.size.is_some_and(|size| size != rows) {
                return Err(two_sizes(place));
            }
        }
        let size = lines.map(|(_, size)| size).or(self.size).or(size);
        let n = size.unwrap_or(self.queens());
        if n > Claim::MAX_N {
            return Err(too_many_queens(place));
        }
        let numbers = || self.pairs.iter().chain(&self.blocked).flatten();
        let shown_base = match lines {
            Some((first, _)) => Some(first),
            None if self.count_from_one => Some(1),
            None if numbers().any(|&number| number == 0) => Some(0),
            None => (self.has_facts || numbers().any(|&number| number as usize >= n)).then_some(1),
        };
        let is_explicit = lines.is_some() || self.count_from_one;
        let base = if is_explicit { shown_base } else { base.or(shown_base) };
        let first = base.unwrap_or(1);
        let is_off_board =
            |number: u32| number < first || (self.count_from_one && (number - first) as usize >= n);
        if let Some([row, column]) = self
            .pairs
            .iter()
            .chain(&self.blocked)
            .find(|pair| pair.iter().any(|&number| is_off_board(number)))
        {
            let last = n + first as usize - 1;
            return Err(place.error(format!(
                "{row}:{column} is off the board: rows and columns run from {first} to {last}"
            )));
        }

        let has_numbers = numbers().next().is_some();
        let mut claim =
            Claim::new(place, if self.has_facts { Notation::Facts } else { Notation::Squares }, n);
        (claim.queens, claim.blocked) = (self.pairs, self.blocked);
        claim.queens.iter_mut().chain(&mut claim.blocked).flatten().for_each(|number| *number -= first);
        for (place, name) in self.chess {
            let Square { row, column } = Square::parse(&name, n).map_err(|error| place.error(error))?;
            claim.queens.push([row as u32, column as u32]);
        }
        claim.base = first;
        let base = if has_numbers { base.map_or(Base::Unknown, Base::Known) } else { Base::Unused };
        Ok(Named { claim, base })
    }
}

fn two_sizes(place: Place) -> Error {
    place.error("the facts give the board two sizes")
}

/// The number of the first row and column.
#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    Known(u32),
    /// Neither 0 nor n occurs. The claim counts from 1.
    Unknown,
    Unused,
}

pub struct Named {
    pub claim: Claim,
    pub base: Base,
}
