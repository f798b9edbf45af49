//! The labels of a grid's columns and rows. They must count up or down, or they could be data.

use super::MAX_N;
use super::row::{Row, label_value};
use super::words::{self, Words};
use crate::Error;
use crate::notation::cursor::Place;
use crate::notation::marks::{ADVICE, Alphabet};
use crate::notation::prose::is_number;

/// A line of column labels: `a b c d`, `1 2 3 4`, `,0,1,2,3` or `V1,V2,V3,V4`.
pub(in crate::notation) struct Header {
    pub place: Place,
    pub width: usize,
    /// The first label, if they are plain numbers. Without a grid the line is then a list of columns.
    pub first_number: Option<u32>,
    /// Whether they cannot be queens, as `1 2 3 4` and `a1 a2 a3 a4` could.
    pub are_names: bool,
    /// Whether a blank line follows it.
    pub is_detached: bool,
    is_spaced: bool,
}

impl Header {
    pub fn read(line: usize, text: &str) -> Option<Header> {
        let Words { words, .. } = words::split(text, Alphabet::Usual, MAX_N + 3)?;
        let mut labels: Vec<_> = words.iter().map(|word| word.text).filter(|word| !word.is_empty()).collect();
        let is_spaced = labels.len() > 1;
        if let [word] = labels[..] {
            labels = word.split_inclusive(|_| true).take(27).collect();
        }
        let is_corner = |word: &str| {
            let is_name = word.len() > 1 && !word.contains(char::is_numeric) && !word.ends_with([':', '=']);
            is_name || matches!(word, "#" | "+" | "\\")
        };
        let has_corner = is_spaced && is_corner(labels[0]);
        let labels = &labels[usize::from(has_corner)..];

        let first = labels.first()?;
        let has_prefix = first.len() > 1 && !first.starts_with(char::is_numeric);
        let prefix = if has_prefix { first.trim_end_matches(char::is_numeric) } else { "" };
        let are_letters = first.eq_ignore_ascii_case("a");
        let value = |label: &str| {
            let label = label.strip_prefix(prefix)?;
            label_value(label).filter(|_| label.chars().all(|part| part.is_alphabetic() == are_letters))
        };
        let start = value(first).filter(|&start| start <= 1)?;
        let counts_up = (start..).zip(labels).all(|(expected, label)| value(label) == Some(expected));
        let are_numbers = !are_letters && prefix.is_empty();
        // `0 1` is a row, or a square.
        let is_long_enough = labels.len() > 2 || (labels.len() == 2 && is_spaced && !are_numbers);
        (counts_up && is_long_enough).then(|| Header {
            place: Place { line, column: words[0].column },
            width: labels.len(),
            first_number: (are_numbers && !has_corner).then_some(start),
            are_names: !are_numbers && !matches!(prefix.as_bytes(), [b'a'..=b'p']),
            is_detached: false,
            is_spaced,
        })
    }

    /// Whether it is laid out as the labels of this row's columns.
    pub(super) fn fits(&self, row: &Row) -> bool {
        let is_labelled = row.has_stray_label() || row.width() > self.width;
        let is_aligned = self.first_number.is_some() && !self.is_detached && self.is_spaced == row.is_spaced;
        self.are_names || is_labelled || is_aligned
    }

    pub(super) fn check_width(&self, n: usize) -> Result<(), Error> {
        if self.width == n {
            return Ok(());
        }
        Err(self.place.error(format!("these are labels for {} columns, but the grid has {n}", self.width)))
    }
}

/// Which sides, left and right, this row shows to have labels.
pub(super) fn sides_shown(row: &Row, header: Option<&Header>) -> [bool; 2] {
    let [left, right] = row.labels.map(|label| label.is_some_and(|label| !label.is_among_cells));
    let surplus = header.map_or(0, |header| row.width().saturating_sub(header.width));
    let [may_be_left, may_be_right] = row.labels.map(|label| label.is_some_and(|label| label.is_among_cells));
    let is_left = surplus > 0 && may_be_left;
    [left || is_left, right || (surplus > usize::from(is_left) && may_be_right)]
}

/// Takes the labels on one side, 0 for left, out of the cells.
pub(super) fn remove(rows: &mut [Row], side: usize) -> Result<(), Error> {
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

/// R prints a matrix's labels as `[,1]` and `[1,]`.
pub(in crate::notation) fn has_labels_of_r(text: &str) -> bool {
    let Some((label, rest)) = text.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'))
    else {
        return false;
    };
    let is_row_label =
        label.strip_suffix(',').is_some_and(is_number) && !rest.contains('[') && !rest.trim().is_empty();
    label == ",1" || is_row_label
}
