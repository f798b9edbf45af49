//! For each two rows of a probe, and each two columns there: the keys of a block that neither of
//! those queens attacks.

use super::block::{Bits, Block, MAX_VECTORS, NO_DIAGONAL};
use crate::board::ones;
use crate::engine::kernel::Row;
use crate::engine::parity::join::arm::{Diagonals, MAX_LINES};
use crate::simd::{Beside, Simd, Vector};
use bytemuck::Zeroable;

const MAX_TABLES: usize = 6;
const COLUMNS: usize = MAX_LINES as usize;

/// What to add to the number of a probe's diagonal to get the keys' number for it, each way.
#[derive(Clone, Copy)]
pub struct Offset(Diagonals<i32>);

impl Offset {
    /// For probes that start an odd number of `rows` below the keys, and one column to their right.
    pub fn of_rows(rows: i32) -> Offset {
        Offset(Diagonals {
            sums: (1 + rows) / 2,
            differences: (1 - rows) / 2,
        })
    }

    pub fn seen_from_probes(self, diagonals: Diagonals) -> Diagonals {
        let moved = |mask: u32, by: i32| (u64::from(mask) << 16 >> (16 + by)) as u32;
        Diagonals {
            sums: moved(diagonals.sums, self.0.sums),
            differences: moved(diagonals.differences, self.0.differences),
        }
    }

    /// The keys' numbers for the two diagonals of a probe's square.
    #[inline(always)]
    fn seen_from_keys(self, row: u32, column: u32) -> Diagonals<usize> {
        let sum = (row + column).wrapping_add_signed(self.0.sums);
        let difference = (column + MAX_LINES - 1 - row).wrapping_add_signed(self.0.differences);
        Diagonals {
            sums: (sum as usize).min(NO_DIAGONAL),
            differences: (difference as usize).min(NO_DIAGONAL),
        }
    }
}

/// Where the probes of a class can have their queens.
#[derive(Clone, Copy)]
pub struct OpenSquares<'a> {
    pub rows: &'a [Row],
    pub offset: Offset,
    /// The diagonals of the class's queens, as the probes number them.
    pub taken: Diagonals,
}

impl OpenSquares<'_> {
    /// One for each two rows, and one even for none.
    pub fn table_count(&self) -> usize {
        self.rows.len().div_ceil(2).max(1)
    }

    #[inline(always)]
    fn columns(&self, row: Row) -> impl Iterator<Item = usize> + Clone {
        ones((row.allowed & !self.taken.columns_in(row.number)).into())
            .map(|column| column % COLUMNS)
    }

    /// The keys of `block` that a queen on this square leaves alone.
    #[inline(always)]
    fn spared<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        block: &Block,
        row: Row,
        column: u32,
    ) -> Keys<S> {
        let through = self.offset.seen_from_keys(row.number, column);
        let mut keys = [simd.splat(0); MAX_VECTORS];
        for (vector, keys) in keys[..WIDTH / S::LANES].iter_mut().enumerate() {
            let lane = vector * S::LANES;
            *keys = simd
                .load(&block.free.sums[through.sums].0, lane)
                .and(simd.load(&block.free.differences[through.differences].0, lane));
        }
        keys
    }
}

type Keys<S> = [<S as Simd>::Vector; MAX_VECTORS];

/// By the column in the second row, and then that in the first.
type Table = [[Bits; COLUMNS]; COLUMNS];

pub struct Tables {
    tables: [Table; MAX_TABLES],
    /// While a table is filled, the keys that each square of its first row leaves alone.
    firsts: [Bits; COLUMNS],
}

impl Default for Tables {
    fn default() -> Tables {
        Tables {
            tables: Zeroable::zeroed(),
            firsts: Zeroable::zeroed(),
        }
    }
}

impl Tables {
    /// Writes every entry that a probe on `open` squares can ask for.
    ///
    /// The place of each entry comes from a mask in a register, not from a list: some CPUs hold up
    /// every load until the addresses of all earlier stores are known.
    #[inline(always)]
    pub fn fill<S: Simd, const WIDTH: usize>(
        &mut self,
        simd: S,
        block: &Block,
        &open: &OpenSquares,
    ) {
        // For probes that have no queens.
        self.tables[0][0][0] = block.free.sums[NO_DIAGONAL];
        for (rows, table) in open.rows.chunks(2).beside(&mut self.tables) {
            let first_columns = open.columns(rows[0]);
            let firsts = if rows.len() == 1 {
                &mut table[0]
            } else {
                &mut self.firsts
            };
            for column in first_columns.clone() {
                let keys = open.spared::<S, WIDTH>(simd, block, rows[0], column as u32);
                for (vector, keys) in keys[..WIDTH / S::LANES].iter().enumerate() {
                    keys.store(&mut firsts[column].0, vector * S::LANES);
                }
            }
            let Some(&second_row) = rows.get(1) else {
                break;
            };
            // Two queens in one column get an entry too: loops of one length are quicker.
            for second in open.columns(second_row) {
                let keys = open.spared::<S, WIDTH>(simd, block, second_row, second as u32);
                for first in first_columns.clone() {
                    for (vector, keys) in keys[..WIDTH / S::LANES].iter().enumerate() {
                        let lane = vector * S::LANES;
                        keys.and(simd.load(&self.firsts[first].0, lane))
                            .store(&mut table[second][first].0, lane);
                    }
                }
            }
        }
    }

    /// The keys that a probe with this `path` fits, in the lanes from `lane` on.
    #[inline(always)]
    pub fn look_up<S: Simd, const TABLES: usize>(
        &self,
        simd: S,
        path: [u32; 2],
        lane: usize,
    ) -> S::Vector {
        let mut fits = simd.splat(u32::MAX);
        for table in 0..TABLES {
            let index = path[table / 4].to_le_bytes()[table % 4];
            let entries: &[Bits; COLUMNS * COLUMNS] = bytemuck::cast_ref(&self.tables[table]);
            fits = fits.and(simd.load(&entries[usize::from(index)].0, lane));
        }
        fits
    }
}
