//! The lines of a grid: rows, the labels of columns, rules and blank lines.

use super::param;
use super::words::{Word, Words, split};
use crate::Error;
use crate::notation::boards::{
    Boards, Cell, EMPTY, Header, Label, MAX_GRID, Purpose, Row, is_rule_character,
};
use crate::notation::marks::{Alphabet, QUEENS, can_be_mark};
use crate::notation::text::{Place, is_number};

/// Returns whether the line is one.
pub fn line_of_grid(text: &str, place: Place, out: &mut Boards) -> Result<bool, Error> {
    let text = if has_labels_of_r(text) { &text.replace(['[', ',', ']'], " ") } else { text };
    if text.trim().is_empty() && !text.contains('\t') {
        return out.blank_line().map(|()| true);
    }
    let any_row = row_of_any_marks(text, place, out);
    out.block.has_any_marks |= any_row.is_some();
    let header = if out.block.has_any_marks { None } else { header(text, place) };
    let is_like_the_rows_above =
        |row: &Row| out.block.is_labelled() && out.block.width(out.alphabet) == Some(row.width());
    let is_rule = |character: char| {
        character.is_whitespace() || ",;".contains(character) || is_rule_character(character)
    };
    match (any_row.or_else(|| usual_row(text, place, out)), header) {
        (Some(row), header) if header.is_none() || is_like_the_rows_above(&row) => out.row(row)?,
        (_, Some(header)) => out.header(header)?,
        _ if text.chars().all(is_rule) => out.end_squares()?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// The row that a line is, unless it is more likely something else.
fn usual_row(text: &str, place: Place, out: &Boards) -> Option<Row> {
    let is_puzzle = out.purpose == Purpose::Board;
    // `1 1 1 1` is a wrong solution, but a puzzle's row of queens.
    let is_all_ones = || text.chars().all(|character| character == '1' || !can_be_mark(character));
    let row = read(text, place, out.alphabet, out.expects_row() || (is_puzzle && is_all_ones()))?;

    let may_be_two_wide = out.expects_row() || (is_puzzle && out.likely_size().is_none_or(|n| n == 2));
    let is_square_or_heading = !may_be_two_wide && (row.is_two_numbers() || text.trim() == "#1");
    // `4 x 4` would pass for a queen between two labels.
    let is_size = row.has_stray_label() && param::size(place.line, text).is_some();
    let is_padded_number =
        row.has_stray_label() && row.filled() == 0 && !row.has_bars && !out.block.is_labelled();
    (!is_square_or_heading && !is_size && !is_padded_number).then_some(row)
}

/// Under its own heading, `list` may have drawn with any marks.
fn row_of_any_marks(text: &str, place: Place, out: &Boards) -> Option<Row> {
    if out.block.has_any_marks {
        return read_any(text, place);
    }
    let is_first = out.block.has_heading && !out.block.has_rows() && matches!(out.alphabet, Alphabet::Usual);
    let is_usual = || usual_row(text, place, out).is_some_and(|row| !row.has_stray_label() && !row.has_bars);
    if is_first && !is_usual() { read_as_listed(text, place) } else { None }
}

/// How many a line has, of the first kind of mark for a queen that it has at all.
pub fn queens_in(text: &str, alphabet: Alphabet) -> usize {
    if let Alphabet::Named(marks) = alphabet {
        return text.matches(marks.queen).count();
    }
    let mut counts = [QUEENS, "1", "X", "*"]
        .into_iter()
        .map(|marks| text.chars().filter(|&mark| marks.contains(mark)).count());
    counts.find(|&count| count > 0).unwrap_or(0)
}

/// The row that a line is, if it is one. With `is_expected`, a line of numbers is a row rather than a list.
pub fn read(text: &str, place: Place, alphabet: Alphabet, is_expected: bool) -> Option<Row> {
    let Words { mut words, has_bars } = split(text, place, alphabet)?;
    if words.len() > 3 && words[0].text.eq_ignore_ascii_case("row") {
        words.remove(0);
    }
    if has_several_quoted_rows(text, &words) || (!is_expected && is_list(&words)) {
        return None;
    }
    let are_numbers = are_numbers(&words);
    let mut row = Row { line: place.line, cells: Vec::new(), labels: [None; 2], has_bars, is_spaced: false };
    let mut words_of_cells = 0;
    for (index, word) in words.iter().enumerate() {
        let cells_before = row.cells.len();
        let is_cells = push_cells(&mut row.cells, word, alphabet, are_numbers);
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
    (1..=MAX_GRID + 2).contains(&row.cells.len()).then_some(row)
}

/// Returns whether the word is made of marks.
fn push_cells(cells: &mut Vec<Cell>, word: &Word, alphabet: Alphabet, are_numbers: bool) -> bool {
    let column = word.column as u32;
    let whole = if word.text.is_empty() { Some(EMPTY) } else { spelled_mark(word.text, are_numbers) };
    if let Some(mark) = whole.filter(|&mark| mark == EMPTY || alphabet.has(mark)) {
        cells.push(Cell { mark, column });
        return true;
    }
    for (column, character) in (column..).zip(word.text.chars()) {
        match alphabet.mark(character) {
            Some(mark) if cells.len() <= MAX_GRID + 2 => cells.push(Cell { mark, column }),
            _ => return false,
        }
    }
    true
}

/// A row of any marks at all.
fn read_any(text: &str, place: Place) -> Option<Row> {
    let mut row = read(text, place, Alphabet::Any, true)?;
    row.cells.retain(|cell| cell.mark != EMPTY);
    row.labels = [None; 2];
    (row.width() == text.chars().filter(|&character| can_be_mark(character)).count()).then_some(row)
}

/// The row that a line is if `list` wrote it: evenly parted, with one queen and one kind of open square.
fn read_as_listed(text: &str, place: Place) -> Option<Row> {
    let row = read_any(text, place)?;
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

/// As in `a b c d`, `1 2 3 4`, `,0,1,2,3` or `V1,V2,V3,V4`.
pub fn header(text: &str, place: Place) -> Option<Header> {
    let Words { words, .. } = split(text, place, Alphabet::Usual)?;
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
        place: Place { column: words[0].column, ..place },
        width: labels.len(),
        first_number: (are_numbers && !has_corner).then_some(start),
        are_names: !are_numbers && !matches!(prefix.as_bytes(), [b'a'..=b'p']),
        is_detached: false,
        is_spaced,
    })
}

/// `0` or `1`, for a word that numeric tools write for one: `false`, `1.0` or `0.000e+00`.
pub fn spelled_mark(word: &str, may_be_decimal: bool) -> Option<char> {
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
pub fn label_value(word: &str) -> Option<u32> {
    let word = word.strip_suffix(".0").or(word.strip_suffix([':', '.', ')'])).unwrap_or(word);
    match word.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(u32::from(letter.to_ascii_lowercase() - b'a') + 1),
        _ if is_number(word) && word.len() <= 4 => word.parse().ok(),
        _ => None,
    }
}

/// R prints a matrix's labels as `[,1]` and `[1,]`.
pub fn has_labels_of_r(text: &str) -> bool {
    let Some((label, rest)) = text.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'))
    else {
        return false;
    };
    let is_row_label =
        label.strip_suffix(',').is_some_and(is_number) && !rest.contains('[') && !rest.trim().is_empty();
    label == ",1" || is_row_label
}
