//! Sorts a list into buckets by a few bits, and decides how many bits are worth it.

use super::clashes::Clashes;
use super::tables::{GROUP, chunk_len, slice_count};
use crate::engine::halves::keys::{Keys, SLACK, words_for};
use crate::simd::{MAX_LANES, Simd};

const MAX_DEPTH: usize = 12;
// Each level of the sort may use up a vector of slack, and the tables then read a group of them.
const _: () = assert!(SLACK >= (MAX_DEPTH + GROUP) * MAX_LANES);

/// Sorting a shorter list never pays for its sample.
const MIN_LEN_TO_SORT: usize = 128;

// Costs, in vector instructions. Halving or doubling one changes the time by a few percent.

/// Looking up one slice.
const SLICE_COST: usize = 2;
/// Sorting a vector of key words by one bit.
const PASS_COST: usize = 16;
/// Starting on a bucket: mostly mispredicted branches.
const BUCKET_COST: f32 = 300.0;

/// The bits to sort by, each numbered as it stands once the earlier ones are dropped.
#[derive(Default)]
pub(super) struct SortBits {
    bits: [u32; MAX_DEPTH],
    depth: usize,
}

impl SortBits {
    /// Each further bit spares some pairs, but costs a pass and leaves more part-filled chunks.
    pub fn cheapest<S: Simd>(simd: S, keys: &Keys, probes: &Keys) -> SortBits {
        let mut order = SortBits::default();
        if keys.len.min(probes.len) < MIN_LEN_TO_SORT {
            return order;
        }
        let lens = [keys.len as f32, probes.len as f32];
        let cost_of_all_pairs = |buckets: f32, bits: u32| {
            let padded =
                (lens[0] + buckets * GROUP as f32) * (lens[1] + buckets * (chunk_len::<S>() / 2) as f32);
            padded * (SLICE_COST * slice_count::<S>(bits)) as f32 / (GROUP * chunk_len::<S>()) as f32
        };
        let cost_of_pass =
            |bits: u32| (lens[0] + lens[1]) * (PASS_COST * words_for(bits)) as f32 / S::LANES as f32;
        simd.enable(
            #[inline(always)]
            || {
                let mut clashes = Clashes::sample(keys, probes);
                let (mut least, mut sorting, mut share_met) = (cost_of_all_pairs(1.0, keys.bits), 0.0, 1.0);
                for depth in 1..=MAX_DEPTH {
                    let Some((bit, share)) = clashes.take_commonest() else { break };
                    order.bits[depth - 1] = bit;
                    let buckets = (1 << depth) as f32;
                    sorting += cost_of_pass(clashes.bits) + buckets * BUCKET_COST;
                    if sorting > least {
                        break;
                    }
                    share_met *= 1.0 - share;
                    let cost = sorting + share_met * cost_of_all_pairs(buckets, clashes.bits);
                    if cost < least {
                        (least, order.depth) = (cost, depth);
                    }
                }
            },
        );
        order
    }

    /// Hands `visit` each bucket of `list` that is not empty, with the bits that its keys had as a
    /// label. `scratch` has room for the list and its slack.
    pub fn sort<S: Simd>(
        &self,
        simd: S,
        list: &mut Keys,
        scratch: &mut Keys,
        mut visit: impl FnMut(&mut Keys, u32),
    ) {
        sort(simd, list, scratch, &self.bits[..self.depth], 0, &mut visit);
    }
}

fn sort<S: Simd>(
    simd: S,
    list: &mut Keys,
    scratch: &mut Keys,
    bits: &[u32],
    label: u32,
    visit: &mut impl FnMut(&mut Keys, u32),
) {
    if list.len == 0 {
        return;
    }
    let Some((&bit, bits)) = bits.split_first() else {
        return visit(list, label);
    };
    list.move_having(simd, bit, scratch);
    sort(simd, list, &mut scratch.split_off(0).1, bits, label << 1, visit);
    // The list is used up by now, so it can be the scratch.
    sort(simd, scratch, list, bits, label << 1 | 1, visit);
}
