//! The errors and warnings of results, as they appear below tables and plots.

use crate::measure::{ranking::Entry, report::Report};

pub fn of_report(report: &Report) -> Vec<String> {
    let errors = report.errors().into_iter().map(|error| format!("error: {error}"));
    errors.chain(report.warnings.iter().map(|warning| format!("warning: {warning}"))).collect()
}

pub fn of_ranking(entries: &[Entry]) -> Vec<String> {
    let mut remarks = Vec::new();
    for entry in entries {
        remarks.extend(of_report(&entry.report).iter().map(|remark| format!("{}: {remark}", entry.name)));
    }
    remarks
}
