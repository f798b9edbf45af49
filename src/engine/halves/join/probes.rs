//! Holds one list in the form that the tables look up: in chunks, with a vector of bytes per slice.

use super::tables::{GROUP, Tables, chunk_len, slice_count};
use crate::board::low_bits;
use crate::engine::Tally;
use crate::engine::halves::keys::{Keys, to_cache_line, words_for};
use crate::simd::transpose::transpose_bytes;
use crate::simd::{MAX_LANES, Simd, Vector};

/// Probes, ready to meet keys of the same length. Each carries a label, and meets only the keys
/// whose label has no bit in common with it.
#[derive(Default)]
pub(super) struct Probes {
    /// The chunks, from the first cache line boundary.
    sliced: Vec<u32>,
    chunks: Chunks,
    labels: Vec<u32>,
    /// The chunks that the latest keys met.
    chosen: Chunks,
    tables: Tables,
}

/// One array per field, each with a vector of slack.
#[derive(Default)]
struct Chunks {
    positions: Vec<u32>,
    /// The probes in each. A bucket's last chunk is filled up with zeros.
    sizes: Vec<u32>,
    len: usize,
}

impl Probes {
    pub fn clear(&mut self) {
        self.chunks.len = 0;
    }

    /// Adds `probes`, and overwrites their slack.
    pub fn add<S: Simd>(&mut self, simd: S, probes: &mut Keys, label: u32) {
        let stride = slice_count::<S>(probes.bits) * S::LANES;
        self.make_room(self.chunks.len + probes.len.div_ceil(chunk_len::<S>()), stride);
        probes.pad_with_zeros();
        let (aligned, chunks) = (to_cache_line(&self.sliced), &mut self.chunks);
        simd.enable(
            #[inline(always)]
            || {
                for at in (0..probes.len).step_by(chunk_len::<S>()) {
                    let position = chunks.len * stride;
                    slice_chunk(simd, probes, at, &mut self.sliced[aligned + position..][..stride]);
                    chunks.positions[chunks.len] = position as u32;
                    chunks.sizes[chunks.len] = chunk_len::<S>().min(probes.len - at) as u32;
                    self.labels[chunks.len] = label;
                    chunks.len += 1;
                }
            },
        );
    }

    fn make_room(&mut self, chunks: usize, stride: usize) {
        if self.sliced.len() < chunks * stride + MAX_LANES {
            let (from, filled) = (to_cache_line(&self.sliced), self.chunks.len * stride);
            self.sliced.resize(chunks * stride + MAX_LANES, 0);
            let to = to_cache_line(&self.sliced);
            if from != to {
                self.sliced.copy_within(from..from + filled, to);
            }
        }
        if self.labels.len() < chunks + MAX_LANES {
            let (all, chosen) = (&mut self.chunks, &mut self.chosen);
            for field in [
                &mut self.labels,
                &mut all.positions,
                &mut all.sizes,
                &mut chosen.positions,
                &mut chosen.sizes,
            ] {
                field.resize(chunks + MAX_LANES, 0);
            }
        }
    }

    /// Tallies the disjoint pairs of one of `keys` and a probe that `label` lets it meet.
    /// Overwrites the slack of `keys`.
    pub fn meet<S: Simd>(&mut self, simd: S, keys: &mut Keys, label: u32) -> Tally {
        let probes = simd.enable(
            #[inline(always)]
            || self.choose(simd, label),
        );
        if probes == 0 {
            return Tally::default();
        }
        keys.pad_with_zeros();
        let (sliced, chunks) =
            (&self.sliced[to_cache_line(&self.sliced)..], &self.chosen.positions[..self.chosen.len]);
        let (fitting, lookups) = self.tables.count(simd, keys, sliced, chunks);
        // Zeros fit everything, so every pair with padding in it was counted.
        let with_padding = lookups * (GROUP * chunk_len::<S>()) as u64 - keys.len as u64 * u64::from(probes);
        Tally { solutions: (fitting - with_padding).into(), placements: 0, lookups }
    }

    /// Fills `chosen`, and returns the number of probes in it.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, label: u32) -> u32 {
        let (all, chosen, mut len) = (&self.chunks, &mut self.chosen, 0);
        for at in (0..all.len).step_by(S::LANES) {
            let in_use = low_bits(S::LANES.min(all.len - at)) as u32;
            let met = simd.load(&self.labels, at).and(simd.splat(label)).zero_lanes() & in_use;
            simd.load(&all.positions, at).pack(met).store(&mut chosen.positions, len);
            simd.load(&all.sizes, at).pack(met).store(&mut chosen.sizes, len);
            len += met.count_ones() as usize;
        }
        chosen.len = len;
        chosen.sizes[..len].iter().sum()
    }
}

/// Writes each slice of the chunk of probes from `at` as a vector of bytes.
#[inline(always)]
fn slice_chunk<S: Simd>(simd: S, probes: &Keys, at: usize, sliced: &mut [u32]) {
    // For each byte of the key, that byte of every probe; then zeros, for slices past its end.
    let mut bytes = [simd.splat(0); 13];
    for word in 0..2 {
        if word < words_for(probes.bits) {
            // Bits past the end of the key hold leftovers.
            let mut vectors = [simd.splat((low_bits(probes.bits as usize) >> (32 * word)) as u32); 4];
            for (index, vector) in vectors.iter_mut().enumerate() {
                *vector = vector.and(simd.load(probes.words[word], at + index * S::LANES));
            }
            bytes[4 * word..][..4].copy_from_slice(&transpose_bytes(simd, vectors));
        }
    }
    // Spelled out, so that every shift and mask is a constant.
    macro_rules! write_slices {
        ($($slice:literal)*) => {$(
            if sliced.len() <= $slice * S::LANES {
                return;
            }
            cut_slice(simd, &bytes, $slice).store(sliced, $slice * S::LANES);
        )*};
    }
    write_slices!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// A slice lies in one byte of the key, or in two neighbouring ones.
#[inline(always)]
fn cut_slice<S: Simd>(simd: S, bytes: &[S::Vector], slice: usize) -> S::Vector {
    let each_byte = |mask: u64| mask as u32 * 0x0101_0101;
    let (byte, skipped) = (slice * S::SLICE_BITS / 8, slice * S::SLICE_BITS % 8);
    let (whole, in_first_byte) = (low_bits(S::SLICE_BITS), low_bits(8 - skipped));
    let low = bytes[byte].shr(simd.splat(skipped as u32));
    let high = bytes[byte + 1].shl(simd.splat(8 - skipped as u32));
    let low = low.and(simd.splat(each_byte(whole & in_first_byte)));
    low.or(high.and(simd.splat(each_byte(whole & !in_first_byte))))
}
