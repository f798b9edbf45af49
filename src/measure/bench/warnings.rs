//! What a reader must know before trusting a result. It is saved with the result.

use super::Measurement;
use super::peers::{Lag, THRESHOLD_PERCENT};
use crate::measure::report::{Mode, Report, Row, Slot};
use crate::measure::workload::Task;

/// Below this, waking the threads is a visible part of a run.
const SHORT_SECONDS: f64 = 0.05;
const NOISY_SPREAD: f64 = 0.05;
/// A stretch this far behind the best is worth a remark.
const LAGGING_SPEED: f64 = 0.85;
/// Threads that got less than this share of their CPUs were starved. It means nothing for runs that
/// are too short to occupy all threads, or for less time in all than the system accounts well.
const STARVED_SHARE: f64 = 0.8;
const SECONDS_TO_OCCUPY_A_THREAD: f64 = 0.0005;
const ACCOUNTED_SECONDS: f64 = 0.04;
/// A soak may run over by this many seconds without remark.
const SLACK_SECONDS: f64 = 0.25;
/// A warning names no more slots than this.
const MAX_NAMED: usize = 8;

pub(super) fn of(
    report: &Report,
    measurement: &Measurement,
    task: &Task,
    standings: &[Lag],
) -> Vec<String> {
    let mut warnings = on_the_course(report, measurement);
    warnings.extend(on_slow_cpus(&report.results, standings));
    warnings.extend(match report.mode {
        Mode::Soak => on_stretches(report),
        Mode::Scaling | Mode::PerCore | Mode::PerCoreSoak => {
            on_starved_rows(report).into_iter().collect()
        }
    });
    warnings.extend(on_the_timing(report, task));
    if report.program.debug {
        warnings.push(
            "this is a debug build, so its times mean little; build with --release".to_owned(),
        );
    }
    warnings
}

/// Whether it ran for as long, and checked as much, as was asked.
fn on_the_course(report: &Report, measurement: &Measurement) -> Vec<String> {
    let mut warnings = Vec::new();
    let elapsed = measurement.elapsed.as_secs_f64();
    let planned = measurement.duration.map(|duration| duration.as_secs_f64());
    if report.interrupted {
        let of_planned = planned.map_or(String::new(), |planned| format!(" of {planned} s"));
        let ending = format!("interrupted after {elapsed:.1} s{of_planned}");
        warnings.push(ending + "; this is what was measured until then");
    } else if let Some(planned) = planned.filter(|planned| elapsed > planned + SLACK_SECONDS) {
        let longest = report
            .results
            .iter()
            .flat_map(|row| &row.seconds)
            .copied()
            .fold(0.0, f64::max);
        let advice = "use a smaller --n or a longer --duration";
        let waited = format!("it waited for a first run, which took {longest:.1} s; {advice}");
        let cause = if longest > planned {
            &waited
        } else {
            "the machine was too busy to stop sooner"
        };
        warnings.push(format!(
            "the soak took {elapsed:.1} s, not {planned} s, as {cause}"
        ));
    }
    if measurement.paused.as_secs_f64() > SLACK_SECONDS {
        warnings.push(format!(
            "the soak was paused for {:.1} s, which is left out of its times; the machine could \
             cool down \
             meanwhile, so soak it again for a sustained speed",
            measurement.paused.as_secs_f64()
        ));
    }
    warnings.extend(about(
        measurement.idle_slots(),
        "not measured, as no run was finished",
    ));
    let unchecked =
        "its one count is unchecked: a shard's runs check each other; use a longer --duration";
    warnings.extend(
        measurement
            .counts
            .is_unchecked()
            .then(|| unchecked.to_owned()),
    );
    warnings
}

fn on_slow_cpus(rows: &[Row], standings: &[Lag]) -> Vec<String> {
    let mut warnings = Vec::new();
    for Lag {
        row,
        change,
        is_slow,
    } in standings
    {
        if let (Some(true), Some([low, high])) = (is_slow, change.interval) {
            let lag = format!("{:.0}% longer ({low:.0}% to {high:.0}%)", change.percent);
            warnings.push(format!(
                "{} is slow: a run takes {lag} than on its peers",
                rows[*row].slot
            ));
        }
    }
    let suspects = standings
        .iter()
        .filter(|lag| lag.is_slow.is_none() && lag.change.percent > THRESHOLD_PERCENT);
    let doubt =
        "behind the others of its kind, but within the noise; measure for longer to be sure";
    warnings.extend(about(suspects.map(|lag| rows[lag.row].slot), doubt));
    warnings
}

const CAUSES_OF_STARVING: &str = "other programs, a quota or the host took the rest";

