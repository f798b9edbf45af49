//! One row of a grid: its cells, and the labels at its ends.

use super::MAX_N;
use super::words::{self, Word, Words};
use crate::notation::cursor::Place;
use crate::notation::marks::{Alphabet, can_be_mark};
use crate::notation::prose::is_number;

/// The mark of a cell with nothing in it: an open square, or a spreadsheet's padding.
pub(in crate::notation) const EMPTY: char = ' ';
/// What rules and borders are drawn with, beside the box-drawing characters.
const RULE_CHARACTERS: &str = "-+=_~*#|:`–—‾¯";

#[derive(Clone, Copy)]
pub(in crate::notation) struct Cell {
    pub mark: char,
    /// Its place in the line, from 1.
    pub column: u32,
}

/// A number or a letter at one end of a row.
#[derive(Clone, Copy)]
pub(super) struct Label {
    /// Letters count from 1.
    pub value: u32,
    /// `0`, `1`, `Q` and `X` are marks too. Such a label stays among the cells until other rows settle it.
    pub is_among_cells: bool,
}

pub(in crate::notation) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<Cell>,
    /// Left and right.
    pub(super) labels: [Option<Label>; 2],
    pub(super) has_bars: bool,
    /// Whether anything parts its cells.
    pub(super) is_spaced: bool,
}

impl Row {
    /// A row that brackets or quotes held.
    pub fn new(line: usize, cells: Vec<Cell>) -> Row {
        Row { line, cells, labels: [None; 2], has_bars: false, is_spaced: true }
    }

    /// The row that a line is, if it is one. With `is_expected`, a line of numbers is a row rather than a list.
    pub fn read(line: usize, text: &str, alphabet: Alphabet, is_expected: bool) -> Option<Row> {
        let Words { mut words, has_bars } = words::split(text, alphabet, MAX_N + 3)?;
        if words.len() > 3 && words[0].text.eq_ignore_ascii_case("row") {
            words.remove(0);
        }
        if has_several_quoted_rows(text, &words) || (!is_expected && is_list(&words)) {
            return None;
        }
        let are_numbers = are_numbers(&words);
        let mut row = Row { line, cells: Vec::new(), labels: [None; 2], has_bars, is_spaced: false };
        let mut words_of_cells = 0;
        for (index, word) in words.iter().enumerate() {
            let cells_before = row.cells.len();
            let is_cells = row.push_cells(word, alphabet, are_numbers);
            let side = [0, words.len() - 1].iter().position(|&end| end == index);
            let neighbour = words.get(if index == 0 { 1 } else { index - 1 });
            match (side, neighbour, label_value(word.text)) {
                (Some(side), Some(neighbour), Some(value)) => {
                    let cells = row.cells.len() - cells_before;
                    // `10` may be two cells, but only in a row that comes in such groups.
                    let is_among_cells = is_cells && cells == 1;
                    let is_group = is_cells && cells > 1 && (cells > 3 || neighbour.text.len() == cells);
                    if !is_among_cells && !is_group {
                        row.cells.truncate(cells_before);
                    }
                    row.labels[side] = (!is_group).then_some(Label { value, is_among_cells });
                }
                _ if !is_cells => return None,
                _ => {}
            }
            words_of_cells += usize::from(row.cells.len() > cells_before);
        }
        row.is_spaced = has_bars || words_of_cells == row.cells.len();
        (1..=MAX_N + 2).contains(&row.cells.len()).then_some(row)
    }

    /// Returns whether the word is made of marks.
    fn push_cells(&mut self, word: &Word, alphabet: Alphabet, are_numbers: bool) -> bool {
        let column = word.column as u32;
        let whole = if word.text.is_empty() { Some(EMPTY) } else { spelled_mark(word.text, are_numbers) };
        if let Some(mark) = whole.filter(|&mark| mark == EMPTY || alphabet.has(mark)) {
            self.cells.push(Cell { mark, column });
            return true;
        }
        for (column, character) in (column..).zip(word.text.chars()) {
            match alphabet.mark(character) {
                Some(mark) if self.cells.len() <= MAX_N + 2 => self.cells.push(Cell { mark, column }),
                _ => return false,
            }
        }
        true
    }

    /// A row of any marks at all.
    pub fn read_any(line: usize, text: &str) -> Option<Row> {
        let mut row = Row::read(line, text, Alphabet::Any, true)?;
        row.cells.retain(|cell| cell.mark != EMPTY);
        row.labels = [None; 2];
        (row.width() == text.chars().filter(|&character| can_be_mark(character)).count()).then_some(row)
    }

    /// The row that a line is if `list` wrote it: evenly parted, with one queen and one kind of open square.
    pub fn read_as_listed(line: usize, text: &str) -> Option<Row> {
        let row = Row::read_any(line, text)?;
        let step = |pair: &[Cell]| pair[1].column - pair[0].column;
        let is_even = row.cells.windows(2).all(|pair| step(pair) == step(&row.cells[..2]));
        let mut marks: Vec<_> = row.marks().filter(|&mark| mark != '#').collect();
        marks.sort_unstable();
        let runs: Vec<_> = marks.chunk_by(|a, b| a == b).collect();
        let has_one_queen = runs.len() <= 2 && runs.iter().any(|run| run.len() == 1);
        let is_size_or_list = matches!(row.cells[..], [Cell { mark: '2'..='9' | '[' | '(' | '{', .. }]);
        let has_solutions = !matches!(row.width(), 2 | 3) && !is_size_or_list;
        (is_even && has_one_queen && has_solutions).then_some(row)
    }

