//! The counting engines. Each turns a board into a [`Plan`]: independent units, known by index,
//! whose counts add up to the answer. Engines know nothing of thread counts, files or terminals.

mod backtrack;
mod context;
mod halves;
mod kernel;
pub(crate) mod reference;
pub(crate) mod rotations;
pub(crate) mod sparse;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod work_counters;

pub(crate) use context::{Context, Sharing, Stop, Stopped};

use crate::board::{Partial, ones};
use crate::{Board, Error};
use std::{fmt, iter::Sum, ops::AddAssign, str::FromStr};

/// Names the way that counts are cut into units and shards, and the engine that `auto` picks.
/// Checkpoints record it. Tuning may subdivide a unit, but may not change what it counts.
pub(crate) const PLAN_VERSION: u32 = 1;

/// From this size `halves` matches or beats `backtrack` on each instruction set measured. Being the same
/// everywhere, it lets the machines of a mixed cluster agree on their shards.
const HALVES_FROM_N: usize = 12;

/// On random boards, `sparse` overtakes `backtrack` with about this many rows to fill and at most
/// this share of their cells open.
const SPARSE_FROM_ROWS: usize = 20;
const CROWDED_PERCENT_OPEN: usize = 36;

/// The width of the kernel's lanes.
const KERNEL_MAX_N: usize = 32;

/// A way to count. All give the same answer.
///
/// ```
/// use queencount::{Counter, Engine};
/// let count = Counter::new(10).engine(Engine::Halves).run()?;
/// assert_eq!((count.solutions, count.engine), (724, Engine::Halves));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest engine for the board.
    #[default]
    Auto,
    /// Two-row subtrees, each counted by the vector backtracker; n up to 32.
    Backtrack,
    /// Meet in the middle; empty boards only.
    Halves,
    /// Branches on the tightest row or column; for heavily constrained boards, n up to 64.
    Sparse,
    /// A plain backtracker on one thread, to judge the others.
    Reference,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Engine] =
        &[Engine::Auto, Engine::Backtrack, Engine::Halves, Engine::Sparse, Engine::Reference];

    /// The name that `--engine` takes.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Backtrack => "backtrack",
            Engine::Halves => "halves",
            Engine::Sparse => "sparse",
            Engine::Reference => "reference",
        }
    }

    /// The engine that will count `board`, or why this one cannot.
    pub(crate) fn resolve(self, board: &Board) -> Result<Engine, Error> {
        board.check_searchable()?;
        let refuse = |reason| Err(Error::Unsupported { engine: self, reason });
        match self {
            Engine::Auto if board.is_empty() && board.n() >= HALVES_FROM_N => Ok(Engine::Halves),
            Engine::Auto if board.start().is_some_and(|start| suits_sparse(board.n(), &start)) => {
                Ok(Engine::Sparse)
            }
            Engine::Auto if board.n() > KERNEL_MAX_N => Ok(Engine::Sparse),
            Engine::Auto => Ok(Engine::Backtrack),
            Engine::Halves if !board.is_empty() => {
                refuse("it relies on the symmetry of an empty board; use backtrack or sparse")
            }
            Engine::Backtrack if board.n() > KERNEL_MAX_N => refuse("its lanes hold 32 columns; use sparse"),
            engine => Ok(engine),
        }
    }

    /// The fastest other engine that can check this one on `board`.
    pub(crate) fn second_opinion(self, board: &Board) -> Engine {
        match self {
            Engine::Backtrack if board.is_empty() => Engine::Halves,
            Engine::Sparse if board.n() > KERNEL_MAX_N => Engine::Reference,
            Engine::Halves | Engine::Sparse => Engine::Backtrack,
            _ => Engine::Sparse,
        }
    }

    /// Cuts `board` into units.
    pub(crate) fn plan(self, board: &Board) -> Result<Box<dyn Plan>, Error> {
        Ok(match (self.resolve(board)?, board.start()) {
            (Engine::Reference, _) => Box::new(reference::Reference(board.clone())),
            (_, None) => Box::new(NoSolutions),
            (Engine::Halves, _) => Box::new(halves::Halves::new(board.n())),
            (Engine::Sparse, Some(start)) => Box::new(sparse::Sparse::new(start).cut_to_size()),
            (_, Some(start)) => Box::new(backtrack::Backtrack::new(board, start)),
        })
    }
}

/// Whether choosing the tightest line saves more than the kernel's speed per placement gains.
pub(crate) fn suits_sparse(n: usize, start: &Partial) -> bool {
    n > KERNEL_MAX_N || (start.rows_left() >= SPARSE_FROM_ROWS && is_crowded(start))
}

pub(crate) fn is_crowded(board: &Partial) -> bool {
    let open: usize = ones(board.rows).map(|row| board.open[row].count_ones() as usize).sum();
    open * 100 <= board.rows_left().pow(2) * CROWDED_PERCENT_OPEN
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Engine, Error> {
        crate::error::find_by_name("engine", name, Engine::ALL)
    }
}

/// A count cut into units. The cut depends only on the board, the engine and [`PLAN_VERSION`].
pub(crate) trait Plan: Sync + Send {
    fn unit_count(&self) -> u64;
    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped>;
}

/// The plan for a board whose placed queens conflict.
struct NoSolutions;

impl Plan for NoSolutions {
    fn unit_count(&self) -> u64 {
        1
    }

    fn count_unit(&self, _index: u64, _context: &Context) -> Result<Tally, Stopped> {
        Ok(Tally::default())
    }
}

/// What some units found, and the work it took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// Weighted by symmetry. Q(29) is expected to pass 2^64.
    pub solutions: u128,
    pub placements: u64,
    pub lookups: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.solutions += other.solutions;
        self.placements = self.placements.saturating_add(other.placements);
        self.lookups = self.lookups.saturating_add(other.lookups);
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        let mut total = Tally::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}
