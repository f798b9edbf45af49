//! One result for a spreadsheet. New columns go at the end, as scripts may count on the order.

use crate::cli::render::table::{csv, csv_optional, csv_text};
use crate::measure::report::{Mode, Report, Row};
use crate::measure::score::Score;

const HEADER: &str = "workload,workload_version,n,isa,threads,cpu,at_seconds,runs,median_seconds,spread,\
    solutions_per_second,speedup,efficiency,cpu_over_wall,version,compiler,machine,\
    of_fastest,clock_mhz,temperature_celsius,slow,wrong_runs,interrupted,score_single,score_multi,gain,score_first";

pub fn render(report: &Report) -> String {
    let workload = &report.workload;
    let score = Score::of(report);
    let cells = |row: &Row| {
        [
            csv_text(&workload.name),
            workload.version.to_string(),
            workload.n.to_string(),
            csv_text(report.isa_of(row.slot)),
            row.slot.threads.to_string(),
            csv_optional(row.slot.cpu),
            csv_optional(row.at_seconds),
            row.runs.to_string(),
            row.median_seconds.to_string(),
            row.spread.to_string(),
            row.solutions_per_second.to_string(),
            row.speedup.to_string(),
            row.efficiency.to_string(),
            row.cpu_over_wall.to_string(),
            csv_text(&report.program.version),
            csv_text(&report.program.compiler),
            csv_text(&report.machine.model),
            csv_optional((report.mode != Mode::Scaling).then_some(row.speedup)),
            csv_optional(row.clock_mhz),
            csv_optional(row.temperature_celsius),
            csv_optional(row.slow),
            report
                .fault_of(row)
                .map_or(0, |fault| fault.wrong_runs)
                .to_string(),
            report.interrupted.to_string(),
            csv_optional(score.single.map(|speed| speed.median)),
            csv_optional(score.multi.map(|speed| speed.median)),
            csv_optional(row.gain),
            csv_optional(score.first.map(|speed| speed.median)),
        ]
    };
    csv(HEADER, report.results.iter().map(cells))
}
