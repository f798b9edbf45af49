//! What is counted: a board, an engine, and one of that engine's plans.

use super::ShardList;
use super::ledger::Ledger;
use super::order::Order;
use crate::engine::{Context, Plan, Stopped, Tally};
use crate::{Board, Engine, Error, Shard};

/// A whole count of a board with fewer unfilled rows is stored as one shard.
const ROWS_OF_A_LONG_COUNT: usize = 21;
/// The others have shards of one unit a piece, so that each can be audited, within these bounds.
const SHARDS: [u64; 2] = [4, 1 << 16];

pub(crate) struct Job {
    pub board: Board,
    /// Never `Auto`.
    pub engine: Engine,
    pub plan_version: u32,
    pub plan: Box<dyn Plan>,
    pub order: Order,
    /// Every unit counts 0, and there may be too many of them to find that out one by one.
    pub has_plainly_no_solution: bool,
}

impl Job {
    /// By default, the plan that is fastest on the board.
    pub fn new(board: &Board, engine: Engine, plan: Option<u32>) -> Result<Job, Error> {
        let engine = engine.resolve(board)?;
        let version = plan.unwrap_or_else(|| engine.usual_plan(board));
        Ok(Job::from_plan(
            board,
            engine,
            version,
            engine.plan(version, board)?,
        ))
    }

    pub fn from_plan(board: &Board, engine: Engine, plan_version: u32, plan: Box<dyn Plan>) -> Job {
        let order = Order::golden(plan.unit_count());
        let has_plainly_no_solution = board.has_plainly_no_solution();
        Job {
            board: board.clone(),
            engine,
            plan_version,
            order,
            plan,
            has_plainly_no_solution,
        }
    }

    pub fn units(&self) -> u64 {
        self.plan.unit_count()
    }

    pub fn count_at(&self, position: u64, context: &Context) -> Result<Tally, Stopped> {
        self.plan.count_unit(self.order.unit_at(position), context)
    }

    /// The shards in which a new count of `shard` is stored. Those of a whole count are a power of
    /// two, so that they can be dealt out evenly to jobs.
    pub fn cut(&self, shard: Shard) -> ShardList {
        let unfilled_rows = self.board.n().saturating_sub(self.board.queens().count());
        if shard != Shard::WHOLE
            || unfilled_rows < ROWS_OF_A_LONG_COUNT
            || self.has_plainly_no_solution
        {
            return shard.into();
        }
        let wanted = (self.units().div_ceil(Ledger::MAX_PIECES))
            .next_power_of_two()
            .clamp(SHARDS[0], SHARDS[1]);
        shard
            .overlapping(wanted.min(1 << self.units().max(1).ilog2()) as u32)
            .collect()
    }

    /// The engine and the plan that can verify it.
    pub fn second_opinion(&self) -> (Engine, u32) {
        (self.engine.facts().second_opinion)(&self.board, self.plan_version)
    }
}
