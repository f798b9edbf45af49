//! Multiplies out patterns in turn, keeping a side's matrix for as long as its shape stays the same.

use super::join::Join;
use super::lists::Lists;
use super::matrix::Matrix;
use super::sides::{self, KEYS, Link, PROBES, Shape, Side};
use super::tile::Joiner;
use super::units::{ColumnSet, Tile};
use crate::engine::kernel::Kernel;
use crate::engine::{Stop, Stopped, Tally};
use crate::simd::Simd;
use std::ops::Range;

/// The buffers of one worker.
#[derive(Default)]
pub(super) struct Matrices {
    join: Join,
    /// What the joins count, where that is not every cell.
    joined: Matrix,
    of_sides: [Matrix; 2],
}

impl Matrices {
    pub fn bytes(tile: &Tile) -> usize {
        3 * Matrix::bytes(tile.sets[KEYS].len(), tile.sets[PROBES].len())
    }
}

pub(super) struct Chain<'a, S> {
    simd: S,
    lists: &'a Lists<'a>,
    stop: &'a Stop,
    tile: &'a Tile,
    matrices: &'a mut Matrices,
    /// The shapes that those are for.
    held: [Option<Shape>; 2],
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
            held: [None; 2],
            tally: Tally::default(),
        }
    }

    /// Adds a pattern's solutions to the tally.
    pub fn count(
        &mut self,
        step: &Link,
        bands: &Bands,
        kernel: &mut Kernel,
    ) -> Result<(), Stopped> {
        (0..2).try_for_each(|side| self.make_matrix(step, side, kernel))?;
        let simd = self.simd;
        let [ours, theirs] = &self.matrices.of_sides;
        for (even_set, lines) in &bands.lines {
            for (odd_set, cells) in &bands.cells {
                let weight = step.pattern.weight([even_set, odd_set]);
                if weight != 0 {
                    self.tally.solutions += weight * ours.dot(simd, theirs, lines, cells);
                }
            }
        }
        Ok(())
    }

    /// The latest one made for `side`.
    pub fn matrix(&self, side: usize) -> &Matrix {
        &self.matrices.of_sides[side]
    }

    pub fn make_matrix(
        &mut self,
        step: &Link,
        side: usize,
        kernel: &mut Kernel,
    ) -> Result<(), Stopped> {
        let simd = self.simd;
        let lists = self.lists;
        let Joiner {
            squares, tuning, ..
        } = self.lists.joiner;
        let Matrices {
            join,
            joined,
            of_sides,
        } = &mut *self.matrices;
        let matrix = &mut of_sides[side];
        let shape = &step.shapes[side];
        if self.held[side].replace(*shape) == Some(*shape) {
            return Ok(());
        }
        let [lines, width] = self.tile.sets.each_ref().map(Vec::len);
        let is_by_top_queen = matches!(lists.sides[side], Side::ByTopQueen(_));
        matrix.clear(
            if is_by_top_queen {
                lines * squares.even_columns()
            } else {
                lines
            },
            width,
        );
        let mut join_into = |matrix: &mut Matrix| {
            for (index, pass) in lists.sides[side].passes().iter().enumerate() {
                let arms = lists.of(shape, side, index);
                let cells = (&mut *matrix, pass.first_cell);
                self.tally.lookups +=
                    join.count(simd, arms, shape.offset, tuning, cells, self.stop)?;
            }
            Ok(())
        };
        match &lists.sides[side] {
            Side::Joined(_) | Side::ByTopQueen(_) | Side::Unused => join_into(matrix)?,
            Side::Shifted(_, shifts) => {
                joined.clear(lines, shifts.joined_width);
                join_into(joined)?;
                shifts.spread(joined, matrix);
            }
            Side::Searched(search) => {
                let board = sides::board(squares, &step.pattern, side);
                self.tally.placements += search.count(simd, board, kernel, matrix, self.stop)?;
            }
        }
        matrix.mend_full_cells(simd, tuning.full_cell, |line, cell| {
            let sets = [
                &self.tile.sets[KEYS][line % lines],
                &self.tile.sets[PROBES][cell],
            ];
            let mut board = sides::cell(squares, &step.pattern, sets, side);
            if is_by_top_queen && let Some(top) = board.first_row() {
                board.open[top] &= 1 << (2 * (line / lines));
            }
            kernel.count(simd, &board, self.stop)
        })
    }
}

/// A tile's runs of sets that weigh alike, each with its first set.
pub(super) struct Bands {
    /// A line of one matrix goes with the same line of the other.
    lines: Vec<(ColumnSet, Vec<[usize; 2]>)>,
    cells: Vec<(ColumnSet, Range<usize>)>,
}

impl Bands {
    pub fn of(tile: &Tile) -> Bands {
        let [lines, cells] = tile.sets.each_ref().map(|sets| {
            let mut bands = Vec::new();
            let mut start = 0;
            for band in sets.chunk_by(|a, b| (a.is_tied, a.weight) == (b.is_tied, b.weight)) {
                bands.push((band[0], start..start + band.len()));
                start += band.len();
            }
            bands
        });
        let paired = |(set, lines): (_, Range<usize>)| (set, lines.map(|line| [line; 2]).collect());
        Bands {
            lines: lines.into_iter().map(paired).collect(),
            cells,
        }
    }
}
