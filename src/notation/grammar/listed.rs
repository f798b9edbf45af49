//! Short cuts for lines exactly as `list` writes them, which come by the million. The usual way
//! would read them the same, several times more slowly.

use crate::Error;
use crate::notation::boards::{Boards, Cell, Heading, MAX_GRID, Row};
use crate::notation::marks::Alphabet;
use crate::notation::text::Place;

/// Returns whether the line is one.
pub fn read(text: &str, place: Place, out: &mut Boards) -> Result<bool, Error> {
    if out.block.is_labelled()
        || out.block.heading == Heading::OfListWithAnyMarks
        || out.alphabet != Alphabet::Usual
    {
        return Ok(false);
    }
    match (row(place.line, text), columns(text)) {
        (Some(row), _) => out.row(row).map(|()| true),
        (_, Some(columns)) if out.block.heading == Heading::Other => {
            out.columns(place, columns, None).map(|()| true)
        }
        _ => Ok(false),
    }
}

/// `2 4 1 3`, unless it could be a row or labels.
fn columns(text: &str) -> Option<Vec<u32>> {
    let mut columns = Vec::with_capacity(text.len() / 2 + 1);
    for number in text.as_bytes().split(|&byte| byte == b' ') {
        columns.push(match *number {
            [ones @ b'0'..=b'9'] => u32::from(ones - b'0'),
            [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => u32::from(10 * (tens - b'0') + ones - b'0'),
            _ => return None,
        });
    }
    let [first, second, third, _, ..] = columns[..] else {
        return None;
    };
    let could_be_labels = second == first + 1;
    let could_be_row = [second, third]
        .iter()
        .all(|number| matches!(number, 0 | 1 | 10 | 11));
    (!could_be_labels && !could_be_row).then_some(columns)
}

/// `. Q . #`.
fn row(line: usize, text: &str) -> Option<Row> {
    let is_cell = |pair: &[u8]| matches!(pair, [b'.' | b'Q' | b'#', b' '] | [b'.' | b'Q' | b'#']);
    if text.is_empty() || text.len() > 2 * MAX_GRID || !text.as_bytes().chunks(2).all(is_cell) {
        return None;
    }
    let cells = (1..)
        .zip(text.bytes())
        .step_by(2)
        .map(|(column, mark)| Cell {
            mark: mark.into(),
            column,
        });
    Some(Row::new(line, cells.collect()))
}
