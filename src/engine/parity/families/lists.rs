//! Lists of entries, one for each set of odd columns, and how a row is added to them.
//!
//! An *entry* is a placement of some queens of one colour, as the mask of the diagonals that they
//! take.

use super::subsets::Subsets;
use super::transposed::OpenSquares;
use crate::board::ones;
use crate::engine::Abandoned;
use crate::engine::parity::cell::Parity;
use crate::simd::sideways::{MAX_GROUP, Sideways};
use crate::simd::{MAX_LANES, Simd, Vector, WordLine, array_of};

/// Lanes of padding after a list: entries that no queen fits, enough to fill a group.
const PADDING: usize = 2 * MAX_GROUP;

/// The planes of a square's two diagonals: the numbers of their bits, once entries are turned on
/// their side. One colour has only every other diagonal, so 32 planes do for each direction. Each
/// is one further for the next row of the same parity.
pub fn planes_of(row: usize, column: usize) -> [usize; 2] {
    [(row + column) / 2, 32 + (row + 31 - column) / 2]
}

/// A row that is to get a queen, in one of the columns of one parity.
pub struct NewRow {
    /// The columns in which it may stand.
    pub open: u16,
    /// For each column, the entry of a queen there.
    pub queens: [u64; 16],
}

impl NewRow {
    pub fn new<S: Simd>(open: &OpenSquares, row: usize, columns: Parity) -> NewRow {
        let bit = |plane| 1 << S::Sideways::bit_of(plane);
        let queens = array_of(|column| planes_of(row, columns.line(column)).map(bit).iter().sum());
        NewRow {
            open: open[row].mask(columns).bits() as u16,
            queens,
        }
    }
}

/// What makes the list of a `set` of odd columns. For each of those columns, it takes the entries
/// of the set without that one, in the level `above`, and adds a queen there in this `row` where it
/// fits.
#[derive(Clone, Copy)]
pub struct Extension<'a> {
    pub above: &'a Level,
    pub subsets: &'a Subsets,
    pub row: &'a NewRow,
    pub set: u16,
}

/// The lists of all sets of one size. Lengths are in lanes, of which an entry has two.
#[derive(Default)]
pub struct Level {
    lines: Vec<WordLine>,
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
            .checked_sub(lines * size_of::<WordLine>())
            .ok_or(Abandoned::TooLong)?;
        self.lines.reserve_exact(lines);
        self.lines
            .resize(self.lines.len() + lines, WordLine::default());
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

    /// Adds a list, and returns its number of entries.
    #[inline(always)]
    pub fn add_list<S: Simd>(
        &mut self,
        simd: S,
        extension: Extension,
        spare: &mut usize,
    ) -> Result<usize, Abandoned> {
        let start = self.lines_in_use() * MAX_LANES;
        let end = loop {
            match extension.write(simd, bytemuck::cast_slice_mut(&mut self.lines), start) {
                Some(end) => break end,
                None => self.grow(spare)?,
            }
        };
        #[cfg(test)]
        super::flips::strike(&mut bytemuck::cast_slice_mut(&mut self.lines)[start / 2..end / 2]);
        self.starts.push(end.div_ceil(MAX_LANES) as u32);
        Ok((end - start) / 2)
    }
}

impl Extension<'_> {
    /// Writes its list and the padding from `end` on, and returns where the list ends; `None`
    /// without the room.
    #[inline(always)]
    fn write<S: Simd>(self, simd: S, to: &mut [u32], mut end: usize) -> Option<usize> {
        let Extension {
            above,
            subsets,
            row,
            set,
        } = self;
        let lines = &above.lines[..];
        let starts = &above.starts[..];
        for column in ones((set & row.open).into()) {
            let place = subsets.place_of(set ^ 1 << column);
            let list = &lines[starts[place] as usize..starts[place + 1] as usize];
            let queen = simd.splat_entry(row.queens[column % 16]);
            let last_start = to.len().checked_sub(MAX_LANES)?;
            for WordLine(entries) in list {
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
