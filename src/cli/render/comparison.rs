//! The outcome of `compare` or `gate`: for a terminal, a pull request or a program.

use super::numbers::{duration, grouped};
use super::table::{Table, markdown_text};
use crate::cli::console::one_line;
use crate::measure::compare::{ComparedRow, Comparison, Runs};
use crate::measure::statistics::{SpeedVerdict, median};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Markdown,
    Json,
}

pub fn render(comparison: &Comparison, format: Format) -> String {
    let Comparison {
        subject,
        old,
        new,
        failure,
        rows,
        notes,
        advice,
        ..
    } = comparison;
    let conclusion = conclusion(comparison);
    let mut table = Table::new(&["", "old", "new", "change", "95% interval", "verdict"]);
    rows.iter().for_each(|row| table.add(cells(row)));
    let remarks = failure.iter().chain(notes);
    let [quoted_subject, quoted_new, quoted_old] =
        [subject, new, old].map(|text| markdown_text(text));
    let (opening, table, remarks, closing): (_, _, String, _) = match format {
        Format::Json => return format!("{:#}\n", serde_json::json!(comparison)),
        Format::Table => (
            one_line(&format!("{subject}: {old} -> {new}")),
            table.text(),
            remarks.map(|remark| one_line(remark) + "\n").collect(),
            conclusion + "\n",
        ),
        Format::Markdown => (
            format!("### {conclusion}\n\n{quoted_subject}: {quoted_new} against {quoted_old}"),
            table.markdown(),
            remarks
                .map(|remark| format!("- {}\n", markdown_text(remark)))
                .collect(),
            // On a terminal this is a warning, which the reader of a job summary would not see.
            advice
                .as_ref()
                .map_or(String::new(), |advice| format!("To decide it, {advice}.\n")),
        ),
    };
    let parts = [
        opening + "\n",
        if rows.is_empty() {
            String::new()
        } else {
            table
        },
        remarks,
        closing,
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn conclusion(comparison: &Comparison) -> String {
    let threshold = comparison.threshold_percent;
    let is_counted = comparison
        .rows
        .iter()
        .any(|row| matches!(row.runs, Runs::Counted { .. }));
    let (slower, faster) = if is_counted {
        ("more instructions", "fewer instructions")
    } else {
        ("slower", "faster")
    };
    let over = if is_counted { "over" } else { "more than" };
    let do_all_rows_pass = comparison
        .rows
        .iter()
        .all(|row| row.verdict == SpeedVerdict::Pass);
    if let Some(doubt) = &comparison.doubt {
        return format!("Undecided: {doubt}");
    }
    match comparison.verdict {
        _ if comparison.failure.is_some() => {
            format!("Failure: the new {} went wrong", comparison.kind)
        }
        SpeedVerdict::Pass if comparison.is_speed_up() => {
            format!("Pass: a speed-up, {over} {threshold}% {faster}")
        }
        SpeedVerdict::Pass => format!("Pass: not {over} {threshold}% {slower}"),
        SpeedVerdict::Undecided if do_all_rows_pass => {
            "Undecided: the new result lacks rows".to_owned()
        }
        SpeedVerdict::Undecided => {
            format!(
                "Undecided: too few or too noisy runs to rule out {threshold}% {slower}, or a \
                 change too near that"
            )
        }
        SpeedVerdict::Regression => format!("Regression: {over} {threshold}% {slower}"),
    }
}

fn cells(row: &ComparedRow) -> [String; 6] {
    let ([old, new], decimals) = match &row.runs {
        Runs::Timed {
            old_seconds,
            new_seconds,
        } => (
            [old_seconds, new_seconds].map(|seconds| duration(median(seconds))),
            1,
        ),
        Runs::Counted {
            old_instructions,
            new_instructions,
        } => {
            let typical = |counts: &Vec<u64>| {
                grouped(
                    median(&counts.iter().map(|&count| count as f64).collect::<Vec<_>>()).round(),
                )
            };
            ([old_instructions, new_instructions].map(typical), 2)
        }
    };
    let percent = |percent: f64| format!("{percent:+.decimals$}%");
    let interval = row
        .change
        .interval
        .map_or("too few runs".to_owned(), |ends| {
            ends.map(percent).join(" to ")
        });
    let verdict = format!("{:?}", row.verdict).to_lowercase();
    [
        row.name.clone(),
        old,
        new,
        percent(row.change.percent),
        interval,
        verdict,
    ]
}
