//! Estimates which bits rule out the most pairs of two lists.

use crate::engine::halves::keys::Keys;

/// Keys sampled from each list. A byte counts them, and twice as many are no faster.
const SAMPLES: usize = 128;

/// For each bit, the share of the pairs that clash on it.
pub(super) struct Clashes {
    shares: [f32; 64],
    /// The length of a key, less the bits that have been taken.
    pub bits: u32,
}

impl Clashes {
    /// Neither list may be empty.
    #[inline(always)]
    pub fn sample(a: &Keys, b: &Keys) -> Clashes {
        let ((in_a, of_a), (in_b, of_b)) = (sample_bits(a), sample_bits(b));
        let (mut shares, scale) = ([0.0; 64], 1.0 / (of_a * of_b) as f32);
        for bit in 0..64 {
            shares[bit] = f32::from(in_a[bit]) * f32::from(in_b[bit]) * scale;
        }
        Clashes { shares, bits: a.bits }
    }

    /// The bit with the largest share, and that share. It is dropped as [`Keys`] drops one.
    #[inline(always)]
    pub fn take_commonest(&mut self) -> Option<(u32, f32)> {
        // Positive floats order as their bits do, and with the position in the lowest six this
        // search is a vector maximum.
        let mut best = 0;
        for bit in 0..64 {
            let entry = self.shares[bit as usize].to_bits() & !63 | bit;
            best = best.max(if bit < self.bits { entry } else { 0 });
        }
        let bit = (best >= 64).then_some(best % 64)?;
        let share = self.shares[bit as usize];
        self.bits -= 1;
        self.shares[bit as usize] = self.shares[self.bits as usize];
        Some((bit, share))
    }
}

/// For each bit, in how many of some evenly spaced keys it is set; and the number of those keys.
#[inline(always)]
fn sample_bits(keys: &Keys) -> ([u8; 64], usize) {
    const ONE_PER_BYTE: u64 = u64::MAX / 255;
    // Byte `b` of `sums[s]` counts bit `8 * b + s`.
    let (mut sums, step) = ([0u64; 8], keys.len.div_ceil(SAMPLES));
    for at in (0..keys.len).step_by(step) {
        let key = keys.get(at);
        for (shift, sum) in sums.iter_mut().enumerate() {
            *sum += key >> shift & ONE_PER_BYTE;
        }
    }
    (std::array::from_fn(|bit| (sums[bit % 8] >> (bit / 8 * 8)) as u8), keys.len.div_ceil(step))
}
