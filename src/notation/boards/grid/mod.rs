//! Boards that are drawn as text, or exported from a spreadsheet.
//!
//! A line such as `----`, `10` or `1 2 3 4` may be a row, or a rule, a size, labels or a list. So
//! lines gather in a [`Block`], and are settled together when it ends.

mod block;
mod meaning;
mod row;
mod shape;

pub use block::{Block, Heading};
pub use row::{Cell, EMPTY, Header, Label, Row, is_rule_character};

use super::Boards;
use crate::Error;
use crate::notation::marks::Alphabet;
use block::Above;

/// The widest grid: far above the largest that `solve` draws.
pub const MAX_GRID: usize = 4096;
/// A grid's rows, with a rule and a blank line for each.
const MAX_LINES: usize = 3 * MAX_GRID;

impl Boards {
    /// Whether numbers that could be either are a row rather than a list: `1 1 1 1`, or `2 0 1`
    /// under labels.
    pub fn expects_row(&self) -> bool {
        let block = &self.block;
        let has_begun = block
            .model
            .is_some_and(|model| block.rows[model.index].as_number().is_none());
        self.alphabet != Alphabet::Usual || block.header.is_some() || has_begun
    }

    pub fn row(&mut self, row: Row) -> Result<(), Error> {
        self.end_squares_before_row()?;
        if let Some(n) = self.size_of_solution_on(&row) {
            self.end_grid()?;
            return self.board_on_a_line(&row, n);
        }
        self.wide_rows += usize::from(row.width() > 2);
        let is_first = !self.block.has_rows() && row.is_certain();
        if let Some(header) = self
            .block
            .header
            .take_if(|header| is_first && !header.could_label(&row))
        {
            self.header_without_grid(header)?;
        }
        // Solutions may follow one another with nothing between them.
        let is_solution = !self.is_puzzle();
        if self.block.ends_before(&row, self.alphabet)
            || (is_solution && self.block.has_spare_separators(Some(&row)))
        {
            self.end_grid()?;
        }
        let limit = format_args!("a grid may have at most {MAX_GRID} rows");
        row.place(0)
            .ensure(self.block.rows.len() <= MAX_LINES, limit)?;
        self.block.push(row, self.alphabet);
        if is_solution && self.block.is_full(self.alphabet) {
            self.end_grid()?;
        }
        Ok(())
    }

    /// A row of a solution has one queen, so a line of n x n cells with about n is rather a whole
    /// board.
    fn size_of_solution_on(&self, line: &Row) -> Option<usize> {
        if self.is_puzzle()
            || self.block.has_rows()
            || self.block.header.is_some()
            || line.boards_beside > 0
        {
            return None;
        }
        let n = line.size_as_board()?;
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

    /// A line of labels for columns: those of the next grid, unless they are the footer of the
    /// last.
    pub fn header(&mut self, header: Header) -> Result<(), Error> {
        self.end_squares()?;
        self.end_grid()?;
        let is_footer = self.block.above.is_some_and(|above| {
            above.width == header.width && (above.had_labels || header.are_names)
        });
        self.block = Block::default();
        if !is_footer {
            self.block.header = Some(header);
        }
        Ok(())
    }

    /// `1 2 3 4` with no grid to label is a list, and a wrong one.
    fn header_without_grid(&mut self, header: Header) -> Result<(), Error> {
        let Some(first) = header.first_number else {
            return Err(header
                .place
                .error("these look like the labels of columns, but no grid follows"));
        };
        self.columns(header.place, (first..).take(header.width).collect(), None)
    }

    /// A blank line ends all but a grid, which may be double-spaced.
    pub fn blank_line(&mut self) -> Result<(), Error> {
        if let Some(header) = &mut self.block.header {
            header.is_spaced = None;
        }
        if self.block.width(self.alphabet) == Some(1) {
            self.end_grid()?;
        }
        self.block.above = None;
        self.end_squares()
    }

    /// Settles what the lines of the block are: a list, a number, a board on one line, or grids.
    pub fn end_grid(&mut self) -> Result<(), Error> {
        if self.block.rows.is_empty() && self.block.header.is_none() {
            return Ok(());
        }
        let mut block = std::mem::take(&mut self.block);
        let is_solution = !self.is_puzzle();
        if let [line] = &block.rows[..]
            && block.header.is_none()
            && let Some(n) = line.size_as_board()
            // One line that is left of a larger grid has one queen.
            && (!is_solution || line.queens(self.alphabet) > 1)
        {
            return self.board_on_a_line(line, n);
        }
        let was_labelled = block.is_labelled();
        let lines = block.rows.len();
        let has_rows = block.has_rows();
        if let Some(header) = block
            .header
            .take_if(|header| !has_rows && lines < header.width)
        {
            self.header_without_grid(header)?;
        }
        if is_solution && block.has_spare_separators(None) {
            block.rows.iter_mut().for_each(|row| row.trim(lines));
        }
        match block.lone_number(self.alphabet) {
            Some((place, digits)) => self.bare_digits(place, &digits),
            None => self.claim_grids(block, was_labelled),
        }
    }

    /// Those of a block: one, or among solutions several side by side.
    fn claim_grids(&mut self, mut block: Block, was_labelled: bool) -> Result<(), Error> {
        let is_solution = !self.is_puzzle();
        let model = block.model.unwrap_or_default();
        let mut boards = 1;
        if is_solution {
            boards += block
                .rows
                .get(model.index)
                .map_or(0, |row| row.boards_beside);
            if block.is_full(self.alphabet) {
                // What stood above a solution's first queen was a rule.
                block.rows.drain(..model.index);
            }
        }
        for rows in shape::squares(block.rows, block.labelled, boards, self.alphabet)? {
            if let Some(Header { place, width, .. }) = block.header {
                let misfit = format!(
                    "these are labels for {width} columns, but the grid has {}",
                    rows.len()
                );
                place.ensure(width == rows.len(), misfit)?;
            }
            let claim = meaning::claim(
                &rows,
                self.alphabet,
                self.purpose,
                block.heading != Heading::Other,
            )?;
            // Among solutions, a lone `.` is a wrong one. A lone `-` is a rule.
            let is_wrong_solution = is_solution && model.rows > 0;
            let is_lone_square = claim.n == 1 && claim.queens.is_empty() && !is_wrong_solution;
            let is_only_separators = rows.iter().all(Row::is_blank) && !was_labelled;
            if is_lone_square || is_only_separators {
                self.faint = Some(claim);
            } else {
                self.claim(claim)?;
                self.block.above = Some(Above {
                    width: rows.len(),
                    had_labels: was_labelled,
                });
            }
        }
        Ok(())
    }
}
