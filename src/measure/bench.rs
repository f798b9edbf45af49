//! Times a workload over thread counts, over CPUs, or over time, and checks every count.

use super::machine::Machine;
use super::report::{FORMAT, FORMAT_VERSION, Mode, Program, Report, Row, WorkloadRecord};
use super::statistics::{median, spread};
use super::workload::{Work, Workload};
use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use queencount::{Error, Isa};
use std::time::{Duration, Instant, SystemTime};

/// Without `--runs`, rounds go on for about this many seconds, within these bounds.
const DEFAULT_SECONDS: f64 = 9.0;
const DEFAULT_RUNS: std::ops::RangeInclusive<usize> = 3..=30;
/// A soak is reported in this many stretches, each keeping the times of at most so many runs.
const STRETCHES: f64 = 20.0;
const MAX_RUNS_KEPT: usize = 5000;

/// Below this, waking the threads is a visible part of a run.
const SHORT_SECONDS: f64 = 0.05;
const NOISY_SPREAD: f64 = 0.05;
/// A core or a stretch this far behind the best is worth a remark.
const LAGGING_SPEED: f64 = 0.85;

/// Where a run takes place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub threads: usize,
    pub cpu: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    seconds: f64,
    cpu_seconds: f64,
    work: Work,
}

pub struct Bench {
    pub workload: Workload,
    pub n: usize,
    pub isa: Isa,
    pub machine: Machine,
}

/// The samples of one row.
struct Series {
    slot: Slot,
    at_seconds: Option<f64>,
    samples: Vec<Sample>,
}

/// Runs the workload once in a slot. Tests put a fake clock behind it.
pub trait Runner: FnMut(Slot) -> Result<Sample> {}
impl<F: FnMut(Slot) -> Result<Sample>> Runner for F {}

impl Bench {
    /// The real thing. A pool lasts while its slot is in use, and starts before the clock does.
    pub fn runner(&self) -> impl Runner {
        let mut current: Option<(Slot, rayon::ThreadPool)> = None;
        move |slot: Slot| {
            let (_, pool) = match current.take().filter(|(used, _)| *used == slot) {
                Some(kept) => current.insert(kept),
                None => current.insert((slot, start_pool(slot)?)),
            };
            let (clock, cpu_clock) = (Instant::now(), ProcessTime::now());
            let work = pool.install(|| self.workload.run(self.n, self.isa))?;
            Ok(Sample {
                seconds: clock.elapsed().as_secs_f64(),
                cpu_seconds: cpu_clock.elapsed().as_secs_f64(),
                work,
            })
        }
    }

    /// Visits the slots in turn, round after round, so that drift hits them all alike.
    pub fn sweep(
        &self,
        slots: &[Slot],
        runs: Option<usize>,
        mut run: impl Runner,
        progress: impl Fn(f64),
    ) -> Result<Report> {
        let mut all: Vec<_> =
            slots.iter().map(|&slot| Series { slot, at_seconds: None, samples: Vec::new() }).collect();
        let warm_up = *slots.last().context("there is no CPU to measure")?;
        let (mut spent, mut rounds) = (self.checked(warm_up, &mut run)?.seconds, 0);
        let (least, most) = runs.map_or(DEFAULT_RUNS.into_inner(), |runs| (runs, runs));
        while rounds < least || (rounds < most && spent < DEFAULT_SECONDS) {
            for (index, series) in all.iter_mut().enumerate() {
                let sample = self.checked(series.slot, &mut run)?;
                spent += sample.seconds;
                series.samples.push(sample);
                let done = rounds as f64 + (index + 1) as f64 / slots.len() as f64;
                progress((spent / DEFAULT_SECONDS).clamp(done / most as f64, done / least as f64).min(1.0));
            }
            rounds += 1;
        }
        Ok(self.report(if warm_up.cpu.is_some() { Mode::PerCore } else { Mode::Scaling }, &all))
    }

