//! Lists, in any brackets or none: of columns, of squares, of rows, and of such lists.

mod entry;
mod run;
mod squares;
mod words;

pub(super) use squares::{Base, Named, Squares};

use super::collector::Collector;
use super::cursor::{Cursor, Place};
use super::grid::Row;
use super::{Purpose, json};
use crate::Error;
use run::Run;
use words::ends_word;

const BRACKETS: [(char, char); 5] = [('[', ']'), ('(', ')'), ('{', '}'), ('<', '>'), ('⟨', '⟩')];
const MAX_DEPTH: usize = 32;

/// Whether `word` could be the columns of one board, run together: `2413`. `1000` is rather a number.
pub(super) fn is_unseparated(word: &str) -> bool {
    let is_column = |digit: u8| digit.is_ascii_digit() && usize::from(digit - b'0') <= word.len();
    let different = (b'0'..=b'9').filter(|&digit| word.as_bytes().contains(&digit)).count();
    (4..=10).contains(&word.len()) && word.bytes().all(is_column) && different > 2
}

fn no_column(row: Place) -> Error {
    row.error("a column must follow this row and its colon")
}

struct Bracket {
    place: Place,
    closing: char,
    /// The lists and rows directly inside it.
    parts: usize,
    has_entries: bool,
}

/// Reads a word or a sign at a time, so that a line may hold any number of solutions.
#[derive(Default)]
pub(super) struct Scanner {
    open: Vec<Bracket>,
    run: Run,
    /// The separator that came last, if it did.
    separator: Option<char>,
    /// Whether there was nothing between two separators. That is padding if no entry follows.
    has_gap: bool,
    /// The row of a `ROW:COLUMN` whose column is next.
    row_before_colon: Option<(Place, u32)>,
    /// Whether a `.` or `?` next would only end a statement.
    follows_list: bool,
    /// Several are a whole board. Facts with full stops do not count.
    squares_in_line: usize,
}

impl Scanner {
    pub fn is_inside_brackets(&self) -> bool {
        !self.open.is_empty()
    }

    /// Reads the next word or sign. Returns false at the end of the line.
    pub fn step(&mut self, cursor: &mut Cursor, out: &mut Collector) -> Result<bool, Error> {
        cursor.skip_spaces()?;
        let place = cursor.place();
        let Some(sign) = cursor.rest().chars().next() else {
            self.end_line(out)?;
            return Ok(false);
        };
        if !ends_word(sign) {
            self.word(cursor, out)?;
            return Ok(true);
        }
        if let Some((place, _)) = self.row_before_colon {
            return Err(no_column(place));
        }
        match sign {
            '"' | '\'' => self.quotation(sign, cursor, out)?,
            '{' => self.brace(cursor, out)?,
            _ => {
                self.sign(sign, place, out)?;
                cursor.advance(sign.len_utf8())?;
            }
        }
        Ok(true)
    }

    /// At the end of the text.
    pub fn finish(&self) -> Result<(), Error> {
        match self.open.last() {
            Some(bracket) => {
                Err(bracket.place.error(format!("this bracket has no closing `{}`", bracket.closing)))
            }
            None => Ok(()),
        }
    }

    fn sign(&mut self, sign: char, place: Place, out: &mut Collector) -> Result<(), Error> {
        if let Some(&(_, closing)) = BRACKETS.iter().find(|(opening, _)| *opening == sign) {
            return self.open_bracket(place, closing, out);
        }
        match sign {
            ',' | ';' | '|' | '\t' => self.separate(sign, out),
            ':' => match self.run.pop_number() {
                Some(row) if self.run.entries == 0 => {
                    self.row_before_colon = Some((self.run.place, row));
                    Ok(())
                }
                _ => Err(place.error("unexpected `:`; write every queen as ROW:COLUMN, or none")),
            },
            _ if self.open.last().is_some_and(|bracket| bracket.closing == sign) => self.close_bracket(out),
            '%' => Err(entry::unreadable("%", place, out.alphabet())),
            _ => Err(place.error(format!("this `{sign}` closes no bracket"))),
        }
    }

    fn separate(&mut self, sign: char, out: &mut Collector) -> Result<(), Error> {
        let is_strong = matches!(sign, ';' | '|');
        // `2 4 1 3; 3 1 4 2` is two lists, but `2; 4; 1; 3` is one.
        let is_whole = self.run.entries >= 4 || (self.run.entries > 1 && self.is_inside_brackets());
        if is_strong && is_whole && !self.run.has_strong_separator {
            return self.end_run(out);
        }
        if self.run.entries > 0 {
            self.run.has_strong_separator |= is_strong;
            self.has_gap |= self.separator == Some(sign);
        }
        self.separator = Some(sign);
        Ok(())
    }

