//! The textbook search, one event at a time.

use crate::{Board, Error, Solution, Square};

/// One thing that the search does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It considers a square. A `Clash` or a `Place` follows.
    Try(Square),
    /// The square is attacked.
    Clash {
        /// The square tried.
        square: Square,
        /// The topmost queen that attacks it.
        attacker: Square,
    },
    /// The square is safe, and gets a queen.
    Place(Square),
    /// Every row has a queen.
    Solution(Solution),
    /// Nothing is left to try below this queen, so it is taken back.
    StepBack(Square),
}

/// The events of a row-by-row search of the empty board, lazily.
///
/// ```
/// use queencount::{Event, Trace};
/// let placements = Trace::new(4)?.filter(|event| matches!(event, Event::Place(_)));
/// assert_eq!(placements.count(), 16);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trace {
    n: usize,
    queens: Vec<Square>,
    /// The column to try in the first empty row.
    column: usize,
    /// Whether its `Try`, or on a full board the `Solution`, is already reported.
    announced: bool,
}

impl Trace {
    /// The search of the `n` board, for `n` up to 32.
    pub fn new(n: usize) -> Result<Trace, Error> {
        Board::new(n)?.check_searchable()?;
        Ok(Trace { n, queens: Vec::new(), column: 0, announced: false })
    }

    /// The queens on the board after the latest event, from the top row down.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }
}

impl Iterator for Trace {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let square = Square::new(self.queens.len(), self.column);
        if square.row == self.n && !self.announced {
            self.announced = true;
            return Some(Event::Solution(Solution::found(self.queens.iter().map(|queen| queen.column))));
        }
        if square.row == self.n || square.column == self.n {
            let queen = self.queens.pop()?;
            (self.column, self.announced) = (queen.column + 1, false);
            return Some(Event::StepBack(queen));
        }
        self.announced = !self.announced;
        if self.announced {
            return Some(Event::Try(square));
        }
        if let Some(&attacker) = self.queens.iter().find(|queen| queen.attacks(square)) {
            self.column += 1;
            return Some(Event::Clash { square, attacker });
        }
        self.queens.push(square);
        self.column = 0;
        Some(Event::Place(square))
    }
}
