//! Picks out each pair that fits, and adds one to its cell.
//!
//! Whether a probe has a hit cannot be predicted, and some CPUs hold up every load until the
//! addresses of all earlier stores are known. So this takes short passes over a batch of probes:
//! look them up, list the words that have a bit set, find those bits' cells, and add to them.

use super::Meeting;
use super::blocks::Block;
use super::tables::byte_of;
use crate::engine::parity::matrix::Matrix;
use crate::simd::{MAX_LANES, Simd, Vector};

/// Probes in a batch. Their results share the L1 cache with the tables.
const BATCH: usize = 64;
const WORDS: usize = BATCH * MAX_LANES;
/// Probes whose masks of words fit one `u64`.
const BUNCH: usize = 4;
/// Words of a bunch that are listed before asking whether there are any.
const UNASKED: usize = 6;
/// Cells whose places are read before any of them is written.
const AT_ONCE: usize = 8;

#[repr(align(64))]
struct Buffers {
    /// For each probe, the keys that it fits.
    fits: [u32; WORDS],
    /// For each probe, which of those words are not zero.
    masks: [u16; BATCH],
    /// The indexes of the words that are not zero.
    words: [u16; WORDS + UNASKED],
    /// For each of those, the place in the matrix of its first bit's cell.
    places: [u32; WORDS],
}

pub(super) struct Picker(Box<Buffers>);

impl Default for Picker {
    fn default() -> Picker {
        Picker(Box::new(Buffers {
            fits: [0; WORDS],
            masks: [0; BATCH],
            words: [0; WORDS + UNASKED],
            places: [0; WORDS],
        }))
    }
}

impl Picker {
    #[inline(always)]
    pub fn add<S: Simd, const TABLES: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        meeting: Meeting,
        matrix: &mut Matrix,
    ) {
        let Meeting { tables, block, survivors } = meeting;
        let buffers = &mut *self.0;
        // The bin is the byte after the last index.
        let (lows, highs) =
            (&survivors.codes[0][..survivors.len], &survivors.codes[TABLES / 4][..survivors.len]);
        for (lows, highs) in lows.chunks(BATCH).zip(highs.chunks(BATCH)) {
            let results = buffers.fits.chunks_exact_mut(MAX_LANES).zip(&mut buffers.masks);
            for ((&low, &high), (words, mask)) in lows.iter().zip(highs).zip(results) {
                let mut empty = 0;
                for lane in (0..WIDTH).step_by(S::LANES) {
                    let fits = tables.look_up::<S, TABLES>(simd, [low, high], lane);
                    fits.store(words, lane);
                    empty |= fits.zero_lanes() << lane;
                }
                *mask = (empty ^ ((1 << WIDTH) - 1)) as u16;
            }
            let words = buffers.list_words(lows.len());
            buffers.find_places(words, block, |probe| byte_of([highs[probe]; 2], TABLES), matrix);
            add_ones(&buffers.places[..words], &mut matrix.cells);
        }
    }
}

impl Buffers {
    /// Fills `words` from the masks of this many probes, and returns their number.
    #[inline(always)]
    fn list_words(&mut self, probes: usize) -> usize {
        self.masks[probes..probes.next_multiple_of(BUNCH)].fill(0);
        let mut len = 0;
        for (bunch, masks) in self.masks.as_chunks::<BUNCH>().0[..probes.div_ceil(BUNCH)].iter().enumerate() {
            let mut mask = masks.iter().rev().fold(0, |mask, &next| mask << MAX_LANES | u64::from(next));
            let (first, mut at) = ((bunch * BUNCH * MAX_LANES) as u16, len);
            len += mask.count_ones() as usize;
            loop {
                for word in &mut self.words[at % WORDS..][..UNASKED] {
                    *word = first + mask.trailing_zeros() as u16;
                    mask &= mask.wrapping_sub(1);
                }
                if mask == 0 {
                    break;
                }
                at += UNASKED;
            }
        }
        len
    }

    /// Few words have a second bit. Those are added to the matrix here.
    #[inline(always)]
    fn find_places(
        &mut self,
        words: usize,
        block: &Block,
        probe_bin: impl Fn(usize) -> u8,
        matrix: &mut Matrix,
    ) {
        let (cells, stride) = (&mut matrix.cells[..], matrix.stride as u32);
        for (&word, place) in self.words[..words].iter().zip(&mut self.places) {
            let word = usize::from(word) % WORDS;
            let (probe_bin, lane) = (u32::from(probe_bin(word / MAX_LANES)), word % MAX_LANES);
            let place_of = |keys: u32| {
                u32::from(block.bins[32 * lane + keys.trailing_zeros() as usize % 32]) * stride + probe_bin
            };
            let mut keys = self.fits[word];
            *place = place_of(keys);
            keys &= keys.wrapping_sub(1);
            while keys != 0 {
                add_one(&mut cells[place_of(keys) as usize]);
                keys &= keys - 1;
            }
        }
    }
}

#[inline(always)]
fn add_ones(places: &[u32], cells: &mut [u16]) {
    let (whole, rest) = places.as_chunks::<AT_ONCE>();
    for &places in whole {
        for place in places {
            add_one(&mut cells[place as usize]);
        }
    }
    for &place in rest {
        add_one(&mut cells[place as usize]);
    }
}

#[inline(always)]
fn add_one(cell: &mut u16) {
    *cell = cell.saturating_add(1);
}
