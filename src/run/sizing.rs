//! Chooses how many shards a count should have.

use super::audit::cost;
use super::job::Job;
use super::ledger::Ledger;
use super::pool::in_pool;
use super::{Counter, Estimate, memory};
use crate::simd::Backend;
use crate::{Error, Isa, Shard};
use std::sync::Arc;
use std::time::Duration;

/// A shard should fill this share of a job at most, even at the estimate's upper end. Shards and nodes differ.
const SHARE_OF_JOB: f64 = 0.8;
/// The mean core time of a piece's recount. The longest units of `parity` take about four times the mean,
/// so this keeps every piece under ten minutes.
const RECOUNT_SECONDS: f64 = 150.0;
/// How long a second algorithm is sampled, unless the count is too small for it to matter.
const SAMPLE_TIME: Duration = Duration::from_secs(3);

/// A way to run a count as jobs. Its times are projections. See [`Counter::size_shards`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sizing {
    /// How many shards to cut: enough for each to fit a job, and for a piece to be recounted in minutes.
    pub shards: u32,
    /// How many would do for the jobs alone. If it is above `shards`, the count cannot be cut that finely,
    /// and a shard will need several jobs.
    pub shards_for_jobs: u64,
    /// How long a shard takes on a job's threads.
    pub shard_time: Duration,
    /// The bytes with which a job runs at full speed; `None` if the engine needs only a few megabytes.
    pub memory: Option<u64>,
    /// The pieces of all the shards.
    pub pieces: u64,
    /// The mean CPU time that an audit takes for one.
    pub audit_time: Duration,
    /// Whether it would do that by a second algorithm.
    pub independent: bool,
}

impl Counter {
    /// Cuts this count, of which `estimate` was made, for jobs that run on `threads` threads for
    /// `job_time`. It spends up to a few seconds on timing an audit.
    ///
    /// ```
    /// use queencount::{Counter, Sampling};
    /// let counter = Counter::new(14);
    /// let estimate = counter.estimate(Sampling::Units(100), 1)?;
    /// let sizing = counter.size_shards(&estimate, std::time::Duration::from_secs(3600), 8)?;
    /// assert_eq!(sizing.shards, 1);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn size_shards(
        &self,
        estimate: &Estimate,
        job_time: Duration,
        threads: usize,
    ) -> Result<Sizing, Error> {
        if threads == 0 || job_time.is_zero() {
            return Err(Error::Invalid("a job needs a thread and some time".into()));
        }
        let job = Arc::new(Job::new(&self.board()?, estimate.engine)?);
        let (core_seconds, units) = (estimate.core_seconds, job.units().max(1));
        let audit_seconds = in_pool(self.settings.threads, || self.audit_seconds(&job, core_seconds.value))?;

        let job_seconds = SHARE_OF_JOB * job_time.as_secs_f64() * threads as f64;
        let shards_for_jobs = ((core_seconds.high / job_seconds).ceil() as u64).max(1);
        let for_audits = shards_for_audits(units, audit_seconds);
        let shards = shards_for_jobs.max(for_audits).min(units).min(Shard::MAX_COUNT.into());
        let pieces = units.min(shards * Ledger::MAX_PIECES);

        let seconds = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let n = job.board.n();
        let most_memory = memory::most_needed((job.engine.facts().memory)(n), n, threads);
        Ok(Sizing {
            shards: shards as u32,
            shards_for_jobs,
            shard_time: seconds(core_seconds.value / shards as f64 / threads as f64),
            memory: most_memory.map(|most| most.min(self.settings.memory.unwrap_or(most))),
            pieces,
            audit_time: seconds(audit_seconds / pieces as f64),
            independent: job.plan.second_algorithm().is_some(),
        })
    }

    /// The CPU time of auditing all of a `job` that takes `core_seconds` to count.
    fn audit_seconds(&self, job: &Arc<Job>, core_seconds: f64) -> Result<f64, Error> {
        let time = Duration::from_secs_f64(core_seconds.min(SAMPLE_TIME.as_secs_f64()));
        if let Some(seconds) = cost::of_second_algorithm(job, 0..job.units(), &self.settings, time)? {
            return Ok(seconds);
        }
        let counting = Backend::select(self.settings.isa)?.isa();
        let auditing = Isa::available().into_iter().find(|&isa| isa != counting).unwrap_or(counting);
        Ok(core_seconds * cost::slowdown(job.engine, Backend::select(Some(auditing))?, counting)?)
    }
}

/// Enough for a piece to be recounted in [`RECOUNT_SECONDS`], or else to be one unit.
fn shards_for_audits(units: u64, audit_seconds: f64) -> u64 {
    let units_in_piece = (RECOUNT_SECONDS / audit_seconds * units as f64) as u64;
    units.div_ceil(units_in_piece.clamp(1, units).saturating_mul(Ledger::MAX_PIECES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_piece_has_more_units_than_a_recount_can_afford() {
        let units = 8_479_020;
        let shards = |seconds_a_unit: f64| shards_for_audits(units, seconds_a_unit * units as f64);
        assert_eq!([0.0, 0.01, 46.0, 100.0, 1e6].map(shards), [1, 1, 2761, 8281, 8281]);
    }
}
