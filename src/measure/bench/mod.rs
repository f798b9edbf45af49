//! Times a workload over thread counts, over CPUs, or over time, and checks every count.

mod counts;
mod peers;
mod series;
mod soak;
mod stopwatch;
mod sweep;
#[cfg(test)]
mod tests;
mod timing;
mod warnings;

pub use soak::Pulse;

use super::machine::{Machine, Reading, Sensors};
use super::report::{FORMAT, FORMAT_VERSION, Mode, Program, Report, Slot, WorkloadRecord};
use super::workload::{Task, Work, Workload};
use counts::Counts;
use queencount::{Error, Shard};
use series::Series;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

/// The rows of a soak of the whole machine.
const STRETCHES: usize = 20;

pub struct Bench {
    pub task: Task,
    pub machine: Machine,
    pub sensors: Sensors,
    /// Once it is set, the run in flight is dropped, and those that were finished are reported.
    pub interrupt: Arc<AtomicBool>,
    /// How often the process has been continued after a pause. A run that spans a pause is checked,
    /// but not timed.
    pub continuations: &'static AtomicU64,
}

/// What a sweep or a soak found, before any statistics.
struct Measurement {
    mode: Mode,
    /// In the order of the rows. Some may have no runs.
    series: Vec<Series>,
    counts: Counts,
    elapsed: Duration,
    /// How long a soak was paused, which is not in `elapsed`.
    paused: Duration,
    /// How long a soak should have taken.
    duration: Option<Duration>,
}

impl Measurement {
    /// Those that finished no run.
    fn idle_slots(&self) -> impl Iterator<Item = Slot> {
        self.series
            .iter()
            .filter(|series| series.is_empty())
            .map(|series| series.slot)
    }
}

impl Bench {
    fn is_interrupted(&self) -> bool {
        self.interrupt.load(SeqCst)
    }

    fn copies(&self, slot: Slot) -> usize {
        self.task
            .copies(slot.threads.min(self.machine.usable_threads))
    }

    /// One run, on the current pool.
    fn run(&self, slot: Slot, cancel: &Arc<AtomicBool>) -> Result<Work, Error> {
        self.task.on(slot.isa).run_copies(self.copies(slot), cancel)
    }

    /// `None` if no run was finished.
    fn report(&self, measurement: &Measurement) -> Option<Report> {
        let rows =
            |series: &Series| Vec::from_iter(series.rows(STRETCHES, self.copies(series.slot)));
        let results = Some(Vec::from_iter(measurement.series.iter().flat_map(rows)))
            .filter(|all| !all.is_empty())?;
        let task = &self.task;
        let work = measurement.counts.work()?;
        let mut report = Report {
            format: FORMAT.to_owned(),
            format_version: FORMAT_VERSION,
            mode: measurement.mode,
            workload: WorkloadRecord {
                name: task.workload.name().to_owned(),
                version: task.workload.version(),
                n: task.n,
                isa: if task.workload == Workload::Scalar {
                    "scalar"
                } else {
                    task.isa.name()
                }
                .to_owned(),
                solutions: work.solutions.to_string(),
                placements: work.placements.to_string(),
                grown_from: None,
                engine: work.engine.map(|(engine, _)| engine.name().to_owned()),
                plan: work.engine.map(|(_, plan)| plan),
                shard: (task.shard != Shard::WHOLE).then(|| task.shard.to_string()),
            },
            program: Program {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                commit: queencount::BUILD
                    .split_once('+')
                    .map(|(_, commit)| commit.to_owned()),
                compiler: env!("QUEENCOUNT_COMPILER").to_owned(),
                debug: cfg!(debug_assertions),
            },
            machine: self.machine.clone(),
            created: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            elapsed_seconds: Some(measurement.elapsed.as_secs_f64()),
            peak_memory_bytes: self.sensors.peak_memory_bytes(),
            interrupted: self.is_interrupted(),
            unchecked: measurement.counts.is_unchecked()
                || measurement.idle_slots().next().is_some(),
            results,
            faults: measurement.counts.faults(),
            warnings: Vec::new(),
        };
        report.derive_figures();
        let standings = peers::judge(&report);
        standings
            .iter()
            .for_each(|standing| report.results[standing.row].slow = standing.is_slow);
        report.warnings = warnings::of(&report, measurement, task, &standings);
        Some(report)
    }

    fn read_sensors(&self, Slot { threads, cpu, .. }: Slot) -> Reading {
        self.sensors.read(
            if cpu.is_some() {
                cpu.as_slice()
            } else {
                &self.machine.affinity
            },
            threads,
        )
    }
}
