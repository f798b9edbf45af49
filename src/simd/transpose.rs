//! Transposes a small matrix of bits or bytes in every lane, with one vector for each row.

use super::{Simd, Vector};

/// Bit `b` of row `r` becomes bit `r` of row `b`.
#[inline(always)]
pub(crate) fn transpose_bits<S: Simd>(simd: S, rows: &mut [S::Vector; 32]) {
    swap_corners(simd, rows, 16);
    swap_corners(simd, rows, 8);
    swap_corners(simd, rows, 4);
    swap_corners(simd, rows, 2);
    swap_corners(simd, rows, 1);
}

/// In every run of four lanes, byte `b` of row `r` becomes byte `r` of row `b`.
#[inline(always)]
pub(crate) fn transpose_sixteen_bytes<V: Vector>(rows: [V; 16]) -> [V; 16] {
    // Four perfect shuffles exchange the four bits of the row with those of the byte.
    shuffle(shuffle(shuffle(shuffle(rows))))
}

#[inline(always)]
fn shuffle<V: Vector>(rows: [V; 16]) -> [V; 16] {
    let mut shuffled = rows;
    for row in 0..8 {
        [shuffled[2 * row], shuffled[2 * row + 1]] = rows[row].zip_bytes(rows[row + 8]);
    }
    shuffled
}

/// One step of a transposition: in each block of `2 * size` rows and bits, swaps the
/// two quarters off the diagonal.
#[inline(always)]
fn swap_corners<S: Simd>(simd: S, rows: &mut [S::Vector; 32], size: usize) {
    let shift = simd.splat(size as u32);
    let low = simd.splat(u32::MAX / ((1 << size) + 1));
    for pair in 0..16 {
        let at = pair / size * 2 * size + pair % size;
        let upper = rows[at];
        let lower = rows[at + size];
        rows[at] = upper.and(low).or(lower.shl(shift).without(low));
        rows[at + size] = upper.shr(shift).and(low).or(lower.without(low));
    }
}
