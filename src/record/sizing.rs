//! Deals a count's shards out to jobs of a given length.

use super::audit::recounting::{self, Algorithm};
use crate::run::job::Job;
use crate::run::ledger::Ledger;
use crate::run::pool::in_pool;
use crate::run::{Estimate, memory};
use crate::simd::Backend;
use crate::{Counter, Error, Isa, Shard};
use std::time::Duration;

/// The work should fill this share of a job at most, as shards and nodes differ. A job that is cut
/// off loses nothing: the next one resumes.
const SHARE_OF_JOB: f64 = 0.9;
/// How long an audit is sampled, unless the count is too small for it to matter.
const SAMPLE_TIME: Duration = Duration::from_secs(3);

/// A way to run a count as jobs. Its times are projections. See [`Counter::size_shards`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sizing {
    /// How many shards a whole count is stored as. That is fixed by its plan.
    pub shards: u32,
    /// How many jobs to deal them out to. It divides `shards`.
    pub jobs: u32,
    /// How long a shard takes on a job's threads.
    pub shard_time: Duration,
    /// How long a job takes. It is over the time asked for only if one shard is.
    pub job_time: Duration,
    /// The bytes with which a job runs at full speed; `None` if the engine needs only a few
    /// megabytes.
    pub memory: Option<u64>,
    /// The pieces of all the shards.
    pub pieces: u64,
    /// The mean CPU time that an audit takes for one.
    pub audit_time: Duration,
    /// Whether it would do that by a second algorithm.
    pub independent: bool,
}

impl Counter {
    /// Plans this count, of which `estimate` was made, as jobs that run on `threads` threads for
    /// this `time`. It spends up to a few seconds on timing an audit.
    ///
    /// ```
    /// use queencount::{Counter, Sampling};
    /// let counter = Counter::new(14);
    /// let estimate = counter.estimate(Sampling::Units(100), 1)?;
    /// let sizing = counter.size_shards(&estimate, std::time::Duration::from_secs(3600), 8)?;
    /// assert_eq!((sizing.shards, sizing.jobs), (1, 1));
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn size_shards(
        &self,
        estimate: &Estimate,
        time: Duration,
        threads: usize,
    ) -> Result<Sizing, Error> {
        if threads == 0 || time.is_zero() {
            return Err(Error::Invalid("a job needs a thread and some time".into()));
        }
        let job = Job::new(&self.board()?, estimate.engine, Some(estimate.plan))?;
        let core_seconds = estimate.core_seconds.value;
        let audit_seconds = in_pool(self.settings.threads, || {
            self.audit_seconds(&job, core_seconds)
        })?;

        let shards = job.cut(Shard::WHOLE).len() as u32;
        let wall_seconds = core_seconds / threads as f64;
        let needed = (wall_seconds / SHARE_OF_JOB / time.as_secs_f64()).ceil() as u32;
        let jobs = needed.min(shards).next_power_of_two();
        let pieces = job.units().clamp(1, u64::from(shards) * Ledger::MAX_PIECES);

        let seconds = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let n = job.board.n();
        let most_memory = memory::most_needed((job.engine.facts().memory)(n), n, threads);
        Ok(Sizing {
            shards,
            jobs,
            shard_time: seconds(wall_seconds / f64::from(shards)),
            job_time: seconds(wall_seconds / f64::from(jobs)),
            memory: most_memory.map(|most| most.min(self.settings.memory.unwrap_or(most))),
            pieces,
            audit_time: seconds(audit_seconds / pieces as f64),
            independent: job.plan.second_algorithm().is_some(),
        })
    }

    /// The CPU time of auditing all of a `job` that takes `core_seconds` to count.
    fn audit_seconds(&self, job: &Job, core_seconds: f64) -> Result<f64, Error> {
        let time = Duration::from_secs_f64(core_seconds.min(SAMPLE_TIME.as_secs_f64()));
        let counting = Backend::select(self.settings.isa)?.isa();
        let is_other = |&isa: &Isa| isa != counting && job.plan.second_algorithm().is_none();
        let backend = Backend::select(
            Isa::available()
                .into_iter()
                .find(is_other)
                .or(Some(counting)),
        )?;
        recounting::core_seconds(
            Algorithm::most_independent(job),
            0..job.units(),
            core_seconds,
            backend,
            &self.settings,
            time,
        )
    }
}
