//! Counts a tile within the memory limit: lists the placements of each of its arms once, and
//! multiplies out its patterns in chains.

use super::balancing::PatternBalance;
use super::chain::{Bands, Chain, Matrices};
use super::lists::Lists;
use super::pairs::{Blocks, Budget, Unsorted};
use super::sides::{self, Link, Way};
use super::tuning::Tuning;
use crate::engine::kernel::Kernel;
use crate::engine::parity::cell::{BalanceRule, ByParity, BySide, Side, Squares, Tile};
use crate::engine::{Abandoned, Context, Stopped, Tally};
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
pub struct Joiner {
    pub squares: Squares,
    pub tuning: Tuning,
    balance: Option<BalanceRule>,
    workspaces: ThreadLocal<RefCell<Workspace>>,
}

impl Joiner {
    pub fn new(squares: Squares) -> Joiner {
        Joiner {
            tuning: Tuning::new(&squares),
            squares,
            balance: None,
            workspaces: ThreadLocal::new(),
        }
    }

    /// With a rule, it adds up the balance too.
    pub fn keeping(self, balance: Option<BalanceRule>) -> Joiner {
        Joiner { balance, ..self }
    }

    pub fn count(&self, tile: &Tile, context: &Context) -> Result<Tally, Stopped> {
        context.stop.check()?;
        if tile.is_empty() {
            return Ok(Tally::default());
        }
        match self.count_by_joining(tile, context) {
            Ok(tally) => Ok(tally),
            Err(Abandoned::Stopped) => Err(Stopped),
            Err(Abandoned::TooLong) if tile.has_one_set_each_way() => {
                self.count_without_lists(tile, context)
            }
            Err(Abandoned::TooLong) => {
                // The rotations of one group share too much to be parted.
                let has_several_groups = tile.patterns.len() > self.squares.rows().len();
                let halves = if has_several_groups {
                    tile.halves()
                } else {
                    tile.halves_by_columns()
                };
                halves.iter().map(|half| self.count(half, context)).sum()
            }
        }
    }

    pub(super) fn workspace(&self) -> RefMut<'_, Workspace> {
        self.workspaces.get_or_default().borrow_mut()
    }

    fn count_by_joining(&self, tile: &Tile, context: &Context) -> Result<Tally, Abandoned> {
        let memory = context.worker_memory;
        if Matrices::bytes(tile) > memory / 8 {
            return Err(Abandoned::TooLong);
        }
        let ways = BySide::from_fn(|side| Way::new(&self.squares, tile, side, &self.tuning));
        let budget = Budget::new(
            memory / 8 * 7,
            std::mem::take(&mut self.workspace().spare_blocks),
        );
        let mut lists = Lists::new(&self.squares, &self.tuning, ways, budget);
        let tally = self.in_parallel(tile, &mut lists, context);
        let listing = lists.placements;
        self.workspace().spare_blocks = lists.into_spare_blocks();
        let mut tally = tally?;
        tally.placements += listing;
        Ok(tally)
    }

    /// Makes all the lists and then counts all the chains, both in parts that others may steal.
    fn in_parallel(
        &self,
        tile: &Tile,
        lists: &mut Lists,
        context: &Context,
    ) -> Result<Tally, Abandoned> {
        let links = Link::all_of(&self.squares, tile);
        let stop = &context.stop;
        let arms = lists.arms(&links);
        let made = context.share(&arms, |arm| {
            let Workspace {
                kernel, unsorted, ..
            } = &mut *self.workspace();
            with_simd!(context.backend, |simd| lists
                .make(simd, arm, kernel, unsorted, stop))
        });
        for (arm, made) in arms.into_iter().zip(made) {
            lists.add(arm, made?);
        }

        let bands = Bands::of(tile);
        let chains: Vec<_> = links.chunk_by(Link::shares_a_matrix).collect();
        let tallies = context.share(&chains, |&links| {
            let Workspace {
                kernel, matrices, ..
            } = &mut *self.workspace();
            with_simd!(context.backend, |simd| {
                let mut chain = Chain::new(simd, lists, stop, tile, matrices);
                for link in links {
                    chain.count(link, &bands, kernel)?;
                    if let Some(rule) = self.balance {
                        for side in Side::BOTH {
                            let balance =
                                PatternBalance::new(rule, &self.squares, &link.pattern, side);
                            chain.tally.balance += balance.of_matrix(tile, chain.matrix(side));
                        }
                    }
                }
                Ok(chain.tally)
            })
        });
        Ok(tallies.into_iter().sum::<Result<_, Stopped>>()?)
    }

    /// Has the kernel count each cell of a tile that has one set of columns each way.
    fn count_without_lists(&self, tile: &Tile, context: &Context) -> Result<Tally, Stopped> {
        let kernel = &mut self.workspace().kernel;
        let sets = ByParity::from_fn(|parity| &tile.sets[parity][0]);
        let mut tally = Tally::default();
        for pattern in &tile.patterns {
            let mut solutions = pattern.weight(sets);
            for side in Side::BOTH {
                let board = sides::cell(&self.squares, pattern, sets, side);
                let count = with_simd!(context.backend, |simd| kernel.count(
                    simd,
                    &board,
                    &context.stop
                ))?;
                solutions *= count;
                if let Some(rule) = self.balance {
                    let balance = PatternBalance::new(rule, &self.squares, pattern, side);
                    tally.balance += balance.of_cell(sets, count);
                }
                tally.placements += kernel.placements;
            }
            tally.solutions += solutions;
        }
        Ok(tally)
    }
}
