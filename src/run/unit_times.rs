//! Times every unit, and every part of one that a worker could steal, to study scaling beyond the
//! cores at hand.

use super::Counter;
use super::pool::lock;
use super::session::Session;
use crate::Error;
use crate::engine::{Context, Sharing};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The timings of a count on one thread. See [`Counter::unit_times`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CountTimes {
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
    /// let times = queencount::Counter::new(13).unit_times()?;
    /// assert_eq!(times.solutions, 73_712);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn unit_times(&self) -> Result<CountTimes, Error> {
        let session = Session::new(&self.settings)?;
        let stages = Arc::<Mutex<_>>::default();
        let (job, context) = self.unsaved_job(&session)?;
        let context = Context {
            sharing: Sharing::Timed(stages.clone()),
            ..context
        };
        let setup = session.started.elapsed();
        let units = Mutex::new(Vec::new());
        let count = |position| {
            context.stop.check()?;
            let started = Instant::now();
            let tally = job.count_at(position, &context)?;
            lock(&units).push(UnitTimes {
                total: started.elapsed(),
                stages: std::mem::take(&mut lock(&stages)),
            });
            Ok(tally.solutions)
        };
        let fraction = || lock(&units).len() as f64 / job.units() as f64;
        let solutions = session.watch(fraction, None, || (0..job.units()).map(count).sum())?;
        Ok(CountTimes {
            solutions,
            setup,
            units: std::mem::take(&mut lock(&units)),
        })
    }
}
