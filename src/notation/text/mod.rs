//! Bytes, as numbered lines of text. Only a window of a long line is in memory at once.

mod tokens;

pub use tokens::{Token, is_number, is_unseparated, tokens, whole_number};

use crate::Error;
use encoding_rs_io::DecodeReaderBytes;
use std::fmt::Display;
use std::io::{BufRead, BufReader, ErrorKind, Read};

/// A line up to this long is seen whole. Of a longer one, at least this much is in view.
pub const WINDOW: usize = 1 << 18;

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

    /// The place that follows `text`, if that starts here.
    pub fn after(self, text: &str) -> Place {
        Place { column: self.column + text.chars().count(), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Bookmark(u64, usize, Place);

/// Reads UTF-8, or UTF-16 with a byte order mark, and any line ends. `$` comments are left out.
pub struct Cursor<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    bytes: Vec<u8>,
    window: String,
    /// The bytes of the window that have been passed.
    passed: usize,
    place: Place,
    /// Whether the input holds more of this line.
    is_cut: bool,
    /// Whether the last line ended in `\r`, so that a `\n` next belongs to it.
    follows_return: bool,
    /// How often the window has changed.
    fills: u64,
    /// The comments so far.
    pub comments: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(input: impl Read + 'a) -> Cursor<'a> {
        Cursor {
            input: BufReader::with_capacity(1 << 16, Box::new(DecodeReaderBytes::new(input))),
            bytes: Vec::new(),
            window: String::new(),
            passed: 0,
            place: Place::default(),
            is_cut: false,
            follows_return: false,
            fills: 0,
            comments: 0,
        }
    }

    /// Goes to the next line, if there is one.
    pub fn next_line(&mut self) -> Result<bool, Error> {
        self.discard_line()?;
        self.window.clear();
        (self.passed, self.fills) = (0, self.fills + 1);
        if std::mem::take(&mut self.follows_return) && self.buffered()?.first() == Some(&b'\n') {
            self.input.consume(1);
        }
        if self.buffered()?.is_empty() {
            return Ok(false);
        }
        self.place = Place { line: self.place.line + 1, column: 1 };
        self.extend_window()?;
        Ok(true)
    }

    /// What is left of the line, or of a long line the next [`WINDOW`] bytes or more.
    pub fn rest(&self) -> &str {
        &self.window[self.passed..]
    }

    /// Whether [`Cursor::rest`] reaches the end of the line.
    pub fn sees_whole_line(&self) -> bool {
        !self.is_cut
    }

    pub fn place(&self) -> Place {
        self.place
    }

    pub fn advance(&mut self, bytes: usize) -> Result<(), Error> {
        self.place = self.place.after(&self.rest()[..bytes]);
        self.passed += bytes;
        if self.is_cut && self.rest().len() < WINDOW {
            self.window.drain(..self.passed);
            self.passed = 0;
            self.extend_window()?;
        }
        Ok(())
    }

    /// Passes spaces, but no tab: that parts the cells of a spreadsheet.
    pub fn skip_spaces(&mut self) -> Result<(), Error> {
        loop {
            let rest = self.rest();
            let is_space = |character: char| character.is_whitespace() && character != '\t';
            match rest.len() - rest.trim_start_matches(is_space).len() {
                0 => return Ok(()),
                spaces => self.advance(spaces)?,
            }
        }
    }

    /// Ends the line after this many more bytes.
    pub fn shorten(&mut self, bytes: usize) {
        self.window.truncate(self.passed + bytes);
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark(self.fills, self.passed, self.place)
    }

    pub fn can_go_back(&self, Bookmark(fills, ..): Bookmark) -> bool {
        fills == self.fills
    }

    pub fn go_back(&mut self, Bookmark(_, passed, place): Bookmark) {
        (self.passed, self.place) = (passed, place);
    }

    fn extend_window(&mut self) -> Result<(), Error> {
        self.fills += 1;
        self.read_some_of_line()?;
        // Bytes of another encoding become U+FFFD, which does no harm in a title.
        let text = String::from_utf8_lossy(&self.bytes);
        let (text, has_comment) = text.split_once('$').map_or((&*text, false), |(text, _)| (text, true));
        if text.is_ascii() {
            self.window.push_str(text.trim_end_matches('\u{1a}'));
        } else {
            // Byte order marks of joined files, and what picks a glyph's style.
            let is_invisible =
                |character| matches!(character, '\u{1a}' | '\u{feff}' | '\u{fe0e}' | '\u{fe0f}');
            self.window.extend(text.chars().filter(|&character| !is_invisible(character)));
        }
        if let Some((before, _)) = self.rest().split_once('\0') {
            let message = "a NUL byte: this is not text, or it is UTF-16 without a byte order mark";
            return Err(self.place.after(before).error(message));
        }
        if has_comment {
            self.comments += 1;
            self.discard_line()?;
        }
        if self.is_cut && self.rest().len() < WINDOW {
            return Err(self.place.error("this long line is mostly invisible characters"));
        }
        Ok(())
    }

    fn discard_line(&mut self) -> Result<(), Error> {
        while self.is_cut {
            self.read_some_of_line()?;
        }
        Ok(())
    }

    /// Fills `bytes` up to the end of the line, or up to some character beyond twice the window.
    fn read_some_of_line(&mut self) -> Result<(), Error> {
        self.bytes.clear();
        loop {
            let is_full = self.bytes.len() >= 2 * WINDOW;
            let is_overfull = self.bytes.len() >= 3 * WINDOW;
            self.buffered()?;
            let buffered = self.input.buffer();
            let is_inside_character = buffered.first().is_some_and(|byte| byte & 0xc0 == 0x80);
            self.is_cut = !buffered.is_empty();
            if buffered.is_empty() || is_overfull || (is_full && !is_inside_character) {
                return Ok(());
            }
            let buffered = if is_full { &buffered[..1] } else { buffered };
            let end = buffered.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.unwrap_or(buffered.len());
            self.bytes.extend(&buffered[..taken]);
            if let Some(end) = end {
                (self.is_cut, self.follows_return) = (false, buffered[end] == b'\r');
                self.input.consume(end + 1);
                return Ok(());
            }
            self.input.consume(taken);
        }
    }

    fn buffered(&mut self) -> Result<&[u8], Error> {
        loop {
            match self.input.fill_buf() {
                Ok(_) => return Ok(self.input.buffer()),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::Read(error)),
            }
        }
    }
}
