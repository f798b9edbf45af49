//! Lists of 64-bit *entries* in *blocks*, and the filter that makes one list from several.
//!
//! A list has whole blocks. Its last is padded with entries of all ones, which no queen fits. The
//! layout of a block is the back end's own:
//!
//! | Layout | Entries | A line of the cache holds | For |
//! |---|--:|---|---|
//! | `byte_planes` | 64 | One byte of every entry | AVX-512 with its extensions |
//! | `whole` | 16 | Eight entries, whole | All others |

#[cfg(target_arch = "x86_64")]
mod byte_planes;
mod whole;

pub(crate) use whole::Whole;

use super::WordLine;
use std::ops::Range;

/// The columns that a row of queens has.
pub(crate) const COLUMNS: usize = 16;

/// A list whose entries are to get the queen of one `column`.
pub(crate) struct Source {
    pub blocks: Range<usize>,
    pub column: usize,
}

pub(crate) trait Blocks: Copy {
    /// Lines of the cache in a block.
    const LINES: usize;
    const ENTRIES: usize = Self::LINES * size_of::<WordLine>() / size_of::<u64>();
    /// A row of queens, as [`Blocks::extend`] wants it.
    type Queens: Copy;

    /// Where a list keeps one `byte` of an `entry`, with byte 0 the least significant.
    fn place_of(entry: usize, byte: usize) -> usize;

    /// From the entry of each column's queen, which has two bits set.
    fn queens(entries: [u64; COLUMNS]) -> Self::Queens;

    /// Makes one list of the entries that share no bit with their source's queen, each with that
    /// queen added. Returns their number. `to` must have a block more than all the `sources`,
    /// which are lists in `from`.
    fn extend(
        self,
        from: &[WordLine],
        sources: impl Iterator<Item = Source>,
        queens: &Self::Queens,
        to: &mut [WordLine],
    ) -> usize;

    /// Makes a list of some `entries`, which must fit.
    fn write(entries: &[u64], to: &mut [WordLine]) {
        let lines = entries.len().div_ceil(Self::ENTRIES) * Self::LINES;
        let to: &mut [u8] = bytemuck::cast_slice_mut(&mut to[..lines]);
        to.fill(u8::MAX);
        for (index, entry) in entries.iter().enumerate() {
            for (byte, value) in entry.to_le_bytes().into_iter().enumerate() {
                to[Self::place_of(index, byte)] = value;
            }
        }
    }
}
