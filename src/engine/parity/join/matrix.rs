//! One colour's placements in each cell of a tile that has the same rows.

use super::arm::{COLUMNS, MAX_LINES};
use crate::engine::parity::cell::{ByParity, ColumnMask, Columns, Parity};
use crate::simd::{CountLine, Simd};
use std::ops::Range;
use std::slice::ChunksExactMut;

/// Cells that the join adds to at once: a line of the cache.
pub const GROUP: usize = 32;

pub type Group = CountLine;

pub type Groups<'a> = ChunksExactMut<'a, Group>;

/// A line for each set of even columns, and in it a cell for each set of odd ones.
///
/// Cells have 16 bits and stop at their largest value. The true count of one that got there is
/// kept apart.
#[derive(Default)]
pub struct Matrix {
    /// The first group of every line, then the second, and so on.
    groups: Vec<Group>,
    lines: usize,
    width: usize,
    /// No cell is larger; known once they are mended.
    largest: u16,
    /// Sorted by index.
    large: Vec<(usize, u128)>,
}

/// A place in a matrix.
#[derive(Clone, Copy)]
pub struct At {
    pub line: usize,
    pub cell: usize,
}

/// A line of each of two matrices.
#[derive(Clone, Copy)]
pub struct LinePair {
    pub ours: usize,
    pub theirs: usize,
}

/// Sets of columns whose cells are found, and then fetched from memory, together.
pub const BATCH: usize = 64;

/// Finds the cell of a set of columns. It has a part of the cell's index for each mask of even
/// columns, and the other part for each mask of odd ones.
pub struct Places(ByParity<Vec<u32>>);

impl Places {
    /// Past the end of any matrix, even when added to itself.
    const NOWHERE: u32 = u32::MAX / 2;

    /// Among a board's `columns`, for a line for each of the even `masks`, and a cell for each of
    /// the odd ones.
    pub fn new(columns: Columns, masks: &ByParity<Vec<ColumnMask>>) -> Places {
        Places(ByParity::from_fn(|parity| {
            let mut parts = vec![Places::NOWHERE; columns.mask(parity).bits() as usize + 1];
            for (place, mask) in masks[parity].iter().enumerate() {
                let at = match parity {
                    Parity::Even => At {
                        line: place,
                        cell: 0,
                    },
                    Parity::Odd => At {
                        line: 0,
                        cell: place,
                    },
                };
                parts[mask.bits() as usize] = index(masks.even.len(), at) as u32;
            }
            parts
        }))
    }

    /// For each of at most [`BATCH`] `leftovers`, the index of the cell of the `columns` besides
    /// it.
    #[inline(always)]
    pub fn of(&self, columns: u32, leftovers: &[u32]) -> [u32; BATCH] {
        let mut indexes = [0; BATCH];
        for (masks, leftover) in indexes.iter_mut().zip(leftovers) {
            let used = Columns::new(columns & !leftover);
            *masks = used.mask(Parity::Even).bits() | used.mask(Parity::Odd).bits() << MAX_LINES;
        }
        let even = &self.0.even[..];
        let odd = &self.0.odd[..];
        for index in &mut indexes[..leftovers.len()] {
            *index = even[(*index & COLUMNS) as usize] + odd[(*index >> MAX_LINES) as usize];
        }
        indexes
    }
}

/// Where a cell is among all those of a matrix of so many `lines`.
#[inline(always)]
fn index(lines: usize, at: At) -> usize {
    (at.cell / GROUP * lines + at.line) * GROUP + at.cell % GROUP
}

impl Matrix {
    pub fn bytes(lines: usize, width: usize) -> usize {
        lines * width.div_ceil(GROUP) * size_of::<Group>()
    }

    pub fn clear(&mut self, lines: usize, width: usize) {
        self.lines = lines;
        self.width = width;
        self.groups.clear();
        self.groups
            .resize(lines * width.div_ceil(GROUP), Group::default());
        self.large.clear();
    }

