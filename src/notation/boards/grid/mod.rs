//! Boards that are drawn as text, or exported from a spreadsheet.
//!
//! A line such as `----`, `10` or `1 2 3 4` may be a row, or a rule, a size, labels or a list. So lines gather in
//! a [`Block`], and are settled together when it ends.

mod labels;
mod meaning;
mod row;
mod shape;

use super::claim::{Claim, Purpose};
use crate::notation::marks::Alphabet;
use crate::notation::text::Place;

pub use labels::Header;
pub use row::{Cell, EMPTY, Label, Row, is_rule_character};

use crate::Error;

/// The widest grid: far above the largest that `solve` draws.
pub const MAX_GRID: usize = 4096;

/// What a block turned out to be.
pub enum Found {
    Grid(Claim),
    /// A lone open square, or only commas. That is a board only in a file that holds nothing else.
    Faint(Claim),
    Number(Place, u64),
    Nothing,
}

#[derive(Default)]
pub struct Block {
    /// The labels above it.
    pub header: Option<Header>,
    /// Whether it follows a heading as `list` writes them.
    pub has_heading: bool,
    /// Whether its first row had marks that only that heading explains.
    pub has_any_marks: bool,
    rows: Vec<Row>,
    /// The first line that can only be a row.
    model: Option<usize>,
    /// The rows from that one on.
    rows_held: usize,
    /// Whether there are labels on the left, and on the right.
    labelled: [bool; 2],
}

impl Block {
    pub fn under(header: Header) -> Block {
        Block { header: Some(header), ..Block::default() }
    }

    /// Takes the header if it has no rows to label, but at most some rules.
    pub fn take_lone_header(&mut self) -> Option<Header> {
        self.header.take_if(|header| self.model.is_none() && self.rows.len() < header.width)
    }

    pub fn has_rows(&self) -> bool {
        self.model.is_some()
    }

    pub fn is_blank(&self) -> bool {
        self.rows.is_empty()
    }

    /// Whether a line of numbers next would be a row: `1 1 1 1`, or `2 0 1` under labels.
    pub fn expects_row(&self) -> bool {
        self.header.is_some() || self.model.is_some_and(|model| self.rows[model].as_number().is_none())
    }

    /// Takes the header if `row` shows that it is none.
    pub fn take_unfit_header(&mut self, row: &Row) -> Option<Header> {
        let is_first = self.model.is_none() && shape::is_certain(row);
        self.header.take_if(|header| is_first && !header.fits(row))
    }

    /// Whether `row` is of another width, and either it or all that came before is a number.
    pub fn ends_before(&self, row: &Row) -> bool {
        let Some(model) = self.model.map(|model| &self.rows[model]) else { return false };
        let follows_number = self.rows_held == 1 && model.as_number().is_some() && row.filled() > 0;
        let is_lone_digit = |row: &Row| row.filled() == 1 && row.as_number().is_some();
        let is_spelled_out =
            |row: &Row| row.filled() == row.width() && row.marks().any(|mark| Alphabet::Usual.is_open(mark));
        let is_other_width = !shape::is_like(row, model)
            || (is_lone_digit(row) && is_spelled_out(model))
            || (is_lone_digit(model) && is_spelled_out(row) && row.width() > 1);
        is_other_width && (follows_number || row.as_number().is_some())
    }

    /// Whether it is a square of filled rows with one separator too many at the end of each. That is a solution
    /// only if no `next` row has a queen there, which would make it part of one a size larger.
    pub fn has_spare_separators(&self, next: Option<&Row>) -> bool {
        let has_one = |row: &Row| {
            row.width() == self.rows.len() + 1 && row.filled() > 0 && row.marks().last() == Some(EMPTY)
        };
        self.rows.len() > 1 && self.rows.iter().chain(next).all(|row| has_one(row) && !row.has_bars)
    }

    pub fn push(&mut self, row: Row) -> Result<(), Error> {
        if self.rows.len() > 3 * MAX_GRID {
            return Err(row.place(0).error(format!("a grid may have at most {MAX_GRID} rows")));
        }
        if let Some(model) = self.model.filter(|&model| !shape::is_like(&row, &self.rows[model])) {
            if row.is_ornament() && row.rule_mark() != Some('#') && !self.rows[model].is_ornament() {
                return Ok(());
            }
            if self.rows_held == 1 && self.rows[model].is_ornament() && !row.is_ornament() && row.filled() > 0
            {
                self.rows.remove(model);
                (self.model, self.rows_held) = (None, 0);
            }
        }
        let shown = labels::sides_shown(&row, self.header.as_ref());
        self.labelled = [self.labelled[0] || shown[0], self.labelled[1] || shown[1]];
        if self.model.is_none() && shape::is_certain(&row) {
            self.model = Some(self.rows.len());
        }
        if let Some(model) = self.model {
            let model = self.rows.get(model).unwrap_or(&row);
            let is_row = match row.rule_mark() {
                Some(mark) => {
                    shape::is_like(&row, model) && (mark == '#' || model.marks().any(|used| used == mark))
                }
                None => shape::is_certain(&row) || row.has_bars,
            };
            self.rows_held += usize::from(is_row);
        }
        self.rows.push(row);
        Ok(())
    }

