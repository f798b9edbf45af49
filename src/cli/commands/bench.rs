//! `bench`.

use crate::cli::options::{self, GlobalOptions};
use crate::cli::render::bench::{Format, render};
use crate::cli::render::plot;
use crate::cli::{Exit, console, output_file::OutputFile, progress::Meter};
use crate::measure::bench::{Bench, Slot};
use crate::measure::{machine::Machine, workload::Workload};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// What to time
    #[arg(long, value_enum, default_value = "simd")]
    workload: Workload,

    /// The board size [default: 17 for simd, 14 for scalar]
    #[arg(long, value_parser = options::whole_number(4..=27), allow_negative_numbers = true)]
    n: Option<usize>,

    /// Timed runs of each row [default: as many as fit in about ten seconds]
    #[arg(long, value_name = "R", value_parser = options::whole_number(1..=500), allow_negative_numbers = true)]
    runs: Option<usize>,

    /// Time one thread pinned to each allowed CPU
    #[arg(long)]
    per_core: bool,

    /// Soak the machine for this long, as in 10m, and show throughput over time
    #[arg(long, value_name = "TIME", value_parser = options::duration, conflicts_with_all = ["per_core", "runs"])]
    duration: Option<Duration>,

    /// How to write the result [default: table; with --output, by its extension, or json]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the result to this file, and show the table
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Draw the result as an SVG chart
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let n = args.n.unwrap_or(args.workload.default_n());
    let bench = Bench { workload: args.workload, n, isa: global.isa()?, machine: Machine::describe() };
    let slots = slots(args, global, &bench.machine)?;
    ensure!(args.plot.is_none() || args.plot != args.output, "--output and --plot name the same file");
    let is_picture = |path: &PathBuf| {
        path.extension().is_some_and(|extension| {
            ["png", "jpg", "jpeg", "pdf"].iter().any(|other| extension.eq_ignore_ascii_case(other))
        })
    };
    ensure!(!args.plot.as_ref().is_some_and(is_picture), "--plot draws only SVG; name a FILE.svg");
    let output = OutputFile::if_given(args.output.as_deref())?;
    let plot = OutputFile::if_given(args.plot.as_deref())?;

    let report = {
        let meter = Meter::new("timing");
        match args.duration {
            Some(duration) => bench.soak(slots[0], duration, bench.runner(), |done| meter.update(done)),
            None => bench.sweep(&slots, args.runs, bench.runner(), |done| meter.update(done)),
        }
    }?;
    // Each goes ahead even if another fails, so that a full disk does not lose the result.
    let format = args.format.unwrap_or_else(|| args.output.as_deref().map_or(Format::Table, format_of));
    let mut exit = Exit::Done;
    if let Some(file) = &output {
        exit = exit.after(file.replace(&render(&report, format)));
    }
    if let Some(file) = &plot {
        exit = exit.after(plot::chart(&report).and_then(|chart| file.replace(&chart)));
    }
    let shown = if output.is_some() { Format::Table } else { format };
    exit = exit.after(console::print(render(&report, shown)));
    report.warnings.iter().for_each(console::warning);
    Ok(exit)
}

fn slots(args: &Args, global: &GlobalOptions, machine: &Machine) -> Result<Vec<Slot>> {
    if args.per_core {
        ensure!(
            global.threads.iter().all(|&threads| threads == 1),
            "--per-core times one thread at a time, so it takes no --threads"
        );
        return Ok(machine.affinity.iter().map(|&cpu| Slot { threads: 1, cpu: Some(cpu) }).collect());
    }
    let mut counts = global.threads.clone();
    if args.duration.is_some() {
        ensure!(counts.len() <= 1, "a soak runs on one number of --threads, not a list");
        counts = vec![global.thread_count()?];
    } else if counts.is_empty() {
        let most = global.thread_count()?;
        counts = (0..=most.ilog2()).map(|power| 1 << power).chain([most]).collect();
    }
    counts.sort_unstable();
    counts.dedup();
    Ok(counts.into_iter().map(|threads| Slot { threads, cpu: None }).collect())
}

fn format_of(path: &Path) -> Format {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => Format::Csv,
        Some("md") => Format::Markdown,
        Some("txt") => Format::Table,
        _ => Format::Json,
    }
}
