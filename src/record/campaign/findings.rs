//! What the checks of a count have left beside its shards, and which of two results they bear out.
//!
//! A recount that differs from a saved sum may itself be the wrong one. So every machine that has
//! counted that piece is a witness. The saved sum stands if more machines bear it out than
//! contradict it. Repeating an algorithm would repeat a fault in it, so only the second algorithm
//! can overrule the second algorithm.

use super::Campaign;
use crate::Error;
use crate::record::formats::Origin;
use crate::record::formats::audit_log::{self, AuditLog, Method};
use crate::record::formats::checkpoint;
use crate::record::formats::refutation::{self, Refutation, Target};
use crate::run::sums::Sums;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

/// What a file holds.
pub(crate) struct Filed<T> {
    pub path: PathBuf,
    pub content: T,
}

/// Those of one count.
#[derive(Default)]
pub(crate) struct Findings {
    pub audits: Vec<Filed<AuditLog>>,
    pub refutations: Vec<Filed<Refutation>>,
    /// Why each audit record that was left out could not be used.
    pub skipped_audits: Vec<String>,
    /// Why each refutation that could not be read could not.
    pub damaged_refutations: Vec<String>,
}

/// The witnesses on one side.
#[derive(Default)]
struct Side {
    /// The runs of each machine.
    machines: Vec<Vec<Origin>>,
    /// All those that were not recorded count as one machine.
    has_unrecorded: bool,
    has_second_algorithm: bool,
}

impl Side {
    fn add(&mut self, origin: Option<&Origin>, method: Method) {
        self.has_second_algorithm |= method == Method::SecondAlgorithm;
        let Some(origin) = origin else {
            self.has_unrecorded = true;
            return;
        };
        // A published copy of a run has another name for its host, but the same dates.
        let is_its = |run: &Origin| run.machine() == origin.machine() || run.began == origin.began;
        let its_machines = self.machines.extract_if(.., |runs| runs.iter().any(is_its));
        let runs = its_machines.flatten().chain([origin.clone()]).collect();
        self.machines.push(runs);
    }

    fn len(&self) -> usize {
        self.machines.len() + usize::from(self.has_unrecorded)
    }
}

/// What one audit found for some positions.
struct Testimony<'a> {
    origin: &'a Origin,
    sums: Sums,
    method: Method,
    /// How many of the positions it recounted.
    len: u64,
}

impl Findings {
    /// Of each audit that recounted all of some `positions`: as one piece, or as those of a finer
    /// cut, which may be in several of its records.
    fn testimonies(&self, positions: &Range<u64>) -> Vec<Testimony<'_>> {
        let mut by_audit = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for Filed { content: log, .. } in &self.audits {
            let audit = (
                log.origin.machine(),
                log.origin.began,
                log.seed,
                log.shard.count(),
            );
            for (piece, recount) in log.by_positions() {
                let is_inside = positions.start <= piece.start && piece.end <= positions.end;
                // A record may have been copied into several folders.
                if is_inside && seen.insert((audit, piece.start)) {
                    let testimony = by_audit.entry(audit).or_insert(Testimony {
                        origin: &log.origin,
                        sums: Sums::NOTHING,
                        method: recount.method,
                        len: 0,
                    });
                    testimony.sums += recount.sums;
                    testimony.len += piece.end - piece.start;
                }
            }
        }
        let is_whole = |testimony: &Testimony| testimony.len == positions.end - positions.start;
        by_audit.into_values().filter(is_whole).collect()
    }
}

impl Campaign {
    /// As they are now.
    pub(crate) fn findings(&self) -> Result<Findings, Error> {
        let mut findings = Findings::default();
        for path in self.files_beside(&audit_log::FORMAT)? {
            match AuditLog::load(&path) {
                Ok(content) => match content.identity.difference(&self.identity) {
                    None => findings.audits.push(Filed { path, content }),
                    Some(difference) => findings.skipped_audits.push(format!(
                        "{}: it is of another count ({difference})",
                        path.display()
                    )),
                },
                Err(error) => findings.skipped_audits.push(error.to_string()),
            }
        }
        for path in self.files_beside(&refutation::FORMAT)? {
            match Refutation::load(&path) {
                Ok(content) if content.identity.difference(&self.identity).is_some() => {}
                Ok(content) => findings.refutations.push(Filed { path, content }),
                Err(error) => findings.damaged_refutations.push(error.to_string()),
            }
        }
        Ok(findings)
    }

    /// Whether the `saved` sums of some `positions` stand, in spite of the recounts that differ.
    pub(super) fn is_borne_out(
        &self,
        findings: &Findings,
        positions: &Range<u64>,
        saved: Sums,
    ) -> Result<bool, Error> {
        // A result without a balance cannot settle a doubt about one.
        let confirms = |sums: Sums| {
            !sums.contradict(saved) && (sums.balance.is_some() || saved.balance.is_none())
        };
        let mut supporting = Side::default();
        let mut opposing = Side::default();
        for path in self.holding(positions).flat_map(|shard| &shard.copies) {
            let copy = checkpoint::load(path)?;
            if copy.ledger.sum_of(positions.clone()).is_some_and(confirms) {
                supporting.add(copy.counters_of(positions).last(), Method::SameCode);
            }
        }
        for testimony in findings.testimonies(positions) {
            if confirms(testimony.sums) {
                supporting.add(Some(testimony.origin), testimony.method);
            } else if testimony.sums.contradict(saved) {
                opposing.add(Some(testimony.origin), testimony.method);
            }
        }
        for Filed { content: note, .. } in &findings.refutations {
            if let Target::Piece { wrong, method, .. } = note.target
                && note.positions() == *positions
                && !wrong.contradict(saved)
            {
                opposing.add(Some(&note.origin), method);
                // The refuted checkpoint may be gone, but its machine did count this sum.
                if let Some(origin) = note.counted_by.last() {
                    supporting.add(Some(origin), Method::SameCode);
                }
            }
        }
        let is_answered = supporting.has_second_algorithm || !opposing.has_second_algorithm;
        Ok(is_answered && supporting.len() > opposing.len().max(1))
    }
}
