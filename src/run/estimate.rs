//! Projects a count and its cost from a random sample of its real units.

use super::Counter;
use super::job::Job;
use super::order::Shuffle;
use super::pool::{in_pool, lock};
use super::scheduler::{self, Agenda, Work};
use super::session::Session;
use crate::engine::{Context, Sharing, Tally};
use crate::{Engine, Error};
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::ops::Range;
use std::sync::Mutex;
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
    /// For the first time, and then on until the sample is large enough to trust or the second is
    /// up.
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
        let session = Session::new(&self.settings)?;
        in_pool(self.settings.threads, || {
            let (job, context) = self.unsaved_job(&session)?;
            let samples = job.plan.samples_in_a_unit();
            let work = |index, context: &_| {
                job.plan
                    .count_sample(index / samples, index % samples, context)
            };
            estimate(
                session,
                context,
                &job,
                job.units() * samples,
                &work,
                sampling,
                seed,
            )
        })
    }
}

/// Of some `work` on a job's units, which has a `population` of positions.
pub(crate) fn estimate(
    mut session: Session,
    context: Context,
    job: &Job,
    population: u64,
    work: Work,
    sampling: Sampling,
    seed: u64,
) -> Result<Estimate, Error> {
    let (times, most) = match sampling {
        Sampling::For(time) => ([time; 2], MAX_UNITS),
        Sampling::Between(time, longest) => ([time, longest.max(time)], MAX_UNITS),
        Sampling::Units(most) => ([Duration::MAX; 2], most.clamp(2, MAX_UNITS)),
    };
    // Units in flight may finish, as dropping the slow ones would bias the sample.
    session.time_limit = times[1]
        .saturating_add(job.engine.facts().unit_patience)
        .min(session.time_limit);
    let most = if job.has_plainly_no_solution {
        0
    } else {
        most.min(population)
    };
    let draws = Shuffle::new(population, seed);
    let started = session.started;
    let counted = Vec::new();
    let sample = Mutex::new(Sample {
        draws,
        most,
        started,
        times,
        fruitful: 0,
        drawn: 0,
        counted,
    });
    let fraction = || lock(&sample).fraction_done();
    let context = Context {
        sharing: Sharing::Alone,
        ..context
    };
    let was_cut_off = match session.watch(fraction, None, || {
        scheduler::on_pool(&sample, work, &context)
    }) {
        Err(Error::TimeLimit) => true,
        outcome => outcome.map(|()| false)?,
    };
    project(&mut lock(&sample).counted, job, population, was_cut_off)
}

/// The agenda of an estimate: random positions, one at a time.
struct Sample {
    draws: Shuffle,
    most: u64,
    started: Instant,
    /// How long it goes on if it is large enough to trust, and if not.
    times: [Duration; 2],
    /// Counted positions that held solutions.
    fruitful: usize,
    drawn: u64,
    counted: Vec<Drawn>,
}

/// A position, its solutions and its time.
type Drawn = (u64, u128, Duration);

impl Sample {
    fn fraction_done(&self) -> f64 {
        let [by_time, by_longest] = self
            .times
            .map(|time| self.started.elapsed().div_duration_f64(time));
        let by_trust = by_time.min(self.fruitful as f64 / UNITS_TO_TRUST as f64);
        (self.counted.len() as f64 / self.most as f64)
            .max(by_longest)
            .max(by_trust)
            .min(1.0)
    }
}

impl Agenda for Sample {
    fn next_batch(&mut self, _most: u64) -> Option<Range<u64>> {
        let is_time_up =
            self.started.elapsed() >= self.times[usize::from(self.fruitful < UNITS_TO_TRUST)];
        if self.units_left() == 0 || (is_time_up && self.drawn >= MIN_UNITS) {
            return None;
        }
        self.drawn += 1;
        self.draws.next().map(|position| position..position + 1)
    }

    fn units_left(&self) -> u64 {
        self.most - self.drawn
    }

    fn record(&mut self, positions: Range<u64>, tally: Tally, core_time: Duration) {
        self.fruitful += usize::from(tally.solutions > 0);
        self.counted
            .push((positions.start, tally.solutions, core_time));
    }
}

fn project(
    counted: &mut [Drawn],
    job: &Job,
    population: u64,
    was_cut_off: bool,
) -> Result<Estimate, Error> {
    // So that rounding does not depend on the threads.
    counted.sort_unstable();
    let (counts, seconds): (Vec<_>, Vec<_>) = counted
        .iter()
        .map(|(_, count, time)| (*count as f64, time.as_secs_f64()))
        .unzip();
    let sampled = counted.len() as u64;
    let fruitful = counts.iter().filter(|&&count| count > 0.0).count();
    let is_exact = sampled == population || job.has_plainly_no_solution;
    if !is_exact && (sampled < 2 || (was_cut_off && fruitful == 0)) {
        return Err(Error::TimeLimit);
    }
    Ok(Estimate {
        count: total(&counts, population),
        core_seconds: total(&seconds, population),
        exact: is_exact.then(|| counted.iter().map(|(_, count, _)| count).sum()),
        reliable: is_exact || (fruitful >= UNITS_TO_TRUST && !was_cut_off),
        sampled,
        population,
        units: job.units(),
        engine: job.engine,
        plan: job.plan_version,
    })
}

/// The sum over `units` values, from a sample of them drawn without replacement.
fn total(sample: &[f64], units: u64) -> Interval {
    let size = sample.len() as f64;
    let units = units as f64;
    // From 0.0, as the sum of nothing would be -0.0.
    let seen = sample.iter().fold(0.0, |sum, value| sum + value);
    if size < 2.0 || size >= units {
        return Interval {
            value: seen,
            low: seen,
            high: seen,
        };
    }
    let value = seen / size * units;
    let error = units * (variance(sample) / size * (1.0 - size / units)).sqrt();
    // On a log scale, because the values are skewed: a low estimate tends to have a low spread.
    let factor = if value > 0.0 {
        let student = StudentsT::new(0.0, 1.0, size - 1.0);
        let margin = student.map_or(f64::NAN, |student| student.inverse_cdf(0.975)) * error;
        (margin / value).exp()
    } else {
        1.0
    };
    Interval {
        value,
        low: (value / factor).max(seen),
        high: value * factor,
    }
}

/// Of a sample of two or more.
pub(crate) fn variance(sample: &[f64]) -> f64 {
    let mean = sample.iter().sum::<f64>() / sample.len() as f64;
    sample
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (sample.len() as f64 - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_that_says_nothing_is_refused_and_one_cut_off_is_not_trusted() {
        let job = Job::new(&crate::Board::new(12).unwrap(), Engine::Backtrack, None).unwrap();
        let is_reliable = |counts: &[u128], was_cut_off| {
            let mut counted: Vec<_> = counts
                .iter()
                .map(|&count| (0, count, Duration::ZERO))
                .collect();
            project(&mut counted, &job, job.units(), was_cut_off)
                .ok()
                .map(|estimate| estimate.reliable)
        };
        assert_eq!(
            [is_reliable(&[5], false), is_reliable(&[0, 0], true)],
            [None; 2]
        );
        assert_eq!(
            [is_reliable(&[0, 0], false), is_reliable(&[0, 5], true)],
            [Some(false); 2]
        );
        assert_eq!(
            [is_reliable(&[5; 50], false), is_reliable(&[5; 50], true)],
            [Some(true), Some(false)]
        );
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
