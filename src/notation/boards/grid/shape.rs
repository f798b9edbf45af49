//! Finds the squares among a block's lines: rules, labels and a spreadsheet's padding go, where
//! only one reading is possible.

use super::row::{EMPTY, Row};
use crate::Error;
use crate::notation::boards::summary::counted;
use crate::notation::marks::{ADVICE, Alphabet};
use std::ops::Range;

/// The squares in a row, without the labels on these sides. Where open squares are written out,
/// empty cells at its ends can only be padding.
pub fn span(row: &Row, labelled: [bool; 2], alphabet: Alphabet) -> usize {
    let [left, right] = [0, 1].map(|side| {
        row.labels[side]
            .filter(|_| labelled[side])
            .map_or(0, |label| label.cells)
    });
    let cells = row.cells.get(left..row.width() - right).unwrap_or_default();
    let is_padded = !row.has_bars && cells.iter().any(|cell| alphabet.is_open(cell.mark));
    let padding = |cell: &&super::Cell| is_padded && cell.mark == EMPTY;
    cells.len()
        - cells.iter().take_while(padding).count()
        - cells.iter().rev().take_while(padding).count()
}

/// Whether a line is a row beside this `model` of one. Dashes are a rule if it writes its open
/// squares otherwise.
pub fn is_row(line: &Row, model: &Row, labelled: [bool; 2], alphabet: Alphabet) -> bool {
    let Some(mark) = line.rule_mark() else {
        return true;
    };
    // Empty cells that the dashes have too are padding.
    let has_gaps = model.filled() < model.width() && line.filled() == line.width();
    let has_open_squares = has_gaps || model.marks().any(|mark| alphabet.is_open(mark));
    let is_used =
        mark == '#' || alphabet != Alphabet::Usual || model.marks().any(|used| used == mark);
    line.is_like(model) && !labelled.contains(&true) && (is_used || !has_open_squares)
}

/// The rows of so many `boards` that stand side by side; or none, if the lines are only rules or
/// commas.
pub fn squares(
    mut rows: Vec<Row>,
    labelled: [bool; 2],
    boards: usize,
    alphabet: Alphabet,
) -> Result<Vec<Vec<Row>>, Error> {
    let certain: Vec<_> = (0..rows.len())
        .filter(|&at| rows[at].is_certain())
        .collect();
    let may_be_no_board =
        certain.is_empty() && rows.iter().filter(|row| !row.is_blank()).count() < 3;
    let spells_out = |&&at: &&usize| rows[at].marks().any(|mark| alphabet.is_open(mark));
    let model = certain.iter().find(spells_out).or(certain.first()).copied();
    if let Some(model) = model.or_else(|| rows.iter().rposition(|row| !row.is_blank())) {
        let inside = certain
            .first()
            .zip(certain.last())
            .map_or(0..0, |(&first, &last)| first..last);
        let is_kept = |(at, row): (usize, &Row)| match row.rule_mark() {
            // Among the rows, hashes are blocked squares however many they are.
            Some('#') if inside.contains(&at) => true,
            Some(_) if certain.is_empty() => row.is_like(&rows[model]),
            None if labelled.contains(&true) => !row.is_blank(),
            _ => is_row(row, &rows[model], labelled, alphabet),
        };
        let mut kept = Vec::from_iter(rows.iter().enumerate().map(is_kept)).into_iter();
        rows.retain(|_| kept.next() == Some(true));
    }
    for side in (0..2).filter(|&side| labelled[side]) {
        remove_labels(&mut rows, side)?;
    }
    let mut parts = Vec::new();
    for boards_left in (2..=boards).rev() {
        rows.retain(|row| !row.is_blank());
        let stride = rows
            .first()
            .map_or(0, |row| row.width().div_ceil(boards_left));
        let split = |row: &mut Row| Row {
            cells: row.cells.split_off(stride.min(row.width())),
            ..*row
        };
        let rest = rows.iter_mut().map(split).collect();
        let n = rows.len();
        rows.iter_mut().for_each(|row| row.trim(n));
        parts.push(std::mem::replace(&mut rows, rest));
    }
    parts.push(rows);
    match parts
        .iter_mut()
        .try_for_each(|rows| drop_padding(rows, alphabet).and_then(|()| check_square(rows)))
    {
        Ok(()) if !parts[0].is_empty() => Ok(parts),
        Err(error) if !may_be_no_board => Err(error),
        _ => Ok(Vec::new()),
    }
}

