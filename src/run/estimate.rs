//! Projects a count and its cost from a random sample of its real units.

use super::Counter;
use super::job::Job;
use super::order::{Order, Shuffle};
use super::pool::{in_pool, lock};
use super::scheduler::{self, Agenda, Batch, Counted};
use super::session::Session;
use crate::engine::{Context, Description, Plan, Sharing, Stopped, Tally};
use crate::{Engine, Error};
use distrs::StudentsT;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Units vary a lot, so an interval from fewer than this many that hold solutions is too hopeful.
const UNITS_TO_TRUST: usize = 50;
/// However short the time, this many are tried.
const MIN_UNITS: u64 = 8;
/// Keeps the sample's memory bounded when units are tiny.
const MAX_UNITS: u64 = 1 << 20;

/// How much an estimate samples. [`Counter::estimate`] has an example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Sampling {
    /// As many units as fit in about this time.
    For(Duration),
    /// This many units. The same seed then gives the same estimate of the count.
    Units(u64),
    /// For the first time, and then on until the sample is large enough to trust or the second is up.
    Between(Duration, Duration),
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
    /// Units counted, or parts of them.
    pub sampled: u64,
    /// What they were drawn from: the units, or parts of them where those are long.
    pub population: u64,
    /// Units in the whole count.
    pub units: u64,
    /// The engine whose units they are.
    pub engine: Engine,
    /// The version of its cut into units.
    pub plan: u32,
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
        let (session, board) = (Session::new(&self.settings)?, self.board()?);
        in_pool(self.settings.threads, || {
            let job = Arc::new(Job::new(&board, session.resolve(self.engine, &board)?, self.plan)?);
            let context = session.context(job.engine, board.n())?;
            estimate(session, context, job, sampling, seed)
        })
    }
}

pub(crate) fn estimate(
    mut session: Session,
    context: Context,
    job: Arc<Job>,
    sampling: Sampling,
    seed: u64,
) -> Result<Estimate, Error> {
    let (time, longest, most) = match sampling {
        Sampling::For(time) => (time, time, MAX_UNITS),
        Sampling::Between(time, longest) => (time, longest.max(time), MAX_UNITS),
        Sampling::Units(most) => (Duration::MAX, Duration::MAX, most.clamp(2, MAX_UNITS)),
    };
    let (units, samples) = (job.units(), Box::new(Samples(job.clone())));
    let job = Arc::new(Job::from_plan(&job.board, job.engine, job.plan_version, samples));
    // Units in flight may finish, as dropping the slow ones would bias the sample.
    session.limit_time(longest.saturating_add(job.engine.facts().unit_patience));
    let sample = Mutex::new(Sample {
        draws: Shuffle::new(job.units(), seed),
        most: if job.has_plainly_no_solution { 0 } else { most.min(job.units()) },
        started: session.started,
        time,
        longest,
        fruitful: 0,
        drawn: 0,
        counted: Vec::new(),
        job: job.clone(),
    });
    let context = Context { sharing: Sharing::Alone, ..context };
    let fraction = || lock(&sample).fraction_done();
    let was_cut_off = match session.watch(fraction, || scheduler::on_pool(&sample, &context)) {
        Ok(()) => false,
        Err(Error::TimeLimit) => true,
        Err(error) => return Err(error),
    };
    lock(&sample).project(was_cut_off).map(|estimate| Estimate { units, ..estimate })
}

/// The samples of a job's units, as units of their own.
struct Samples(Arc<Job>);

impl Plan for Samples {
    fn unit_count(&self) -> u64 {
        self.0.units() * self.0.plan.samples_in_a_unit()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let samples = self.0.plan.samples_in_a_unit();
        self.0.plan.count_sample(index / samples, index % samples, context)
    }

    /// It is never saved.
    fn describe_unit(&self, _index: u64, _description: &mut Description) {}
}

/// The agenda of an estimate: random units, one at a time.
struct Sample {
    job: Arc<Job>,
    draws: Shuffle,
    most: u64,
    started: Instant,
    time: Duration,
    longest: Duration,
    /// Counted units that held solutions.
    fruitful: usize,
    drawn: u64,
    counted: Vec<Counted>,
}

impl Agenda for Sample {
    fn next_batch(&mut self, _most: u64) -> Option<Batch> {
        let time = if self.fruitful >= UNITS_TO_TRUST { self.time } else { self.longest };
        let is_time_up = self.drawn >= MIN_UNITS && self.started.elapsed() >= time;
        if self.units_left() == 0 || is_time_up {
            return None;
        }
        let unit = self.draws.next()?;
        self.drawn += 1;
        let order = Order::by_index(self.job.units());
        Some(Batch { job: self.job.clone(), order, positions: unit..unit + 1, label: self.drawn as usize })
    }

    fn units_left(&self) -> u64 {
        self.most - self.drawn
    }

    fn record(&mut self, counted: Counted) {
        self.fruitful += usize::from(counted.tally.solutions > 0);
        self.counted.push(counted);
    }
}

