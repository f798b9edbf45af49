//! What a count tells its caller, as it starts and when it ends.

use super::BalanceCheck;
use crate::{Engine, Isa, Shard};
use std::time::Duration;

/// A finished count, or a finished shard of one.
///
/// ```
/// use queencount::{Counter, Shard};
/// assert_eq!(Counter::new(8).run()?.total(), Some(92));
/// assert_eq!(Counter::new(8).shard(Shard::new(1, 2)?).run()?.total(), None);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Count {
    /// The size of the board.
    pub n: usize,
    /// The part that was counted.
    pub shard: Shard,
    /// The solutions in that part. [`Count::total`] never takes a part for the whole.
    pub solutions: u128,
    /// Whether its balance was checked; `None` for a shard. A count whose balance is not zero
    /// fails.
    pub balance: Option<BalanceCheck>,
    /// Solutions up to rotation and reflection, if [`Counter::unique`](crate::Counter::unique)
    /// asked for them.
    pub unique: Option<u128>,
    /// The engine that counted; never [`Engine::Auto`].
    pub engine: Engine,
    /// The version of its cut into units.
    pub plan: u32,
    /// The engine that agreed, if [`Counter::verify`](crate::Counter::verify) asked for one. If it
    /// is the same, it took another plan.
    pub verified_by: Option<Engine>,
    /// The instruction set of the vector code.
    pub isa: Isa,
    /// The threads that were asked for, or else the size of the pool.
    pub threads: usize,
    /// How many units the whole count has. Shards are even only if each gets many.
    pub units: u64,
    /// How long this run took.
    pub elapsed: Duration,
    /// Queens that this run's search placed. Exact, and the same on any number of threads.
    pub placements: u64,
    /// Table look-ups in this run's joins. Exact for a given CPU and instruction set, with ample
    /// memory.
    pub lookups: u64,
}

impl Count {
    /// All the board's solutions; `None` if only a shard was counted.
    pub fn total(&self) -> Option<u128> {
        (self.shard == Shard::WHOLE).then_some(self.solutions)
    }
}

/// What a count is about to do. See [`Counter::on_start`](crate::Counter::on_start).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Start {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    /// The version of its cut into units.
    pub plan: u32,
    /// How many units it is to count, saved ones included.
    pub units: u64,
    /// The share that earlier runs have saved, from 0 to 1.
    pub fraction_done: f64,
    /// The engine and the plan that will then count again, for
    /// [`Counter::verify`](crate::Counter::verify).
    pub verifier: Option<(Engine, u32)>,
}