    /// The width of its first row, without labels and padding.
    pub fn width(&self, alphabet: Alphabet) -> Option<usize> {
        let model = &self.rows[self.model?];
        let is_label =
            |side: usize| self.labelled[side] && model.labels[side].is_some_and(|label| label.is_among_cells);
        Some(shape::span(model, alphabet).saturating_sub((0..2).filter(|&side| is_label(side)).count()))
    }

    /// Whether it has as many rows as it is wide. Lone marks on successive lines stay together, as they are
    /// more likely a grid whose open squares are spaces than several 1x1 boards.
    pub fn is_full(&self, alphabet: Alphabet) -> bool {
        self.width(alphabet).is_some_and(|width| width > 1 && self.rows_held >= width)
            || self.is_square_of_rules()
    }

    /// A board of dashes, with no queen.
    fn is_square_of_rules(&self) -> bool {
        let Some(last) = self.rows.last().filter(|last| self.model.is_none() && last.filled() > 2) else {
            return false;
        };
        self.rows.iter().rev().take_while(|row| row.filled() == last.filled()).count() >= last.filled()
    }

    pub fn is_labelled(&self) -> bool {
        self.header.is_some() || self.labelled.contains(&true)
    }

    pub fn finish(mut self, alphabet: Alphabet, purpose: Purpose) -> Result<Found, Error> {
        if purpose == Purpose::Solutions && self.has_spare_separators(None) {
            self.rows.iter_mut().for_each(|row| row.cells.truncate(row.width() - 1));
        }
        let is_full = self.is_full(alphabet);
        let Block { header, has_heading, mut rows, model, labelled, .. } = self;
        if let Some(model) = model.filter(|_| is_full && purpose == Purpose::Solutions) {
            // What stood above a solution's first queen was a rule.
            rows.drain(..model);
        }
        let are_marks_chosen = has_heading || matches!(alphabet, Alphabet::Named(_));
        if let Some((place, number)) = lone_number(&rows, are_marks_chosen) {
            return Ok(Found::Number(place, number));
        }
        if matches!(&rows[..], [row] if row.is_ornament() && row.width() > 1 && !are_marks_chosen) {
            return Ok(Found::Nothing);
        }

        shape::drop_rules(&mut rows, alphabet, labelled.contains(&true));
        if labelled.contains(&true) {
            rows.retain(|row| row.filled() > 0 || row.has_stray_label());
        }
        for side in (0..2).filter(|&side| labelled[side]) {
            labels::remove(&mut rows, side)?;
        }
        let is_only_commas =
            rows.iter().all(|row| row.filled() == 0 && !row.has_bars) && !labelled.contains(&true);
        let rows = match shape::squared(rows, alphabet) {
            Ok(rows) if !rows.is_empty() => rows,
            Err(error) if !is_only_commas => return Err(error),
            _ => return Ok(Found::Nothing),
        };
        if let Some(header) = header {
            header.check_width(rows.len())?;
        }
        let claim = meaning::claim(&rows, alphabet, purpose, has_heading)?;
        let is_lone_open_square = claim.n == 1 && claim.queens.is_empty();
        // Among solutions, a lone `.` is a wrong one. A lone `-` is a rule.
        let is_wrong_solution = purpose == Purpose::Solutions && model.is_some();
        let is_faint = is_only_commas || (is_lone_open_square && !is_wrong_solution);
        Ok(if is_faint { Found::Faint(claim) } else { Found::Grid(claim) })
    }
}

/// The number that is all there is to these rows, such as `10`. A chosen mark `1` is a queen.
fn lone_number(rows: &[Row], are_marks_chosen: bool) -> Option<(Place, u64)> {
    let mut certain = rows.iter().filter(|row| shape::is_certain(row));
    let (Some(only), None) = (certain.next(), certain.next()) else { return None };
    let is_mark = only.width() == 1 && are_marks_chosen;
    let has_rows_like_it =
        rows.iter().filter(|row| row.width() == only.width() && row.filled() > 0).count() > 1;
    let is_blank_grid = only.filled() < only.width() && rows.len() == only.width();
    let number = only.as_number().filter(|_| !is_mark && !has_rows_like_it && !is_blank_grid)?;
    Some((only.place(0), number))
}
