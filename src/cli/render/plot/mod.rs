//! Benchmark results as SVG charts.

mod axis;
mod bars;
mod curve;
mod page;

use super::bench::{headline, note, ranking, remarks};
use crate::measure::ranking::Contestant;
use crate::measure::report::{Mode, Report, Row};
use crate::measure::score::{Speed, unit_and_amount};
use anyhow::{Result, ensure};
use axis::Axis;
use bars::{Bar, Bars};
use curve::Curve;
use page::Page;
use std::path::Path;

const WHISKERS: &str = "Medians; whiskers span the middle half of the runs.";
/// The least distance between ticks, as a share of the axis.
const TICK_GAP: f64 = 0.04;

/// Speed-up against the ideal line, a bar for each CPU or instruction set, or throughput over time.
pub fn of_report(report: &Report) -> Result<String> {
    let mut subtitles = Vec::from_iter(headline(report));
    if report
        .results
        .iter()
        .any(|row| row.measured_spread().is_some())
    {
        subtitles.push(WHISKERS.to_owned());
    }
    let fewest_threads = report
        .results
        .iter()
        .map(|row| row.slot.threads)
        .min()
        .unwrap_or(1);
    if report.mode == Mode::Scaling && fewest_threads > 1 {
        subtitles.push(format!(
            "One thread was not timed, so {fewest_threads} are taken to scale perfectly."
        ));
    }
    let title = format!(
        "{} on {}: {}",
        report.title(),
        report.isas(),
        report.machine.model
    );
    let page = Page {
        title,
        subtitles,
        remarks: remarks::of_report(report),
    };
    let curve = match report.mode {
        Mode::Scaling if report.results[0].slot.isa.is_none() => scaling(report)?,
        Mode::Soak => throughput(report)?,
        Mode::Scaling | Mode::PerCore | Mode::PerCoreSoak => {
            let bars = rows(report);
            return page.around(bars.height(), |area| bars.draw(area));
        }
    };
    page.around(curve::HEIGHT, |area| curve.draw(area))
}

/// The all-core scores above the single-core ones.
pub fn of_ranking(entries: &[Contestant]) -> Result<String> {
    let panel = |kind: &str, pick: fn(&Contestant) -> Option<Speed>| {
        let bar = |(rank, entry): (usize, &Contestant)| {
            let Contestant { report, .. } = entry;
            let speed = pick(entry);
            let is_alarming = !report.faults.is_empty();
            let name = short_name(entry, entries);
            // The set comes first, as a long name is cut short.
            let name = format!(
                "{rank}. [{}] {name}: {}",
                report.workload.isa, report.machine.model
            );
            let absence = (speed.is_none() && !is_alarming).then(|| "not measured".to_owned());
            Bar {
                name,
                speed,
                note: absence.or(remarks::in_short(report)),
                is_alarming,
            }
        };
        let bars: Vec<_> = (1..).zip(entries).map(bar).collect();
        let has_any = bars.iter().any(|bar| bar.speed.is_some());
        has_any.then(|| Bars {
            title: format!("{kind} score"),
            bars,
        })
    };
    let panels = [
        panel("all-core", |entry| entry.score.multi),
        panel("single-core", |entry| entry.score.single),
    ];
    let panels: Vec<_> = panels.into_iter().flatten().collect();
    ensure!(
        !panels.is_empty(),
        "there is nothing to plot, as none of these results has a score"
    );
    let title = ranking::heading(entries);
    let remarks = remarks::of_ranking(entries);
    let page = Page {
        title,
        subtitles: vec![WHISKERS.to_owned()],
        remarks,
    };
    page.around(panels.iter().map(Bars::height).sum(), |area| {
        let mut rest = area.clone();
        for bars in &panels {
            let (own, below) = rest.split_vertically(bars.height());
            bars.draw(&own)?;
            rest = below;
        }
        Ok(())
    })
}

/// Its file, without the extension and the folders that all of `entries` share.
fn short_name(entry: &Contestant, entries: &[Contestant]) -> String {
    let path = Path::new(&entry.name);
    let holds_all = |folder: &&Path| {
        entries
            .iter()
            .all(|other| Path::new(&other.name).starts_with(folder))
    };
    let shared = path
        .ancestors()
        .skip(1)
        .find(holds_all)
        .unwrap_or(Path::new(""));
    path.strip_prefix(shared)
        .unwrap_or(path)
        .with_extension("")
        .display()
        .to_string()
}

