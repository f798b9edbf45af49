//! A board drawn as text, or exported from a spreadsheet.

use crate::{Board, Error, Square};

const MARKS: &str = "Q, X or 1 for a queen; ., 0 or - for an open square; # for a blocked one";

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Queen,
    Open,
    /// Nothing between two separators: an open square in a spreadsheet, or mere padding.
    Empty,
    Blocked,
    Unknown,
}

#[derive(Clone, Copy)]
struct Cell {
    mark: Mark,
    character: char,
    /// Its place in the line, from 1.
    column: usize,
}

struct Row {
    line: usize,
    /// The parts between its commas, semicolons or tabs.
    fields: usize,
    cells: Vec<Cell>,
}

impl Row {
    fn read(line: usize, text: &str) -> Row {
        let is_separator = |character| matches!(character, ',' | ';' | '\t');
        let (mut cells, mut filled) = (Vec::new(), false);
        // Numeric tools write 0 and 1 as `0.0` and `1.0`. Spaces keep the columns of the line.
        let words = text.split(|character: char| is_separator(character) || character == ' ');
        let mut words = words.filter(|word| !word.is_empty());
        let is_numeric = words.clone().count() > 1 && words.all(|word| matches!(word, "0.0" | "1.0"));
        let text = &if is_numeric { text.replace(".0", "  ") } else { text.to_owned() };
        let end = text.contains(is_separator).then_some(',');
        for (column, character) in (1..).zip(text.chars().chain(end)) {
            let mark = match character.to_ascii_uppercase() {
                _ if is_separator(character) && std::mem::take(&mut filled) => continue,
                _ if is_separator(character) => Mark::Empty,
                _ if character.is_whitespace() || character == '"' => continue,
                'Q' | 'X' | '1' => Mark::Queen,
                '.' | '0' | '-' => Mark::Open,
                '#' => Mark::Blocked,
                _ => Mark::Unknown,
            };
            filled = mark != Mark::Empty;
            cells.push(Cell { mark, character, column });
        }
        Row { line, fields: text.split(is_separator).count(), cells }
    }

    fn count(&self, mark: Mark) -> usize {
        self.cells.iter().filter(|cell| cell.mark == mark).count()
    }

    fn is_empty(&self) -> bool {
        self.count(Mark::Empty) == self.cells.len()
    }

    fn is_text(&self) -> bool {
        self.count(Mark::Unknown) > 0
    }

    /// A line of dashes or hashes, as under a title.
    fn is_rule(&self) -> bool {
        ['-', '#'].iter().any(|&rule| self.cells.iter().all(|cell| cell.character == rule))
    }

    /// Drops the empty cells at its ends that make it longer than `width`.
    fn trim_to(&mut self, width: usize) {
        while self.cells.len() > width && self.cells.pop_if(|cell| cell.mark == Mark::Empty).is_some() {}
        let padding = self.cells.iter().take_while(|cell| cell.mark == Mark::Empty).count();
        self.cells.drain(..padding.min(self.cells.len().saturating_sub(width)));
    }

    fn error(&self, cell: usize, message: impl std::fmt::Display) -> Error {
        let past_the_end = self.cells.last().map_or(1, |cell| cell.column + 1);
        Error::parse(self.line, self.cells.get(cell).map_or(past_the_end, |cell| cell.column), message)
    }
}

fn rows<'a>(lines: &'a [&str]) -> impl Iterator<Item = Row> + 'a {
    (1..).zip(lines).map(|(line, text)| Row::read(line, text)).filter(|row| !row.cells.is_empty())
}

/// Whether some lines look like the rows of a grid.
pub(super) fn is_present(lines: &[&str]) -> bool {
    rows(lines).filter(|row| !row.is_text() && !row.is_empty()).nth(1).is_some()
}

pub(super) fn parse(lines: &[&str], wanted: Option<usize>) -> Result<Board, Error> {
    let mut rows: Vec<_> = rows(lines).collect();
    // A first line that gives the size is a title, even if it is 10 or 11.
    if let [first, second, ..] = &rows[..]
        && second.cells.len() > 2
        && lines[first.line - 1].trim().parse() == Ok(second.cells.len())
    {
        rows.remove(0);
    }
    let rows = squared(without_surrounding_text(rows)?)?;
    for (line, text) in (1..).zip(lines) {
        if let Some(stated) = super::param::stated_size(text).filter(|&stated| stated != rows.len()) {
            return Err(Error::parse(
                line,
                1,
                format!("this says n = {stated}, but the grid has {} rows", rows.len()),
            ));
        }
    }
    let mut board = Board::new(rows.len()).map_err(|error| rows[Board::MAX_N].error(0, error))?;
    if let Some(message) = super::contradiction(rows.len(), wanted) {
        return Err(rows[0].error(0, message));
    }
    let mut letter = None;
    for (row_index, row) in rows.iter().enumerate() {
        for (column, cell) in row.cells.iter().enumerate() {
            let upper = cell.character.to_ascii_uppercase();
            if upper.is_ascii_alphabetic() && *letter.get_or_insert(upper) != upper {
                let message = "the grid has both Q and X, so X is ambiguous; write Q for a queen and # for a blocked square";
                return Err(row.error(column, message));
            }
            match cell.mark {
                Mark::Queen => board.place(Square::new(row_index, column))?,
                Mark::Blocked => board.block(Square::new(row_index, column))?,
                _ => {}
            }
        }
    }
    Ok(board)
}

