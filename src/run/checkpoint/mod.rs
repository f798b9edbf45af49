//! The saved state of one shard. `docs/long-runs.md` describes the file.

mod format;
mod store;

pub(super) use store::{EXTENSION, Store, load};

use super::ledger::Ledger;
use crate::engine::PLAN_VERSION;
use crate::{Board, Engine, Shard};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Checkpoint {
    pub problem: Problem,
    pub shard: Shard,
    /// The instruction sets that have counted here. Names, as a later release may know more.
    pub isas: Vec<String>,
    pub ledger: Ledger,
}

/// All that the shards of one count must have in common for their sums to add up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Problem {
    pub board: Board,
    pub engine: Engine,
    pub plan: u32,
    pub units: u64,
    pub shards: u32,
}

impl Problem {
    pub fn new(board: &Board, engine: Engine, units: u64, shard: Shard) -> Problem {
        Problem { board: board.clone(), engine, plan: PLAN_VERSION, units, shards: shard.count() }
    }

    /// How this differs from `other`, in words, if it does.
    pub fn difference(&self, other: &Problem) -> Option<String> {
        let differ = |what: &str, ours: String, theirs: String| {
            (ours != theirs).then(|| format!("{what} is {ours}, not {theirs}"))
        };
        let constraints =
            || (self.board != other.board).then(|| "its placed queens or blocked squares differ".to_owned());
        differ("its n", self.board.n().to_string(), other.board.n().to_string())
            .or_else(constraints)
            .or_else(|| differ("its engine", self.engine.to_string(), other.engine.to_string()))
            .or_else(|| differ("its number of shards", self.shards.to_string(), other.shards.to_string()))
            .or_else(|| differ("its plan version", self.plan.to_string(), other.plan.to_string()))
            .or_else(|| differ("its number of units", self.units.to_string(), other.units.to_string()))
    }
}
