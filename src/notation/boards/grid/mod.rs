//! Boards that are drawn as text, or exported from a spreadsheet.
//!
//! A line such as `----`, `10` or `1 2 3 4` may be a row, or a rule, a size, labels or a list. So lines gather in
//! a [`Block`], and are settled together when it ends.

mod meaning;
mod row;
mod shape;

pub use row::{Cell, EMPTY, Header, Label, Row, is_rule_character};

use super::{Boards, Spot};
use crate::Error;
use crate::notation::marks::Alphabet;
use crate::notation::text::Place;

/// The widest grid: far above the largest that `solve` draws.
pub const MAX_GRID: usize = 4096;

#[derive(Default)]
pub struct Block {
    /// The labels above it.
    pub header: Option<Header>,
    /// Whether it follows a heading as `list` writes them.
    pub has_heading: bool,
    /// Whether its first row had marks that only that heading explains.
    pub has_any_marks: bool,
    /// The width of a grid just above, whose labels may follow, and whether it had others.
    above: Option<(usize, bool)>,
    rows: Vec<Row>,
    /// The first line that can only be a row, and the number of rows from that one on.
    model: Option<(usize, usize)>,
    /// Whether there are labels on the left, and on the right.
    labelled: [bool; 2],
}

impl Block {
    pub fn has_rows(&self) -> bool {
        self.model.is_some()
    }

    pub fn is_labelled(&self) -> bool {
        self.header.is_some() || self.labelled.contains(&true)
    }

    /// The place and the square of its only line, if that is two numbers and has no labels above it.
    pub fn lone_pair(&self) -> Option<(Place, Spot)> {
        let [row] = &self.rows[..] else { return None };
        let pair = row.as_pair.filter(|_| self.header.is_none())?;
        Some((
            Place {
                line: row.line,
                column: 1,
            },
            pair,
        ))
    }

    /// Of its first row, without labels and padding.
    pub fn width(&self, alphabet: Alphabet) -> Option<usize> {
        let model = &self.rows[self.model?.0];
        Some(shape::span(model, self.labelled, alphabet) / (model.boards_beside + 1))
    }

    /// Whether it has as many rows as it is wide, be they only dashes. Lone marks on successive lines stay
    /// together, as they are more likely a grid whose open squares are spaces than several 1x1 boards.
    fn is_full(&self, alphabet: Alphabet) -> bool {
        let Some((width, (_, held))) = self.width(alphabet).zip(self.model) else {
            let width = self.rows.last().map_or(0, Row::filled);
            return width > 2
                && self
                    .rows
                    .iter()
                    .rev()
                    .take_while(|row| row.filled() == width)
                    .count()
                    >= width;
        };
        width > 1 && held >= width
    }

    /// Whether it is a square of filled rows with one separator too many at the end of each. That is a solution
    /// only if no `next` row has a queen there, which would make it part of one a size larger.
    fn has_spare_separators(&self, next: Option<&Row>) -> bool {
        let n = self.rows.len();
        let has_one =
            |row: &Row| row.width() == n + 1 && row.cells[n].mark == EMPTY && !row.has_bars;
        n > 1
            && self
                .rows
                .iter()
                .chain(next)
                .all(|row| has_one(row) && !row.is_blank())
    }

    /// Whether `row` is of another width, and either it or all that came before is a number.
    fn ends_before(&self, row: &Row, alphabet: Alphabet) -> bool {
        let last_line = || {
            self.rows
                .last()
                .filter(|last| !last.is_like(row))
                .map(|_| (self.rows.len() - 1, 0))
        };
        let model = self.model.or_else(last_line).filter(|_| !row.is_blank());
        let Some((model, held)) = model else {
            return false;
        };
        let model = &self.rows[model];
        let span = |row| shape::span(row, self.labelled, alphabet);
        let is_spelled_out = || {
            !self.is_labelled()
                && model
                    .marks()
                    .chain(row.marks())
                    .any(|mark| alphabet.is_open(mark))
        };
        ((held == 1 && model.as_number().is_some()) || row.as_number().is_some())
            && (span(model) != span(row)
                || row.width() == 1
                || (held > 0 && is_spelled_out() && model.filled() != row.filled()))
    }
}

impl Boards {
    /// Whether numbers that could be either are a row rather than a list: `1 1 1 1`, or `2 0 1` under labels.
    pub fn expects_row(&self) -> bool {
        let Block {
            header,
            rows,
            model,
            ..
        } = &self.block;
        self.alphabet != Alphabet::Usual
            || header.is_some()
            || model.is_some_and(|(at, _)| rows[at].as_number().is_none())
    }

    pub fn row(&mut self, row: Row) -> Result<(), Error> {
        self.end_squares_before_row()?;
        if let Some(n) = self.size_of_solution_on(&row) {
            self.end_grid()?;
            return self.board_on_a_line(&row, n);
        }
        self.wide_rows += usize::from(row.width() > 2);
        let is_first = self.block.model.is_none() && row.is_certain();
        let fits = |header: &Header| {
            let is_aligned =
                header.first_number.is_some() && header.is_spaced == Some(row.is_spaced);
            header.are_names || is_aligned || row.has_stray_label() || row.width() > header.width
        };
        if let Some(header) = self
            .block
            .header
            .take_if(|header| is_first && !fits(header))
        {
            self.header_without_grid(header)?;
        }
        let is_solution = !self.is_puzzle();
        if self.block.ends_before(&row, self.alphabet)
            || (is_solution && self.block.has_spare_separators(Some(&row)))
        {
            self.end_grid()?;
        }
        let Block {
            header,
            rows,
            model,
            labelled,
            ..
        } = &mut self.block;
        row.place(0).ensure(
            rows.len() <= 3 * MAX_GRID,
            format_args!("a grid may have at most {MAX_GRID} rows"),
        )?;
        let mut surplus = header
            .as_ref()
            .map_or(0, |header| row.width().saturating_sub(header.width));
        for (labelled, label) in labelled.iter_mut().zip(row.labels) {
            *labelled |= label.is_some_and(|label| label.cells <= surplus);
            surplus = surplus.saturating_sub(label.map_or(0, |label| label.cells));
        }
        let is_row = |model: usize| {
            !row.is_blank() && shape::is_row(&row, &rows[model], *labelled, self.alphabet)
        };
        match model {
            Some((model, held)) => *held += usize::from(is_row(*model)),
            None => *model = row.is_certain().then_some((rows.len(), 1)),
        }
        rows.push(row);
        if is_solution && self.block.is_full(self.alphabet) {
            self.end_grid()
        } else {
            Ok(())
        }
    }

