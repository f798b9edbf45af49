//! Orders saved results by their scores, if they did like work.

use super::report::Report;
use super::score::{Score, Speed};
use super::workload::UNFIXED;
use anyhow::{Context, Result, ensure};

pub struct Contestant {
    /// What the user called it.
    pub name: String,
    pub report: Report,
    pub score: Score,
}

/// The fastest first: by the all-core score, and then by the single-core one.
pub fn rank(results: Vec<(String, Report)>) -> Result<Vec<Contestant>> {
    let mut entries: Vec<_> = results
        .into_iter()
        .map(|(name, report)| Contestant { name, score: Score::of(&report), report })
        .collect();
    for entry in &entries[1..] {
        ensure_alike(&entries[0], entry)?;
    }
    let key = |entry: &Contestant| {
        [entry.score.multi, entry.score.single].map(|speed| speed.map_or(0.0, |speed: Speed| speed.median))
    };
    entries.sort_by(|a, b| {
        let ([a_multi, a_single], [b_multi, b_single]) = (key(a), key(b));
        b_multi.total_cmp(&a_multi).then(b_single.total_cmp(&a_single))
    });
    Ok(entries)
}

fn ensure_alike(first: &Contestant, other: &Contestant) -> Result<()> {
    first
        .report
        .ensure_same_work(&other.report, [&first.name, &other.name])
        .context("cannot rank unlike workloads")?;
    let workload = &first.report.workload;
    let [a_release, b_release] = [first, other].map(|entry| &entry.report.program.version);
    ensure!(
        workload.version != UNFIXED || a_release == b_release,
        "cannot rank unlike workloads: {} is from queencount {a_release} and {} from {b_release}, and the work of `{}` changes between releases",
        first.name,
        other.name,
        workload.name
    );
    Ok(first.report.ensure_same_count(&other.report, [&first.name, &other.name])?)
}
