//! Finds the square among a grid's lines: rules and a spreadsheet's padding go, where only one reading
//! is possible.

use super::row::{EMPTY, Row};
use crate::Error;
use crate::notation::marks::Alphabet;

/// Whether a line can only be a row.
pub fn is_certain(row: &Row) -> bool {
    (row.filled() > 0 || row.has_stray_label()) && row.rule_mark().is_none()
}

/// The squares in a row, without its padding.
pub fn span(row: &Row, alphabet: Alphabet) -> usize {
    if row.has_bars || !row.marks().any(|mark| alphabet.is_open(mark)) {
        return row.width();
    }
    let is_filled = |mark| mark != EMPTY;
    let first = row.marks().position(is_filled).unwrap_or(0);
    row.cells.iter().rposition(|cell| is_filled(cell.mark)).map_or(0, |last| last + 1 - first)
}

/// Whether `row` is as wide as `model`, and bordered like it.
pub fn is_like(row: &Row, model: &Row) -> bool {
    let is_as_wide = row.width() == model.width() || (row.filled() == model.filled() && row.filled() > 1);
    is_as_wide && row.has_bars == model.has_bars
}

/// Drops the lines like `----` that are rules, and not rows of open or blocked squares.
pub fn drop_rules(rows: &mut Vec<Row>, alphabet: Alphabet, is_labelled: bool) {
    let Some(model) = rows.iter().position(is_certain) else { return keep_a_square(rows) };
    let inside = model..rows.iter().rposition(is_certain).unwrap_or(model);
    let is_kept = |(index, row): (usize, &Row)| match row.rule_mark() {
        None => true,
        // Among the rows, hashes are blocked squares however many they are.
        Some('#') if inside.contains(&index) => true,
        Some(_) => !is_labelled && is_like(row, &rows[model]),
    };
    let keep: Vec<_> = rows.iter().enumerate().map(is_kept).collect();
    let mut keep = keep.into_iter();
    rows.retain(|_| keep.next().unwrap_or(true));

    // Dashes are rules if this grid writes its open squares otherwise. Hashes are always blocked squares.
    let certain_marks = || rows.iter().filter(|row| is_certain(row)).flat_map(Row::marks);
    let mut open_marks: Vec<_> =
        certain_marks().filter(|&mark| mark == EMPTY || alphabet.is_open(mark)).collect();
    open_marks.dedup();
    let is_named = matches!(alphabet, Alphabet::Named(_));
    let is_foreign = |row: &Row| {
        // Empty cells that the dashes have too are padding.
        let has_other_open_mark = open_marks.iter().any(|&open| open != EMPTY || row.filled() == row.width());
        let is_unused = |mark| mark != '#' && !open_marks.contains(&mark);
        !is_named && has_other_open_mark && row.rule_mark().is_some_and(is_unused)
    };
    let start = rows.iter().position(|row| !is_foreign(row)).unwrap_or(0);
    let end = rows.iter().rposition(|row| !is_foreign(row)).map_or(0, |last| last + 1);
    rows.truncate(end);
    rows.drain(..start);
    let width = rows.iter().find(|row| is_certain(row)).map_or(0, |row| span(row, alphabet));
    if rows.iter().filter(|row| row.filled() > 0 || row.has_bars).count() > width {
        rows.retain(|row| !is_foreign(row));
    }
}

/// With nothing but rules to go by, they are a board only if those as wide as the last make a square.
fn keep_a_square(rows: &mut Vec<Row>) {
    let Some(width) = rows.iter().rfind(|row| row.filled() > 0).map(Row::width) else { return };
    let has_bars = rows.iter().any(|row| row.has_bars && row.filled() == 0);
    let width = rows.iter().find(|row| has_bars && row.filled() == 0).map_or(width, Row::width);
    let filled = rows.iter().rfind(|row| row.filled() > 0).map_or(0, Row::filled);
    rows.retain(|row| row.width() == width && (row.has_bars || !has_bars));
    let is_square = rows.len() == width || rows.iter().filter(|row| row.filled() > 0).count() == filled;
    if !is_square && !has_bars {
        rows.retain(|row| row.filled() == 0);
    }
}

/// Drops the padding, and checks that the rest is square.
pub fn squared(mut rows: Vec<Row>, alphabet: Alphabet) -> Result<Vec<Row>, Error> {
    if !rows.iter().any(|row| row.has_bars) {
        drop_padding(&mut rows, alphabet)?;
    }
    let n = rows.len();
    let Some(row) = rows.iter().find(|row| row.width() != n) else { return Ok(rows) };
    let usual = rows[n / 2].width();
    let row = rows.iter().find(|row| row.width() != usual).unwrap_or(row);
    let cells = row.width();
    let shape = match rows.iter().all(|row| row.width() == cells) {
        true if cells > 1 && n.is_multiple_of(cells) => "is not square, or is several boards",
        true => "is not square",
        false => "is ragged",
    };
    Err(row
        .place(n.min(cells))
        .error(format!("the grid {shape}: it has {n} rows, but this row has {cells} cells")))
}

fn drop_padding(rows: &mut Vec<Row>, alphabet: Alphabet) -> Result<(), Error> {
    let is_empty = |row: &Row| row.filled() == 0;
    let filled_rows = rows.iter().filter(|row| !is_empty(row)).count();
    let width = rows.iter().find(|row| !is_empty(row)).or(rows.first()).map_or(0, Row::width);
    // Where open squares are written out, empty rows and cells at the ends can only be padding.
    let is_mostly_blank = filled_rows == 1 && rows.len() > 1;
    let is_spelled_out = !is_mostly_blank
        && rows.iter().flat_map(Row::marks).any(|mark| alphabet.is_open(mark))
        && rows.iter().all(|row| is_empty(row) || row.filled() == filled_rows);
    let has_only_trailing_padding =
        |row: &Row| is_empty(row) || row.marks().skip(width).all(|mark| mark == EMPTY);
    let is_usual_width = 2 * rows.iter().filter(|row| row.width() == width).count() >= filled_rows;
    if is_spelled_out
        || (filled_rows == width && is_usual_width && rows.iter().all(has_only_trailing_padding))
    {
        rows.retain(|row| !is_empty(row));
        rows.iter_mut().for_each(|row| trim(row, filled_rows));
    } else if rows.len() > width {
        let above = rows.iter().take_while(|row| is_empty(row)).count();
        let below = rows.iter().rev().take_while(|row| is_empty(row)).count().min(rows.len() - above);
        let spare = rows.len() - width;
        if spare == above + below || (spare < above + below && above.min(below) == 0) {
            rows.drain(..spare.min(above));
            rows.truncate(width);
        } else if spare < above + below {
            let message =
                format!("empty rows both above and below: cannot tell which {width} rows are the board");
            return Err(rows[0].place(0).error(message));
        }
    }
    Ok(())
}

/// Drops the empty cells at a row's ends that make it longer than `width`.
fn trim(row: &mut Row, width: usize) {
    while row.width() > width && row.cells.pop_if(|cell| cell.mark == EMPTY).is_some() {}
    let padding = row.marks().take_while(|&mark| mark == EMPTY).count();
    row.cells.drain(..padding.min(row.width().saturating_sub(width)));
}
