//! Keys on their side, so that one vector operation tests hundreds of them.
//!
//! A key is a mask of diagonals. A block turns that round, and has for each diagonal a bit of every
//! key. With three keys, of which only the second has a queen on sum 5, the bits for that sum are
//! `101`: the keys that leave it free.

use crate::engine::parity::join::arm::Diagonals;
use crate::simd::{MAX_LANES, Simd, WordLine};
use bytemuck::Zeroable;

pub const BLOCK_KEYS: usize = 32 * MAX_LANES;
/// A block with no more keys than this leaves its upper lanes out.
pub const NARROW_KEYS: usize = BLOCK_KEYS / 2;
/// The keys in a nibble.
pub const NIBBLE: usize = 4;

/// The most vectors across a block.
pub const MAX_VECTORS: usize = 4;

/// One bit for each key of a block.
pub type Bits = WordLine;

/// No key is on this diagonal, and padding is on every sum.
pub const NO_DIAGONAL: usize = 31;

pub struct Block {
    /// For each sum, and each difference, the keys that have no queen on it.
    pub free: Diagonals<[Bits; 32]>,
    /// The keys, padding between bins included.
    pub len: usize,
    /// The bin of each nibble's worth of keys.
    pub bins: [u16; BLOCK_KEYS / NIBBLE],
}

impl Block {
    pub fn blank() -> Box<Block> {
        Box::new(Block {
            free: Diagonals {
                sums: Zeroable::zeroed(),
                differences: Zeroable::zeroed(),
            },
            len: 0,
            bins: Zeroable::zeroed(),
        })
    }

    #[inline(always)]
    pub fn is_narrow<S: Simd>(&self) -> bool {
        S::LANES < MAX_LANES && self.len <= NARROW_KEYS
    }
}

/// Which key of a block has this bit. Keys go four at a time across the lanes of a vector, and
/// fill one vector before the next.
#[inline(always)]
pub const fn key_at<S: Simd>(lane: usize, bit: usize) -> usize {
    let vector = lane / S::LANES;
    let lane = lane % S::LANES;
    32 * S::LANES * vector + NIBBLE * (S::LANES * (bit / NIBBLE) + lane) + bit % NIBBLE
}

/// Boxed, as growing one array of them would hold them twice.
pub type Blocks = Vec<Box<Block>>;
