//! `bench`.

mod outputs;
mod show;

use crate::cli::options::{self, GlobalOptions};
use crate::cli::render::bench::{remarks, render};
use crate::cli::render::{numbers::significant, plot};
use crate::cli::signals::{CONTINUATIONS, Deferral};
use crate::cli::{Exit, console, progress::Meter};
use crate::measure::bench::{Bench, Pulse};
use crate::measure::machine::{Machine, Sensors};
use crate::measure::report::{Report, Slot};
use crate::measure::workload::{Task, Wishes, Workload};
use anyhow::{Result, ensure};
use outputs::{OutputOptions, Outputs};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// What to time
    #[arg(long, value_enum, default_value = "simd")]
    workload: Workload,

    /// The board size [default: 17 for simd, 14 for scalar, 18 for default]
    #[arg(long, value_parser = options::whole_number(4..=32), allow_negative_numbers = true)]
    n: Option<usize>,

    /// Timed runs of each row [default: as many as fit in about ten seconds]
    #[arg(
        long,
        value_name = "R",
        value_parser = options::whole_number(1..=500),
        allow_negative_numbers = true
    )]
    runs: Option<usize>,

    /// Time one thread pinned to each allowed CPU, and name any that is slow or wrong
    #[arg(long)]
    per_core: bool,

    /// Soak the machine for this long, as in 10m; with --per-core, every CPU at once
    #[arg(long, value_name = "TIME", value_parser = options::duration, conflicts_with = "runs")]
    duration: Option<Duration>,

    /// Cap the memory of --workload default, as in 512MB or 4GiB [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = options::size)]
    memory: Option<u64>,

    /// Run nothing, and show these saved results side by side
    #[arg(long, value_name = "FILE.json", num_args = 1..)]
    #[arg(conflicts_with_all = ["workload", "n", "runs", "per_core", "duration", "memory"])]
    show: Vec<PathBuf>,

    #[command(flatten)]
    outputs: OutputOptions,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let outputs = args.outputs.check(&args.show)?;
    if !args.show.is_empty() {
        ensure!(
            global.thread_list().is_empty(),
            "--show runs nothing, so it takes no --threads"
        );
        return show::run(&args.show, &outputs);
    }
    let machine = Machine::describe();
    let slots = args.slots(global, &machine)?;
    let task = args.task(global, &machine, &slots)?;

    let deferral = Deferral::new();
    let bench = Bench {
        task,
        machine,
        sensors: Sensors::find(),
        interrupt: deferral.flag().clone(),
        continuations: &CONTINUATIONS,
    };
    let report = match args.duration {
        Some(duration) => {
            let meter = Meter::new("soaking").starting_early();
            bench.soak(&slots, duration, |pulse| {
                show_pulse(&meter, duration, &pulse)
            })?
        }
        None => {
            let meter = Meter::new("timing");
            bench.sweep(&slots, args.runs, |done| meter.update(done))?
        }
    };
    let Some(report) = report else {
        console::note("interrupted before any run was timed, so nothing is written");
        return Ok(Exit::Unfinished);
    };
    Ok(present(&report, &outputs, &deferral))
}

/// Done only if every row was measured, and every count checked and right.
fn verdict(reports: &[&Report]) -> Exit {
    if reports.iter().any(|report| !report.faults.is_empty()) {
        Exit::CheckFailed
    } else if reports.iter().any(|report| report.unchecked) {
        Exit::Unfinished
    } else {
        Exit::Done
    }
}

fn present(report: &Report, outputs: &Outputs, deferral: &Deferral) -> Exit {
    let chart = || plot::of_report(report);
    let remarks = remarks::of_report(report);
    let exit = outputs.write(
        verdict(&[report]),
        deferral,
        |format| render(report, format),
        chart,
        &remarks,
    );
    report.warnings.iter().for_each(console::warning);
    report.errors().iter().for_each(console::error);
    exit
}

fn show_pulse(meter: &Meter, duration: Duration, pulse: &Pulse) {
    let speed = pulse
        .solutions_per_second
        .map(|speed| format!("{} solutions/s", significant(speed)));
    let mut details = Vec::from_iter(pulse.has_fault.then(|| "A COUNT WAS WRONG".to_owned()));
    details.push(speed.unwrap_or("no run is finished yet".into()));
    let done = 1.0
        - pulse
            .remaining
            .unwrap_or_default()
            .div_duration_f64(duration);
    meter.show(done, pulse.remaining, &details);
}

impl Args {
    fn slots(&self, global: &GlobalOptions, machine: &Machine) -> Result<Vec<Slot>> {
        let mut counts = global.thread_list();
        let isas = global.isa_list()?;
        let has_several = isas.len() > 1;
        ensure!(
            !has_several
                || !(self.per_core || self.duration.is_some() || self.workload == Workload::Scalar),
            "several instruction sets cannot go with --per-core, --duration or --workload scalar"
        );
        if self.per_core {
            ensure!(
                counts.iter().all(|&threads| threads == 1),
                "--per-core puts one thread on each CPU, so it takes no --threads; choose the \
                 CPUs with taskset"
            );
            let pinned = |&cpu| Slot {
                isa: None,
                threads: 1,
                cpu: Some(cpu),
            };
            return Ok(machine.affinity.iter().map(pinned).collect());
        }
        if self.duration.is_some() {
            ensure!(
                counts.len() <= 1,
                "a soak runs on one number of --threads, not a list"
            );
            counts = vec![global.thread_count()?];
        } else if counts.is_empty() {
            let most = global.thread_count()?;
            let doublings = if has_several { 0 } else { most.ilog2() };
            counts = (0..=doublings)
                .map(|power| 1 << power)
                .chain([most])
                .collect();
        }
        counts.sort_unstable();
        counts.dedup();
        let isas = if has_several {
            isas.into_iter().map(Some).collect()
        } else {
            vec![None]
        };
        let on = |isa| {
            counts.iter().map(move |&threads| Slot {
                isa,
                threads,
                cpu: None,
            })
        };
        Ok(isas.into_iter().flat_map(on).collect())
    }

    fn task(&self, global: &GlobalOptions, machine: &Machine, slots: &[Slot]) -> Result<Task> {
        let is_of_use = self.memory.is_none() || self.workload == Workload::Default;
        ensure!(
            is_of_use,
            "--memory needs --workload default; the others hold no lists"
        );
        let most_threads = slots.iter().map(|slot| slot.threads).max().unwrap_or(1);
        let runs_at_once = if self.duration.is_some() {
            slots.len().max(1)
        } else {
            1
        };
        // Settled now, so that all runs do the same work.
        let memory = self.memory.or_else(queencount::run::available_memory);
        Ok(Task::new(Wishes {
            workload: self.workload,
            n: self.n,
            isa: global
                .isa_list()?
                .first()
                .copied()
                .unwrap_or_else(queencount::Isa::best),
            soak: self.duration,
            threads: most_threads.min(machine.usable_threads),
            memory: memory.map(|bytes| bytes / runs_at_once as u64),
        })?)
    }
}
