//! Lists of keys, and the passes that the join makes over them.
//!
//! A key is stored as a low and a high `u32` word in separate arrays. Once it has 32 bits or fewer
//! the high words are ignored, which halves the cost of every pass.

use crate::simd::{MAX_LANES, Simd, Vector};

/// Storage for a list, reused from one column set to the next.
#[derive(Default)]
pub(super) struct KeyBuffer {
    words: [Vec<u32>; 2],
    pub len: usize,
}

/// A list that the join may reorder and overwrite. Each word array in use has a vector of slack.
pub(super) struct Keys<'a> {
    pub words: [&'a mut [u32]; 2],
    pub len: usize,
}

/// How many words hold a key of `bits` bits.
pub(super) fn words_for(bits: u32) -> usize {
    if bits > 32 { 2 } else { 1 }
}

impl KeyBuffer {
    /// The word arrays, long enough for `count` keys and the slack; `None` if that passes `limit`.
    #[inline(always)]
    pub fn room_for<const WORDS: usize>(&mut self, count: usize, limit: usize) -> Option<[&mut [u32]; 2]> {
        if count > limit {
            return None;
        }
        if self.words[WORDS - 1].len() < count + MAX_LANES {
            self.grow(WORDS, (2 * count).min(limit));
        }
        Some(self.keys().words)
    }

    #[cold]
    fn grow(&mut self, words: usize, count: usize) {
        for words in &mut self.words[..words] {
            let len = words.len().max(count + MAX_LANES);
            words.reserve_exact(len - words.len());
            words.resize(len, 0);
        }
    }

    /// Becomes a copy of `parts`, one after the other.
    pub fn copy_from(&mut self, parts: &[&KeyBuffer], bits: u32) {
        self.grow(words_for(bits), parts.iter().map(|part| part.len).sum());
        self.len = 0;
        for part in parts.iter().filter(|part| part.len > 0) {
            for word in 0..words_for(bits) {
                self.words[word][self.len..][..part.len].copy_from_slice(&part.words[word][..part.len]);
            }
            self.len += part.len;
        }
    }

    #[inline(always)]
    pub fn keys(&mut self) -> Keys<'_> {
        let [low, high] = &mut self.words;
        Keys { words: [low, high], len: self.len }
    }

    #[cfg(test)]
    pub fn from_keys(keys: &[u64]) -> KeyBuffer {
        // The slack holds all ones, to catch a pass that takes it for keys.
        let word = |shift: u32| keys.iter().map(|key| (key >> shift) as u32).chain([!0; MAX_LANES]).collect();
        KeyBuffer { words: [word(0), word(32)], len: keys.len() }
    }
}

impl<'a> Keys<'a> {
    /// An empty list with room for `count` keys, cut from the front of `arena`; and what is left.
    pub fn carve(arena: &'a mut [u32], count: usize, bits: u32) -> Option<(Keys<'a>, &'a mut [u32])> {
        let room = (count + MAX_LANES).next_multiple_of(MAX_LANES);
        let (low, rest) = arena.split_at_mut_checked(room)?;
        let (high, rest) = rest.split_at_mut_checked(room * (words_for(bits) - 1))?;
        Some((Keys { words: [low, high], len: 0 }, rest))
    }

    /// For each bit, in how many of about `samples` evenly spaced keys it is set (at most 255).
    #[inline(always)]
    pub fn sample_bits(&self, bits: u32, samples: usize) -> [u8; 64] {
        const ONE_PER_BYTE: u64 = u64::MAX / 255;
        let (low, high) = (&self.words[0][..self.len], &self.words[words_for(bits) - 1][..self.len]);
        // Byte `b` of `sums[s]` counts bit `8 * b + s`.
        let mut sums = [0u64; 8];
        for at in (0..self.len).step_by(self.len.div_ceil(samples)) {
            let key = u64::from(low[at]) | u64::from(high[at]) << 32;
            for (shift, sum) in sums.iter_mut().enumerate() {
                *sum += key >> shift & ONE_PER_BYTE;
            }
        }
        std::array::from_fn(|bit| (sums[bit % 8] >> (bit / 8 * 8)) as u8)
    }

    /// Copies to `to` the keys that lack `bit`; or, if `MOVE`, moves there the keys that have it.
    #[inline(always)]
    pub fn select<S: Simd, const WORDS: usize, const MOVE: bool>(
        &mut self,
        simd: S,
        bit: u32,
        to: &mut Keys,
    ) {
        let wanted = [simd.splat((1u64 << bit) as u32), simd.splat((1u64 << bit >> 32) as u32)];
        let ([low, high], [to_low, to_high]) = (&mut self.words, &mut to.words);
        let (mut from, mut into) = ([&mut **low, &mut **high], [&mut **to_low, &mut **to_high]);
        let (len, mut taken) = (self.len, 0);
        // Whole vectors first, so that their loop does no masking.
        macro_rules! step {
            ($at:expr, $lanes:expr) => {{
                let keys = [simd.load(from[0], $at), simd.load(from[WORDS - 1], $at)];
                let mut tested = keys[0].and(wanted[0]);
                if WORDS == 2 {
                    tested = tested.or(keys[1].and(wanted[1]));
                }
                let (having, lacking) = (tested.nonzero_lanes() & $lanes, tested.zero_lanes() & $lanes);
                let chosen = if MOVE { having } else { lacking };
                for word in 0..WORDS {
                    keys[word].pack(chosen).store(&mut into[word], taken);
                    if MOVE {
                        keys[word].pack(lacking).store(&mut from[word], $at - taken);
                    }
                }
                taken += chosen.count_ones() as usize;
            }};
        }
        let mut at = 0;
        while at + S::LANES <= len {
            step!(at, u32::MAX);
            at += S::LANES;
        }
        step!(at, (1 << (len - at)) - 1);
        to.len = taken;
        if MOVE {
            self.len -= taken;
        }
    }

    /// Moves the last `count` keys to the end of `to`.
    pub fn give_back(&mut self, count: usize, bits: u32, to: &mut Keys) {
        self.len -= count;
        for word in 0..words_for(bits) {
            to.words[word][to.len..][..count].copy_from_slice(&self.words[word][self.len..][..count]);
        }
        to.len += count;
    }

    /// Shortens keys of `bits` bits by one, moving the highest to the place of `bit`.
    #[inline(always)]
    pub fn retire<S: Simd>(&mut self, simd: S, bit: u32, bits: u32) {
        let highest = bits - 1;
        let (hole, down, up) = (simd.splat(1 << (bit % 32)), simd.splat(highest % 32), simd.splat(bit % 32));
        let [low, high] = &mut self.words;
        let (to, from) = match (bit / 32, highest / 32) {
            (0, 0) => (&mut **low, None),
            (0, _) => (&mut **low, Some(&**high)),
            _ => (&mut **high, None),
        };
        for at in (0..self.len).step_by(S::LANES) {
            let moved = simd.load(from.unwrap_or(to), at).shr(down).shl(up).and(hole);
            simd.load(to, at).without(hole).or(moved).store(to, at);
        }
    }
}
