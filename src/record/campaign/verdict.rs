//! Decides whether a count's files can be believed. Nothing else does.

use super::{Campaign, Depth, SavedShard, agreement};
use crate::board::ReportedCount;
use crate::record::stored::refutation::{self, Refutation};
use crate::record::stored::{Origin, SECOND_COUNT, checkpoint};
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
    /// Fails with [`Error::Mismatch`] at the first contradiction.
    pub(super) fn judge(&mut self) -> Result<Verdict, Error> {
        agreement::check(&self.shards, self.identity.units)?;
        self.coverage()?;
        let in_use = self.shards.iter().filter(|saved| saved.is_in_use);
        let total = in_use
            .map(|saved| saved.count)
            .sum::<Option<u128>>()
            .filter(|_| self.missing.is_empty());
        for path in self.files_beside(&refutation::FORMAT)? {
            self.check_refutation(&path, total)?;
        }
        let Some(total) = total else {
            return Ok(Verdict::Unfinished);
        };
        let n = self.board().n();
        let published = published_count(n).filter(|_| self.board().is_empty());
        if let Some(published) = published.filter(|&count| count != total) {
            let fault = format!(
                "which does not match the published Q({n}) = {published}; run `queencount audit`"
            );
            return Err(Error::Mismatch(format!(
                "the shards add up to {total}, {fault}"
            )));
        }
        for folder in self.second_counts() {
            self.check_second_count(folder, total)?;
        }
        Ok(if self.unreadable.is_empty() {
            Verdict::Total(total)
        } else {
            Verdict::Unfinished
        })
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

    fn check_second_count(&mut self, folder: PathBuf, total: u128) -> Result<(), Error> {
        let second = Campaign::read_to(std::slice::from_ref(&folder), Depth::OneFolder)?;
        let ours = self.engine();
        let theirs = second.engine();
        let folder = folder.display();
        if let Some(other) = second
            .total()
            .filter(|&other| other != total && second.board() == self.board())
        {
            let fault = format!("{ours} counts {total}, but {theirs} counts {other} in {folder}");
            return Err(Error::Mismatch(
                fault + "; audit both, and count the wrong shard again",
            ));
        }
        self.unreadable.extend(second.unreadable);
        Ok(())
    }

    fn check_refutation(&self, path: &Path, total: Option<u128>) -> Result<(), Error> {
        let refutation = Refutation::load(path).map_err(|error| {
            Error::Mismatch(format!(
                "a check refuted some work, and its note cannot be read: {error}"
            ))
        })?;
        if refutation.identity.difference(&self.identity).is_some() {
            return Ok(());
        }
        let refuted = match refutation.piece {
            None => (total == Some(refutation.wrong_sum)).then(|| "the total".to_owned()),
            Some(_) => self
                .holder_of(&refutation)?
                .map(|saved| saved.path.display().to_string()),
        };
        let Some(refuted) = refuted else {
            return Ok(());
        };
        let reason = refutation.reason;
        let note = path.display();
        let advice = format!(
            "move the wrong work away and count it again, or remove {note} if that is wrong"
        );
        Err(Error::Mismatch(format!(
            "{refuted} is refuted: {reason}; {advice}"
        )))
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
