//! The words of a list, with or without quotes.

use super::{ListReader, no_column};
use crate::Error;
use crate::notation::boards::{EMPTY, Item, MAX_GRID};
use crate::notation::grammar::terms::FEWEST_QUEENS;
use crate::notation::grammar::{facts, fen, prose::is_prose, row};
use crate::notation::marks::{ADVICE, Alphabet};
use crate::notation::text::{Cursor, Place, is_number, whole_number};

/// Room for the widest row.
const MAX_WORD_BYTES: usize = 4 * MAX_GRID;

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

impl ListReader {
    /// A row or an empty cell in quotes. Around anything else they mean nothing.
    pub fn quotation(&mut self, quote: char, cursor: &mut Cursor) -> Result<(), Error> {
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
        match row::read(inside, place.after("\""), self.alphabet, false) {
            Some(row) if may_be_row && row.width() > 1 => {
                self.whole_board(Item::Row(row, self.open.len()));
                cursor.advance(length + 2)
            }
            _ => cursor.advance(1),
        }
    }

    pub fn word(&mut self, length: usize, cursor: &mut Cursor) -> Result<(), Error> {
        let ((word, after), place) = (cursor.rest().split_at(length), cursor.place());
        // Inside a Prolog list, `2/2` is a square.
        let is_fen = || fen::starts(word) || (word == "2/2" && !self.is_inside_brackets());
        if self.run.entries == 0 && is_fen() {
            return fen::read(cursor).map(|claim| self.whole_board(Item::Fen(claim)));
        }
        if length > MAX_WORD_BYTES {
            return Err(
                place.error(format!("{word:.24?}... is too long for a number, or for a row of a grid"))
            );
        }
        if let Some(number) = numpy_integer(word, after) {
            self.value(number, place)?;
            return cursor.advance(length + number.len() + 2);
        }
        if word.starts_with(char::is_alphabetic) && after.trim_start_matches(' ').starts_with('(') {
            let is_name_of_list = after.starts_with('(');
            if let Some(fact) = facts::read(cursor, length, self.purpose)? {
                self.values += FEWEST_QUEENS;
                self.square(place, Item::Fact(place, fact))?;
                cursor.skip_spaces()?;
                // With full stops, facts may be spread over lines in any way.
                let has_stop = cursor.rest().starts_with('.');
                self.squares_in_line *= usize::from(!has_stop);
                return cursor.advance(has_stop.into());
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
            self.value(word, place)?;
        }
        cursor.advance(length)
    }

    fn value(&mut self, word: &str, place: Place) -> Result<(), Error> {
        let number = whole_number(word);
        if let Some((place, row)) = self.row_before_colon.take() {
            let pair = [row, number.ok_or_else(|| no_column(place))?];
            return self
                .square(place, Item::Pair { place, pair, counts_from_one: !self.is_inside_brackets() });
        }
        let (alphabet, is_digits) = (self.alphabet, is_number(word));
        self.values += usize::from(word.len() > 1 || is_digits);
        // `0100` is a row. `10`, `100` and `1000` are columns, unless they are in quotes.
        if is_digits && word.len() > 1 && !word.starts_with('0') {
            return self.entry(place, number.zip(Some(word.len())), None);
        }
        let mark =
            word.parse().ok().or_else(|| row::spelled_mark(word, true)).and_then(|mark| alphabet.mark(mark));
        let is_row = mark.is_none() && word.chars().all(|character| alphabet.has(character));
        let pair = word.split_once(['-', '/']).filter(|(row, column)| is_number(row) && is_number(column));
        if mark.is_some() || (number.is_some() && (!is_row || word.len() < FEWEST_QUEENS)) {
            self.entry(place, number.zip(Some(word.len())), mark)
        } else if let Some((row, column)) =
            pair.and_then(|(row, column)| whole_number(row).zip(whole_number(column)))
        {
            self.square(place, Item::Pair { place, pair: [row, column], counts_from_one: false })
        } else if is_row {
            let row = row::read(word, place, alphabet, true).filter(|_| self.run.entries == 0);
            let row =
                row.ok_or_else(|| place.error(format!("{word:.24?} is neither a column nor a whole row")))?;
            let (values, is_of_solution) = (
                self.values,
                !is_digits && row.width() >= FEWEST_QUEENS && row::queens_in(word, alphabet) > 0,
            );
            self.whole_board(Item::Row(row, self.open.len()));
            self.values = if is_of_solution { self.values } else { values };
            Ok(())
        } else if word.starts_with(|file: char| file.is_ascii_alphabetic()) && is_number(&word[1..]) {
            self.square(place, Item::ChessSquare(place, word.to_owned()))
        } else {
            Err(unreadable(word, place, alphabet))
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
}

/// Names the character at fault.
pub fn unreadable(word: &str, place: Place, alphabet: Alphabet) -> Error {
    if is_prose(word) && word.chars().count() > 3 {
        let advice = "a line with words is skipped only if nothing in it could be a solution or a row";
        return place.error(format!("unexpected word {word:.24?}; {advice}, and $ starts a comment"));
    }
    let has_marks = word.contains(|character: char| alphabet.has(character) && !character.is_ascii_digit());
    let is_numeric = word.starts_with(|first: char| first.is_ascii_digit())
        && word.contains(|digit| ('2'..='9').contains(&digit));
    let is_known = |character: char| match is_numeric || !has_marks {
        true => character.is_ascii_digit(),
        false => alphabet.has(character),
    };
    let (at, character) =
        word.char_indices().find(|&(_, character)| !is_known(character)).unwrap_or((0, '?'));
    let within = if word.chars().count() > 1 { format!(" in {word:.24?}") } else { String::new() };
    place
        .after(&word[..at])
        .error(format!("unknown character {character:?}{within}; {ADVICE}, and $ starts a comment"))
}
