//! Counts one colour's placements, for one set of rows and many sets of columns.
//!
//! The placements of its arm in even columns are *keys*, and those in odd columns *probes*. A
//! cell's count is the number of pairs from its two bins that have no diagonal in common.
//!
//! 1. Keys whose first queens are the same form a *class* (`keys`). The probes that those queens
//!    attack are filtered out once for the class (`probes`); each queen spares about 62% of them.
//! 2. The keys of a class lie on their side, 512 to a *block*, with a bit for each (`block`,
//!    `packer`). For every two rows of a probe, a table gives the keys that its queens there leave
//!    alone (`tables`). So a few loads and ANDs test a probe against the whole block.
//! 3. The bits that remain are added to their cells, in bulk (`summing`).

mod block;
mod budget;
mod depth;
mod keys;
mod listing;
mod packer;
mod probes;
mod summing;
mod tables;
mod tails;
#[cfg(test)]
mod tests;

pub use block::Blocks;
pub use budget::Budget;
pub use depth::Opposite;
pub use keys::{Bins, Keys};
pub use listing::{Lister, Unsorted};
pub use probes::Probes;

use super::matrix::Matrix;
use super::tuning::Tuning;
use crate::engine::{Stop, Stopped};
use crate::simd::Simd;
use block::Block;
use probes::Survivors;
use summing::{Meeting, Summer};
use tables::{Offset, OpenSquares, Tables};

/// The placements of a colour's two arms.
#[derive(Clone, Copy)]
pub struct Arms<'a> {
    pub keys: &'a Keys,
    pub probes: &'a Probes,
    /// How many rows of the board the probes' first row is below the keys'.
    pub offset: i32,
}

/// The buffers of one worker.
#[derive(Default)]
pub struct PairCounter {
    tables: Box<Tables>,
    summer: Summer,
    /// For each depth of class from 1, the probes that its queens leave.
    filtered: Vec<Survivors>,
}

impl PairCounter {
    /// Adds the pairs that fit to the cells of `matrix` from `first_cell` on, and returns the
    /// look-ups made.
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        arms: Arms,
        tuning: &Tuning,
        matrix: &mut Matrix,
        first_cell: usize,
        stop: &Stop,
    ) -> Result<u64, Stopped> {
        let keys = arms.keys;
        let probes = arms.probes;
        let offset = Offset::of_rows(arms.offset);
        let mut lookups = 0;
        let mut next = 0;
        while let Some(class) = keys.classes.get(next) {
            let has_subclasses = class.end > next + 1;
            let taken = offset.seen_from_probes(class.taken);
            let survivors = if class.depth == 0 {
                &probes.all
            } else {
                if self.filtered.len() < class.depth {
                    self.filtered.resize_with(class.depth, Survivors::default);
                }
                let (above, own) = self.filtered.split_at_mut(class.depth - 1);
                let from = above.last().map_or(&probes.all, |above| &above.probes);
                probes.filter(simd, from, taken, has_subclasses, &mut own[0]);
                &own[0].probes
            };
            if survivors.len() == 0 {
                next = class.end;
                continue;
            }
            next += 1;
            let blocks = &keys.blocks[class.blocks.clone()];
            if blocks.is_empty() {
                continue;
            }
            let open = OpenSquares {
                rows: &probes.rows,
                offset,
                taken,
            };
            let len = survivors.len();
            let last_word = probes.path_words() - 1;
            let paths = [&survivors.path[0][..len], &survivors.path[last_word][..len]];
            for block in blocks {
                stop.check()?;
                let tables = &mut *self.tables;
                let ends = &survivors.ends[..];
                if block.is_narrow::<S>() {
                    fill::<S, 8>(simd, tables, block, &open);
                } else {
                    fill::<S, 16>(simd, tables, block, &open);
                }
                let meeting = Meeting {
                    tables,
                    block,
                    paths,
                    ends,
                };
                let groups = matrix.groups_from(first_cell);
                self.summer
                    .add(simd, &meeting, open.table_count(), tuning.full_byte, groups);
                lookups += len as u64;
            }
        }
        Ok(lookups)
    }
}

fn fill<S: Simd, const WIDTH: usize>(
    simd: S,
    tables: &mut Tables,
    block: &Block,
    open: &OpenSquares,
) {
    simd.enable(
        #[inline(always)]
        move || tables.fill::<S, WIDTH>(simd, block, open),
    );
}