    /// Runs without a pause for `duration`.
    pub fn soak(
        &self,
        slot: Slot,
        duration: Duration,
        mut run: impl Runner,
        progress: impl Fn(f64),
    ) -> Result<Report> {
        self.checked(slot, &mut run)?;
        let (total, mut spent, mut all) = (duration.as_secs_f64(), 0.0, Vec::new());
        while all.is_empty() || spent < total {
            let end = (((spent / total * STRETCHES).floor() + 1.0) / STRETCHES * total).min(total);
            let mut samples = Vec::new();
            while samples.is_empty() || spent < end {
                let sample =
                    self.checked(slot, &mut run).with_context(|| format!("{spent:.0} s into the soak"))?;
                spent += sample.seconds;
                if samples.len() < MAX_RUNS_KEPT {
                    samples.push(sample);
                }
                progress((spent / total).min(1.0));
            }
            all.push(Series { slot, at_seconds: Some(spent), samples });
        }
        Ok(self.report(Mode::Soak, &all))
    }

    fn checked(&self, slot: Slot, run: &mut impl Runner) -> Result<Sample> {
        let expected =
            queencount::published_count(self.n).context("there is no published count to check against")?;
        let sample = run(slot)?;
        let place = slot.cpu.map_or(format!("{} thread(s)", slot.threads), |cpu| format!("cpu {cpu}"));
        ensure!(
            sample.work.solutions == expected,
            Error::Mismatch(format!(
                "counted {} for n = {} on {place}, not {expected}: likely a hardware fault; check cooling, overclocking and memory",
                sample.work.solutions, self.n
            ))
        );
        Ok(sample)
    }

    fn report(&self, mode: Mode, all: &[Series]) -> Report {
        let Work { solutions, placements } = all[0].samples[0].work;
        let times = |series: &Series| series.samples.iter().map(|sample| sample.seconds).collect::<Vec<_>>();
        let medians: Vec<_> = all.iter().map(|series| median(&times(series))).collect();
        // Threads are set against the fewest, taken to scale perfectly; cores against the fastest.
        let baseline = match mode {
            Mode::Scaling => medians[0] * all[0].slot.threads as f64,
            Mode::PerCore | Mode::Soak => medians.iter().copied().fold(f64::INFINITY, f64::min),
        };
        let row = |(series, &median_seconds): (&Series, &f64)| {
            let (seconds, speedup, Slot { threads, cpu }) =
                (times(series), baseline / median_seconds, series.slot);
            let cpu_seconds: f64 = series.samples.iter().map(|sample| sample.cpu_seconds).sum();
            Row {
                threads,
                cpu,
                at_seconds: series.at_seconds,
                median_seconds,
                spread: spread(&seconds),
                solutions_per_second: solutions as f64 / median_seconds,
                speedup,
                efficiency: if mode == Mode::Scaling { speedup / threads as f64 } else { speedup },
                cpu_over_wall: cpu_seconds / seconds.iter().sum::<f64>(),
                seconds,
            }
        };
        let results: Vec<_> = all.iter().zip(&medians).map(row).collect();
        Report {
            format: FORMAT.to_owned(),
            format_version: FORMAT_VERSION,
            mode,
            workload: WorkloadRecord {
                name: self.workload.name().to_owned(),
                version: self.workload.version(),
                n: self.n,
                isa: if self.workload == Workload::Scalar { "scalar" } else { self.isa.name() }.to_owned(),
                solutions: solutions.to_string(),
                placements: placements.to_string(),
            },
            program: Program {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                compiler: env!("QUEENCOUNT_COMPILER").to_owned(),
                debug: cfg!(debug_assertions),
            },
            machine: self.machine.clone(),
            created: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            warnings: self.warnings(mode, &results),
            results,
        }
    }

