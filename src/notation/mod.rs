//! Reads boards and solutions as people and programs write them.
//!
//! Nothing that could be data is skipped: a line is read, or it is prose, or it is an error. `document` decides
//! what each line is, and hands it to a notation. `collector` puts what they find together.

mod claim;
mod collector;
mod cursor;
mod document;
mod facts;
mod fen;
mod grid;
mod json;
mod list;
mod listed;
mod marks;
mod numbers;
mod param;
mod prose;
mod summary;
mod surroundings;
mod text;
mod totals;

pub use claim::Claim;
pub use marks::Marks;
pub use summary::Summary;

use crate::{Board, Error};
use collector::Collector;
use cursor::Cursor;
use document::Document;
use marks::Alphabet;
use std::io::Read;

/// What the text should hold. It settles some marks and numbers that could mean two things.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// One puzzle, with any number of queens.
    Board,
    /// Any number of boards, each with a queen in every row.
    Solutions,
}

/// Reads grids, lists, FEN, facts and CSPLib parameter files, in UTF-8 or, with a byte order mark, UTF-16.
/// Titles and other prose are skipped. Anything else that it cannot read is an [`Error::Parse`].
///
/// ```
/// use queencount::Reader;
/// let text = "My puzzle\n+Q++\n++++\n++++\n+++#\n";
/// let (board, summary) = Reader::new().marks("Q+".parse()?).board(text.as_bytes())?;
/// assert_eq!(board.n(), 4);
/// assert_eq!(summary.to_string(), "4x4 grid, 1 queen, 1 blocked, 1 line of text skipped");
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    marks: Option<Marks>,
    size: Option<usize>,
}

impl Reader {
    /// A reader of the usual marks, and of any size.
    pub fn new() -> Reader {
        Reader::default()
    }

    /// Takes only these marks in a grid. It is the `--marks` that errors speak of.
    #[must_use]
    pub fn marks(self, marks: Marks) -> Reader {
        Reader { marks: Some(marks), ..self }
    }

    /// Takes only boards of size `n`.
    #[must_use]
    pub fn size(self, n: usize) -> Reader {
        Reader { size: Some(n), ..self }
    }

    /// The one board in a text of at most [`Board::MAX_FILE_BYTES`].
    pub fn board(&self, input: impl Read) -> Result<(Board, Summary), Error> {
        let mut bytes = Vec::new();
        input.take(Board::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::Read)?;
        if bytes.len() > Board::MAX_FILE_BYTES {
            return Err(Error::Invalid("the file is over 1 MB, the limit for a board".into()));
        }
        let mut document = self.document(&bytes[..], Purpose::Board);
        let claim = document.next_claim().unwrap_or_else(|| Err(collector::no_board()))?;
        // A second board is an error, so this reads to the end.
        document.next_claim().transpose()?;
        document.surroundings.check_puzzle(&claim)?;
        Ok((claim.board()?, document.summary()))
    }

    /// The boards that a text of any length offers as solutions. Its memory is proportional to one board.
    ///
    /// ```
    /// let mut claims = queencount::Reader::new().claims("((2 4 1 3) (1 2 3 4))".as_bytes());
    /// assert!(claims.next().unwrap()?.solution().is_ok());
    /// assert!(claims.next().unwrap()?.solution().is_err());
    /// assert!(claims.next().is_none());
    /// assert_eq!(claims.summary().to_string(), "2 lists of columns from 1, 4x4");
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn claims<'a>(&self, input: impl Read + 'a) -> Claims<'a> {
        Claims(self.document(input, Purpose::Solutions))
    }

    fn document<'a>(&self, input: impl Read + 'a, purpose: Purpose) -> Document<'a> {
        let alphabet = self.marks.map_or(Alphabet::Usual, Alphabet::Named);
        Document::new(Cursor::new(input), Collector::new(purpose, alphabet, self.size))
    }
}

/// The iterator of [`Reader::claims`]. It ends after an error.
pub struct Claims<'a>(Document<'a>);

impl Claims<'_> {
    /// What has been read so far.
    pub fn summary(&self) -> Summary {
        self.0.summary()
    }
}

impl Iterator for Claims<'_> {
    type Item = Result<Claim, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next_claim()
    }
}
