//! Counts a tile within the memory limit: lists the placements of each of its arms once, and
//! multiplies out its patterns in chains.

use super::Abandoned;
use super::arm::{Squares, Unsorted};
use super::chain::{Bands, Chain, Matrices};
use super::join::{Blocks, Budget};
use super::lists::Lists;
use super::sides::{self, KEYS, Link, PROBES, Side};
use super::tuning::Tuning;
use super::units::Tile;
use crate::engine::kernel::Kernel;
use crate::engine::{Context, Stopped, Tally};
use crate::simd::with_simd;
use std::cell::{RefCell, RefMut};
use thread_local::ThreadLocal;

/// The buffers of one worker. No borrow of it spans a call to rayon, which could start other work.
#[derive(Default)]
pub(super) struct Workspace {
    pub kernel: Kernel,
    pub unsorted: Unsorted,
    pub spare_blocks: Blocks,
    pub matrices: Matrices,
}

pub(super) struct TileCounter<'a> {
    pub squares: &'a Squares,
    pub tuning: Tuning,
    pub context: &'a Context,
    pub workspaces: &'a ThreadLocal<RefCell<Workspace>>,
}

impl TileCounter<'_> {
    pub fn count(&self, tile: &Tile) -> Result<Tally, Stopped> {
        self.context.stop.check()?;
        if tile.patterns.is_empty() || tile.sets.iter().any(Vec::is_empty) {
            return Ok(Tally::default());
        }
        let steps: Vec<_> = tile.patterns.iter().map(|&pattern| Link::new(self.squares, pattern)).collect();
        match self.count_by_joining(tile, &steps) {
            Ok(tally) => Ok(tally),
            Err(Abandoned::Stopped) => Err(Stopped),
            Err(Abandoned::TooManyProbes) if tile.sets[PROBES].len() > 1 => {
                self.count_all(&tile.halves_by_columns(PROBES))
            }
            Err(Abandoned::TooLong | Abandoned::TooManyProbes) => self.subdivide(tile, &steps),
        }
    }

    fn workspace(&self) -> RefMut<'_, Workspace> {
        self.workspaces.get_or_default().borrow_mut()
    }

    /// The patterns of one group need each list for only a few steps.
    fn is_one_group(&self, steps: &[Link]) -> bool {
        steps.len() <= self.squares.start.rows_left()
    }

    fn count_by_joining(&self, tile: &Tile, steps: &[Link]) -> Result<Tally, Abandoned> {
        let memory = self.context.worker_memory;
        if Matrices::bytes(tile) > memory / 8 {
            return Err(Abandoned::TooLong);
        }
        let sides = [0, 1].map(|side| Side::new(self.squares, tile, side, &self.tuning));
        let budget = Budget::new(memory / 8 * 7, std::mem::take(&mut self.workspace().spare_blocks));
        let mut lists = Lists::new(self.squares, &self.tuning, sides, budget);
        let tally = if self.is_one_group(steps) {
            self.count_in_turn(tile, steps, &mut lists)
        } else {
            self.count_in_parallel(tile, steps, &mut lists)
        };
        let placements = lists.placements;
        self.workspace().spare_blocks = lists.into_spare_blocks();
        tally.map(|tally| Tally { placements: tally.placements + placements, ..tally })
    }

    /// Makes each list when it is first needed, and frees it after its last use.
    fn count_in_turn(&self, tile: &Tile, steps: &[Link], lists: &mut Lists) -> Result<Tally, Abandoned> {
        let (Workspace { kernel, unsorted, matrices, .. }, stop) =
            (&mut *self.workspace(), &self.context.stop);
        let mut chain = Chain::new(self.squares, &self.tuning, stop, tile, matrices);
        let bands = Bands::of(tile);
        for (index, step) in steps.iter().enumerate() {
            lists.keep_only(&lists.arms(&steps[index..]));
            with_simd!(self.context.backend, |simd| lists.add_missing(
                simd,
                &steps[index..=index],
                (kernel, unsorted),
                stop
            ))?;
            with_simd!(self.context.backend, |simd| chain.count(simd, step, lists, &bands, kernel))?;
        }
        Ok(chain.tally)
    }

    /// Makes all the lists and then counts all the chains, both in parts that others may steal.
    fn count_in_parallel(&self, tile: &Tile, steps: &[Link], lists: &mut Lists) -> Result<Tally, Abandoned> {
        let (arms, stop) = (lists.arms(steps), &self.context.stop);
        let made = self.context.share(&arms, |arm| {
            let Workspace { kernel, unsorted, .. } = &mut *self.workspace();
            with_simd!(self.context.backend, |simd| lists.make(simd, arm, (kernel, unsorted), stop))
        });
        // The lists that then gave up must not hide it.
        if made.iter().any(|list| matches!(list, Err(Abandoned::TooManyProbes))) {
            return Err(Abandoned::TooManyProbes);
        }
        for (arm, list) in arms.into_iter().zip(made) {
            lists.add(arm, list?);
        }
        let bands = Bands::of(tile);
        let chains: Vec<_> = steps.chunk_by(Link::shares_a_matrix).collect();
        let tallies = self.context.share(&chains, |&steps| {
            let Workspace { kernel, matrices, .. } = &mut *self.workspace();
            let mut chain = Chain::new(self.squares, &self.tuning, stop, tile, matrices);
            for step in steps {
                with_simd!(self.context.backend, |simd| chain.count(simd, step, lists, &bands, kernel))?;
            }
            Ok(chain.tally)
        });
        tallies.into_iter().sum()
    }

    /// Counts a tile whose lists are too long in smaller ones. Those that hold fewer arms come
    /// first, as a join is the quicker the more keys it has.
    fn subdivide(&self, tile: &Tile, steps: &[Link]) -> Result<Tally, Stopped> {
        let mut key_arms: Vec<_> = steps.iter().map(|step| step.shapes[0].arms[KEYS]).collect();
        key_arms.sort_unstable();
        key_arms.dedup();
        let [key_sets, probe_sets] = tile.sets.each_ref().map(Vec::len);
        let parts = if key_arms.len() > 1 && !self.is_one_group(steps) {
            let with_arm = |arm| {
                let steps = steps.iter().filter(|step| step.shapes[0].arms[KEYS] == arm);
                Tile { patterns: steps.map(|step| step.pattern).collect(), sets: tile.sets.clone() }
            };
            key_arms.into_iter().map(with_arm).collect()
        } else if key_sets > 1 && key_sets >= 4 * probe_sets {
            tile.halves_by_columns(KEYS)
        } else if probe_sets > 1 {
            tile.halves_by_columns(PROBES)
        } else if key_sets > 1 {
            tile.halves_by_columns(KEYS)
        } else {
            return self.backtrack(tile);
        };
        self.count_all(&parts)
    }

    fn count_all(&self, tiles: &[Tile]) -> Result<Tally, Stopped> {
        tiles.iter().map(|tile| self.count(tile)).sum()
    }

    /// Counts a tile of one column set each way, without any lists.
    fn backtrack(&self, tile: &Tile) -> Result<Tally, Stopped> {
        let kernel = &mut self.workspace().kernel;
        let (sets, mut tally) = (tile.sets.each_ref().map(|sets| &sets[0]), Tally::default());
        for pattern in &tile.patterns {
            let mut solutions = pattern.weight(sets);
            for side in 0..2 {
                let board = sides::cell(self.squares, pattern, sets, side);
                solutions *=
                    with_simd!(self.context.backend, |simd| kernel.count(simd, &board, &self.context.stop))?;
                tally.placements += kernel.placements;
            }
            tally.solutions += solutions;
        }
        Ok(tally)
    }
}
