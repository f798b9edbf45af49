//! The words of a list, with or without quotes.

use super::{ListReader, NO_COLUMN};
use crate::Error;
use crate::notation::boards::{Boards, EMPTY, MAX_GRID, Named};
use crate::notation::grammar::terms::FEWEST_QUEENS;
use crate::notation::grammar::{facts, fen, prose::is_prose, row};
use crate::notation::marks::{ADVICE, Alphabet};
use crate::notation::text::{Cursor, Place, is_number, quoted, whole_number};

/// Room for the widest row.
const MAX_WORD_BYTES: usize = 4 * MAX_GRID;

impl ListReader {
    /// A row or an empty cell in quotes. Around anything else they mean nothing.
    pub fn quotation(
        &mut self,
        quote: char,
        cursor: &mut Cursor,
        out: &mut Boards,
    ) -> Result<(), Error> {
        let place = Place {
            column: cursor.place.column - 1,
            ..cursor.place
        };
        let length = cursor
            .rest()
            .bytes()
            .take(MAX_WORD_BYTES)
            .position(|byte| char::from(byte) == quote);
        // After a column, this is the closing quote.
        let Some(length) = length.filter(|_| self.run.separator.is_some() || self.run.are_cells())
        else {
            return Ok(());
        };
        let inside = &cursor.rest()[..length];
        // `"10"` is a column and `"1.0"` a cell, but `"1000"` and `"1.00"` are rows.
        let is_one_number =
            inside.parse::<f64>().is_ok() && (length < 4 || (length > 4 && inside.contains('.')));
        let may_be_row =
            self.run.entries == 0 && !is_one_number && !inside.contains(',') && length > 1;
        match may_be_row
            .then(|| row::read(inside, cursor.place, out.alphabet, false))
            .flatten()
        {
            _ if matches!(inside, "" | " ") && self.is_inside_brackets() => {
                self.run.push(place, "", Some(EMPTY))?
            }
            Some(row) if row.width() > 1 => self
                .add_part(FEWEST_QUEENS, out)
                .and_then(|()| out.row(row))?,
            _ => return Ok(()),
        }
        cursor.advance(length + 1)
    }

    pub fn word(
        &mut self,
        length: usize,
        cursor: &mut Cursor,
        out: &mut Boards,
    ) -> Result<(), Error> {
        let (word, after) = cursor.rest().split_at(length);
        let place = cursor.place;
        // Inside a Prolog list, `2/2` is a square.
        if self.run.entries == 0
            && (fen::starts(word) || (word == "2/2" && !self.is_inside_brackets()))
        {
            let claim = fen::read(cursor)?;
            return self
                .add_part(FEWEST_QUEENS, out)
                .and_then(|()| out.claim(claim));
        }
        if length > MAX_WORD_BYTES {
            return Err(place.error(format!(
                "{} is too long for a number, or for a row of a grid",
                quoted(word)
            )));
        }
        if word.starts_with(char::is_alphabetic) && after.trim_start_matches(' ').starts_with('(') {
            let is_name_of_list = after.starts_with('(');
            if let Some((number, _)) = after[1..]
                .split_once(')')
                .filter(|_| word.starts_with("np.int"))
            {
                self.value(number, place, out)?;
                return cursor.advance(length + number.len() + 2);
            } else if let Some(fact) = facts::read(cursor, length, out.is_puzzle())? {
                self.values += FEWEST_QUEENS;
                self.square(place, fact, out)?;
                cursor.skip_spaces()?;
                // With full stops, facts may be spread over lines in any way.
                let has_stop = cursor.rest().starts_with('.');
                self.squares_in_line *= usize::from(!has_stop);
                return cursor.advance(has_stop.into());
            } else if is_name_of_list {
                return cursor.advance(length);
            }
        }
        let word = &cursor.rest()[..length];
        // As in MiniZinc's `array1d(1..8, [...])`.
        let is_range = || match word.split_once("..") {
            Some(("0" | "1", last)) => last.parse().is_ok_and(|last: u32| last > 1),
            _ => false,
        };
        match self.is_inside_brackets() {
            true if self.run.entries == 0 && (is_range() || word.starts_with("dtype=")) => {}
            false if self.follows_list && matches!(word, "." | "?") => {}
            _ => self.value(word, place, out)?,
        }
        cursor.advance(length)
    }

