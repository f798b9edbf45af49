//! For each two rows of a probe, and each two columns there: the keys of a block that neither of
//! those queens attacks.

use super::blocks::{Bits, Block, MAX_VECTORS, NO_DIAGONAL};
use crate::board::ones;
use crate::engine::kernel::Row;
use crate::engine::parity::arm::{Diagonals, MAX_LINES, attacked_columns};
use crate::simd::{Simd, Vector};

const MAX_TABLES: usize = 6;

/// What to add to the number of a probe's diagonal to get the keys' number for it, each way.
#[derive(Clone, Copy)]
pub(super) struct Offset([i32; 2]);

impl Offset {
    /// For probes that start an odd number of `rows` below the keys, and one column to their right.
    pub fn of_rows(rows: i32) -> Offset {
        Offset([(1 + rows) / 2, (1 - rows) / 2])
    }

    pub fn seen_from_probes(self, diagonals: Diagonals) -> Diagonals {
        let moved =
            |direction: usize| (u64::from(diagonals[direction]) << 16 >> (16 + self.0[direction])) as u32;
        [moved(0), moved(1)]
    }

    #[inline(always)]
    fn seen_from_keys(self, direction: usize, diagonal: u32) -> usize {
        (diagonal.wrapping_add_signed(self.0[direction]) as usize).min(NO_DIAGONAL)
    }
}

/// The squares of one row where a probe of the current class can have its queen.
#[derive(Clone, Copy, Default)]
struct OpenSquares {
    /// The column of each, and the keys' numbers for its sum and its difference.
    squares: [[u8; 4]; MAX_LINES as usize],
    len: usize,
}

impl OpenSquares {
    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = &[u8; 4]> {
        self.squares[..self.len].iter()
    }
}

pub(super) struct Tables {
    /// An index has the first row's column in its low four bits, and the second's above.
    entries: Box<[[Bits; 256]; MAX_TABLES]>,
    open: [OpenSquares; 2 * MAX_TABLES],
    rows: usize,
}

impl Default for Tables {
    fn default() -> Tables {
        Tables { entries: bytemuck::zeroed_box(), open: Default::default(), rows: 0 }
    }
}

impl Tables {
    /// Gets ready for the blocks of a class, whose probes are on none of the diagonals `taken`.
    pub fn prepare(&mut self, rows: &[Row], offset: Offset, taken: Diagonals) {
        self.rows = rows.len();
        for (open, &Row { number, allowed }) in self.open.iter_mut().zip(rows) {
            let columns = allowed & !attacked_columns(number, taken);
            open.len = columns.count_ones() as usize;
            for (square, column) in open.squares.iter_mut().zip(ones(columns.into())) {
                let sum = offset.seen_from_keys(0, number + column as u32);
                let difference = offset.seen_from_keys(1, column as u32 + MAX_LINES - 1 - number);
                *square = [column as u8, sum as u8, difference as u8, 0];
            }
        }
    }

    /// Writes every entry that those probes can ask for.
    #[inline(always)]
    pub fn fill<S: Simd, const TABLES: usize, const WIDTH: usize>(&mut self, simd: S, block: &Block) {
        let vectors = WIDTH / S::LANES;
        let spared = |&[_, sum, difference, _]: &[u8; 4], vector: usize| {
            let free = [&block.free[0][usize::from(sum) % 32], &block.free[1][usize::from(difference) % 32]];
            simd.load(&free[0].0, vector * S::LANES).and(simd.load(&free[1].0, vector * S::LANES))
        };
        let mut firsts = [[simd.splat(0); MAX_VECTORS]; MAX_LINES as usize];
        for (index, table) in self.entries[..TABLES].iter_mut().enumerate() {
            let [first, second] = [&self.open[2 * index], &self.open[2 * index + 1]];
            if self.rows == 0 {
                table[0] = block.free[0][NO_DIAGONAL];
            } else if self.rows == 2 * index + 1 {
                for square in first.iter() {
                    for vector in 0..vectors {
                        spared(square, vector).store(&mut table[usize::from(square[0])].0, vector * S::LANES);
                    }
                }
            } else {
                for (square, keys) in first.iter().zip(&mut firsts) {
                    for (vector, keys) in keys[..vectors].iter_mut().enumerate() {
                        *keys = spared(square, vector);
                    }
                }
                // Two queens in one column get an entry too: loops of one length are quicker.
                for square in second.iter() {
                    let mut seconds = firsts[0];
                    for (vector, keys) in seconds[..vectors].iter_mut().enumerate() {
                        *keys = spared(square, vector);
                    }
                    let entries = &mut table.as_chunks_mut::<16>().0[usize::from(square[0]) % 16];
                    for (square, firsts) in first.iter().zip(&firsts) {
                        let entry = &mut entries[usize::from(square[0]) % 16].0;
                        for vector in 0..vectors {
                            firsts[vector].and(seconds[vector]).store(entry, vector * S::LANES);
                        }
                    }
                }
            }
        }
    }

    /// The keys that a probe with this `code` fits, in the lanes from `lane` on.
    #[inline(always)]
    pub fn look_up<S: Simd, const TABLES: usize>(&self, simd: S, code: [u32; 2], lane: usize) -> S::Vector {
        let mut fits = simd.load(&self.entries[0][usize::from(byte_of(code, 0))].0, lane);
        for table in 1..TABLES {
            fits = fits.and(simd.load(&self.entries[table][usize::from(byte_of(code, table))].0, lane));
        }
        fits
    }
}

#[inline(always)]
pub(super) fn byte_of(code: [u32; 2], byte: usize) -> u8 {
    (code[byte / 4] >> (8 * (byte % 4))) as u8
}
