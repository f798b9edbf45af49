//! Lays keys on their side, so that one vector operation tests hundreds of them.

use super::Budget;
use crate::engine::parity::Abandoned;
use crate::engine::parity::arm::{MAX_LINES, Placements};
use crate::simd::transpose::transpose_bits;
use crate::simd::{MAX_LANES, Simd, Vector};
use bytemuck::Zeroable;

const BLOCK_KEYS: usize = 32 * MAX_LANES;
/// A block with no more keys than this leaves its upper lanes out.
const NARROW_KEYS: usize = BLOCK_KEYS / 2;

/// The most vectors across a block.
pub(super) const MAX_VECTORS: usize = 4;

/// One bit for each key of a block.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub(super) struct Bits(pub [u32; MAX_LANES]);

/// No key is on this diagonal, and padding is on all of them.
pub(super) const NO_DIAGONAL: usize = 31;

pub(super) struct Block {
    /// For each sum, and each difference, the keys that have no queen on it.
    pub free: [[Bits; 32]; 2],
    /// When summing, the bin of each byte; when picking, that of each bit. Padding is in bin 0.
    pub bins: [u16; BLOCK_KEYS],
    /// The bits in use, padding between bins included.
    pub len: usize,
}

impl Block {
    #[inline(always)]
    pub fn is_narrow<S: Simd>(&self) -> bool {
        S::LANES < MAX_LANES && self.len <= NARROW_KEYS
    }
}

/// Boxed, as growing one array of them would hold them twice.
pub(super) type Blocks = Vec<Box<Block>>;

pub(super) struct Packer<'a, S> {
    pub blocks: Blocks,
    simd: S,
    budget: &'a Budget,
    /// For each bin; all 0 between uses.
    next_slots: Vec<u32>,
    /// The diagonals of some keys, in the order that blocks transpose them from.
    slots: [Vec<u32>; 2],
}

impl<'a, S: Simd> Packer<'a, S> {
    pub fn new(simd: S, bins: usize, budget: &'a Budget) -> Self {
        Packer { blocks: Vec::new(), simd, budget, next_slots: vec![0; bins], slots: Default::default() }
    }

    /// Moves the listed keys from `first` on into blocks, each bin starting on a new byte.
    pub fn pack_by_bin(
        &mut self,
        listed: &mut Placements,
        first: usize,
        sets: &[u32],
    ) -> Result<(), Abandoned> {
        let bins = &listed.bins[first..];
        for &bin in bins {
            self.next_slots[bin as usize] += 1;
        }
        let mut byte_bins = Vec::with_capacity(bins.len() / 8 + sets.len());
        for bin in sets.iter().map(|set| set >> MAX_LINES) {
            let keys = std::mem::replace(&mut self.next_slots[bin as usize], 8 * byte_bins.len() as u32);
            byte_bins.extend(std::iter::repeat_n(bin as u16, keys.div_ceil(8) as usize));
        }
        for slots in &mut self.slots {
            slots.clear();
            slots.resize((8 * byte_bins.len()).next_multiple_of(BLOCK_KEYS), u32::MAX);
        }
        for (key, &bin) in (first..).zip(bins) {
            let slot = self.next_slots[bin as usize] as usize;
            self.next_slots[bin as usize] += 1;
            let (block, lane, bit) = (slot / BLOCK_KEYS, slot / 32 % MAX_LANES, slot % 32);
            for direction in 0..2 {
                self.slots[direction][block * BLOCK_KEYS + bit * MAX_LANES + lane] =
                    listed.diagonals[direction][key];
            }
        }
        for set in sets {
            self.next_slots[(set >> MAX_LINES) as usize] = 0;
        }
        for (block, bins) in byte_bins.chunks(BLOCK_KEYS / 8).enumerate() {
            let block = self.add_block(block * BLOCK_KEYS, 8 * bins.len())?;
            block.bins[..bins.len()].copy_from_slice(bins);
        }
        listed.truncate(first);
        Ok(())
    }

    /// Moves the listed keys from `first` on into blocks, with no gaps. If it `may_leave_keys`, a
    /// few that would need much padding stay listed.
    pub fn pack_densely(
        &mut self,
        listed: &mut Placements,
        first: usize,
        may_leave_keys: bool,
    ) -> Result<(), Abandoned> {
        loop {
            let waiting = listed.len() - first;
            // A key costs about 2.6 times as much in the class above, and padding as much as here.
            let is_worth_padding = !may_leave_keys || waiting % NARROW_KEYS >= NARROW_KEYS * 3 / 8;
            let len =
                if is_worth_padding { waiting } else { waiting - waiting % NARROW_KEYS }.min(BLOCK_KEYS);
            if len == 0 {
                return Ok(());
            }
            let (start, lanes) =
                (listed.len() - len, if len <= NARROW_KEYS { MAX_LANES / 2 } else { MAX_LANES });
            // Neighbours in the list are alike, and go to different lanes so that few hits share one.
            for (slots, diagonals) in self.slots.iter_mut().zip(&listed.diagonals) {
                slots.clear();
                slots.resize(BLOCK_KEYS, u32::MAX);
                for (slots, keys) in slots.chunks_mut(MAX_LANES).zip(diagonals[start..].chunks(lanes)) {
                    slots[..keys.len()].copy_from_slice(keys);
                }
            }
            let mut bins = [0; BLOCK_KEYS];
            for (bit, keys) in listed.bins[start..].chunks(lanes).enumerate() {
                for (lane, &bin) in keys.iter().enumerate() {
                    bins[32 * lane + bit] = bin as u16;
                }
            }
            self.add_block(0, len)?.bins = bins;
            listed.truncate(start);
        }
    }

    /// Transposes the slots from `at` into a new block, whose bins are still to be written.
    fn add_block(&mut self, at: usize, len: usize) -> Result<&mut Block, Abandoned> {
        self.budget.spend(size_of::<Block>())?;
        let mut block = Box::new(Block { free: [[Bits([0; MAX_LANES]); 32]; 2], bins: [0; BLOCK_KEYS], len });
        let (simd, slots) = (self.simd, &self.slots);
        let lanes = if block.is_narrow::<S>() { MAX_LANES / 2 } else { MAX_LANES };
        simd.enable(
            #[inline(always)]
            || {
                let all = simd.splat(u32::MAX);
                for (free, slots) in block.free.iter_mut().zip(slots) {
                    for lane in (0..lanes).step_by(S::LANES) {
                        let mut rows = [all; 32];
                        for (bit, row) in rows.iter_mut().enumerate() {
                            *row = simd.load(&slots[at..at + BLOCK_KEYS], bit * MAX_LANES + lane);
                        }
                        transpose_bits(simd, &mut rows);
                        for (free, row) in free.iter_mut().zip(rows) {
                            row.xor(all).store(&mut free.0, lane);
                        }
                    }
                }
            },
        );
        self.blocks.push(block);
        Ok(self.blocks.last_mut().expect("one was just added"))
    }
}
