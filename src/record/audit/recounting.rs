//! A running audit: one piece at a time, on all threads, so that even a short budget finishes some.

use super::journal::Journal;
use super::pieces::Piece;
use super::slices::recount_job;
use super::{Audit, PieceProgress};
use crate::engine::Context;
use crate::record::stored::audit_log::{Method, Recount};
use crate::record::stored::refutation::Refutation;
use crate::record::stored::{Identity, Origin};
use crate::run::counting::Stretch;
use crate::run::job::Job;
use crate::run::pool::lock;
use crate::run::session::time_left;
use crate::{Error, Isa, Shard};
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub(super) struct Recounting {
    pub job: Arc<Job>,
    pub context: Context,
    pub chosen_isa: Option<Isa>,
    pub audit: Mutex<Audit>,
    pub journal: Option<Mutex<Journal>>,
    pub current: Arc<Current>,
}

/// The piece that is being recounted, for the thread that watches.
#[derive(Default)]
pub(super) struct Current(Mutex<Option<Underway>>);

struct Underway {
    shard: Shard,
    index: usize,
    started: Instant,
    agenda: Arc<Mutex<Stretch>>,
}

impl Current {
    pub fn progress(&self) -> Option<PieceProgress> {
        let underway = lock(&self.0);
        let Underway { shard, index, started, agenda } = underway.as_ref()?;
        let (fraction, elapsed) = (lock(agenda).ledger.fraction_done(), started.elapsed());
        let remaining = time_left(0.0, fraction, elapsed);
        Some(PieceProgress { shard: *shard, piece: index + 1, fraction, elapsed, remaining })
    }
}

impl Recounting {
    /// Fails with [`Error::Mismatch`] if the piece differs. That is kept beside the shard, recorded or not.
    pub fn check(&self, piece: &Piece) -> Result<(), Error> {
        let (method, backend) = piece.way_to_recount(&self.job, self.chosen_isa)?;
        let (sum, isa) = (self.count(piece, &Context { backend, ..self.context.clone() })?, backend.isa());
        if let Some(journal) = &self.journal {
            lock(journal).add(piece.saved, Recount { piece: piece.index, sum, method, isa: isa.to_string() });
        }

        let saved = piece.checkpoint.ledger.sums[piece.index];
        if sum != saved {
            let how = if method == Method::SecondAlgorithm {
                "by a second algorithm"
            } else {
                &format!("on {isa}")
            };
            let (shard, origin, identity) = (piece.saved.shard, Origin::here(), Identity::of(&self.job));
            let reason = format!(
                "piece {} of shard {shard} is saved as {saved}, but was recounted as {sum} {how}",
                piece.index + 1
            );
            let finding = format!("{}: {reason}", piece.saved.path.display());
            let refutation =
                Refutation { identity, shard, origin, piece: Some(piece.index), wrong_sum: saved, reason };
            return Err(refutation.keep_in(piece.saved.folders(), &finding));
        }

        let mut audit = lock(&self.audit);
        *lock(&self.current.0) = None;
        audit.checked += 1;
        audit.on_same_isa += u64::from(method == Method::SameCode);
        if !audit.isas.contains(&isa) {
            audit.isas.push(isa);
        }
        Ok(())
    }

    fn count(&self, piece: &Piece, context: &Context) -> Result<u128, Error> {
        context.stop.check().map_err(|_| context.stop.reason())?;
        let counting = match recount_job(&self.job, piece.positions()) {
            Some(slices) => Stretch::new(&slices, 0..slices.units()),
            None => Stretch::new(&self.job, piece.positions()),
        };
        let agenda = Arc::new(Mutex::new(counting));
        let (shard, index) = (piece.saved.shard, piece.index);
        *lock(&self.current.0) =
            Some(Underway { shard, index, started: Instant::now(), agenda: agenda.clone() });
        Stretch::count(&agenda, context).map_err(|_| context.stop.reason())
    }

    /// With the share that is done of the piece in hand.
    pub fn pieces_done(&self) -> f64 {
        let audit = lock(&self.audit);
        audit.checked as f64 + self.current.progress().map_or(0.0, |piece| piece.fraction)
    }

    pub fn save(&self) -> Result<(), Error> {
        self.journal.as_ref().map_or(Ok(()), |journal| lock(journal).save())
    }
}
