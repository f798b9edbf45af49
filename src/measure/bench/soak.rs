//! Keeps slots busy, all at once, until a deadline. Each has a lane, a thread that repeats the run
//! in the slot's pool, and the calling thread watches the clock.

use super::stopwatch::Stopwatch;
use super::timing::{start_pool, time};
use super::{Bench, Counts, Measurement, Series};
use crate::measure::report::{Mode, Report, Slot};
use crate::measure::workload::Work;
use anyhow::{Context, Result};
use queencount::Error;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// Few and long batches: runs in a row share their noise, and would overstate the evidence against
/// a CPU.
const TIMES_PER_CPU: usize = 40;
const TIMES_OF_THE_MACHINE: usize = 100_000;

/// How a soak is going.
pub struct Pulse {
    /// `None` once the time is up, while some slot has yet to finish a run.
    pub remaining: Option<Duration>,
    /// By each slot's latest run; `None` until all have one.
    pub solutions_per_second: Option<f64>,
    pub has_fault: bool,
}

/// One run, which a flag cancels.
type Run<'a> = &'a (dyn Fn(&Arc<AtomicBool>) -> Result<Work, Error> + Sync);

/// What the lanes share.
struct Soak {
    stopwatch: Stopwatch<'static>,
    duration: Duration,
    stop: Arc<AtomicBool>,
    log: Mutex<Log>,
}

struct Log {
    counts: Counts,
    latest_speeds: BTreeMap<Slot, f64>,
}

impl Bench {
    /// `slots` are pinned ones, or one that is not, which stops at a wrong count. `None` if it was
    /// interrupted before any run was finished.
    pub fn soak(
        &self,
        slots: &[Slot],
        duration: Duration,
        watch: impl Fn(Pulse),
    ) -> Result<Option<Report>> {
        self.soak_with(slots, duration, &|stop| self.run(slots[0], stop), watch)
    }

    /// Tests put faults into `run`.
    pub(super) fn soak_with(
        &self,
        slots: &[Slot],
        duration: Duration,
        run: Run,
        watch: impl Fn(Pulse),
    ) -> Result<Option<Report>> {
        let is_per_core = slots
            .first()
            .context("there is no CPU to measure")?
            .cpu
            .is_some();
        let pools = slots
            .iter()
            .map(|&slot| start_pool(slot))
            .collect::<Result<Vec<_>>>()?;
        let log = Log {
            counts: Counts::new(self.task.published_count()),
            latest_speeds: BTreeMap::new(),
        };
        let stopwatch = Stopwatch::start(self.continuations);
        let soak = Soak {
            stopwatch,
            duration,
            stop: Arc::default(),
            log: Mutex::new(log),
        };

        let series = thread::scope(|scope| -> Result<Vec<Series>> {
            let soak = &soak;
            let mut lanes = Vec::new();
            for (&slot, pool) in slots.iter().zip(&pools) {
                let lane = move || pool.install(|| self.repeat(slot, soak, run));
                let spawned = thread::Builder::new().spawn_scoped(scope, lane);
                lanes.push(spawned.inspect_err(|_| soak.stop.store(true, SeqCst))?);
            }
            // A lane ends by itself only if it failed.
            while !self.is_interrupted() && !lanes.iter().any(|lane| lane.is_finished()) {
                let Some(pulse) = soak.pulse(slots.len()) else {
                    break;
                };
                let nap = pulse.remaining.unwrap_or(LOOK_EVERY).min(LOOK_EVERY);
                watch(pulse);
                thread::sleep(nap);
            }
            soak.stop.store(true, SeqCst);
            let outcomes: Vec<_> = lanes.into_iter().map(|lane| lane.join()).collect();
            let crash = |slot| {
                Error::Mismatch(format!(
                    "the count on {slot} crashed: a bug, or a hardware fault"
                ))
            };
            slots
                .iter()
                .zip(outcomes)
                .map(|(slot, outcome)| Ok(outcome.map_err(|_| crash(slot))??))
                .collect()
        })?;

        let mode = if is_per_core {
            Mode::PerCoreSoak
        } else {
            Mode::Soak
        };
        let times = soak.stopwatch.look();
        let counts = soak
            .log
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .counts;
        Ok(self.report(&Measurement {
            mode,
            series,
            counts,
            elapsed: times.running,
            paused: times.paused,
            duration: Some(duration),
        }))
    }

    /// One lane. It stops at a wrong count, unless there are other CPUs to try.
    fn repeat(&self, slot: Slot, soak: &Soak, run: Run) -> Result<Series, Error> {
        let most_times = if slot.cpu.is_some() {
            TIMES_PER_CPU
        } else {
            TIMES_OF_THE_MACHINE
        };
        let mut series = Series::new(slot, most_times);
        while !soak.stop.load(SeqCst) && (slot.cpu.is_some() || !soak.log().counts.has_fault()) {
            let before = soak.stopwatch.look();
            let Some(sample) = time(self.copies(slot), || run(&soak.stop))? else {
                break;
            };
            let after = soak.stopwatch.look();
            soak.log().counts.add(slot, sample.work);
            // A wrong count needs a row to be shown in.
            if after.paused > before.paused && !(series.is_empty() && soak.log().counts.has_fault())
            {
                continue;
            }
            let ended_at = slot.cpu.is_none().then_some(after.running.as_secs_f64());
            series.add(&sample, ended_at, |slot| self.read_sensors(slot));
            soak.log()
                .latest_speeds
                .insert(slot, sample.work.solutions as f64 / sample.seconds);
        }
        Ok(series)
    }
}

impl Soak {
    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` when it is over.
    fn pulse(&self, lanes: usize) -> Option<Pulse> {
        let remaining = self.duration.checked_sub(self.stopwatch.look().running);
        let log = self.log();
        let all_have_run = log.latest_speeds.len() == lanes;
        let solutions_per_second = all_have_run.then(|| log.latest_speeds.values().sum());
        let pulse = Pulse {
            remaining,
            solutions_per_second,
            has_fault: log.counts.has_fault(),
        };
        (remaining.is_some() || !all_have_run).then_some(pulse)
    }
}
