//! A benchmark result as a table, and in the formats that other tools import.

use super::numbers::{duration, significant};
use super::table::{Table, csv_text, markdown_text};
use crate::measure::report::{Mode, Report, Row};
use crate::measure::statistics::{median, spread};
use serde_json::{Map, Value, json};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    /// Everything, for `compare`
    Json,
    Csv,
    Markdown,
    /// github-action-benchmark, as customSmallerIsBetter
    Github,
    /// Bencher Metric Format v1
    Bencher,
    /// Bencher Metric Format v0
    BencherV0,
}

pub fn render(report: &Report, format: Format) -> String {
    let (program, isa) = (&report.program, &report.workload.isa);
    let heading =
        format!("{} on {isa}; queencount {}, {}", report.title(), program.version, program.compiler);
    match format {
        Format::Table => format!("{heading}\n{}\n\n{}", report.machine, table(report).text()),
        Format::Markdown => {
            let machine = markdown_text(&report.machine.to_string());
            format!("{}\n\n{machine}\n\n{}", markdown_text(&heading), table(report).markdown())
        }
        Format::Csv => csv(report),
        Format::Json => format!("{:#}\n", json!(report)),
        Format::Github => format!("{:#}\n", github(report)),
        Format::Bencher => format!("{:#}\n", bencher(report)),
        Format::BencherV0 => format!("{:#}\n", bencher_v0(report)),
    }
}

fn table(report: &Report) -> Table {
    let (first, relative): (_, &[_]) = match report.mode {
        Mode::Scaling => ("threads", &["speed-up", "efficiency"]),
        Mode::PerCore => ("cpu", &["of fastest"]),
        Mode::Soak => ("time", &["of fastest"]),
    };
    let mut table =
        Table::new(&[&[first, "median", "spread", "solutions/s"], relative, &["cpu/wall"]].concat());
    for row in &report.results {
        let mut cells = vec![
            row.at_seconds.map_or_else(|| row.cpu.unwrap_or(row.threads).to_string(), duration),
            duration(row.median_seconds),
            format!("{:.1}%", 100.0 * row.spread),
            significant(row.solutions_per_second),
        ];
        cells.extend((report.mode == Mode::Scaling).then(|| format!("{:.2}", row.speedup)));
        cells.extend([format!("{:.0}%", 100.0 * row.efficiency), format!("{:.2}", row.cpu_over_wall)]);
        table.add(cells);
    }
    table
}

fn csv(report: &Report) -> String {
    let header = "workload,workload_version,n,isa,threads,cpu,at_seconds,runs,median_seconds,spread,\
                  solutions_per_second,speedup,efficiency,cpu_over_wall,version,compiler,machine\n";
    let workload = &report.workload;
    let line = |row: &Row| {
        let figures = [
            row.median_seconds,
            row.spread,
            row.solutions_per_second,
            row.speedup,
            row.efficiency,
            row.cpu_over_wall,
        ];
        let cells = [
            format!("{},{},{},{},{}", workload.name, workload.version, workload.n, workload.isa, row.threads),
            row.cpu.map(|cpu| cpu.to_string()).unwrap_or_default(),
            row.at_seconds.map(|seconds| seconds.to_string()).unwrap_or_default(),
            row.seconds.len().to_string(),
            figures.map(|figure| figure.to_string()).join(","),
            report.program.version.clone(),
            csv_text(&report.program.compiler),
            csv_text(&report.machine.model),
        ];
        cells.join(",") + "\n"
    };
    header.to_owned() + &report.results.iter().map(line).collect::<String>()
}

/// Trackers keep one history per name, so it holds all that makes times comparable.
fn tracked_name(report: &Report) -> String {
    format!(
        "queencount {} {}{}",
        report.title(),
        report.workload.isa,
        if report.mode == Mode::Soak { " soak" } else { "" }
    )
}

fn github(report: &Report) -> Value {
    let entry = |(row, seconds): (&Row, Vec<f64>)| {
        let milliseconds = 1e3 * median(&seconds);
        json!({
            "name": format!("{}, {}", tracked_name(report), row.label()),
            "unit": "ms",
            "value": milliseconds,
            "range": format!("+/- {:.3}", milliseconds * spread(&seconds) / 2.0),
            "extra": format!("median of {} runs\n{}\n{}", seconds.len(), report.machine.model, report.program.compiler),
        })
    };
    report.series().into_iter().map(entry).collect()
}

/// In nanoseconds: the median, and the fastest and slowest runs.
fn latency(seconds: &[f64]) -> Value {
    let extreme = |pick| 1e9 * seconds.iter().copied().fold(f64::NAN, pick);
    json!({ "latency": { "value": 1e9 * median(seconds), "lower_value": extreme(f64::min as fn(_, _) -> _), "upper_value": extreme(f64::max) } })
}

fn bencher(report: &Report) -> Value {
    let entry = |(row, seconds): (&Row, Vec<f64>)| {
        let mut parameters = Map::from_iter([("threads".to_owned(), json!(row.threads))]);
        parameters.extend(row.cpu.map(|cpu| ("cpu".to_owned(), json!(cpu))));
        json!({ "parameters": parameters, "measures": { "latency": { "value": 1e9 * median(&seconds) } } })
    };
    json!({ tracked_name(report): report.series().into_iter().map(entry).collect::<Value>() })
}

fn bencher_v0(report: &Report) -> Value {
    let entry = |(row, seconds): (&Row, Vec<f64>)| {
        (format!("{}, {}", tracked_name(report), row.label()), latency(&seconds))
    };
    report.series().into_iter().map(entry).collect()
}
