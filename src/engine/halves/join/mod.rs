//! Counts the pairs of keys, one from each of two lists, that have no bit in common.
//!
//! Most pairs are ruled out a bit at a time, before the tables see them. Long lists are *split*: the
//! keys of one that have the bit meet a copy of the keys of the other that lack it. Lists that fit
//! the cache are *sorted* into buckets by several bits, and buckets that share one never meet.
//! Either way the bit is settled and dropped, so that the keys need fewer tables.

mod buckets;
mod clashes;
mod probes;
mod tables;
#[cfg(test)]
mod tests;

use super::keys::{KeyBuffer, Keys, SLACK};
use crate::engine::Tally;
use crate::engine::context::{Stop, Stopped};
use crate::simd::Simd;
use buckets::SortBits;
use clashes::Clashes;
use probes::Probes;
use std::mem::swap;

/// Scratch entries per key of the longer list. A split copies about half of each list, and so on
/// down; sorting then needs room for one list.
pub(super) const SCRATCH_PER_KEY: usize = 4;

/// Where the join changes method. Tests lower these, to reach every path with short lists.
#[derive(Clone, Copy)]
struct Limits {
    /// Splitting picks the best bit for each part, and so spares more pairs than sorting. With
    /// fewer pairs than this, its copies cost more than that gains.
    pairs_to_split: u64,
    /// The same holds if either list is shorter than this.
    len_to_split: usize,
    /// More probes than this would not stay in the L2 cache once sliced.
    probes: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { pairs_to_split: 6000 * 6000, len_to_split: 1000, probes: 1 << 15 }
    }
}

/// The buffers of one worker.
#[derive(Default)]
pub(super) struct Join {
    limits: Limits,
    probes: Probes,
    scratch: KeyBuffer,
}

impl Join {
    /// Tallies the disjoint pairs as solutions. Both lists are left scrambled.
    pub fn count<S: Simd>(&mut self, simd: S, a: Keys, b: Keys, stop: &Stop) -> Result<Tally, Stopped> {
        let mut scratch = self.scratch.scratch(SCRATCH_PER_KEY * (a.len.max(b.len) + 2 * SLACK), a.bits);
        let mut joiner =
            Joiner { simd, limits: self.limits, probes: &mut self.probes, stop, tally: Tally::default() };
        joiner.split(a, b, &mut scratch)?;
        Ok(joiner.tally)
    }
}

struct Joiner<'a, S> {
    simd: S,
    limits: Limits,
    probes: &'a mut Probes,
    stop: &'a Stop,
    tally: Tally,
}

impl<S: Simd> Joiner<'_, S> {
    /// `scratch` has room for either list and its slack.
    fn split<'k>(
        &mut self,
        mut long: Keys<'k>,
        mut short: Keys<'k>,
        scratch: &mut Keys,
    ) -> Result<(), Stopped> {
        // Each turn deals with the keys that have a bit, and goes on with the others.
        loop {
            self.stop.check()?;
            if short.len > long.len {
                swap(&mut long, &mut short);
            }
            if short.len == 0 {
                return Ok(());
            }
            let Some(bit) = self.bit_to_split_on(&long, &short, scratch) else { break };
            long.move_having(self.simd, bit, scratch);
            let (having, mut rest) = scratch.split_off(SLACK);
            short.copy_lacking(self.simd, bit, &mut rest);
            let (lacking, mut rest) = rest.split_off(SLACK);
            self.split(having, lacking, &mut rest)?;
        }
        // A probe costs less to prepare than a key, so the longer list probes if it may.
        let (mut keys, mut probes) =
            if long.len <= self.limits.probes { (short, long) } else { (long, short) };
        // Only lists that could not be split are both too long. Unsorted, the keys stay intact.
        while probes.len > self.limits.probes {
            self.stop.check()?;
            self.meet(&mut keys, &mut probes.take_last(self.limits.probes), &SortBits::default(), scratch);
        }
        let order = SortBits::cheapest(self.simd, &keys, &probes);
        self.meet(&mut keys, &mut probes, &order, scratch);
        Ok(())
    }

    fn bit_to_split_on(&self, long: &Keys, short: &Keys, scratch: &Keys) -> Option<u32> {
        let pays = long.len as u64 * short.len as u64 >= self.limits.pairs_to_split
            && short.len >= self.limits.len_to_split;
        // Without room for both copies and their own scratch, the rest is counted more slowly.
        let fits = scratch.capacity() >= 2 * long.len + short.len + 4 * SLACK;
        if !(pays && fits) {
            return None;
        }
        let commonest = self.simd.enable(
            #[inline(always)]
            || Clashes::sample(long, short).take_commonest(),
        );
        commonest.map(|(bit, _)| bit)
    }

    /// Each bucket of keys meets the buckets of probes that have no bit of `order` in common with it.
    fn meet(&mut self, keys: &mut Keys, probes: &mut Keys, order: &SortBits, scratch: &mut Keys) {
        let simd = self.simd;
        self.probes.clear();
        order.sort(simd, probes, scratch, |bucket, label| self.probes.add(simd, bucket, label));
        order.sort(simd, keys, scratch, |bucket, label| self.tally += self.probes.meet(simd, bucket, label));
    }
}
