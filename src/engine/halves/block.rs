//! Counts the disjoint pairs between a block of up to 512 keys and any number of probes.
//!
//! The key is cut into slices. For each value of a slice, a table holds a 512-bit row: the keys of
//! the block that do not clash with it. A probe then costs one load and AND per slice, and one
//! population count. The idea is from Evgeny Kluev's N-Queens-Count-Sol.

use super::keys::{Keys, words_for};
use crate::board::low_bits;
use crate::simd::{MAX_LANES, Simd, Vector};
use std::ops::Range;

pub(super) const BLOCK: usize = 32 * ROW;

/// Words in a row. Bit `i` of word `w` stands for key `ROW * i + w` of the block.
const ROW: usize = MAX_LANES;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Row([u32; ROW]);

const EMPTY: Row = Row([0; ROW]);

/// Room for a row at any 16-bit offset, so that look-ups need no bounds check. Only the tables at
/// its start are ever written.
type Rows = [u32; (1 << 16) + ROW];

/// The last turn of the look-up loop sends its spare probes here.
const EMPTY_ROW: usize = (1 << 16) - ROW;

const MIN_SLICES: usize = 3;
const MAX_SLICES: usize = 11;
/// Tables are written this many bits' worth of rows at a time.
const UNROLLED_BITS: usize = 3;
/// The first slice must be as wide as an offset within a row.
const MIN_WIDTH: usize = 4;
/// Two tables this wide already fill half of the L1 cache.
const MAX_WIDTH: usize = 7;

/// 28 KB of tables: more would not stay in the L1 cache.
const MAX_ROWS: usize = 448;
/// Writing a row takes about as long as reading one this many times.
const ROW_COST: usize = 2;

/// Probes whose row offsets are worked out together, in vectors.
const CHUNK: usize = 128;
/// Probes per turn of the look-up loop.
const UNROLL: usize = 4;

/// For each slice, the offset of the row that each probe of a chunk selects.
type Offsets = [[u32; CHUNK + MAX_LANES]; MAX_SLICES];

#[repr(C, align(64))]
pub(super) struct Tables {
    offsets: Offsets,
    /// Holds [`Rows`] from its first cache line boundary.
    storage: Vec<u32>,
    /// For each bit, the keys that have it.
    having: [Row; 64],
}

impl Default for Tables {
    fn default() -> Tables {
        Tables {
            offsets: [[0; CHUNK + MAX_LANES]; MAX_SLICES],
            storage: vec![0; size_of::<Rows>() / 4 + ROW],
            having: [EMPTY; 64],
        }
    }
}

/// One slice of the key, and where its table is.
#[derive(Clone, Copy, Default)]
struct Slice {
    first_bit: usize,
    width: usize,
    table: usize,
}

/// Cuts `bits` bits into `count` slices of nearly equal width, the wider ones first, so that each
/// table starts at a multiple of its size.
fn slices(bits: usize, count: usize) -> [Slice; MAX_SLICES] {
    let (mut slices, mut first_bit, mut table) = ([Slice::default(); MAX_SLICES], 0, 0);
    for (index, slice) in slices[..count].iter_mut().enumerate() {
        let width = (bits / count + usize::from(index < bits % count)).max(MIN_WIDTH);
        *slice = Slice { first_bit, width, table };
        (first_bit, table) = (first_bit + width, table + (ROW << width));
    }
    slices
}

/// More slices make smaller tables but dearer look-ups.
fn cheapest_slice_count(bits: usize, probes: usize) -> usize {
    let rows = |count: usize| (count + bits % count) << (bits / count);
    let mut count = bits.div_ceil(MAX_WIDTH).max(MIN_SLICES);
    while count < MAX_SLICES.min(bits / MIN_WIDTH)
        && (rows(count) > MAX_ROWS || rows(count) * ROW_COST > rows(count + 1) * ROW_COST + probes)
    {
        count += 1;
    }
    count
}

