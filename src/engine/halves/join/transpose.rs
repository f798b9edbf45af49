//! Transposes a small matrix of bits or bytes in every lane, with one vector for each row.

use crate::simd::{Simd, Vector};

/// Byte `b` of row `r` becomes byte `r` of row `b`.
#[inline(always)]
pub(super) fn transpose_bytes<S: Simd>(simd: S, mut rows: [S::Vector; 4]) -> [S::Vector; 4] {
    swap_corners(simd, &mut rows, 2, 16);
    swap_corners(simd, &mut rows, 1, 8);
    rows
}

/// One step of a transposition: in each block of `2 * height` rows by `2 * width` bits, swaps the
/// two quarters off the diagonal.
#[inline(always)]
pub(super) fn swap_corners<S: Simd, const ROWS: usize>(
    simd: S,
    rows: &mut [S::Vector; ROWS],
    height: usize,
    width: u32,
) {
    let (shift, low) = (simd.splat(width), simd.splat(u32::MAX / ((1 << width) + 1)));
    for pair in 0..ROWS / 2 {
        let at = pair / height * 2 * height + pair % height;
        let (upper, lower) = (rows[at], rows[at + height]);
        rows[at] = upper.and(low).or(lower.shl(shift).without(low));
        rows[at + height] = upper.shr(shift).and(low).or(lower.without(low));
    }
}
