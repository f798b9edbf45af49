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
    let contestant = |(name, report)| Contestant {
        name,
        score: Score::of(&report),
        report,
    };
    let mut entries: Vec<_> = results.into_iter().map(contestant).collect();
    entries[1..]
        .iter()
        .try_for_each(|entry| ensure_alike(&entries[0], entry))?;
    let key = |entry: &Contestant| {
        [entry.score.multi, entry.score.single]
            .map(|speed| speed.map_or(0.0, |speed: Speed| speed.median))
    };
    entries.sort_by(|a, b| {
        let [a_multi, a_single] = key(a);
        let [b_multi, b_single] = key(b);
        b_multi
            .total_cmp(&a_multi)
            .then(b_single.total_cmp(&a_single))
    });
    Ok(entries)
}

fn ensure_alike(first: &Contestant, other: &Contestant) -> Result<()> {
    let ours = &first.report;
    let theirs = &other.report;
    let name = &first.name;
    let other_name = &other.name;
    ours.ensure_same_work(theirs, name, other_name)
        .context("cannot rank unlike workloads")?;
    let release = &ours.program.version;
    let other_release = &theirs.program.version;
    let work = &ours.workload.name;
    ensure!(
        ours.workload.version != UNFIXED || release == other_release,
        "cannot rank unlike workloads: {name} is from queencount {release} and {other_name} from \
         {other_release}, and the work of `{work}` changes between releases"
    );
    Ok(ours.ensure_same_count(theirs, name, other_name)?)
}
