//! Bytes, as numbered lines of text. Only a window of a long line is in memory at once.

mod tokens;

pub use tokens::{Token, is_any, is_number, is_unseparated, tokens, whole_number};

use crate::Error;
use anstream::adapter::StripStr;
use encoding_rs_io::DecodeReaderBytes;
use std::fmt::Display;
use std::io::{BufRead, BufReader, ErrorKind, Read};

/// A line up to this long is seen whole. Of a longer one, at least this much is in view.
pub const WINDOW: usize = 1 << 18;

/// Some of the input as a message shows it: in quotes, and cut short.
pub fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 32;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A position in the text. Both parts count from 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn error(self, message: impl Display) -> Error {
        Error::parse(self.line, self.column, message)
    }

    pub fn ensure(self, condition: bool, otherwise: impl Display) -> Result<(), Error> {
        if condition {
            Ok(())
        } else {
            Err(self.error(otherwise))
        }
    }

    /// The place that follows `text`, if that starts here.
    pub fn after(self, text: &str) -> Place {
        Place {
            column: self.column + text.chars().count(),
            ..self
        }
    }
}

/// Reads UTF-8, or UTF-16 with a byte order mark, and any line ends. `$` comments and a terminal's
/// colours are left out.
#[derive(Default)]
pub struct Cursor<'a> {
    input: Option<Box<dyn BufRead + 'a>>,
    /// Those that have been read, and are not yet in the window.
    bytes: Vec<u8>,
    window: String,
    /// The bytes of the window that have been passed.
    passed: usize,
    pub place: Place,
    /// Whether the input holds more of this line than [`Cursor::rest`] shows.
    pub is_cut: bool,
    /// Whether the last line ended in `\r`, so that a `\n` next belongs to it.
    follows_return: bool,
    /// Once this line has shown a terminal's escape code, one of which may lie across the end of
    /// the window.
    colours: Option<StripStr>,
    pub comments: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(input: impl Read + 'a) -> Cursor<'a> {
        let input = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(input));
        Cursor {
            input: Some(Box::new(input)),
            ..Cursor::default()
        }
    }

    /// At the start of a text that has only this line.
    pub fn on(line: &str) -> Cursor<'a> {
        Cursor {
            window: line.to_owned(),
            ..Cursor::default()
        }
    }

    /// Goes to the next line, if there is one.
    pub fn next_line(&mut self) -> Result<bool, Error> {
        self.discard_line()?;
        self.window.clear();
        self.colours = None;
        self.passed = 0;
        if !self.read_some_of_line()? {
            return Ok(false);
        }
        self.place = Place {
            line: self.place.line + 1,
            column: 1,
        };
        self.extend_window().map(|()| true)
    }

    /// What is left of the line, or of a long line the next [`WINDOW`] bytes or more.
    pub fn rest(&self) -> &str {
        &self.window[self.passed..]
    }

    pub fn advance(&mut self, bytes: usize) -> Result<(), Error> {
        self.place = self.place.after(&self.rest()[..bytes]);
        self.passed += bytes;
        if self.is_cut && self.rest().len() < WINDOW {
            self.window.drain(..self.passed);
            self.passed = 0;
            self.read_some_of_line()?;
            self.extend_window()?;
        }
        Ok(())
    }

    /// Passes spaces, but no tab: that parts the cells of a spreadsheet.
    pub fn skip_spaces(&mut self) -> Result<(), Error> {
        loop {
            let is_space = |character: char| character.is_whitespace() && character != '\t';
            match self.rest().len() - self.rest().trim_start_matches(is_space).len() {
                0 => return Ok(()),
                spaces => self.advance(spaces)?,
            }
        }
    }

    /// Ends the line after this many more bytes.
    pub fn shorten(&mut self, bytes: usize) {
        self.window.truncate(self.passed + bytes);
    }

    fn extend_window(&mut self) -> Result<(), Error> {
        // The last character of a line that is cut may lack some bytes, so it waits.
        let last = self
            .bytes
            .iter()
            .rposition(|byte| byte & 0xc0 != 0x80)
            .filter(|_| self.is_cut);
        let bytes = self.bytes.drain(..last.unwrap_or(self.bytes.len()));
        // Bytes of another encoding become U+FFFD, which does no harm in a title.
        let mut text = String::from_utf8_lossy(bytes.as_slice());
        if self.colours.is_some() || text.contains('\u{1b}') {
            text = String::from_iter(self.colours.get_or_insert_default().strip_next(&text)).into();
        }
        let (text, has_comment) = text
            .split_once('$')
            .map_or((&*text, false), |(text, _)| (text, true));
        if text.is_ascii() {
            self.window.push_str(text.trim_end_matches('\u{1a}'));
        } else {
            // Byte order marks of joined files, and what picks a glyph's style.
            self.window
                .extend(text.split(['\u{1a}', '\u{feff}', '\u{fe0e}', '\u{fe0f}']));
        }
        drop(bytes);
        if let Some((before, _)) = self.rest().split_once('\0') {
            let message = "a NUL byte: this is not text, or it is UTF-16 without a byte order mark";
            return Err(self.place.after(before).error(message));
        }
        if has_comment {
            self.comments += 1;
            self.discard_line()?;
        }
        let shows_enough = !self.is_cut || self.rest().len() >= WINDOW;
        self.place.ensure(
            shows_enough,
            "this long line is mostly invisible characters",
        )
    }

    fn discard_line(&mut self) -> Result<(), Error> {
        while self.is_cut {
            self.read_some_of_line()?;
            self.bytes.clear();
        }
        Ok(())
    }

    /// Reads up to the end of the line, or beyond twice the window. Returns false if the text had
    /// ended.
    fn read_some_of_line(&mut self) -> Result<bool, Error> {
        let Some(input) = &mut self.input else {
            return Ok(false);
        };
        self.is_cut = true;
        while self.is_cut && self.bytes.len() < 2 * WINDOW {
            let buffered = match input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                buffered => buffered.map_err(Error::Read)?,
            };
            if buffered.is_empty() {
                self.is_cut = false;
                self.input = None;
                return Ok(!self.bytes.is_empty());
            }
            let start = usize::from(self.follows_return && buffered[0] == b'\n');
            let end = (start..buffered.len()).find(|&at| matches!(buffered[at], b'\n' | b'\r'));
            self.bytes
                .extend(&buffered[start..end.unwrap_or(buffered.len())]);
            self.is_cut = end.is_none();
            self.follows_return = end.is_some_and(|end| buffered[end] == b'\r');
            let taken = end.map_or(buffered.len(), |end| end + 1);
            input.consume(taken);
        }
        Ok(true)
    }
}
