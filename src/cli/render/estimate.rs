//! An estimate, and the jobs that it calls for.

use super::commands::count_options;
use super::numbers::{bytes, counted, duration, grouped, ranges, time};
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
    let are_parts = estimate.population != estimate.units;
    if are_parts {
        format!("the {} parts of ", grouped(estimate.population))
    } else {
        String::new()
    }
}

fn ends(interval: Interval) -> [f64; 3] {
    [interval.value, interval.low, interval.high]
}

impl Projection<'_> {
    pub fn json(&self) -> Value {
        let Projection {
            estimate, threads, ..
        } = self;
        let whole = |count: f64| {
            estimate
                .exact
                .map_or_else(|| format!("{count:.0}"), |exact| exact.to_string())
        };
        let [count, low, high] = ends(estimate.count).map(whole);
        let [core, core_low, core_high] = ends(estimate.core_seconds);
        let mut object = json!({
            "n": self.board.n(), "count": count, "count_low": low, "count_high": high,
            "core_seconds": core, "core_seconds_low": core_low, "core_seconds_high": core_high,
            "seconds": core / self.busy_threads as f64,
            "threads": threads,
            "engine": estimate.engine.name(),
            "plan": estimate.plan,
            "isa": self.isa.name(),
            "sampled": estimate.sampled.to_string(), "units": estimate.units.to_string(),
            "exact": estimate.exact.is_some(),
            "reliable": estimate.reliable,
            "seed": self.seed.to_string(),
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
            object["job_commands"] = (1..=sizing.jobs)
                .map(|job| self.job_command(jobs, job))
                .collect();
            object["ssh_command"] = self.ssh_command(jobs).into();
            object["slurm_command"] = self.slurm_command(jobs).into();
        }
        object
    }

    pub fn text(&self) -> String {
        let Projection {
            estimate,
            isa,
            seed,
            busy_threads,
            ..
        } = self;
        let range = |[value, low, high]: [String; 3]| match estimate.exact {
            Some(_) => value,
            None => format!("about {value} (95%: {low} to {high})"),
        };
        let count = |count: f64| {
            estimate
                .exact
                .map_or_else(|| format!("{count:.3e}"), |exact| exact.to_string())
        };
        let on = |threads: usize| {
            range(ends(estimate.core_seconds).map(|all| duration(all / threads as f64)))
        };
        let count = range(ends(estimate.count).map(count));
        let core = on(1);
        let here = on(*busy_threads);
        let Estimate { engine, plan, .. } = estimate;
        let threads = counted(*busy_threads as u64, "thread");
        let sample = format!(
            "{} of {}{}",
            grouped(estimate.sampled),
            parts_of(estimate),
            grouped(estimate.units)
        );
        let jobs = self
            .jobs
            .as_ref()
            .map_or(String::new(), |jobs| self.jobs_text(jobs));
        format!(
            "solutions  {count}\ncore time  {core}\ntime here  {here} on {threads}\n\
             sample     {sample} units, {engine} with plan {plan} on {isa}, seed {seed}\n{jobs}"
        )
    }

    fn jobs_text(&self, jobs: &Jobs) -> String {
        let Sizing {
            shards,
            jobs: count,
            shard_time,
            job_time,
            audit_time,
            ..
        } = jobs.sizing;
        let [shard_time, job_time, audit_time] = [shard_time, job_time, audit_time].map(time);
        let memory = jobs.sizing.memory.map_or("a few MB".to_owned(), |most| {
            format!("up to {}", bytes(most))
        });
        let threads = counted(self.threads as u64, "thread");
        let pieces = grouped(jobs.sizing.pieces);
        let algorithm = if jobs.sizing.independent {
            "a second algorithm"
        } else {
            "the same algorithm"
        };
        let command = self.command(jobs);
        let each_job = self.job_lines(jobs);
        let ssh = self.ssh_command(jobs);
        let slurm = self.slurm_command(jobs);
        format!(
            "shards     {shards}, of about {shard_time} each\n\
             jobs       {count}, of about {job_time} each on {threads}\nmemory     {memory} a job\n\
             audit      about {audit_time} of core time for each of {pieces} pieces, \
             by {algorithm}\n\
             command    {command}\n{each_job}over ssh   {ssh}\non Slurm   {slurm}\n"
        )
    }

    fn options(&self, jobs: &Jobs) -> String {
        let memory = jobs
            .memory_limit
            .map_or(String::new(), |bytes| format!(" --memory {bytes}"));
        count_options(self.board, self.estimate.engine, self.estimate.plan) + &memory
    }

    /// For one machine, or for each of several that share the folder.
    fn command(&self, jobs: &Jobs) -> String {
        let n = self.board.n();
        format!(
            "queencount count {n} {} --checkpoint q{n} --threads {}",
            self.options(jobs),
            self.threads
        )
    }

    /// For the job with this number, from 1, on a machine that shares no folder.
    fn job_command(&self, jobs: &Jobs, job: u32) -> String {
        let shards = jobs.sizing.shards;
        let each = shards / jobs.sizing.jobs;
        let list = ranges(&Vec::from_iter((job - 1) * each + 1..=job * each));
        format!("{} --shard {list}/{shards}", self.command(jobs))
    }

    /// Of many jobs, the first two and the last show the pattern.
    fn job_lines(&self, jobs: &Jobs) -> String {
        const MOST_TO_LIST: u32 = 8;
        let line = |job: u32| format!("job {job:<6} {}\n", self.job_command(jobs, job));
        match jobs.sizing.jobs {
            1 => String::new(),
            last @ ..=MOST_TO_LIST => (1..=last).map(line).collect(),
            last => [line(1), line(2), "...\n".to_owned(), line(last)].concat(),
        }
    }

    fn ssh_command(&self, jobs: &Jobs) -> String {
        let n = self.board.n();
        format!("scripts/ssh-count {n} q{n} hosts {}", self.options(jobs))
    }

    fn slurm_command(&self, jobs: &Jobs) -> String {
        let n = self.board.n();
        let minutes = (jobs.time.as_secs_f64() / 60.0).ceil();
        let memory = jobs.sizing.memory.map_or(String::new(), |bytes| {
            format!(" --mem {}M", bytes.div_ceil(1 << 20))
        });
        let job = format!("--time {minutes} --cpus-per-task {}{memory}", self.threads);
        format!(
            "scripts/slurm-count {n} q{n} --jobs {} {job} -- {}",
            jobs.sizing.jobs,
            self.options(jobs)
        )
    }
}
