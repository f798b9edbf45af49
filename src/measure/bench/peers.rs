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
    let (rows, machine) = (&report.results, &report.machine);
    let kinds: Vec<_> = rows.iter().map(|row| row.cpu.map(|id| Breed::of(id, machine))).collect();
    let mut standings = Vec::new();
    for (index, kind) in kinds.iter().enumerate() {
        let Some(kind) = kind else { continue };
        let is_peer =
            |&other: &usize| other != index && kinds[other].as_ref().is_some_and(|other| kind.is_like(other));
        let mut peers: Vec<&Row> = (0..rows.len()).filter(is_peer).map(|other| &rows[other]).collect();
        if peers.is_empty() {
            continue;
        }
        peers.sort_by(|a, b| a.median_seconds.total_cmp(&b.median_seconds));
        let typical = peers[(peers.len() - 1) / 2];
        let change = Change::unpaired(&typical.seconds, &rows[index].seconds, ALPHA / rows.len() as f64);
        let is_slow = match change.verdict(THRESHOLD_PERCENT) {
            SpeedVerdict::Regression => Some(true),
            SpeedVerdict::Pass => Some(false),
            SpeedVerdict::Undecided => None,
        };
        standings.push(Lag { row: index, change, is_slow });
    }
    standings
}

/// All that gives a healthy CPU another speed.
struct Breed {
    cpu: Cpu,
    /// The allowed CPUs on its core, which a soak keeps busy.
    sharers: usize,
}

impl Breed {
    fn of(id: usize, machine: &Machine) -> Breed {
        let cpu = machine.cpu(id).cloned().unwrap_or_default();
        let sharers =
            cpu.siblings.iter().flatten().filter(|sibling| machine.affinity.contains(sibling)).count();
        Breed { cpu, sharers }
    }

    fn is_like(&self, other: &Breed) -> bool {
        let are_close = |a: Option<u64>, b: Option<u64>| {
            a.zip(b).is_none_or(|(a, b)| a.max(b) as f64 <= MAX_RATING_RATIO * a.min(b) as f64)
        };
        self.cpu.kind == other.cpu.kind
            && self.sharers == other.sharers
            && are_close(self.cpu.max_mhz, other.cpu.max_mhz)
            && are_close(self.cpu.capacity, other.cpu.capacity)
    }
}
