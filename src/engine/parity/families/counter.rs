//! Counts one colour with a given fixed arm: for every member of some families, and every share of
//! the odd columns.

use super::cover::Family;
use super::last_rows::LastRows;
use super::lists::{Extension, Level, NewRow};
use super::subsets::Subsets;
use super::transposed::TransposedTile;
use crate::board::ones;
use crate::engine::parity::cell::{Colour, ColumnMask, Parity, RowMask, Rows};
use crate::engine::{Abandoned, Stop, Stopped, Tally};
use crate::simd::Simd;
use crate::simd::sideways::{Counts, Sideways};

/// Shorter lists cost more to set up than the cache saves.
const LINES_IN_A_LIST: usize = 32;
/// The placements to extend at first, from whose lists the number for the next time is judged.
const FIRST_BATCH: usize = 1024;
/// The level that holds one list at a time, of the last row of a core. No core is deep enough to
/// reach it.
const LAST_LEVEL: usize = 15;

pub struct ColourCounter<'a, S> {
    pub simd: S,
    pub tile: &'a TransposedTile,
    pub colour: Colour,
    /// `None` if the colour is to be backtracked.
    pub subsets: Option<&'a Subsets>,
    pub families: &'a [Family],
    pub stop: &'a Stop,
}

/// The lists of one worker.
#[derive(Default)]
pub struct Levels {
    /// By the number of rows added.
    levels: [Level; LAST_LEVEL + 1],
    /// Bytes that they may still grow by.
    spare: usize,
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
    fn free(&mut self) {
        self.spare += self.bytes();
        self.levels = Default::default();
    }
}

