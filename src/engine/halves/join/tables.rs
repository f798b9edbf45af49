//! The join's inner loop: counts the disjoint pairs of keys and probes, a vector of bits at a time.
//!
//! A key is cut into slices. For a group of eight keys and one slice, a table holds a byte for each
//! value of the slice: the keys that do not clash with it. The table fits a register, so one byte
//! shuffle looks up a whole chunk of probes; an AND over the slices leaves a bit for each pair that
//! fits. Tables by slice are from Evgeny Kluev's N-Queens-Count-Sol.

use crate::engine::halves::keys::{Keys, words_for};
use crate::simd::transpose::{swap_corners, transpose_bytes};
use crate::simd::{Beside, MAX_LANES, Simd, TALLY_ROOM, Vector};

/// Keys that share tables: one for each bit of a byte.
pub(super) const GROUP: usize = 8;

/// Probes that are looked up together: one for each byte of a vector.
pub(super) const fn chunk_len<S: Simd>() -> usize {
    4 * S::LANES
}

/// Groups whose tables are held at once, so that each load of probes serves both. Four would waste
/// as much on padding as they saved.
const MAX_GROUPS: usize = 2;
/// Registers that the look-up loop needs besides the tables.
const SPARE_REGISTERS: usize = 6;

/// Pairs of neighbouring bits in a word of a key.
const PAIRS_PER_WORD: usize = 16;

/// A slice's table is put together from those of its pairs of bits, which have four entries. This
/// holds one of them for each pair in a key, and each of a vector of groups. Entry 0 always has
/// every key, so the pairs past the end of the key change nothing.
pub(super) struct Tables(Box<[[u32; MAX_LANES]; 3 * PAIRS_PER_WORD]>);

impl Default for Tables {
    fn default() -> Tables {
        Tables(Box::new([[u32::MAX; MAX_LANES]; 3 * PAIRS_PER_WORD]))
    }
}

/// Compiles the look-up loop for each of these numbers of slices.
macro_rules! for_slice_counts {
    ($($count:literal)*) => {
        /// The slices that a key of `bits` bits is cut into.
        pub(super) fn slice_count<S: Simd>(bits: u32) -> usize {
            let enough = |count: &usize| count * S::SLICE_BITS >= bits as usize;
            [$($count),*].into_iter().find(enough).expect("a key has at most 64 bits")
        }

        impl Tables {
            /// Looks up the chunks at each of `positions` in `sliced`, in the tables of every group of
            /// `keys`. Returns the pairs that fit, padding included, and the look-ups made.
            pub fn count<S: Simd>(&mut self, simd: S, keys: &Keys, sliced: &[u32], positions: &[u32]) -> (u64, u64) {
                match slice_count::<S>(keys.bits) {
                    $($count => simd.enable(
                        #[inline(always)]
                        || self.look_up::<S, $count>(simd, keys, sliced, positions),
                    ),)*
                    _ => unreachable!("slice_count gives one of these"),
                }
            }
        }
    };
}
for_slice_counts!(3 4 5 6 7 8 9 10 12 16);

/// For the second and third pair of bits in a slice: byte `v` holds that pair of `v`.
static PAIR_OF_VALUE: [[u32; MAX_LANES]; 2] = {
    let mut pairs = [[0; MAX_LANES]; 2];
    let mut lane = 0;
    while lane < MAX_LANES {
        pairs[0][lane] = lane as u32 % 4 * 0x0101_0101;
        pairs[1][lane] = lane as u32 / 4 * 0x0101_0101;
        lane += 1;
    }
    pairs
};

