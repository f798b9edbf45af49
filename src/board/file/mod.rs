//! Reads boards from grids and CSPLib parameter files, as people really save them.

mod grid;
mod param;

use super::Board;
use crate::Error;

impl Board {
    /// The largest file that [`Board::parse`] takes.
    pub const MAX_FILE_BYTES: usize = 1 << 20;

    /// Reads a grid or a CSPLib `.param` file, in UTF-8 or, with a byte order mark, UTF-16.
    ///
    /// In a grid, `Q`, `X` or `1` is a queen, `.`, `0` or `-` is open, and `#` is blocked.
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
        Board::read(contents.as_ref(), None)
    }

    /// As [`Board::parse`], but the file must hold a board of size `n`.
    pub fn parse_sized(contents: impl AsRef<[u8]>, n: usize) -> Result<Board, Error> {
        Board::read(contents.as_ref(), Some(n))
    }

    fn read(contents: &[u8], wanted: Option<usize>) -> Result<Board, Error> {
        if contents.len() > Board::MAX_FILE_BYTES {
            return Err(Error::Invalid("the file is over 1 MB, the limit for a board".into()));
        }
        let text = decode(contents);
        let lines: Vec<_> = text.lines().map(|line| line.split('$').next().unwrap_or_default()).collect();
        for (index, line) in lines.iter().enumerate() {
            if let Some(column) = line.chars().position(|character| character == '\0') {
                let message = "a NUL byte: this is not text, or it is UTF-16 without a byte order mark";
                return Err(Error::parse(index + 1, column + 1, message));
            }
        }
        // A grid's title may well be `n = 8`, but no grid comes with a list.
        let has_statement = lines.iter().any(|line| param::starts_statement(line));
        if has_statement && (lines.iter().any(|line| param::has_list(line)) || !grid::is_present(&lines)) {
            param::parse(&lines, wanted)
        } else {
            grid::parse(&lines, wanted)
        }
    }
}

/// The complaint, if a file's size `n` is not the one wanted.
fn contradiction(n: usize, wanted: Option<usize>) -> Option<String> {
    let wanted = wanted.filter(|&wanted| wanted != n)?;
    Some(format!("the file's board has n = {n}, but n = {wanted} was asked for"))
}

/// Text with `\n` line ends, from UTF-8 or UTF-16. Bytes of another encoding become U+FFFD, which
/// does no harm in a title or a comment.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}
