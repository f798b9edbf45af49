//! Projects the CPU time of a recount, by timing a little of it.

use super::slices::{context_of_audit, recount_job};
use crate::engine::{Context, Sharing, thread_time};
use crate::run::estimate::{Sampling, estimate};
use crate::run::job::Job;
use crate::run::session::Session;
use crate::run::settings::Settings;
use crate::simd::Backend;
use crate::{Board, Engine, Error, Isa};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Instruction sets are compared on this board, for this long each.
const TRIAL_N: usize = 15;
const TRIAL_TIME: Duration = Duration::from_millis(50);

/// The core seconds that the second algorithm takes for some `positions`, from a sample that lasts
/// about `time`. `None` if the job has no second algorithm.
pub(crate) fn of_second_algorithm(
    job: &Arc<Job>,
    positions: Range<u64>,
    settings: &Settings,
    time: Duration,
) -> Result<Option<f64>, Error> {
    let Some(recount) = recount_job(job, positions) else { return Ok(None) };
    let settings = Settings { cancel: settings.cancel.clone(), ..Settings::default() };
    let session = Session::new(&settings)?;
    let context = context_of_audit(&session, job)?;
    Ok(Some(estimate(session, context, recount, Sampling::For(time), 1)?.core_seconds.value))
}

/// How many times as long `engine` takes on `backend` as on the `other` instruction set.
pub(crate) fn slowdown(engine: Engine, backend: Backend, other: Isa) -> Result<f64, Error> {
    if backend.isa() == other || !engine.facts().has_vector_code {
        return Ok(1.0);
    }
    let (job, settings) = (Job::new(&Board::new(TRIAL_N)?, engine, None)?, Settings::default());
    let context = Context { sharing: Sharing::Alone, ..Session::new(&settings)?.context(engine, TRIAL_N)? };
    let count = |position, backend| {
        let before = thread_time();
        let counted =
            job.plan.count_unit(job.order.unit_at(position), &Context { backend, ..context.clone() });
        counted.map(|_| thread_time() - before).expect("nothing stops a trial")
    };
    let (other, mut times) = (Backend::select(Some(other))?, [Duration::ZERO; 2]);
    for position in 0..job.units() {
        times[0] += count(position, backend);
        times[1] += count(position, other);
        if times.iter().any(|&time| time >= TRIAL_TIME) {
            break;
        }
    }
    // Some systems' clocks are too coarse to tell.
    Ok(if times.contains(&Duration::ZERO) { 1.0 } else { times[0].div_duration_f64(times[1]) })
}
