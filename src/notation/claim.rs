//! What every notation is read into.

use super::cursor::Place;
use crate::board::Conflict;
use crate::{Board, Error, Solution, Square};
use std::collections::HashSet;

/// A square's row and column, from 0. Half the size of a [`Square`], for lists of millions.
pub(super) type Spot = [u32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Grid,
    Columns,
    Squares,
    Facts,
    Fen,
    Parameters,
}

/// Some queens that a file offers as a solution. See [`Reader::claims`](super::Reader::claims).
#[derive(Clone, Debug)]
pub struct Claim {
    pub(super) place: Place,
    pub(super) notation: Notation,
    pub(super) n: usize,
    pub(super) queens: Vec<Spot>,
    pub(super) blocked: Vec<Spot>,
}

impl Claim {
    /// The largest board that is read.
    pub const MAX_N: usize = 10_000_000;

    pub(super) fn new(place: Place, notation: Notation, n: usize) -> Claim {
        Claim { place, notation, n, queens: Vec::new(), blocked: Vec::new() }
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }

    /// The size of its board.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The solution that it is, or the first reason why it is none.
    pub fn solution(&self) -> Result<Solution, Conflict> {
        let solution = Solution::new(self.n, self.queens.iter().map(square))?;
        let has_queen = |square: &Square| solution.columns().get(square.row) == Some(&square.column);
        match self.blocked.iter().map(square).find(has_queen) {
            Some(square) => Err(Conflict::Blocked(square)),
            None => Ok(solution),
        }
    }

    pub(super) fn has_queen_in_each_row(&self) -> bool {
        let rows: HashSet<_> =
            self.queens.iter().map(|&[row, _]| row as usize).filter(|&row| row < self.n).collect();
        self.n > 0 && rows.len() == self.n
    }

    pub(super) fn board(&self) -> Result<Board, Error> {
        let build = || {
            let mut board = Board::new(self.n)?;
            for queen in &self.queens {
                board.place(square(queen))?;
            }
            for blocked in &self.blocked {
                board.block(square(blocked))?;
            }
            Ok(board)
        };
        build().map_err(|error: Error| self.place.error(error))
    }
}

fn square(&[row, column]: &Spot) -> Square {
    Square::new(row as usize, column as usize)
}

pub(super) fn too_many_queens(place: Place) -> Error {
    place.error(format!("a solution may have at most {} queens", Claim::MAX_N))
}
