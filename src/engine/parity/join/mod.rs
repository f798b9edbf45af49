//! Counts one colour's placements, for one set of rows and many sets of columns.
//!
//! The placements of its arm in even columns are *keys*, and those in odd columns *probes*. A cell's
//! count is the number of pairs from its two bins that have no diagonal in common.
//!
//! 1. Keys whose first queens are the same form a *class* (`keys`). The probes that those queens
//!    attack are filtered out once for the class (`probes`); each queen spares about 62% of them.
//! 2. The keys of a class lie on their side, 512 to a *block*, with a bit for each (`blocks`). For
//!    every two rows of a probe, a table gives the keys that its queens there leave alone
//!    (`tables`). So a few loads and ANDs test a probe against the whole block.
//! 3. The bits that remain are added to their cells, by one of two [`Method`]s.

mod blocks;
mod budget;
mod keys;
mod picking;
mod probes;
mod summing;
mod tables;
#[cfg(test)]
mod tests;

pub(super) use budget::Budget;
pub(super) use keys::Keys;
pub(super) use probes::Probes;

use super::matrix::Matrix;
use crate::engine::{Stop, Stopped};
use crate::simd::{MAX_LANES, Simd};
use blocks::Block;
use picking::Picker;
use probes::Survivors;
use tables::{Offset, Tables};

/// A probe names its bin in a byte.
pub(super) const MAX_PROBE_BINS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Each byte of a block holds keys of one bin, and its bits are counted in bulk (`summing`).
    /// Classes must stay large enough to fill those bytes.
    Summing,
    /// Keys are packed whatever their bins, and each pair that fits is picked out (`picking`). That
    /// allows far finer classes, and wins when few pairs fit.
    Picking,
}

/// Where the join changes method. None of it changes a count; tests move it to reach every path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// A colour with this many queens or more is crowded enough for picking.
    pub picking_from: u32,
    /// A class is divided if its parts would have this many keys on average...
    pub least_class: f32,
    /// ...and, when summing, this many in each bin.
    pub least_bin: f32,
    /// Sums of a byte with one of these bits are counted again.
    pub full_byte: u8,
    /// A cell that reaches this is counted again.
    pub full_cell: u16,
}

impl Tuning {
    /// For a board with this many `rows` to fill.
    pub fn new(rows: usize) -> Tuning {
        Tuning {
            picking_from: (rows as u32 + 6).div_ceil(2).max(17),
            least_class: 200.0,
            least_bin: 6.0,
            full_byte: 0x80,
            full_cell: u16::MAX,
        }
    }

    pub fn method(&self, queens: u32) -> Method {
        if queens >= self.picking_from { Method::Picking } else { Method::Summing }
    }
}

/// The buffers of one worker.
#[derive(Default)]
pub(super) struct Join {
    tables: Tables,
    picker: Picker,
    /// For each depth of class from 1, the probes that its queens leave.
    filtered: Vec<Survivors>,
}

impl Join {
    /// Adds the pairs that fit to `matrix`, and returns the look-ups made. The probes' first row
    /// is `offset` rows of the board below the keys'.
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        (keys, probes): (&Keys, &Probes),
        offset: i32,
        tuning: &Tuning,
        matrix: &mut Matrix,
        stop: &Stop,
    ) -> Result<u64, Stopped> {
        let offset = Offset::of_rows(offset);
        let (mut lookups, mut next) = (0, 0);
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
                probes.filter(simd, above.last().unwrap_or(&probes.all), taken, has_subclasses, &mut own[0]);
                &own[0]
            };
            if survivors.len == 0 {
                next = class.end;
                continue;
            }
            let blocks = &keys.blocks[class.blocks.clone()];
            if !blocks.is_empty() {
                self.tables.prepare(&probes.rows, offset, taken);
            }
            for block in blocks {
                stop.check()?;
                meet(
                    simd,
                    block,
                    (probes, survivors),
                    (&mut self.tables, &mut self.picker),
                    tuning.full_byte,
                    matrix,
                );
                lookups += survivors.len as u64;
            }
            next += 1;
        }
        Ok(lookups)
    }
}

/// A block, its tables, and the probes to look up in them.
#[derive(Clone, Copy)]
struct Meeting<'a> {
    tables: &'a Tables,
    block: &'a Block,
    survivors: &'a Survivors,
}

/// Picks the loops that are compiled for this method, number of tables and width of block.
fn meet<S: Simd>(
    simd: S,
    block: &Block,
    (probes, survivors): (&Probes, &Survivors),
    (tables, picker): (&mut Tables, &mut Picker),
    full_byte: u8,
    matrix: &mut Matrix,
) {
    macro_rules! meet {
        ($tables:literal, $width:literal) => {{
            simd.enable(
                #[inline(always)]
                || tables.fill::<S, $tables, $width>(simd, block),
            );
            let meeting = Meeting { tables, block, survivors };
            match probes.method {
                Method::Summing => simd.enable(
                    #[inline(always)]
                    move || summing::add::<S, $tables, $width>(simd, meeting, full_byte, matrix),
                ),
                Method::Picking => simd.enable(
                    #[inline(always)]
                    move || picker.add::<S, $tables, $width>(simd, meeting, matrix),
                ),
            }
        }};
        ($tables:literal) => {
            if const { S::LANES < MAX_LANES } && block.is_narrow::<S>() {
                meet!($tables, 8)
            } else {
                meet!($tables, 16)
            }
        };
    }
    match probes.table_count() {
        1 => meet!(1),
        2 => meet!(2),
        3 => meet!(3),
        4 => meet!(4),
        5 => meet!(5),
        6 => meet!(6),
        _ => unreachable!("no board has room for an arm of more than twelve queens"),
    }
}
