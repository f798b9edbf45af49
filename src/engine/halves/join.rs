//! Counts the pairs of keys, one from each of two lists, that have no bit in common.
//!
//! One list is cut into blocks, and the other probes them. Most probes are spared most blocks by
//! splitting first: the keys that have some bit need only meet the probes that lack it. That
//! settles the bit, so it is dropped, and the shorter keys need fewer tables.

use super::block::{BLOCK, Tables};
use super::keys::{Keys, words_for};
use crate::engine::context::{Stop, Stopped};
use crate::simd::{MAX_LANES, Simd};
use std::mem::swap;

/// Arena entries per key joined. A split copies about half of each list, and so on down.
pub(super) const ARENA_PER_KEY: usize = 2;

/// With fewer probes than this, a split costs more than the look-ups it saves.
const MIN_PROBES_TO_SPLIT: usize = 400;
/// From this many keys a split may leave two part-filled blocks. Below it, the keys that would
/// start one more block join those that meet every probe.
const MIN_KEYS_TO_SPLIT_EXACTLY: usize = 4 * BLOCK;
/// The lists swap roles when the probes are this many times the keys, so that both get split...
const SWAP_RATIO: usize = 2;
/// ...unless so few would then probe each block that building its tables would not pay.
const MIN_KEYS_TO_SWAP: usize = 4 * BLOCK;
/// Keys sampled from each list to choose a bit.
const SAMPLES: usize = 128;
/// Shorter lists reuse the sample of the list that they were split from.
const MIN_KEYS_TO_RESAMPLE: usize = 8 * BLOCK;
/// Building a block's tables takes about as long as this many look-ups.
const BUILD_COST: usize = 200;

/// The buffers of one worker.
#[derive(Default)]
pub(super) struct Join {
    tables: Box<Tables>,
    arena: Vec<u32>,
    /// Probes looked up in a block by the latest join.
    pub lookups: u64,
}

impl Join {
    /// Only the lowest `bits` bits of a key matter. Both lists are left scrambled.
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        a: Keys,
        b: Keys,
        bits: u32,
        stop: &Stop,
    ) -> Result<u64, Stopped> {
        let room = words_for(bits) * (ARENA_PER_KEY * (a.len + b.len) + 2 * BLOCK);
        if self.arena.len() < room + MAX_LANES {
            // Freed first, so that two arenas never count against the memory limit at once.
            self.arena = Vec::new();
            self.arena = vec![0; room + MAX_LANES];
        }
        let aligned = self.arena.as_ptr().align_offset(4 * MAX_LANES).min(MAX_LANES);
        let mut splitter = Splitter { simd, tables: &mut self.tables, stop, pairs: 0, lookups: 0 };
        let guide = Guide { bits, spent: 0, worth: [0; 64], sampled: false };
        let arena = &mut self.arena[aligned..][..room];
        if a.len >= b.len { splitter.split(a, b, guide, arena) } else { splitter.split(b, a, guide, arena) }?;
        self.lookups = splitter.lookups;
        Ok(splitter.pairs)
    }
}

/// What is known about the bits of the keys at one node of the recursion.
#[derive(Clone)]
struct Guide {
    bits: u32,
    /// Bits already split on that could not be dropped.
    spent: u64,
    /// For each bit, how often it was set in both lists when they were last sampled.
    worth: [u16; 64],
    sampled: bool,
}

impl Guide {
    /// The bit most often set on both sides: splitting on it spares the most pairs.
    #[inline(always)]
    fn best_bit(&mut self, keys: &Keys, probes: &Keys) -> Option<u32> {
        if !self.sampled || keys.len >= MIN_KEYS_TO_RESAMPLE {
            let (a, b) = (keys.sample_bits(self.bits, SAMPLES), probes.sample_bits(self.bits, SAMPLES));
            for bit in 0..64 {
                self.worth[bit] = u16::from(a[bit]) * u16::from(b[bit]);
            }
            self.sampled = true;
        }
        let mut best = 0;
        for bit in 0..64 {
            let usable = (bit < self.bits) & (self.spent >> bit & 1 == 0);
            best = best.max(if usable { u32::from(self.worth[bit as usize]) << 8 | bit } else { 0 });
        }
        (best >> 8 > 0).then_some(best & 0xff)
    }

