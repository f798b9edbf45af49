//! Lays keys on their side, so that one vector operation tests hundreds of them.

use super::Budget;
use super::tails::Tails;
use crate::engine::parity::Abandoned;
use crate::engine::parity::arm::{COLUMNS, Diagonals, MAX_LINES};
use crate::simd::transpose::transpose_bits;
use crate::simd::{Beside, CacheLine, MAX_LANES, Simd, Vector};
use bytemuck::Zeroable;

pub(super) const BLOCK_KEYS: usize = 32 * MAX_LANES;
/// A block with no more keys than this leaves its upper lanes out.
pub(super) const NARROW_KEYS: usize = BLOCK_KEYS / 2;
/// The keys in a nibble.
pub(super) const NIBBLE: usize = 4;

/// The most vectors across a block.
pub(super) const MAX_VECTORS: usize = 4;

/// One bit for each key of a block.
pub(super) type Bits = CacheLine<[u32; MAX_LANES]>;

/// No key is on this diagonal, and padding is on every sum.
pub(super) const NO_DIAGONAL: usize = 31;

pub(in crate::engine::parity) struct Block {
    /// For each sum, and each difference, the keys that have no queen on it.
    pub(super) free: [[Bits; 32]; 2],
    /// The keys, padding between bins included.
    pub(super) len: usize,
    /// The bin of each nibble's worth of keys.
    pub(super) bins: [u16; BLOCK_KEYS / NIBBLE],
}

impl Block {
    pub(super) fn blank() -> Box<Block> {
        Box::new(Block {
            free: Zeroable::zeroed(),
            len: 0,
            bins: Zeroable::zeroed(),
        })
    }

    #[inline(always)]
    pub(super) fn is_narrow<S: Simd>(&self) -> bool {
        S::LANES < MAX_LANES && self.len <= NARROW_KEYS
    }
}

/// Which key of a block has this bit. Keys go four at a time across the lanes of a vector, and
/// fill one vector before the next.
#[inline(always)]
pub(super) const fn key_at<S: Simd>(lane: usize, bit: usize) -> usize {
    let vector = lane / S::LANES;
    let lane = lane % S::LANES;
    32 * S::LANES * vector + NIBBLE * (S::LANES * (bit / NIBBLE) + lane) + bit % NIBBLE
}

/// Boxed, as growing one array of them would hold them twice.
pub(in crate::engine::parity) type Blocks = Vec<Box<Block>>;

/// The lanes to keep of a vector of tails, and where they go.
#[derive(Clone, Copy, Default)]
struct Move {
    from: u32,
    kept: u32,
    to: u32,
    bin: u32,
}

pub(super) struct Packer<'a, S> {
    pub blocks: Blocks,
    simd: S,
    tails: &'a Tails,
    budget: &'a Budget,
    /// The sums, the differences and the bins of the keys that wait for a block.
    fields: [Vec<u32>; 3],
    pub waiting: usize,
    moves: Vec<Move>,
}

impl<'a, S: Simd> Packer<'a, S> {
    pub fn new(simd: S, tails: &'a Tails, budget: &'a Budget) -> Self {
        let (blocks, fields, waiting, moves) = Default::default();
        Packer {
            blocks,
            simd,
            tails,
            budget,
            fields,
            waiting,
            moves,
        }
    }

    /// Adds a key for each of the tails of `sets` that is on none of the diagonals `taken`.
    pub fn add_keys(&mut self, taken: Diagonals, sets: &[u32]) {
        let tails = self.tails;
        let room = self.waiting + tails.placements.len() + NIBBLE * sets.len() + BLOCK_KEYS;
        for field in self.fields.iter_mut().filter(|field| field.len() < room) {
            field.resize(room, 0);
        }
        let simd = self.simd;
        let mut len = self.waiting;
        let [sums, differences, bins] = self.fields.each_mut().map(|field| &mut field[..room]);
        let [tail_sums, tail_differences] = &tails.placements.diagonals;
        let tail_differences = &tail_differences[..tail_sums.len()];
        let tail_sums = &tail_sums[..];
        self.moves.resize(
            tails.placements.len() / S::LANES + tails.placements.ends.len(),
            Move::default(),
        );
        let moves = &mut self.moves[..];
        self.waiting = simd.enable(
            #[inline(always)]
            move || {
                let taken = [simd.splat(taken[0]), simd.splat(taken[1])];
                let padding = simd.splat(u32::MAX);
                // All tests come first, as some CPUs hold up every load until the addresses of all
                // earlier stores are known.
                let mut move_count = 0;
                for set in sets {
                    let [mut from, end] = tails.spans[(set & COLUMNS) as usize];
                    while from < end {
                        let tails = [
                            simd.load(tail_sums, from as usize),
                            simd.load(tail_differences, from as usize),
                        ];
                        let in_span = (1 << (end - from).min(S::LANES as u32)) - 1;
                        let kept = tails[0]
                            .and(taken[0])
                            .or(tails[1].and(taken[1]))
                            .zero_lanes()
                            & in_span;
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
                    len = len.next_multiple_of(NIBBLE);
                }
                for &Move {
                    from,
                    kept,
                    to,
                    bin,
                } in &moves[..move_count]
                {
                    let from = from as usize;
                    let to = to as usize;
                    let tails = [
                        simd.load(tail_sums, from),
                        simd.load(tail_differences, from),
                    ];
                    tails[0].pack(kept).or(taken[0]).store(sums, to);
                    tails[1].pack(kept).or(taken[1]).store(differences, to);
                    simd.splat(bin).store(bins, to);
                    padding.store(sums, to + kept.count_ones() as usize);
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
        self.fields[0][self.waiting..][..BLOCK_KEYS].fill(u32::MAX);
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
        let [sums, differences, bins] = self
            .fields
            .each_ref()
            .map(|field| &field[start..][..BLOCK_KEYS]);
        simd.enable(
            #[inline(always)]
            || {
                let all = simd.splat(u32::MAX);
                for (free, keys) in block.free.iter_mut().beside([sums, differences]) {
                    for lane in (0..lanes).step_by(S::LANES) {
                        let mut rows = [all; 32];
                        for (nibble, rows) in rows.as_chunks_mut().0.iter_mut().enumerate() {
                            *rows = deal(
                                simd,
                                &keys[key_at::<S>(lane, NIBBLE * nibble)..][..NIBBLE * S::LANES],
                            );
                        }
                        transpose_bits(simd, &mut rows);
                        for (free, row) in free.iter_mut().beside(rows) {
                            row.xor(all).store(&mut free.0, lane);
                        }
                    }
                }
                for (bin, bins) in block.bins.iter_mut().beside(bins.as_chunks::<NIBBLE>().0) {
                    *bin = bins[0] as u16;
                }
            },
        );
        self.blocks.push(block);
        Ok(())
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
