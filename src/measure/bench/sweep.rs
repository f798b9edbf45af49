//! Visits slots in turn, round after round, so that drift hits them all alike.

use super::timing::{Timing, start_pool, time};
use super::{Bench, Counts, Measurement, Series};
use crate::measure::report::{Mode, Report, Slot};
use anyhow::{Context, Result};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// Without `--runs`, rounds go on for about this many seconds, within these bounds.
const DEFAULT_SECONDS: f64 = 9.0;
const DEFAULT_RUNS: std::ops::RangeInclusive<usize> = 3..=30;

impl Bench {
    /// Stops at a wrong count. `None` if it was interrupted before any run was timed.
    pub fn sweep(
        &self,
        slots: &[Slot],
        runs: Option<usize>,
        watch: impl Fn(f64),
    ) -> Result<Option<Report>> {
        // A pool lasts while its slot is in use, and starts before the clock does.
        let mut current = None;
        let run = |slot: Slot| {
            let (_, pool) = match current.take().filter(|(used, _)| *used == slot) {
                Some(kept) => current.insert(kept),
                None => current.insert((slot, start_pool(slot)?)),
            };
            Ok(pool.install(|| time(self.copies(slot), || self.run(slot, &self.interrupt)))?)
        };
        self.sweep_with(slots, runs, run, watch)
    }

    /// Tests put a fake clock behind `run`.
    pub(super) fn sweep_with(
        &self,
        slots: &[Slot],
        runs: Option<usize>,
        mut run: impl FnMut(Slot) -> Result<Option<Timing>>,
        progress: impl Fn(f64),
    ) -> Result<Option<Report>> {
        let started = Instant::now();
        let (least, most) = runs.map_or(DEFAULT_RUNS.into_inner(), |runs| (runs, runs));
        let mut series: Vec<_> = slots
            .iter()
            .map(|&slot| Series::new(slot, 2 * most))
            .collect();
        let mut counts = Counts::new(self.task.published_count());

        let last = series.last_mut().context("there is no CPU to measure")?;
        let mode = if last.slot.cpu.is_some() {
            Mode::PerCore
        } else {
            Mode::Scaling
        };
        let Some(warm_up) = run(last.slot)? else {
            return Ok(None);
        };
        counts.add(last.slot, warm_up.work);
        if counts.has_fault() {
            // No other run will follow to carry the fault.
            last.add(&warm_up, None, |slot| self.read_sensors(slot));
        }

        let mut spent = warm_up.seconds * self.copies(last.slot) as f64;
        let mut rounds = 0;
        'rounds: while rounds < least || (rounds < most && spent < DEFAULT_SECONDS) {
            for (index, series) in series.iter_mut().enumerate() {
                if counts.has_fault() {
                    break 'rounds;
                }
                let sample = loop {
                    let continuations = self.continuations.load(SeqCst);
                    let Some(sample) = run(series.slot)? else {
                        break 'rounds;
                    };
                    counts.add(series.slot, sample.work);
                    if self.continuations.load(SeqCst) == continuations || counts.has_fault() {
                        break sample;
                    }
                };
                series.add(&sample, None, |slot| self.read_sensors(slot));
                spent += sample.seconds * self.copies(series.slot) as f64;
                let done = rounds as f64 + (index + 1) as f64 / slots.len() as f64;
                progress(
                    (spent / DEFAULT_SECONDS)
                        .clamp(done / most as f64, done / least as f64)
                        .min(1.0),
                );
            }
            rounds += 1;
        }
        let elapsed = started.elapsed();
        Ok(self.report(&Measurement {
            mode,
            series,
            counts,
            elapsed,
            paused: Duration::ZERO,
            duration: None,
        }))
    }
}