    /// For each group from that of cell `first` on, that group of every line.
    #[inline(always)]
    pub fn groups_from(&mut self, first: usize) -> Groups<'_> {
        self.groups[first / GROUP * self.lines..].chunks_exact_mut(self.lines)
    }

    #[inline(always)]
    pub fn cell(&self, at: At) -> u16 {
        self.cells()[index(self.lines, at)]
    }

    #[inline(always)]
    fn cells(&self) -> &[u16] {
        bytemuck::cast_slice(&self.groups)
    }

    /// Adds one at each of those `indexes` that are in the matrix.
    #[inline(always)]
    pub fn add_ones(&mut self, indexes: &[u32]) {
        let cells: &mut [u16] = bytemuck::cast_slice_mut(&mut self.groups);
        let mut outside = 0;
        for &index in indexes {
            let cell = cells.get_mut(index as usize).unwrap_or(&mut outside);
            *cell = cell.saturating_add(1);
        }
    }

    /// Has `recount` give the true count of each cell that reached `full`.
    pub fn mend_full_cells<S: Simd, E>(
        &mut self,
        simd: S,
        full: u16,
        mut recount: impl FnMut(At) -> Result<u128, E>,
    ) -> Result<(), E> {
        self.largest = simd.enable(
            #[inline(always)]
            || {
                self.cells()
                    .iter()
                    .fold(0, |largest, &cell| cell.max(largest))
            },
        );
        if self.largest < full {
            return Ok(());
        }
        for line in 0..self.lines {
            for cell in 0..self.width {
                let at = At { line, cell };
                if self.cell(at) >= full {
                    self.large.push((index(self.lines, at), recount(at)?));
                }
            }
        }
        self.large.sort_unstable();
        Ok(())
    }

    /// The true count of a cell, once they are mended.
    pub fn count_at(&self, at: At) -> u128 {
        self.count(index(self.lines, at))
    }

    /// The true count at an index, once the cells are mended; 0 outside the matrix.
    fn count(&self, index: usize) -> u128 {
        match self.large.binary_search_by_key(&index, |&(index, _)| index) {
            Ok(found) => self.large[found].1,
            Err(_) => self.cells().get(index).map_or(0, |&cell| cell.into()),
        }
    }

    /// Hands `take` the true count at each of `indexes`, with its position among them.
    #[inline(always)]
    pub fn read(&self, indexes: &[u32], mut take: impl FnMut(usize, u128)) {
        if !self.large.is_empty() {
            return (0..)
                .zip(indexes)
                .for_each(|(at, &index)| take(at, self.count(index as usize)));
        }
        let cells = self.cells();
        let mut counts = [0; BATCH];
        for (count, &index) in counts.iter_mut().zip(indexes) {
            *count = cells.get(index as usize).copied().unwrap_or(0);
        }
        for (position, &count) in counts[..indexes.len()].iter().enumerate() {
            take(position, count.into());
        }
    }

    /// The sum of the products of some `cells`, over some pairs of a line of ours and one of
    /// theirs.
    pub fn dot<S: Simd>(
        &self,
        simd: S,
        other: &Matrix,
        lines: &[LinePair],
        cells: &Range<usize>,
    ) -> u128 {
        if !self.large.is_empty() || !other.large.is_empty() {
            let count =
                |matrix: &Matrix, line, cell| matrix.count(index(matrix.lines, At { line, cell }));
            let product = |pair: LinePair, cell| {
                count(self, pair.ours, cell) * count(other, pair.theirs, cell)
            };
            return lines
                .iter()
                .flat_map(|&pair| cells.clone().map(move |cell| product(pair, cell)))
                .sum();
        }
        let mut sum = 0;
        let largest_product = u32::from(self.largest) * u32::from(other.largest);
        let lines_at_once = (u32::MAX / largest_product.max(1)) as usize;
        for group in cells.start / GROUP..cells.end.div_ceil(GROUP) {
            let ours = &self.groups[group * self.lines..][..self.lines];
            let theirs = &other.groups[group * other.lines..][..other.lines];
            let inside =
                cells.start.saturating_sub(group * GROUP)..(cells.end - group * GROUP).min(GROUP);
            for lines in lines.chunks(lines_at_once) {
                sum += u128::from(simd.enable(
                    #[inline(always)]
                    || {
                        products(ours, theirs, lines)[inside.clone()]
                            .iter()
                            .map(|&sum| u64::from(sum))
                            .sum::<u64>()
                    },
                ));
            }
        }
        sum
    }
}

/// For each cell of a group, its products summed over some pairs of `lines`.
#[inline(always)]
fn products(ours: &[Group], theirs: &[Group], lines: &[LinePair]) -> [u32; GROUP] {
    let mut sums = [0; GROUP];
    for pair in lines {
        let ours = &ours[pair.ours].0;
        let theirs = &theirs[pair.theirs].0;
        for (cell, sum) in sums.iter_mut().enumerate() {
            *sum += u32::from(ours[cell]) * u32::from(theirs[cell]);
        }
    }
    sums
}
