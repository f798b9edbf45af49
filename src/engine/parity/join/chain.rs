//! Multiplies out patterns in turn, keeping a side's matrix for as long as its shape stays the
//! same.

use super::lists::Lists;
use super::matrix::{LinePair, Matrix};
use super::pairs::PairCounter;
use super::sides::{self, Link, Shape, Way};
use crate::engine::kernel::Kernel;
use crate::engine::parity::cell::{
    ByParity, BySide, ColumnSet, Parity, SetWeight, Side, Squares, Tile,
};
use crate::engine::{Stop, Stopped, Tally};
use crate::simd::Simd;
use std::ops::Range;

/// The buffers of one worker.
#[derive(Default)]
pub struct Matrices {
    pairs: PairCounter,
    /// What the joins count, where that is not every cell.
    joined: Matrix,
    of_sides: BySide<Matrix>,
}

impl Matrices {
    pub fn bytes(tile: &Tile) -> usize {
        3 * Matrix::bytes(tile.sets.even.len(), tile.sets.odd.len())
    }
}

pub struct Chain<'a, S> {
    simd: S,
    lists: &'a Lists<'a>,
    stop: &'a Stop,
    tile: &'a Tile,
    matrices: &'a mut Matrices,
    /// The shapes that those are for.
    held: BySide<Option<Shape>>,
    pub tally: Tally,
}

impl<'a, S: Simd> Chain<'a, S> {
    pub fn new(
        simd: S,
        lists: &'a Lists,
        stop: &'a Stop,
        tile: &'a Tile,
        matrices: &'a mut Matrices,
    ) -> Self {
        Chain {
            simd,
            lists,
            stop,
            tile,
            matrices,
            held: BySide::default(),
            tally: Tally::default(),
        }
    }

    /// Adds a pattern's solutions to the tally.
    pub fn count(
        &mut self,
        link: &Link,
        bands: &Bands,
        kernel: &mut Kernel,
    ) -> Result<(), Stopped> {
        for side in Side::BOTH {
            self.make_matrix(link, side, kernel)?;
        }
        let BySide { named, other } = &self.matrices.of_sides;
        for lines in &bands.lines {
            for cells in &bands.cells {
                let weight = link.pattern.weights.with(ByParity {
                    even: lines.weight,
                    odd: cells.weight,
                });
                if weight != 0 {
                    self.tally.solutions +=
                        weight * named.dot(self.simd, other, &lines.places, &cells.places);
                }
            }
        }
        Ok(())
    }

    /// The latest one made for `side`.
    pub fn matrix(&self, side: Side) -> &Matrix {
        &self.matrices.of_sides[side]
    }

    pub fn make_matrix(
        &mut self,
        link: &Link,
        side: Side,
        kernel: &mut Kernel,
    ) -> Result<(), Stopped> {
        let shape = &link.shapes[side];
        if self.held[side].replace(*shape) == Some(*shape) {
            return Ok(());
        }
        let simd = self.simd;
        let lists = self.lists;
        let way = &lists.ways[side];
        let Matrices {
            pairs,
            joined,
            of_sides,
        } = &mut *self.matrices;
        let matrix = &mut of_sides[side];
        let lines = self.tile.sets.even.len();
        let is_by_top_queen = matches!(way, Way::ByTopQueen(_));
        let copies = if is_by_top_queen {
            even_columns(lists.squares)
        } else {
            1
        };
        matrix.clear(copies * lines, self.tile.sets.odd.len());

        let mut join_into = |matrix: &mut Matrix| {
            for (index, pass) in way.passes().iter().enumerate() {
                let arms = lists.of(shape, side, index);
                self.tally.lookups +=
                    pairs.count(simd, arms, lists.tuning, matrix, pass.first_cell, self.stop)?;
            }
            Ok(())
        };
        match way {
            Way::Joined(_) | Way::ByTopQueen(_) | Way::Unused => join_into(matrix)?,
            Way::Shifted(_, shifts) => {
                joined.clear(lines, shifts.joined_width);
                join_into(joined)?;
                shifts.spread(joined, matrix);
            }
            Way::Searched(search) => {
                let board = sides::board(lists.squares, &link.pattern, side);
                self.tally.placements += search.count(simd, board, kernel, matrix, self.stop)?;
            }
        }

        matrix.mend_full_cells(simd, lists.tuning.full_cell, |at| {
            let sets = ByParity {
                even: &self.tile.sets.even[at.line % lines],
                odd: &self.tile.sets.odd[at.cell],
            };
            let mut board = sides::cell(lists.squares, &link.pattern, sets, side);
            if is_by_top_queen && let Some(top) = board.first_row() {
                board.open[top] &= 1 << Parity::Even.line(at.line / lines);
            }
            kernel.count(simd, &board, self.stop)
        })
    }
}

/// Up to the last unfilled one.
fn even_columns(squares: &Squares) -> usize {
    squares
        .columns()
        .mask(Parity::Even)
        .iter()
        .last()
        .map_or(0, |last| last + 1)
}

/// A tile's runs of sets that weigh alike.
pub struct Bands {
    /// Of even columns. A line of one matrix goes with the same line of the other.
    lines: Vec<Band<Vec<LinePair>>>,
    /// Of odd columns.
    cells: Vec<Band<Range<usize>>>,
}

struct Band<Places> {
    weight: SetWeight,
    places: Places,
}

impl Bands {
    pub fn of(tile: &Tile) -> Bands {
        let paired = |band: Band<Range<usize>>| Band {
            weight: band.weight,
            places: band
                .places
                .map(|line| LinePair {
                    ours: line,
                    theirs: line,
                })
                .collect(),
        };
        Bands {
            lines: bands_of(&tile.sets.even).into_iter().map(paired).collect(),
            cells: bands_of(&tile.sets.odd),
        }
    }
}

fn bands_of(sets: &[ColumnSet]) -> Vec<Band<Range<usize>>> {
    let mut bands = Vec::new();
    let mut start = 0;
    for alike in sets.chunk_by(|a, b| a.weight == b.weight) {
        bands.push(Band {
            weight: alike[0].weight,
            places: start..start + alike.len(),
        });
        start += alike.len();
    }
    bands
}
