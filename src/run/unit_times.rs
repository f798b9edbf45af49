//! Times every unit, and every part of one that a worker could steal, to study scaling beyond the cores at hand.

use super::Counter;
use super::counting::Stretch;
use super::job::Job;
use super::pool::lock;
use super::scheduler::{self, Agenda, Batch, Counted};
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
        let board = self.board()?;
        let job = Arc::new(Job::new(&board, session.resolve(self.engine, &board)?, self.plan)?);
        let stages = Arc::<Mutex<_>>::default();
        let sharing = Sharing::Timed(stages.clone());
        let context = Context { sharing, ..session.context(job.engine, job.board.n())? };
        let counting = Stretch::new(&job, 0..job.units());
        let agenda =
            Mutex::new(OneByOne { counting, stages, unit_started: Instant::now(), units: Vec::new() });
        let setup = session.started.elapsed();

        let fraction = || lock(&agenda).counting.ledger.fraction_done();
        session.watch(fraction, || scheduler::on_this_thread(&agenda, &context))?;
        let timing = &mut *lock(&agenda);
        Ok(CountTimes {
            solutions: timing.counting.ledger.total(),
            setup,
            units: std::mem::take(&mut timing.units),
        })
    }
}

/// A count that is handed out one unit at a time, to one worker.
struct OneByOne {
    counting: Stretch,
    /// Of the unit being counted.
    stages: Arc<Mutex<Vec<Vec<Duration>>>>,
    unit_started: Instant,
    units: Vec<UnitTimes>,
}

impl Agenda for OneByOne {
    fn next_batch(&mut self, _most: u64) -> Option<Batch> {
        let run = self.counting.next_batch(1);
        self.unit_started = Instant::now();
        run
    }

    fn units_left(&self) -> u64 {
        self.counting.units_left()
    }

    fn record(&mut self, counted: Counted) {
        let total = self.unit_started.elapsed();
        self.units.push(UnitTimes { total, stages: std::mem::take(&mut lock(&self.stages)) });
        self.counting.record(counted);
    }
}
