//! Adds up the audits that are kept beside a count's shards.

use super::contradiction::Contradiction;
use super::{Campaign, SavedShard};
use crate::record::formats::audit_log::{self, AuditLog, Method, Recount};
use crate::record::formats::{Origin, checkpoint};
use crate::run::ledger::Ledger;
use crate::{Error, Shard};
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

/// What the audit records of a count say of its shards.
pub(super) enum Audits {
    Agree(Coverage),
    Differ(Contradiction),
}

impl Campaign {
    /// Reads the records that [`Auditor::record`](crate::Auditor::record) has left by now. Fails with
    /// [`Error::Mismatch`] if one of them differs from any shard that has the same units.
    pub fn coverage(&self) -> Result<Coverage, Error> {
        match self.read_audits()? {
            Audits::Agree(coverage) => Ok(coverage),
            Audits::Differ(Contradiction(reason)) => Err(Error::Mismatch(reason)),
        }
    }

    pub(super) fn read_audits(&self) -> Result<Audits, Error> {
        let in_use = self.shards.iter().filter(|saved| saved.is_in_use);
        let mut coverage = Coverage {
            saved: in_use.map(|saved| saved.finished_pieces).sum(),
            ..Coverage::default()
        };
        let mut by_shard = BTreeMap::<_, Vec<(PathBuf, AuditLog)>>::new();
        for path in self.files_beside(&audit_log::FORMAT)? {
            match self.load_audit_log(&path) {
                Ok(log) => by_shard
                    .entry(super::cover::place_of(log.shard))
                    .or_default()
                    .push((path, log)),
                Err(error) => coverage.skipped.push(error.to_string()),
            }
        }
        for logs in by_shard.values() {
            let shard = logs[0].1.shard;
            for saved in self.overlapping(shard) {
                let ledger = checkpoint::load(&saved.path)?.ledger;
                if let Some(contradiction) = logs
                    .iter()
                    .find_map(|(path, log)| compare(path, log, saved, &ledger))
                {
                    return Ok(Audits::Differ(contradiction));
                }
                if saved.shard == shard && saved.is_in_use {
                    coverage.add(shard, &ledger, logs.iter().map(|(_, log)| log));
                }
            }
            // Before the end, the checkpoint may just not be among those that were opened.
            if self.missing.is_empty() && self.overlapping(shard).all(|saved| saved.shard != shard)
            {
                let reason = format!("shard {shard} has no checkpoint here to compare it with");
                coverage.skipped.extend(
                    logs.iter()
                        .map(|(path, _)| format!("{}: {reason}", path.display())),
                );
            }
        }
        Ok(Audits::Agree(coverage))
    }

    pub(crate) fn load_audit_log(&self, path: &Path) -> Result<AuditLog, Error> {
        let log = AuditLog::load(path)?;
        let Some(difference) = log.identity.difference(&self.identity) else {
            return Ok(log);
        };
        Err(Error::checkpoint(
            path,
            format!("it is of another count ({difference})"),
        ))
    }
}

/// Wherever a recounted piece is whole pieces of a `saved` shard, which may be of another cut.
fn compare(
    path: &Path,
    log: &AuditLog,
    saved: &SavedShard,
    ledger: &Ledger,
) -> Option<Contradiction> {
    let audited = Ledger::new(log.shard.positions(log.identity.units));
    for &Recount { piece, sum, .. } in log
        .recounts
        .iter()
        .filter(|found| found.piece < audited.sums.len())
    {
        if let Some(other) = ledger
            .sum_of(audited.piece(piece))
            .filter(|&other| other != sum)
        {
            let piece = format!(
                "{}: piece {} of shard {}",
                saved.path.display(),
                piece + 1,
                log.shard
            );
            let fault = format!(
                "{piece} is saved as {other}, but was recounted as {sum} in {}",
                path.display()
            );
            return Some(Contradiction(
                fault + "; move the checkpoint away and count its shard again",
            ));
        }
    }
    None
}

impl Coverage {
    pub(crate) fn has(&self, shard: Shard, piece: usize) -> bool {
        self.pieces
            .get(&shard)
            .is_some_and(|pieces| pieces.contains_key(&piece))
    }

    fn add<'a>(&mut self, shard: Shard, ledger: &Ledger, logs: impl Iterator<Item = &'a AuditLog>) {
        let mut pieces = BTreeMap::<usize, Method>::new();
        for log in logs {
            // The shard may have been begun again since.
            let is_finished = |Recount { piece, .. }: &&_| {
                *piece < ledger.sums.len() && ledger.is_piece_finished(*piece)
            };
            for recount in log.recounts.iter().filter(is_finished) {
                let best = pieces.entry(recount.piece).or_insert(recount.method);
                *best = recount.method.max(*best);
            }
            match self
                .origins
                .iter_mut()
                .find(|origin| origin.names() == log.origin.names())
            {
                Some(origin) => origin.include(&log.origin),
                None => self.origins.push(log.origin.clone()),
            }
        }
        for (&piece, &method) in &pieces {
            self.audited += 1;
            self.independent += u64::from(method == Method::SecondAlgorithm);
            self.on_same_isa += u64::from(method == Method::SameCode);
            self.solutions += ledger.sums[piece];
        }
        self.pieces.insert(shard, pieces);
    }
}
