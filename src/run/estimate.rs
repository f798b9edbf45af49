//! Projects a count and its cost from a random sample of its real units.

use super::Counter;
use super::pool::{in_pool, lock};
use super::session::Session;
use crate::engine::{Sharing, Stopped};
use crate::{Engine, Error};
use cpu_time::ThreadTime;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Units vary a lot, so an interval from fewer than this many that hold solutions is too hopeful.
const UNITS_TO_TRUST: usize = 50;
/// However short the time, this many are tried.
const MIN_UNITS: u64 = 8;
/// Keeps the sample's memory bounded when units are tiny.
const MAX_UNITS: u64 = 1 << 20;
/// Units in flight when the time is up may finish, as dropping the slow ones would bias the
/// sample; but only for this long.
const GRACE: Duration = Duration::from_secs(3);

/// How much an estimate samples.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Sampling {
    /// As many units as fit in about this time.
    For(Duration),
    /// This many units. The same seed then gives the same estimate of the count.
    Units(u64),
}

/// A value, and its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The estimate itself.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// A projection of a count. See [`Counter::estimate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The number of solutions.
    pub count: Interval,
    /// The CPU time of the whole count on this machine.
    pub core_seconds: Interval,
    /// The true count, if the sample came to hold every unit.
    pub exact: Option<u128>,
    /// Whether the sample is large enough for the intervals to hold.
    pub reliable: bool,
    /// Units counted.
    pub sampled: u64,
    /// Units in the whole count.
    pub units: u64,
    /// The engine whose units they are.
    pub engine: Engine,
}

/// The numbers below `len` in random order, drawn one at a time.
pub(super) struct Shuffle {
    len: u64,
    /// The entries that differ from their index, in a Fisher-Yates shuffle.
    moved: HashMap<u64, u64>,
    random: Pcg64,
}

impl Shuffle {
    pub fn new(len: u64, seed: u64) -> Shuffle {
        Shuffle { len, moved: HashMap::new(), random: Pcg64::seed_from_u64(seed) }
    }
}

impl Iterator for Shuffle {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.len = self.len.checked_sub(1)?;
        let last = self.moved.remove(&self.len).unwrap_or(self.len);
        let index = self.random.random_range(0..=self.len);
        Some(if index == self.len { last } else { self.moved.insert(index, last).unwrap_or(index) })
    }
}

impl Counter {
    /// Estimates the whole count and its CPU time. The shard, checkpoint, `unique` and `verify`
    /// settings play no part. Fails with [`Error::TimeLimit`] if not even two units finish.
    ///
    /// ```
    /// use queencount::{Counter, Engine, Sampling};
    /// let estimate = Counter::new(14).engine(Engine::Backtrack).estimate(Sampling::Units(2000), 1)?;
    /// assert!((estimate.count.value / 365_596.0 - 1.0).abs() < 0.1);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn estimate(&self, sampling: Sampling, seed: u64) -> Result<Estimate, Error> {
        let (started, board) = (Instant::now(), self.board()?);
        let engine = self.engine.resolve(&board)?;
        let plan = engine.plan(&board)?;
        let units = plan.unit_count();
        let (time, most) = match sampling {
            Sampling::For(time) => (time, MAX_UNITS),
            Sampling::Units(most) => (Duration::MAX, most.clamp(2, MAX_UNITS)),
        };
        in_pool(self.threads, || {
            let mut session = Session::new(self, started, engine, board.n())?;
            session.context.sharing = Sharing::Alone;
            let cut_off = started.checked_add(time.saturating_add(GRACE));
            session.deadline = session.deadline.into_iter().chain(cut_off).min();

            let draws = (0..most).zip(Shuffle::new(units, seed));
            let draws = draws.take_while(|&(draw, _)| draw < MIN_UNITS || started.elapsed() < time);
            let sample = Mutex::new(Vec::new());
            let count = |(draw, unit)| {
                session.context.stop.check()?;
                let clock = ThreadTime::now();
                let solutions = plan.count_unit(unit, &session.context)?.solutions;
                let seconds = clock.elapsed().as_secs_f64();
                lock(&sample).push((draw, solutions, seconds));
                Ok::<(), Stopped>(())
            };
            let fraction = || {
                let drawn = lock(&sample).len() as f64 / most.min(units) as f64;
                drawn.max(started.elapsed().div_duration_f64(time)).min(1.0)
            };
            let was_cut_off = match session.watch(fraction, || draws.par_bridge().try_for_each(count)) {
                Err(Error::TimeLimit) => true,
                outcome => outcome.map(|()| false)?,
            };

            let mut sample = lock(&sample);
            sample.sort_unstable_by_key(|&(draw, ..)| draw);
            let (counts, seconds): (Vec<_>, Vec<_>) =
                sample.iter().map(|&(_, count, time)| (count as f64, time)).unzip();
            let exact =
                (sample.len() as u64 == units).then(|| sample.iter().map(|&(_, count, _)| count).sum());
            let fruitful = counts.iter().filter(|&&count| count > 0.0).count();
            if exact.is_none() && (sample.len() < 2 || (was_cut_off && fruitful == 0)) {
                return Err(Error::TimeLimit);
            }
            Ok(Estimate {
                count: total(&counts, units),
                core_seconds: total(&seconds, units),
                exact,
                reliable: exact.is_some() || (fruitful >= UNITS_TO_TRUST && !was_cut_off),
                sampled: sample.len() as u64,
                units,
                engine,
            })
        })
    }
}

/// The sum over `units` values, from a sample of them drawn without replacement.
fn total(sample: &[f64], units: u64) -> Interval {
    let (size, units, seen) = (sample.len() as f64, units as f64, sample.iter().sum::<f64>());
    let Some(student) = StudentsT::new(0.0, 1.0, size - 1.0).ok().filter(|_| size < units) else {
        return Interval { value: seen, low: seen, high: seen };
    };
    let value = seen / size * units;
    let error = units * (sample.variance() / size * (1.0 - size / units)).sqrt();
    // On a log scale, because the values are skewed: a low estimate tends to have a low spread.
    let factor = if value > 0.0 { (student.inverse_cdf(0.975) * error / value).exp() } else { 1.0 };
    Interval { value, low: (value / factor).max(seen), high: value * factor }
}
