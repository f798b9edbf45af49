//! Rechecks a saved count by recounting random pieces of it with different machine code.

use super::Campaign;
use super::checkpoint::{Checkpoint, load};
use super::counting::count;
use super::job::Job;
use super::order::Shuffle;
use super::pool::lock;
use super::session::{Progress, Session};
use super::settings::Settings;
use crate::engine::Context;
use crate::simd::Backend;
use crate::{Error, Isa};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// What an audit covered. Every piece that it recounted agreed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Pieces recounted.
    pub checked: u64,
    /// Finished pieces in the checkpoints.
    pub saved: u64,
    /// The instruction sets that recounted them.
    pub isas: Vec<Isa>,
    /// How many of them ran the same machine code again: this CPU has no other instruction set, or
    /// the engine has no vector code.
    pub on_same_isa: u64,
}

impl Campaign {
    /// Recounts saved pieces, in an order drawn from `seed`, until all are done or `budget` is
    /// spent. Fails with [`Error::Mismatch`], naming the piece, if one differs.
    ///
    /// ```
    /// # let temporary = tempfile::tempdir().unwrap();
    /// # let folder = temporary.path();
    /// queencount::Counter::new(13).checkpoint(folder).run()?;
    /// let campaign = queencount::Campaign::open([folder])?;
    /// let audit = campaign.audit(std::time::Duration::from_secs(60), 1)?;
    /// assert_eq!(audit.checked, audit.saved);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn audit(&self, budget: Duration, seed: u64) -> Result<Audit, Error> {
        self.audit_with_progress(budget, seed, |_| {})
    }

    /// As [`Campaign::audit`], calling `report` about ten times a second.
    pub fn audit_with_progress(
        &self,
        budget: Duration,
        seed: u64,
        report: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<Audit, Error> {
        let settings =
            Settings { time_limit: Some(budget), progress: Some(Arc::new(report)), ..Settings::default() };
        let session = Session::new(&settings)?;
        let job = Arc::new(self.job()?);
        let pieces = Pieces::of(self);
        let auditor = Auditor {
            context: session.context(job.engine, job.board.n())?,
            job,
            audit: Mutex::new(Audit { checked: 0, saved: pieces.len, isas: Vec::new(), on_same_isa: 0 }),
        };
        let fraction = || {
            let by_pieces = lock(&auditor.audit).checked as f64 / pieces.len as f64;
            by_pieces.max(session.started.elapsed().div_duration_f64(budget)).min(1.0)
        };
        // One piece at a time, on all threads, so that even a short budget finishes some.
        let recount_all = || {
            for number in Shuffle::new(pieces.len, seed) {
                auditor.recount(&pieces.load(number)?)?;
            }
            Ok(())
        };
        match session.watch(fraction, || Ok(recount_all()))? {
            Ok(()) | Err(Error::TimeLimit) => Ok(lock(&auditor.audit).clone()),
            Err(error) => Err(error),
        }
    }
}

/// The finished pieces of a campaign, numbered through its files.
struct Pieces<'a> {
    campaign: &'a Campaign,
    /// Each shard's file, and how many pieces come before its own.
    files: Vec<(&'a Path, u64)>,
    len: u64,
}

struct Piece<'a> {
    path: &'a Path,
    checkpoint: Checkpoint,
    /// Within its shard, from 0.
    index: usize,
}

impl<'a> Pieces<'a> {
    fn of(campaign: &'a Campaign) -> Pieces<'a> {
        let (mut files, mut len) = (Vec::new(), 0);
        for shard in campaign.shards.values() {
            files.push((shard.path.as_path(), len));
            len += shard.finished_pieces as u64;
        }
        Pieces { campaign, files, len }
    }

    fn load(&self, number: u64) -> Result<Piece<'a>, Error> {
        let (path, before) = self.files[self.files.partition_point(|&(_, before)| before <= number) - 1];
        let checkpoint = load(path)?;
        let is_same_count = checkpoint.problem.difference(&self.campaign.problem).is_none();
        let index = checkpoint.ledger.finished_pieces().nth((number - before) as usize);
        match index {
            Some(index) if is_same_count => Ok(Piece { path, checkpoint, index }),
            _ => Err(Error::checkpoint(path, "it was replaced during the audit")),
        }
    }
}

struct Auditor {
    job: Arc<Job>,
    context: Context,
    audit: Mutex<Audit>,
}

impl Auditor {
    /// Fails with [`Error::TimeLimit`] once the budget is spent.
    fn recount(&self, Piece { path, checkpoint, index }: &Piece) -> Result<(), Error> {
        self.context.stop.check().map_err(|_| Error::TimeLimit)?;
        let is_unused = |backend: &Backend| !checkpoint.isas.iter().any(|used| used == backend.isa().name());
        let unused = Backend::available().into_iter().find(is_unused);
        let context = Context { backend: unused.unwrap_or(self.context.backend), ..self.context.clone() };
        let isa = context.backend.isa();

        let found =
            count(&self.job, checkpoint.ledger.piece(*index), &context).map_err(|_| Error::TimeLimit)?;
        let saved = checkpoint.ledger.sums[*index];
        if found.solutions != saved {
            return Err(Error::Mismatch(format!(
                "{}: piece {} of shard {} is saved as {saved}, but recounts as {} on {isa}",
                path.display(),
                index + 1,
                checkpoint.shard,
                found.solutions
            )));
        }

        let mut audit = lock(&self.audit);
        audit.checked += 1;
        if unused.is_none() || !self.job.engine.facts().has_vector_code {
            audit.on_same_isa += 1;
        }
        if !audit.isas.contains(&isa) {
            audit.isas.push(isa);
        }
        Ok(())
    }
}
