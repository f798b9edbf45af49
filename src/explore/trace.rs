//! The textbook search, one event at a time.

use crate::{Board, Error, Solution, Square};

/// One thing that the search does. [`Trace`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It considers a square. A `Clash`, a `Blocked` or a `Place` follows.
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
    /// The board forbids the square.
    Blocked(Square),
}

/// The events of a row-by-row search, lazily.
///
/// ```
/// use queencount::{Event, Trace};
/// let placements = Trace::new(4)?.filter(|event| matches!(event, Event::Place(_)));
/// assert_eq!(placements.count(), 16);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trace {
    board: Board,
    /// The queens that came with the board.
    given: Vec<Square>,
    queens: Vec<Square>,
    /// The column to try in the first empty row.
    column: usize,
    /// Whether its `Try`, or on a full board the `Solution`, is already reported.
    announced: bool,
}

impl Trace {
    /// The search of the `n` board, for `n` up to 32.
    pub fn new(n: usize) -> Result<Trace, Error> {
        Trace::for_board(&Board::new(n)?)
    }

    /// The search of any board. In the row of a placed queen it tries only that square, and placed
    /// queens attack the rows above them too.
    pub fn for_board(board: &Board) -> Result<Trace, Error> {
        board.check_searchable()?;
        let given = board.queens().collect();
        Ok(Trace {
            board: board.clone(),
            given,
            queens: Vec::new(),
            column: 0,
            announced: false,
        })
    }

    /// The queens in the rows that the search has filled after the latest event, from the top row
    /// down.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }
}

impl Iterator for Trace {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let n = self.board.n();
        let row = self.queens.len();
        let column = match self.given.iter().find(|queen| queen.row == row) {
            Some(given) if self.column <= given.column => given.column,
            Some(_) => n,
            None => self.column,
        };
        let square = Square::new(row, column);
        if row == n && !self.announced {
            self.announced = true;
            return Some(Event::Solution(Solution::found(
                self.queens.iter().map(|queen| queen.column),
            )));
        }
        if row == n || column == n {
            let queen = self.queens.pop()?;
            self.column = queen.column + 1;
            self.announced = false;
            return Some(Event::StepBack(queen));
        }
        self.announced = !self.announced;
        if self.announced {
            return Some(Event::Try(square));
        }
        self.column = column + 1;
        if self.board.is_blocked(square) {
            return Some(Event::Blocked(square));
        }
        if let Some(&attacker) = self
            .queens
            .iter()
            .chain(&self.given)
            .find(|queen| queen.attacks(square))
        {
            return Some(Event::Clash { square, attacker });
        }
        self.queens.push(square);
        self.column = 0;
        Some(Event::Place(square))
    }
}
