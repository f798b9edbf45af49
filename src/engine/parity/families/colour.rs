//! Counts one colour with a given fixed arm: for every member of some families, and every wanted set of odd columns.

use super::cover::Family;
use super::last_rows::LastRows;
use super::lists::{Level, NewRow};
use super::subsets::Subsets;
use crate::board::ones;
use crate::engine::parity::Abandoned;
use crate::engine::{Stop, Tally};
use crate::simd::Simd;
use crate::simd::sideways::{Counts, Sideways};

/// Shorter lists cost more to set up than the cache saves.
const LINES_IN_A_LIST: usize = 32;
/// The placements to extend at first, from whose lists the number for the next time is judged.
const FIRST_PART: usize = 1024;

pub(super) struct Colour<'a, S> {
    pub simd: S,
    /// Each row's open squares.
    pub open: &'a [u64; 64],
    /// That of the rows whose queens are in odd columns.
    pub parity: usize,
    /// Those of the fixed arm. Bit `j` is column `2j`.
    pub even_columns: u16,
    pub odd_columns: &'a Subsets,
    pub families: &'a [Family],
    pub stop: &'a Stop,
}

/// The lists of one worker.
#[derive(Default)]
pub(super) struct Levels {
    /// By the number of rows added. Those of the core's last row are used one at a time.
    levels: [Level; 16],
    /// Bytes that they may still grow by.
    spare: usize,
    pub work: Tally,
}

impl Levels {
    pub fn limit_to(&mut self, bytes: usize) {
        match bytes.checked_sub(self.levels.iter().map(Level::bytes).sum()) {
            Some(spare) => self.spare = spare,
            None => (self.levels, self.spare) = (Default::default(), bytes),
        }
    }

    /// Gives back the room of all lists.
    fn free(&mut self) {
        self.spare += std::mem::take(&mut self.levels)
            .iter()
            .map(Level::bytes)
            .sum::<usize>();
    }
}

impl<S: Simd> Colour<'_, S> {
    /// For each family, `counts` has one for each wanted set and one to spare. The fixed arm has these `rows` of
    /// the board. Its placements are extended some at a time, so that the lists stay near the cache; and if
    /// they still pass the memory limit, fewer at a time, down to one.
    pub fn count(
        &self,
        rows: u64,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        let mut rows: Vec<_> = ones(rows).collect();
        let middle = rows.iter().sum::<usize>() / rows.len().max(1);
        rows.sort_by_key(|row| row.abs_diff(middle));
        let rows: Vec<_> = rows
            .into_iter()
            .map(|row| NewRow::new::<S>(self.open, row, 0))
            .collect();
        let mut entries = Vec::new();
        place(&rows, self.even_columns, 0, &mut entries);
        levels.work.placements += entries.len() as u64;
        let mut most = entries.len();
        loop {
            match self.in_parts(&entries, most, levels, counts) {
                Err(Abandoned::TooLong) if most > 1 => most /= 2,
                outcome => return outcome,
            }
            levels.free();
        }
    }

    fn in_parts(
        &self,
        mut entries: &[u64],
        most: usize,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        counts.fill([0; 16]);
        let ideal_lines = LINES_IN_A_LIST
            * self
                .odd_columns
                .by_size
                .iter()
                .map(Vec::len)
                .max()
                .unwrap_or(1);
        let mut at_once = FIRST_PART;
        while !entries.is_empty() {
            let parts = (entries.len() / at_once)
                .max(entries.len().div_ceil(most))
                .max(1);
            let part = entries
                .split_off(..entries.len().div_ceil(parts))
                .expect("it is a part");
            let lines = self.extend(part, levels, counts)?;
            at_once = (part.len() * ideal_lines / lines.max(1)).max(1);
        }
        Ok(())
    }

    /// Returns the most lines that a level had.
    fn extend(
        &self,
        entries: &[u64],
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<usize, Abandoned> {
        let new_row = |row: u8| NewRow::new::<S>(self.open, 2 * usize::from(row) + self.parity, 1);
        let Levels {
            levels,
            spare,
            work,
        } = levels;
        let subsets = self.odd_columns;
        let simd = self.simd;
        levels[0].start_with(entries, spare)?;
        let mut listed: &[u8] = &[];
        let mut most_lines = 0;
        for (family, counts) in self
            .families
            .iter()
            .zip(counts.chunks_mut(subsets.wanted().len() + 1))
        {
            // Cores that begin with the same rows share those levels.
            let first_rows = family.core.split_last().map_or(&[][..], |(_, rows)| rows);
            let shared = first_rows
                .iter()
                .zip(listed)
                .take_while(|(row, other)| row == other)
                .count();
            for (depth, &row) in first_rows.iter().enumerate().skip(shared) {
                let [above, level] = levels
                    .get_disjoint_mut([depth, depth + 1])
                    .expect("they differ");
                let row = new_row(row);
                level.clear();
                simd.enable(
                    #[inline(always)]
                    || -> Result<(), Abandoned> {
                        for &set in &subsets.by_size[depth + 1] {
                            self.stop.check()?;
                            work.placements +=
                                level.add_list(simd, (above, subsets), (&row, set), spare)? as u64;
                        }
                        Ok(())
                    },
                )?;
                most_lines = most_lines.max(level.lines_in_use());
            }
            listed = first_rows;
            let last_row = family.core.last().map(|&row| new_row(row));
            let [above, level] = levels
                .get_disjoint_mut([first_rows.len(), 15])
                .expect("they differ");
            simd.enable(
                #[inline(always)]
                || -> Result<(), Abandoned> {
                    let mut last_rows =
                        LastRows::new(simd.sideways(), family, self.parity, self.open);
                    let cores = &subsets.by_size[family.core.len()];
                    let mut endings = &subsets.endings[..];
                    for (&set, &columns) in cores.iter().zip(&subsets.last_columns) {
                        self.stop.check()?;
                        level.clear();
                        let len = match &last_row {
                            Some(row) => {
                                level.add_list(simd, (above, subsets), (row, set), spare)?
                            }
                            None => entries.len(),
                        };
                        let list = if last_row.is_some() {
                            level.entries()
                        } else {
                            above.entries()
                        };
                        work.placements += len as u64;
                        let pairs =
                            (columns.count_ones() * (columns.count_ones() - 1) / 2) as usize;
                        let these = endings
                            .split_off(..pairs)
                            .expect("it has one for every two columns");
                        let groups = len.div_ceil(S::Sideways::GROUP);
                        last_rows.count(
                            &list[..groups * S::Sideways::GROUP],
                            columns,
                            these,
                            counts,
                        );
                        work.lookups += (groups * pairs) as u64;
                    }
                    Ok(())
                },
            )?;
        }
        Ok(most_lines)
    }
}

/// Lists every way to fill `rows` with these `columns`.
fn place(rows: &[NewRow], columns: u16, entry: u64, entries: &mut Vec<u64>) {
    let Some((row, rows)) = rows.split_first() else {
        return entries.push(entry);
    };
    let fits = |column: usize| u16::from(entry & row.queens[column % 16] == 0) << column;
    let fitting =
        ones((columns & row.open).into()).fold(0, |fitting, column| fitting | fits(column));
    for column in ones(fitting.into()) {
        place(
            rows,
            columns ^ 1 << column,
            entry | row.queens[column],
            entries,
        );
    }
}
