//! Meet in the middle. The upper and lower halves of a solution use complementary columns, and
//! otherwise meet only on the diagonals that cross the middle. So for each column set we list the
//! halves, keep one key for each (its crossing diagonals), and count the disjoint pairs of keys.
//!
//! `docs/halves.md` shows why the weights add up to the true count.

mod arms;
mod frame;
mod join;
mod keys;
mod listing;
mod packing;
mod quadrant;
#[cfg(test)]
mod tests;
mod tile;
mod tiling;

use super::{Context, Description, Engine, Facts, MemoryNeeds, Plan, Stopped, Tally};
use crate::board::{Partial, ones};
use frame::{Frame, Half};
use std::cell::RefCell;
use std::time::Duration;
use thread_local::ThreadLocal;
use tile::{TileCounter, Workspace};
use tiling::{Grain, Tiling};

pub(super) static FACTS: Facts = Facts {
    name: "halves",
    plans: &[|board, _| Box::new(Halves::new(board.n()))],
    fastest_plan: |_| 1,
    refusal: |board| {
        (!board.is_empty())
            .then_some("it relies on the symmetry of an empty board; use parity, backtrack or sparse")
    },
    subtrees_refusal: Some("it has no subtrees by rows; use backtrack or parity"),
    all_subtrees: |_, _, _| None,
    is_faster_on: |_| false,
    second_opinion: |_, _| (Engine::Backtrack, 1),
    has_vector_code: true,
    unit_patience: Duration::from_secs(3),
    self_test_n: 14,
    memory: MemoryNeeds::for_lists,
};

/// Why a list was not finished.
#[derive(Clone, Copy, Debug)]
enum Abandoned {
    Stopped,
    /// It would pass the memory limit.
    TooLong(Half),
}

impl From<Stopped> for Abandoned {
    fn from(Stopped: Stopped) -> Abandoned {
        Abandoned::Stopped
    }
}

struct Halves {
    n: usize,
    /// The empty board, except in tests that cut large units down to size.
    start: Partial,
    tiling: Tiling,
    workspaces: ThreadLocal<RefCell<Workspace>>,
}

impl Halves {
    fn new(n: usize) -> Halves {
        Halves::with_grain(n, Grain::for_board(n))
    }

    fn with_grain(n: usize, grain: Grain) -> Halves {
        Halves { n, start: Partial::empty(n), tiling: Tiling::new(n, grain), workspaces: ThreadLocal::new() }
    }

    /// The board with the unit's middle queens on it, unless they attack each other.
    fn frame(&self, unit: &tiling::Unit) -> Option<Frame> {
        let mut frame = Frame::new(self.n, &self.start, unit.middle, unit.ranked)?;
        let upper = unit.lefts[0].columns | unit.rights[0].columns;
        for (half, choice) in [Half::Upper, Half::Lower].into_iter().zip(unit.belt.into_iter().flatten()) {
            frame = frame.narrowed(half, ones(frame.columns(half, upper).into()).nth(choice)?)?;
        }
        Some(frame)
    }
}

impl Plan for Halves {
    fn unit_count(&self) -> u64 {
        self.tiling.unit_count()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let unit = self.tiling.unit(index);
        let Some(frame) = self.frame(&unit) else {
            return Ok(Tally::default());
        };
        TileCounter { context, workspaces: &self.workspaces }.count(&frame, unit.lefts, unit.rights)
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        let unit = self.tiling.unit(index);
        for side in unit.lefts.iter().chain(unit.rights) {
            description.number(side.columns.into());
            description.number(side.rank.into());
        }
        if let Some(frame) = self.frame(&unit) {
            frame.describe(description);
        }
    }
}
