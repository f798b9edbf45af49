//! Finds the CPUs that are slower than those of their own kind.

use crate::measure::machine::{Cpu, Machine};
use crate::measure::report::{Report, Row};
use crate::measure::statistics::{Change, SpeedVerdict};

/// Healthy cores differ by a few percent, as some are allowed a higher boost.
pub const THRESHOLD_PERCENT: f64 = 10.0;
/// The chance that noise alone gets any CPU named.
const ALPHA: f64 = 0.01;
/// Cores whose top clocks or capacities are further apart than this are not alike.
const MAX_RATING_RATIO: f64 = 1.1;

/// How one CPU stands against the median one of its peers.
pub struct Lag {
    pub row: usize,
    pub change: Change,
    /// `None` if the runs are too few or too noisy to say.
    pub is_slow: Option<bool>,
}

/// CPUs without peers have no standing.
pub fn judge(report: &Report) -> Vec<Lag> {
    let rows = &report.results;
    let standing = |(row, ours): (usize, &Row)| {
        let cpu = ours.slot.cpu?;
        let mut peers = Vec::from_iter(rows);
        peers.retain(|peer| {
            peer.slot
                .cpu
                .is_some_and(|other| other != cpu && are_alike([cpu, other], &report.machine))
        });
        peers.sort_by(|a, b| a.median_seconds.total_cmp(&b.median_seconds));
        let typical = peers[peers.len().checked_sub(1)? / 2];
        let change = Change::unpaired(&typical.seconds, &ours.seconds, ALPHA / rows.len() as f64);
        let verdict = change.verdict(THRESHOLD_PERCENT);
        let is_slow =
            (verdict != SpeedVerdict::Undecided).then_some(verdict == SpeedVerdict::Regression);
        Some(Lag {
            row,
            change,
            is_slow,
        })
    };
    rows.iter().enumerate().filter_map(standing).collect()
}

/// In all that gives a healthy CPU another speed.
fn are_alike(ids: [usize; 2], machine: &Machine) -> bool {
    let [Some(a), Some(b)] = ids.map(|id| machine.cpu(id)) else {
        return true;
    };
    // The allowed CPUs on its core, which a soak keeps busy.
    let sharers = |cpu: &Cpu| {
        cpu.siblings
            .iter()
            .flatten()
            .filter(|id| machine.affinity.contains(id))
            .count()
    };
    let are_close = |(a, b): (u64, u64)| a.max(b) as f64 <= MAX_RATING_RATIO * a.min(b) as f64;
    let mut ratings = a
        .max_mhz
        .zip(b.max_mhz)
        .into_iter()
        .chain(a.capacity.zip(b.capacity));
    a.kind == b.kind && sharers(a) == sharers(b) && ratings.all(are_close)
}
