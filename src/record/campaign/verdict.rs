//! Decides whether a count's files can be believed. Nothing else does.

use super::contradiction::Contradiction;
use super::coverage::Audits;
use super::{Campaign, Depth, SavedShard, agreement};
use crate::board::ReportedCount;
use crate::record::formats::refutation::{self, Refutation};
use crate::record::formats::{Origin, SECOND_COUNT, checkpoint};
use crate::{Error, Shard, published_count};
use std::path::{Path, PathBuf};

/// What the files of a count prove. See [`Campaign::verdict`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Shards are missing, or a file cannot be read.
    Unfinished,
    /// A check contradicts some of the work. This says which, and what to do.
    Refuted(String),
    /// The shards hold every unit once, and nothing contradicts them.
    Total(u128),
}

impl Campaign {
    /// An error is a failure to read, which says nothing of the count.
    pub(super) fn judge(&mut self) -> Result<Verdict, Error> {
        let in_use = self.shards.iter().filter(|saved| saved.is_in_use);
        let sum: Option<u128> = in_use.map(|saved| saved.count).sum();
        let total = sum.filter(|_| self.missing.is_empty());
        let mut contradiction = self.contradiction_of_work(total)?;
        if let Some(total) = total
            && contradiction.is_none()
        {
            contradiction = self.contradiction_of_total(total)?;
        }
        Ok(match (contradiction, total) {
            (Some(Contradiction(reason)), _) => Verdict::Refuted(reason),
            (None, Some(total)) if self.unreadable.is_empty() => Verdict::Total(total),
            (None, _) => Verdict::Unfinished,
        })
    }

    /// The first by work that was done twice, by an audit, or by a check's note.
    fn contradiction_of_work(&self, total: Option<u128>) -> Result<Option<Contradiction>, Error> {
        if let Some(contradiction) = agreement::check(&self.shards, self.identity.units)? {
            return Ok(Some(contradiction));
        }
        if let Audits::Differ(contradiction) = self.read_audits()? {
            return Ok(Some(contradiction));
        }
        for path in self.files_beside(&refutation::FORMAT)? {
            if let Some(contradiction) = self.check_refutation(&path, total)? {
                return Ok(Some(contradiction));
            }
        }
        Ok(None)
    }

    /// The first by the published count, or by a second count.
    fn contradiction_of_total(&mut self, total: u128) -> Result<Option<Contradiction>, Error> {
        let n = self.board().n();
        if let Some(published) = published_count(n)
            && self.board().is_empty()
            && published != total
        {
            let fault = format!("which does not match the published Q({n}) = {published}");
            return Ok(Some(Contradiction(format!(
                "the shards add up to {total}, {fault}; run `queencount audit`"
            ))));
        }
        for folder in self.second_counts() {
            if let Some(contradiction) = self.check_second_count(folder, total)? {
                return Ok(Some(contradiction));
            }
        }
        Ok(None)
    }

    /// If the total differs from a [`ReportedCount`], a sentence that gives both. That refutes neither, so the
    /// count can still be audited and published.
    pub fn dispute(&self) -> Option<String> {
        ReportedCount::of(self.board())?.dispute(self.total()?)
    }

    /// The folders in which [`Counter::verify`](crate::Counter::verify) has counted.
    pub(crate) fn second_counts(&self) -> Vec<PathBuf> {
        let folders = self.folders.iter().map(|folder| folder.join(SECOND_COUNT));
        folders
            .filter(|folder| folder.exists() && !checkpoint::in_folder(folder).is_empty())
            .collect()
    }

    fn check_second_count(
        &mut self,
        folder: PathBuf,
        total: u128,
    ) -> Result<Option<Contradiction>, Error> {
        let second = Campaign::read_to(std::slice::from_ref(&folder), Depth::OneFolder)?;
        let ours = self.engine();
        let theirs = second.engine();
        let folder = folder.display();
        if let Some(other) = second
            .total()
            .filter(|&other| other != total && second.board() == self.board())
        {
            let fault = format!("{ours} counts {total}, but {theirs} counts {other} in {folder}");
            return Ok(Some(Contradiction(
                fault + "; audit both, and count the wrong shard again",
            )));
        }
        self.unreadable.extend(second.unreadable);
        Ok(None)
    }

    fn check_refutation(
        &self,
        path: &Path,
        total: Option<u128>,
    ) -> Result<Option<Contradiction>, Error> {
        let refutation = match Refutation::load(path) {
            Ok(refutation) => refutation,
            // Damage to the note must not clear the count.
            Err(error) => {
                return Ok(Some(Contradiction(format!(
                    "a check refuted some work, and its note cannot be read: {error}"
                ))));
            }
        };
        if refutation.identity.difference(&self.identity).is_some() {
            return Ok(None);
        }
        let refuted = match refutation.piece {
            None => (total == Some(refutation.wrong_sum)).then(|| "the total".to_owned()),
            Some(_) => self
                .holder_of(&refutation)?
                .map(|saved| saved.path.display().to_string()),
        };
        let Some(refuted) = refuted else {
            return Ok(None);
        };
        let reason = refutation.reason;
        let note = path.display();
        let advice = format!(
            "move the wrong work away and count it again, or remove {note} if that is wrong"
        );
        Ok(Some(Contradiction(format!(
            "{refuted} is refuted: {reason}; {advice}"
        ))))
    }

    /// A shard, of any cut, that still has the refuted piece's units as they were counted then.
    fn holder_of(&self, refutation: &Refutation) -> Result<Option<&SavedShard>, Error> {
        let positions = refutation.positions();
        let found = &refutation.origin;
        let mut mended = Vec::new();
        let mut suspects = Vec::new();
        for saved in self.overlapping(refutation.shard) {
            let ledger = checkpoint::load(&saved.path)?.ledger;
            let has_some =
                ledger.positions.start < positions.end && positions.start < ledger.positions.end;
            match ledger.sum_of(positions.clone()) {
                Some(sum) if sum == refutation.wrong_sum => return Ok(Some(saved)),
                Some(_) => mended.push(ledger),
                // Its pieces end elsewhere, so its sums cannot be compared.
                None if has_some && saved.was_begun_before(found) => suspects.push((saved, ledger)),
                None => {}
            }
        }
        let is_vouched_for = |suspect| {
            let mut compared = mended
                .iter()
                .flat_map(|mended| agreement::common_stretches(mended, suspect));
            compared.any(|(stretch, _)| {
                stretch.start <= positions.start && positions.end <= stretch.end
            })
        };
        Ok(suspects
            .iter()
            .find(|(_, ledger)| !is_vouched_for(ledger))
            .map(|&(saved, _)| saved))
    }

    /// Keeps a check's finding that the total is wrong, so that no later reading gives it, and returns the
    /// [`Error::Mismatch`] to report.
    pub fn refute(&self, reason: &str) -> Error {
        let (Some(wrong_sum), Ok(identity)) = (self.total(), self.whole_identity()) else {
            return Error::Mismatch(reason.to_owned());
        };
        let shard = Shard::WHOLE;
        let origin = Origin::here();
        let refutation = Refutation {
            identity,
            shard,
            origin,
            piece: None,
            wrong_sum,
            reason: reason.into(),
        };
        refutation.keep_in(self.shards[0].folders(), reason)
    }
}

impl SavedShard {
    fn was_begun_before(&self, other: &Origin) -> bool {
        let mut origins = self
            .contributions
            .iter()
            .map(|contribution| &contribution.origin);
        origins.any(|origin| {
            origin
                .as_ref()
                .is_none_or(|origin| origin.began <= other.began)
        })
    }
}
