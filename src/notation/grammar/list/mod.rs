//! Lists, in any brackets or none: of columns, of squares, of rows, and of such lists.

mod words;

use super::json;
use super::terms::FEWEST_QUEENS;
use crate::Error;
use crate::notation::boards::{Boards, Item, Purpose, Run};
use crate::notation::marks::Alphabet;
use crate::notation::text::{Cursor, Place, tokens};

const BRACKETS: [(char, char); 5] = [('[', ']'), ('(', ')'), ('{', '}'), ('<', '>'), ('⟨', '⟩')];
const MAX_DEPTH: usize = 32;

fn is_sign(character: char, _: usize) -> bool {
    matches!(
        character,
        ',' | ';'
            | '|'
            | '\t'
            | ':'
            | '"'
            | '\''
            | '%'
            | '['
            | ']'
            | '('
            | ')'
            | '{'
            | '}'
            | '<'
            | '>'
            | '⟨'
            | '⟩'
    )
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
pub struct ListReader {
    purpose: Purpose,
    alphabet: Alphabet,
    /// What it has found, and not yet handed over.
    pub items: Vec<Item>,
    /// How many queens that could be, at least.
    values: usize,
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

impl ListReader {
    pub fn new(&Boards { purpose, alphabet, .. }: &Boards) -> ListReader {
        ListReader {
            purpose,
            alphabet,
            items: Vec::new(),
            values: 0,
            open: Vec::new(),
            run: Run::default(),
            separator: None,
            has_gap: false,
            row_before_colon: None,
            follows_list: false,
            squares_in_line: 0,
        }
    }

    pub fn has_solution(&self) -> bool {
        self.values >= FEWEST_QUEENS
    }

    pub fn is_inside_brackets(&self) -> bool {
        !self.open.is_empty()
    }

    /// Reads the next word or sign. Returns false at the end of the line.
    pub fn step(&mut self, cursor: &mut Cursor) -> Result<bool, Error> {
        cursor.skip_spaces()?;
        let place = cursor.place();
        let Some(token) = tokens(cursor.rest(), is_sign).next() else {
            return self.end_line().map(|()| false);
        };
        let Some(sign) = token.sign else { return self.word(token.end(), cursor).map(|()| true) };
        if let Some((place, _)) = self.row_before_colon {
            return Err(no_column(place));
        }
        match sign {
            '"' | '\'' => self.quotation(sign, cursor)?,
            '{' => self.brace(cursor)?,
            _ => {
                self.sign(sign, place)?;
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

    fn sign(&mut self, sign: char, place: Place) -> Result<(), Error> {
        if let Some(&(_, closing)) = BRACKETS.iter().find(|(opening, _)| *opening == sign) {
            return self.open_bracket(place, closing);
        }
        match sign {
            ',' | ';' | '|' | '\t' => self.separate(sign),
            ':' => match self.run.pop_number() {
                Some(row) if self.run.entries == 0 => {
                    self.row_before_colon = Some((self.run.place, row));
                    Ok(())
                }
                _ => Err(place.error("unexpected `:`; write every queen as ROW:COLUMN, or none")),
            },
            _ if self.open.last().is_some_and(|bracket| bracket.closing == sign) => self.close_bracket(),
            '%' => Err(words::unreadable("%", place, self.alphabet)),
            _ => Err(place.error(format!("this `{sign}` closes no bracket"))),
        }
    }

    fn separate(&mut self, sign: char) -> Result<(), Error> {
        let is_strong = matches!(sign, ';' | '|');
        // `2 4 1 3; 3 1 4 2` is two lists, but `2; 4; 1; 3` is one.
        let is_whole = self.run.entries >= 4 || (self.run.entries > 1 && self.is_inside_brackets());
        if is_strong && is_whole && !self.run.has_strong_separator {
            return self.end_run();
        }
        if self.run.entries > 0 {
            self.run.has_strong_separator |= is_strong;
            self.has_gap |= self.separator == Some(sign);
        }
        self.separator = Some(sign);
        Ok(())
    }

    fn open_bracket(&mut self, place: Place, closing: char) -> Result<(), Error> {
        if self.run.entries > 0 || self.open.last().is_some_and(|bracket| bracket.has_entries) {
            return Err(place.error("a bracket among the entries of a list"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(place.error(format!("brackets may be nested at most {MAX_DEPTH} deep")));
        }
        self.end_run()?;
        self.count_part();
        self.open.push(Bracket { place, closing, parts: 0, has_entries: false });
        Ok(())
    }

    fn count_part(&mut self) {
        if let Some(bracket) = self.open.last_mut() {
            bracket.parts += 1;
        }
    }

    fn close_bracket(&mut self) -> Result<(), Error> {
        self.end_run()?;
        let Some(Bracket { place, parts, has_entries, .. }) = self.open.pop() else { return Ok(()) };
        self.items.extend((parts == 0 && !has_entries).then_some(Item::Empty(place, self.open.len())));
        self.items.extend((parts > 1).then_some(Item::EndOfRows));
        self.items.extend((parts > 0).then_some(Item::EndOfSquares));
        self.follows_list = true;
        Ok(())
    }

    /// A JSON object, or else a bracket like any other.
    fn brace(&mut self, cursor: &mut Cursor) -> Result<(), Error> {
        let place = cursor.place();
        cursor.advance(1)?;
        cursor.skip_spaces()?;
        while cursor.rest().trim().is_empty() && cursor.next_line()? {
            cursor.skip_spaces()?;
        }
        let key = cursor.rest().trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
        if !key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':')) {
            return self.open_bracket(place, '}');
        }
        self.end_run()?;
        let json::Object { columns, n, .. } = json::read(cursor, place, self.purpose)?;
        self.whole_board(Item::Json { place, columns, n });
        Ok(())
    }

    /// A board, or a row of one.
    fn whole_board(&mut self, item: Item) {
        self.count_part();
        (self.separator, self.values) = (None, self.values + FEWEST_QUEENS);
        self.items.push(item);
    }

    /// One that is written as one word.
    fn square(&mut self, place: Place, item: Item) -> Result<(), Error> {
        if self.run.entries > 0 {
            return Err(place.error("a square among columns; write every queen in the same way"));
        }
        self.count_part();
        (self.separator, self.squares_in_line) = (None, self.squares_in_line + 1);
        self.items.push(item);
        Ok(())
    }

    fn end_run(&mut self) -> Result<(), Error> {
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
        self.squares_in_line += usize::from(run.pair().is_some());
        self.items.push(Item::Run(Run { depth: self.open.len(), ..run }));
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Error> {
        if self.is_inside_brackets() {
            // Rows need no brackets of their own, but a list of columns may be wrapped.
            let is_row = self.run.are_cells() && self.run.entries > 2 && self.separator.is_none();
            if is_row && !self.open.iter().rev().skip(1).any(|bracket| bracket.parts > 0) {
                self.end_run()?;
            }
            return Ok(());
        }
        if let Some((place, _)) = self.row_before_colon {
            return Err(no_column(place));
        }
        self.end_run()?;
        self.items.extend((self.squares_in_line > 1).then_some(Item::EndOfSquares));
        (self.follows_list, self.squares_in_line) = (false, 0);
        Ok(())
    }
}
