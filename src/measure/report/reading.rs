//! Opens a saved result, however it was saved, or says what is wrong with it.

use super::{FORMAT, FORMAT_VERSION, Report};
use anyhow::{Context, Result, bail, ensure};
use std::{fs::File, io::Read, path::Path};

const MAX_BYTES: u64 = 16 << 20;

impl Report {
    pub fn load(path: &Path) -> Result<Report> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?
                .take(MAX_BYTES + 1)
                .read_to_end(&mut bytes)?;
            Report::parse(&bytes)
        };
        read().with_context(|| path.display().to_string())
    }

    fn parse(bytes: &[u8]) -> Result<Report> {
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "the file is over 16 MB, the limit for a result"
        );
        let text = &*encoding_rs::UTF_8.decode(bytes).0;
        ensure!(!text.trim().is_empty(), "the file is empty");
        let cause = "it is not text, or it is UTF-16 without a byte order mark";
        ensure!(!text.contains('\0'), "it holds NUL bytes: {cause}");
        let is_no_number = |line: &str| line.contains("NaN") || line.contains("Infinity");
        let not_ours = "this is not a result of `queencount bench --format json`";
        let value: serde_json::Value = match serde_json::from_str(text) {
            Ok(value) => value,
            Err(error) if error.is_eof() => {
                bail!("the file is truncated: it ends at line {}", error.line())
            }
            Err(error) if text.lines().nth(error.line() - 1).is_some_and(is_no_number) => {
                bail!(
                    "line {} holds NaN or Infinity; times must be positive numbers",
                    error.line()
                )
            }
            Err(error) => bail!("{not_ours}: it is not valid JSON ({error})"),
        };
        let advice = "as --show writes them; name the files that they came from";
        ensure!(
            value[0]["format"] != FORMAT,
            "it holds several results, {advice}"
        );
        ensure!(value["format"] == FORMAT, "{not_ours}");
        let version = value["format_version"]
            .as_u64()
            .filter(|&version| version > 0);
        let version = version.context("it has no valid format_version")?;
        ensure!(
            version <= FORMAT_VERSION,
            "its format version {version} is newer than this program's {FORMAT_VERSION}; upgrade \
             queencount"
        );
        for (row, result) in (1..).zip(value["results"].as_array().into_iter().flatten()) {
            let times = result["seconds"]
                .as_array()
                .filter(|times| !times.is_empty());
            let times = times.with_context(|| format!("result {row} has no times in `seconds`"))?;
            if let Some(time) = times
                .iter()
                .find(|time| time.as_f64().is_none_or(|time| time <= 0.0))
            {
                bail!(
                    "result {row} holds the time {time}; times must be positive numbers, not \
                     negative or NaN"
                );
            }
        }
        let mut report: Report = serde_json::from_str(text).context("the result is damaged")?;
        ensure!(!report.results.is_empty(), "it holds no results");
        let has_threads = report.results.iter().all(|row| row.slot.threads > 0);
        let workload = &report.workload;
        ensure!(has_threads, "the result is damaged: a row has no threads");
        for (name, text) in [
            ("solutions", &workload.solutions),
            ("placements", &workload.placements),
        ] {
            ensure!(
                text.parse::<u128>().is_ok(),
                "the result is damaged: its `{name}` is not a whole number"
            );
        }
        report.derive_figures();
        Ok(report)
    }
}
