//! `gate`.

use super::compare::VerdictOptions;
use crate::cli::options::{self, GlobalOptions};
use crate::cli::{Exit, progress::Meter, signals::Deferral};
use crate::measure::gate::{Side, judge};
use crate::measure::{compare::Comparison, contender, statistics::Verdict};
use anyhow::{Result, anyhow, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Without `--timeout`, NEW hangs once it has taken this many times OLD's slowest run, and then some.
const HANG_FACTOR: f64 = 10.0;
const HANG_SLACK: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// The queencount binary to compare against
    #[arg(value_name = "OLD_BINARY")]
    old: PathBuf,

    /// The one to judge
    #[arg(value_name = "NEW_BINARY")]
    new: PathBuf,

    #[command(flatten)]
    verdict: VerdictOptions,

    /// The most time to spend on runs
    #[arg(long, value_name = "TIME", default_value = "55s", value_parser = options::duration)]
    budget: Duration,

    /// When one run counts as hung [default: the budget for OLD; ten times OLD's time plus 5 s for NEW]
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    timeout: Option<Duration>,

    /// The arguments of `count`, after `--` [default: 17 --threads 1]
    #[arg(value_name = "COUNT_ARGS", last = true, hide_default_value = true, default_values = ["17", "--threads", "1"])]
    count: Vec<OsString>,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    ensure!(
        global.threads.is_empty() && global.chosen_isa()?.is_none(),
        "give --threads and --isa to the binaries, after `--`, as in `-- 17 --threads 2`"
    );
    args.verdict.report(|| compare(args))
}

fn compare(args: &Args) -> Result<Comparison> {
    let (deferral, meter) = (Deferral::new(), Meter::new("timing pairs"));
    let (mut expected, mut slowest_old) = (None, 0.0f64);
    let mut time = |side| {
        let (binary, timeout) = match side {
            Side::Old => (&args.old, args.budget.max(HANG_SLACK)),
            Side::New => (&args.new, Duration::from_secs_f64(HANG_FACTOR * slowest_old) + HANG_SLACK),
        };
        let (seconds, count) =
            contender::run(&runnable(binary), &args.count, args.timeout.unwrap_or(timeout), deferral.flag())?;
        let expected = expected.get_or_insert_with(|| count.clone());
        ensure!(count == *expected, "printed another count: {count:.60}, not {expected:.60}");
        if side == Side::Old {
            slowest_old = slowest_old.max(seconds);
        }
        Ok(seconds)
    };
    let run = |side| time(side).map_err(|error| (side, error));
    let (rows, failure) = match judge(args.verdict.threshold, args.budget.as_secs_f64(), run, |done| {
        meter.update(done)
    }) {
        Ok(row) => (vec![row], None),
        Err((_, error)) if error.is::<queencount::Error>() => return Err(error),
        Err((Side::Old, error)) => return Err(anyhow!("the old binary {} {error:#}", args.old.display())),
        Err((Side::New, error)) => {
            (Vec::new(), Some(format!("the new binary {} {error:#}", args.new.display())))
        }
    };
    Ok(Comparison {
        subject: format!("count {}", args.count.join(" ".as_ref()).display()),
        old: args.old.display().to_string(),
        new: args.new.display().to_string(),
        threshold_percent: args.verdict.threshold,
        verdict: rows.first().map_or(Verdict::Regression, |row| row.verdict),
        failure,
        rows,
        notes: Vec::new(),
    })
}

/// A bare name means the file of that name here, if there is one, before any on the `PATH`.
fn runnable(binary: &Path) -> PathBuf {
    if binary.is_file() { Path::new(".").join(binary) } else { binary.to_owned() }
}
