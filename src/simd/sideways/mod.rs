//! Operations on 64-bit *entries* that have been turned on their side, so that a word has one bit
//! of each.
//!
//! The widths that suit this differ more between instruction sets than those of
//! [`Vector`](super::Vector): a lane is 32 bits where a CPU counts bits in those, and elsewhere a
//! byte or two nibbles.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bytes;

pub(crate) use bytes::Bytes;

use super::{WordLine, array_of};

pub(crate) const SIDEWAYS_LANES: usize = 16;

/// A number for each lane. It stops at `u16::MAX`.
pub(crate) type Counts = [u16; SIDEWAYS_LANES];
/// A wider number for each lane.
pub(crate) type Totals = [u32; SIDEWAYS_LANES];
/// A group of entries on its side: 64 *planes*, each with one bit of every entry.
pub(crate) type Planes = [WordLine; 4];

pub(crate) trait Sideways: Copy {
    /// Sixteen lanes, each with a bit for every entry of a group; or a sum for each lane.
    type Lanes: Copy;
    /// Entries in a group; divides those of a block.
    const GROUP: usize;
    /// How often [`Sideways::add_common`] may add to one sum.
    const ROOM: usize;
    /// How many [`Sideways::Lanes`] a loop can keep in registers, beside its own few.
    const REGISTERS: usize = 12;

    /// The bit of an entry that goes to a plane.
    fn bit_of(plane: usize) -> usize {
        plane % 8 * 8 + plane / 8
    }
    /// Turns the entries of a `list` in the back end's blocks, from the group with this `index`.
    fn turn(self, list: &[WordLine], index: usize, planes: &mut Planes);
    /// In lane `i`, the entries that are in neither plane `first + i` nor plane `second + i`. Both
    /// are 48 at most.
    fn in_neither(self, planes: &Planes, first: usize, second: usize) -> Self::Lanes;
    /// For [`Sideways::pick`]: the lane that each one copies, or `None` to be empty.
    fn picker(self, sources: [Option<u8>; SIDEWAYS_LANES]) -> Self::Lanes;
    fn pick(self, lanes: Self::Lanes, picker: Self::Lanes) -> Self::Lanes;
    /// Adds to each lane of `sums` the number of entries that are in both `a` and `b`.
    fn add_common(self, sums: Self::Lanes, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;
    fn no_sums(self) -> Self::Lanes;
    /// Adds `sums` to those `counts` whose lane of `kept` is all ones. The others are all zeros.
    fn add_to(self, counts: &mut Counts, sums: Self::Lanes, kept: &Counts);
    /// `totals` plus `counts` times `factors`, lane by lane.
    #[inline(always)]
    fn add_products(self, totals: Totals, counts: Counts, factors: Totals) -> Totals {
        array_of(|lane| totals[lane] + u32::from(counts[lane]) * factors[lane])
    }
}

/// Sixteen planes of a byte each.
#[inline(always)]
fn sixteen_planes(planes: &Planes, first: usize) -> &[u8; 16] {
    bytemuck::bytes_of(planes)[first % 64..]
        .first_chunk()
        .expect("the array is longer")
}
