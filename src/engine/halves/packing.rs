//! Squeezes the diagonals that two regions share into consecutive bits.
//!
//! This is `pext`, done with a shift and a mask per run of bits: that works on whole vectors, and
//! on the CPUs where `pext` is missing or slow.

use super::frame::Diagonals;
use crate::board::low_bits;
use crate::simd::Beside;

/// Neighbouring diagonals, which move together.
struct Band {
    direction: usize,
    /// Packed position minus diagonal number.
    shift: i32,
    /// The packed positions.
    mask: u64,
}

pub(super) struct Packing {
    runs: Vec<Band>,
    /// How many bits a packed value has.
    pub bits: u32,
}

impl Packing {
    /// Keeps the diagonals that both regions reach; no other can hold a clash between them.
    pub fn shared_by(a: Diagonals, b: Diagonals) -> Packing {
        let (mut runs, mut bits) = (Vec::new(), 0);
        for direction in 0..2 {
            let mut shared = a[direction] & b[direction];
            while shared != 0 {
                let first = shared.trailing_zeros();
                let run = low_bits((shared >> first).trailing_ones() as usize);
                runs.push(Band { direction, shift: bits as i32 - first as i32, mask: run << bits });
                shared ^= run << first;
                bits += run.count_ones();
            }
        }
        Packing { runs, bits }
    }

    /// Fills `packed` with one 32-bit `word` of each packed value. Bit 0 of `masks[d]` is diagonal
    /// number `origins[d]`.
    #[inline(always)]
    pub fn pack(&self, masks: [&[u32]; 2], origins: [i32; 2], word: u32, packed: &mut [u32]) {
        packed.fill(0);
        for run in &self.runs {
            let mask = (run.mask >> (32 * word)) as u32;
            let shift = run.shift + origins[run.direction] - 32 * word as i32;
            if mask == 0 || shift.abs() >= 32 {
                continue;
            }
            let (up, down) = (shift.max(0) as u32, (-shift).max(0) as u32);
            for (to, from) in packed.iter_mut().beside(masks[run.direction]) {
                *to |= from.wrapping_shl(up).wrapping_shr(down) & mask;
            }
        }
    }
}
