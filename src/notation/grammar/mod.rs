//! Decides what each line is, by the first rule that reads all of it: a line of a grid, a statement, or a list,
//! which may follow a label. What no rule reads is prose if nothing in it could be data, and otherwise an error.

mod beside;
mod facts;
mod fen;
mod json;
mod labels;
mod list;
mod listed;
mod param;
mod prose;
mod row;
mod surroundings;
mod terms;
mod words;

use super::boards::{Boards, Claim, Purpose, Row, Summary};
use super::marks::Alphabet;
use super::text::{Cursor, Place, is_number};
use crate::Error;
use beside::Beside;
use list::ListReader;
use surroundings::Surroundings;
use terms::FEWEST_QUEENS;

/// A list that has gone on for so many characters is one, whatever follows.
const LONGEST_TRIAL: usize = 1000;

pub struct Grammar<'a> {
    cursor: Cursor<'a>,
    out: Boards,
    list: ListReader,
    /// Whether the list is part of the way through a line.
    is_in_list: bool,
    beside: Option<Beside>,
    /// Whether the text has ended, and the error that ended it.
    end: Option<Option<Error>>,
    pub surroundings: Surroundings,
}

impl<'a> Grammar<'a> {
    pub fn new(cursor: Cursor<'a>, out: Boards) -> Grammar<'a> {
        let (list, surroundings) = (ListReader::new(&out), Surroundings::default());
        Grammar { cursor, out, list, is_in_list: false, beside: None, end: None, surroundings }
    }

    /// The claims before an error come first.
    pub fn next_claim(&mut self) -> Option<Result<Claim, Error>> {
        loop {
            if let Some(claim) = self.out.claims.pop_front() {
                let Err(error) = self.surroundings.check_caption(Some(&claim)) else {
                    return Some(Ok(claim));
                };
                self.out.claims.clear();
                self.end = Some(Some(error));
            }
            if let Some(error) = &mut self.end {
                return error.take().or(self.surroundings.check_caption(None).err()).map(Err);
            }
            match self.step() {
                Ok(true) => {}
                ended => self.end = Some(ended.err()),
            }
        }
    }

    pub fn summary(&self) -> Summary {
        Summary { comments: self.cursor.comments, ..self.out.summary.clone() }
    }

    /// Returns false at the end of the text.
    fn step(&mut self) -> Result<bool, Error> {
        if self.is_in_list {
            let goes_on = self.list.step(&mut self.cursor);
            self.hand_over_list()?;
            self.is_in_list = goes_on?;
        } else if !self.cursor.next_line()? {
            self.end_beside()?;
            self.list.finish()?;
            return self.out.finish().map(|()| false);
        } else if self.list.is_inside_brackets() {
            self.drop_remark()?;
            self.is_in_list = true;
        } else if !self.cursor.sees_whole_line() || !self.whole_line()? {
            self.list_or_prose()?;
        }
        Ok(true)
    }

    fn hand_over_list(&mut self) -> Result<(), Error> {
        self.list.items.drain(..).try_for_each(|item| self.out.item(item))
    }

    /// The rules that need all of a line in view. Each returns whether it has read it.
    fn whole_line(&mut self) -> Result<bool, Error> {
        Ok(self.boards_side_by_side()?
            || listed::read(self.cursor.rest(), self.cursor.place(), &mut self.out)?
            || self.numbered_heading()?
            || self.line_of_grid()?
            || (self.drop_remark()? && (self.cursor.rest().trim().is_empty() || self.line_of_grid()?))
            || self.statement()?)
    }

    fn line_of_grid(&mut self) -> Result<bool, Error> {
        row::line_of_grid(self.cursor.rest(), self.cursor.place(), &mut self.out)
    }

    fn boards_side_by_side(&mut self) -> Result<bool, Error> {
        let (text, place) = (self.cursor.rest(), self.cursor.place());
        if self.beside.is_none() {
            self.beside = Beside::starting_with(text, place, &self.out);
        }
        let Some(beside) = &mut self.beside else { return Ok(false) };
        let is_read = beside.read(text, place, &mut self.out)?;
        if !is_read || !self.out.block.has_rows() {
            self.end_beside()?;
        }
        Ok(is_read)
    }

    fn end_beside(&mut self) -> Result<(), Error> {
        self.beside.take().map_or(Ok(()), |beside| beside.finish(&mut self.out))
    }

    /// The number of the next solution: `#100` is then no row, and `Answer: 1234` no list.
    fn numbered_heading(&mut self) -> Result<bool, Error> {
        let is_heading = self.out.purpose == Purpose::Solutions
            && !self.out.block.has_rows()
            && matches!(self.out.alphabet, Alphabet::Usual)
            && prose::is_heading_numbered(self.cursor.rest(), self.out.summary.boards() + 1);
        if is_heading { self.skip_prose().map(|()| true) } else { Ok(false) }
    }

    /// Returns whether the line ended in one.
    fn drop_remark(&mut self) -> Result<bool, Error> {
        let length = labels::length_without_remark(self.cursor.rest());
        let Some(length) = length.filter(|_| self.cursor.sees_whole_line()) else { return Ok(false) };
        let (data, remark) = self.cursor.rest().split_at(length);
        let (place, is_comment) = (self.cursor.place().after(data), remark.starts_with('%'));
        if is_comment {
            self.surroundings.note(place, remark);
        } else {
            self.surroundings.note_prose(place, remark, false)?;
        }
        self.cursor.comments += usize::from(is_comment || remark.contains(char::is_alphabetic));
        self.cursor.shorten(length);
        Ok(true)
    }

    /// A size, a bare number, or a parameter file.
    fn statement(&mut self) -> Result<bool, Error> {
        let (text, place) = (self.cursor.rest(), self.cursor.place());
        let bare =
            text.trim_matches(|character: char| character.is_whitespace() || ",;\"".contains(character));
        if is_number(bare) {
            self.out.bare_digits(place, bare)?;
        } else if let Some(size) = param::size(place.line, text) {
            self.out.size(size)?;
        } else if param::starts(text, self.out.purpose) {
            self.out.end_board()?;
            let (claim, diagonals) = param::read(&mut self.cursor, self.out.numbers.size)?;
            self.out.summary.diagonals = diagonals;
            self.out.claim(claim)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Tries a list from each place at which one could start.
    fn list_or_prose(&mut self) -> Result<(), Error> {
        self.end_beside()?;
        if self.cursor.rest().split_whitespace().nth(1).is_some() {
            self.out.end_lone_square()?;
        }
        let (bookmark, place, mut furthest) = (self.cursor.bookmark(), self.cursor.place(), (0, 0));
        for label in labels::candidates(self.cursor.rest()) {
            let words = self.cursor.rest()[..label.length].to_owned();
            self.cursor.advance(label.length)?;
            if label.length > 0 && self.first_row_after_prompt()? {
                self.note_label(place, &words);
                return Ok(());
            }
            let trial = self.try_list(place);
            let (reached, has_solution) = (self.cursor.place().column, self.list.has_solution());
            if reached > place.column + LONGEST_TRIAL
                || !self.cursor.can_go_back(bookmark)
                || (trial.is_ok() && (has_solution || label.vouches))
            {
                self.note_label(place, &words);
                self.hand_over_list()?;
                return trial.map(|goes_on| self.is_in_list = goes_on);
            }
            if label.length == 0 || (trial.is_err() && has_solution) {
                furthest = furthest.max((reached, label.length));
            }
            self.cursor.go_back(bookmark);
            self.list = ListReader::new(&self.out);
        }

        let text = Some(self.cursor.rest())
            .filter(|text| self.cursor.sees_whole_line() && !facts::starts_fact(text));
        if text.is_some_and(prose::is_caption) {
            self.surroundings.note_caption(place);
        } else if !text.is_some_and(prose::is_prose) {
            // A short list, or a faulty one that will now say why.
            self.is_in_list = true;
            return self.cursor.advance(furthest.1);
        }
        self.skip_prose()
    }

    /// Reads without handing anything over. Returns whether the line goes on.
    fn try_list(&mut self, start: Place) -> Result<bool, Error> {
        self.list = ListReader::new(&self.out);
        while self.cursor.place().line == start.line
            && self.cursor.place().column <= start.column + LONGEST_TRIAL
        {
            if !self.list.step(&mut self.cursor)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn note_label(&mut self, place: Place, label: &str) {
        if !label.is_empty() {
            self.surroundings.note(place, label);
        }
    }

    /// The answer that was typed is not echoed into a pipe, and neither is its line end.
    fn first_row_after_prompt(&mut self) -> Result<bool, Error> {
        let (text, place, alphabet) = (self.cursor.rest(), self.cursor.place(), self.out.alphabet);
        let is_of_solution = |row: &Row| {
            row.width() >= FEWEST_QUEENS && row.as_number().is_none() && row::queens_in(text, alphabet) > 0
        };
        let is_grid = row::read(text, place, alphabet, false).is_some_and(|row| is_of_solution(&row))
            || row::header(text, place)
                .is_some_and(|header| header.are_names && header.width >= FEWEST_QUEENS);
        Ok(is_grid
            && self.cursor.sees_whole_line()
            && (self.boards_side_by_side()? || self.line_of_grid()?))
    }

    fn skip_prose(&mut self) -> Result<(), Error> {
        let (text, place) = (self.cursor.rest(), self.cursor.place());
        self.out.end_board()?;
        self.out.block.has_heading = prose::is_heading_of_list(text);
        self.out.summary.skipped_lines += 1;
        if let Some((total, size)) = prose::stated_total(text) {
            let size = size.or(self.out.numbers.size.map(|size| size.n));
            self.out.numbers.totals.state(place.line, total, size);
        }
        self.surroundings.note_prose(place, text, self.out.numbers.size.is_some())
    }
}
