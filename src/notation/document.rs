//! Decides what each line of a text is, and hands it to that notation.

use super::claim::Claim;
use super::collector::Collector;
use super::cursor::Cursor;
use super::grid::{self, Header, Row};
use super::list::Scanner;
use super::marks::Alphabet;
use super::numbers::Size;
use super::surroundings::Surroundings;
use super::{Purpose, Summary, facts, listed, param, prose};
use crate::Error;

pub(super) struct Document<'a> {
    cursor: Cursor<'a>,
    out: Collector,
    scanner: Scanner,
    /// Whether the scanner is part of the way through a line.
    is_scanning: bool,
    /// Whether the text has ended, and the error that ended it.
    end: Option<Option<Error>>,
    comments: usize,
    pub surroundings: Surroundings,
}

impl<'a> Document<'a> {
    pub fn new(cursor: Cursor<'a>, out: Collector) -> Document<'a> {
        let scanner = Scanner::default();
        Document {
            cursor,
            out,
            scanner,
            is_scanning: false,
            end: None,
            comments: 0,
            surroundings: Surroundings::default(),
        }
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
                let lone_caption = self.surroundings.check_caption(None).err();
                return error.take().or(lone_caption).map(Err);
            }
            match self.step() {
                Ok(true) => {}
                ended => self.end = Some(ended.err()),
            }
        }
    }

    pub fn summary(&self) -> Summary {
        let mut summary = self.out.summary.clone();
        summary.comments = self.cursor.comments + self.comments;
        summary
    }

    /// Returns false at the end of the text.
    fn step(&mut self) -> Result<bool, Error> {
        if self.is_scanning {
            self.is_scanning = self.scanner.step(&mut self.cursor, &mut self.out)?;
        } else if self.cursor.next_line()? {
            self.is_scanning = !self.take_whole_line()?;
        } else {
            self.scanner.finish()?;
            self.out.finish()?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Returns false if the line, or what follows its label, is left for the scanner.
    fn take_whole_line(&mut self) -> Result<bool, Error> {
        let is_free = !self.scanner.is_inside_brackets();
        if is_free && self.cursor.sees_whole_line() && self.take_line_as_listed()? {
            return Ok(true);
        }
        if self.cursor.rest().starts_with("{\"") && self.cursor.rest().ends_with('}') {
            return Ok(false);
        }
        if self.cursor.sees_whole_line() {
            if is_free && (self.take_numbered_heading()? || self.take_line_of_grid()?) {
                return Ok(true);
            }
            if self.drop_remark()?
                && (self.cursor.rest().trim().is_empty() || (is_free && self.take_line_of_grid()?))
            {
                return Ok(true);
            }
            if is_free && self.take_statement()? {
                return Ok(true);
            }
        }
        let (text, place) = (self.cursor.rest(), self.cursor.place());
        if !is_free || facts::starts_fact(text) {
            return Ok(false);
        }
        if text.split_whitespace().nth(1).is_some() {
            self.out.end_lone_square()?;
        }
        let is_short = self.cursor.sees_whole_line();
        if is_short && prose::is_caption(text) {
            self.surroundings.note_caption(place);
        } else if let Some(length) = prose::label_length(text) {
            self.surroundings.note(place, &text[..length]);
            self.cursor.advance(length)?;
            return Ok(false);
        } else if !is_short || !prose::is_prose(text) {
            return Ok(false);
        }
        self.skip_prose()?;
        Ok(true)
    }

    fn take_line_as_listed(&mut self) -> Result<bool, Error> {
        let (text, place, out) = (self.cursor.rest(), self.cursor.place(), &mut self.out);
        if out.block.is_labelled() || out.block.has_any_marks || !matches!(out.alphabet(), Alphabet::Usual) {
            return Ok(false);
        }
        if let Some(row) = listed::row(place.line, text) {
            out.row(row)?;
        } else if let Some(columns) = listed::columns(text).filter(|_| !out.block.has_heading) {
            out.columns(place, columns, None)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The number of the next solution: `#100` is then no row, and `Answer: 1234` no list.
    fn take_numbered_heading(&mut self) -> Result<bool, Error> {
        let is_between_solutions = self.out.purpose == Purpose::Solutions && !self.out.block.has_rows();
        let is_heading = is_between_solutions
            && matches!(self.out.alphabet(), Alphabet::Usual)
            && prose::is_heading_numbered(self.cursor.rest(), self.out.summary.boards() + 1);
        if is_heading {
            self.skip_prose()?;
        }
        Ok(is_heading)
    }

    /// Returns whether the line ended in one.
    fn drop_remark(&mut self) -> Result<bool, Error> {
        let Some(length) = prose::length_without_remark(self.cursor.rest()) else { return Ok(false) };
        let (data, remark) = self.cursor.rest().split_at(length);
        let place = self.cursor.place().after(data);
        if remark.contains(char::is_alphabetic) || remark.starts_with('%') {
            self.comments += 1;
        }
        if remark.starts_with('%') {
            self.surroundings.note(place, remark);
        } else {
            self.surroundings.note_prose(place, remark, false)?;
        }
        self.cursor.shorten(length);
        Ok(true)
    }

    /// A blank line, a row, a rule or labels.
    fn take_line_of_grid(&mut self) -> Result<bool, Error> {
        if grid::has_labels_of_r(self.cursor.rest()) {
            self.cursor.blank_out(&['[', ',', ']']);
        }
        let (text, line) = (self.cursor.rest(), self.cursor.place().line);
        if text.trim().is_empty() && !text.contains('\t') {
            self.out.blank_line()?;
            return Ok(true);
        }
        let any_row = self.row_of_any_marks();
        self.out.block.has_any_marks |= any_row.is_some();
        let header = if self.out.block.has_any_marks { None } else { Header::read(line, text) };
        let (row, out) = (any_row.or_else(|| self.usual_row()), &mut self.out);
        let is_like_the_rows_above =
            |row: &Row| out.block.is_labelled() && out.block.width(out.alphabet()) == Some(row.width());
        match (row, header) {
            (Some(row), None) => out.row(row)?,
            (Some(row), Some(_)) if is_like_the_rows_above(&row) => out.row(row)?,
            (_, Some(header)) => out.header(header)?,
            (None, None) if grid::is_rule(text) => out.end_squares()?,
            (None, None) => return Ok(false),
        }
        Ok(true)
    }

    /// The row that this line is, unless it is more likely something else.
    fn usual_row(&self) -> Option<Row> {
        let (text, line, out) = (self.cursor.rest(), self.cursor.place().line, &self.out);
        let is_puzzle = out.purpose == Purpose::Board;
        let is_expected = out.expects_row() || (is_puzzle && grid::is_all_ones(text));
        let row = Row::read(line, text, out.alphabet(), is_expected)?;

        let may_be_two_wide = out.expects_row() || (is_puzzle && out.likely_size().is_none_or(|n| n == 2));
        let is_square_or_heading = !may_be_two_wide && (row.is_two_numbers() || text.trim() == "#1");
        // `4 x 4` would pass for a queen between two labels.
        let is_size = row.has_stray_label() && Size::read(line, text).is_some();
        let is_padded_number =
            row.has_stray_label() && row.filled() == 0 && !row.has_bars() && !out.block.is_labelled();
        (!is_square_or_heading && !is_size && !is_padded_number).then_some(row)
    }

    /// Under its own heading, `list` may have drawn with any marks.
    fn row_of_any_marks(&self) -> Option<Row> {
        let (text, line, block) = (self.cursor.rest(), self.cursor.place().line, &self.out.block);
        if block.has_any_marks {
            return Row::read_any(line, text);
        }
        if !block.has_heading || block.has_rows() || !matches!(self.out.alphabet(), Alphabet::Usual) {
            return None;
        }
        let is_usual = self.usual_row().is_some_and(|row| !row.has_stray_label() && !row.has_bars());
        if is_usual { None } else { Row::read_as_listed(line, text) }
    }

    /// A size, a bare number, or a parameter file.
    fn take_statement(&mut self) -> Result<bool, Error> {
        let (text, place) = (self.cursor.rest(), self.cursor.place());
        let bare =
            text.trim_matches(|character: char| character.is_whitespace() || ",;\"".contains(character));
        if prose::is_number(bare) {
            self.out.bare_digits(place, bare)?;
        } else if let Some(size) = Size::read(place.line, text) {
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
