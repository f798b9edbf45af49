//! Lists, in any brackets or none: of columns, of squares, of rows, and of such lists.

mod run;
mod words;

use super::json;
use super::terms::FEWEST_QUEENS;
use crate::Error;
use crate::notation::boards::Boards;
use crate::notation::text::{Cursor, Place, tokens};
use run::Run;

const BRACKETS: [(char, char); 5] = [('[', ']'), ('(', ')'), ('{', '}'), ('<', '>'), ('⟨', '⟩')];
const MAX_DEPTH: usize = 32;
/// A list that has gone on for so many characters is one, whatever follows.
const LONGEST_TRIAL: usize = 1000;
const NO_COLUMN: &str = "a column must follow this row and its colon";
const EMPTY_LIST: &str = "an empty list is no solution";

fn is_sign(character: char, _: usize) -> bool {
    !character.is_ascii_alphanumeric()
        && character != ' '
        && ",;|\t:\"'%[](){}<>⟨⟩".contains(character)
}

struct Bracket {
    place: Place,
    closing: char,
    /// The lists and rows directly inside it.
    parts: usize,
    has_entries: bool,
}

/// How a line reads as a list.
pub struct Trial {
    pub is_sound: bool,
    /// Whether it has values enough for one, before any fault.
    pub has_solution: bool,
}

/// Reads a word or a sign at a time, so that a line may hold any number of solutions.
#[derive(Default)]
pub struct ListReader {
    /// How many queens it could have found, at least.
    values: usize,
    open: Vec<Bracket>,
    run: Run,
    /// The row of a `ROW:COLUMN` whose column is next.
    row_before_colon: Option<(Place, u32)>,
    /// Whether a `.` or `?` next would only end a statement.
    follows_list: bool,
    /// Several are a whole board. Facts with full stops do not count.
    squares_in_line: usize,
    /// An empty list that nothing has followed yet, and the brackets around it.
    empty: Option<(Place, usize)>,
}

impl ListReader {
    /// Reads the start of `line` into boards of its own.
    pub fn trial(line: &str, like: &Boards) -> Trial {
        let end = line
            .char_indices()
            .nth(2 * LONGEST_TRIAL)
            .map_or(line.len(), |(at, _)| at);
        let mut list = ListReader::default();
        let mut cursor = Cursor::on(&line[..end]);
        let mut out = Boards::new(Default::default(), like.alphabet, None);
        let is_sound = loop {
            match list.step(&mut cursor, &mut out) {
                _ if cursor.place.column > LONGEST_TRIAL => {
                    return Trial {
                        is_sound: true,
                        has_solution: true,
                    };
                }
                Ok(true) => {}
                end => break end.is_ok(),
            }
        };
        Trial {
            is_sound,
            has_solution: list.values >= FEWEST_QUEENS,
        }
    }

    pub fn is_inside_brackets(&self) -> bool {
        !self.open.is_empty()
    }

    /// Reads the next word or sign. Returns false at the end of the line.
    pub fn step(&mut self, cursor: &mut Cursor, out: &mut Boards) -> Result<bool, Error> {
        cursor.skip_spaces()?;
        let token = tokens(cursor.rest(), is_sign)
            .next()
            .map(|token| (token.sign, token.end()));
        if let Some((None, length)) = token {
            return self.word(length, cursor, out).map(|()| true);
        }
        if let Some((place, _)) = self.row_before_colon {
            place.ensure(token.is_none() && self.is_inside_brackets(), NO_COLUMN)?;
        }
        let Some((Some(sign), length)) = token else {
            return self.end_line(out).map(|()| false);
        };
        let place = cursor.place;
        cursor.advance(length)?;
        match (sign, BRACKETS.iter().find(|(opening, _)| *opening == sign)) {
            ('{', _) => self.brace(place, cursor, out)?,
            (_, Some(&(_, closing))) => self.open_bracket(place, closing, out)?,
            ('"' | '\'', _) => self.quotation(sign, cursor, out)?,
            (';' | '|', _) if self.run.is_whole(self.is_inside_brackets()) => self.end_run(out)?,
            (',' | ';' | '|' | '\t', _) => self.run.separate(sign),
            (':', _) => {
                self.row_before_colon = std::mem::take(&mut self.run).lone_number();
                let advice = "unexpected `:`; write every queen as ROW:COLUMN, or none";
                place.ensure(self.row_before_colon.is_some(), advice)?;
            }
            ('%', _) => return Err(words::unreadable("%", place, out.alphabet)),
            _ if self
                .open
                .last()
                .is_some_and(|bracket| bracket.closing == sign) =>
            {
                self.close_bracket(out)?
            }
            _ => return Err(place.error(format!("this `{sign}` closes no bracket"))),
        }
        Ok(true)
    }