fn on_starved_rows(report: &Report) -> Option<String> {
    let starved = report
        .results
        .iter()
        .filter(|&row| is_starved(std::slice::from_ref(row), report));
    let message = format!("starved, with under 80% of the CPU time wanted; {CAUSES_OF_STARVING}");
    about(starved.map(|row| row.slot), &message)
}

fn on_stretches(report: &Report) -> Vec<String> {
    let rows = &report.results;
    let slot = rows[0].slot;
    let (starved, fed): (Vec<_>, Vec<_>) = rows
        .iter()
        .partition(|&row| is_starved(std::slice::from_ref(row), report));
    let is_starved_overall = is_starved(rows, report);
    let mut warnings = Vec::new();
    if is_starved_overall || !starved.is_empty() {
        let extent = if is_starved_overall {
            format!(
                "with {:.2} of {} CPUs",
                cpus_used(rows),
                slot.threads.min(report.machine.usable_threads)
            )
        } else {
            format!("in {} of {} stretches", starved.len(), rows.len())
        };
        warnings.push(format!("{slot}: starved, {extent}; {CAUSES_OF_STARVING}"));
    }
    // Only a stretch that was slow for the CPU time it got can speak of the hardware.
    let cpu_seconds = |row: &&Row| row.median_seconds * row.cpu_over_wall;
    let least = fed.iter().map(cpu_seconds).fold(f64::INFINITY, f64::min);
    if fed
        .iter()
        .any(|row| row.speedup < LAGGING_SPEED && least < LAGGING_SPEED * cpu_seconds(row))
    {
        let advice = "check cooling, power limits and other load";
        warnings.push(format!(
            "{slot}: throughput fell over 15% below its best; {advice}"
        ));
    }
    warnings
}

fn on_the_timing(report: &Report, task: &Task) -> Vec<String> {
    let rows = &report.results;
    let usable = report.machine.usable_threads;
    let shortest = rows
        .iter()
        .map(Row::run_seconds)
        .fold(SHORT_SECONDS, f64::min);
    // Each step in n takes about six times as long.
    let steps = (2.0 * SHORT_SECONDS / shortest).log(6.0).ceil() as usize;
    let long_enough = (task.n + steps).max(task.workload.default_n());
    let remedy = if report.mode.is_soak() {
        "stop other programs"
    } else {
        "stop other programs or add --runs"
    };
    let on = |applies: &dyn Fn(&Row) -> bool, message: String| {
        about(
            rows.iter().filter(|row| applies(row)).map(|row| row.slot),
            &message,
        )
    };
    let short = format!(
        "runs under 50 ms are too short to time well; use a larger --n, such as {long_enough}"
    );
    let noisy =
        format!("noisy, with a spread over 5%; {remedy}, and use `gate` on shared machines");
    let crowded = format!("oversubscribed, with only {usable} usable CPU(s); lower --threads");
    let short = on(&|row| row.run_seconds() < SHORT_SECONDS, short);
    let noisy = on(&|row| row.spread > NOISY_SPREAD, noisy);
    [short, noisy, on(&|row| row.slot.threads > usable, crowded)]
        .into_iter()
        .flatten()
        .collect()
}

/// For rows of one slot, taken together.
fn is_starved(rows: &[Row], report: &Report) -> bool {
    let threads = rows[0].slot.threads.min(report.machine.usable_threads) as f64;
    let occupies_all =
        rows[0].run_seconds() >= SHORT_SECONDS.min(threads * SECONDS_TO_OCCUPY_A_THREAD);
    let is_accounted = rows.iter().map(wall_seconds).sum::<f64>() >= ACCOUNTED_SECONDS;
    occupies_all && is_accounted && cpus_used(rows) < STARVED_SHARE * threads
}

fn cpus_used(rows: &[Row]) -> f64 {
    let cpu_seconds: f64 = rows
        .iter()
        .map(|row| row.cpu_over_wall * wall_seconds(row))
        .sum();
    cpu_seconds / rows.iter().map(wall_seconds).sum::<f64>()
}

fn wall_seconds(row: &Row) -> f64 {
    (row.runs * row.copies as u64) as f64 * row.seconds.iter().sum::<f64>()
        / row.seconds.len() as f64
}

/// `message` after the names of `slots`, if there are any.
fn about(slots: impl Iterator<Item = Slot>, message: &str) -> Option<String> {
    let mut names: Vec<_> = slots.map(|slot| slot.to_string()).collect();
    names.dedup();
    let unnamed = names.len().saturating_sub(MAX_NAMED);
    names.truncate(MAX_NAMED);
    let more = if unnamed > 0 {
        format!(" and {unnamed} more")
    } else {
        String::new()
    };
    (!names.is_empty()).then(|| format!("{}{more}: {message}", names.join(", ")))
}