fn scaling(report: &Report) -> Result<Curve> {
    let point = |row: &Row| {
        (
            row.slot.threads as f64,
            Speed::of(row.speedup * row.median_seconds, &row.seconds),
        )
    };
    let points: Vec<_> = report.results.iter().map(point).collect();
    let last = points
        .iter()
        .map(|&(threads, _)| threads)
        .fold(1.0, f64::max);
    // Threads past the CPUs could add nothing.
    let ideal_end = last.min(report.machine.usable_threads.max(1) as f64);
    let top = top_of(points.iter().map(|&(_, speed)| speed))?.max(ideal_end);
    let mut ticks: Vec<_> = points.iter().map(|&(threads, _)| threads).collect();
    ticks.insert(0, 1.0);

    // Doubling thread counts would crowd at the left of an even axis.
    let is_logarithmic = last >= 16.0 && (points.len() as f64) <= 2.0 * last.log2();
    let (x, y) = if is_logarithmic {
        let lowest = points
            .iter()
            .map(|(_, speed)| speed.median)
            .fold(1.0, f64::min)
            .max(1e-3);
        let doublings = (0..=top.log2() as i32)
            .map(|power| 2f64.powi(power))
            .collect();
        let y = Axis {
            range: 0.55 * lowest..1.6 * top,
            ticks: doublings,
            is_logarithmic,
        };
        (
            Axis {
                range: 0.8..1.25 * last,
                ticks,
                is_logarithmic,
            },
            y,
        )
    } else {
        let padding = 0.05 * (last - 1.0).max(1.0);
        (
            Axis {
                range: 1.0 - padding..last + padding,
                ticks,
                is_logarithmic,
            },
            Axis::up_to(1.12 * top),
        )
    };
    let ideal = Some([(1.0, 1.0), (ideal_end, ideal_end), (last, ideal_end)]);
    Ok(Curve {
        x: x.thinned(TICK_GAP),
        y,
        x_title: "threads",
        y_title: "speed-up",
        points,
        ideal,
    })
}

fn throughput(report: &Report) -> Result<Curve> {
    let (unit, amount) = unit_and_amount(report);
    let point = |row: &Row| {
        (
            row.at_seconds.unwrap_or(0.0),
            Speed::of(amount, &row.seconds),
        )
    };
    let points: Vec<_> = report.results.iter().map(point).collect();
    let last = drawable(
        points
            .iter()
            .map(|&(seconds, _)| seconds)
            .fold(0.0, f64::max),
    )?;
    let top = top_of(points.iter().map(|&(_, speed)| speed))?;
    let x = Axis::up_to(1.04 * last);
    let y = Axis::up_to(1.12 * top);
    Ok(Curve {
        x,
        y,
        x_title: "seconds",
        y_title: unit,
        points,
        ideal: None,
    })
}

fn rows(report: &Report) -> Bars {
    let (unit, amount) = unit_and_amount(report);
    let bar = |row: &Row| Bar {
        name: row.slot.to_string(),
        speed: Some(Speed::of(amount, &row.seconds)),
        note: note(report, row).or(row.gain.map(|gain| format!("(gain {gain:.2})"))),
        is_alarming: row.slow == Some(true) || report.fault_of(row).is_some(),
    };
    Bars {
        title: unit.to_owned(),
        bars: report.results.iter().map(bar).collect(),
    }
}

/// The highest value or whisker.
fn top_of(speeds: impl Iterator<Item = Speed>) -> Result<f64> {
    drawable(
        speeds
            .map(|speed| speed.middle_half.map_or(speed.median, |[_, high]| high))
            .fold(0.0, f64::max),
    )
}

/// A saved result can hold any number, but an axis cannot end at any.
fn drawable(end: f64) -> Result<f64> {
    ensure!(
        (1e-9..1e12).contains(&end),
        "the result cannot be plotted, as it holds a figure of {end:e}"
    );
    Ok(end)
}
