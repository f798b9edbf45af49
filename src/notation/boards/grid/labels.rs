//! The labels of a grid's columns and rows. They must count up or down, or they could be data.

use super::row::Row;
use crate::Error;
use crate::notation::marks::ADVICE;
use crate::notation::text::Place;

/// A line of column labels.
pub struct Header {
    pub place: Place,
    pub width: usize,
    /// The first label, if they are plain numbers. Without a grid the line is then a list of columns.
    pub first_number: Option<u32>,
    /// Whether they cannot be queens, as `1 2 3 4` and `a1 a2 a3 a4` could.
    pub are_names: bool,
    /// Whether a blank line follows it.
    pub is_detached: bool,
    pub is_spaced: bool,
}

impl Header {
    /// Whether it is laid out as the labels of this row's columns.
    pub fn fits(&self, row: &Row) -> bool {
        let is_labelled = row.has_stray_label() || row.width() > self.width;
        let is_aligned = self.first_number.is_some() && !self.is_detached && self.is_spaced == row.is_spaced;
        self.are_names || is_labelled || is_aligned
    }

    pub fn check_width(&self, n: usize) -> Result<(), Error> {
        if self.width == n {
            return Ok(());
        }
        Err(self.place.error(format!("these are labels for {} columns, but the grid has {n}", self.width)))
    }
}

/// Which sides, left and right, this row shows to have labels.
pub fn sides_shown(row: &Row, header: Option<&Header>) -> [bool; 2] {
    let [left, right] = row.labels.map(|label| label.is_some_and(|label| !label.is_among_cells));
    let surplus = header.map_or(0, |header| row.width().saturating_sub(header.width));
    let [may_be_left, may_be_right] = row.labels.map(|label| label.is_some_and(|label| label.is_among_cells));
    let is_left = surplus > 0 && may_be_left;
    [left || is_left, right || (surplus > usize::from(is_left) && may_be_right)]
}

/// Takes the labels on one side, 0 for left, out of the cells.
pub fn remove(rows: &mut [Row], side: usize) -> Result<(), Error> {
    let values: Vec<_> = rows.iter().map(|row| row.labels[side].map(|label| label.value as usize)).collect();
    let Some(last) = rows.len().checked_sub(1) else { return Ok(()) };
    let counts_up = |start| (0..=last).all(|row| values[row] == Some(start + row));
    let counts_down = |end| (0..=last).all(|row| values[row] == Some(end + last - row));
    if !(counts_up(0) || counts_up(1) || counts_down(0) || counts_down(1)) {
        let is_stray = |row: &&Row| row.labels[side].is_some_and(|label| !label.is_among_cells);
        let row = rows.iter().find(is_stray).unwrap_or(&rows[0]);
        let (end, place) = match side {
            0 => ("start", Place { line: row.line, column: 1 }),
            _ => ("end", row.place(row.width())),
        };
        return Err(place.error(format!(
            "an unknown character at the {end} of this row: as labels, those of the {} rows do not count up or down; {ADVICE}",
            rows.len()
        )));
    }
    for row in rows {
        if row.labels[side].take().is_some_and(|label| label.is_among_cells) && row.width() > 0 {
            row.cells.remove(if side == 0 { 0 } else { row.width() - 1 });
        }
    }
    Ok(())
}
