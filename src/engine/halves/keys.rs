//! Lists of keys, and the passes that the join makes over them.
//!
//! A key is stored as a low and a high `u32` word in separate arrays. Once it has 32 bits or fewer
//! the high words are ignored, which halves the cost of every pass.

use crate::simd::{MAX_LANES, Simd, Vector};

/// Entries past the end of a list that the join may read or overwrite.
pub(super) const SLACK: usize = 24 * MAX_LANES;

/// Storage for a list, reused from one column set to the next.
#[derive(Default)]
pub(super) struct KeyBuffer {
    words: [Vec<u32>; 2],
    pub len: usize,
}

/// A list that the join may reorder and overwrite, at the start of arrays that have room to spare.
pub(super) struct Keys<'a> {
    pub words: [&'a mut [u32]; 2],
    pub len: usize,
    /// Only this many of a key's lowest bits matter.
    pub bits: u32,
}

/// How many words hold a key of `bits` bits.
pub(super) fn words_for(bits: u32) -> usize {
    if bits > 32 { 2 } else { 1 }
}

/// How many of `words` to skip, so that no vector of the rest straddles two cache lines.
pub(super) fn to_cache_line(words: &[u32]) -> usize {
    words.as_ptr().align_offset(4 * MAX_LANES).min(MAX_LANES)
}

impl KeyBuffer {
    /// The word arrays, long enough for `count` keys and the slack; `None` if that passes `limit`.
    #[inline(always)]
    pub fn room_for<const WORDS: usize>(&mut self, count: usize, limit: usize) -> Option<[&mut [u32]; 2]> {
        if count > limit {
            return None;
        }
        if self.words[WORDS - 1].len() < count + SLACK {
            self.grow(WORDS, (2 * count).min(limit));
        }
        let [low, high] = &mut self.words;
        Some([low, high])
    }

    #[cold]
    fn grow(&mut self, words: usize, count: usize) {
        for words in &mut self.words[..words] {
            let len = words.len().max(count + SLACK);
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

    pub fn keys(&mut self, bits: u32) -> Keys<'_> {
        let [low, high] = &mut self.words;
        Keys { words: [low, high], len: self.len, bits }
    }

    /// An empty list with room for exactly `count` entries, whatever this buffer held before.
    pub fn scratch(&mut self, count: usize, bits: u32) -> Keys<'_> {
        for words in &mut self.words[..words_for(bits)] {
            if words.len() < count + MAX_LANES {
                // Freed first, so that two never count against the memory limit at once; and left
                // untouched, as most of it will stay.
                *words = Vec::new();
                *words = vec![0; count + MAX_LANES];
            }
        }
        let words = self.words.each_mut().map(|words| {
            let aligned = to_cache_line(words);
            words.get_mut(aligned..aligned + count).unwrap_or_default()
        });
        Keys { words, len: 0, bits }
    }

    #[cfg(test)]
    pub fn from_keys(keys: &[u64]) -> KeyBuffer {
        // The slack holds all ones, to catch a pass that takes it for keys.
        let word = |shift: u32| keys.iter().map(|key| (key >> shift) as u32).chain([!0; SLACK]).collect();
        KeyBuffer { words: [word(0), word(32)], len: keys.len() }
    }
}

