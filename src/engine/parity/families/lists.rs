//! Lists of entries, one for each set of odd columns, and how a row is added to them.
//!
//! An *entry* is a placement of some queens of one colour, as the mask of the diagonals that they
//! take.

use super::subsets::Subsets;
use super::transposed::OpenSquares;
use crate::board::ones;
use crate::engine::parity::cell::Parity;
use crate::engine::{Abandoned, Tally};
use crate::simd::blocks::{Blocks, COLUMNS, Source};
use crate::simd::sideways::Sideways;
use crate::simd::{Simd, WordLine, array_of};

/// The level that holds one list at a time, of the last row of a core. No core is deep enough to
/// reach it.
pub const LAST_LEVEL: usize = 15;

/// The planes of a square's two diagonals: the numbers of their bits, once entries are turned on
/// their side. One colour has only every other diagonal, so 32 planes do for each direction. Each
/// is one further for the next row of the same parity.
pub fn planes_of(row: usize, column: usize) -> [usize; 2] {
    [(row + column) / 2, 32 + (row + 31 - column) / 2]
}

/// A row that is to get a queen, in one of the columns of one parity.
#[derive(Clone, Copy)]
pub struct NewRow<Queens = [u64; COLUMNS]> {
    /// The columns in which it may stand.
    pub open: u16,
    /// For each column, the entry of a queen there.
    pub queens: Queens,
}

impl NewRow {
    /// Its entries have their bits where this back end wants them.
    pub fn new<S: Simd>(_: S, open: &OpenSquares, row: usize, columns: Parity) -> NewRow {
        let bit = |plane| 1 << S::Sideways::bit_of(plane);
        let queens = array_of(|column| planes_of(row, columns.line(column)).map(bit).iter().sum());
        NewRow {
            open: open[row].mask(columns).bits() as u16,
            queens,
        }
    }

    pub fn for_blocks<B: Blocks>(self) -> NewRow<B::Queens> {
        NewRow {
            open: self.open,
            queens: B::queens(self.queens),
        }
    }
}

/// What makes the list of a `set` of odd columns. For each of those columns, it takes the entries
/// of the set without that one, in the level `above`, and adds a queen there in this `row` where it
/// fits.
pub struct Extension<'a, B: Blocks> {
    pub above: &'a Level,
    pub subsets: &'a Subsets,
    pub row: &'a NewRow<B::Queens>,
    pub set: u16,
}

impl<B: Blocks> Extension<'_, B> {
    #[inline(always)]
    fn sources(&self) -> impl Iterator<Item = Source> {
        let starts = &self.above.starts[..];
        ones((self.set & self.row.open).into()).map(move |column| {
            let place = self.subsets.place_of(self.set ^ 1 << column);
            Source {
                blocks: starts[place] as usize..starts[place + 1] as usize,
                column,
            }
        })
    }
}

/// The lists of all sets of one size.
#[derive(Default)]
pub struct Level {
    lines: Vec<WordLine>,
    /// The block at which each list begins, and at last that at which they all end.
    starts: Vec<u32>,
    /// The blocks of the longest list.
    longest: usize,
}

impl Level {
    fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    #[inline(always)]
    pub fn blocks_in_use(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    /// Grows it to so many `lines`, and by a quarter or more, out of `spare` bytes.
    #[cold]
    fn grow_to(&mut self, lines: usize, spare: &mut usize) -> Result<(), Abandoned> {
        let more = (self.lines.len() / 4).max(lines - self.lines.len());
        *spare = spare
            .checked_sub(more * size_of::<WordLine>())
            .ok_or(Abandoned::TooLong)?;
        self.lines.reserve_exact(more);
        self.lines
            .resize(self.lines.len() + more, WordLine::default());
        Ok(())
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.starts.clear();
        self.starts.push(0);
        self.longest = 0;
    }

    /// Makes it the one list of the empty set.
    pub fn start_with<B: Blocks>(
        &mut self,
        entries: &[u64],
        spare: &mut usize,
    ) -> Result<(), Abandoned> {
        let blocks = entries.len().div_ceil(B::ENTRIES);
        if self.lines.len() < blocks * B::LINES {
            self.grow_to(blocks * B::LINES, spare)?;
        }
        B::write(entries, &mut self.lines);
        self.clear();
        self.end_list(blocks);
        Ok(())
    }

    #[inline(always)]
    fn end_list(&mut self, blocks: usize) {
        self.starts.push((self.blocks_in_use() + blocks) as u32);
        self.longest = self.longest.max(blocks);
    }

    /// From the first list on.
    #[inline(always)]
    pub fn lines(&self) -> &[WordLine] {
        &self.lines
    }

    /// Adds a list, and returns its number of entries.
    #[inline(always)]
    pub fn add_list<B: Blocks>(
        &mut self,
        blocks: B,
        extension: Extension<B>,
        spare: &mut usize,
    ) -> Result<usize, Abandoned> {
        let above = extension.above;
        let start = self.blocks_in_use() * B::LINES;
        let most_blocks = extension.set.count_ones() as usize * above.longest;
        let room = start + (most_blocks + 1) * B::LINES;
        if self.lines.len() < room {
            self.grow_to(room, spare)?;
        }
        let list = &mut self.lines[start..];
        let len = blocks.extend(
            &above.lines,
            extension.sources(),
            &extension.row.queens,
            list,
        );
        #[cfg(test)]
        super::flips::strike::<B>(list, len);
        self.end_list(len.div_ceil(B::ENTRIES));
        Ok(len)
    }
}

/// The lists of one worker.
#[derive(Default)]
pub struct Levels {
    /// By the number of rows added.
    pub levels: [Level; LAST_LEVEL + 1],
    /// Bytes that they may still grow by.
    pub spare: usize,
    pub work: Tally,
}

impl Levels {
    pub fn limit_to(&mut self, bytes: usize) {
        if self.bytes() > bytes {
            self.levels = Default::default();
        }
        self.spare = bytes - self.bytes();
    }

    fn bytes(&self) -> usize {
        self.levels.iter().map(Level::bytes).sum()
    }

    /// Gives back the room of all lists.
    pub fn free(&mut self) {
        self.spare += self.bytes();
        self.levels = Default::default();
    }
}