    /// Moves a row that was read from part of a line.
    pub fn shift_to(&mut self, place: Place) {
        self.cells
            .iter_mut()
            .for_each(|cell| cell.column = cell.column.saturating_add(place.column as u32 - 1));
    }

    pub fn has_bars(&self) -> bool {
        self.has_bars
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

    pub(super) fn marks(&self) -> impl Iterator<Item = char> + '_ {
        self.cells.iter().map(|cell| cell.mark)
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> usize {
        self.marks().filter(|&mark| mark != EMPTY).count()
    }

    /// The mark of a row that could as well be a rule, like `----`.
    pub(super) fn rule_mark(&self) -> Option<char> {
        let mut marks = self.marks().filter(|&mark| mark != EMPTY);
        let first = marks.next().filter(|_| self.could_be_drawing())?;
        marks.all(|mark| mark == first).then_some(first)
    }

    /// Whether it could be a rule or an ornament, like `-*-*-`. With one star it is more likely a row.
    pub(super) fn is_ornament(&self) -> bool {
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
    pub(super) fn as_number(&self) -> Option<u64> {
        let digits: String = self.marks().filter(|&mark| mark != EMPTY).take(20).collect();
        let is_plain = digits.len() == 1 || (!digits.starts_with('0') && !self.is_spaced);
        if is_plain && is_number(&digits) && !self.has_bars && !self.has_stray_label() {
            digits.parse().ok()
        } else {
            None
        }
    }

    /// The place of a cell, or the one after the last.
    pub(super) fn place(&self, cell: usize) -> Place {
        let past_the_end = self.cells.last().map_or(1, |cell| cell.column + 1);
        let column = self.cells.get(cell).map_or(past_the_end, |cell| cell.column);
        Place { line: self.line, column: column as usize }
    }
}

/// Whether a line is only a rule or a border.
pub(in crate::notation) fn is_rule(text: &str) -> bool {
    text.chars().all(|character| {
        character.is_whitespace() || ",;".contains(character) || is_rule_character(character)
    })
}

/// `1 1 1 1` is a wrong solution, but a puzzle's row of queens.
pub(in crate::notation) fn is_all_ones(text: &str) -> bool {
    text.chars().all(|character| character == '1' || !can_be_mark(character))
}

fn is_rule_character(character: char) -> bool {
    RULE_CHARACTERS.contains(character) || ('\u{2500}'..='\u{257f}').contains(&character)
}

/// `0` or `1`, for a word that numeric tools write for one: `false`, `1.0` or `0.000e+00`.
pub(in crate::notation) fn spelled_mark(word: &str, may_be_decimal: bool) -> Option<char> {
    let is_decimal =
        may_be_decimal && word.trim_start_matches('-').starts_with(['0', '1']) && word.contains(['.', '+']);
    let value = word.parse::<f64>().ok().filter(|_| is_decimal);
    if word.eq_ignore_ascii_case("false") || value == Some(0.0) {
        Some('0')
    } else if word.eq_ignore_ascii_case("true") || value == Some(1.0) {
        Some('1')
    } else {
        None
    }
}

/// Whether `1.0` is a number here. Alone, or beside other marks, it is three cells.
fn are_numbers(words: &[Word]) -> bool {
    let mut inner = words.iter().skip(1).filter(|word| !word.text.is_empty()).peekable();
    inner.peek().is_some() && inner.all(|word| word.text.parse::<f64>().is_ok())
}

/// `1 1 1 1` and `2 1 0 3` are lists of columns. A row of numbers has several zeros.
fn is_list(words: &[Word]) -> bool {
    let filled = || words.iter().filter(|word| !word.text.is_empty());
    let are_plain_numbers = filled().all(|word| is_number(word.text) && word.text.len() < 3);
    let zeros = filled().filter(|word| word.text == "0").count();
    let are_binary = filled().all(|word| matches!(word.text, "0" | "1"));
    are_plain_numbers && filled().count() > 1 && zeros < if are_binary { 1 } else { 2 }
}

/// As in `".Q..","...Q"`.
fn has_several_quoted_rows(text: &str, words: &[Word]) -> bool {
    let is_row = |word: &&Word| word.text.chars().count() > 1 && spelled_mark(word.text, true).is_none();
    text.matches('"').count() > 2 && words.iter().filter(is_row).count() > 1
}

/// Of `7`, `7:` or `g`.
pub(super) fn label_value(word: &str) -> Option<u32> {
    let word = word.strip_suffix(".0").or(word.strip_suffix([':', '.', ')'])).unwrap_or(word);
    match word.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(u32::from(letter.to_ascii_lowercase() - b'a') + 1),
        _ if is_number(word) && word.len() <= 4 => word.parse().ok(),
        _ => None,
    }
}
