//! Lists an arm's placements class by class.

use super::block::Blocks;
use super::depth::{Model, Opposite};
use super::listing::Lister;
use super::packer::Packer;
use super::tails::Tails;
use crate::board::ones;
use crate::engine::Abandoned;
use crate::engine::Stop;
use crate::engine::kernel::Row;
use crate::engine::parity::join::arm::{Diagonals, MAX_LINES};
use crate::engine::parity::join::tuning::Tuning;
use crate::simd::Simd;
use std::ops::Range;

/// The keys that have the same first `depth` queens.
pub struct Class {
    pub depth: usize,
    /// The diagonals of those queens.
    pub taken: Diagonals,
    /// Its keys that are in none of its subclasses.
    pub blocks: Range<usize>,
    /// Its subclasses follow it, up to this index.
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bins {
    BySet,
    /// The bin of the set, plus the number of sets times the column of the queen in the top row.
    BySetAndTopQueen,
}

pub struct Keys {
    pub classes: Vec<Class>,
    pub blocks: Blocks,
}

impl Keys {
    pub fn list<S: Simd>(
        lister: &mut Lister<S>,
        rows: &[Row],
        sets: &[u32],
        bins: Bins,
        probes: Opposite,
        tuning: &Tuning,
    ) -> Result<Keys, Abandoned> {
        let budget = lister.budget;
        budget.check()?;
        // Queens in central rows attack the most, so those rows come first.
        let twice_middle = rows.last().map_or(0, |last| rows[0].number + last.number);
        let mut rows = rows.to_vec();
        let rows_in_bins = usize::from(bins == Bins::BySetAndTopQueen);
        rows[rows_in_bins..].sort_by_key(|row| (2 * row.number).abs_diff(twice_middle));
        let model = Model::new(&rows, sets);
        let depth = tuning.depth.unwrap_or_else(|| model.best_depth(probes));
        let depth = depth.clamp(
            model
                .least_depth(budget.longest_list() / 2)
                .max(rows_in_bins),
            rows.len(),
        );
        let tails = Tails::list(lister, &rows[depth..], sets)?;
        let packer = Packer::new(lister.simd, &tails, budget);
        let stop = lister.stop;
        let top_queen_step = ((rows_in_bins * sets.len()) as u32) << MAX_LINES;
        let mut builder = Builder {
            stop,
            tuning,
            top_queen_step,
            packer,
            classes: Vec::new(),
            queens_placed: 0,
        };
        builder.add_class(0, Diagonals::default(), &rows[..depth], sets)?;
        budget.spend(size_of::<Class>() * builder.classes.capacity())?;
        lister.queens_placed += builder.queens_placed;
        Ok(Keys {
            classes: builder.classes,
            blocks: builder.packer.blocks,
        })
    }
}

type Added = Result<(), Abandoned>;

struct Builder<'a, S> {
    stop: &'a Stop,
    tuning: &'a Tuning,
    /// What each column of the first queen adds to a set.
    top_queen_step: u32,
    classes: Vec<Class>,
    packer: Packer<'a, S>,
    queens_placed: u64,
}

impl<S: Simd> Builder<'_, S> {
    /// Adds a class whose subclasses fix `rows`, and whose keys end in the columns left in one of
    /// `sets`. Keys that would need much padding are left waiting, for the class above.
    fn add_class(&mut self, depth: usize, taken: Diagonals, rows: &[Row], sets: &[u32]) -> Added {
        self.stop.check()?;
        let index = self.classes.len();
        let first_key = self.packer.waiting;
        self.classes.push(Class {
            depth,
            taken,
            blocks: 0..0,
            end: 0,
        });
        match rows {
            [] => self.packer.add_keys(taken, sets),
            _ => self.add_subclasses(depth + 1, taken, rows, sets)?,
        }

        let first_block = self.packer.blocks.len();
        self.packer.pack(
            first_key,
            if depth == 0 {
                0
            } else {
                self.tuning.least_remainder
            },
        )?;
        let blocks = first_block..self.packer.blocks.len();
        let end = self.classes.len();
        if blocks.is_empty() && end == index + 1 {
            self.classes.pop();
        } else {
            self.classes[index] = Class {
                depth,
                taken,
                blocks,
                end,
            };
        }
        Ok(())
    }

    fn add_subclasses(
        &mut self,
        depth: usize,
        taken: Diagonals,
        rows: &[Row],
        sets: &[u32],
    ) -> Added {
        let row = rows[0];
        let mut sets_left = vec![0; sets.len()];
        for column in ones((row.allowed & !taken.columns_in(row.number)).into()) {
            let mut len = 0;
            let to_bin = if depth == 1 {
                column as u32 * self.top_queen_step
            } else {
                0
            };
            for set in sets {
                sets_left[len] = (set ^ 1 << column) + to_bin;
                len += (set >> column & 1) as usize;
            }
            if len > 0 {
                self.queens_placed += 1;
                let taken = taken.or(Diagonals::of(row.number, column as u32));
                self.add_class(depth, taken, &rows[1..], &sets_left[..len])?;
            }
        }
        Ok(())
    }
}
