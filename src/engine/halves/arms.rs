//! The ranking that lets a board with a symmetric middle use all eight symmetries.
//!
//! Look along the `n / 2` columns left of the centre, from the edge in, and note for each whether
//! its queen is in the upper half: that pattern of bits is the left *arm*. The right arm is read
//! likewise, and the upper and lower arms note for each row whether its queen is on the left.
//! A symmetry only swaps arms and complements them, so it keeps their ranks. We count the
//! solutions whose left arm ranks highest.

use crate::board::low_bits;

/// Orders arms; an arm and its complement rank the same, and no others do.
pub(super) type Rank = u32;

/// The rank of an arm of `length` lines, given with bit 0 at the edge of the board.
///
/// Any such order gives the right count; of a dozen tried, none needed fewer look-ups than this.
pub(super) fn rank(arm: u32, length: usize) -> Rank {
    // Where neighbouring bits differ: all that complementing keeps.
    (arm ^ arm >> 1) & (low_bits(length) >> 1) as u32
}
