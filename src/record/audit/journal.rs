//! Keeps what a running audit finds, and writes the records that have changed.

use super::pieces::Piece;
use crate::Error;
use crate::record::campaign::AFTER_A_RECOUNT;
use crate::record::formats::audit_log::{AuditLog, Recount};
use crate::record::formats::{Identity, Origin, unique_name};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub(super) struct Journal {
    identity: Identity,
    origin: Origin,
    seed: u64,
    /// Sets this audit's files apart from all others; `None` if it is to write none.
    name: Option<String>,
    records: BTreeMap<PathBuf, Record>,
}

struct Record {
    log: AuditLog,
    saved_recounts: usize,
}

impl Journal {
    pub fn new(identity: Identity, seed: u64, is_recorded: bool) -> Journal {
        Journal {
            identity,
            origin: Origin::here(),
            seed,
            name: is_recorded.then(unique_name),
            records: BTreeMap::new(),
        }
    }

    /// Fails with [`Error::Mismatch`] if the piece differs. That is kept beside the shard, recorded
    /// or not.
    pub fn add(&mut self, piece: &Piece, recount: Recount) -> Result<(), Error> {
        let empty_log = AuditLog {
            identity: self.identity.clone(),
            shard: piece.saved.shard,
            origin: self.origin.saving_now(),
            seed: self.seed,
            recounts: Vec::new(),
        };
        if let Some(name) = &self.name {
            let path = AuditLog::path(piece.saved.folder(), piece.saved.shard, name);
            let record = self.records.entry(path).or_insert_with(|| Record {
                log: empty_log.clone(),
                saved_recounts: 0,
            });
            record.log.origin = empty_log.origin.clone();
            record.log.recounts.push(recount.clone());
        }
        let saved = piece.checkpoint.ledger.sums[piece.index];
        if !saved.contradict(recount.sums) {
            return Ok(());
        }
        let counted_by = piece.checkpoint.counters_of(&piece.positions());
        let mut refutation = empty_log.refutation(&recount, saved, counted_by);
        refutation.origin = Origin::here();
        let path = piece.saved.path.display();
        let finding = format!("{path}: {}; {AFTER_A_RECOUNT}", refutation.reason);
        Err(refutation.keep_in(piece.saved.folders(), &finding))
    }

    /// Writes all that it can, and returns the first failure. What failed is tried again next time.
    pub fn save(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for (path, record) in &mut self.records {
            if record.saved_recounts < record.log.recounts.len() {
                match record.log.save(path) {
                    Ok(()) => record.saved_recounts = record.log.recounts.len(),
                    Err(error) => outcome = outcome.and(Err(error)),
                }
            }
        }
        outcome
    }
}
