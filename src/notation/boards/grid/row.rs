//! One row of a grid: its cells, and the labels at its ends.

use crate::notation::text::{Place, is_number};

/// The mark of a cell with nothing in it: an open square, or a spreadsheet's padding.
pub const EMPTY: char = ' ';
/// What rules and borders are drawn with, beside the box-drawing characters.
const RULE_CHARACTERS: &str = "-+=_~*#|:`–—‾¯";

#[derive(Clone, Copy)]
pub struct Cell {
    pub mark: char,
    /// Its place in the line, from 1.
    pub column: u32,
}

/// A number or a letter at one end of a row.
#[derive(Clone, Copy)]
pub struct Label {
    /// Letters count from 1.
    pub value: u32,
    /// `0`, `1`, `Q` and `X` are marks too. Such a label stays among the cells until other rows settle it.
    pub is_among_cells: bool,
}

pub struct Row {
    pub line: usize,
    pub cells: Vec<Cell>,
    /// Left and right.
    pub labels: [Option<Label>; 2],
    pub has_bars: bool,
    /// Whether anything parts its cells.
    pub is_spaced: bool,
}

impl Row {
    /// A row that brackets or quotes held.
    pub fn new(line: usize, cells: Vec<Cell>) -> Row {
        Row { line, cells, labels: [None; 2], has_bars: false, is_spaced: true }
    }

    /// Whether it has a label that is no mark.
    pub fn has_stray_label(&self) -> bool {
        self.labels.iter().flatten().any(|label| !label.is_among_cells)
    }

    /// Whether it could as well be a square's row and column.
    pub fn is_two_numbers(&self) -> bool {
        let has_two = self.filled() == 2 && self.is_spaced && !self.has_bars && !self.has_stray_label();
        has_two && self.marks().all(|mark| matches!(mark, '0' | '1' | EMPTY))
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn marks(&self) -> impl Iterator<Item = char> + '_ {
        self.cells.iter().map(|cell| cell.mark)
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> usize {
        self.marks().filter(|&mark| mark != EMPTY).count()
    }

    /// The mark of a row that could as well be a rule, like `----`.
    pub fn rule_mark(&self) -> Option<char> {
        let mut marks = self.marks().filter(|&mark| mark != EMPTY);
        let first = marks.next().filter(|_| self.could_be_drawing())?;
        marks.all(|mark| mark == first).then_some(first)
    }

    /// Whether it could be a rule or an ornament, like `-*-*-`. With one star it is more likely a row.
    pub fn is_ornament(&self) -> bool {
        self.could_be_drawing() && self.marks().filter(|&mark| mark == '*').count() != 1
    }

    fn could_be_drawing(&self) -> bool {
        let has_label = self.labels.iter().any(Option::is_some);
        let has_gaps = self.filled() < self.width();
        // Among empty cells, `#` is a blocked square and `*` a queen or one.
        let is_drawn =
            |mark| mark == EMPTY || (is_rule_character(mark) && !(has_gaps && matches!(mark, '#' | '*')));
        self.filled() > 0 && !has_label && self.marks().all(is_drawn)
    }

    /// The value of a row that could as well be a number, like `10`.
    pub fn as_number(&self) -> Option<u64> {
        let digits: String = self.marks().filter(|&mark| mark != EMPTY).take(20).collect();
        let is_plain = digits.len() == 1 || (!digits.starts_with('0') && !self.is_spaced);
        if is_plain && is_number(&digits) && !self.has_bars && !self.has_stray_label() {
            digits.parse().ok()
        } else {
            None
        }
    }

    /// The place of a cell, or the one after the last.
    pub fn place(&self, cell: usize) -> Place {
        let past_the_end = self.cells.last().map_or(1, |cell| cell.column + 1);
        let column = self.cells.get(cell).map_or(past_the_end, |cell| cell.column);
        Place { line: self.line, column: column as usize }
    }
}

pub fn is_rule_character(character: char) -> bool {
    RULE_CHARACTERS.contains(character) || ('\u{2500}'..='\u{257f}').contains(&character)
}
