//! Decides whether a count's files can be believed. Nothing else does.

use super::contradiction::{Contradiction, Lead};
use super::coverage::AFTER_A_RECOUNT;
use super::findings::{Filed, Findings};
use super::{Campaign, SavedShard, agreement};
use crate::board::ReportedCount;
use crate::record::formats::refutation::{Refutation, Target};
use crate::record::formats::{Origin, checkpoint, unique_name};
use crate::run::BalanceCheck;
use crate::run::sums::Sums;
use crate::{Error, Shard, published_count};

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
    /// Gives the verdict, by the findings as they are now. An error is a failure to read, which
    /// says nothing of the count.
    pub(crate) fn judge(&mut self) -> Result<(), Error> {
        let findings = self.findings()?;
        let total = self.sums();
        self.contradiction = self.contradiction_of_work(&findings)?;
        if let Some(total) = total
            && self.contradiction.is_none()
        {
            self.contradiction = self.contradiction_of_total(&findings, total);
        }
        self.verdict = match (&self.contradiction, total) {
            (Some(contradiction), _) => Verdict::Refuted(contradiction.message.clone()),
            (None, Some(total)) if self.unreadable.is_empty() => Verdict::Total(total.solutions),
            (None, _) => Verdict::Unfinished,
        };
        Ok(())
    }

    /// Of the whole count, once no shard is missing, whether or not they can be believed.
    pub(crate) fn sums(&self) -> Option<Sums> {
        let in_use = self.shards.iter().filter(|saved| saved.is_in_use);
        let sums: Option<Sums> = in_use.map(|saved| saved.sums).sum();
        sums.filter(|_| self.missing.is_empty())
    }

    /// What the balance says; `None` while shards are missing.
    pub fn balance(&self) -> Option<BalanceCheck> {
        self.sums().map(Sums::check)
    }

    /// The first by an audit, by work that was done twice, or by a refutation of a piece.
    fn contradiction_of_work(&self, findings: &Findings) -> Result<Option<Contradiction>, Error> {
        if let Some(contradiction) = self.contradiction_by_audit(findings)? {
            return Ok(Some(contradiction));
        }
        if let Some(contradiction) = self.contradiction_by_copy()? {
            return Ok(Some(contradiction));
        }
        // Damage to a note must not clear the count.
        if let Some(why) = findings.damaged_refutations.first() {
            return Ok(Some(Contradiction {
                message: format!("a check refuted some work, and its note cannot be read: {why}"),
                lead: Lead::Nowhere,
                note: None,
            }));
        }
        for Filed { content: note, .. } in &findings.refutations {
            if let Target::Piece { wrong, .. } = note.target
                && let Some(holder) = self.holder_of(note, wrong)?
                && !self.is_borne_out(findings, &note.positions(), wrong)?
            {
                let holder = holder.path.display();
                return Ok(Some(Contradiction {
                    message: format!("{holder} is refuted: {}; {AFTER_A_RECOUNT}", note.reason),
                    lead: Lead::Positions(note.positions()),
                    note: None,
                }));
            }
        }
        Ok(None)
    }

    /// The first by the balance, by a refutation of the total, by the published count, or by a
    /// second count.
    fn contradiction_of_total(&self, findings: &Findings, total: Sums) -> Option<Contradiction> {
        self.contradiction_by_balance(total)
            .or_else(|| contradiction_by_note(findings, total))
            .or_else(|| self.contradiction_by_published_count(total.solutions))
            .or_else(|| self.contradiction_by_second_count(total.solutions))
    }

    fn contradiction_by_balance(&self, total: Sums) -> Option<Contradiction> {
        let reason = total.imbalance()?;
        let audit = match Vec::from_iter(&self.folders)[..] {
            [folder] if !folder.as_os_str().is_empty() => {
                format!("`queencount audit` on {}", folder.display())
            }
            _ => "`queencount audit` on the same files".to_owned(),
        };
        Some(Contradiction {
            message: format!("{reason}; run {audit}, which hunts for the wrong piece"),
            lead: Lead::Balance,
            note: self.note_of_total(total, reason),
        })
    }

    fn contradiction_by_published_count(&self, total: u128) -> Option<Contradiction> {
        let n = self.board().n();
        let published = published_count(n)
            .filter(|&published| self.board().is_empty() && published != total)?;
        let reason = format!(
            "the shards add up to {total}, which does not match the published Q({n}) = {published}"
        );
        Some(Contradiction {
            message: format!("{reason}; run `queencount audit`"),
            lead: Lead::Nowhere,
            note: self.note_of_difference(Shard::WHOLE, reason, Vec::new()),
        })
    }

    fn contradiction_by_second_count(&self, total: u128) -> Option<Contradiction> {
        self.second_counts.iter().find_map(|second| {
            let other = second.sums()?.solutions;
            let folder = second.shards[0].folder().display();
            if other == total {
                let Contradiction { message, .. } = second.contradiction.as_ref()?;
                return Some(Contradiction {
                    message: format!("the second count, in {folder}, is refuted: {message}"),
                    lead: Lead::Nowhere,
                    note: None,
                });
            }
            let ours = self.engine();
            let theirs = if second.engine() == ours {
                format!("its plan {}", second.plan())
            } else {
                second.engine().to_string()
            };
            let reason = format!("{ours} counts {total}, but {theirs} counts {other}");
            Some(Contradiction {
                message: format!(
                    "{reason} in {folder}; run `queencount audit` on each folder by itself, \
                     with enough --seconds to find the wrong piece"
                ),
                lead: Lead::Nowhere,
                note: self.note_of_difference(Shard::WHOLE, reason, Vec::new()),
            })
        })
    }

    /// If the total differs from a [`ReportedCount`], a sentence that gives both. That refutes
    /// neither, so the count can still be audited and published.
    pub fn dispute(&self) -> Option<String> {
        ReportedCount::of(self.board())?.dispute(self.total()?)
    }

    /// A shard, of any cut, that still has the refuted piece's units as they were counted then.
    fn holder_of(
        &self,
        refutation: &Refutation,
        wrong: Sums,
    ) -> Result<Option<&SavedShard>, Error> {
        let positions = refutation.positions();
        let mut mended = Vec::new();
        let mut suspects = Vec::new();
        for saved in self.holding(&positions) {
            let ledger = checkpoint::load(&saved.path)?.ledger;
            match ledger.sum_of(positions.clone()) {
                Some(sums) if !sums.contradict(wrong) => return Ok(Some(saved)),
                Some(_) => mended.push(ledger),
                // Its pieces end elsewhere, so its sums cannot be compared.
                None if saved.was_begun_before(&refutation.origin) => {
                    suspects.push((saved, ledger))
                }
                None => {}
            }
        }
        let is_vouched_for = |suspect| {
            let mut compared = mended
                .iter()
                .flat_map(|mended| agreement::common_stretches(mended, suspect));
            compared.any(|stretch| {
                stretch.positions.start <= positions.start && positions.end <= stretch.positions.end
            })
        };
        Ok(suspects
            .iter()
            .find(|(_, ledger)| !is_vouched_for(ledger))
            .map(|&(saved, _)| saved))
    }

    /// Keeps a check's finding that the total is wrong, so that no later reading gives it, and
    /// returns the [`Error::Mismatch`] to report.
    pub fn refute(&self, reason: &str) -> Error {
        let total = self.total().and(self.sums());
        match total.and_then(|total| self.note_of_total(total, reason.to_owned())) {
            Some(note) => note.keep_in(self.shards[0].folders(), reason),
            None => Error::Mismatch(reason.to_owned()),
        }
    }

    fn note_of_total(&self, total: Sums, reason: String) -> Option<Refutation> {
        Some(Refutation {
            identity: self.whole_identity().ok()?,
            shard: Shard::WHOLE,
            origin: Origin::here(),
            target: Target::Total(total),
            reason,
            counted_by: Vec::new(),
        })
    }

    /// If the count is refuted, notes why beside its shards, so that [`Campaign::faults`] can still
    /// tell of it once the work is mended. Each reason is noted once.
    pub fn note_refutation(&self) -> Result<(), Error> {
        let Some(Contradiction {
            note: Some(note), ..
        }) = &self.contradiction
        else {
            return Ok(());
        };
        let is_the_same = |other: &Filed<Refutation>| other.content.reason == note.reason;
        if self.findings()?.refutations.iter().any(is_the_same) {
            return Ok(());
        }
        let holder = self
            .overlapping(note.shard)
            .next()
            .unwrap_or(&self.shards[0]);
        let save_in = |folder: &std::path::PathBuf| note.save(&note.path(folder, &unique_name()));
        holder.folders().iter().try_for_each(save_in)
    }

    pub(crate) fn note_and_refuse_if_refuted(&self) -> Result<(), Error> {
        // The files themselves go on refuting it, even if no note can be written.
        let _ = self.note_refutation();
        self.refuse_if_refuted()
    }

    /// Where the reason for a refuted verdict points.
    pub(crate) fn lead(&self) -> &Lead {
        self.contradiction
            .as_ref()
            .map_or(&Lead::Nowhere, |contradiction| &contradiction.lead)
    }
}

fn contradiction_by_note(findings: &Findings, total: Sums) -> Option<Contradiction> {
    let holds = |note: &&Filed<Refutation>| match note.content.target {
        Target::Total(wrong) => !wrong.contradict(total),
        Target::Piece { .. } | Target::Unknown => false,
    };
    let Filed { path, content } = findings.refutations.iter().find(holds)?;
    Some(Contradiction {
        message: format!(
            "the total is refuted: {}; move the wrong work away and count it again, or remove {} \
             if that is wrong",
            content.reason,
            path.display()
        ),
        lead: Lead::Nowhere,
        note: None,
    })
}

impl SavedShard {
    fn was_begun_before(&self, other: &Origin) -> bool {
        self.contributions.iter().any(|contribution| {
            let origin = contribution.origin.as_ref();
            origin.is_none_or(|origin| origin.began <= other.began)
        })
    }
}
