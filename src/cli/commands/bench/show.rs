//! `bench --show`.

use super::outputs::Outputs;
use crate::cli::render::bench::{ranking, remarks};
use crate::cli::render::plot;
use crate::cli::{Exit, console, signals::Deferral};
use crate::measure::{ranking::rank, report::Report};
use anyhow::{Result, ensure};
use std::path::PathBuf;

/// One result is shown as `bench` showed it, and several side by side.
pub fn run(paths: &[PathBuf], outputs: &Outputs) -> Result<Exit> {
    if let [path] = paths {
        return Ok(super::present(&Report::load(path)?, outputs, &Deferral::new()));
    }
    ensure!(!outputs.format.is_for_a_tracker(), "a tracker's format takes one result at a time");
    let load = |path: &PathBuf| Ok((path.display().to_string(), Report::load(path)?));
    let entries = rank(paths.iter().map(load).collect::<Result<_>>()?)?;

    let exit = outputs.write(
        super::verdict(entries.iter().map(|entry| &entry.report)),
        &Deferral::new(),
        |format| ranking::render(&entries, format),
        || plot::of_ranking(&entries),
        &remarks::of_ranking(&entries),
    );
    for entry in &entries {
        entry
            .report
            .errors()
            .iter()
            .for_each(|error| console::error(format_args!("{}: {error}", entry.name)));
        entry
            .report
            .warnings
            .iter()
            .for_each(|warning| console::warning(format_args!("{}: {warning}", entry.name)));
    }
    Ok(exit)
}