impl Tables {
    #[inline(always)]
    fn look_up<S: Simd, const SLICES: usize>(
        &mut self,
        simd: S,
        keys: &Keys,
        sliced: &[u32],
        positions: &[u32],
    ) -> (u64, u64) {
        let sum_per_chunk = GROUP * S::LANES * chunk_len::<S>();
        assert!(positions.len() <= u32::MAX as usize / sum_per_chunk, "the sum must fit a lane");
        let at_once = if MAX_GROUPS * SLICES + SPARE_REGISTERS <= S::REGISTERS { MAX_GROUPS } else { 1 };
        let groups = keys.len.div_ceil(GROUP).next_multiple_of(at_once);
        let (zero, mut pairs) = (simd.splat(0), 0);
        for first in (0..groups).step_by(S::LANES) {
            for word in 0..words_for(keys.bits) {
                self.fill(simd, &keys.words[word][first * GROUP..], word);
            }
            let mut sum = zero;
            for lane in (0..S::LANES.min(groups - first)).step_by(at_once) {
                let mut tables = [[zero; SLICES]; MAX_GROUPS];
                for (group, tables) in tables[..at_once].iter_mut().enumerate() {
                    for (slice, table) in tables.iter_mut().enumerate() {
                        *table = self.of_slice(simd, slice, lane + group);
                    }
                }
                for positions in positions.chunks(TALLY_ROOM) {
                    sum = sum.add(count_fitting(simd, &tables[..at_once], sliced, positions));
                }
            }
            let mut lanes = [0; MAX_LANES];
            sum.store(&mut lanes, 0);
            pairs += u64::from(lanes.iter().sum::<u32>());
        }
        (pairs, groups as u64 * positions.len() as u64)
    }

    /// The table of one slice, for the group in `lane`.
    #[inline(always)]
    fn of_slice<S: Simd>(&self, simd: S, slice: usize, lane: usize) -> S::Vector {
        let pairs = &self.0[slice * S::SLICE_BITS / 2..][..S::SLICE_BITS / 2];
        // Repeating the first pair's table already puts its entries in their places.
        let mut table = simd.splat(pairs[0][lane]);
        for (pair, values) in pairs[1..].iter().beside(&PAIR_OF_VALUE) {
            table = table.and(simd.splat(pair[lane]).look_up(simd.load(values, 0)));
        }
        table
    }

    /// Fills the tables of the pairs of bits in one `word` of the first vector of groups of `keys`.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, keys: &[u32], word: usize) {
        let (keys, all) = (&keys[..GROUP * S::LANES], simd.splat(u32::MAX));
        let mut rows = [all; GROUP];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = simd.load(keys, index * S::LANES).xor(all);
        }
        // Deal the keys out, so that each lane holds one group.
        for _ in 0..GROUP.ilog2() {
            let dealt = rows;
            for pair in 0..GROUP / 2 {
                [rows[pair], rows[pair + GROUP / 2]] = dealt[2 * pair].unzip(dealt[2 * pair + 1]);
            }
        }
        // After this, byte `b` of row `r` holds the keys of the group that lack bit `8 * b + r`.
        swap_corners(simd, &mut rows, 4, 4);
        swap_corners(simd, &mut rows, 2, 2);
        swap_corners(simd, &mut rows, 1, 1);
        let tables = &mut self.0[word * PAIRS_PER_WORD..][..PAIRS_PER_WORD];
        for pair in 0..GROUP / 2 {
            let (low, high) = (rows[2 * pair], rows[2 * pair + 1]);
            for (byte, table) in
                transpose_bytes(simd, [all, low, high, low.and(high)]).into_iter().enumerate()
            {
                table.store(&mut tables[4 * byte + pair], 0);
            }
        }
    }
}

/// Lanes that add up to the pairs that fit, of a key in `groups` and a probe in one of the chunks.
#[inline(always)]
fn count_fitting<S: Simd, const SLICES: usize>(
    simd: S,
    groups: &[[S::Vector; SLICES]],
    sliced: &[u32],
    positions: &[u32],
) -> S::Vector {
    let mut tallies = [simd.splat(0); MAX_GROUPS];
    for &position in positions {
        let chunk = &sliced[position as usize..position as usize + SLICES * S::LANES];
        for (tally, tables) in tallies.iter_mut().beside(groups) {
            let mut fitting = simd.splat(u32::MAX);
            for (slice, table) in tables.iter().enumerate() {
                fitting = fitting.and(table.look_up(simd.load(chunk, slice * S::LANES)));
            }
            *tally = tally.tally(fitting);
        }
    }
    let [first, second] = tallies;
    first.widen_tally().add(second.widen_tally())
}
