//! Benchmark results for people, and in the formats that other tools import.

mod csv;
pub mod ranking;
pub mod remarks;
mod rows;
mod trackers;

pub use rows::note;

use super::machine::details;
use super::numbers::{bytes, significant};
use super::table::{markdown_list, markdown_text};
use crate::cli::console::one_line;
use crate::measure::report::Report;
use crate::measure::score::Score;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    /// Everything, for `compare` and --show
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

impl Format {
    pub fn is_for_a_tracker(self) -> bool {
        matches!(self, Format::Github | Format::Bencher | Format::BencherV0)
    }
}

pub fn render(report: &Report, format: Format) -> String {
    match format {
        Format::Table => text(report),
        Format::Markdown => markdown(report),
        Format::Csv => csv::render(report),
        Format::Json => format!("{:#}\n", json(report)),
        Format::Github => format!("{:#}\n", trackers::github(report)),
        Format::Bencher => format!("{:#}\n", trackers::bencher(report)),
        Format::BencherV0 => format!("{:#}\n", trackers::bencher_v0(report)),
    }
}

fn json(report: &Report) -> Value {
    let mut fields = json!(report);
    fields["score"] = json!(Score::of(report));
    fields
}

fn text(report: &Report) -> String {
    let heading = one_line(&heading(report));
    let machine = one_line(&report.machine.to_string());
    let mut text = format!("{heading}\n{machine}\n\n{}\n", rows::table(report).text());
    text.extend(
        headline(report)
            .iter()
            .chain(&circumstances(report))
            .map(|line| one_line(line) + "\n"),
    );
    text
}

fn markdown(report: &Report) -> String {
    let heading = markdown_text(&heading(report));
    let machine = markdown_text(&report.machine.to_string());
    let mut text = format!(
        "{heading}\n\n{machine}\n\n{}",
        rows::table(report).markdown()
    );
    if let Some(headline) = headline(report) {
        text += &format!("\n**{headline}**\n");
    }
    text + &markdown_list(&remarks::of_report(report)) + &markdown_list(&circumstances(report))
}

fn heading(report: &Report) -> String {
    let program = &report.program;
    let isa = report.isas();
    format!(
        "{} on {isa}; queencount {}, {}",
        report.title(),
        program.version,
        program.compiler
    )
}

/// The scores that it has, if any.
pub fn headline(report: &Report) -> Option<String> {
    let Score {
        unit,
        single,
        multi,
        first,
        sustained,
    } = Score::of(report);
    let mut parts = Vec::new();
    parts.extend(single.map(|speed| format!("{} single-core", significant(speed.median))));
    parts.extend(multi.map(|speed| format!("{} all-core", significant(speed.median))));
    if let Some((first, sustained)) = first.zip(sustained) {
        let share = 100.0 * sustained.median / first.median;
        let [sustained, first] = [sustained.median, first.median].map(significant);
        parts.push(format!(
            "{sustained} sustained, {share:.0}% of the {first} at first"
        ));
    }
    (!parts.is_empty()).then(|| format!("Score: {} ({unit})", parts.join(", ")))
}

fn circumstances(report: &Report) -> Vec<String> {
    let mut lines: Vec<_> = details(&report.machine)
        .iter()
        .map(|(what, text)| format!("{what}: {text}"))
        .collect();
    lines.extend(
        report
            .peak_memory_bytes
            .map(|peak| format!("peak memory: {}", bytes(peak))),
    );
    lines
}