impl Sample {
    fn fraction_done(&self) -> f64 {
        let by_units = self.counted.len() as f64 / self.most as f64;
        let [by_time, by_longest] =
            [self.time, self.longest].map(|time| self.started.elapsed().div_duration_f64(time));
        let by_trust = by_time.min(self.fruitful as f64 / UNITS_TO_TRUST as f64);
        by_units.max(by_longest).max(by_trust).min(1.0)
    }

    fn project(&mut self, was_cut_off: bool) -> Result<Estimate, Error> {
        // In the order of the draws, so that rounding does not depend on the threads.
        self.counted.sort_unstable_by_key(|unit| unit.label);
        let counts: Vec<_> = self.counted.iter().map(|unit| unit.tally.solutions as f64).collect();
        let seconds: Vec<_> = self.counted.iter().map(|unit| unit.core_time.as_secs_f64()).collect();
        let (sampled, units) = (self.counted.len() as u64, self.job.units());

        let is_exact = sampled == units || self.job.has_plainly_no_solution;
        let fruitful = self.fruitful;
        let says_nothing = sampled < 2 || (was_cut_off && fruitful == 0);
        if says_nothing && !is_exact {
            return Err(Error::TimeLimit);
        }
        Ok(Estimate {
            count: total(&counts, units),
            core_seconds: total(&seconds, units),
            exact: is_exact.then(|| self.counted.iter().map(|unit| unit.tally.solutions).sum()),
            reliable: is_exact || (fruitful >= UNITS_TO_TRUST && !was_cut_off),
            sampled,
            population: units,
            units,
            engine: self.job.engine,
            plan: self.job.plan_version,
        })
    }
}

/// The sum over `units` values, from a sample of them drawn without replacement.
fn total(sample: &[f64], units: u64) -> Interval {
    let (size, units) = (sample.len() as f64, units as f64);
    // From 0.0, as the sum of nothing would be -0.0.
    let seen = sample.iter().fold(0.0, |sum, value| sum + value);
    if size < 2.0 || size >= units {
        return Interval { value: seen, low: seen, high: seen };
    }
    let value = seen / size * units;
    let error = units * (variance(sample) / size * (1.0 - size / units)).sqrt();
    // On a log scale, because the values are skewed: a low estimate tends to have a low spread.
    let factor = if value > 0.0 { (StudentsT::ppf(0.975, size - 1.0) * error / value).exp() } else { 1.0 };
    Interval { value, low: (value / factor).max(seen), high: value * factor }
}

/// Of a sample of two or more.
pub(crate) fn variance(sample: &[f64]) -> f64 {
    let mean = sample.iter().sum::<f64>() / sample.len() as f64;
    sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (sample.len() as f64 - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sample of n = 12, of at most 200 units, in which these counts are in.
    fn sample(counts: &[u128]) -> Sample {
        let job = Arc::new(Job::new(&crate::Board::new(12).unwrap(), Engine::Backtrack, None).unwrap());
        let (draws, started, forever) = (Shuffle::new(job.units(), 1), Instant::now(), Duration::MAX);
        let mut sample = Sample {
            job,
            draws,
            most: 200,
            started,
            time: forever,
            longest: forever,
            fruitful: 0,
            drawn: 0,
            counted: Vec::new(),
        };
        for &solutions in counts {
            let Batch { positions, label, .. } = sample.next_batch(1).unwrap();
            let tally = crate::engine::Tally { solutions, ..Default::default() };
            sample.record(Counted { positions, label, tally, core_time: Duration::ZERO });
        }
        sample
    }

    #[test]
    fn a_sample_that_says_nothing_is_refused_and_one_cut_off_is_not_trusted() {
        let is_reliable = |counts: &[u128], was_cut_off| {
            sample(counts).project(was_cut_off).ok().map(|estimate| estimate.reliable)
        };
        assert_eq!([is_reliable(&[5], false), is_reliable(&[0, 0], true)], [None; 2]);
        assert_eq!([is_reliable(&[0, 0], false), is_reliable(&[0, 5], true)], [Some(false); 2]);
        assert_eq!([is_reliable(&[5; 50], false), is_reliable(&[5; 50], true)], [Some(true), Some(false)]);
        assert_eq!(sample(&[5; 50]).fraction_done(), 0.25);
    }

    #[test]
    fn an_interval_matches_one_worked_on_paper() {
        // Mean 10, variance 4, a quarter of the units seen: the error is 12 * sqrt(4/3 * 3/4).
        let Interval { value, low, high } = total(&[8.0, 10.0, 12.0], 12);
        let factor = (4.302_653_f64 * 12.0 / 120.0).exp();
        assert_eq!(value, 120.0);
        assert!((low - 120.0 / factor).abs() < 1e-3 && (high - 120.0 * factor).abs() < 1e-3);
        assert_eq!(total(&[0.0, 0.0], 12).high, 0.0);
    }
}
