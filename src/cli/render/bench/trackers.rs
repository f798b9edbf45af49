//! A result in the formats of services that track performance over time.

use super::remarks;
use crate::measure::report::{Report, Slot};
use crate::measure::statistics::{median, spread};
use serde_json::{Map, Value, json};

/// Trackers keep one history per name, so it holds all that makes times comparable.
fn tracked_name(report: &Report) -> String {
    format!(
        "queencount {} {}{}",
        report.title(),
        report.workload.isa,
        if report.mode.is_soak() { " soak" } else { "" }
    )
}

pub fn github(report: &Report) -> Value {
    let entry = |(slot, seconds): (Slot, Vec<f64>)| {
        let milliseconds = 1e3 * median(&seconds);
        let mut extra = vec![format!("median of {} runs", seconds.len())];
        extra.extend([report.machine.model.clone(), report.program.compiler.clone()]);
        extra.extend(remarks::of_report(report));
        let mut entry = json!({
            "name": format!("{}, {slot}", tracked_name(report)),
            "unit": "ms",
            "value": milliseconds,
            "extra": extra.join("\n"),
        });
        if seconds.len() > 1 {
            entry["range"] = json!(format!("+/- {:.3}", milliseconds * spread(&seconds) / 2.0));
        }
        entry
    };
    report.series().into_iter().map(entry).collect()
}

/// In nanoseconds: the median, and the fastest and slowest runs.
fn latency(seconds: &[f64]) -> Value {
    let extreme = |pick| 1e9 * seconds.iter().copied().fold(f64::NAN, pick);
    json!({ "latency": { "value": 1e9 * median(seconds), "lower_value": extreme(f64::min as fn(_, _) -> _), "upper_value": extreme(f64::max) } })
}

pub fn bencher(report: &Report) -> Value {
    let entry = |(slot, seconds): (Slot, Vec<f64>)| {
        let mut parameters = Map::from_iter([("threads".to_owned(), json!(slot.threads))]);
        parameters.extend(slot.cpu.map(|cpu| ("cpu".to_owned(), json!(cpu))));
        json!({ "parameters": parameters, "measures": { "latency": { "value": 1e9 * median(&seconds) } } })
    };
    json!({ tracked_name(report): report.series().into_iter().map(entry).collect::<Value>() })
}

pub fn bencher_v0(report: &Report) -> Value {
    let entry =
        |(slot, seconds): (Slot, Vec<f64>)| (format!("{}, {slot}", tracked_name(report)), latency(&seconds));
    report.series().into_iter().map(entry).collect()
}
