//! Counts one colour with a given fixed arm: for every member of some families, and every share of
//! the odd columns.

use super::batches::Batches;
use super::cover::Family;
use super::last_rows::{LastRows, Turned};
use super::lists::{LAST_LEVEL, Levels, NewRow};
use super::placing::Placer;
use super::subsets::Subsets;
use super::transposed::TransposedTile;
use crate::engine::parity::cell::{Colour, ColumnMask, Parity, RowMask, Rows};
use crate::engine::{Abandoned, Stop, Stopped};
use crate::simd::blocks::Blocks;
use crate::simd::sideways::Counts;
use crate::simd::{Beside, Simd, array_of};
use std::ops::Range;

/// The last level is made a few lists at a time: as many as would fill so many lines of the cache,
/// if they were as long as those above them.
const LINES_AT_ONCE: usize = 1024;
/// Whether to stop is asked only so often.
const LISTS_BETWEEN_CHECKS: usize = 128;

pub struct ColourCounter<'a, S: Simd> {
    simd: S,
    tile: &'a TransposedTile,
    colour: Colour,
    /// `None` if the colour is to be backtracked.
    subsets: Option<&'a Subsets>,
    families: &'a [Family],
    stop: &'a Stop,
    /// Every row that a core could have.
    core_rows: [NewRow<<S::Blocks as Blocks>::Queens>; 16],
    /// For each family, if there are lists.
    last_rows: Vec<LastRows<S::Sideways>>,
    turned: Box<Turned<S::Sideways>>,
    batches: Batches,
}

impl<'a, S: Simd> ColourCounter<'a, S> {
    pub fn new(
        simd: S,
        tile: &'a TransposedTile,
        colour: Colour,
        subsets: Option<&'a Subsets>,
        families: &'a [Family],
        stop: &'a Stop,
    ) -> Self {
        let added_rows = colour.across(Parity::Odd);
        let core_row = |index| {
            NewRow::new(simd, &tile.open, added_rows.line(index), Parity::Odd)
                .for_blocks::<S::Blocks>()
        };
        let last_rows = |family| LastRows::new(simd.sideways(), family, added_rows, &tile.open);
        ColourCounter {
            simd,
            tile,
            colour,
            subsets,
            families,
            stop,
            core_rows: array_of(core_row),
            last_rows: subsets.map_or(Vec::new(), |_| families.iter().map(last_rows).collect()),
            turned: Box::new(Turned::new(simd.sideways())),
            batches: Batches::new(subsets.map_or(0, Subsets::most_of_one_size)),
        }
    }

