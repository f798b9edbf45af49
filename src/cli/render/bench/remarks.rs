//! The errors and warnings of results, as they appear below tables and plots.

use crate::measure::{ranking::Contestant, report::Report};
use std::iter::repeat;

pub fn of_report(report: &Report) -> Vec<String> {
    let errors = report
        .errors()
        .into_iter()
        .map(|error| format!("error: {error}"));
    errors
        .chain(
            report
                .warnings
                .iter()
                .map(|warning| format!("warning: {warning}")),
        )
        .collect()
}

/// Each remark once, after the names of all results that have it.
pub fn of_ranking(entries: &[Contestant]) -> Vec<String> {
    let mut all = Vec::<(String, Vec<&str>)>::new();
    for (name, remark) in entries
        .iter()
        .flat_map(|entry| repeat(&entry.name).zip(of_report(&entry.report)))
    {
        match all.iter_mut().find(|(known, _)| *known == remark) {
            Some((_, names)) => names.push(name),
            None => all.push((remark, vec![name])),
        }
    }
    all.iter()
        .map(|(remark, names)| format!("{}: {remark}", names.join(", ")))
        .collect()
}

/// What a reader must see next to a result's scores.
pub fn in_short(report: &Report) -> Option<String> {
    let has_slow_cpu = report.results.iter().any(|row| row.slow == Some(true));
    those_that_apply([
        (!report.faults.is_empty(), "WRONG"),
        (has_slow_cpu, "SLOW CPU"),
        (report.interrupted, "interrupted"),
    ])
}

pub(super) fn those_that_apply(words: [(bool, &str); 3]) -> Option<String> {
    let words: Vec<_> = words
        .into_iter()
        .filter_map(|(applies, word)| applies.then_some(word))
        .collect();
    (!words.is_empty()).then(|| words.join(", "))
}
