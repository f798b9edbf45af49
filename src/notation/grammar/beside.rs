//! Solutions that are drawn side by side. A first row with several queens, and as many parts between its widest
//! gaps, says where every line of them is cut. The leftmost is read as it comes, and the others after it.

use super::{row, terms::FEWEST_QUEENS};
use crate::Error;
use crate::notation::boards::{Boards, Purpose};
use crate::notation::marks::Alphabet;
use crate::notation::text::{Place, tokens};
use std::cmp::Reverse;

pub struct Beside {
    /// The characters of a line between each two boards.
    gaps: Vec<(usize, usize)>,
    /// The lines of each board but the first.
    waiting: Vec<Vec<(Place, String)>>,
}

/// Of digits that are no marks. This spares a long file of lists the search for queens.
fn is_mostly_numbers(text: &str) -> bool {
    5 * text.bytes().filter(|byte| (b'2'..=b'9').contains(byte)).count() > text.len()
}

impl Beside {
    pub fn starting_with(text: &str, place: Place, out: &Boards) -> Option<Beside> {
        let is_between_solutions = out.purpose == Purpose::Solutions && !out.block.has_rows();
        if !is_between_solutions || (matches!(out.alphabet, Alphabet::Usual) && is_mostly_numbers(text)) {
            return None;
        }
        let boards = Some(row::queens_in(text, out.alphabet)).filter(|&boards| boards > 1)?;
        let is_parted_by_bars = text.matches('|').count() == boards - 1;
        let words = tokens(text, |character, _| is_parted_by_bars && character == '|')
            .filter(|token| token.sign.is_none());
        let mut gaps: Vec<_> =
            Vec::from_iter(words).windows(2).map(|two| (two[0].end(), two[1].start)).collect();
        let width = |&(start, end): &(usize, usize)| end - start + 8 * text[start..end].matches('\t').count();
        gaps.sort_by_key(|gap| Reverse(width(gap)));
        if width(gaps.get(boards - 2)?) == gaps.get(boards - 1).map_or(0, width) {
            return None;
        }
        let column = |at: usize| place.after(&text[..at]).column;
        let mut gaps: Vec<_> =
            gaps[..boards - 1].iter().map(|&(start, end)| (column(start), column(end))).collect();
        gaps.sort_unstable();

        let beside = Beside { gaps, waiting: vec![Vec::new(); boards - 1] };
        let rows: Option<Vec<_>> = beside
            .cut(text, place)?
            .iter()
            .map(|(place, part)| row::read(part, *place, out.alphabet, false))
            .collect();
        rows.filter(|rows| {
            rows.iter().all(|row| row.width() == rows[0].width() && row.width() >= FEWEST_QUEENS)
        })?;
        // Only this line has a prompt.
        Some(Beside {
            gaps: beside
                .gaps
                .iter()
                .map(|(start, end)| (start + 1 - place.column, end + 1 - place.column))
                .collect(),
            ..beside
        })
    }

    /// `None` if anything stands in a gap.
    fn cut(&self, text: &str, mut place: Place) -> Option<Vec<(Place, String)>> {
        let (mut characters, mut parts) = (text.chars(), Vec::new());
        for &(start, end) in &self.gaps {
            parts.push((place, characters.by_ref().take(start - place.column).collect()));
            characters
                .by_ref()
                .take(end - start)
                .all(|character| character.is_whitespace() || character == '|')
                .then_some(())?;
            place.column = end;
        }
        parts.push((place, characters.collect()));
        Some(parts)
    }

    /// Returns whether the line is one of theirs.
    pub fn read(&mut self, text: &str, place: Place, out: &mut Boards) -> Result<bool, Error> {
        let Some(mut parts) = self.cut(text, Place { column: 1, ..place }) else { return Ok(false) };
        let (place, first) = parts.remove(0);
        let is_read = row::line_of_grid(&first, place, out)?;
        if is_read && !text.trim().is_empty() {
            self.waiting.iter_mut().zip(parts).for_each(|(lines, part)| lines.push(part));
        }
        Ok(is_read)
    }

    pub fn finish(self, out: &mut Boards) -> Result<(), Error> {
        for lines in self.waiting {
            out.end_board()?;
            for (place, part) in lines {
                if !row::line_of_grid(&part, place, out)? {
                    return Err(place
                        .error(format!("{:.24?} is no row of the board that is drawn here", part.trim())));
                }
            }
        }
        out.end_board()
    }
}
