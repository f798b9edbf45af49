//! Rechecks a saved count by recounting random pieces of it: by the engine's second algorithm if it
//! has one, and otherwise with different machine code.

mod auditor;
pub(super) mod cost;
mod coverage;
mod journal;
mod pieces;
mod record;
mod recounting;
mod slices;

pub use auditor::Auditor;
pub use coverage::Coverage;
pub(super) use record::FORMAT;

use super::session::Progress;
use crate::{Campaign, Error, Isa, Shard};
use std::time::Duration;

/// What an audit covered. Every piece that it recounted agreed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Pieces recounted.
    pub checked: u64,
    /// Finished pieces in the checkpoints.
    pub saved: u64,
    /// Whether they were recounted by another algorithm than the one that counted them.
    pub independent: bool,
    /// The instruction sets that recounted them. A second algorithm is portable code.
    pub isas: Vec<Isa>,
    /// How many of them ran the same machine code again: this CPU has no other instruction set, that
    /// one was asked for, or the engine has no vector code.
    pub on_same_isa: u64,
    /// Why [`Auditor::record`] could not keep all of it, as in a read-only folder.
    pub not_recorded: Option<String>,
}

/// How far the recount of one piece has come. See [`Auditor::progress`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PieceProgress {
    /// The shard that it is in.
    pub shard: Shard,
    /// Its number there, from 1.
    pub piece: usize,
    /// The share done, from 0 to 1.
    pub fraction: f64,
    /// The time since it was begun.
    pub elapsed: Duration,
    /// A projection of the time left, once there is a pace to go by.
    pub remaining: Option<Duration>,
}

impl Campaign {
    /// Recounts saved pieces, in an order drawn from `seed`, until all are done or `budget` is
    /// spent. Fails with [`Error::Mismatch`], naming the piece, if one differs. It writes nothing; an
    /// [`Auditor`] can, and has more settings.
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
        Auditor::new(self).budget(budget).seed(seed).progress(move |progress, _| report(progress)).run()
    }
}
