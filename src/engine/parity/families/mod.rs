//! Plan 2, which counts a colour by extending only the placements that fit.
//!
//! The join tests every pair of two arms' placements, and on a large board pairs outnumber those that fit by
//! thousands. Here one arm is *fixed*, and the other's rows are added to its placements one at a time, in
//! `lists` that all sets of columns share (`subsets`). Sets of rows that differ only in two are a *family*
//! (`cover`), which shares all the lists, as `last_rows` needs none for those two. `colour` puts that together,
//! `product` multiplies the colours, and `ranges` defines the units.

mod colour;
mod cover;
mod last_rows;
mod lists;
mod product;
mod ranges;
mod subsets;
#[cfg(test)]
mod tests;

use super::units::Tile;
use super::{Abandoned, Joiner};
use crate::Board;
use crate::board::Partial;
use crate::engine::{Context, Description, Plan, SLICES, SecondAlgorithm, Stopped, Tally};
use crate::simd::with_simd;
use product::{Buffers, Product};
use ranges::Ranges;
use std::cell::RefCell;
use thread_local::ThreadLocal;

pub(super) struct Families {
    n: usize,
    ranges: Ranges,
    /// For audits, and for what the families cannot take.
    joiner: Joiner,
    buffers: ThreadLocal<RefCell<Buffers>>,
}

impl Families {
    pub fn new(board: &Board, start: Partial) -> Families {
        let ranges = Ranges::new(board, &start, Ranges::free_bits(&start));
        Families {
            n: board.n(),
            ranges,
            joiner: Joiner::new(board, start),
            buffers: ThreadLocal::new(),
        }
    }

    /// Counts one in `every` of a tile's parts, from the `first`.
    fn count(
        &self,
        tile: Tile,
        [first, every]: [u64; 2],
        context: &Context,
    ) -> Result<Tally, Stopped> {
        let product = match Product::new(self.n, &self.joiner.squares, tile) {
            Ok(product) => product,
            Err(tile) if first == 0 => return self.joiner.count(&tile, context),
            Err(_) => return Ok(Tally::default()),
        };
        let Context {
            backend,
            worker_memory,
            stop,
            ..
        } = context;
        let full = self.joiner.tuning.full_cell;
        let parts = product
            .parts(*worker_memory)
            .into_iter()
            .skip(first as usize)
            .step_by(every as usize);
        let tallies = context.share(&parts.collect::<Vec<_>>(), |&part| {
            let mut buffers = self.buffers.get_or_default().borrow_mut();
            let limits = (*worker_memory, full);
            match with_simd!(*backend, |simd| product.count(
                simd,
                part,
                limits,
                &mut buffers,
                stop
            )) {
                Ok(tally) => Ok(tally),
                Err(Abandoned::Stopped) => Err(Stopped),
                // The join can make do with any memory.
                Err(Abandoned::TooLong) => {
                    *buffers = Buffers::default();
                    drop(buffers);
                    self.joiner.count(&product.tile_of(part), context)
                }
            }
        });
        tallies.into_iter().sum()
    }
}

impl Plan for Families {
    fn unit_count(&self) -> u64 {
        self.ranges.len
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        self.count(self.ranges.tile(index), [0, 1], context)
    }

    /// Somewhat fewer than a unit usually has parts.
    fn samples_in_a_unit(&self) -> u64 {
        match self.joiner.squares.start.rows_left() {
            ..23 => 1,
            25..=28 => 64,
            _ => 16,
        }
    }

    fn count_sample(&self, index: u64, sample: u64, context: &Context) -> Result<Tally, Stopped> {
        self.count(
            self.ranges.tile(index),
            [sample, self.samples_in_a_unit()],
            context,
        )
    }

    /// Its thousands of patterns are a range, so the ends stand for them.
    fn describe_unit(&self, index: u64, description: &mut Description) {
        let mut tile = self.ranges.tile(index);
        description.number(tile.patterns.len() as u64);
        tile.patterns = vec![tile.patterns[0], tile.patterns[tile.patterns.len() - 1]];
        tile.describe(description);
    }

    fn second_algorithm(&self) -> Option<&dyn SecondAlgorithm> {
        Some(self)
    }
}

impl SecondAlgorithm for Families {
    fn uses_lists(&self) -> bool {
        true
    }

    /// By the join, on a run of the patterns.
    fn count_slice(&self, unit: u64, slice: u64, context: &Context) -> Result<u128, Stopped> {
        let Tile { patterns, sets } = self.ranges.tile(unit);
        let [start, end] =
            [slice, slice + 1].map(|slice| patterns.len() * slice as usize / SLICES as usize);
        Ok(self
            .joiner
            .count(
                &Tile {
                    patterns: patterns[start..end].to_vec(),
                    sets,
                },
                context,
            )?
            .solutions)
    }
}
