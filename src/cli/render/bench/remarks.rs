//! The errors and warnings of results, as they appear below tables and plots.

use crate::measure::{ranking::Contestant, report::Report};
use std::collections::HashMap;

pub fn of_report(report: &Report) -> Vec<String> {
    let errors = report.errors().into_iter().map(|error| format!("error: {error}"));
    errors.chain(report.warnings.iter().map(|warning| format!("warning: {warning}"))).collect()
}

/// Each remark once, after the names of all results that have it.
pub fn of_ranking(entries: &[Contestant]) -> Vec<String> {
    let (mut in_order, mut names_by_remark) = (Vec::new(), HashMap::<String, Vec<&str>>::new());
    for entry in entries {
        for remark in of_report(&entry.report) {
            let names = names_by_remark.entry(remark.clone()).or_default();
            if names.is_empty() {
                in_order.push(remark);
            }
            names.push(&entry.name);
        }
    }
    in_order.iter().map(|remark| format!("{}: {remark}", names_by_remark[remark].join(", "))).collect()
}

/// What a reader must see next to a result's scores.
pub fn in_short(report: &Report) -> Option<String> {
    let mut words = Vec::new();
    if !report.faults.is_empty() {
        words.push("WRONG");
    }
    if report.results.iter().any(|row| row.slow == Some(true)) {
        words.push("SLOW CPU");
    }
    if report.interrupted {
        words.push("interrupted");
    }
    (!words.is_empty()).then(|| words.join(", "))
}