    /// At the end of the text.
    pub fn finish(&self) -> Result<(), Error> {
        let unclosed = |open: &Bracket| {
            open.place
                .error(format!("this bracket has no closing `{}`", open.closing))
        };
        let fault = self
            .open
            .last()
            .map(unclosed)
            .or(self.empty.map(|(place, _)| place.error(EMPTY_LIST)));
        fault.map_or(Ok(()), Err)
    }

    /// A JSON object, or else a bracket like any other.
    fn brace(&mut self, place: Place, cursor: &mut Cursor, out: &mut Boards) -> Result<(), Error> {
        while cursor.rest().trim().is_empty() && cursor.next_line()? {}
        let key = cursor
            .rest()
            .trim_start()
            .strip_prefix('"')
            .and_then(|rest| rest.split_once('"'));
        if !key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':')) {
            return self.open_bracket(place, '}', out);
        }
        self.add_part(FEWEST_QUEENS, out)?;
        json::read(cursor, place, out)
    }

    fn open_bracket(&mut self, place: Place, closing: char, out: &mut Boards) -> Result<(), Error> {
        let has_entries =
            self.run.entries > 0 || self.open.last().is_some_and(|bracket| bracket.has_entries);
        place.ensure(!has_entries, "a bracket among the entries of a list")?;
        let limit = format_args!("brackets may be nested at most {MAX_DEPTH} deep");
        place.ensure(self.open.len() < MAX_DEPTH, limit)?;
        self.add_part(0, out)?;
        self.open.push(Bracket {
            place,
            closing,
            parts: 0,
            has_entries: false,
        });
        // It stood for a size with no solutions, as the next solution lies in a list of its own
        // size's.
        self.empty
            .take_if(|&mut (_, around)| self.open.len() > around + 1);
        Ok(())
    }

    fn close_bracket(&mut self, out: &mut Boards) -> Result<(), Error> {
        self.end_run(out)?;
        let Some(Bracket {
            place,
            parts,
            has_entries,
            ..
        }) = self.open.pop()
        else {
            return Ok(());
        };
        self.follows_list = true;
        if parts == 0 && !has_entries {
            // Only n = 0, 2 and 3 are written with no solutions.
            out.end_board()?;
            let are_tiny = out.summary.sizes.is_none_or(|(_, largest)| largest <= 1);
            place.ensure(!out.is_puzzle() && are_tiny, EMPTY_LIST)?;
            self.empty.get_or_insert((place, self.open.len()));
        } else if let Some((place, _)) = self.empty.filter(|&(_, around)| around <= self.open.len())
        {
            return Err(place.error(EMPTY_LIST));
        }
        if parts > 1 {
            out.end_grid()?;
        }
        if parts > 0 { out.end_squares() } else { Ok(()) }
    }

    /// A list, a row, a board or a square, which could hold so many queens.
    fn add_part(&mut self, values: usize, out: &mut Boards) -> Result<(), Error> {
        self.end_run(out)?;
        self.open
            .last_mut()
            .into_iter()
            .for_each(|bracket| bracket.parts += 1);
        self.values += values;
        Ok(())
    }

    fn end_run(&mut self, out: &mut Boards) -> Result<(), Error> {
        let run = std::mem::take(&mut self.run);
        if let Some(bracket) = self.open.last_mut().filter(|_| run.entries > 0) {
            run.place.ensure(
                bracket.parts == 0,
                "entries among the lists inside a bracket",
            )?;
            bracket.has_entries = true;
        }
        self.squares_in_line += usize::from(run.hand_over(self.open.len() > 1, out)?);
        Ok(())
    }

    fn end_line(&mut self, out: &mut Boards) -> Result<(), Error> {
        if self.is_inside_brackets() {
            // Rows need no brackets of their own, but a list of columns may be wrapped.
            let is_row =
                self.run.are_cells() && self.run.entries > 2 && self.run.separator.is_none();
            return if is_row && self.open.len() == 1 {
                self.end_run(out)
            } else {
                Ok(())
            };
        }
        self.end_run(out)?;
        self.follows_list = false;
        if std::mem::take(&mut self.squares_in_line) > 1 {
            out.end_squares()
        } else {
            Ok(())
        }
    }
}
