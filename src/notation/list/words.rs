//! The scanner's steps that read a word, with or without quotes.

use super::entry::{self, Entry};
use super::{Scanner, no_column};
use crate::Error;
use crate::notation::collector::Collector;
use crate::notation::cursor::{Cursor, Place};
use crate::notation::grid::{self, EMPTY, Row};
use crate::notation::{facts, fen};

/// Room for the widest row.
const MAX_WORD_BYTES: usize = 4 * grid::MAX_N;

pub(super) fn ends_word(character: char) -> bool {
    matches!(
        character,
        ',' | ';' | '|' | ':' | '"' | '\'' | '%' | '[' | ']' | '(' | ')' | '{' | '}' | '<' | '>' | '⟨' | '⟩'
    ) || character.is_whitespace()
}

/// As in MiniZinc's `array1d(1..8, [...])`.
fn is_index_range(word: &str) -> bool {
    let Some(("0" | "1", last)) = word.split_once("..") else { return false };
    last.parse::<u32>().is_ok_and(|last| last > 1)
}

/// The number in `np.int64(3)`.
fn numpy_integer<'a>(word: &str, after: &'a str) -> Option<&'a str> {
    let inside = after.strip_prefix('(').filter(|_| word.starts_with("np.int"))?;
    let digits = inside.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0 && inside[digits..].starts_with(')')).then(|| &inside[..digits])
}

impl Scanner {
    /// A row or an empty cell in quotes. Around anything else they mean nothing.
    pub(super) fn quotation(
        &mut self,
        quote: char,
        cursor: &mut Cursor,
        out: &mut Collector,
    ) -> Result<(), Error> {
        let (place, after) = (cursor.place(), &cursor.rest()[1..]);
        let length = after.bytes().take(MAX_WORD_BYTES).position(|byte| char::from(byte) == quote);
        // After a column, this is the closing quote.
        let may_open = self.separator.is_some() || self.run.are_cells();
        let Some(length) = length.filter(|_| may_open) else { return cursor.advance(1) };
        let inside = &after[..length];
        if matches!(inside, "" | " ") && self.is_inside_brackets() {
            self.entry(place, None, Some(EMPTY))?;
            return cursor.advance(length + 2);
        }
        // `"10"` is a column and `"1.0"` a cell, but `"1000"` and `"1.00"` are rows.
        let is_one_number =
            inside.parse::<f64>().is_ok() && (length < 4 || (length > 4 && inside.contains('.')));
        let may_be_row = self.run.entries == 0 && !is_one_number && !inside.contains(',');
        match Row::read(place.line, inside, out.alphabet(), false) {
            Some(row) if may_be_row && row.width() > 1 => {
                self.row(row, place.after("\""), out)?;
                cursor.advance(length + 2)
            }
            _ => cursor.advance(1),
        }
    }

    pub(super) fn word(&mut self, cursor: &mut Cursor, out: &mut Collector) -> Result<(), Error> {
        let (rest, place) = (cursor.rest(), cursor.place());
        let end = rest.char_indices().find(|&(at, next)| ends_word(next) || at > MAX_WORD_BYTES);
        let length = end.map_or(rest.len(), |(at, _)| at);
        let (word, after) = rest.split_at(length);
        // Inside a Prolog list, `2/2` is a square.
        let is_fen = || fen::starts(word) || (word == "2/2" && !self.is_inside_brackets());
        if self.run.entries == 0 && is_fen() {
            self.count_part();
            return out.claim(fen::read(cursor)?);
        }
        if length > MAX_WORD_BYTES {
            return Err(
                place.error(format!("{word:.24?}... is too long for a number, or for a row of a grid"))
            );
        }
        if let Some(number) = numpy_integer(word, after) {
            self.value(number, place, out)?;
            return cursor.advance(length + number.len() + 2);
        }
        if word.starts_with(char::is_alphabetic) && after.trim_start_matches(' ').starts_with('(') {
            let is_name_of_list = after.starts_with('(');
            if let Some(fact) = facts::read(cursor, length, out.purpose)? {
                return self.fact(place, fact, cursor, out);
            }
            if is_name_of_list {
                return cursor.advance(length);
            }
        }
        let word = &cursor.rest()[..length];
        let is_skipped = match self.is_inside_brackets() {
            true => self.run.entries == 0 && (is_index_range(word) || word.starts_with("dtype=")),
            false => self.follows_list && matches!(word, "." | "?"),
        };
        if !is_skipped {
            self.value(word, place, out)?;
        }
        cursor.advance(length)
    }

    fn value(&mut self, word: &str, place: Place, out: &mut Collector) -> Result<(), Error> {
        let entry = entry::read(word, place, out.alphabet())?;
        if let Some((place, row)) = self.row_before_colon.take() {
            let Entry::Item(Some((column, _)), _) = entry else {
                return Err(no_column(place));
            };
            let is_bare = !self.is_inside_brackets();
            let squares = self.squares(place, out)?;
            squares.count_from_one |= is_bare;
            return squares.push_pair(place, [row, column]);
        }
        match entry {
            Entry::Item(number, mark) => self.entry(place, number, mark),
            Entry::Row => match Row::read(place.line, word, out.alphabet(), true) {
                Some(row) if self.run.entries == 0 => self.row(row, place, out),
                _ => Err(place.error(format!("{word:.24?} is neither a column nor a whole row"))),
            },
            Entry::Pair(pair) => self.squares(place, out)?.push_pair(place, pair),
            Entry::ChessSquare => self.squares(place, out)?.push_chess(place, word),
        }
    }

    fn entry(&mut self, place: Place, number: Option<(u32, usize)>, mark: Option<char>) -> Result<(), Error> {
        if self.has_gap {
            return Err(
                place.error(format!("entry {} is empty; every row needs a column", self.run.entries + 1))
            );
        }
        let has_other_parts =
            self.open.last().is_some_and(|bracket| bracket.parts > 0 && !bracket.has_entries);
        if has_other_parts && number.is_none() {
            return Err(place.error("a lone mark among lists or rows"));
        }
        (self.separator, self.follows_list) = (None, false);
        self.run.push(place, number, mark)
    }

    fn row(&mut self, mut row: Row, place: Place, out: &mut Collector) -> Result<(), Error> {
        row.shift_to(place);
        self.count_part();
        self.separator = None;
        out.row(row)
    }

    fn fact(
        &mut self,
        place: Place,
        fact: facts::Fact,
        cursor: &mut Cursor,
        out: &mut Collector,
    ) -> Result<(), Error> {
        self.squares(place, out)?.push_fact(place, fact)?;
        cursor.skip_spaces()?;
        if cursor.rest().starts_with('.') {
            // Statements may be spread over lines in any way.
            self.squares_in_line = 0;
            cursor.advance(1)?;
        }
        Ok(())
    }
}
