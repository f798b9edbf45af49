//! The work of recounting some positions of a job, and its cost.
//!
//! A second algorithm takes a unit in slices. So it gets all threads, a progress that moves inside
//! a unit, and estimates.

use crate::Error;
use crate::engine::{Context, SLICES, SecondAlgorithm, Stopped, Tally};
use crate::run::estimate::{Sampling, estimate};
use crate::run::job::Job;
use crate::run::session::{Session, Settings};
use crate::simd::Backend;
use std::ops::Range;
use std::time::Duration;

/// Work that took less than this to count is recounted in moments, by any means.
const NEGLIGIBLE_CORE_SECONDS: f64 = 0.005;

type Counted = Result<Tally, Stopped>;

/// What recounts the units of a job.
#[derive(Clone, Copy)]
pub(crate) struct Algorithm<'a> {
    pub job: &'a Job,
    /// `None` for the one that counted them.
    pub second: Option<&'a dyn SecondAlgorithm>,
}

impl<'a> Algorithm<'a> {
    pub fn most_independent(job: &'a Job) -> Self {
        Algorithm {
            job,
            second: job.plan.second_algorithm(),
        }
    }

    pub fn fastest(job: &'a Job) -> Self {
        Algorithm { job, second: None }
    }

    /// How many steps some `positions` have, and what counts each.
    pub(super) fn steps(self, positions: Range<u64>) -> (u64, impl Fn(u64, &Context) -> Counted) {
        let slices = self.second.map_or(1, |_| SLICES);
        let count = move |step: u64, context: &Context| {
            let position = positions.start + step / slices;
            match self.second {
                Some(second) => {
                    second.count_slice(self.job.order.unit_at(position), step % slices, context)
                }
                None => self.job.count_at(position, context),
            }
        };
        ((positions.end - positions.start) * slices, count)
    }

    pub(super) fn context(self, session: &Session) -> Result<Context, Error> {
        match self.second {
            Some(second) if !second.uses_lists() => Ok(session.context_without_lists()),
            _ => session.context(self.job.engine, self.job.board.n()),
        }
    }
}

/// Projects the CPU time for `positions` that took so many seconds `as_counted`, from a sample of
/// about `time`.
pub(crate) fn core_seconds(
    algorithm: Algorithm,
    positions: Range<u64>,
    as_counted: f64,
    backend: Backend,
    settings: &Settings,
    time: Duration,
) -> Result<f64, Error> {
    let job = algorithm.job;
    if as_counted < NEGLIGIBLE_CORE_SECONDS || !job.engine.facts().has_vector_code {
        return Ok(as_counted);
    }
    let settings = Settings {
        cancel: settings.cancel.clone(),
        ..Settings::default()
    };
    let session = Session::new(&settings)?;
    let (len, work) = algorithm.steps(positions);
    let context = Context {
        backend,
        ..algorithm.context(&session)?
    };
    match estimate(session, context, job, len, &work, Sampling::For(time), 1) {
        // Its units are too long to sample, and it is the same algorithm.
        Err(Error::TimeLimit) if algorithm.second.is_none() => Ok(as_counted),
        estimate => Ok(estimate?.core_seconds.value),
    }
}
