//! The lines of a grid while it is being read, and what they have shown so far.

use super::row::{EMPTY, Header, Row};
use super::shape;
use crate::notation::boards::claim::Spot;
use crate::notation::marks::Alphabet;
use crate::notation::text::Place;

#[derive(Default)]
pub struct Block {
    /// The labels above it.
    pub header: Option<Header>,
    pub heading: Heading,
    /// A grid that ended just before, whose labels may follow.
    pub(super) above: Option<Above>,
    pub(super) rows: Vec<Row>,
    pub(super) model: Option<Model>,
    /// Whether there are labels on the left, and on the right.
    pub(super) labelled: [bool; 2],
}

/// What stands above a block. Under its own heading, `list` may have drawn with any marks.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Heading {
    #[default]
    Other,
    /// A heading as `list` writes them.
    OfList,
    /// Such a heading, and a first row with marks that only it explains.
    OfListWithAnyMarks,
}

#[derive(Clone, Copy)]
pub(super) struct Above {
    pub width: usize,
    pub had_labels: bool,
}

/// The first line that can only be a row. The others are judged by it.
#[derive(Clone, Copy, Default)]
pub(super) struct Model {
    /// Its place among the lines.
    pub index: usize,
    /// The lines from that one on that are rows.
    pub rows: usize,
}

impl Block {
    pub fn has_rows(&self) -> bool {
        self.model.is_some()
    }

    pub fn is_labelled(&self) -> bool {
        self.header.is_some() || self.labelled.contains(&true)
    }

    /// The place and the square of its only line, if that is two numbers and has no labels above
    /// it.
    pub fn lone_pair(&self) -> Option<(Place, Spot)> {
        let [row] = &self.rows[..] else { return None };
        let pair = row.as_pair.filter(|_| self.header.is_none())?;
        Some((
            Place {
                line: row.line,
                column: 1,
            },
            pair,
        ))
    }

    /// Of its first row, without labels and padding.
    pub fn width(&self, alphabet: Alphabet) -> Option<usize> {
        let model = &self.rows[self.model?.index];
        Some(shape::span(model, self.labelled, alphabet) / (model.boards_beside + 1))
    }

    pub(super) fn push(&mut self, row: Row, alphabet: Alphabet) {
        self.note_labels_of(&row);
        match &mut self.model {
            Some(model) => {
                let is_row = shape::is_row(&row, &self.rows[model.index], self.labelled, alphabet);
                model.rows += usize::from(is_row && !row.is_blank());
            }
            None if row.is_certain() => {
                self.model = Some(Model {
                    index: self.rows.len(),
                    rows: 1,
                })
            }
            None => {}
        }
        self.rows.push(row);
    }

    /// A label that could be cells, as `1` could, counts only if the row is that much wider than
    /// the header.
    fn note_labels_of(&mut self, row: &Row) {
        let mut surplus = self
            .header
            .map_or(0, |header| row.width().saturating_sub(header.width));
        for (is_labelled, label) in self.labelled.iter_mut().zip(row.labels) {
            if let Some(label) = label {
                *is_labelled |= label.cells <= surplus;
                surplus = surplus.saturating_sub(label.cells);
            }
        }
    }

    /// Whether it has as many rows as it is wide, be they only dashes. Lone marks on successive
    /// lines stay together, as they are more likely a grid whose open squares are spaces than
    /// several 1x1 boards.
    pub(super) fn is_full(&self, alphabet: Alphabet) -> bool {
        if let Some(model) = self.model
            && let Some(width) = self.width(alphabet)
        {
            return width > 1 && model.rows >= width;
        }
        let width = self.rows.last().map_or(0, Row::filled);
        let alike = self
            .rows
            .iter()
            .rev()
            .take_while(|row| row.filled() == width);
        width > 2 && alike.count() >= width
    }

    /// Whether it is a square of filled rows with one separator too many at the end of each. That
    /// is a solution only if no `next` row has a queen there, which would make it part of one a
    /// size larger.
    pub(super) fn has_spare_separators(&self, next: Option<&Row>) -> bool {
        let n = self.rows.len();
        let has_one =
            |row: &Row| row.width() == n + 1 && row.cells[n].mark == EMPTY && !row.has_bars;
        n > 1
            && self
                .rows
                .iter()
                .chain(next)
                .all(|row| has_one(row) && !row.is_blank())
    }

    /// Whether `row` is of another width, and either it or all that came before is a number.
    pub(super) fn ends_before(&self, row: &Row, alphabet: Alphabet) -> bool {
        let model = match (self.model, self.rows.last()) {
            _ if row.is_blank() => return false,
            (Some(model), _) => model,
            (None, Some(last)) if !last.is_like(row) => Model {
                index: self.rows.len() - 1,
                rows: 0,
            },
            (None, _) => return false,
        };
        let first = &self.rows[model.index];
        let is_only_a_number = model.rows == 1 && first.as_number().is_some();
        if !is_only_a_number && row.as_number().is_none() {
            return false;
        }
        let span = |row| shape::span(row, self.labelled, alphabet);
        let spells_out_open_squares = !self.is_labelled()
            && first
                .marks()
                .chain(row.marks())
                .any(|mark| alphabet.is_open(mark));
        let has_other_cells =
            model.rows > 0 && spells_out_open_squares && first.filled() != row.filled();
        span(first) != span(row) || row.width() == 1 || has_other_cells
    }

    /// Its only row, if that is rather a number, such as `10`. A mark that was chosen is no digit,
    /// and a sheet that is blank but for one queen is a board.
    pub(super) fn lone_number(&self, alphabet: Alphabet) -> Option<(Place, String)> {
        let row = &self.rows[self.model.filter(|model| model.rows == 1)?.index];
        let are_marks_chosen = self.heading != Heading::Other || alphabet != Alphabet::Usual;
        let alike = self
            .rows
            .iter()
            .filter(|other| row.is_like(other) && row.is_spaced == other.is_spaced);
        let is_a_board = if row.width() == 1 {
            are_marks_chosen
        } else {
            alike.count() == row.width()
        };
        row.as_number()
            .filter(|_| !is_a_board)
            .map(|digits| (row.place(0), digits))
    }
}
