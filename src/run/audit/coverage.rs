//! Adds up the audits that are kept beside a count's shards.

use super::record::{Method, Record};
use crate::run::checkpoint::load;
use crate::run::stored::Origin;
use crate::{Campaign, Error, SavedShard, Shard};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// What all the recorded audits of a count have confirmed. A piece counts once, for the recount that
/// proves most.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// Finished pieces in the shards that are in use.
    pub saved: u64,
    /// Those that were recounted, and agree.
    pub audited: u64,
    /// How many of those were recounted by a second algorithm.
    pub independent: u64,
    /// How many only by the machine code that had counted them.
    pub on_same_isa: u64,
    /// The solutions in the audited pieces.
    pub solutions: u128,
    /// The machines that recounted them.
    pub origins: Vec<Origin>,
    /// Why each record that was left out could not be used.
    pub skipped: Vec<String>,
    /// For each shard, its audited pieces, from 0.
    pub(super) pieces: HashMap<Shard, BTreeMap<usize, Method>>,
}

impl Campaign {
    /// Reads the records that [`Auditor::record`](crate::Auditor::record) left. Fails with
    /// [`Error::Mismatch`] if one of them differs from a piece that is still in use.
    pub fn coverage(&self) -> Result<Coverage, Error> {
        let mut coverage = Coverage::default();
        let mut records = HashMap::<Shard, Vec<(PathBuf, Record)>>::new();
        for path in self.audit_records() {
            match self.load_record(&path) {
                Ok(record) => records.entry(record.shard).or_default().push((path, record)),
                Err(error) => coverage.skipped.push(error.to_string()),
            }
        }
        for saved in self.shards().iter().filter(|saved| saved.is_in_use) {
            coverage.saved += saved.finished_pieces;
            if let Some(records) = records.get(&saved.shard) {
                coverage.add_shard(saved, records)?;
            }
        }
        // Before the end, the checkpoint may just not be among those that were opened.
        if self.total().is_some() {
            self.shards().iter().for_each(|saved| drop(records.remove(&saved.shard)));
            for (path, Record { shard, .. }) in records.into_values().flatten() {
                let reason = format!("shard {shard} has no checkpoint here to compare it with");
                coverage.skipped.push(Error::checkpoint(path, reason).to_string());
            }
            coverage.skipped.sort();
        }
        Ok(coverage)
    }

    fn load_record(&self, path: &Path) -> Result<Record, Error> {
        let record = Record::load(path)?;
        match record.problem.difference(self.problem()) {
            Some(difference) => {
                Err(Error::checkpoint(path, format!("it is of another count ({difference})")))
            }
            None => Ok(record),
        }
    }
}

impl Coverage {
    pub(super) fn has(&self, shard: Shard, piece: usize) -> bool {
        self.pieces.get(&shard).is_some_and(|pieces| pieces.contains_key(&piece))
    }

    fn add_shard(&mut self, saved: &SavedShard, records: &[(PathBuf, Record)]) -> Result<(), Error> {
        let ledger = load(&saved.path)?.ledger;
        let mut pieces = BTreeMap::<usize, Method>::new();
        for (path, record) in records {
            for recount in &record.recounts {
                // The shard may have been begun again since.
                if recount.piece >= ledger.sums.len() || !ledger.is_piece_finished(recount.piece) {
                    continue;
                }
                if recount.sum != ledger.sums[recount.piece] {
                    return Err(Error::Mismatch(format!(
                        "{}: piece {} of shard {} is saved as {}, but was recounted as {} in {}; move the checkpoint away and count the shard again, or remove the record if that is wrong",
                        saved.path.display(),
                        recount.piece + 1,
                        saved.shard,
                        ledger.sums[recount.piece],
                        recount.sum,
                        path.display()
                    )));
                }
                let best = pieces.entry(recount.piece).or_insert(recount.method);
                *best = recount.method.max(*best);
            }
            match self.origins.iter_mut().find(|origin| origin.names() == record.origin.names()) {
                Some(origin) => origin.include(&record.origin),
                None => self.origins.push(record.origin.clone()),
            }
        }
        for (&piece, &method) in &pieces {
            self.audited += 1;
            self.independent += u64::from(method == Method::SecondAlgorithm);
            self.on_same_isa += u64::from(method == Method::SameCode);
            self.solutions += ledger.sums[piece];
        }
        self.pieces.insert(saved.shard, pieces);
        Ok(())
    }
}