    fn placer(&self) -> Placer<'a, S> {
        Placer {
            tile: self.tile,
            colour: self.colour,
            simd: self.simd,
        }
    }

    /// For each family, `counts` has one for each share of the odd columns and one to spare.
    ///
    /// The placements of the arm in the `fixed_rows` are extended in batches. If one passes the
    /// memory limit, the arm begins again in smaller ones.
    pub fn count(
        &mut self,
        fixed_rows: RowMask,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        let entries = self.placer().fixed_arm(fixed_rows);
        levels.work.placements += entries.len() as u64;
        counts.fill(Counts::default());
        let Some(subsets) = self.subsets else {
            return Ok(self.backtrack_all(&entries, counts)?);
        };
        let mut left = &entries[..];
        while !left.is_empty() {
            let (batch, rest) = left.split_at(self.batches.next(left.len()));
            match self.extend(batch, subsets, levels, counts) {
                Ok(lines) => {
                    self.batches.note(batch.len(), lines);
                    left = rest;
                }
                Err(Abandoned::TooLong) if self.batches.shrink_below(batch.len()) => {
                    levels.free();
                    counts.fill(Counts::default());
                    left = &entries;
                }
                Err(why) => return Err(why),
            }
        }
        Ok(())
    }

    /// Adds the counts of one `batch`, and returns the most lines of the cache that a level had.
    fn extend(
        &mut self,
        batch: &[u64],
        subsets: &Subsets,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<usize, Abandoned> {
        levels.levels[0].start_with::<S::Blocks>(batch, &mut levels.spare)?;
        let mut listed_rows: &[u8] = &[];
        let mut most_lines = 0;
        let mut finished = 0;
        for siblings in self
            .families
            .chunk_by(|a, b| a.first_rows() == b.first_rows())
        {
            // Cores that begin with the same rows share those levels.
            let first_rows = siblings[0].first_rows();
            let shared = first_rows
                .iter()
                .zip(listed_rows)
                .take_while(|(row, other)| row == other)
                .count();
            for (depth, &row) in first_rows.iter().enumerate().skip(shared) {
                let places = 0..subsets.count(depth + 1);
                self.add_row(row, depth, places, depth + 1, subsets, levels)?;
                let lines = levels.levels[depth + 1].lines_in_use::<S::Blocks>();
                most_lines = most_lines.max(lines);
            }
            listed_rows = first_rows;
            let siblings = finished..finished + siblings.len();
            finished = siblings.end;
            self.finish_families(siblings, subsets, levels, counts)?;
        }
        Ok(most_lines)
    }

    /// Adds a `row` to the lists at this `depth`, and fills the level `into` with those of the
    /// sets at some `places`.
    fn add_row(
        &self,
        row: u8,
        depth: usize,
        places: Range<usize>,
        into: usize,
        subsets: &Subsets,
        levels: &mut Levels,
    ) -> Result<(), Abandoned> {
        let [above, level] = levels
            .levels
            .get_disjoint_mut([depth, into])
            .expect("they differ");
        let row = &self.core_rows[usize::from(row)];
        let blocks = self.simd.blocks();
        level.clear();
        for first in places.clone().step_by(LISTS_BETWEEN_CHECKS) {
            self.stop.check()?;
            let end = places.end.min(first + LISTS_BETWEEN_CHECKS);
            let sets = subsets.steps_to(depth + 1, first..end);
            levels.work.placements += self.simd.enable(
                #[inline(always)]
                || level.add_lists(blocks, above, sets, row, &mut levels.spare),
            )? as u64;
        }
        Ok(())
    }

    /// Finishes some `siblings`: families whose cores differ at most in their last row. It adds
    /// that row to a few lists at a time, and counts the last two rows while those are in the
    /// cache. The siblings all read the same lists for it, so they take turns.
    fn finish_families(
        &mut self,
        siblings: Range<usize>,
        subsets: &Subsets,
        levels: &mut Levels,
        counts: &mut [Counts],
    ) -> Result<(), Abandoned> {
        let stride = self.tile.odd_columns.len() + 1;
        let depth = self.families[siblings.start].first_rows().len();
        let last_columns = subsets.last_columns();
        let lines = levels.levels[depth].lines_in_use::<S::Blocks>();
        let at_once = (LINES_AT_ONCE * subsets.count(depth) / lines.max(1)).max(1);
        for (index, last_columns) in last_columns.chunks(at_once).enumerate() {
            self.stop.check()?;
            let places = index * at_once..index * at_once + last_columns.len();
            // The last row that was added. With no core, the list is the batch itself.
            let mut added = None;
            for family in siblings.clone() {
                let last_row = self.families[family].core.last().copied();
                if let Some(row) = last_row.filter(|_| added != last_row) {
                    self.add_row(row, depth, places.clone(), LAST_LEVEL, subsets, levels)?;
                    added = last_row;
                }
                let level = &levels.levels[added.map_or(0, |_| LAST_LEVEL)];
                let last_rows = &self.last_rows[family];
                let turned = &mut *self.turned;
                let counts = &mut counts[family * stride..][..stride];
                levels.work.lookups += self.simd.enable(
                    #[inline(always)]
                    move || {
                        let mut lookups = 0;
                        for (list, last) in level.lists::<S::Blocks>().beside(last_columns) {
                            lookups += last_rows.count(list, last, turned, counts);
                        }
                        lookups as u64
                    },
                );
            }
        }
        Ok(())
    }

    /// Fills `counts` without any lists, from the `entries` of the fixed arm.
    fn backtrack_all(&self, entries: &[u64], counts: &mut [Counts]) -> Result<(), Stopped> {
        let colour = self.colour;
        let added_rows = colour.across(Parity::Odd);
        let counts = counts.chunks_mut(self.tile.odd_columns.len() + 1);
        for (family, counts) in self.families.iter().zip(counts) {
            for (lane, member) in family.members.iter().enumerate() {
                let rows = self.tile.rows[added_rows][member.index].masks[colour];
                for (columns, counts) in self.tile.odd_columns.iter().zip(&mut *counts) {
                    let columns = columns.masks[colour];
                    let count = self
                        .placer()
                        .count_added(entries, rows, columns, self.stop)?;
                    counts[lane] = u16::try_from(count).unwrap_or(u16::MAX);
                }
            }
        }
        Ok(())
    }

    /// The colour's placements in one cell, however many they are.
    pub fn backtrack_cell(&self, rows: Rows, odd_columns: ColumnMask) -> Result<u128, Stopped> {
        let added_rows = self.colour.across(Parity::Odd);
        let entries = self.placer().fixed_arm(rows.mask(added_rows.other()));
        self.placer()
            .count_added(&entries, rows.mask(added_rows), odd_columns, self.stop)
    }
}
