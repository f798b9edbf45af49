//! The result of a benchmark, and its JSON file. `docs/benchmarking.md` describes the fields.

use super::machine::Machine;
use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use serde::{Deserialize, Serialize};
use std::{fs::File, io::Read, path::Path};

pub const FORMAT: &str = "queencount-bench";
/// Raise it when a field changes its meaning or goes, and keep reading the older versions.
pub const FORMAT_VERSION: u64 = 1;
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub format: String,
    pub format_version: u64,
    pub mode: Mode,
    pub workload: WorkloadRecord,
    pub program: Program,
    pub machine: Machine,
    pub created: String,
    pub results: Vec<Row>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Scaling,
    PerCore,
    Soak,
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub version: String,
    pub compiler: String,
    pub debug: bool,
}

/// One thread count, one CPU, or one stretch of a soak.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub threads: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<usize>,
    /// When the stretch ended, from the start of the soak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_seconds: Option<f64>,
    pub seconds: Vec<f64>,
    pub median_seconds: f64,
    pub spread: f64,
    pub solutions_per_second: f64,
    pub speedup: f64,
    pub efficiency: f64,
    pub cpu_over_wall: f64,
}

impl Row {
    /// What it measured. The stretches of a soak all measure the same.
    pub fn label(&self) -> String {
        match (self.cpu, self.threads) {
            (Some(cpu), _) => format!("cpu {cpu}"),
            (None, 1) => "1 thread".to_owned(),
            (None, threads) => format!("{threads} threads"),
        }
    }
}

impl Report {
    /// The workload, with all that makes results comparable.
    pub fn title(&self) -> String {
        format!("{} v{} n={}", self.workload.name, self.workload.version, self.workload.n)
    }

    /// The times of all runs, by what they measured.
    pub fn series(&self) -> Vec<(&Row, Vec<f64>)> {
        let groups = self.results.chunk_by(|a, b| a.label() == b.label());
        groups.map(|rows| (&rows[0], rows.iter().flat_map(|row| &row.seconds).copied().collect())).collect()
    }

    pub fn load(path: &Path) -> Result<Report> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
            Report::parse(&bytes)
        };
        read().with_context(|| path.display().to_string())
    }

    fn parse(bytes: &[u8]) -> Result<Report> {
        ensure!(bytes.len() as u64 <= MAX_BYTES, "the file is over 16 MB, the limit for a result");
        let mut decoded = Vec::new();
        DecodeReaderBytes::new(bytes).read_to_end(&mut decoded)?;
        let text = String::from_utf8_lossy(&decoded);
        let text = text.trim_start_matches('\u{feff}');
        ensure!(!text.trim().is_empty(), "the file is empty");
        ensure!(
            !text.contains('\0'),
            "it holds NUL bytes: it is not text, or it is UTF-16 without a byte order mark"
        );
        let not_ours = "this is not a result of `queencount bench --format json`";
        let value: serde_json::Value = match serde_json::from_str(text) {
            Ok(value) => value,
            Err(error) if error.is_eof() => bail!("the file is truncated: it ends at line {}", error.line()),
            Err(error)
                if text
                    .lines()
                    .nth(error.line() - 1)
                    .is_some_and(|line| line.contains("NaN") || line.contains("Infinity")) =>
            {
                bail!("line {} holds NaN or Infinity; times must be positive numbers", error.line())
            }
            Err(error) => bail!("{not_ours}: it is not valid JSON ({error})"),
        };
        ensure!(value["format"] == FORMAT, "{not_ours}");
        let version = value["format_version"]
            .as_u64()
            .filter(|&version| version > 0)
            .context("it has no valid format_version")?;
        ensure!(
            version <= FORMAT_VERSION,
            "its format version {version} is newer than this program's {FORMAT_VERSION}; upgrade queencount"
        );
        for (row, result) in (1..).zip(value["results"].as_array().into_iter().flatten()) {
            let times = result["seconds"].as_array().filter(|times| !times.is_empty());
            for time in times.with_context(|| format!("result {row} has no times in `seconds`"))? {
                ensure!(
                    time.as_f64().is_some_and(|time| time > 0.0),
                    "result {row} holds the time {time}; times must be positive numbers, not negative or NaN"
                );
            }
        }
        let report: Report = serde_json::from_str(text).context("the result is damaged")?;
        ensure!(!report.results.is_empty(), "it holds no results");
        Ok(report)
    }
}
