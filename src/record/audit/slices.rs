//! Turns a recount by an engine's second algorithm into a job like any other.
//!
//! Its units are the slices of some units of the first. So it gets all threads, a progress that moves
//! inside a unit, and estimates.

use crate::Error;
use crate::engine::{Context, Description, Plan, SLICES, Stopped, Tally};
use crate::run::job::Job;
use crate::run::session::Session;
use std::ops::Range;
use std::sync::Arc;

/// The job that recounts some `positions` of `job`; `None` if its plan has no second algorithm.
pub(crate) fn recount_job(job: &Arc<Job>, positions: Range<u64>) -> Option<Arc<Job>> {
    job.plan.second_algorithm()?;
    let slices = Slices { job: job.clone(), positions };
    Some(Arc::new(Job::from_plan(&job.board, job.engine, job.plan_version, Box::new(slices))))
}

pub(super) fn context_of_audit(session: &Session, job: &Job) -> Result<Context, Error> {
    match job.plan.second_algorithm() {
        Some(algorithm) if !algorithm.uses_lists() => Ok(session.context_without_lists()),
        _ => session.context(job.engine, job.board.n()),
    }
}

struct Slices {
    job: Arc<Job>,
    positions: Range<u64>,
}

impl Plan for Slices {
    fn unit_count(&self) -> u64 {
        (self.positions.end - self.positions.start) * SLICES
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let unit = self.job.order.unit_at(self.positions.start + index / SLICES);
        let algorithm = self.job.plan.second_algorithm().expect("`recount_job` has checked");
        Ok(Tally { solutions: algorithm.count_slice(unit, index % SLICES, context)?, ..Tally::default() })
    }

    /// It is never saved.
    fn describe_unit(&self, _index: u64, _description: &mut Description) {}
}
