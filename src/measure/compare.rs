//! Judges two stored benchmark results.

use super::report::Report;
use super::statistics::{Change, SpeedVerdict};
use anyhow::{Result, bail, ensure};
use queencount::Error;
use serde::Serialize;

/// The chance that any row's interval misses the truth.
const ALPHA: f64 = 0.05;
const ADVICE: &str = "give `bench` more --runs, or a quieter machine; on a shared one, use `gate`";

/// What `compare` and `gate` both report.
#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// What was measured.
    pub subject: String,
    /// What the two sides are: a `result`, a `binary` or a `command`.
    #[serde(skip)]
    pub kind: &'static str,
    pub old: String,
    pub new: String,
    pub threshold_percent: f64,
    pub verdict: SpeedVerdict,
    /// How the new program went wrong, if not by being slow.
    pub failure: Option<String>,
    /// Why the rows cannot be taken at their word, if that has left it undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    pub rows: Vec<ComparedRow>,
    /// What else differs between the two.
    pub notes: Vec<String>,
    /// Rows of the old result that the new one lacks, and that so were not judged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// What would decide an undecided verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

/// What to call the two sides.
pub struct Names {
    pub old: String,
    pub new: String,
}

impl Comparison {
    /// Its verdict is the worst of the rows'.
    pub fn of(subject: String, names: Names, threshold: f64, rows: Vec<ComparedRow>) -> Self {
        let verdict = rows.iter().map(|row| row.verdict).max().unwrap_or_default();
        Comparison {
            subject,
            old: names.old,
            new: names.new,
            threshold_percent: threshold,
            verdict,
            rows,
            ..Self::default()
        }
    }

    pub fn advising(self, if_undecided: String) -> Comparison {
        Comparison {
            advice: (self.verdict == SpeedVerdict::Undecided).then_some(if_undecided),
            ..self
        }
    }

    /// Takes back a pass that left rows unjudged.
    pub fn require_every_row(&mut self) {
        if self.verdict == SpeedVerdict::Pass && !self.missing.is_empty() {
            self.verdict = SpeedVerdict::Undecided;
            self.advice =
                Some("run `bench` again on the thread counts or CPUs of the old result".to_owned());
        }
    }

    /// Whether every row is surely faster, by more than the threshold.
    pub fn is_speed_up(&self) -> bool {
        !self.rows.is_empty()
            && self
                .rows
                .iter()
                .all(|row| row.change.is_speed_up(self.threshold_percent))
    }
}

#[derive(Debug, Serialize)]
pub struct ComparedRow {
    pub name: String,
    #[serde(flatten)]
    pub runs: Runs,
    pub change: Change,
    pub verdict: SpeedVerdict,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Runs {
    Timed {
        old_seconds: Vec<f64>,
        new_seconds: Vec<f64>,
    },
    Counted {
        old_instructions: Vec<u64>,
        new_instructions: Vec<u64>,
    },
}

pub fn compare(old: &Report, new: &Report, names: Names, threshold: f64) -> Result<Comparison> {
    let old_name = &names.old;
    let new_name = &names.new;
    old.ensure_same_work(new, old_name, new_name)?;
    for (report, name) in [(old, old_name), (new, new_name)] {
        if let Some(error) = report.errors().first() {
            bail!(Error::Mismatch(format!(
                "{name} cannot be judged, as it {error}"
            )));
        }
        let unchecked =
            format!("{name} cannot be judged, as its count is unchecked; use a longer --duration");
        ensure!(!report.unchecked, Error::Unfinished(unchecked));
    }
    old.ensure_same_count(new, old_name, new_name)?;
    let facts = |report: &Report| {
        [
            ("instruction set", report.workload.isa.clone()),
            ("program version", report.program.version.clone()),
            ("compiler", report.program.compiler.clone()),
            (
                "build",
                if report.program.debug {
                    "debug"
                } else {
                    "release"
                }
                .to_owned(),
            ),
            ("machine", report.machine.to_string()),
            (
                "system",
                format!(
                    "{} {} {}",
                    report.machine.os, report.machine.kernel, report.machine.arch
                ),
            ),
            ("mode", format!("{:?}", report.mode).to_lowercase()),
            (
                "ending",
                if report.interrupted {
                    "interrupted"
                } else {
                    "complete"
                }
                .to_owned(),
            ),
        ]
    };
    let differing = facts(old)
        .into_iter()
        .zip(facts(new))
        .filter(|(old, new)| old != new);
    let mut notes: Vec<_> = differing
        .map(|((what, old), (_, new))| format!("{what} differs: was {old}, is {new}"))
        .collect();

    let mut shared = Vec::new();
    let mut missing = Vec::new();
    let mut added = new.series();
    for (slot, old_seconds) in old.series() {
        let label = slot.to_string();
        let found = added
            .extract_if(.., |(other, _)| other.to_string() == label)
            .next();
        match found {
            Some((_, new_seconds)) => shared.push((label, old_seconds, new_seconds)),
            None => missing.push(label),
        }
    }
    notes.extend(
        missing
            .iter()
            .map(|label| format!("{label} is only in the old result")),
    );
    notes.extend(
        added
            .iter()
            .map(|(slot, _)| format!("{slot} is only in the new result")),
    );
    ensure!(
        !shared.is_empty(),
        "{old_name} and {new_name} have no thread count or CPU in common"
    );

    // Shared out, or a machine with more rows would raise more false alarms.
    let alpha = ALPHA / shared.len() as f64;
    let judge = |(name, old_seconds, new_seconds): (_, Vec<_>, Vec<_>)| {
        let change = Change::unpaired(&old_seconds, &new_seconds, alpha);
        let verdict = change.verdict(threshold);
        ComparedRow {
            name,
            runs: Runs::Timed {
                old_seconds,
                new_seconds,
            },
            change,
            verdict,
        }
    };
    let judged = Comparison::of(
        old.title(),
        names,
        threshold,
        shared.into_iter().map(judge).collect(),
    );
    Ok(Comparison {
        kind: "result",
        notes,
        missing,
        ..judged
    }
    .advising(ADVICE.to_owned()))
}
