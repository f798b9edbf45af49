//! The result of a benchmark, and its JSON file. `docs/benchmarking.md` describes the fields.

mod reading;

use super::machine::Machine;
use super::statistics::{median, spread};
use queencount::{Error, Isa};
use serde::{Deserialize, Serialize};

pub const FORMAT: &str = "queencount-bench";
/// Raise it when a field changes its meaning or goes, and keep reading the older versions. A field
/// that is only added needs a default.
pub const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: String,
    pub format_version: u64,
    pub mode: Mode,
    pub workload: WorkloadRecord,
    pub program: Program,
    pub machine: Machine,
    pub created: String,
    pub elapsed_seconds: Option<f64>,
    pub peak_memory_bytes: Option<u64>,
    /// A signal cut it short.
    #[serde(default)]
    pub interrupted: bool,
    /// A thread count or CPU finished no run, or the one count had nothing to be checked against.
    #[serde(default)]
    pub unchecked: bool,
    pub results: Vec<Row>,
    #[serde(default)]
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// A row for each number of threads.
    Scaling,
    /// A row for each CPU, timed one at a time.
    PerCore,
    /// A row for each stretch of time.
    Soak,
    /// A row for each CPU, all timed at once.
    PerCoreSoak,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Scaling => "scaling",
            Mode::PerCore => "per-core",
            Mode::Soak => "soak",
            Mode::PerCoreSoak => "per-core-soak",
        }
    }

    pub fn is_soak(self) -> bool {
        matches!(self, Mode::Soak | Mode::PerCoreSoak)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkloadRecord {
    pub name: String,
    pub version: u32,
    pub n: usize,
    /// `scalar` for the workload without vector code.
    pub isa: String,
    pub solutions: String,
    pub placements: String,
    /// The usual size, in a result of 0.2 that had too many threads for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grown_from: Option<usize>,
    /// These three say what a workload without a fixed version ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
}

impl WorkloadRecord {
    pub fn solutions_per_run(&self) -> f64 {
        self.solutions.parse().expect("it was checked on reading")
    }

    pub fn placements_per_run(&self) -> f64 {
        self.placements.parse().expect("it was checked on reading")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub compiler: String,
    pub debug: bool,
}

/// Where a run takes place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    /// Only where several were timed.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "by_name")]
    pub isa: Option<Isa>,
    pub threads: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<usize>,
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.cpu, self.threads) {
            (Some(cpu), _) => write!(f, "cpu {cpu}")?,
            (None, 1) => write!(f, "1 thread")?,
            (None, threads) => write!(f, "{threads} threads")?,
        }
        self.isa.map_or(Ok(()), |isa| write!(f, " on {isa}"))
    }
}

mod by_name {
    use super::{Deserialize, Isa, Serialize};

    pub fn serialize<S: serde::Serializer>(isa: &Option<Isa>, to: S) -> Result<S::Ok, S::Error> {
        isa.map(Isa::name).serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Isa>, D::Error> {
        String::deserialize(from)?
            .parse()
            .map(Some)
            .map_err(serde::de::Error::custom)
    }
}

/// One thread count, one CPU, or one stretch of a soak.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    /// The stretches of a soak all measure the same.
    #[serde(flatten)]
    pub slot: Slot,
    /// When the stretch ended, from the start of the soak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_seconds: Option<f64>,
    /// The counts that a run made at once. All times are for each of them.
    #[serde(default)]
    pub copies: usize,
    /// The times of its runs; or, if they were too many, the means of batches of them.
    pub seconds: Vec<f64>,
    #[serde(default)]
    pub runs: u64,
    pub median_seconds: f64,
    pub spread: f64,
    pub solutions_per_second: f64,
    pub speedup: f64,
    pub efficiency: f64,
    /// Its speed over that of the least of several instruction sets, on as many threads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain: Option<f64>,
    pub cpu_over_wall: f64,
    pub clock_mhz: Option<f64>,
    pub temperature_celsius: Option<f64>,
    /// Whether a CPU is surely slower than its peers; `None` if that was not decided.
    pub slow: Option<bool>,
}

impl Row {
    /// How long its median run lasted.
    pub fn run_seconds(&self) -> f64 {
        self.median_seconds * self.copies as f64
    }

    /// One run has none.
    pub fn measured_spread(&self) -> Option<f64> {
        (self.seconds.len() > 1).then_some(self.spread)
    }
}

/// The wrong counts of one slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    #[serde(flatten)]
    pub slot: Slot,
    /// The first of them.
    pub counted: String,
    /// `None` if no count is published, and the runs do not settle which is right.
    pub expected: Option<String>,
    pub wrong_runs: u64,
    pub runs: u64,
}

