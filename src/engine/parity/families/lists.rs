//! Lists of entries, one for each set of odd columns, and how a row is added to them.
//!
//! An *entry* is a placement of some queens of one colour, as the mask of the diagonals that they
//! take.

use super::pages::Pages;
use super::subsets::Step;
use super::transposed::OpenSquares;
use crate::engine::parity::cell::Parity;
use crate::engine::{Abandoned, Tally};
use crate::simd::blocks::{Blocks, COLUMNS, Source};
use crate::simd::sideways::Sideways;
use crate::simd::{Simd, WordLine, array_of};

/// The level that holds a few lists at a time, of the last row of a core. No core is deep enough
/// to reach it.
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

/// Where a list lies in its level.
#[derive(Clone, Copy)]
struct Span {
    first_block: u32,
    entries: u32,
}

/// The lists of some sets of one size, in the order of their places.
#[derive(Default)]
pub struct Level {
    lines: Pages<WordLine>,
    spans: Vec<Span>,
    /// The blocks of all the lists.
    blocks: usize,
    /// The blocks of the longest.
    longest: usize,
}

impl Level {
    fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    pub fn lines_in_use<B: Blocks>(&self) -> usize {
        self.blocks * B::LINES
    }

    /// Grows it to so many `lines`, and by a quarter or more, out of `spare` bytes.
    #[cold]
    fn grow_to(&mut self, lines: usize, spare: &mut usize) -> Result<(), Abandoned> {
        let more = (self.lines.len() / 4).max(lines - self.lines.len());
        // While it moves, it is held twice.
        let moves = self.lines.len() + more > self.lines.capacity();
        let old_copy = if moves { self.bytes() } else { 0 };
        *spare = spare
            .checked_sub(more * size_of::<WordLine>())
            .filter(|&left| left >= old_copy)
            .ok_or(Abandoned::TooLong)?;
        self.lines.resize(self.lines.len() + more);
        Ok(())
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.blocks = 0;
        self.longest = 0;
    }

    /// Makes it the one list of the empty set.
    pub fn start_with<B: Blocks>(
        &mut self,
        entries: &[u64],
        spare: &mut usize,
    ) -> Result<(), Abandoned> {
        let lines = entries.len().div_ceil(B::ENTRIES) * B::LINES;
        if self.lines.len() < lines {
            self.grow_to(lines, spare)?;
        }
        B::write(entries, &mut self.lines);
        self.clear();
        self.end_list::<B>(entries.len());
        Ok(())
    }

    #[inline(always)]
    fn end_list<B: Blocks>(&mut self, entries: usize) {
        self.spans.push(Span {
            first_block: self.blocks as u32,
            entries: entries as u32,
        });
        let blocks = entries.div_ceil(B::ENTRIES);
        self.blocks += blocks;
        self.longest = self.longest.max(blocks);
    }

    #[inline(always)]
    pub fn lists<B: Blocks>(&self) -> impl Iterator<Item = List<'_>> {
        self.spans.iter().map(|span| List {
            lines: &self.lines[span.first_block as usize * B::LINES..],
            entries: span.entries as usize,
        })
    }

    /// Adds the lists of some `sets`, each given by the steps to it, and returns their entries. A
    /// step takes a list of the level `above`, and adds a queen in the `row` where it fits.
    #[inline(always)]
    pub fn add_lists<'a, B: Blocks>(
        &mut self,
        blocks: B,
        above: &Level,
        sets: impl Iterator<Item = &'a [Step]>,
        row: &NewRow<B::Queens>,
        spare: &mut usize,
    ) -> Result<usize, Abandoned> {
        let lines = &above.lines[..];
        let spans = &above.spans[..];
        let open = row.open;
        let source = |step: &Step| {
            let span = spans[usize::from(step.place)];
            let first = span.first_block as usize;
            Source {
                blocks: first..first + (span.entries as usize).div_ceil(B::ENTRIES),
                column: step.column.into(),
            }
        };
        let mut added = 0;
        for steps in sets {
            let room = (self.blocks + steps.len() * above.longest + 1) * B::LINES;
            if self.lines.len() < room {
                self.grow_to(room, spare)?;
            }
            let list = &mut self.lines[self.blocks * B::LINES..];
            let steps = steps.iter().filter(|step| open >> step.column & 1 == 1);
            let entries = blocks.extend(lines, steps.map(source), &row.queens, list);
            #[cfg(test)]
            super::flips::strike::<B>(list, entries);
            self.end_list::<B>(entries);
            added += entries;
        }
        Ok(added)
    }
}

#[derive(Clone, Copy)]
pub struct List<'a> {
    /// From its first block on.
    pub lines: &'a [WordLine],
    pub entries: usize,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_grows_only_if_there_is_room_for_both_copies_while_it_moves() {
        let line = size_of::<WordLine>();
        let mut level = Level::default();
        assert!(level.grow_to(100, &mut (100 * line)).is_ok());
        assert!(level.grow_to(150, &mut (149 * line)).is_err());
        let mut spare = 150 * line;
        assert!(level.grow_to(150, &mut spare).is_ok());
        assert_eq!(spare, 100 * line);
    }
}
