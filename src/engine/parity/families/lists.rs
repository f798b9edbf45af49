//! Lists of entries, one for each set of odd columns, and how a row is added to them.
//!
//! An *entry* is a placement of some queens of one colour, as the mask of the diagonals that they take.

use super::subsets::Subsets;
use crate::board::ones;
use crate::engine::parity::{Abandoned, arm::arm_lines};
use crate::simd::sideways::{MAX_GROUP, Sideways};
use crate::simd::{CacheLine, MAX_LANES, Simd, Vector, array_of};

/// Lanes of padding after a list: entries that no queen fits, enough to fill a group.
const PADDING: usize = 2 * MAX_GROUP;

/// The planes of a square's two diagonals. Each is one further for the next row of the same parity.
pub(super) fn planes_of(row: usize, column: usize) -> [usize; 2] {
    [(row + column) / 2, 32 + (row + 31 - column) / 2]
}

/// A row that is to get a queen, in one of the columns of one parity.
pub(super) struct NewRow {
    pub open: u16,
    pub queens: [u64; 16],
}

impl NewRow {
    pub fn new<S: Simd>(open: &[u64; 64], row: usize, parity: usize) -> NewRow {
        let bit = |plane| 1 << S::Sideways::bit_of(plane);
        let queens = array_of(|column| planes_of(row, 2 * column + parity).map(bit).iter().sum());
        NewRow {
            open: arm_lines(open[row], parity as u32) as u16,
            queens,
        }
    }
}

/// The lists of all sets of one size. Lengths are in lanes, of which an entry has two.
#[derive(Default)]
pub(super) struct Level {
    lines: Vec<CacheLine<[u32; MAX_LANES]>>,
    /// The line at which each list begins, and at last that at which they all end.
    starts: Vec<u32>,
}

impl Level {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    #[inline(always)]
    pub fn lines_in_use(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    /// Grows it by a quarter or more, out of `spare` bytes.
    #[cold]
    fn grow(&mut self, spare: &mut usize) -> Result<(), Abandoned> {
        let lines = (self.lines.len() / 4).max(64);
        *spare = spare
            .checked_sub(lines * size_of::<CacheLine<[u32; MAX_LANES]>>())
            .ok_or(Abandoned::TooLong)?;
        self.lines.reserve_exact(lines);
        self.lines
            .resize(self.lines.len() + lines, CacheLine::default());
        Ok(())
    }

    pub fn clear(&mut self) {
        self.starts.clear();
        self.starts.push(0);
    }

    /// Makes it the one list of the empty set.
    pub fn start_with(&mut self, entries: &[u64], spare: &mut usize) -> Result<(), Abandoned> {
        while self.bytes() < size_of_val(entries) + 4 * PADDING {
            self.grow(spare)?;
        }
        let all: &mut [u64] = bytemuck::cast_slice_mut(&mut self.lines);
        all[..entries.len()].copy_from_slice(entries);
        all[entries.len()..][..MAX_GROUP].fill(u64::MAX);
        self.starts = vec![0, (2 * entries.len()).div_ceil(MAX_LANES) as u32];
        Ok(())
    }

    /// The first list, and its padding.
    #[inline(always)]
    pub fn entries(&self) -> &[u64] {
        bytemuck::cast_slice(&self.lines)
    }

    /// Adds the list of `set`, and returns its number of entries. For each of its columns, it has the entries
    /// of the set without that one, in the level `above`, that a queen there in this `row` fits.
    #[inline(always)]
    pub fn add_list<S: Simd>(
        &mut self,
        simd: S,
        (above, subsets): (&Level, &Subsets),
        (row, set): (&NewRow, u16),
        spare: &mut usize,
    ) -> Result<usize, Abandoned> {
        let start = self.lines_in_use() * MAX_LANES;
        let end = loop {
            match above.extend(
                simd,
                subsets,
                (row, set),
                bytemuck::cast_slice_mut(&mut self.lines),
                start,
            ) {
                Some(end) => break end,
                None => self.grow(spare)?,
            }
        };
        self.starts.push(end.div_ceil(MAX_LANES) as u32);
        Ok((end - start) / 2)
    }

    /// Writes that list and its padding from `end` on, and returns where the list ends; `None` without the room.
    #[inline(always)]
    fn extend<S: Simd>(
        &self,
        simd: S,
        subsets: &Subsets,
        (row, set): (&NewRow, u16),
        to: &mut [u32],
        mut end: usize,
    ) -> Option<usize> {
        let lines = &self.lines[..];
        let starts = &self.starts[..];
        for column in ones((set & row.open).into()) {
            let place = subsets.place_of(set ^ 1 << column);
            let list = &lines[starts[place] as usize..starts[place + 1] as usize];
            let queen = simd.splat_entry(row.queens[column % 16]);
            let last_start = to.len().checked_sub(MAX_LANES)?;
            for CacheLine(entries) in list {
                if end > last_start {
                    return None;
                }
                let window = &mut to[end..][..MAX_LANES];
                let mut filled = 0;
                for at in (0..MAX_LANES).step_by(S::LANES) {
                    let (kept, len) = simd.load(entries, at).join_disjoint(queen);
                    kept.store(window, filled);
                    filled += len;
                }
                end += filled;
            }
        }
        to.get_mut(end..end + PADDING)?.fill(u32::MAX);
        Some(end)
    }
}