impl Report {
    /// The workload, with all that makes results comparable.
    pub fn title(&self) -> String {
        let WorkloadRecord {
            name,
            version,
            n,
            engine,
            plan,
            shard,
            ..
        } = &self.workload;
        let engine = engine
            .as_ref()
            .zip(*plan)
            .map(|(engine, plan)| format!(" {engine} plan {plan}"));
        let shard = shard.as_ref().map(|shard| format!(" shard {shard}"));
        format!(
            "{name} v{version} n={n}{}{}",
            engine.unwrap_or_default(),
            shard.unwrap_or_default()
        )
    }

    /// The times of all runs, by what they measured.
    pub fn series(&self) -> Vec<(Slot, Vec<f64>)> {
        let times = |rows: &[Row]| rows.iter().flat_map(|row| &row.seconds).copied().collect();
        self.results
            .chunk_by(|a, b| a.slot == b.slot)
            .map(|rows| (rows[0].slot, times(rows)))
            .collect()
    }

    /// The instruction sets that it ran on, as a list.
    pub fn isas(&self) -> String {
        let mut names: Vec<_> = self
            .results
            .iter()
            .map(|row| self.isa_of(row.slot))
            .collect();
        names.dedup();
        names.join(", ")
    }

    pub fn isa_of(&self, slot: Slot) -> &str {
        slot.isa.map_or(&self.workload.isa, |isa| isa.name())
    }

    pub fn fault_of(&self, row: &Row) -> Option<&Fault> {
        self.faults.iter().find(|fault| fault.slot == row.slot)
    }

    /// A sentence for each fault.
    pub fn errors(&self) -> Vec<String> {
        let describe = |Fault {
                            slot,
                            counted,
                            expected,
                            wrong_runs,
                            runs,
                        }: &Fault| {
            let contrast = match expected {
                Some(expected) => format!("not {expected} ({wrong_runs} of {runs} runs wrong)"),
                None => "where the same work also gave another count".to_owned(),
            };
            let advice = "likely a hardware fault; check cooling, overclocking and memory";
            format!(
                "counted {counted} for n = {} on {slot}, {contrast}: {advice}",
                self.workload.n
            )
        };
        self.faults.iter().map(describe).collect()
    }

    /// Even a score, which is a rate, changes with n.
    pub fn ensure_same_work(
        &self,
        other: &Report,
        name: &str,
        other_name: &str,
    ) -> anyhow::Result<()> {
        let ours = self.title();
        let theirs = other.title();
        let rule = "the workload, its version and n must match, so give `bench` the same --n and \
            --workload";
        anyhow::ensure!(
            ours == theirs,
            "{name} holds {ours} but {other_name} holds {theirs}; {rule}"
        );
        Ok(())
    }

    /// Two machines that did the same work check each other.
    pub fn ensure_same_count(
        &self,
        other: &Report,
        name: &str,
        other_name: &str,
    ) -> Result<(), Error> {
        let ours = &self.workload.solutions;
        let theirs = &other.workload.solutions;
        if self.title() == other.title() && ours != theirs {
            let fault = format!(
                "{name} counted {ours} but {other_name} counted {theirs} for {}",
                self.title()
            );
            return Err(Error::Mismatch(
                fault + ": one of the two machines is wrong",
            ));
        }
        Ok(())
    }

    /// Works out each row's figures from its times.
    pub fn derive_figures(&mut self) {
        for row in &mut self.results {
            row.runs = row.runs.max(row.seconds.len() as u64);
            row.copies = row.copies.max(1);
            row.median_seconds = median(&row.seconds);
            row.spread = spread(&row.seconds);
            row.solutions_per_second = self.workload.solutions_per_run() / row.median_seconds;
        }
        // Threads are set against the fewest, taken to scale perfectly; the rest against the
        // fastest.
        let is_scaling = self.mode == Mode::Scaling;
        let least: Vec<_> = self
            .results
            .iter()
            .rev()
            .map(|row| (row.slot.threads, row.median_seconds))
            .collect();
        for rows in self.results.chunk_by_mut(|a, b| a.slot.isa == b.slot.isa) {
            let fastest = rows
                .iter()
                .map(|row| row.median_seconds)
                .fold(f64::INFINITY, f64::min);
            let baseline = if is_scaling {
                rows[0].median_seconds * rows[0].slot.threads as f64
            } else {
                fastest
            };
            for row in rows {
                row.speedup = baseline / row.median_seconds;
                row.efficiency = if is_scaling {
                    row.speedup / row.slot.threads as f64
                } else {
                    row.speedup
                };
                let alike = least
                    .iter()
                    .find(|(threads, _)| *threads == row.slot.threads && row.slot.isa.is_some());
                row.gain = alike.map(|(_, seconds)| seconds / row.median_seconds);
            }
        }
    }
}
