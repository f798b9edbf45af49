//! An answer: one queen in each row, none attacking another.

use super::{Conflict, Square};
use std::fmt;

/// A solution of any size. Solutions order lexicographically, and display as their columns from
/// the top row down, counted from 1.
///
/// ```
/// use queencount::board::{Conflict};
/// use queencount::{Solution, Square};
/// let queens = |columns: [usize; 4]| (0..4).map(move |row| Square::new(row, columns[row]));
/// assert_eq!(Solution::new(4, queens([1, 3, 0, 2]))?.to_string(), "2 4 1 3");
/// assert_eq!(
///     Solution::new(4, queens([1, 3, 2, 0])),
///     Err(Conflict::Attack(Square::new(1, 3), Square::new(2, 2)))
/// );
/// # Ok::<(), Conflict>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    columns: Vec<usize>,
}

impl Solution {
    /// Checks, in linear time, that `queens` solve the `n` board. The error names the first queen
    /// that is attacked by an earlier one.
    pub fn new(n: usize, queens: impl IntoIterator<Item = Square>) -> Result<Solution, Conflict> {
        const NONE: usize = usize::MAX;
        let mut columns = vec![NONE; n];
        // One flag for each column and each diagonal.
        let mut taken = vec![false; 5 * n];
        for queen @ Square { row, column } in queens {
            if row >= n || column >= n {
                return Err(Conflict::OffBoard(queen));
            }
            let lines = [column, n + row + column, 4 * n + row - column];
            if columns[row] != NONE || lines.iter().any(|&line| taken[line]) {
                let mut placed = (0..n)
                    .filter(|&row| columns[row] != NONE)
                    .map(|row| Square::new(row, columns[row]));
                let attacker = placed.find(|other| other.attacks(queen));
                return Err(Conflict::Attack(attacker.unwrap_or(queen), queen));
            }
            columns[row] = column;
            lines.into_iter().for_each(|line| taken[line] = true);
        }
        match columns.iter().position(|&column| column == NONE) {
            Some(row) => Err(Conflict::EmptyRow(row)),
            None => Ok(Solution { columns }),
        }
    }

    /// Wraps what a search found.
    pub(crate) fn found(columns: impl IntoIterator<Item = usize>) -> Solution {
        Solution {
            columns: columns.into_iter().collect(),
        }
    }

    /// The size of the board.
    pub fn n(&self) -> usize {
        self.columns.len()
    }

    /// The column of each row's queen, from 0.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The queens, from the top row down.
    pub fn queens(&self) -> impl Iterator<Item = Square> + '_ {
        self.columns
            .iter()
            .enumerate()
            .map(|(row, &column)| Square::new(row, column))
    }

    /// How many different solutions its rotations and reflections make, itself included.
    pub fn class_size(&self) -> usize {
        let unchanged = |&symmetry: &usize| {
            let mut images = self.queens().map(|queen| queen.image(symmetry, self.n()));
            images.all(|image| self.columns[image.row] == image.column)
        };
        8 / (0..8).filter(unchanged).count()
    }

    /// Whether it comes first among its rotations and reflections.
    pub fn is_first_of_class(&self) -> bool {
        let mut image = vec![0; self.n()];
        (1..8).all(|symmetry| {
            for queen in self.queens().map(|queen| queen.image(symmetry, self.n())) {
                image[queen.row] = queen.column;
            }
            self.columns <= image
        })
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (row, column) in self.columns.iter().enumerate() {
            write!(f, "{}{}", if row == 0 { "" } else { " " }, column + 1)?;
        }
        Ok(())
    }
}
