//! The headline of a result: its speed on one core, and on all.

use super::report::{Mode, Report, Slot};
use super::statistics::{median, quartiles};
use super::workload::UNFIXED;
use serde::Serialize;

/// The shares of a soak's time that give its first speed, and its sustained one.
const FIRST_SHARE: f64 = 0.1;
const SUSTAINED_SHARE: f64 = 0.25;

/// `None` where that was not measured, or a count was wrong.
#[derive(Clone, Copy, Serialize)]
pub struct Score {
    pub unit: &'static str,
    pub single: Option<Speed>,
    pub multi: Option<Speed>,
    /// Of a soak, on however many threads: at its start, and at its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<Speed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sustained: Option<Speed>,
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
        let middle_half = quartiles(seconds).map(|[short, long]| [amount / long, amount / short]);
        Speed {
            median: amount / median(seconds),
            middle_half,
        }
    }

    fn plus(self, other: Speed) -> Speed {
        let middle_half = self
            .middle_half
            .zip(other.middle_half)
            .map(|(a, b)| [a[0] + b[0], a[1] + b[1]]);
        Speed {
            median: self.median + other.median,
            middle_half,
        }
    }

    fn faster(self, other: Speed) -> Speed {
        if other.median > self.median {
            other
        } else {
            self
        }
    }
}

/// The unit of a result's scores, and how much of it one run does. Only fixed work has fixed
/// placements.
pub fn unit_and_amount(report: &Report) -> (&'static str, f64) {
    if report.workload.version == UNFIXED {
        (
            "million solutions/s",
            report.workload.solutions_per_run() / 1e6,
        )
    } else {
        (
            "million placements/s",
            report.workload.placements_per_run() / 1e6,
        )
    }
}

/// The leading `times` that fill this share of them all, and at least one.
fn leading(times: impl Iterator<Item = f64> + Clone, share: f64) -> Vec<f64> {
    let mut left = share * times.clone().sum::<f64>();
    let is_wanted = |time: &f64| {
        let has_room = left > 0.0;
        left -= time;
        has_room
    };
    times.take_while(is_wanted).collect()
}

/// The times that scores go by: all of a sweep's, and those at the end of a soak.
pub fn scored_series(report: &Report) -> Vec<(Slot, Vec<f64>)> {
    let mut series = report.series();
    for (_, times) in series.iter_mut().filter(|_| report.mode.is_soak()) {
        *times = leading(times.iter().rev().copied(), SUSTAINED_SHARE);
    }
    series
}

impl Score {
    pub fn of(report: &Report) -> Score {
        let (unit, amount) = unit_and_amount(report);
        let series = if report.faults.is_empty() {
            scored_series(report)
        } else {
            Vec::new()
        };
        let on_its_isa = || {
            series
                .iter()
                .filter(|(slot, _)| report.isa_of(*slot) == report.workload.isa)
        };
        let speeds =
            || on_its_isa().map(|(slot, seconds)| (slot.threads, Speed::of(amount, seconds)));
        // A CPU that finished no run would be missing from the sum.
        let is_whole_soak = report.mode == Mode::Soak
            || (report.mode.is_soak() && series.len() == report.machine.affinity.len());
        let sustained = speeds()
            .map(|(_, speed)| speed)
            .reduce(Speed::plus)
            .filter(|_| is_whole_soak);
        let at_first = |(_, times): (_, Vec<f64>)| {
            Speed::of(amount, &leading(times.iter().copied(), FIRST_SHARE))
        };
        let first = sustained.and(
            report
                .series()
                .into_iter()
                .map(at_first)
                .reduce(Speed::plus),
        );
        if report.mode == Mode::PerCoreSoak {
            // No CPU had the machine to itself.
            return Score {
                unit,
                single: None,
                multi: sustained,
                first,
                sustained,
            };
        }
        let single = speeds()
            .filter(|(threads, _)| *threads == 1)
            .map(|(_, speed)| speed)
            .reduce(Speed::faster);
        let multi = speeds()
            .find(|(threads, _)| *threads >= report.machine.usable_threads)
            .map(|(_, speed)| speed);
        Score {
            unit,
            single,
            multi,
            first,
            sustained,
        }
    }
}
