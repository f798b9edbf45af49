//! `gate`.

use super::compare::VerdictOptions;
use crate::cli::options::{self, GlobalOptions};
use crate::cli::render::numbers::counted;
use crate::cli::{Exit, console, progress::Meter, signals::Deferral};
use crate::measure::compare::{ComparedRow, Comparison, Runs};
use crate::measure::gate::{Contender, Gate, Judgement, Metric, Outcome, OutputCheck};
use crate::measure::statistics::Verdict;
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::time::Duration;

/// A budget longer than this is no advice for CI.
const LONGEST_ADVISED_SECONDS: f64 = 3600.0;

#[derive(clap::Args)]
pub struct Args {
    /// The queencount binary to compare against; with --commands, a command line
    old: OsString,

    /// The one to judge
    new: OsString,

    /// Take OLD and NEW as command lines, split as a shell would and run without one
    #[arg(long, conflicts_with = "count")]
    commands: bool,

    /// Fail unless both commands print the same on stdout
    #[arg(long)]
    same_output: bool,

    /// What to measure
    #[arg(long, value_enum, default_value = "time", ignore_case = true)]
    metric: Metric,

    #[command(flatten)]
    verdict: VerdictOptions,

    /// The time to spend on runs. While NEW seems too slow, it gets ten pairs however long they take
    #[arg(long, value_name = "TIME", default_value = "55s", value_parser = options::duration)]
    budget: Duration,

    /// When one run counts as hung [default: the budget for OLD; ten times OLD's time plus 5 s for NEW]
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    timeout: Option<Duration>,

    /// The arguments of `count`, after `--` [default: 17 --threads 1; for instructions, 14 --threads 1]
    #[arg(value_name = "COUNT_ARGS", last = true)]
    count: Vec<OsString>,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let place = if args.commands { "inside the commands" } else { "after `--`, as in `-- 17 --threads 2`" };
    ensure!(
        global.thread_list().is_empty() && global.chosen_isa()?.is_none(),
        "give --threads and --isa to the binaries, {place}"
    );
    let gate = gate(args)?;
    args.verdict.report(&[gate.old.program(), gate.new.program()], || {
        let outcome = {
            let (deferral, meter) = (Deferral::new(), Meter::new("running pairs"));
            gate.run(deferral.flag(), |done| meter.update(done))?
        };
        Ok(comparison(subject(args), &gate, outcome))
    })
}

fn gate(args: &Args) -> Result<Gate> {
    let contender = |given: &OsString| -> Result<Contender> {
        if !args.commands {
            return Ok(Contender::counting(given.as_ref(), &count_arguments(args)));
        }
        let contender = Contender::command(given)?;
        if let Some(character) = contender.shell_character() {
            console::warning(format_args!(
                "no shell runs the {contender}, so {character} is plain text; for a shell, write sh -c '...'"
            ));
        }
        Ok(contender)
    };
    let output_check = match (args.commands, args.same_output) {
        (false, _) => OutputCheck::Counts,
        (true, true) => OutputCheck::Bytes,
        (true, false) => OutputCheck::Nothing,
    };
    Ok(Gate {
        old: contender(&args.old)?,
        new: contender(&args.new)?,
        metric: args.metric,
        output_check,
        threshold: args.verdict.threshold,
        budget: args.budget,
        timeout: args.timeout,
    })
}

fn count_arguments(args: &Args) -> Vec<OsString> {
    if !args.count.is_empty() {
        return args.count.clone();
    }
    let n = match args.metric {
        Metric::Time => "17",
        Metric::Instructions => "14",
    };
    [n, "--threads", "1"].map(OsString::from).to_vec()
}

fn subject(args: &Args) -> String {
    let count = format!("count {}", count_arguments(args).join(" ".as_ref()).display());
    match (args.commands, args.metric) {
        (false, Metric::Time) => count,
        (false, Metric::Instructions) => format!("instructions of {count}"),
        (true, Metric::Time) => "time".to_owned(),
        (true, Metric::Instructions) => "instructions".to_owned(),
    }
}

fn comparison(subject: String, gate: &Gate, outcome: Outcome) -> Comparison {
    let mut comparison = Comparison {
        subject,
        kind: gate.new.kind(),
        old: gate.old.name().to_owned(),
        new: gate.new.name().to_owned(),
        threshold_percent: gate.threshold,
        verdict: Verdict::Regression,
        failure: None,
        rows: Vec::new(),
        notes: Vec::new(),
        missing: Vec::new(),
        advice: None,
    };
    match outcome {
        Outcome::NewFailed(failure) => comparison.failure = Some(failure),
        Outcome::Judged(judgement) => {
            let row = row(gate, &judgement);
            if row.verdict == Verdict::Undecided {
                comparison.advice = Some(advice(gate.metric, &judgement));
            }
            comparison.verdict = row.verdict;
            comparison.rows.push(row);
        }
    }
    comparison
}

fn row(gate: &Gate, &Judgement { ref pairs, change, .. }: &Judgement) -> ComparedRow {
    let side = |side: usize| pairs.iter().map(move |pair| pair[side]);
    let runs = match gate.metric {
        Metric::Time => Runs::Timed { old_seconds: side(0).collect(), new_seconds: side(1).collect() },
        Metric::Instructions => Runs::Counted {
            old_instructions: side(0).map(|count| count as u64).collect(),
            new_instructions: side(1).map(|count| count as u64).collect(),
        },
    };
    ComparedRow {
        name: counted(pairs.len() as u64, "pair"),
        runs,
        change,
        verdict: change.verdict(gate.threshold),
    }
}

fn advice(metric: Metric, judgement: &Judgement) -> String {
    let more_time = if judgement.deciding_budget <= LONGEST_ADVISED_SECONDS {
        format!("give it more time (a projected --budget {}s)", judgement.deciding_budget.ceil())
    } else {
        "give it more time (a projected --budget of over an hour)".to_owned()
    };
    let steadier = match metric {
        Metric::Time => "use --metric instructions",
        Metric::Instructions => "make them repeatable, with one thread and fixed seeds",
    };
    format!("{more_time}, make the runs shorter, or {steadier}")
}