/// Drops titles and footers, and refuses text anywhere else.
fn without_surrounding_text(mut rows: Vec<Row>) -> Result<Vec<Row>, Error> {
    let clean = |row: &Row| !row.is_text() && !row.is_empty();
    let model = rows.iter().find(|row| clean(row) && !row.is_rule());
    let width = model.or_else(|| rows.iter().rfind(|row| !row.is_text())).map(|row| row.cells.len());
    // An outer row with a typing error must not pass for a title.
    let is_mistyped = |row: &Row| {
        let marks = row.cells.len() - row.count(Mark::Empty);
        let known = marks - row.count(Mark::Unknown);
        let has_one_bad_field =
            width.is_some_and(|width| width > 2 && row.fields == width && known + 1 >= width);
        has_one_bad_field || (width.is_none_or(|width| row.cells.len() == width) && 2 * known > marks)
    };
    let has_other_open_marks =
        model.is_some_and(|row| row.cells.iter().any(|cell| matches!(cell.character, '.' | '0')));
    let in_grid = |row: &Row| match row {
        _ if row.is_text() => is_mistyped(row),
        // Dashes underline a title, unless they are how this grid writes open squares.
        _ if row.is_rule() => {
            Some(row.cells.len()) == width && !(row.cells[0].character == '-' && has_other_open_marks)
        }
        _ => !row.is_empty() || model.is_none(),
    };
    let (Some(first), Some(last)) = (rows.iter().position(in_grid), rows.iter().rposition(in_grid)) else {
        let message = format!("no board here; expected `letting n = ...`, or a grid with {MARKS}");
        return Err(rows.first().map_or_else(|| Error::parse(1, 1, &message), |row| row.error(0, &message)));
    };
    let end = last + 1 + rows[last + 1..].iter().take_while(|row| row.is_empty()).count();
    let start = first - rows[..first].iter().rev().take_while(|row| row.is_empty()).count();
    rows.truncate(end);
    rows.drain(..start);
    for row in &rows {
        if let Some(at) = row.cells.iter().position(|cell| cell.mark == Mark::Unknown) {
            let character = row.cells[at].character;
            return Err(
                row.error(at, format!("unknown character {character:?} inside the grid; use {MARKS}"))
            );
        }
    }
    Ok(rows)
}

/// Drops a spreadsheet's padding where only one reading is possible, and checks the shape.
fn squared(mut rows: Vec<Row>) -> Result<Vec<Row>, Error> {
    let filled = rows.iter().filter(|row| !row.is_empty()).count();
    let width = rows.iter().find(|row| !row.is_empty()).unwrap_or(&rows[0]).cells.len();
    // Where open squares are written out, empty rows and cells at the ends can only be padding.
    let spelled_out = rows.iter().any(|row| row.count(Mark::Open) > 0)
        && rows.iter().all(|row| row.is_empty() || row.cells.len() - row.count(Mark::Empty) == filled);
    if spelled_out || filled == width {
        rows.retain(|row| !row.is_empty());
        rows.iter_mut().for_each(|row| row.trim_to(filled));
    } else if rows.len() > width {
        let above = rows.iter().take_while(|row| row.is_empty()).count();
        let below = rows.iter().rev().take_while(|row| row.is_empty()).count().min(rows.len() - above);
        let spare = rows.len() - width;
        if spare == above + below || (spare < above + below && above.min(below) == 0) {
            rows.drain(..spare.min(above));
            rows.truncate(width);
        } else if spare < above + below {
            let message =
                format!("empty rows both above and below: cannot tell which {width} rows are the board");
            return Err(rows[0].error(0, message));
        }
    }
    let (n, is_square) = (rows.len(), |row: &Row| row.cells.len() == rows.len());
    let Some(row) = rows.iter().find(|row| !is_square(row)) else {
        return Ok(rows);
    };
    let cells = row.cells.len();
    let shape = if rows.iter().all(|row| row.cells.len() == cells) { "is not square" } else { "is ragged" };
    Err(row.error(n.min(cells), format!("the grid {shape}: it has {n} rows, but this row has {cells} cells")))
}
