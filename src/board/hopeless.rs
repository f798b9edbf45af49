//! Recognises boards that plainly have no solution, where a search could take years to say so.
//!
//! Each row and each column needs a queen, and no two queens share a line. So any k rows must have
//! open cells on at least k columns, and on k diagonals of each direction; and likewise for
//! columns. A fully blocked column is the simplest board that fails this.

use super::{Partial, Square, ones};

/// A board has fewer lines than this in any direction.
const MAX_LINES: usize = 128;

/// Names the line through a square, in one direction.
type Direction = fn(Square) -> usize;

const ROW: Direction = |square| square.row;
const COLUMN: Direction = |square| square.column;
const SUM: Direction = |square| square.row + square.column;
const DIFFERENCE: Direction = |square| square.row + 63 - square.column;

/// True only if `start` has no solution; false proves nothing.
pub(crate) fn is_hopeless(start: &Partial) -> bool {
    let mut board = start.clone();
    while let Some(queen) = forced_queen(&board) {
        board.place(queen.row, queen.column);
    }
    let pairings = [
        (ROW, COLUMN),
        (ROW, SUM),
        (ROW, DIFFERENCE),
        (COLUMN, SUM),
        (COLUMN, DIFFERENCE),
    ];
    pairings
        .iter()
        .any(|&(needy, crossing)| largest_matching(&board, needy, crossing) < board.rows_left())
}

/// The only open cell of some row or column.
fn forced_queen(board: &Partial) -> Option<Square> {
    let mut open_once = 0;
    let mut open_twice = 0;
    for row in ones(board.rows) {
        let open = board.open[row];
        if open.is_power_of_two() {
            return Some(Square::new(row, open.trailing_zeros() as usize));
        }
        open_twice |= open_once & open;
        open_once |= open;
    }
    let column = ones(open_once & !open_twice).next()?;
    let row = ones(board.rows).find(|&row| board.is_open(row, column))?;
    Some(Square::new(row, column))
}

/// How many lines in the `needy` direction can each have a `crossing` line to itself, at an open
/// cell.
fn largest_matching(board: &Partial, needy: Direction, crossing: Direction) -> usize {
    let mut matching = Matching {
        choices: [0; 64],
        owners: [None; MAX_LINES],
        tried: 0,
    };
    for row in ones(board.rows) {
        for column in ones(board.open[row]) {
            let square = Square::new(row, column);
            matching.choices[needy(square)] |= 1 << crossing(square);
        }
    }
    let is_matched = |&line: &usize| {
        matching.tried = 0;
        matching.find_partner(line)
    };
    (0..64).filter(is_matched).count()
}

/// A bipartite matching, grown by augmenting paths.
struct Matching {
    choices: [u128; 64],
    owners: [Option<usize>; MAX_LINES],
    tried: u128,
}

impl Matching {
    fn find_partner(&mut self, line: usize) -> bool {
        while let untried @ 1.. = self.choices[line] & !self.tried {
            let partner = untried.trailing_zeros() as usize;
            self.tried |= 1 << partner;
            if self.owners[partner].is_none_or(|owner| self.find_partner(owner)) {
                self.owners[partner] = Some(line);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use crate::{Board, Square};

    fn is_plain(n: usize, is_blocked: impl Fn(usize, usize) -> bool) -> bool {
        let mut board = Board::new(n).unwrap();
        let blocked = (0..n * n)
            .map(|cell| (cell / n, cell % n))
            .filter(|&(row, column)| is_blocked(row, column));
        blocked.for_each(|(row, column)| board.block(Square::new(row, column)).unwrap());
        board.has_plainly_no_solution()
    }

    #[test]
    fn lines_that_cannot_all_be_served_are_seen() {
        for n in [30, 64] {
            let last = n - 1;
            assert!(is_plain(n, |_, column| column == last), "a blocked column");
            assert!(is_plain(n, |row, _| row == last), "a blocked row");
            assert!(
                is_plain(n, |row, column| row > last - 5 && column >= 4),
                "five rows, four columns"
            );
            assert!(
                is_plain(n, |row, column| (row + column) % 2 == 0),
                "one colour"
            );
            let forced_to_attack = |row, column| row >= last - 1 && column != row;
            assert!(is_plain(n, forced_to_attack));
            assert!(is_plain(n, |row, column| forced_to_attack(column, row)));
            assert!(!is_plain(n, |row, column| row == column));
        }
    }
}
