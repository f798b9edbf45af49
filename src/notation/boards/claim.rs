//! What every notation is read into.

use crate::board::Conflict;
use crate::notation::text::Place;
use crate::{Board, Error, Solution, Square};

/// What the text should hold. It settles some marks and numbers that could mean two things.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// One puzzle, with any number of queens.
    Board,
    /// Any number of boards, each with a queen in every row.
    #[default]
    Solutions,
}

/// A square's row and column, from 0. Half the size of a [`Square`], for lists of millions.
pub type Spot = [u32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Grid,
    Columns,
    Squares,
    Facts,
    Fen,
    Parameters,
}

/// Some queens that a file offers as a solution. See [`Reader::claims`](crate::Reader::claims).
#[derive(Clone, Debug)]
pub struct Claim {
    pub(crate) place: Place,
    pub(crate) notation: Notation,
    pub(crate) n: usize,
    pub(crate) base: u32,
    pub(crate) queens: Vec<Spot>,
    pub(crate) blocked: Vec<Spot>,
}

impl Claim {
    /// The largest board that is read.
    pub const MAX_N: usize = 10_000_000;

    pub(crate) fn new(place: Place, notation: Notation, n: usize) -> Claim {
        Claim {
            place,
            notation,
            n,
            base: 1,
            queens: Vec::new(),
            blocked: Vec::new(),
        }
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }

    /// The size of its board.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number that the text gives its first row and column: 0 or 1.
    pub fn base(&self) -> usize {
        self.base as usize
    }

    /// Its queens, which need not be on the board.
    pub fn queens(&self) -> impl Iterator<Item = Square> {
        self.queens.iter().map(square)
    }

    /// The solution that it is, or the first reason why it is none.
    pub fn solution(&self) -> Result<Solution, Conflict> {
        let solution = Solution::new(self.n, self.queens())?;
        let has_queen =
            |square: &Square| solution.columns().get(square.row) == Some(&square.column);
        match self.blocked.iter().map(square).find(has_queen) {
            Some(square) => Err(Conflict::Blocked(square)),
            None => Ok(solution),
        }
    }

    pub(crate) fn board(&self) -> Result<Board, Error> {
        let build = || {
            let mut board = Board::new(self.n)?;
            self.queens().try_for_each(|queen| board.place(queen))?;
            self.blocked
                .iter()
                .try_for_each(|blocked| board.block(square(blocked)))?;
            Ok(board)
        };
        build().map_err(|error: Error| self.place.error(error))
    }
}

fn square(&[row, column]: &Spot) -> Square {
    Square::new(row as usize, column as usize)
}

pub fn limit_queens(place: Place, queens: usize) -> Result<(), Error> {
    place.ensure(
        queens <= Claim::MAX_N,
        format_args!("a solution may have at most {} queens", Claim::MAX_N),
    )
}
