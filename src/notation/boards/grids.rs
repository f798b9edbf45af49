//! Where a grid starts and ends.

use super::grid::{Block, Found, Header, Row};
use super::numbers::Size;
use super::squares::Squares;
use super::{Boards, Purpose};
use crate::Error;

impl Boards {
    pub fn row(&mut self, row: Row) -> Result<(), Error> {
        match self.squares.lone_pair() {
            Some((place, [height, width])) if height == width && height > 1 => {
                self.squares = Squares::default();
                self.size(Size { line: place, number: place, n: height as usize })?;
            }
            _ => self.end_squares()?,
        }
        if let Some(header) = self.block.take_unfit_header(&row) {
            self.header_without_grid(header)?;
        }
        if self.block.ends_before(&row)
            || (self.purpose == Purpose::Solutions && self.block.has_spare_separators(Some(&row)))
        {
            self.end_grid()?;
        }
        self.block.push(row)?;
        if self.purpose == Purpose::Solutions && self.block.is_full(self.alphabet) {
            self.end_grid()?;
        }
        Ok(())
    }

    pub fn header(&mut self, header: Header) -> Result<(), Error> {
        self.end_squares()?;
        if self.block.has_rows() || self.block.header.is_some() {
            self.end_grid()?;
        }
        let is_footer = self
            .ended_grid
            .take()
            .is_some_and(|(width, was_labelled)| width == header.width && (was_labelled || header.are_names));
        if !is_footer {
            self.block = Block::under(header);
        }
        Ok(())
    }

    /// `1 2 3 4` with no grid to label is a list, and a wrong one.
    fn header_without_grid(&mut self, header: Header) -> Result<(), Error> {
        match header.first_number {
            Some(first) => self.columns(header.place, (first..first + header.width as u32).collect(), None),
            None => Err(header.place.error("these look like the labels of columns, but no grid follows")),
        }
    }

    /// A blank line ends all but a grid, which may be double-spaced.
    pub fn blank_line(&mut self) -> Result<(), Error> {
        if !self.block.has_rows()
            && let Some(header) = &mut self.block.header
        {
            header.is_detached = true;
        }
        if self.block.width(self.alphabet) == Some(1) {
            self.end_grid()?;
        }
        self.ended_grid = None;
        self.end_squares()
    }

    pub fn end_grid(&mut self) -> Result<(), Error> {
        if self.block.is_blank() && self.block.header.is_none() {
            return Ok(());
        }
        let mut block = std::mem::take(&mut self.block);
        let was_labelled = block.is_labelled();
        if let Some(header) = block.take_lone_header() {
            self.header_without_grid(header)?;
        }
        match block.finish(self.alphabet, self.purpose)? {
            Found::Grid(claim) => {
                let n = claim.n;
                self.claim(claim)?;
                self.ended_grid = Some((n, was_labelled));
            }
            Found::Faint(claim) => self.faint = Some(claim),
            Found::Number(place, number) => self.number(place, number)?,
            Found::Nothing => {}
        }
        Ok(())
    }
}
