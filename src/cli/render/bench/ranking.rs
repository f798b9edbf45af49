//! Several results side by side.

use super::{Format, note, remarks};
use crate::cli::console::one_line;
use crate::cli::render::numbers::significant;
use crate::cli::render::table::{
    Table, csv, csv_optional, csv_text, markdown_cell, markdown_list, markdown_text,
};
use crate::measure::ranking::Contestant;
use crate::measure::score::{Speed, scored_series, unit_and_amount};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Trackers take one result at a time, so their formats are JSON here.
pub fn render(entries: &[Contestant], format: Format) -> String {
    match format {
        Format::Table => {
            let scores = scores(entries, one_line).text();
            let rows = rows(entries).text();
            format!("{}\n\n{scores}\n{rows}", one_line(&heading(entries)))
        }
        Format::Markdown => {
            let scores = scores(entries, markdown_cell).markdown();
            let rows = rows(entries).markdown();
            let remarks = markdown_list(&remarks::of_ranking(entries));
            format!(
                "{}\n\n{scores}\n{rows}{remarks}",
                markdown_text(&heading(entries))
            )
        }
        Format::Csv => spreadsheet(entries),
        Format::Json | Format::Github | Format::Bencher | Format::BencherV0 => {
            format!("{:#}\n", entries.iter().map(json).collect::<Value>())
        }
    }
}

pub fn heading(entries: &[Contestant]) -> String {
    format!(
        "{}, in {}",
        entries[0].report.title(),
        entries[0].score.unit
    )
}

/// A row for each result. `quote` keeps the files' text from being markup.
fn scores(entries: &[Contestant], quote: fn(&str) -> String) -> Table {
    let header = [
        "result",
        "single-core",
        "of best",
        "all-core",
        "of best",
        "CPUs",
        "mode",
        "isa",
        "machine",
        "file",
    ];
    let mut table = Table::new(&header).with_words_from(6);
    let best = |pick: fn(&Contestant) -> Option<Speed>| {
        entries
            .iter()
            .filter_map(pick)
            .map(|speed| speed.median)
            .fold(0.0, f64::max)
    };
    let best_single = best(|entry| entry.score.single);
    let best_multi = best(|entry| entry.score.multi);
    let cells = |speed: Option<Speed>, best: f64| match speed {
        Some(Speed { median, .. }) => [
            significant(median),
            format!("{:.0}%", 100.0 * median / best),
        ],
        None => ["-".to_owned(), "-".to_owned()],
    };
    for (
        rank,
        Contestant {
            name,
            report,
            score,
        },
    ) in (1..).zip(entries)
    {
        let mut row = vec![format!("{rank}")];
        row.extend(cells(score.single, best_single));
        row.extend(cells(score.multi, best_multi));
        row.extend([
            report.machine.usable_threads.to_string(),
            report.mode.name().to_owned(),
        ]);
        row.extend([&report.workload.isa, &report.machine.model, name].map(|text| quote(text)));
        table.add(row);
    }
    let notes: Vec<_> = entries
        .iter()
        .map(|entry| remarks::in_short(&entry.report))
        .collect();
    if notes.iter().any(Option::is_some) {
        table.add_column("note", notes.into_iter().map(Option::unwrap_or_default));
    }
    table
}

/// A column for each result, and a row for each thread count or CPU.
fn rows(entries: &[Contestant]) -> Table {
    let mut by_slot = BTreeMap::new();
    for (column, Contestant { report, .. }) in entries.iter().enumerate() {
        let (_, amount) = unit_and_amount(report);
        for (slot, seconds) in scored_series(report) {
            let cells = by_slot
                .entry((slot.cpu, slot))
                .or_insert_with(|| vec!["-".to_owned(); entries.len()]);
            cells[column] = significant(Speed::of(amount, &seconds).median);
        }
        for row in &report.results {
            if let (Some(note), Some(cells)) = (
                note(report, row),
                by_slot.get_mut(&(row.slot.cpu, row.slot)),
            ) {
                cells[column].insert_str(0, &format!("{note} "));
            }
        }
    }
    let ranks: Vec<_> = (1..=entries.len())
        .map(|rank| format!("result {rank}"))
        .collect();
    let mut table = Table::new(
        &["on"]
            .into_iter()
            .chain(ranks.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    );
    for ((_, slot), cells) in by_slot {
        table.add([slot.to_string()].into_iter().chain(cells));
    }
    table
}

fn spreadsheet(entries: &[Contestant]) -> String {
    const HEADER: &str = "file,workload,workload_version,n,isa,mode,usable_threads,score_single,score_multi,unit,\
                    interrupted,machine,warnings";
    let cells = |Contestant {
                     name,
                     report,
                     score,
                 }: &Contestant| {
        [
            csv_text(name),
            csv_text(&report.workload.name),
            report.workload.version.to_string(),
            report.workload.n.to_string(),
            csv_text(&report.workload.isa),
            report.mode.name().to_owned(),
            report.machine.usable_threads.to_string(),
            csv_optional(score.single.map(|speed| speed.median)),
            csv_optional(score.multi.map(|speed| speed.median)),
            score.unit.to_owned(),
            report.interrupted.to_string(),
            csv_text(&report.machine.model),
            csv_text(&remarks::of_report(report).join(". ")),
        ]
    };
    csv(HEADER, entries.iter().map(cells))
}

fn json(entry: &Contestant) -> Value {
    let mut fields = super::json(&entry.report);
    fields["file"] = json!(entry.name);
    fields
}
