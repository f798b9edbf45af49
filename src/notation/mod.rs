//! Reads boards and solutions as people and programs write them.
//!
//! Nothing that could be data is skipped: a line is read, or it is prose, or it is an error. `text`
//! turns bytes into lines and tokens, `grammar` decides what each line is, and `boards` puts what
//! it finds together. Only `grammar` imports from both others.

mod boards;
mod grammar;
mod marks;
mod strings;
mod text;

pub use boards::{Claim, Summary};
pub use marks::Marks;

use crate::{Board, Error};
use boards::{Boards, Purpose};
use grammar::Grammar;
use marks::Alphabet;
use std::io::Read;
use text::Cursor;

/// Reads grids, lists, FEN, facts and CSPLib parameter files, in UTF-8 or, with a byte order mark,
/// UTF-16. Titles and other prose are skipped. Anything else that it cannot read is an
/// [`Error::Parse`].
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
        Reader {
            marks: Some(marks),
            ..self
        }
    }

    /// Takes only boards of size `n`.
    #[must_use]
    pub fn size(self, n: usize) -> Reader {
        Reader {
            size: Some(n),
            ..self
        }
    }

    /// The one board in a text of at most [`Board::MAX_FILE_BYTES`].
    pub fn board(&self, input: impl Read) -> Result<(Board, Summary), Error> {
        let mut bytes = Vec::new();
        input
            .take(Board::MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::Read)?;
        if bytes.len() > Board::MAX_FILE_BYTES {
            return Err(Error::Invalid(
                "the file is over 1 MB, the limit for a board".into(),
            ));
        }
        let mut grammar = self.grammar(&bytes[..], Purpose::Board);
        let claim = grammar
            .next_claim()
            .unwrap_or_else(|| Err(boards::no_board()))?;
        // A second board is an error, so this reads to the end.
        grammar.next_claim().transpose()?;
        grammar.surroundings.check_puzzle(&claim)?;
        Ok((claim.board()?, grammar.summary()))
    }

    /// The boards that a text of any length offers as solutions. Its memory is proportional to one
    /// board.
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
        Claims(self.grammar(input, Purpose::Solutions))
    }

    fn grammar<'a>(&self, input: impl Read + 'a, purpose: Purpose) -> Grammar<'a> {
        let alphabet = self.marks.map_or(Alphabet::Usual, Alphabet::Named);
        Grammar::new(
            Cursor::new(input),
            Boards::new(purpose, alphabet, self.size),
        )
    }
}

/// The iterator of [`Reader::claims`]. It ends after an error.
pub struct Claims<'a>(Grammar<'a>);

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
