//! The question to answer: a board, with any placed queens and blocked squares.

use super::{Partial, Square, is_hopeless, ones};
use crate::Error;
use std::fmt;

/// An n x n board, with queens that every solution must keep and squares that none may use.
///
/// ```
/// use queencount::{Board, Counter, Square};
/// // Nauck's puzzle of 1850.
/// let mut board = Board::new(8)?;
/// board.place(Square::parse("b4", 8)?)?;
/// board.place(Square::parse("d5", 8)?)?;
/// assert_eq!(Counter::for_board(board).run()?.solutions, 2);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// One mask per row.
    queens: Vec<u64>,
    blocked: Vec<u64>,
}

/// A reason, plain to see, why a board has no solution, or why some queens are not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conflict {
    /// Two queens attack each other.
    Attack(Square, Square),
    /// A queen stands on a blocked square.
    Blocked(Square),
    /// A queen is off the board.
    OffBoard(Square),
    /// This row has no queen.
    EmptyRow(usize),
}

impl Conflict {
    /// In words, with rows and columns counted from `base`. `Display` counts from 1.
    pub fn counted_from(self, base: usize) -> String {
        let name = |square: Square| {
            format!(
                "{}:{}",
                square.row.saturating_add(base),
                square.column.saturating_add(base)
            )
        };
        match self {
            Conflict::Attack(a, b) => format!(
                "the queens on {} and {} attack each other",
                name(a),
                name(b)
            ),
            Conflict::Blocked(square) => {
                format!("the queen on {} stands on a blocked square", name(square))
            }
            Conflict::OffBoard(square) => format!("the queen on {} is off the board", name(square)),
            Conflict::EmptyRow(row) => format!("row {} has no queen", row + base),
        }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.counted_from(1))
    }
}

impl std::error::Error for Conflict {}

impl Board {
    /// The largest board.
    pub const MAX_N: usize = 64;
    /// The largest board that can be counted with nothing placed or blocked.
    pub const MAX_EMPTY_N: usize = 32;

    /// An empty board, for `n` up to [`Board::MAX_N`].
    pub fn new(n: usize) -> Result<Board, Error> {
        if n > Board::MAX_N {
            return Err(too_large(n));
        }
        Ok(Board {
            queens: vec![0; n],
            blocked: vec![0; n],
        })
    }

    /// The number of rows, columns and queens.
    pub fn n(&self) -> usize {
        self.queens.len()
    }

    /// Places a queen. It may attack others: see [`Board::conflict`].
    pub fn place(&mut self, square: Square) -> Result<(), Error> {
        self.check(square)?;
        self.queens[square.row] |= 1 << square.column;
        Ok(())
    }

    /// Forbids a square. Queens still attack across it.
    pub fn block(&mut self, square: Square) -> Result<(), Error> {
        self.check(square)?;
        self.blocked[square.row] |= 1 << square.column;
        Ok(())
    }

    /// The placed queens, in reading order.
    pub fn queens(&self) -> impl Iterator<Item = Square> + '_ {
        squares(&self.queens)
    }

    /// The blocked squares, in reading order.
    pub fn blocked(&self) -> impl Iterator<Item = Square> + '_ {
        squares(&self.blocked)
    }

    /// Whether `square` is blocked.
    pub fn is_blocked(&self, square: Square) -> bool {
        self.check(square).is_ok() && self.blocked[square.row] >> square.column & 1 == 1
    }

    /// Whether nothing is placed or blocked.
    pub fn is_empty(&self) -> bool {
        self.queens
            .iter()
            .chain(&self.blocked)
            .all(|&mask| mask == 0)
    }

    /// The first placed queen that is attacked or on a blocked square. Such a board counts 0.
    pub fn conflict(&self) -> Option<Conflict> {
        self.queens().enumerate().find_map(|(index, queen)| {
            let attacker = self.queens().take(index).find(|other| other.attacks(queen));
            let attack = attacker.map(|other| Conflict::Attack(other, queen));
            attack.or(self.is_blocked(queen).then_some(Conflict::Blocked(queen)))
        })
    }

    /// Where a search starts, or `None` after a conflict.
    pub(crate) fn start(&self) -> Option<Partial> {
        let mut start = Partial::empty(self.n());
        for (open, blocked) in start.open.iter_mut().zip(&self.blocked) {
            *open &= !blocked;
        }
        self.queens()
            .all(|queen| start.try_place(queen.row, queen.column))
            .then_some(start)
    }

    /// Whether it can be seen, without a search, that there is no solution.
    pub(crate) fn has_plainly_no_solution(&self) -> bool {
        self.start().is_none_or(|start| is_hopeless(&start))
    }

    /// Refuses an empty board that is too large to search.
    pub(crate) fn check_searchable(&self) -> Result<(), Error> {
        if self.is_empty() && self.n() > Board::MAX_EMPTY_N {
            return Err(too_large(self.n()));
        }
        Ok(())
    }

    fn check(&self, square: Square) -> Result<(), Error> {
        let n = self.n();
        if square.row >= n || square.column >= n {
            let fault = format!("{square} is off the board: rows and columns run from 1 to {n}");
            return Err(Error::Invalid(fault));
        }
        Ok(())
    }
}

fn too_large(n: usize) -> Error {
    let sizes = format!(
        "n runs from 0 to {}, or to {}",
        Board::MAX_EMPTY_N,
        Board::MAX_N
    );
    Error::Invalid(format!(
        "n = {n} is too large: {sizes} with placed queens or blocked squares"
    ))
}

fn squares(rows: &[u64]) -> impl Iterator<Item = Square> + '_ {
    let rows = rows.iter().enumerate();
    rows.flat_map(|(row, &mask)| ones(mask).map(move |column| Square::new(row, column)))
}

/// A grid that parses back. No grid can show n = 0, or a queen on a blocked square: those are
/// written as facts.
///
/// ```
/// let mut board = queencount::Board::new(4)?;
/// board.place(queencount::Square::new(0, 1))?;
/// assert_eq!(board.to_string(), ". Q . .\n. . . .\n. . . .\n. . . .");
/// # Ok::<(), queencount::Error>(())
/// ```
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let n = self.n();
        if n == 0 || self.queens().any(|queen| self.is_blocked(queen)) {
            write!(f, "size({n}).")?;
            let mut fact =
                |name, Square { row, column }| write!(f, " {name}({},{}).", row + 1, column + 1);
            self.queens().try_for_each(|queen| fact("queen", queen))?;
            return self.blocked().try_for_each(|square| fact("block", square));
        }
        let mut rows = vec![vec!["."; n]; n];
        self.queens()
            .for_each(|Square { row, column }| rows[row][column] = "Q");
        self.blocked()
            .for_each(|Square { row, column }| rows[row][column] = "#");
        f.write_str(
            &rows
                .iter()
                .map(|row| row.join(" "))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}
