//! Keeps what a running audit finds, and writes the records that have changed.

use super::pieces::Piece;
use crate::Error;
use crate::record::formats::audit_log::{AuditLog, Method, Recount};
use crate::record::formats::refutation::Refutation;
use crate::record::formats::{Identity, Origin, unique_name};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub(super) struct Journal {
    identity: Identity,
    origin: Origin,
    seed: u64,
    /// Sets this audit's files apart from all others; `None` if it is to write none.
    name: Option<String>,
    /// Each with the number of its recounts that are saved.
    records: BTreeMap<PathBuf, (AuditLog, usize)>,
}

impl Journal {
    pub fn new(identity: Identity, seed: u64, is_recorded: bool) -> Journal {
        let name = is_recorded.then(unique_name);
        Journal {
            identity,
            origin: Origin::here(),
            seed,
            name,
            records: BTreeMap::new(),
        }
    }

    /// Fails with [`Error::Mismatch`] if the piece differs. That is kept beside the shard, recorded or not.
    pub fn add(
        &mut self,
        Piece {
            saved,
            checkpoint,
            index,
        }: &Piece,
        recount: Recount,
    ) -> Result<(), Error> {
        let identity = self.identity.clone();
        let shard = saved.shard;
        let origin = self.origin.saving_now();
        let seed = self.seed;
        if let Some(name) = &self.name {
            let identity = identity.clone();
            let path = AuditLog::path(saved.folder(), shard, name);
            let new = AuditLog {
                identity,
                shard,
                origin: origin.clone(),
                seed,
                recounts: Vec::new(),
            };
            let (record, _) = self.records.entry(path).or_insert((new, 0));
            record.origin = origin;
            record.recounts.push(recount.clone());
        }
        let wrong_sum = checkpoint.ledger.sums[*index];
        let Recount {
            sum, method, isa, ..
        } = recount;
        if sum == wrong_sum {
            return Ok(());
        }
        let how = if method == Method::SecondAlgorithm {
            "by a second algorithm"
        } else {
            &format!("on {isa}")
        };
        let piece = format!("piece {} of shard {shard}", index + 1);
        let reason = format!("{piece} is saved as {wrong_sum}, but was recounted as {sum} {how}");
        let finding = format!("{}: {reason}", saved.path.display());
        let origin = Origin::here();
        let refutation = Refutation {
            identity,
            shard,
            origin,
            piece: Some(*index),
            wrong_sum,
            reason,
        };
        Err(refutation.keep_in(saved.folders(), &finding))
    }

    /// Writes all that it can, and returns the first failure. What failed is tried again next time.
    pub fn save(&mut self) -> Result<(), Error> {
        let unsaved = self
            .records
            .iter_mut()
            .filter(|(_, (record, saved))| *saved < record.recounts.len());
        let outcomes = unsaved.map(|(path, (record, saved))| {
            record.save(path).map(|()| *saved = record.recounts.len())
        });
        outcomes.collect::<Vec<_>>().into_iter().collect()
    }
}
