//! The work of recounting some positions of a job, and its cost.
//!
//! A second algorithm takes a unit in slices. So it gets all threads, a progress that moves inside a unit, and
//! estimates.

use crate::Error;
use crate::engine::{Context, SLICES, Stopped, Tally};
use crate::run::estimate::{Sampling, estimate};
use crate::run::job::Job;
use crate::run::session::{Session, Settings};
use crate::simd::Backend;
use std::ops::Range;
use std::time::Duration;

/// Work that took less than this to count is recounted in moments, by any means.
const NEGLIGIBLE_CORE_SECONDS: f64 = 0.005;

type Counted = Result<Tally, Stopped>;

/// How many steps it has, and what counts each.
pub(super) fn steps(job: &Job, positions: Range<u64>) -> (u64, impl Fn(u64, &Context) -> Counted) {
    let slices = job.plan.second_algorithm().map_or(1, |_| SLICES);
    let count = move |step: u64, context: &Context| {
        let position = positions.start + step / slices;
        let Some(algorithm) = job.plan.second_algorithm() else {
            return job.count_at(position, context);
        };
        let solutions =
            algorithm.count_slice(job.order.unit_at(position), step % slices, context)?;
        Ok(Tally {
            solutions,
            ..Tally::default()
        })
    };
    ((positions.end - positions.start) * slices, count)
}

pub(super) fn context(session: &Session, job: &Job) -> Result<Context, Error> {
    match job.plan.second_algorithm() {
        Some(algorithm) if !algorithm.uses_lists() => Ok(session.context_without_lists()),
        _ => session.context(job.engine, job.board.n()),
    }
}

/// Projects the CPU time for `positions` that took so many seconds `as_counted`, from a sample of about `time`.
pub(crate) fn core_seconds(
    job: &Job,
    positions: Range<u64>,
    as_counted: f64,
    backend: Backend,
    settings: &Settings,
    time: Duration,
) -> Result<f64, Error> {
    if as_counted < NEGLIGIBLE_CORE_SECONDS || !job.engine.facts().has_vector_code {
        return Ok(as_counted);
    }
    let settings = Settings {
        cancel: settings.cancel.clone(),
        ..Settings::default()
    };
    let session = Session::new(&settings)?;
    let (len, work) = steps(job, positions);
    let context = Context {
        backend,
        ..context(&session, job)?
    };
    match estimate(session, context, job, len, &work, Sampling::For(time), 1) {
        // Its units are too long to sample, and it is the same algorithm.
        Err(Error::TimeLimit) if job.plan.second_algorithm().is_none() => Ok(as_counted),
        estimate => Ok(estimate?.core_seconds.value),
    }
}