    /// Follows [`Keys::retire`].
    fn retire(&mut self, bit: u32) {
        self.bits -= 1;
        self.worth[bit as usize] = self.worth[self.bits as usize];
        self.spent = self.spent & !(1 << bit) | (self.spent >> self.bits & 1) << bit;
    }
}

struct Splitter<'a, S> {
    simd: S,
    tables: &'a mut Tables,
    stop: &'a Stop,
    pairs: u64,
    lookups: u64,
}

impl<S: Simd> Splitter<'_, S> {
    fn split<'k>(
        &mut self,
        mut keys: Keys<'k>,
        mut probes: Keys<'k>,
        mut guide: Guide,
        arena: &mut [u32],
    ) -> Result<(), Stopped> {
        let simd = self.simd;
        // Each turn deals with the keys that have a bit, and goes on with the others.
        loop {
            if keys.len >= MIN_KEYS_TO_SWAP && probes.len > SWAP_RATIO * keys.len {
                swap(&mut keys, &mut probes);
            }
            if keys.len <= BLOCK || probes.len < MIN_PROBES_TO_SPLIT {
                break;
            }
            let bits = guide.bits;
            let best_bit = simd.enable(
                #[inline(always)]
                || guide.best_bit(&keys, &probes),
            );
            let Some(bit) = best_bit else { break };
            // Without room to split, the rest is still counted, only more slowly.
            let Some((mut having, rest)) = Keys::carve(arena, keys.len, bits) else { break };
            let Some((mut lacking, rest)) = Keys::carve(rest, probes.len, bits) else { break };

            let all = keys.len;
            self.select::<true>(&mut keys, bit, bits, &mut having);
            let blocks = |len: usize| len.div_ceil(BLOCK);
            let exact =
                all >= MIN_KEYS_TO_SPLIT_EXACTLY || blocks(having.len) + blocks(keys.len) == blocks(all);
            if !exact {
                having.give_back(having.len % BLOCK, bits, &mut keys);
                guide.spent |= 1 << bit;
            }
            if having.len > 0 {
                self.select::<false>(&mut probes, bit, bits, &mut lacking);
                let mut guide = guide.clone();
                self.retire([&mut having, &mut lacking], bit, &mut guide);
                self.split(having, lacking, guide, rest)?;
            }
            if exact {
                self.retire([&mut keys, &mut probes], bit, &mut guide);
            }
        }
        self.look_up_all(&keys, &probes, guide.bits)
    }

    fn select<const MOVE: bool>(&self, from: &mut Keys, bit: u32, bits: u32, to: &mut Keys) {
        let simd = self.simd;
        simd.enable(
            #[inline(always)]
            move || match words_for(bits) {
                1 => from.select::<S, 1, MOVE>(simd, bit, to),
                _ => from.select::<S, 2, MOVE>(simd, bit, to),
            },
        );
    }

    fn retire(&self, lists: [&mut Keys; 2], bit: u32, guide: &mut Guide) {
        let (simd, bits) = (self.simd, guide.bits);
        for list in lists {
            simd.enable(
                #[inline(always)]
                move || list.retire(simd, bit, bits),
            );
        }
        guide.retire(bit);
    }

    /// Every probe meets every block.
    fn look_up_all<'k>(&mut self, a: &Keys<'k>, b: &Keys<'k>, bits: u32) -> Result<(), Stopped> {
        if a.len == 0 || b.len == 0 {
            return Ok(());
        }
        let cost =
            |keys: &Keys, probes: &Keys| keys.len.div_ceil(BLOCK) as u64 * (BUILD_COST + probes.len) as u64;
        let (keys, probes) = if cost(a, b) <= cost(b, a) { (a, b) } else { (b, a) };
        for start in (0..keys.len).step_by(BLOCK) {
            self.stop.check()?;
            let block = start..keys.len.min(start + BLOCK);
            self.pairs += self.tables.count(self.simd, keys, block, probes, bits);
            self.lookups += probes.len as u64;
        }
        Ok(())
    }
}