impl Tables {
    /// The pairs of a key in `block` and a probe that share none of their lowest `bits` bits.
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        keys: &Keys,
        block: Range<usize>,
        probes: &Keys,
        bits: u32,
    ) -> u64 {
        let aligned = self.storage.as_ptr().align_offset(size_of::<Row>()).min(ROW);
        let rows: &mut Rows = self.storage[aligned..].first_chunk_mut().expect("a spare row was allocated");
        let count = cheapest_slice_count(bits as usize, probes.len);
        let slices = &slices(bits as usize, count)[..count];
        let having = &mut self.having;
        simd.enable(
            #[inline(always)]
            || {
                for word in 0..words_for(bits) {
                    transpose(
                        simd,
                        &keys.words[word][block.start..],
                        block.len(),
                        &mut having[32 * word..][..32],
                    );
                }
                // Bits past the end of the key hold leftovers, and clash with nothing.
                having[bits as usize..(bits as usize).max(MIN_SLICES * MIN_WIDTH)].fill(EMPTY);
                build(simd, having, block.len(), slices, rows);
            },
        );
        macro_rules! look_up_with {
            ($($count:literal)*) => {
                match count {
                    $($count => simd.enable(
                        #[inline(always)]
                        || look_up::<S, $count>(simd, rows, slices, probes, bits, &mut self.offsets),
                    ),)*
                    _ => unreachable!("from MIN_SLICES to MAX_SLICES"),
                }
            };
        }
        look_up_with!(3 4 5 6 7 8 9 10 11)
    }
}

/// Fills each slice's table, for a block of `len` keys.
#[inline(always)]
fn build<S: Simd>(simd: S, having: &[Row], len: usize, slices: &[Slice], rows: &mut Rows) {
    let mut present = EMPTY;
    for (word, keys) in present.0.iter_mut().enumerate() {
        *keys = low_bits((len + ROW - 1 - word) / ROW) as u32;
    }
    for slice in slices {
        let (low_bits, high_bits) = having[slice.first_bit..][..slice.width].split_at(UNROLLED_BITS);
        let (eights, _) =
            rows[slice.table..][..ROW << slice.width].as_chunks_mut::<{ ROW << UNROLLED_BITS }>();
        for at in (0..ROW).step_by(S::LANES) {
            let mut clashing = [simd.splat(0); 1 << UNROLLED_BITS];
            for value in 1..clashing.len() {
                let lowest = &low_bits[value.trailing_zeros() as usize];
                clashing[value] = clashing[value & (value - 1)].or(simd.load(&lowest.0, at));
            }
            let mut fitting = simd.load(&present.0, at);
            for high in 0..eights.len() {
                if high > 0 {
                    let lowest = &high_bits[high.trailing_zeros() as usize];
                    fitting = simd.load(&eights[high & (high - 1)], at).without(simd.load(&lowest.0, at));
                }
                for (value, clashing) in clashing.iter().enumerate() {
                    fitting.without(*clashing).store(&mut eights[high], value * ROW + at);
                }
            }
        }
    }
}

#[inline(always)]
fn look_up<S: Simd, const SLICES: usize>(
    simd: S,
    rows: &Rows,
    slices: &[Slice],
    probes: &Keys,
    bits: u32,
    offsets: &mut Offsets,
) -> u64 {
    assert!(probes.len <= u32::MAX as usize / BLOCK, "the sum must fit a lane");
    let mut sum = simd.splat(0);
    for start in (0..probes.len).step_by(CHUNK) {
        let len = CHUNK.min(probes.len - start);
        match words_for(bits) {
            1 => find_rows::<S, SLICES, 1>(simd, slices, probes, start..start + len, offsets),
            _ => find_rows::<S, SLICES, 2>(simd, slices, probes, start..start + len, offsets),
        }
        offsets[0][len..][..UNROLL].fill(EMPTY_ROW as u32);
        for turn in 0..len.div_ceil(UNROLL) {
            let mut tally = simd.splat(0);
            for probe in 0..UNROLL {
                for part in 0..ROW / S::LANES {
                    let mut fitting = simd.splat(u32::MAX);
                    for offsets in &offsets[..SLICES] {
                        let row = usize::from(offsets[turn * UNROLL + probe] as u16);
                        fitting = fitting.and(simd.load(rows, row + part * S::LANES));
                    }
                    tally = tally.tally(fitting);
                }
            }
            sum = sum.add(tally.widen_tally());
        }
    }
    let mut lanes = EMPTY;
    sum.store(&mut lanes.0, 0);
    lanes.0.iter().sum::<u32>().into()
}

