//! The outcome of `compare` or `gate`: for a terminal, a pull request or a program.

use super::numbers::duration;
use super::table::{Table, markdown_text};
use crate::cli::console::one_line;
use crate::measure::compare::Comparison;
use crate::measure::statistics::Verdict;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Markdown,
    Json,
}

pub fn render(comparison: &Comparison, format: Format) -> String {
    let Comparison { subject, old, new, failure, rows, notes, threshold_percent: threshold, .. } = comparison;
    let conclusion = match comparison.verdict {
        _ if failure.is_some() => "Failure: the new binary went wrong".to_owned(),
        Verdict::Pass => format!("Pass: not more than {threshold}% slower"),
        Verdict::Undecided => format!("Undecided: too few or too noisy runs to rule out {threshold}% slower"),
        Verdict::Regression => format!("Regression: more than {threshold}% slower"),
    };
    let mut table = Table::new(&["", "old", "new", "change", "95% interval", "verdict"]);
    for row in rows {
        let [old, new] = row.medians().map(duration);
        let interval = row
            .change
            .interval
            .map_or("too few runs".to_owned(), |[low, high]| format!("{low:+.1}% to {high:+.1}%"));
        table.add([
            row.name.clone(),
            old,
            new,
            format!("{:+.1}%", row.change.percent),
            interval,
            format!("{:?}", row.verdict).to_lowercase(),
        ]);
    }
    let remarks = failure.iter().chain(notes);
    let (opening, table, remarks, closing): (_, _, String, _) = match format {
        Format::Json => return format!("{:#}\n", serde_json::json!(comparison)),
        Format::Table => (
            one_line(&format!("{subject}: {old} -> {new}")),
            table.text(),
            remarks.map(|remark| one_line(remark) + "\n").collect(),
            conclusion + "\n",
        ),
        Format::Markdown => (
            format!(
                "### {conclusion}\n\n{}: {} against {}",
                markdown_text(subject),
                markdown_text(new),
                markdown_text(old)
            ),
            table.markdown(),
            remarks.map(|remark| format!("- {}\n", markdown_text(remark))).collect(),
            String::new(),
        ),
    };
    let parts = [opening + "\n", if rows.is_empty() { String::new() } else { table }, remarks, closing];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}