impl Keys<'_> {
    /// The key at `at`, with leftovers above its bits.
    #[inline(always)]
    pub fn get(&self, at: usize) -> u64 {
        u64::from(self.words[0][at]) | u64::from(self.words[words_for(self.bits) - 1][at]) << 32
    }

    pub fn capacity(&self) -> usize {
        self.words[0].len()
    }

    /// This list with at least `slack` entries to spare, and an empty one in the rest of its room.
    pub fn split_off(&mut self, slack: usize) -> (Keys<'_>, Keys<'_>) {
        let (len, bits, room) = (self.len, self.bits, (self.len + slack).next_multiple_of(MAX_LANES));
        let [low, high] = &mut self.words;
        let ((low, spare_low), (high, spare_high)) =
            (low.split_at_mut(room), high.split_at_mut(room.min(high.len())));
        (Keys { words: [low, high], len, bits }, Keys { words: [spare_low, spare_high], len: 0, bits })
    }

    /// Writes zeros past the end, enough to fill up any group of keys or chunk of probes.
    pub fn pad_with_zeros(&mut self) {
        for words in &mut self.words[..words_for(self.bits)] {
            words[self.len..][..4 * MAX_LANES].fill(0);
        }
    }

    /// Takes the last `count` keys off, as a list of their own.
    pub fn take_last(&mut self, count: usize) -> Keys<'_> {
        self.len -= count;
        let words = self.words.each_mut().map(|words| words.get_mut(self.len..).unwrap_or_default());
        Keys { words, len: count, bits: self.bits }
    }

    /// Moves the keys that have `bit` to `to`, and drops that bit from both lists.
    pub fn move_having<S: Simd>(&mut self, simd: S, bit: u32, to: &mut Keys) {
        self.select::<S, true>(simd, bit, to);
    }

    /// Copies the keys that lack `bit` to `to`, and drops that bit from both lists.
    pub fn copy_lacking<S: Simd>(&mut self, simd: S, bit: u32, to: &mut Keys) {
        self.select::<S, false>(simd, bit, to);
    }

    fn select<S: Simd, const MOVE: bool>(&mut self, simd: S, bit: u32, to: &mut Keys) {
        simd.enable(
            #[inline(always)]
            move || match (words_for(self.bits), words_for(self.bits - 1)) {
                (1, _) => self.select_words::<S, MOVE, 1, 1>(simd, bit, to),
                (_, 1) => self.select_words::<S, MOVE, 2, 1>(simd, bit, to),
                _ => self.select_words::<S, MOVE, 2, 2>(simd, bit, to),
            },
        );
    }

    /// Keys have `BEFORE` words and are left with `AFTER`. The highest bit takes the place of `bit`.
    #[inline(always)]
    fn select_words<S: Simd, const MOVE: bool, const BEFORE: usize, const AFTER: usize>(
        &mut self,
        simd: S,
        bit: u32,
        to: &mut Keys,
    ) {
        self.bits -= 1;
        let wanted = [simd.splat((1u64 << bit) as u32), simd.splat((1u64 << bit >> 32) as u32)];
        let (down, up) = (simd.splat(self.bits % 32), simd.splat(bit % 32));
        let ([low, high], [to_low, to_high]) = (&mut self.words, &mut to.words);
        let (mut from, mut into) = ([&mut **low, &mut **high], [&mut **to_low, &mut **to_high]);
        let (len, mut taken) = (self.len, 0);
        // Whole vectors first, so that their loop does no masking.
        macro_rules! step {
            ($at:expr, $lanes:expr) => {{
                let keys = [simd.load(from[0], $at), simd.load(from[BEFORE - 1], $at)];
                let mut tested = keys[0].and(wanted[0]);
                if BEFORE == 2 {
                    tested = tested.or(keys[1].and(wanted[1]));
                }
                let (having, lacking) = (tested.nonzero_lanes() & $lanes, tested.zero_lanes() & $lanes);
                let chosen = if MOVE { having } else { lacking };
                let highest = keys[1].shr(down).shl(up);
                for word in 0..AFTER {
                    let shortened = keys[word].without(wanted[word]).or(highest.and(wanted[word]));
                    shortened.pack(chosen).store(&mut into[word], taken);
                    if MOVE {
                        shortened.pack(lacking).store(&mut from[word], $at - taken);
                    } else if AFTER == 1 || word == bit as usize / 32 {
                        shortened.store(&mut from[word], $at);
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
        (to.len, to.bits) = (taken, self.bits);
        if MOVE {
            self.len -= taken;
        }
    }
}
