//! The table of one result.

use super::remarks::those_that_apply;
use crate::cli::render::numbers::{duration, significant};
use crate::cli::render::table::Table;
use crate::measure::machine::CoreKind;
use crate::measure::report::{Mode, Report, Row};
use crate::measure::score::unit_and_amount;

pub fn table(report: &Report) -> Table {
    let percent = |share: f64| Some(format!("{:.0}%", 100.0 * share));
    let mut table = Table::with_rows(report.results.len());
    // A column with nothing to say is left out.
    let mut add = |title, cell: &dyn Fn(&Row) -> Option<String>| {
        let cells: Vec<_> = report.results.iter().map(cell).collect();
        if cells.iter().any(Option::is_some) {
            table.add_column(title, cells.into_iter().map(Option::unwrap_or_default));
        }
    };
    let first = match report.mode {
        Mode::Scaling => "threads",
        Mode::PerCore | Mode::PerCoreSoak => "cpu",
        Mode::Soak => "time",
    };
    add("isa", &|row| row.slot.isa.map(|isa| isa.to_string()));
    let place = |row: &Row| row.slot.cpu.unwrap_or(row.slot.threads).to_string();
    add(first, &|row| {
        Some(row.at_seconds.map_or_else(|| place(row), duration))
    });
    add("median", &|row| Some(duration(row.median_seconds)));
    add("spread", &|row| {
        Some(
            row.measured_spread()
                .map_or("-".into(), |part| format!("{:.1}%", 100.0 * part)),
        )
    });
    add("solutions/s", &|row| {
        Some(significant(row.solutions_per_second))
    });
    if report.mode == Mode::Scaling {
        add("speed-up", &|row| Some(format!("{:.2}", row.speedup)));
        add("efficiency", &|row| percent(row.efficiency));
    } else {
        add("of fastest", &|row| percent(row.speedup));
    }
    add("cpu/wall", &|row| Some(format!("{:.2}", row.cpu_over_wall)));
    let (_, amount) = unit_and_amount(report);
    add("score", &|row| {
        report
            .faults
            .is_empty()
            .then(|| significant(amount / row.median_seconds))
    });
    add("gain", &|row| row.gain.map(|gain| format!("{gain:.2}")));
    add("runs", &|row| {
        (report.mode == Mode::PerCoreSoak).then(|| row.runs.to_string())
    });
    add("MHz", &|row| row.clock_mhz.map(|mhz| format!("{mhz:.0}")));
    add("°C", &|row| {
        row.temperature_celsius
            .map(|celsius| format!("{celsius:.0}"))
    });
    add("note", &|row| note(report, row));
    table
}

/// What sets a CPU apart.
pub fn note(report: &Report, row: &Row) -> Option<String> {
    let is_efficient = report
        .machine
        .cpu(row.slot.cpu?)
        .is_some_and(|cpu| cpu.kind == Some(CoreKind::Efficiency));
    let is_wrong = report.fault_of(row).is_some();
    let is_slow = row.slow == Some(true);
    those_that_apply([
        (is_wrong, "WRONG"),
        (is_slow, "SLOW"),
        (is_efficient, "efficiency core"),
    ])
}
