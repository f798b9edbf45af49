//! An estimate, and the jobs that it calls for.

use super::commands::count_options;
use super::numbers::{bytes, counted, duration, grouped};
use queencount::record::Sizing;
use queencount::run::{Estimate, Interval};
use queencount::{Board, Isa};
use serde_json::{Value, json};
use std::time::Duration;

pub struct Projection<'a> {
    pub board: &'a Board,
    pub estimate: Estimate,
    pub isa: Isa,
    pub seed: u64,
    /// As asked for.
    pub threads: usize,
    /// How many of them this machine can keep busy.
    pub busy_threads: usize,
    pub jobs: Option<Jobs>,
}

pub struct Jobs {
    pub time: Duration,
    /// The user's cap.
    pub memory_limit: Option<u64>,
    pub sizing: Sizing,
}

/// What goes before the number of units, if a sample was of parts of them.
pub fn parts_of(estimate: &Estimate) -> String {
    if estimate.population == estimate.units {
        String::new()
    } else {
        format!("the {} parts of ", grouped(estimate.population))
    }
}

fn ends(interval: Interval) -> [f64; 3] {
    [interval.value, interval.low, interval.high]
}

impl Projection<'_> {
    pub fn json(&self) -> Value {
        let Projection { estimate, threads, .. } = self;
        let whole =
            |count: f64| estimate.exact.map_or_else(|| format!("{count:.0}"), |exact| exact.to_string());
        let ([count, low, high], [core, core_low, core_high]) =
            (ends(estimate.count).map(whole), ends(estimate.core_seconds));
        let mut object = json!({
            "n": self.board.n(), "count": count, "count_low": low, "count_high": high,
            "core_seconds": core, "core_seconds_low": core_low, "core_seconds_high": core_high,
            "seconds": core / self.busy_threads as f64, "threads": threads, "engine": estimate.engine.name(), "plan": estimate.plan, "isa": self.isa.name(),
            "sampled": estimate.sampled.to_string(), "units": estimate.units.to_string(),
            "exact": estimate.exact.is_some(), "reliable": estimate.reliable, "seed": self.seed.to_string(),
        });
        if let Some(jobs @ Jobs { sizing, .. }) = &self.jobs {
            object["shards"] = sizing.shards.into();
            object["shard_seconds"] = sizing.shard_time.as_secs_f64().into();
            object["jobs"] = sizing.jobs.into();
            object["job_seconds"] = sizing.job_time.as_secs_f64().into();
            object["memory_bytes"] = sizing.memory.into();
            object["pieces"] = sizing.pieces.into();
            object["audit_core_seconds"] = sizing.audit_time.as_secs_f64().into();
            object["command"] = self.command(jobs).into();
            object["slurm_command"] = self.slurm_command(jobs).into();
        }
        object
    }

    pub fn text(&self) -> String {
        let Projection { estimate, isa, seed, busy_threads, .. } = self;
        let range = |[value, low, high]: [String; 3]| match estimate.exact {
            Some(_) => value,
            None => format!("about {value} (95%: {low} to {high})"),
        };
        let count =
            |count: f64| estimate.exact.map_or_else(|| format!("{count:.3e}"), |exact| exact.to_string());
        let time = |threads: usize| {
            range(ends(estimate.core_seconds).map(|seconds| duration(seconds / threads as f64)))
        };
        let mut text = format!(
            "solutions  {}\ncore time  {}\ntime here  {} on {}\nsample     {} of {}{} units, {} with plan {} on {isa}, seed {seed}\n",
            range(ends(estimate.count).map(count)),
            time(1),
            time(*busy_threads),
            counted(*busy_threads as u64, "thread"),
            grouped(estimate.sampled),
            parts_of(estimate),
            grouped(estimate.units),
            estimate.engine,
            estimate.plan,
        );
        if let Some(jobs) = &self.jobs {
            text += &self.jobs_text(jobs);
        }
        text
    }

    fn jobs_text(&self, jobs: &Jobs) -> String {
        let Sizing { shards, shard_time, job_time, memory, pieces, audit_time, independent, .. } =
            jobs.sizing;
        let memory = memory.map_or("a few MB".to_owned(), |most| format!("up to {}", bytes(most)));
        format!(
            "shards     {shards}, of about {} each\njobs       {}, of about {} each on {}\nmemory     {memory} a job\naudit      about {} of core time for each of {} pieces, by {}\ncommand    {}\non Slurm   {}\n",
            duration(shard_time.as_secs_f64()),
            jobs.sizing.jobs,
            duration(job_time.as_secs_f64()),
            counted(self.threads as u64, "thread"),
            duration(audit_time.as_secs_f64()),
            grouped(pieces),
            if independent { "a second algorithm" } else { "the same algorithm" },
            self.command(jobs),
            self.slurm_command(jobs),
        )
    }

    fn options(&self, jobs: &Jobs) -> String {
        let memory = jobs.memory_limit.map_or(String::new(), |bytes| format!(" --memory {bytes}"));
        count_options(self.board, self.estimate.engine, self.estimate.plan) + &memory
    }

    /// For one machine, or for each of several that share the folder.
    fn command(&self, jobs: &Jobs) -> String {
        let n = self.board.n();
        format!("queencount count {n} {} --checkpoint q{n} --threads {}", self.options(jobs), self.threads)
    }

    fn slurm_command(&self, jobs: &Jobs) -> String {
        let (n, minutes) = (self.board.n(), (jobs.time.as_secs_f64() / 60.0).ceil());
        let memory =
            jobs.sizing.memory.map_or(String::new(), |bytes| format!(" --mem {}M", bytes.div_ceil(1 << 20)));
        format!(
            "scripts/slurm-count {n} q{n} --jobs {} --time {minutes} --cpus-per-task {}{memory} -- {}",
            jobs.sizing.jobs,
            self.threads,
            self.options(jobs)
        )
    }
}
