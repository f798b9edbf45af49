//! Counts a tile within the memory limit: lists the placements of each of its arms once, and
//! multiplies out its patterns in chains.

use super::Abandoned;
use super::arm::{Squares, Unsorted};
use super::chain::{Bands, Chain, Matrices};
use super::join::{Blocks, Budget};
use super::lists::Lists;
use super::sides::{self, Link, Side};
use super::tuning::Tuning;
use super::units::Tile;
use crate::board::{Board, Partial};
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

/// All that the join needs to count tiles of one board.
pub(super) struct Joiner {
    pub squares: Squares,
    pub tuning: Tuning,
    workspaces: ThreadLocal<RefCell<Workspace>>,
}

impl Joiner {
    pub fn new(board: &Board, start: Partial) -> Joiner {
        Joiner::on(
            Squares {
                start,
                is_uniform: board.is_empty(),
            },
            Tuning::new(board),
        )
    }

    pub fn on(squares: Squares, tuning: Tuning) -> Joiner {
        Joiner {
            squares,
            tuning,
            workspaces: ThreadLocal::new(),
        }
    }

    pub fn count(&self, tile: &Tile, context: &Context) -> Result<Tally, Stopped> {
        context.stop.check()?;
        if tile.patterns.is_empty() || tile.sets.iter().any(Vec::is_empty) {
            return Ok(Tally::default());
        }
        match self.count_by_joining(tile, context) {
            Ok(tally) => Ok(tally),
            Err(Abandoned::Stopped) => Err(Stopped),
            Err(_) if tile.sets.iter().all(|sets| sets.len() == 1) => self.backtrack(tile, context),
            Err(Abandoned::TooLong) => {
                // The rotations of one group share too much to be parted.
                let has_several_groups = tile.patterns.len() > self.squares.start.rows_left();
                let halves = if has_several_groups {
                    tile.halves()
                } else {
                    tile.halves_by_columns()
                };
                halves.iter().map(|half| self.count(half, context)).sum()
            }
        }
    }

    pub fn workspace(&self) -> RefMut<'_, Workspace> {
        self.workspaces.get_or_default().borrow_mut()
    }

    fn count_by_joining(&self, tile: &Tile, context: &Context) -> Result<Tally, Abandoned> {
        let memory = context.worker_memory;
        if Matrices::bytes(tile) > memory / 8 {
            return Err(Abandoned::TooLong);
        }
        let sides = [0, 1].map(|side| Side::new(&self.squares, tile, side, &self.tuning));
        let budget = Budget::new(
            memory / 8 * 7,
            std::mem::take(&mut self.workspace().spare_blocks),
        );
        let mut lists = Lists::new(self, sides, budget);
        let tally = self.in_parallel(tile, &mut lists, context);
        let placements = lists.placements;
        self.workspace().spare_blocks = lists.into_spare_blocks();
        tally.map(|tally| Tally {
            placements: tally.placements + placements,
            ..tally
        })
    }

    /// Makes all the lists and then counts all the chains, both in parts that others may steal.
    fn in_parallel(
        &self,
        tile: &Tile,
        lists: &mut Lists,
        context: &Context,
    ) -> Result<Tally, Abandoned> {
        let steps: Vec<_> = tile
            .patterns
            .iter()
            .map(|&pattern| Link::new(&self.squares, pattern))
            .collect();
        let arms = lists.arms(&steps);
        let stop = &context.stop;
        let made = context.share(&arms, |arm| {
            let Workspace {
                kernel, unsorted, ..
            } = &mut *self.workspace();
            with_simd!(context.backend, |simd| lists.make(
                simd,
                arm,
                (kernel, unsorted),
                stop
            ))
        });
        for (arm, list) in arms.into_iter().zip(made) {
            lists.add(arm, list?);
        }
        let bands = Bands::of(tile);
        let chains: Vec<_> = steps.chunk_by(Link::shares_a_matrix).collect();
        let tallies = context.share(&chains, |&steps| {
            let Workspace {
                kernel, matrices, ..
            } = &mut *self.workspace();
            with_simd!(context.backend, |simd| {
                let mut chain = Chain::new(simd, lists, stop, tile, matrices);
                steps
                    .iter()
                    .try_for_each(|step| chain.count(step, &bands, kernel))
                    .map(|()| chain.tally)
            })
        });
        Ok(tallies.into_iter().sum::<Result<_, _>>()?)
    }

    /// Counts a tile of one column set each way, without any lists.
    fn backtrack(&self, tile: &Tile, context: &Context) -> Result<Tally, Stopped> {
        let kernel = &mut self.workspace().kernel;
        let sets = tile.sets.each_ref().map(|sets| &sets[0]);
        let mut tally = Tally::default();
        for pattern in &tile.patterns {
            let mut solutions = pattern.weight(sets);
            for side in 0..2 {
                let board = sides::cell(&self.squares, pattern, sets, side);
                solutions *= with_simd!(context.backend, |simd| kernel.count(
                    simd,
                    &board,
                    &context.stop
                ))?;
                tally.placements += kernel.placements;
            }
            tally.solutions += solutions;
        }
        Ok(tally)
    }
}
