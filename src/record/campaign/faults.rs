//! The faults that checks have found in a count, which its record must tell of even once they are
//! mended.

use super::findings::{Filed, Findings};
use super::{Campaign, Coverage};
use crate::record::formats::refutation::{Refutation, Target};
use crate::record::formats::{Origin, checkpoint};
use crate::{Error, Shard};

/// Something that a check found to be wrong. See [`Campaign::faults`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// What it found, in words that name no host and no path.
    pub finding: String,
    /// The machine that ran the check, and when.
    pub found_by: Origin,
    /// What has become of it.
    pub outcome: Outcome,
    /// The machines that may have been at fault; none if that is not known.
    pub suspects: Vec<Suspect>,
}

/// What has become of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The piece has been counted again, with another result.
    Mended,
    /// More machines bear the saved sum out, so the check itself was wrong.
    Overruled,
    /// The check named no piece, and the files no longer fail it.
    Gone,
}

/// A machine that may have been at fault, and what else rests on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suspect {
    /// The machine.
    pub origin: Origin,
    /// The shards of the total that it worked on.
    pub shards: Vec<Shard>,
    /// The pieces of those that it added to.
    pub pieces: u64,
    /// How many of its pieces audits have confirmed.
    pub audited: u64,
}

impl Campaign {
    /// Every fault that a check has noted beside the shards, oldest first, for a count that is not
    /// refuted. Fails with [`Error::Mismatch`] for one that is.
    pub fn faults(&self) -> Result<Vec<Fault>, Error> {
        self.refuse_if_refuted()?;
        let findings = self.findings()?;
        let coverage = self.coverage_by(&findings)?;
        let mut notes: Vec<_> = findings
            .refutations
            .iter()
            .map(|note| note.content.clone())
            .collect();
        notes.extend(self.overruled_recounts(&findings)?);
        let mut faults = Vec::<Fault>::new();
        for note in notes {
            // A finding is kept beside each copy of its shard, and in its audit's record too.
            let is_the_same = |fault: &Fault| {
                fault.finding == note.reason && fault.found_by.machine() == note.origin.machine()
            };
            if !faults.iter().any(is_the_same) {
                faults.push(self.fault(note, &coverage)?);
            }
        }
        faults.sort_by_key(|fault| fault.found_by.saved);
        Ok(faults)
    }

    /// Their refutations may have been removed, or never have reached this folder.
    fn overruled_recounts(&self, findings: &Findings) -> Result<Vec<Refutation>, Error> {
        let mut notes = Vec::new();
        for Filed { content: log, .. } in &findings.audits {
            for saved in self.overlapping(log.shard) {
                let ledger = checkpoint::load(&saved.path)?.ledger;
                for (positions, recount) in log.by_positions() {
                    let sums = ledger.sum_of(positions);
                    let differing = sums.filter(|sums| sums.contradict(recount.sums));
                    notes.extend(differing.map(|sums| log.refutation(recount, sums, Vec::new())));
                }
            }
        }
        Ok(notes)
    }

    fn fault(&self, note: Refutation, coverage: &Coverage) -> Result<Fault, Error> {
        let outcome = match note.target {
            Target::Piece { wrong, .. } if self.holder_of(&note, wrong)?.is_some() => {
                Outcome::Overruled
            }
            Target::Piece { .. } => Outcome::Mended,
            Target::Total(_) | Target::Unknown => Outcome::Gone,
        };
        let mut machines = if outcome == Outcome::Overruled {
            vec![note.origin.clone()]
        } else {
            note.counted_by
        };
        machines.dedup_by(|a, b| a.machine() == b.machine());
        let suspects = machines
            .into_iter()
            .map(|origin| self.suspect(origin, coverage));
        Ok(Fault {
            finding: note.reason,
            found_by: note.origin,
            outcome,
            suspects: suspects.collect::<Result<_, _>>()?,
        })
    }

    fn suspect(&self, origin: Origin, coverage: &Coverage) -> Result<Suspect, Error> {
        let mut suspect = Suspect {
            origin,
            shards: Vec::new(),
            pieces: 0,
            audited: 0,
        };
        for saved in self.shards.iter().filter(|saved| saved.is_in_use) {
            let pieces = checkpoint::load(&saved.path)?
                .history
                .pieces_of(&suspect.origin);
            let is_audited = |&&piece: &&usize| coverage.method_of(saved.shard, piece).is_some();
            suspect
                .shards
                .extend((!pieces.is_empty()).then_some(saved.shard));
            suspect.pieces += pieces.len() as u64;
            suspect.audited += pieces.iter().filter(is_audited).count() as u64;
        }
        Ok(suspect)
    }
}