/// Works out the offset of the row that each slice of each probe in `range` selects. Done here, a
/// vector at a time, this costs the look-up loop one instruction a slice in place of three.
#[inline(always)]
fn find_rows<S: Simd, const SLICES: usize, const WORDS: usize>(
    simd: S,
    slices: &[Slice],
    probes: &Keys,
    range: Range<usize>,
    offsets: &mut Offsets,
) {
    const ROW_BITS: usize = ROW.ilog2() as usize;
    let zero = simd.splat(0);
    let (mut windows, mut shifts, mut masks, mut tables) =
        ([0; SLICES], [zero; SLICES], [zero; SLICES], [zero; SLICES]);
    for (index, slice) in slices[..SLICES].iter().enumerate() {
        // Every slice, with the bits below it, lies within one of three overlapping words.
        let from = slice.first_bit.saturating_sub(ROW_BITS);
        windows[index] = if WORDS == 1 { 0 } else { (from / 16).min(2) };
        shifts[index] = simd.splat((from - 16 * windows[index]) as u32);
        masks[index] = simd.splat(((ROW << slice.width) - ROW) as u32);
        tables[index] = simd.splat(slice.table as u32);
    }
    let (lows, highs) = (&probes.words[0][range.start..], &probes.words[WORDS - 1][range.start..]);
    let mut at = 0;
    while at < range.len().min(CHUNK) {
        let (low, high, half) = (simd.load(lows, at), simd.load(highs, at), simd.splat(16));
        let words = [low, low.shr(half).or(high.shl(half)), high];
        for slice in 0..SLICES {
            let value = if slice == 0 {
                low.shl(simd.splat(ROW_BITS as u32))
            } else {
                words[windows[slice]].shr(shifts[slice])
            };
            value.and(masks[slice]).or(tables[slice]).store(&mut offsets[slice], at);
        }
        at += S::LANES;
    }
}

/// Transposes a 32 x 32 matrix of bits in each lane: from the first `len` of `words`, to one row
/// for each of their bits.
#[inline(always)]
fn transpose<S: Simd>(simd: S, words: &[u32], len: usize, rows: &mut [Row]) {
    #[inline(always)]
    fn swap_corners<S: Simd, const SIZE: usize>(simd: S, matrix: &mut [S::Vector; 32]) {
        let (size, low) = (simd.splat(SIZE as u32), simd.splat(u32::MAX / ((1 << SIZE) + 1)));
        for pair in 0..16 {
            let at = pair / SIZE * 2 * SIZE + pair % SIZE;
            let differing = matrix[at].shr(size).xor(matrix[at + SIZE]).and(low);
            matrix[at] = matrix[at].xor(differing.shl(size));
            matrix[at + SIZE] = matrix[at + SIZE].xor(differing);
        }
    }
    // Keys past `len` may be anything: they are never marked as present.
    let mut padded;
    let block: &[u32; BLOCK] = match words.first_chunk() {
        Some(block) => block,
        None => {
            padded = [0; BLOCK];
            padded[..len].copy_from_slice(&words[..len]);
            &padded
        }
    };
    for lane in (0..ROW).step_by(S::LANES) {
        let mut matrix = [simd.splat(0); 32];
        for (index, vector) in matrix.iter_mut().enumerate() {
            *vector = simd.load(block, index * ROW + lane);
        }
        swap_corners::<S, 16>(simd, &mut matrix);
        swap_corners::<S, 8>(simd, &mut matrix);
        swap_corners::<S, 4>(simd, &mut matrix);
        swap_corners::<S, 2>(simd, &mut matrix);
        swap_corners::<S, 1>(simd, &mut matrix);
        for (vector, row) in matrix.iter().zip(&mut *rows) {
            vector.store(&mut row.0, lane);
        }
    }
}
