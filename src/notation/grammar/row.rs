//! The lines of a grid: rows, the labels of columns, rules and blank lines.

use super::fields::{Word, split};
use super::{param, terms::FEWEST_QUEENS};
use crate::Error;
use crate::notation::boards::{
    Boards, Cell, EMPTY, Header, Heading, Label, MAX_GRID, Row, Spot, is_rule_character,
};
use crate::notation::marks::{Alphabet, can_be_mark};
use crate::notation::text::{Place, is_any, is_number};

/// Returns whether the line is one.
pub fn line_of_grid(text: &str, place: Place, out: &mut Boards) -> Result<bool, Error> {
    // R prints a matrix's labels as `[,1]` and `[1,]`.
    let label = text
        .trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "));
    let is_of_r = |(label, rest): (&str, &str)| {
        label == ",1" || (label.strip_suffix(',').is_some_and(is_number) && !rest.contains('['))
    };
    let text = if label.is_some_and(is_of_r) {
        &text.replace(['[', ',', ']'], " ")
    } else {
        text
    };
    if text.trim().is_empty() && !text.contains('\t') {
        return out.blank_line().map(|()| true);
    }
    let row = usual_row(text, place, out);
    let block = &out.block;
    // Under its own heading, `list` may have drawn with any marks.
    let is_usual = row
        .as_ref()
        .is_some_and(|row| !row.has_stray_label() && !row.has_bars);
    let is_first = block.heading != Heading::Other
        && !block.has_rows()
        && out.alphabet == Alphabet::Usual
        && !is_usual;
    if let Some(row) = (block.heading == Heading::OfListWithAnyMarks || is_first)
        .then(|| as_listed(text, place, is_first))
        .flatten()
    {
        out.block.heading = Heading::OfListWithAnyMarks;
        return out.row(row).map(|()| true);
    }
    let is_rule =
        |sign: char| sign.is_whitespace() || ",;".contains(sign) || is_rule_character(sign);
    match (row, header(text, place)) {
        (Some(row), None) => out.row(row)?,
        (Some(row), _) if block.is_labelled() && block.width(out.alphabet) == Some(row.width()) => {
            out.row(row)?
        }
        (_, Some(header)) => out.header(header)?,
        _ if text.chars().all(is_rule) => out.end_squares()?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// The row that a line is, unless it is more likely something else.
fn usual_row(text: &str, place: Place, out: &Boards) -> Option<Row> {
    // `1 1 1 1` is a wrong solution, but a puzzle's row of queens.
    let is_of_queens =
        out.is_puzzle() && text.chars().all(|mark| mark == '1' || !can_be_mark(mark));
    let mut row = read(text, place, out.alphabet, out.expects_row() || is_of_queens)?;
    if !out.is_puzzle() && out.alphabet == Alphabet::Usual {
        row.as_pair = pair_of_numbers(text);
    }
    if row.as_pair.is_some_and(|pair| out.expects_pair(pair)) {
        return None;
    }
    let is_other = if row.has_stray_label() {
        // `4 x 4` would pass for a queen between two labels, and `4,,,` for a labelled row.
        param::size(place, text).is_some()
            || (row.filled() == 0 && !row.has_bars && !out.block.is_labelled())
    } else {
        let may_be_two_wide =
            out.expects_row() || (out.is_puzzle() && out.likely_size().is_none_or(|n| n <= 2));
        let is_pair = row.filled() == 2
            && row.is_spaced
            && !row.has_bars
            && row.marks().all(char::is_numeric);
        !may_be_two_wide && (is_pair || text.trim() == "#1")
    };
    (!is_other).then_some(row)
}

/// As in `50 100`, which could also be a row with a label.
fn pair_of_numbers(text: &str) -> Option<Spot> {
    let is_plain = |word: &str| is_number(word) && (word == "0" || !word.starts_with('0'));
    let words = text
        .split([' ', '\t', ',', ';', '"'])
        .filter(|word| !word.is_empty());
    let mut numbers = words.map(|word| word.parse().ok().filter(|_| is_plain(word)));
    let pair = [numbers.next()??, numbers.next()??];
    numbers.next().is_none().then_some(pair)
}

/// `-1` could be an open square and a queen, but among numbers it is one of them.
pub fn is_negative(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|digits| is_number(digits) && !digits.starts_with('0') && digits.len() < 3)
}

/// Single marks, evenly parted. The first row has one queen and one kind of open square.
fn as_listed(text: &str, place: Place, is_first: bool) -> Option<Row> {
    let cells = text
        .chars()
        .zip(place.column as u32..)
        .map(|(mark, column)| Cell { mark, column });
    let row = Row::new(
        place.line,
        cells
            .filter(|cell| can_be_mark(cell.mark))
            .take(MAX_GRID + 1)
            .collect(),
    );
    let step = |pair: &[Cell]| pair[1].column - pair[0].column;
    let is_even = row
        .cells
        .windows(2)
        .all(|pair| step(pair) == step(&row.cells[..2]));
    let mut marks: Vec<_> = row.marks().filter(|&mark| mark != '#').collect();
    marks.sort_unstable();
    let runs: Vec<_> = marks.chunk_by(|a, b| a == b).collect();
    let has_one_queen = runs.len() <= 2 && runs.iter().any(|run| run.len() == 1);
    let is_size_or_list = matches!(
        row.cells[..],
        [Cell {
            mark: '2'..='9' | '[' | '(' | '{',
            ..
        }] | [_, _]
            | [_, _, _]
    );
    (is_even && row.width() <= MAX_GRID && (!is_first || (has_one_queen && !is_size_or_list)))
        .then_some(row)
}

/// Whether it is the first row of one, or the labels of its columns.
pub fn starts_solution(text: &str, alphabet: Alphabet) -> bool {
    let has_a_queen = |row: Row| row.as_number().is_none() && row.queens(alphabet) > 0;
    let row =
        read(text, Place::default(), alphabet, false).filter(|row| row.width() >= FEWEST_QUEENS);
    let are_names = |header: Header| header.are_names && header.width >= FEWEST_QUEENS;
    row.is_some_and(has_a_queen) || header(text, Place::default()).is_some_and(are_names)
}

/// The row that a line is, if it is one. With `is_expected`, a line of numbers is a row rather than
/// a list.
pub fn read(text: &str, place: Place, alphabet: Alphabet, is_expected: bool) -> Option<Row> {
    let (words, has_bars) = split(text, place, alphabet)?;
    let words = &words[usize::from(words.len() > 3 && is_any(words[0].text, "row"))..];
    let filled = || {
        words
            .iter()
            .map(|word| word.text)
            .filter(|word| !word.is_empty())
    };
    // `1 1 1 1` and `2 1 0 3` are lists of columns. A row of numbers has several zeros.
    let zeros = filled().filter(|&word| word == "0").count();
    let is_list = filled().count() > 1
        && filled().all(|word| is_number(word) && word.len() < 3)
        && zeros
            < if filled().all(|word| matches!(word, "0" | "1")) {
                1
            } else {
                2
            };
    // As in `".Q..","...Q"`.
    let long_words =
        || filled().filter(|word| word.chars().count() > 1 && spelled_mark(word, true).is_none());
    let has_negative_number =
        alphabet == Alphabet::Usual && filled().count() > 1 && filled().any(is_negative);
    if (is_list && !is_expected)
        || has_negative_number
        || (text.matches('"').count() > 2 && long_words().count() > 1)
    {
        return None;
    }
    // `1.0` is a number among others. Alone, or beside other marks, it is three cells.
    let are_numbers =
        filled().count() > 1 && filled().skip(1).all(|word| word.parse::<f64>().is_ok());
    let mut row = Row {
        line: place.line,
        has_bars,
        ..Row::default()
    };
    let mut gaps = Vec::new();
    for (index, &Word { column, text, gap }) in words.iter().enumerate() {
        let whole = spelled_mark(text, are_numbers).filter(|&mark| alphabet.has(mark));
        let marks: Option<Vec<_>> = match whole.or(text.is_empty().then_some(EMPTY)) {
            Some(mark) => Some(vec![mark]),
            None => text
                .chars()
                .take(MAX_GRID + 3)
                .map(|mark| alphabet.mark(mark))
                .collect(),
        };
        let side = [0, words.len() - 1]
            .iter()
            .position(|&end| end == index)
            .filter(|_| words.len() > 1);
        let cells = marks.as_ref().map(Vec::len);
        match side.zip(label_value(text)) {
            Some((side, value)) => {
                row.labels[side] = Some(Label {
                    value,
                    cells: cells.unwrap_or(0),
                })
            }
            None => _ = cells?,
        }
        gaps.extend(cells.map(|_| (row.width(), gap)));
        let cell = |(mark, column)| Cell { mark, column };
        row.cells
            .extend(marks.into_iter().flatten().zip(column as u32..).map(cell));
    }
    row.is_spaced = has_bars || gaps.len() == row.width();
    // Boards side by side have a queen each, and the widest gaps or an empty cell between them.
    let boards = row.queens(alphabet).max(1);
    let n = row.width() / boards;
    let stride = row.width().div_ceil(boards);
    if boards > 1 && n >= FEWEST_QUEENS {
        gaps[1..].sort_by_key(|&(at, gap)| (std::cmp::Reverse(gap), at % stride == 0));
        let is_seam = |board: usize| match row.width() - boards * n {
            0 => gaps.get(board).is_some_and(|(at, _)| at % stride == 0),
            spare => spare + 1 == boards && row.cells[board * stride - 1].mark == EMPTY,
        };
        row.boards_beside = if (1..boards).all(is_seam) {
            boards - 1
        } else {
            0
        };
    }
    (1..=MAX_GRID + 2).contains(&row.width()).then_some(row)
}

/// As in `a b c d`, `1 2 3 4`, `,0,1,2,3` or `V1,V2,V3,V4`.
fn header(text: &str, place: Place) -> Option<Header> {
    let (words, _) = split(text, place, Alphabet::Usual)?;
    let mut labels: Vec<_> = words
        .iter()
        .map(|word| word.text)
        .filter(|word| !word.is_empty())
        .collect();
    let is_spaced = labels.len() > 1;
    if let [word] = labels[..] {
        labels = word.split_inclusive(|_| true).take(27).collect();
    }
    let corner = labels.first()?;
    let is_name =
        corner.len() > 1 && !corner.contains(char::is_numeric) && !corner.ends_with([':', '=']);
    let has_corner = is_spaced && (is_name || is_any(corner, "# + \\"));
    let labels = &labels[usize::from(has_corner)..];
    let has_prefix = labels[0].len() > 1 && !labels[0].starts_with(char::is_numeric);
    let prefix = if has_prefix {
        labels[0].trim_end_matches(char::is_numeric)
    } else {
        ""
    };
    let are_letters = is_any(labels[0], "a");
    let is_alike = |label: &&str| {
        label
            .chars()
            .all(|part| part.is_alphabetic() == are_letters)
    };
    let value = |label: &str| {
        label
            .strip_prefix(prefix)
            .filter(is_alike)
            .and_then(label_value)
    };
    let start = value(labels[0]).filter(|&start| start <= 1)?;
    let are_numbers = !are_letters && !has_prefix;
    // `0 1` is a row, or a square.
    let is_long_enough = labels.len() > 2 || (labels.len() == 2 && is_spaced && !are_numbers);
    let count_up = (start..)
        .zip(labels)
        .all(|(next, label)| value(label) == Some(next));
    let first_number = (are_numbers && !has_corner).then_some(start as u32);
    let are_names = !are_numbers && !matches!(prefix.as_bytes(), [b'a'..=b'p']);
    let place = Place {
        column: words[0].column,
        ..place
    };
    let width = labels.len();
    let is_spaced = Some(is_spaced);
    (is_long_enough && count_up).then_some(Header {
        place,
        width,
        first_number,
        are_names,
        is_spaced,
    })
}

/// `0` or `1`, for a word that numeric tools write for one: `false`, `1.0` or `0.000e+00`.
pub fn spelled_mark(word: &str, may_be_decimal: bool) -> Option<char> {
    let is_decimal = may_be_decimal
        && word.trim_start_matches('-').starts_with(['0', '1'])
        && word.contains(['.', '+']);
    let is_spelled = |name: &str, value| {
        name.eq_ignore_ascii_case(word) || (is_decimal && word.parse() == Ok(value))
    };
    is_spelled("false", 0.0)
        .then_some('0')
        .or(is_spelled("true", 1.0).then_some('1'))
}

/// Of `7`, `7:` or `g`.
fn label_value(word: &str) -> Option<usize> {
    let word = word
        .strip_suffix(".0")
        .or(word.strip_suffix([':', '.', ')']))
        .unwrap_or(word);
    match word.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_lowercase() - b'a') + 1)
        }
        _ => word
            .parse()
            .ok()
            .filter(|_| is_number(word) && word.len() <= 4),
    }
}