/// Those on one side, 0 for left. They must count up or down, or they could be data.
fn remove_labels(rows: &mut [Row], side: usize) -> Result<(), Error> {
    let n = rows.len();
    let values = || {
        rows.iter()
            .map(|row| row.labels[side].map(|label| label.value))
    };
    let is_run =
        |run: Range<usize>| values().eq(run.clone().map(Some)) || values().rev().eq(run.map(Some));
    if !is_run(0..n) && !is_run(1..n + 1) {
        let is_stray = |row: &&Row| row.labels[side].is_some_and(|label| label.cells == 0);
        let row = rows.iter().find(is_stray).unwrap_or(&rows[0]);
        let mut place = row.place(row.width());
        place.column = [1, place.column][side];
        let end = ["start", "end"][side];
        let why = format!("as labels, those of the {n} rows do not count up or down");
        return Err(place.error(format!(
            "an unknown character at the {end} of this row: {why}; {ADVICE}"
        )));
    }
    for row in rows {
        let cells = row.labels[side].take().map_or(0, |label| label.cells);
        let width = row.width();
        row.cells.drain(if side == 0 {
            0..cells.min(width)
        } else {
            width.saturating_sub(cells)..width
        });
    }
    Ok(())
}

fn drop_padding(rows: &mut Vec<Row>, alphabet: Alphabet) -> Result<(), Error> {
    let filled = || rows.iter().filter(|row| !row.is_blank());
    let n = filled().count();
    let width = filled().next().or(rows.first()).map_or(0, Row::width);
    let indent = |row: &Row| row.cells.iter().position(|cell| cell.mark != EMPTY);
    let is_spelled_out = (n > 1 || rows.len() == 1)
        && rows
            .iter()
            .flat_map(Row::marks)
            .any(|mark| alphabet.is_open(mark))
        && filled().all(|row| {
            row.filled() == n && !row.has_bars && Some(indent(row)) == filled().next().map(indent)
        });
    if is_spelled_out || (n == width && filled().all(|row| row.width() == n)) {
        rows.retain(|row| !row.is_blank());
        rows.iter_mut().for_each(|row| row.trim(n));
    } else if let Some(spare @ 1..) = rows.len().checked_sub(width) {
        let above = rows.iter().take_while(|row| row.is_blank()).count();
        let below = rows[above..]
            .iter()
            .rev()
            .take_while(|row| row.is_blank())
            .count();
        let doubt = format!(
            "empty rows both above and below: cannot tell which {width} rows are the board"
        );
        rows[0]
            .place(0)
            .ensure(spare >= above + below || above.min(below) == 0, doubt)?;
        if spare <= above + below {
            rows.drain(..spare.min(above));
            rows.truncate(width);
        }
    }
    Ok(())
}

fn check_square(rows: &[Row]) -> Result<(), Error> {
    let n = rows.len();
    let odd_one = |width| rows.iter().find(move |row| row.width() != width);
    let Some(row) = odd_one(n).map(|row| odd_one(rows[n / 2].width()).unwrap_or(row)) else {
        return Ok(());
    };
    let shape = match odd_one(row.width()) {
        None if row.width() > 1 && n.is_multiple_of(row.width()) => {
            "is not square, or is several boards"
        }
        None => "is not square",
        Some(_) => "is ragged",
    };
    let sizes = format!(
        "it has {}, but this row has {}",
        counted(n, "row"),
        counted(row.width(), "cell")
    );
    Err(row
        .place(n.min(row.width()))
        .error(format!("the grid {shape}: {sizes}")))
}
