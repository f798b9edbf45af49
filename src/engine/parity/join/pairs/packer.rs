//! Makes the keys of a class from its tails, and packs them into blocks.

use super::block::{BLOCK_KEYS, Bits, Blocks, NARROW_KEYS, NIBBLE, key_at};
use super::budget::Budget;
use super::tails::Tails;
use crate::engine::Abandoned;
use crate::engine::parity::join::arm::{COLUMNS, Diagonals, MAX_LINES};
use crate::simd::transpose::transpose_bits;
use crate::simd::{Beside, MAX_LANES, Simd, Vector};

/// On every sum, so that no probe fits it.
const PADDING: u32 = u32::MAX;

pub struct Packer<'a, S> {
    pub blocks: Blocks,
    simd: S,
    tails: &'a Tails,
    budget: &'a Budget,
    /// The keys that wait for a block, one array per field, with room to spare.
    sums: Vec<u32>,
    differences: Vec<u32>,
    bins: Vec<u32>,
    /// How many those are.
    pub waiting: usize,
    moves: Vec<Move>,
}

/// The lanes to keep of a vector of tails, and where they go.
#[derive(Clone, Copy, Default)]
struct Move {
    from: u32,
    kept: u32,
    to: u32,
    bin: u32,
}

impl<'a, S: Simd> Packer<'a, S> {
    pub fn new(simd: S, tails: &'a Tails, budget: &'a Budget) -> Self {
        Packer {
            blocks: Vec::new(),
            simd,
            tails,
            budget,
            sums: Vec::new(),
            differences: Vec::new(),
            bins: Vec::new(),
            waiting: 0,
            moves: Vec::new(),
        }
    }

    /// Adds a key for each of the tails of `sets` that is on none of the diagonals `taken`.
    pub fn add_keys(&mut self, taken: Diagonals, sets: &[u32]) {
        let tails = self.tails;
        let room = self.waiting + tails.placements.len() + NIBBLE * sets.len() + BLOCK_KEYS;
        if self.sums.len() < room {
            self.sums.resize(room, 0);
            self.differences.resize(room, 0);
            self.bins.resize(room, 0);
        }
        let most_moves = tails.placements.len() / S::LANES + tails.placements.ends.len();
        self.moves.resize(most_moves, Move::default());

        // Slices of one length let the compiler test each bound once.
        let sums = &mut self.sums[..room];
        let differences = &mut self.differences[..room];
        let bins = &mut self.bins[..room];
        let tail_sums = &tails.placements.diagonals.sums[..];
        let tail_differences = &tails.placements.diagonals.differences[..tail_sums.len()];
        let moves = &mut self.moves[..];
        let simd = self.simd;
        let mut len = self.waiting;
        self.waiting = simd.enable(
            #[inline(always)]
            move || {
                let taken_sums = simd.splat(taken.sums);
                let taken_differences = simd.splat(taken.differences);
                // All tests come first, as some CPUs hold up every load until the addresses of all
                // earlier stores are known.
                let mut move_count = 0;
                for set in sets {
                    let span = tails.spans[(set & COLUMNS) as usize];
                    let mut from = span.start;
                    while from < span.end {
                        let on_a_sum = simd.load(tail_sums, from as usize).and(taken_sums);
                        let on_a_difference = simd
                            .load(tail_differences, from as usize)
                            .and(taken_differences);
                        let in_span = (1 << (span.end - from).min(S::LANES as u32)) - 1;
                        let kept = on_a_sum.or(on_a_difference).zero_lanes() & in_span;
                        moves[move_count] = Move {
                            from,
                            kept,
                            to: len as u32,
                            bin: set >> MAX_LINES,
                        };
                        move_count += 1;
                        len += kept.count_ones() as usize;
                        from += S::LANES as u32;
                    }
                    // A nibble holds keys of only one bin.
                    len = len.next_multiple_of(NIBBLE);
                }
                for &step in &moves[..move_count] {
                    let to = step.to as usize;
                    let their_sums = simd.load(tail_sums, step.from as usize);
                    let their_differences = simd.load(tail_differences, step.from as usize);
                    their_sums.pack(step.kept).or(taken_sums).store(sums, to);
                    their_differences
                        .pack(step.kept)
                        .or(taken_differences)
                        .store(differences, to);
                    simd.splat(step.bin).store(bins, to);
                    simd.splat(PADDING)
                        .store(sums, to + step.kept.count_ones() as usize);
                }
                len
            },
        );
    }

    /// Moves the waiting keys from `first` on into blocks. Those that would have a block, or half
    /// of one, to themselves go on waiting if they are fewer than `least_remainder`.
    pub fn pack(&mut self, first: usize, least_remainder: usize) -> Result<(), Abandoned> {
        let remainder = (self.waiting - first) % NARROW_KEYS;
        let left = if remainder < least_remainder {
            first + remainder
        } else {
            first
        };
        if left == self.waiting {
            return Ok(());
        }
        self.sums[self.waiting..][..BLOCK_KEYS].fill(PADDING);
        for start in (left..self.waiting).step_by(BLOCK_KEYS) {
            self.add_block(start)?;
        }
        self.waiting = left;
        Ok(())
    }

    fn add_block(&mut self, start: usize) -> Result<(), Abandoned> {
        let mut block = self.budget.block()?;
        block.len = (self.waiting - start).min(BLOCK_KEYS);
        let lanes = if block.is_narrow::<S>() {
            MAX_LANES / 2
        } else {
            MAX_LANES
        };
        let simd = self.simd;
        let sums = &self.sums[start..][..BLOCK_KEYS];
        let differences = &self.differences[start..][..BLOCK_KEYS];
        let bins = &self.bins[start..][..BLOCK_KEYS];
        simd.enable(
            #[inline(always)]
            || {
                turn(simd, sums, lanes, &mut block.free.sums);
                turn(simd, differences, lanes, &mut block.free.differences);
                for (bin, bins) in block.bins.iter_mut().beside(bins.as_chunks::<NIBBLE>().0) {
                    *bin = bins[0] as u16;
                }
            },
        );
        self.blocks.push(block);
        Ok(())
    }
}

/// From the masks of a block's `keys` in one direction, writes for each diagonal the keys that
/// leave it `free`, in so many `lanes`.
#[inline(always)]
fn turn<S: Simd>(simd: S, keys: &[u32], lanes: usize, free: &mut [Bits; 32]) {
    let all = simd.splat(u32::MAX);
    for lane in (0..lanes).step_by(S::LANES) {
        let mut rows = [all; 32];
        for (nibble, rows) in rows.as_chunks_mut().0.iter_mut().enumerate() {
            let first = key_at::<S>(lane, NIBBLE * nibble);
            *rows = deal(simd, &keys[first..][..NIBBLE * S::LANES]);
        }
        transpose_bits(simd, &mut rows);
        for (free, row) in free.iter_mut().beside(rows) {
            row.xor(all).store(&mut free.0, lane);
        }
    }
}

/// Deals four vectors' worth of `keys` out to four vectors, one to each in turn.
#[inline(always)]
fn deal<S: Simd>(simd: S, keys: &[u32]) -> [S::Vector; NIBBLE] {
    let [even_low, odd_low] = simd.load(keys, 0).unzip(simd.load(keys, S::LANES));
    let [even_high, odd_high] = simd
        .load(keys, 2 * S::LANES)
        .unzip(simd.load(keys, 3 * S::LANES));
    let [first, third] = even_low.unzip(even_high);
    let [second, fourth] = odd_low.unzip(odd_high);
    [first, second, third, fourth]
}
