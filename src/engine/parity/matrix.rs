//! One colour's placements in each cell of a tile that has the same rows.

use crate::simd::Simd;
use std::ops::Range;

/// Cells that the join adds to at once.
pub(super) const GROUP: usize = 16;

/// A line for each set of even columns, and in it a cell for each set of odd ones.
///
/// Cells have 16 bits and stop at their largest value. One that got there is emptied, and its true
/// count is kept apart.
#[derive(Default)]
pub(super) struct Matrix {
    pub cells: Vec<u16>,
    /// The length of a line, in whole groups.
    pub stride: usize,
    large: Vec<(usize, u128)>,
}

impl Matrix {
    pub fn clear(&mut self, lines: usize, cells_in_line: usize) {
        self.stride = cells_in_line.next_multiple_of(GROUP);
        self.cells.clear();
        self.cells.resize(lines * self.stride, 0);
        self.large.clear();
    }

    /// Replaces each cell that reached `full` by `recount(line, cell in the line)`.
    pub fn mend_full_cells<S: Simd, E>(
        &mut self,
        simd: S,
        full: u16,
        mut recount: impl FnMut(usize, usize) -> Result<u128, E>,
    ) -> Result<(), E> {
        let largest = simd.enable(
            #[inline(always)]
            || self.cells.iter().fold(0, |largest, &cell| cell.max(largest)),
        );
        if largest < full {
            return Ok(());
        }
        for (at, cell) in self.cells.iter_mut().enumerate() {
            if *cell >= full {
                *cell = 0;
                self.large.push((at, recount(at / self.stride, at % self.stride)?));
            }
        }
        Ok(())
    }

    fn large_at(&self, at: usize) -> Option<u128> {
        let index = self.large.binary_search_by_key(&at, |&(at, _)| at).ok()?;
        Some(self.large[index].1)
    }

    /// The sum of the products of the two matrices' cells, over some lines and some cells of each.
    pub fn dot<S: Simd>(&self, simd: S, other: &Matrix, lines: &Range<usize>, cells: &Range<usize>) -> u128 {
        let mut sum = simd.enable(
            #[inline(always)]
            || {
                // Fewer than 2^32 products, each below 2^32.
                let mut sum = 0u64;
                for line in lines.clone() {
                    let span = line * self.stride + cells.start..line * self.stride + cells.end;
                    for (&ours, &theirs) in self.cells[span.clone()].iter().zip(&other.cells[span]) {
                        sum += u64::from(u32::from(ours) * u32::from(theirs));
                    }
                }
                u128::from(sum)
            },
        );
        let is_inside =
            |at: usize| lines.contains(&(at / self.stride)) && cells.contains(&(at % self.stride));
        for &(at, ours) in self.large.iter().filter(|&&(at, _)| is_inside(at)) {
            sum += ours * other.large_at(at).unwrap_or(other.cells[at].into());
        }
        // Where both are large our cell is empty, so that product is not added twice.
        for &(at, theirs) in other.large.iter().filter(|&&(at, _)| is_inside(at)) {
            sum += theirs * u128::from(self.cells[at]);
        }
        sum
    }
}
