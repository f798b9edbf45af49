//! Adds up the audits that are kept beside a count's shards, and holds them against the shards.

use super::contradiction::{Contradiction, Lead};
use super::cover::place_of;
use super::findings::{Filed, Findings};
use super::{Campaign, SavedShard};
use crate::record::formats::Origin;
use crate::record::formats::audit_log::{AuditLog, Method};
use crate::record::formats::checkpoint::{self, Checkpoint};
use crate::run::ledger::Ledger;
use crate::{Error, Shard};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// What to do about a recount that differs.
pub(crate) const AFTER_A_RECOUNT: &str = "move the checkpoint away and count its shard again; if \
    that gives the same sum, run `queencount audit` on another machine, which decides between them";

/// What all the recorded audits of a count have confirmed. A piece counts once, for the recount
/// that proves most.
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
    pieces: HashMap<Shard, BTreeMap<usize, Method>>,
}

impl Campaign {
    /// Reads the records that [`Auditor::record`](crate::Auditor::record) has left by now. Fails
    /// with [`Error::Mismatch`] if one of them differs from any shard that has the same units, and
    /// other machines have not overruled it.
    pub fn coverage(&self) -> Result<Coverage, Error> {
        let findings = self.findings()?;
        match self.contradiction_by_audit(&findings)? {
            Some(contradiction) => Err(Error::Mismatch(contradiction.message)),
            None => self.coverage_by(&findings),
        }
    }

    pub(crate) fn coverage_by(&self, findings: &Findings) -> Result<Coverage, Error> {
        let in_use = self.shards.iter().filter(|saved| saved.is_in_use);
        let mut coverage = Coverage {
            saved: in_use.map(|saved| saved.finished_pieces).sum(),
            skipped: findings.skipped_audits.clone(),
            ..Coverage::default()
        };
        for logs in by_shard(findings) {
            let shard = logs[0].content.shard;
            match self.overlapping(shard).find(|saved| saved.shard == shard) {
                Some(saved) if saved.is_in_use => {
                    coverage.add(shard, &checkpoint::load(&saved.path)?.ledger, &logs);
                }
                // Before the end, the checkpoint may just not be among those that were opened.
                None if self.missing.is_empty() => {
                    coverage.skipped.extend(logs.iter().map(|log| {
                        let path = log.path.display();
                        format!("{path}: shard {shard} has no checkpoint here to compare it with")
                    }))
                }
                _ => {}
            }
        }
        Ok(coverage)
    }

    pub(super) fn contradiction_by_audit(
        &self,
        findings: &Findings,
    ) -> Result<Option<Contradiction>, Error> {
        for logs in by_shard(findings) {
            let holders = self.overlapping(logs[0].content.shard);
            for path in holders.flat_map(|saved: &SavedShard| &saved.copies) {
                let saved = checkpoint::load(path)?;
                for log in &logs {
                    if let Some(contradiction) = self.compare(findings, log, path, &saved)? {
                        return Ok(Some(contradiction));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Wherever a recounted piece is whole pieces of the shard `saved` at `path`, which may be of
    /// another cut.
    fn compare(
        &self,
        findings: &Findings,
        log: &Filed<AuditLog>,
        path: &Path,
        saved: &Checkpoint,
    ) -> Result<Option<Contradiction>, Error> {
        for (positions, recount) in log.content.by_positions() {
            let Some(sums) = saved.ledger.sum_of(positions.clone()) else {
                continue;
            };
            if sums.contradict(recount.sums) && !self.is_borne_out(findings, &positions, sums)? {
                let note = log
                    .content
                    .refutation(recount, sums, saved.counters_of(&positions));
                let path = path.display();
                let log = log.path.display();
                return Ok(Some(Contradiction {
                    message: format!("{path}: {}, in {log}; {AFTER_A_RECOUNT}", note.reason),
                    lead: Lead::Positions(positions),
                    note: Some(note),
                }));
            }
        }
        Ok(None)
    }
}

/// The audit records of each shard that has any, in the order of the count.
fn by_shard(findings: &Findings) -> impl Iterator<Item = Vec<&Filed<AuditLog>>> {
    let mut by_shard = BTreeMap::<_, Vec<_>>::new();
    for log in &findings.audits {
        by_shard
            .entry(place_of(log.content.shard))
            .or_default()
            .push(log);
    }
    by_shard.into_values()
}

impl Coverage {
    /// The best way in which a piece was recounted, if it was.
    pub(crate) fn method_of(&self, shard: Shard, piece: usize) -> Option<Method> {
        self.pieces.get(&shard)?.get(&piece).copied()
    }

    fn add(&mut self, shard: Shard, ledger: &Ledger, logs: &[&Filed<AuditLog>]) {
        let mut pieces = BTreeMap::<usize, Method>::new();
        for Filed { content: log, .. } in logs {
            for (positions, recount) in log.by_positions() {
                // The shard may have been begun again since, or the recount overruled.
                let saved = ledger.sum_of(positions);
                if saved.is_some_and(|saved| !saved.contradict(recount.sums)) {
                    let best = pieces.entry(recount.piece).or_insert(recount.method);
                    *best = recount.method.max(*best);
                }
            }
            let is_the_same = |origin: &&mut Origin| origin.names() == log.origin.names();
            match self.origins.iter_mut().find(is_the_same) {
                Some(origin) => origin.include(&log.origin),
                None => self.origins.push(log.origin.clone()),
            }
        }
        for (&piece, &method) in &pieces {
            self.audited += 1;
            self.independent += u64::from(method == Method::SecondAlgorithm);
            self.on_same_isa += u64::from(method == Method::SameCode);
            self.solutions += ledger.sums[piece].solutions;
        }
        self.pieces.insert(shard, pieces);
    }
}
