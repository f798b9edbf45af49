//! Counts a very crowded colour by backtracking, in all sets of columns at once.
//!
//! Its arms have tens of millions of pairs in a cell, of which a dozen fit. The kernel finds those
//! with a few hundred placements. It cannot skip the sets that a tile leaves out, so this pays only
//! for a tile that has a good share of them.

use super::matrix::{BATCH, Matrix, Places};
use crate::board::{Partial, low_bits, reversed};
use crate::engine::kernel::Kernel;
use crate::engine::parity::cell::{ByParity, ColumnMask, Squares};
use crate::engine::{Stop, Stopped};
use crate::simd::Simd;

pub struct Crowded {
    places: Places,
    /// Of the masks' reversals, if mirroring the board keeps every count.
    mirrored: Option<Places>,
}

impl Crowded {
    /// For one colour's `masks` of even and of odd columns.
    pub fn new(squares: &Squares, masks: &ByParity<Vec<ColumnMask>>) -> Crowded {
        let columns = squares.columns();
        let reversals = |parity| {
            let length = columns.mask(parity).len();
            masks[parity]
                .iter()
                .map(|mask| ColumnMask::new(reversed(mask.bits(), length)))
                .collect()
        };
        let mirrored = squares
            .mirroring_keeps_colours()
            .then(|| Places::new(columns, &ByParity::from_fn(reversals)));
        Crowded {
            places: Places::new(columns, masks),
            mirrored,
        }
    }

    /// Adds the ways to fill the rows of `board` to their cells, and returns the queens placed.
    pub fn count<S: Simd>(
        &self,
        simd: S,
        mut board: Partial,
        kernel: &mut Kernel,
        matrix: &mut Matrix,
        stop: &Stop,
    ) -> Result<u64, Stopped> {
        let columns = board.columns as u32;
        let mut search = |board: &Partial, images: &[&Places]| {
            let add = |leftovers: &[u32]| {
                simd.enable(
                    #[inline(always)]
                    || {
                        for leftovers in leftovers.chunks(BATCH) {
                            for places in images {
                                matrix.add_ones(&places.of(columns, leftovers)[..leftovers.len()]);
                            }
                        }
                    },
                );
            };
            kernel
                .leftovers(simd, board, &[columns.into()], stop, add)
                .map(|()| kernel.placements)
        };
        let (Some(mirrored), Some(top)) = (&self.mirrored, board.first_row()) else {
            return search(&board, &[&self.places]);
        };
        // A top queen left of the middle stands for its mirror image too.
        let open = board.open[top];
        let middle = columns.count_ones() as usize / 2;
        board.open[top] = open & low_bits(middle);
        let placements = search(&board, &[&self.places, mirrored])?;
        board.open[top] = open & 1 << middle;
        Ok(placements + search(&board, &[&self.places])?)
    }
}
