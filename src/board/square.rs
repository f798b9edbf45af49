//! Squares, and the two ways people write them.

use crate::Error;
use std::fmt;

/// Chess notation has a letter per column.
pub(crate) const CHESS_MAX_N: usize = 26;

/// A square, counted from 0 with row 0 on top. It displays as `ROW:COLUMN`, counted from 1.
///
/// ```
/// use queencount::Square;
/// let square = Square::parse("b4", 8)?;
/// assert_eq!(square, Square::new(4, 1));
/// assert_eq!(square.to_string(), "5:2");
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// Rows from the top.
    pub row: usize,
    /// Columns from the left.
    pub column: usize,
}

impl Square {
    /// The square in `row` and `column`, both from 0.
    pub const fn new(row: usize, column: usize) -> Square {
        Square { row, column }
    }

    /// Reads `ROW:COLUMN` (from 1) or chess notation (`b4`, rank 1 at the bottom) on an `n` board.
    pub fn parse(text: &str, n: usize) -> Result<Square, Error> {
        let text = text.trim();
        let number = |digits: &str| {
            let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
            valid.then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let invalid = |why: String| Error::Invalid(format!("{text:?} {why}"));
        let (row, column) = match (text.split_once(':'), text.bytes().next()) {
            (Some((row, column)), _) => (number(row.trim()), number(column.trim())),
            (None, Some(file)) if file.is_ascii_alphabetic() => {
                let rank = number(&text[1..]);
                if rank.is_some() && n > CHESS_MAX_N {
                    let advice = format!("which ends at n = {CHESS_MAX_N}; write ROW:COLUMN");
                    return Err(invalid(format!("is chess notation, {advice}")));
                }
                let column = usize::from(file.to_ascii_lowercase() - b'a') + 1;
                (rank.map(|rank| (n + 1).saturating_sub(rank)), Some(column))
            }
            _ => (None, None),
        };
        let (row, column) = row.zip(column).ok_or_else(|| {
            invalid(
                "is not a square; write ROW:COLUMN, as in 5:2, or chess notation, as in b4".into(),
            )
        })?;
        if !(1..=n).contains(&row) || !(1..=n).contains(&column) {
            return Err(invalid(format!(
                "is off the board: rows and columns run from 1 to {n}"
            )));
        }
        Ok(Square::new(row - 1, column - 1))
    }

    /// Its name in chess notation on an `n` board, if it has one.
    pub fn chess_name(self, n: usize) -> Option<String> {
        let named = n <= CHESS_MAX_N && self.row < n && self.column < n;
        named.then(|| format!("{}{}", char::from(b'a' + self.column as u8), n - self.row))
    }

    /// Whether a queen here attacks `other`. No square attacks itself.
    pub fn attacks(self, other: Square) -> bool {
        let down = self.row.abs_diff(other.row);
        let across = self.column.abs_diff(other.column);
        self != other && (down == 0 || across == 0 || down == across)
    }

    /// Its image under one of the eight symmetries of an `n` board, numbered from 0 (the identity).
    pub(crate) fn image(self, symmetry: usize, n: usize) -> Square {
        let Square { row, column } = self;
        let (row, column) = if symmetry & 4 == 0 {
            (row, column)
        } else {
            (column, row)
        };
        let reflect = |line: usize, bit: usize| {
            if symmetry & bit == 0 {
                line
            } else {
                n - 1 - line
            }
        };
        Square::new(reflect(row, 1), reflect(column, 2))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}:{}",
            self.row.saturating_add(1),
            self.column.saturating_add(1)
        )
    }
}
