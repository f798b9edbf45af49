//! Keeps the records of a running audit, and writes those that have changed.

use crate::Error;
use crate::record::SavedShard;
use crate::record::stored::audit_log::{AuditLog, Recount};
use crate::record::stored::{Identity, Origin, unique_name};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub(super) struct Journal {
    identity: Identity,
    origin: Origin,
    seed: u64,
    /// Sets this audit's files apart from all others.
    name: String,
    records: BTreeMap<PathBuf, AuditLog>,
    unsaved: BTreeSet<PathBuf>,
}

impl Journal {
    pub fn new(identity: Identity, seed: u64) -> Journal {
        let (records, unsaved) = Default::default();
        Journal { identity, origin: Origin::here(), seed, name: unique_name(), records, unsaved }
    }

    pub fn add(&mut self, saved: &SavedShard, recount: Recount) {
        let path = AuditLog::path(saved.folder(), saved.shard, &self.name);
        let record = self.records.entry(path.clone()).or_insert_with(|| AuditLog {
            identity: self.identity.clone(),
            shard: saved.shard,
            origin: self.origin.clone(),
            seed: self.seed,
            recounts: Vec::new(),
        });
        record.origin = self.origin.saving_now();
        record.recounts.push(recount);
        self.unsaved.insert(path);
    }

    /// Writes all that it can, and returns the first failure. What failed is tried again next time.
    pub fn save(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for path in std::mem::take(&mut self.unsaved) {
            if let Err(error) = self.records[&path].save(&path) {
                self.unsaved.insert(path);
                outcome = outcome.and(Err(error));
            }
        }
        outcome
    }
}
