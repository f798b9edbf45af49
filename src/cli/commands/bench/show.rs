//! `bench --show`.

use super::outputs::Outputs;
use crate::cli::render::bench::{ranking, remarks};
use crate::cli::render::plot;
use crate::cli::{Exit, console, signals::Deferral};
use crate::measure::ranking::{Contestant, rank};
use crate::measure::report::Report;
use anyhow::{Result, ensure};
use std::path::PathBuf;

/// One result is shown as `bench` showed it, and several side by side.
pub fn run(paths: &[PathBuf], outputs: &Outputs) -> Result<Exit> {
    if let [path] = paths {
        return Ok(super::present(
            &Report::load(path)?,
            outputs,
            &Deferral::new(),
        ));
    }
    ensure!(
        !outputs.format.is_for_a_tracker(),
        "a tracker's format takes one result at a time"
    );
    let load = |path: &PathBuf| Ok((path.display().to_string(), Report::load(path)?));
    let entries = rank(paths.iter().map(load).collect::<Result<_>>()?)?;

    let verdict = super::verdict(&Vec::from_iter(entries.iter().map(|entry| &entry.report)));
    let render = |format| ranking::render(&entries, format);
    let chart = || plot::of_ranking(&entries);
    let exit = outputs.write(
        verdict,
        &Deferral::new(),
        render,
        chart,
        &remarks::of_ranking(&entries),
    );
    for Contestant { name, report, .. } in &entries {
        report
            .errors()
            .iter()
            .for_each(|error| console::error(format!("{name}: {error}")));
        report
            .warnings
            .iter()
            .for_each(|warning| console::warning(format!("{name}: {warning}")));
    }
    Ok(exit)
}
