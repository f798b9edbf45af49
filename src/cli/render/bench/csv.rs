//! One result for a spreadsheet. New columns go at the end, as scripts may count on the order.

use crate::cli::render::table::{csv_optional, csv_text, csv_word};
use crate::measure::report::{Mode, Report};
use crate::measure::score::Score;

const HEADER: &str = "workload,workload_version,n,isa,threads,cpu,at_seconds,runs,median_seconds,spread,\
    solutions_per_second,speedup,efficiency,cpu_over_wall,version,compiler,machine,\
    of_fastest,clock_mhz,temperature_celsius,slow,wrong_runs,interrupted,score_single,score_multi\n";

pub fn render(report: &Report) -> String {
    let (workload, score) = (&report.workload, Score::of(report));
    let mut text = HEADER.to_owned();
    for row in &report.results {
        let cells = [
            csv_word(&workload.name),
            workload.version.to_string(),
            workload.n.to_string(),
            csv_word(&workload.isa),
            row.threads.to_string(),
            csv_optional(row.cpu),
            csv_optional(row.at_seconds),
            row.runs.to_string(),
            row.median_seconds.to_string(),
            row.spread.to_string(),
            row.solutions_per_second.to_string(),
            row.speedup.to_string(),
            row.efficiency.to_string(),
            row.cpu_over_wall.to_string(),
            csv_word(&report.program.version),
            csv_text(&report.program.compiler),
            csv_text(&report.machine.model),
            csv_optional((report.mode != Mode::Scaling).then_some(row.speedup)),
            csv_optional(row.clock_mhz),
            csv_optional(row.temperature_celsius),
            csv_optional(row.slow),
            report.fault_of(row).map_or(0, |fault| fault.wrong_runs).to_string(),
            report.interrupted.to_string(),
            csv_optional(score.single.map(|speed| speed.median)),
            csv_optional(score.multi.map(|speed| speed.median)),
        ];
        text += &(cells.join(",") + "\n");
    }
    text
}