    /// A row of a solution has one queen, so a line of n x n cells with about n is rather a whole board.
    fn size_of_solution_on(&self, line: &Row) -> Option<usize> {
        let stands_alone =
            !self.block.has_rows() && self.block.header.is_none() && line.boards_beside == 0;
        let n = line
            .size_as_board()
            .filter(|_| stands_alone && !self.is_puzzle())?;
        // Labels at both ends can bring a row's ones to three.
        let usual_queens = (n - 1).max(4)..=2 * n;
        usual_queens
            .contains(&line.queens(self.alphabet))
            .then_some(n)
    }

    fn board_on_a_line(&mut self, line: &Row, n: usize) -> Result<(), Error> {
        let claim = meaning::claim(&line.folded(n), self.alphabet, self.purpose, false)?;
        self.claim(claim)
    }

    pub fn header(&mut self, header: Header) -> Result<(), Error> {
        self.end_squares()?;
        self.end_grid()?;
        let is_footer =
            |(width, had_labels)| width == header.width && (had_labels || header.are_names);
        let header = (!self.block.above.is_some_and(is_footer)).then_some(header);
        self.block = Block {
            header,
            ..Block::default()
        };
        Ok(())
    }

    /// `1 2 3 4` with no grid to label is a list, and a wrong one.
    fn header_without_grid(&mut self, header: Header) -> Result<(), Error> {
        let Header { place, width, .. } = header;
        let fault = "these look like the labels of columns, but no grid follows";
        let first = header.first_number.ok_or_else(|| place.error(fault))?;
        self.columns(place, (first..).take(width).collect(), None)
    }

    /// A blank line ends all but a grid, which may be double-spaced.
    pub fn blank_line(&mut self) -> Result<(), Error> {
        self.block
            .header
            .iter_mut()
            .for_each(|header| header.is_spaced = None);
        if self.block.width(self.alphabet) == Some(1) {
            self.end_grid()?;
        }
        self.block.above = None;
        self.end_squares()
    }

    pub fn end_grid(&mut self) -> Result<(), Error> {
        if self.block.rows.is_empty() && self.block.header.is_none() {
            return Ok(());
        }
        let mut block = std::mem::take(&mut self.block);
        let alphabet = self.alphabet;
        let is_solution = !self.is_puzzle();
        if let [line] = &block.rows[..]
    && let Some(n) = line.size_as_board().filter(|_| block.header.is_none())
    // One line that is left of a larger grid has one queen.
    && (!is_solution || line.queens(alphabet) > 1)
        {
            return self.board_on_a_line(line, n);
        }
        let was_labelled = block.is_labelled();
        let lines = block.rows.len();
        if let Some(header) = block
            .header
            .take_if(|header| block.model.is_none() && lines < header.width)
        {
            self.header_without_grid(header)?;
        }
        if is_solution && block.has_spare_separators(None) {
            block.rows.iter_mut().for_each(|row| row.trim(lines));
        }
        let is_full = block.is_full(alphabet);
        let (model, held) = block.model.unwrap_or_default();
        let Block {
            header,
            has_heading,
            mut rows,
            labelled,
            ..
        } = block;
        // A mark that was chosen is no digit, and a sheet that is blank but for one queen is a board.
        let is_mark = |row: &Row| row.width() == 1 && (has_heading || alphabet != Alphabet::Usual);
        let is_like = |a: &Row, b: &Row| a.is_like(b) && a.is_spaced == b.is_spaced;
        let is_square = |row: &Row| {
            row.width() > 1
                && rows.iter().filter(|other| is_like(row, other)).count() == row.width()
        };
        if let Some(row) = rows
            .get(model)
            .filter(|row| held == 1 && !is_mark(row) && !is_square(row))
            && let Some(digits) = row.as_number()
        {
            return self.bare_digits(row.place(0), &digits);
        }
        let boards = if is_solution {
            rows.get(model).map_or(1, |row| row.boards_beside + 1)
        } else {
            1
        };
        if is_full && is_solution {
            // What stood above a solution's first queen was a rule.
            rows.drain(..model);
        }
        for rows in shape::squares(rows, labelled, boards, alphabet)? {
            if let Some(Header { place, width, .. }) = header {
                let misfit = format!(
                    "these are labels for {width} columns, but the grid has {}",
                    rows.len()
                );
                place.ensure(width == rows.len(), misfit)?;
            }
            let claim = meaning::claim(&rows, alphabet, self.purpose, has_heading)?;
            // Among solutions, a lone `.` is a wrong one. A lone `-` is a rule.
            let is_lone_square =
                claim.n == 1 && claim.queens.is_empty() && !(is_solution && held > 0);
            if is_lone_square || (rows.iter().all(Row::is_blank) && !was_labelled) {
                self.faint = Some(claim);
            } else {
                self.claim(claim)?;
                self.block.above = Some((rows.len(), was_labelled));
            }
        }
        Ok(())
    }
}
