//! Times every piece of work that a worker could take, to study scaling beyond the cores at hand.

use super::Counter;
use super::pool::lock;
use super::session::Session;
use super::shard::Order;
use crate::Error;
use crate::engine::Sharing;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The timings of a count on one thread. See [`Counter::piece_times`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PieceTimes {
    /// What the count found.
    pub solutions: u128,
    /// The serial work before the first unit.
    pub setup: Duration,
    /// Every unit, in the order that the pool takes them.
    pub units: Vec<UnitTimes>,
}

/// The timings of one unit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnitTimes {
    /// All of it.
    pub total: Duration,
    /// The parts that other workers could steal. Each stage waits for the one before.
    pub stages: Vec<Vec<Duration>>,
}

impl Counter {
    /// Runs the whole count on this thread, and times each unit and its parts.
    ///
    /// ```
    /// let times = queencount::Counter::new(13).piece_times()?;
    /// assert_eq!(times.solutions, 73_712);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn piece_times(&self) -> Result<PieceTimes, Error> {
        let (started, board) = (Instant::now(), self.board()?);
        let engine = self.engine.resolve(&board)?;
        let mut session = Session::new(self, started, engine, board.n())?;
        session.context.sharing = Sharing::Timed(Mutex::default());
        let plan = engine.plan(&board)?;
        let order = Order::new(plan.unit_count());
        let mut times = PieceTimes { solutions: 0, setup: started.elapsed(), units: Vec::new() };
        let time_all = || {
            for position in 0..plan.unit_count() {
                let clock = Instant::now();
                times.solutions += plan.count_unit(order.unit_at(position), &session.context)?.solutions;
                let total = clock.elapsed();
                if let Sharing::Timed(stages) = &session.context.sharing {
                    times.units.push(UnitTimes { total, stages: std::mem::take(&mut lock(stages)) });
                }
            }
            Ok(times)
        };
        session.watch(|| 0.0, time_all)
    }
}
