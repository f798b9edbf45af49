//! [`Board`] and [`Solution`] from strings.

use super::Reader;
use crate::{Board, Error, Solution};
use std::str::FromStr;

impl Board {
    /// The largest file that [`Board::parse`] takes.
    pub const MAX_FILE_BYTES: usize = 1 << 20;

    /// Reads a board in any notation that a [`Reader`] takes.
    ///
    /// ```
    /// use queencount::{Board, Square};
    /// let grid = Board::parse("My puzzle\n.Q..\n....\n....\n...#\n")?;
    /// let param = Board::parse("letting n = 4  letting init = [[0, 1]]  letting blocks = [[4, 4]]")?;
    /// assert_eq!(grid, param);
    /// assert_eq!(grid.queens().collect::<Vec<_>>(), [Square::new(0, 1)]);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn parse(contents: impl AsRef<[u8]>) -> Result<Board, Error> {
        Ok(Reader::new().board(contents.as_ref())?.0)
    }
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Board, Error> {
        Board::parse(text)
    }
}

/// One solution, in any notation that a [`Reader`] takes. The empty string is the solution for n =
/// 0.
///
/// ```
/// use queencount::Solution;
/// assert_eq!("[1, 3, 0, 2]".parse::<Solution>()?, "b4 d3 a2 c1".parse()?);
/// assert!("1 2 3 4".parse::<Solution>().is_err());
/// # Ok::<(), queencount::Error>(())
/// ```
impl FromStr for Solution {
    type Err = Error;

    fn from_str(text: &str) -> Result<Solution, Error> {
        if text.is_empty() {
            return Ok(Solution::found([]));
        }
        let mut claims = Reader::new().claims(text.as_bytes());
        let claim = claims
            .next()
            .unwrap_or_else(|| Err(Error::parse(1, 1, "no solution here")))?;
        if let Some(second) = claims.next().transpose()? {
            return Err(second.place.error("a second solution starts here"));
        }
        claim
            .solution()
            .map_err(|conflict| claim.place.error(conflict))
    }
}
