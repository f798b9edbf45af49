//! The lines of a grid: a row, with its cells and the labels at its ends; and the labels of
//! columns.

use crate::notation::boards::Spot;
use crate::notation::marks::{Alphabet, QUEENS};
use crate::notation::text::{Place, is_number};

/// The mark of a cell with nothing in it: an open square, or a spreadsheet's padding.
pub const EMPTY: char = ' ';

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
    pub value: usize,
    /// `1`, `10` and `Q` are marks too. They stay among the cells until other rows settle it.
    pub cells: usize,
}

#[derive(Clone, Copy)]
pub struct Header {
    pub place: Place,
    pub width: usize,
    /// The first label, if they are plain numbers. Without a grid the line is then a list of
    /// columns.
    pub first_number: Option<u32>,
    /// Whether they cannot be queens, as `1 2 3 4` and `a1 a2 a3 a4` could.
    pub are_names: bool,
    /// Whether anything parts them; `None` once a blank line has followed.
    pub is_spaced: Option<bool>,
}

impl Header {
    /// Whether these are the labels of a grid that begins with `row`, and not a list before one.
    pub fn could_label(&self, row: &Row) -> bool {
        let is_aligned = self.first_number.is_some() && self.is_spaced == Some(row.is_spaced);
        self.are_names || is_aligned || row.has_stray_label() || row.width() > self.width
    }
}

#[derive(Default)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<Cell>,
    /// Left and right.
    pub labels: [Option<Label>; 2],
    pub has_bars: bool,
    /// Whether anything parts its cells.
    pub is_spaced: bool,
    /// The boards that seem to stand to the right of the first.
    pub boards_beside: usize,
    /// The square that its line names, if that is only two numbers: `1 10000`.
    pub as_pair: Option<Spot>,
}

impl Row {
    pub fn new(line: usize, cells: Vec<Cell>) -> Row {
        Row {
            line,
            cells,
            is_spaced: true,
            ..Row::default()
        }
    }

    /// Whether it has a label that is no mark.
    pub fn has_stray_label(&self) -> bool {
        self.labels.iter().flatten().any(|label| label.cells == 0)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Those of the cells that are not empty.
    pub fn marks(&self) -> impl Iterator<Item = char> + '_ {
        self.cells
            .iter()
            .map(|cell| cell.mark)
            .filter(|&mark| mark != EMPTY)
    }

    pub fn filled(&self) -> usize {
        self.marks().count()
    }

    /// Of the first kind of mark for a queen that it has at all.
    pub fn queens(&self, alphabet: Alphabet) -> usize {
        let count = |marks: &str| self.marks().filter(|&mark| marks.contains(mark)).count();
        let Alphabet::Named(marks) = alphabet else {
            return [QUEENS, "1", "X", "*"]
                .into_iter()
                .map(count)
                .find(|&count| count > 0)
                .unwrap_or(0);
        };
        count(marks.queen.encode_utf8(&mut [0; 4]))
    }

    /// The size of the board that has as many cells as this line, if the line could be all of one.
    pub fn size_as_board(&self) -> Option<usize> {
        let n = self.width().isqrt();
        (n >= 4 && n * n == self.width() && self.is_certain() && !self.has_stray_label())
            .then_some(n)
    }

    /// The rows of a board of size `n` that is all on this line.
    pub fn folded(&self, n: usize) -> Vec<Row> {
        self.cells
            .chunks(n)
            .map(|cells| Row::new(self.line, cells.to_vec()))
            .collect()
    }

    pub fn is_blank(&self) -> bool {
        self.marks().next().is_none() && !self.has_bars && !self.has_stray_label()
    }

    /// Whether it can only be a row.
    pub fn is_certain(&self) -> bool {
        !self.is_blank() && self.rule_mark().is_none()
    }

    /// The first mark of a row that could as well be a rule, like `----` or `-*-*-`.
    pub fn rule_mark(&self) -> Option<char> {
        let first = self
            .marks()
            .next()
            .filter(|&mark| is_rule_character(mark))?;
        let stars = self.marks().filter(|&mark| mark == '*').count();
        let is_ornament = stars > 1
            && self
                .marks()
                .all(|mark| is_rule_character(mark) && mark != '#');
        // Among empty cells, `#` is a blocked square and `*` a queen or one.
        let are_squares = self.filled() < self.width() && (first == '#' || stars > 0);
        let is_rule = is_ornament || (stars == 0 && self.marks().all(|mark| mark == first));
        (is_rule && !are_squares && self.labels.iter().all(Option::is_none)).then_some(first)
    }

    /// Whether it is as wide as `other`, and bordered like it.
    pub fn is_like(&self, other: &Row) -> bool {
        let is_as_wide =
            self.width() == other.width() || (self.filled() > 1 && self.filled() == other.filled());
        is_as_wide && self.has_bars == other.has_bars
    }

    /// The digits of a row that could as well be a number, like `10`.
    pub fn as_number(&self) -> Option<String> {
        let is_one_word = !self.is_spaced && self.labels.iter().all(Option::is_none);
        let is_plain = self.filled() == 1 || (is_one_word && self.marks().next() == Some('1'));
        let digits =
            (is_plain && !self.has_bars && !self.has_stray_label()).then(|| self.marks().collect());
        digits.filter(|digits: &String| is_number(digits))
    }

    /// The place of a cell, or the one after the last.
    pub fn place(&self, cell: usize) -> Place {
        let past_the_end = self.cells.last().map_or(1, |cell| cell.column + 1);
        let column = self
            .cells
            .get(cell)
            .map_or(past_the_end, |cell| cell.column) as usize;
        Place {
            line: self.line,
            column,
        }
    }

    /// Drops the empty cells at its ends that make it longer than `width`.
    pub fn trim(&mut self, width: usize) {
        while self.width() > width && self.cells.pop_if(|cell| cell.mark == EMPTY).is_some() {}
        let padding = self
            .cells
            .iter()
            .take_while(|cell| cell.mark == EMPTY)
            .count();
        self.cells
            .drain(..padding.min(self.width().saturating_sub(width)));
    }
}

pub fn is_rule_character(character: char) -> bool {
    "-+=_~*#|:`–—‾¯".contains(character) || ('\u{2500}'..='\u{257f}').contains(&character)
}
