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
    /// The piece has been counted again in another cut, whose pieces end elsewhere. So it is not
    /// known whether the count or the recount was wrong.
    Replaced,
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
    /// Every fault that a check has noted beside the shards of this count or of its second counts,
    /// oldest first. Fails with [`Error::Mismatch`] while the count is refuted.
    pub fn faults(&self) -> Result<Vec<Fault>, Error> {
        self.refuse_if_refuted()?;
        let coverage = self.coverage_by(&self.findings()?)?;
        let mut faults = Vec::new();
        for note in self.notes()? {
            let outcome = self.outcome_of(&note)?;
            faults.push(self.fault(note, outcome, &coverage)?);
        }
        for second in &self.second_counts {
            for mut note in second.notes()? {
                let outcome = second.outcome_of(&note)?;
                note.reason = format!("in the second count, {}", note.reason);
                faults.push(self.fault(note, outcome, &coverage)?);
            }
        }
        faults.sort_by_key(|fault| fault.found_by.saved);
        Ok(faults)
    }

    /// One for each finding.
    fn notes(&self) -> Result<Vec<Refutation>, Error> {
        let findings = self.findings()?;
        let kept = findings.refutations.iter().map(|note| note.content.clone());
        let mut notes = Vec::<Refutation>::new();
        for note in kept.chain(self.overruled_recounts(&findings)?) {
            // A finding is kept beside each copy of its shard, and in its audit's record too.
            let is_the_same = |other: &Refutation| {
                other.reason == note.reason && other.origin.machine() == note.origin.machine()
            };
            if !notes.iter().any(is_the_same) {
                notes.push(note);
            }
        }
        Ok(notes)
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

    fn outcome_of(&self, note: &Refutation) -> Result<Outcome, Error> {
        let Target::Piece { wrong, .. } = note.target else {
            return Ok(Outcome::Gone);
        };
        let positions = note.positions();
        for saved in self.holding(&positions) {
            match checkpoint::load(&saved.path)?
                .ledger
                .sum_of(positions.clone())
            {
                Some(sums) if sums.contradict(wrong) => return Ok(Outcome::Mended),
                Some(_) => return Ok(Outcome::Overruled),
                None => {}
            }
        }
        Ok(Outcome::Replaced)
    }

    /// What else the suspects counted is looked up in this count, as that gives the total.
    fn fault(
        &self,
        note: Refutation,
        outcome: Outcome,
        coverage: &Coverage,
    ) -> Result<Fault, Error> {
        let checker = vec![note.origin.clone()];
        let mut machines = match outcome {
            Outcome::Mended | Outcome::Gone => note.counted_by,
            Outcome::Overruled => checker,
            Outcome::Replaced => [note.counted_by, checker].concat(),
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