    fn value(&mut self, word: &str, place: Place, out: &mut Boards) -> Result<(), Error> {
        let number = whole_number(word);
        let alphabet = out.alphabet;
        let is_digits = is_number(word);
        if let Some((place, row)) = self.row_before_colon.take() {
            let named = if self.is_inside_brackets() {
                Named::Pair
            } else {
                Named::PairFromOne
            };
            return self.square(
                place,
                named([row, number.ok_or_else(|| place.error(NO_COLUMN))?]),
                out,
            );
        }
        self.values += usize::from(word.len() > 1 || is_digits);
        self.follows_list = false;
        if alphabet == Alphabet::Usual && row::is_negative(word) {
            let fault = "is no column; a solver may write it for a row in which it placed no queen";
            return Err(place.error(format!("{} {fault}", quoted(word))));
        }
        // `0100` is a row. `10`, `100` and `1000` are columns, unless they are in quotes.
        if is_digits && word.len() > 1 && !word.starts_with('0') {
            return self.run.push(place, word, None);
        }
        let mark = word
            .parse()
            .ok()
            .or_else(|| row::spelled_mark(word, true))
            .and_then(|mark| alphabet.mark(mark));
        let is_row = mark.is_none() && word.chars().all(|character| alphabet.has(character));
        let pair = word
            .split_once(['-', '/'])
            .filter(|(row, column)| is_number(row) && is_number(column));
        let pair = pair.and_then(|(row, column)| Some([whole_number(row)?, whole_number(column)?]));
        if mark.is_some() || (number.is_some() && (!is_row || word.len() < FEWEST_QUEENS)) {
            self.run.push(place, word, mark)
        } else if let Some(pair) = pair {
            self.square(place, Named::Pair(pair), out)
        } else if is_row {
            let row = row::read(word, place, alphabet, true).filter(|_| self.run.entries == 0);
            let row = row.ok_or_else(|| {
                place.error(format!(
                    "{} is neither a column nor a whole row of at most {MAX_GRID} cells",
                    quoted(word)
                ))
            })?;
            let is_of_a_solution = row::starts_solution(word, alphabet) && !is_digits;
            self.add_part(if is_of_a_solution { FEWEST_QUEENS } else { 0 }, out)?;
            out.row(row)
        } else if word.starts_with(|file: char| file.is_ascii_alphabetic())
            && is_number(&word[1..])
            && word.len() < 10
        {
            self.square(place, Named::Chess(word.to_owned()), out)
        } else {
            Err(unreadable(word, place, alphabet))
        }
    }

    /// One that is written as one word.
    fn square(&mut self, place: Place, named: Named, out: &mut Boards) -> Result<(), Error> {
        place.ensure(
            self.run.entries == 0,
            "a square among columns; write every queen in the same way",
        )?;
        self.squares_in_line += 1;
        self.add_part(0, out)
            .and_then(|()| out.square(place, named))
    }
}

/// Names the character at fault.
pub fn unreadable(word: &str, place: Place, alphabet: Alphabet) -> Error {
    if is_prose(word) && word.chars().count() > 3 {
        let advice =
            "a line with words is skipped only if nothing in it could be a solution or a row";
        return place.error(format!(
            "unexpected word {}; {advice}, and $ starts a comment",
            quoted(word)
        ));
    }
    let has_marks =
        word.contains(|character: char| alphabet.has(character) && !character.is_ascii_digit());
    let is_numeric = word.starts_with(|first: char| first.is_ascii_digit())
        && word.contains(|digit| ('2'..='9').contains(&digit));
    let is_of_grid = has_marks && !is_numeric;
    let is_known = |character: char| {
        if is_of_grid {
            alphabet.has(character)
        } else {
            character.is_ascii_digit()
        }
    };
    let (at, character) = word
        .char_indices()
        .find(|&(_, character)| !is_known(character))
        .unwrap_or((0, '?'));
    let place = place.after(&word[..at]);
    let within = format!(" in {}", quoted(word));
    let within = if word.chars().count() > 1 {
        &within
    } else {
        ""
    };
    place.error(format!(
        "unknown character {character:?}{within}; {ADVICE}, and $ starts a comment"
    ))
}
