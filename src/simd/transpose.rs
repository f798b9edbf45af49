//! Transposes a small matrix of bits or bytes in every lane, with one vector for each row.

use super::{Simd, Vector};

/// Bit `b` of row `r` becomes bit `r` of row `b`.
#[inline(always)]
pub(crate) fn transpose_bits<S: Simd>(simd: S, rows: &mut [S::Vector; 32]) {
    swap_corners(simd, rows, 16, 16);
    swap_corners(simd, rows, 8, 8);
    swap_corners(simd, rows, 4, 4);
    swap_corners(simd, rows, 2, 2);
    swap_corners(simd, rows, 1, 1);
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

/// One step of a transposition: in each block of `2 * height` rows by `2 * width` bits, swaps the
/// two quarters off the diagonal.
#[inline(always)]
fn swap_corners<S: Simd>(simd: S, rows: &mut [S::Vector; 32], height: usize, width: u32) {
    let (shift, low) = (simd.splat(width), simd.splat(u32::MAX / ((1 << width) + 1)));
    for pair in 0..16 {
        let at = pair / height * 2 * height + pair % height;
        let (upper, lower) = (rows[at], rows[at + height]);
        rows[at] = upper.and(low).or(lower.shl(shift).without(low));
        rows[at + height] = upper.shr(shift).and(low).or(lower.without(low));
    }
}
