//! A result in the formats of services that track performance over time.

use super::remarks;
use crate::measure::report::{Report, Slot};
use crate::measure::score::scored_series;
use crate::measure::statistics::{median, spread};
use serde_json::{Map, Value, json};

/// Trackers keep one history per name, so it holds all that makes times comparable.
fn tracked_name(report: &Report, slot: Slot) -> String {
    let soak = if report.mode.is_soak() { " soak" } else { "" };
    format!(
        "queencount {} {}{soak}",
        report.title(),
        report.isa_of(slot)
    )
}

fn row_name(report: &Report, slot: Slot) -> String {
    format!(
        "{}, {}",
        tracked_name(report, slot),
        Slot { isa: None, ..slot }
    )
}

pub fn github(report: &Report) -> Value {
    let entry = |(slot, seconds): (Slot, Vec<f64>)| {
        let milliseconds = 1e3 * median(&seconds);
        let mut extra = vec![format!("median of {} runs", seconds.len())];
        extra.extend([
            report.machine.model.clone(),
            report.program.compiler.clone(),
        ]);
        let gain = report
            .results
            .iter()
            .find(|row| row.slot == slot)
            .and_then(|row| row.gain);
        extra.extend(gain.map(|gain| format!("gain {gain:.2}")));
        extra.extend(remarks::of_report(report));
        let name = row_name(report, slot);
        let extra = extra.join("\n");
        let mut entry =
            json!({ "name": name, "unit": "ms", "value": milliseconds, "extra": extra });
        if seconds.len() > 1 {
            entry["range"] = json!(format!("+/- {:.3}", milliseconds * spread(&seconds) / 2.0));
        }
        entry
    };
    scored_series(report).into_iter().map(entry).collect()
}

/// In nanoseconds: the median, and the fastest and slowest runs.
fn latency(seconds: &[f64]) -> Value {
    let extreme = |pick| 1e9 * seconds.iter().copied().fold(f64::NAN, pick);
    json!({
        "latency": {
            "value": 1e9 * median(seconds),
            "lower_value": extreme(f64::min as fn(_, _) -> _),
            "upper_value": extreme(f64::max),
        }
    })
}

pub fn bencher(report: &Report) -> Value {
    let entry = |(slot, seconds): &(Slot, Vec<f64>)| {
        let mut parameters = Map::from_iter([("threads".to_owned(), json!(slot.threads))]);
        parameters.extend(slot.cpu.map(|cpu| ("cpu".to_owned(), json!(cpu))));
        let measures = json!({ "latency": { "value": 1e9 * median(seconds) } });
        json!({ "parameters": parameters, "measures": measures })
    };
    let benchmark = |rows: &[(Slot, Vec<f64>)]| {
        (
            tracked_name(report, rows[0].0),
            rows.iter().map(entry).collect::<Value>(),
        )
    };
    scored_series(report)
        .chunk_by(|a, b| a.0.isa == b.0.isa)
        .map(benchmark)
        .collect()
}

pub fn bencher_v0(report: &Report) -> Value {
    let entry = |(slot, seconds): (Slot, Vec<f64>)| (row_name(report, slot), latency(&seconds));
    scored_series(report).into_iter().map(entry).collect()
}