    fn open_bracket(&mut self, place: Place, closing: char, out: &mut Collector) -> Result<(), Error> {
        if self.run.entries > 0 || self.open.last().is_some_and(|bracket| bracket.has_entries) {
            return Err(place.error("a bracket among the entries of a list"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(place.error(format!("brackets may be nested at most {MAX_DEPTH} deep")));
        }
        self.end_run(out)?;
        self.count_part();
        self.open.push(Bracket { place, closing, parts: 0, has_entries: false });
        Ok(())
    }

    fn count_part(&mut self) {
        if let Some(bracket) = self.open.last_mut() {
            bracket.parts += 1;
        }
    }

    fn close_bracket(&mut self, out: &mut Collector) -> Result<(), Error> {
        self.end_run(out)?;
        let Some(Bracket { place, parts, has_entries, .. }) = self.open.pop() else { return Ok(()) };
        if parts == 0 && !has_entries {
            return Err(place.error("an empty list is no solution"));
        }
        if parts > 1 {
            out.end_grid()?;
        }
        if parts > 0 {
            out.end_squares()?;
        }
        self.follows_list = true;
        Ok(())
    }

    /// A JSON object, or else a bracket like any other.
    fn brace(&mut self, cursor: &mut Cursor, out: &mut Collector) -> Result<(), Error> {
        let place = cursor.place();
        cursor.advance(1)?;
        cursor.skip_spaces()?;
        while cursor.rest().trim().is_empty() && cursor.next_line()? {
            cursor.skip_spaces()?;
        }
        let key = cursor.rest().trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
        if !key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':')) {
            return self.open_bracket(place, '}', out);
        }
        self.end_run(out)?;
        self.count_part();
        let object = json::read(cursor, place, out.purpose)?;
        out.columns(place, object.columns, object.n)
    }

    /// Where a square goes that is written as one word.
    fn squares<'a>(&mut self, place: Place, out: &'a mut Collector) -> Result<&'a mut Squares, Error> {
        if self.run.entries > 0 {
            return Err(place.error("a square among columns; write every queen in the same way"));
        }
        self.count_part();
        self.squares_in_line += 1;
        self.separator = None;
        let squares = out.squares()?;
        squares.are_nested = true;
        Ok(squares)
    }

    fn end_run(&mut self, out: &mut Collector) -> Result<(), Error> {
        (self.separator, self.has_gap) = (None, false);
        let run = std::mem::take(&mut self.run);
        if run.entries == 0 {
            return Ok(());
        }
        if let Some(bracket) = self.open.last_mut() {
            if bracket.parts > 0 && !bracket.has_entries {
                return Err(run.place.error("entries among the lists inside a bracket"));
            }
            bracket.has_entries = true;
        }
        if let Some(pair) = run.pair() {
            self.squares_in_line += 1;
            let is_nested = self.open.len() > 1;
            let squares = out.squares()?;
            squares.are_nested |= is_nested;
            return squares.push_pair(run.place, pair);
        }
        // `1 1 1 1` is a wrong solution, but a puzzle's row of queens.
        let could_be_columns =
            run.are_numbers() && !run.numbers[1..].contains(&0) && out.purpose == Purpose::Solutions;
        if run.are_cells() && (out.expects_row() || !could_be_columns) {
            return out.row(Row::new(run.place.line, run.cells));
        }
        let Some(digits) = run.digits_of_unseparated_lists() else {
            return out.columns(run.place, run.numbers, None);
        };
        for number in run.numbers {
            out.digits(run.place, &format!("{number:0digits$}"))?;
        }
        Ok(())
    }

    fn end_line(&mut self, out: &mut Collector) -> Result<(), Error> {
        if self.is_inside_brackets() {
            // Rows need no brackets of their own, but a list of columns may be wrapped.
            let is_row = self.run.are_cells() && self.run.entries > 2 && self.separator.is_none();
            if is_row && !self.open.iter().rev().skip(1).any(|bracket| bracket.parts > 0) {
                self.end_run(out)?;
            }
            return Ok(());
        }
        if let Some((place, _)) = self.row_before_colon {
            return Err(no_column(place));
        }
        self.end_run(out)?;
        if self.squares_in_line > 1 {
            out.end_squares()?;
        }
        *self = Scanner::default();
        Ok(())
    }
}
