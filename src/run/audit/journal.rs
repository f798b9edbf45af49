//! Keeps the records of a running audit, and writes those that have changed.

use super::record::{FORMAT, Record, Recount};
use crate::run::checkpoint::{Problem, file_stem};
use crate::run::stored::{Origin, unique_name};
use crate::{Error, SavedShard};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub(super) struct Journal {
    problem: Problem,
    origin: Origin,
    seed: u64,
    /// Sets this audit's files apart from all others.
    name: String,
    records: BTreeMap<PathBuf, Record>,
    unsaved: BTreeSet<PathBuf>,
}

impl Journal {
    pub fn new(problem: Problem, seed: u64) -> Journal {
        let (records, unsaved) = Default::default();
        Journal { problem, origin: Origin::here(), seed, name: unique_name(), records, unsaved }
    }

    pub fn add(&mut self, saved: &SavedShard, recount: Recount) {
        let path =
            saved.path.with_file_name(format!("{}.{}.{}", file_stem(saved.shard), self.name, FORMAT.name));
        let record = self.records.entry(path.clone()).or_insert_with(|| Record {
            problem: self.problem.clone(),
            shard: saved.shard,
            origin: self.origin.clone(),
            seed: self.seed,
            recounts: Vec::new(),
        });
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
