//! Judges two stored benchmark results.

use super::report::Report;
use super::statistics::{Change, Verdict, median};
use anyhow::{Result, ensure};
use serde::Serialize;

/// The chance that any row's interval misses the truth.
const ALPHA: f64 = 0.05;

/// What `compare` and `gate` both report.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// What was timed.
    pub subject: String,
    pub old: String,
    pub new: String,
    pub threshold_percent: f64,
    pub verdict: Verdict,
    /// How the new binary went wrong, if not by being slow.
    pub failure: Option<String>,
    pub rows: Vec<ComparedRow>,
    /// What else differs between the two.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ComparedRow {
    pub name: String,
    pub old_seconds: Vec<f64>,
    pub new_seconds: Vec<f64>,
    pub change: Change,
    pub verdict: Verdict,
}

impl ComparedRow {
    pub fn medians(&self) -> [f64; 2] {
        [median(&self.old_seconds), median(&self.new_seconds)]
    }
}

pub fn compare(
    [old, new]: [&Report; 2],
    [old_name, new_name]: [String; 2],
    threshold: f64,
) -> Result<Comparison> {
    ensure!(
        old.title() == new.title(),
        "{old_name} holds {} but {new_name} holds {}; the workload, its version and n must match",
        old.title(),
        new.title()
    );
    let facts = |report: &Report| {
        [
            ("instruction set", report.workload.isa.clone()),
            ("program version", report.program.version.clone()),
            ("compiler", report.program.compiler.clone()),
            ("build", if report.program.debug { "debug" } else { "release" }.to_owned()),
            ("machine", report.machine.to_string()),
            ("system", format!("{} {} {}", report.machine.os, report.machine.kernel, report.machine.arch)),
            ("mode", format!("{:?}", report.mode).to_lowercase()),
        ]
    };
    let differing = facts(old).into_iter().zip(facts(new)).filter(|(old, new)| old != new);
    let mut notes: Vec<_> =
        differing.map(|((what, old), (_, new))| format!("{what} differs: was {old}, is {new}")).collect();

    let (mut shared, mut only_new) = (Vec::new(), new.series());
    for (row, old_seconds) in old.series() {
        match only_new.iter().position(|(other, _)| other.label() == row.label()) {
            Some(index) => shared.push((row.label(), old_seconds, only_new.remove(index).1)),
            None => notes.push(format!("{} is only in the old result", row.label())),
        }
    }
    notes.extend(only_new.iter().map(|(row, _)| format!("{} is only in the new result", row.label())));
    ensure!(!shared.is_empty(), "{old_name} and {new_name} have no thread count or CPU in common");

    // Shared out, or a machine with more rows would raise more false alarms.
    let alpha = ALPHA / shared.len() as f64;
    let judge = |(name, old_seconds, new_seconds): (_, Vec<_>, Vec<_>)| {
        let change = Change::unpaired(&old_seconds, &new_seconds, alpha);
        ComparedRow { name, old_seconds, new_seconds, change, verdict: change.verdict(threshold) }
    };
    let rows: Vec<_> = shared.into_iter().map(judge).collect();
    let verdict = rows.iter().map(|row| row.verdict).fold(Verdict::Pass, Verdict::max);
    Ok(Comparison {
        subject: old.title(),
        old: old_name,
        new: new_name,
        threshold_percent: threshold,
        verdict,
        failure: None,
        rows,
        notes,
    })
}
