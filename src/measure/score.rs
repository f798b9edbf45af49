//! The headline of a result: its speed on one core, and on all.

use super::report::{Mode, Report};
use super::statistics::{median, quartiles};
use super::workload::UNFIXED;
use serde::Serialize;

/// `None` where that was not measured, or a count was wrong.
#[derive(Clone, Copy, Serialize)]
pub struct Score {
    pub unit: &'static str,
    pub single: Option<Speed>,
    pub multi: Option<Speed>,
}

/// Some amount a second. In JSON it is just the median.
#[derive(Clone, Copy, Serialize)]
#[serde(transparent)]
pub struct Speed {
    pub median: f64,
    /// The bounds of the middle half of the runs, if there were several.
    #[serde(skip)]
    pub middle_half: Option<[f64; 2]>,
}

impl Speed {
    /// Of runs that each got through `amount`.
    pub fn of(amount: f64, seconds: &[f64]) -> Speed {
        Speed {
            median: amount / median(seconds),
            middle_half: quartiles(seconds).map(|[short, long]| [amount / long, amount / short]),
        }
    }

    fn plus(self, other: Speed) -> Speed {
        let both = self.middle_half.zip(other.middle_half);
        Speed {
            median: self.median + other.median,
            middle_half: both.map(|(a, b)| [a[0] + b[0], a[1] + b[1]]),
        }
    }

    fn faster(self, other: Speed) -> Speed {
        if other.median > self.median { other } else { self }
    }
}

/// The unit of a result's scores, and how much of it one run does. Only fixed work has fixed placements.
pub fn unit_and_amount(report: &Report) -> (&'static str, f64) {
    if report.workload.version == UNFIXED {
        ("million solutions/s", report.workload.solutions_per_run() / 1e6)
    } else {
        ("million placements/s", report.workload.placements_per_run() / 1e6)
    }
}

impl Score {
    pub fn of(report: &Report) -> Score {
        let (unit, amount) = unit_and_amount(report);
        if !report.faults.is_empty() {
            return Score { unit, single: None, multi: None };
        }
        let series = report.series();
        let speeds = || series.iter().map(|(slot, seconds)| (slot.threads, Speed::of(amount, seconds)));
        let alone = speeds().filter(|(threads, _)| *threads == 1).map(|(_, speed)| speed);
        let (single, multi) = if report.mode == Mode::PerCoreSoak {
            // No CPU had the machine to itself, and one that finished no run would be missing from the sum.
            let has_every_cpu = series.len() == report.machine.affinity.len();
            (None, alone.reduce(Speed::plus).filter(|_| has_every_cpu))
        } else {
            let on_all = speeds().find(|(threads, _)| *threads >= report.machine.usable_threads);
            (alone.reduce(Speed::faster), on_all.map(|(_, speed)| speed))
        };
        Score { unit, single, multi }
    }
}