    fn warnings(&self, mode: Mode, rows: &[Row]) -> Vec<String> {
        let usable = self.machine.usable_threads;
        // Each step in n takes about six times as long.
        let shortest = rows.iter().map(|row| row.median_seconds).fold(SHORT_SECONDS, f64::min);
        let long_enough = (self.n + (2.0 * SHORT_SECONDS / shortest).log(6.0).ceil() as usize)
            .max(self.workload.default_n());
        let mut warnings = Vec::new();
        let mut warn = |applies: &dyn Fn(&Row) -> bool, message: &str| {
            let mut labels: Vec<_> = rows.iter().filter(|row| applies(row)).map(Row::label).collect();
            labels.dedup();
            warnings.extend((!labels.is_empty()).then(|| format!("{}: {message}", labels.join(", "))));
        };
        warn(
            &|row| row.median_seconds < SHORT_SECONDS,
            &format!(
                "runs under 50 ms are too short to time well; use a larger --n, such as {}",
                long_enough
            ),
        );
        warn(
            &|row| row.spread > NOISY_SPREAD,
            "noisy, with a spread over 5%; stop other programs or add --runs, and use `gate` on shared machines",
        );
        warn(
            &|row| row.threads > usable,
            &format!("oversubscribed, with only {usable} usable CPU(s); lower --threads"),
        );
        match mode {
            Mode::Scaling => {}
            Mode::PerCore => warn(
                &|row| row.speedup < LAGGING_SPEED,
                "over 15% behind the fastest: an efficiency core, or one that is throttled or busy",
            ),
            Mode::Soak => warn(
                &|row| row.speedup < LAGGING_SPEED,
                "throughput fell over 15% below its best; check cooling, power limits and other load",
            ),
        }
        if cfg!(debug_assertions) {
            warnings.push("this is a debug build, so its times mean little; build with --release".to_owned());
        }
        warnings
    }
}

fn start_pool(slot: Slot) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(slot.threads).build()?;
    let ready = pool.broadcast(|_| {
        slot.cpu.is_none_or(|id| core_affinity::set_for_current(core_affinity::CoreId { id }))
    });
    ensure!(
        !ready.contains(&false),
        "this system does not let a thread be pinned to a CPU, which --per-core needs"
    );
    Ok(pool)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bench() -> Bench {
        let machine = Machine { usable_threads: 4, ..Machine::describe() };
        Bench { workload: Workload::Simd, n: 8, isa: Isa::Portable, machine }
    }

    fn taking(seconds: f64, solutions: u128) -> Result<Sample> {
        Ok(Sample { seconds, cpu_seconds: 2.0 * seconds, work: Work { solutions, placements: 1 } })
    }

    fn warns(report: &Report, start: &str) -> bool {
        report.warnings.iter().any(|warning| warning.starts_with(start))
    }

    #[test]
    fn a_sweep_reports_scaling_and_fills_its_time() {
        let slots = [1, 4, 8].map(|threads| Slot { threads, cpu: None });
        let report = bench()
            .sweep(&slots, None, |slot: Slot| taking(1.0 / slot.threads.min(2) as f64, 92), |_| {})
            .unwrap();
        let row = &report.results[1];
        assert_eq!(
            (row.speedup, row.efficiency, row.solutions_per_second, row.cpu_over_wall),
            (2.0, 0.5, 184.0, 2.0)
        );
        assert_eq!(row.seconds.len(), 5);
        assert!(warns(&report, "8 threads: oversubscribed") && !warns(&report, "1 thread"));
    }

    #[test]
    fn a_slow_core_and_short_runs_are_pointed_out() {
        let slots = [0, 1].map(|cpu| Slot { threads: 1, cpu: Some(cpu) });
        let run = |slot: Slot| taking(if slot.cpu == Some(0) { 0.08 } else { 0.04 }, 92);
        let report = bench().sweep(&slots, Some(2), run, |_| {}).unwrap();
        assert_eq!((report.mode, report.results[0].speedup), (Mode::PerCore, 0.5));
        assert!(warns(&report, "cpu 0: over 15%") && warns(&report, "cpu 1: runs under 50 ms"));
    }

    #[test]
    fn a_soak_shows_throttling_and_stops_at_a_wrong_count() {
        let soak = |faulty_run: u32| {
            let mut runs = 0;
            let run = move |_| {
                runs += 1;
                taking(if runs > 50 { 2.0 } else { 1.0 }, if runs == faulty_run { 91 } else { 92 })
            };
            bench().soak(Slot { threads: 2, cpu: None }, Duration::from_secs(100), run, |_| {})
        };
        let report = soak(0).unwrap();
        assert_eq!((report.results.len(), report.results[19].speedup), (20, 0.5));
        assert!(warns(&report, "2 threads: throughput fell"));
        let error = soak(30).unwrap_err();
        assert!(
            matches!(error.downcast_ref(), Some(Error::Mismatch(text)) if text.contains("hardware fault"))
        );
    }
}