impl<S: Simd> ColourCounter<'_, S> {
    /// The parity of the rows that are added to the fixed arm.
    fn added_rows(&self) -> Parity {
        self.colour.across(Parity::Odd)
    }

    /// For each family, `counts` has one for each share of the odd columns and one to spare.
    ///
    /// The placements of the arm in the `fixed_rows` are extended in batches, so that the lists
    /// stay near the cache. If they still pass the memory limit, the batches are halved, down to
    /// one.
    pub fn count(
        &self,
        fixed_rows: RowMask,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        let entries = self.fixed_arm(fixed_rows);
        levels.work.placements += entries.len() as u64;
        let Some(subsets) = self.subsets else {
            return Ok(self.backtrack_all(&entries, counts)?);
        };
        let mut largest_batch = entries.len();
        loop {
            match self.in_batches(&entries, largest_batch, subsets, levels, counts) {
                Err(Abandoned::TooLong) if largest_batch > 1 => largest_batch /= 2,
                outcome => return outcome,
            }
            levels.free();
        }
    }

    /// Every placement of the arm in even columns.
    fn fixed_arm(&self, rows: RowMask) -> Vec<u64> {
        let mut entries = Vec::new();
        let columns = self.tile.even_columns[self.colour];
        place(
            &self.new_rows(rows, Parity::Even),
            columns.bits() as u16,
            0,
            &mut |entry| entries.push(entry),
        );
        entries
    }

    /// The `rows` of the arm in `columns` of one parity, from the middle out, as that cuts a search
    /// short soonest.
    fn new_rows(&self, rows: RowMask, columns: Parity) -> Vec<NewRow> {
        let mut rows: Vec<_> = rows.lines(self.colour.across(columns)).iter().collect();
        let middle = rows.iter().sum::<usize>() / rows.len().max(1);
        rows.sort_by_key(|row| row.abs_diff(middle));
        rows.into_iter()
            .map(|row| NewRow::new::<S>(&self.tile.open, row, columns))
            .collect()
    }

    fn in_batches(
        &self,
        mut entries: &[u64],
        largest_batch: usize,
        subsets: &Subsets,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        counts.fill(Counts::default());
        let most_lists = subsets.by_size.iter().map(Vec::len).max().unwrap_or(1);
        let mut ideal_batch = FIRST_BATCH;
        while !entries.is_empty() {
            let batches = (entries.len() / ideal_batch)
                .max(entries.len().div_ceil(largest_batch))
                .max(1);
            let batch = entries
                .split_off(..entries.len().div_ceil(batches))
                .expect("it is no longer than all");
            let most_lines = self.extend(batch, subsets, levels, counts)?;
            ideal_batch = (batch.len() * LINES_IN_A_LIST * most_lists / most_lines.max(1)).max(1);
        }
        Ok(())
    }

    /// Adds the counts of one `batch`, and returns the most lines of the cache that a level had.
    fn extend(
        &self,
        batch: &[u64],
        subsets: &Subsets,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<usize, Abandoned> {
        levels.levels[0].start_with(batch, &mut levels.spare)?;
        let mut listed_rows: &[u8] = &[];
        let mut most_lines = 0;
        let counts = counts.chunks_mut(self.tile.odd_columns.len() + 1);
        for (family, counts) in self.families.iter().zip(counts) {
            // Cores that begin with the same rows share those levels.
            let first_rows = &family.core[..family.core.len().saturating_sub(1)];
            let shared = first_rows
                .iter()
                .zip(listed_rows)
                .take_while(|(row, other)| row == other)
                .count();
            for (depth, &row) in first_rows.iter().enumerate().skip(shared) {
                most_lines = most_lines.max(self.add_level(row, depth, subsets, levels)?);
            }
            listed_rows = first_rows;
            self.finish_family(family, batch.len(), subsets, levels, counts)?;
        }
        Ok(most_lines)
    }

    fn row_of_core(&self, index: u8) -> NewRow {
        NewRow::new::<S>(
            &self.tile.open,
            self.added_rows().line(index.into()),
            Parity::Odd,
        )
    }

    /// Adds a `row` to all the lists at this `depth`, which makes the next level. Returns its
    /// lines.
    fn add_level(
        &self,
        row: u8,
        depth: usize,
        subsets: &Subsets,
        levels: &mut Levels,
    ) -> Result<usize, Abandoned> {
        let Levels {
            levels,
            spare,
            work,
        } = levels;
        let [above, level] = levels
            .get_disjoint_mut([depth, depth + 1])
            .expect("they differ");
        let row = self.row_of_core(row);
        let simd = self.simd;
        level.clear();
        simd.enable(
            #[inline(always)]
            || {
                for &set in &subsets.by_size[depth + 1] {
                    self.stop.check()?;
                    let extension = Extension {
                        above,
                        subsets,
                        row: &row,
                        set,
                    };
                    work.placements += level.add_list(simd, extension, spare)? as u64;
                }
                Ok(level.lines_in_use())
            },
        )
    }

    /// Adds the last row of the family's core, to one list at a time, and counts its last two rows
    /// while that list is in the cache.
    fn finish_family(
        &self,
        family: &Family,
        batch_len: usize,
        subsets: &Subsets,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        let Levels {
            levels,
            spare,
            work,
        } = levels;
        let depth = family.core.len().saturating_sub(1);
        let [above, level] = levels
            .get_disjoint_mut([depth, LAST_LEVEL])
            .expect("they differ");
        let last_of_core = family.core.last().map(|&row| self.row_of_core(row));
        let simd = self.simd;
        simd.enable(
            #[inline(always)]
            || {
                let mut last_rows =
                    LastRows::new(simd.sideways(), family, self.added_rows(), &self.tile.open);
                let sets = &subsets.by_size[family.core.len()];
                let mut endings = &subsets.endings[..];
                for (&set, &columns) in sets.iter().zip(&subsets.last_columns) {
                    self.stop.check()?;
                    level.clear();
                    let len = match &last_of_core {
                        Some(row) => level.add_list(
                            simd,
                            Extension {
                                above,
                                subsets,
                                row,
                                set,
                            },
                            spare,
                        )?,
                        None => batch_len,
                    };
                    let list = if last_of_core.is_some() {
                        level.entries()
                    } else {
                        above.entries()
                    };
                    work.placements += len as u64;
                    let pairs = (columns.count_ones() * (columns.count_ones() - 1) / 2) as usize;
                    let its_endings = endings
                        .split_off(..pairs)
                        .expect("it has one for every two columns");
                    let groups = len.div_ceil(S::Sideways::GROUP);
                    last_rows.count(
                        &list[..groups * S::Sideways::GROUP],
                        columns,
                        its_endings,
                        counts,
                    );
                    work.lookups += (groups * pairs) as u64;
                }
                Ok(())
            },
        )
    }

    /// Fills `counts` without any lists, from the `entries` of the fixed arm.
    fn backtrack_all(&self, entries: &[u64], counts: &mut [Counts]) -> Result<(), Stopped> {
        counts.fill(Counts::default());
        let counts = counts.chunks_mut(self.tile.odd_columns.len() + 1);
        for (family, counts) in self.families.iter().zip(counts) {
            for (lane, member) in family.members.iter().enumerate() {
                let rows = self.tile.rows[self.added_rows()][member.index].masks[self.colour];
                for (columns, counts) in self.tile.odd_columns.iter().zip(&mut *counts) {
                    let count = self.backtrack(entries, rows, columns.masks[self.colour])?;
                    counts[lane] = u16::try_from(count).unwrap_or(u16::MAX);
                }
            }
        }
        Ok(())
    }

    /// The colour's placements in one cell, however many they are.
    pub fn backtrack_cell(&self, rows: Rows, odd_columns: ColumnMask) -> Result<u128, Stopped> {
        let entries = self.fixed_arm(rows.mask(self.added_rows().other()));
        self.backtrack(&entries, rows.mask(self.added_rows()), odd_columns)
    }

    /// The ways to add an arm in these `rows` and `odd_columns` to one of the `entries`.
    fn backtrack(
        &self,
        entries: &[u64],
        rows: RowMask,
        odd_columns: ColumnMask,
    ) -> Result<u128, Stopped> {
        let rows = self.new_rows(rows, Parity::Odd);
        let mut count = 0;
        for &entry in entries {
            self.stop.check()?;
            place(&rows, odd_columns.bits() as u16, entry, &mut |_| count += 1);
        }
        Ok(count)
    }
}

/// Hands `found` every way to add a queen to `entry` in each of `rows`, with these `columns`.
fn place(rows: &[NewRow], columns: u16, entry: u64, found: &mut impl FnMut(u64)) {
    let Some((row, rows)) = rows.split_first() else {
        return found(entry);
    };
    let fits = |column: usize| u16::from(entry & row.queens[column % 16] == 0) << column;
    let fitting =
        ones((columns & row.open).into()).fold(0, |fitting, column| fitting | fits(column));
    for column in ones(fitting.into()) {
        place(
            rows,
            columns ^ 1 << column,
            entry | row.queens[column],
            found,
        );
    }
}
