//! `gate`.

use super::compare::VerdictOptions;
use crate::cli::options::{self, GlobalOptions};
use crate::cli::render::numbers::counted;
use crate::cli::{Exit, progress::Meter, signals::Deferral};
use crate::measure::compare::{ComparedRow, Comparison, Names, Runs};
use crate::measure::gate::{
    Contender, Doubt, Gate, Input, Judgement, Metric, Outcome, OutputCheck,
};
use crate::measure::statistics::SpeedVerdict;
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// A budget longer than this is no advice for CI.
const LONGEST_ADVISED_SECONDS: f64 = 3600.0;

#[derive(clap::Args)]
pub struct Args {
    /// The queencount binary to compare against; with --commands, a command line
    old: OsString,

    /// The one to judge
    new: OsString,

    /// Take OLD and NEW as command lines, which bash runs with -e and pipefail
    #[arg(long, conflicts_with = "count")]
    commands: bool,

    /// Fail unless both commands print the same on stdout, and that is not nothing
    #[arg(long)]
    same_output: bool,

    /// Every run reads this file on stdin; - is the gate's own stdin [default: a file redirected to
    /// the gate]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// A command line that runs before every run, and is not measured
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<OsString>,

    /// The exit codes that count as success
    #[arg(long, value_name = "CODES", value_delimiter = ',', default_value = "0")]
    exit_code: Vec<u8>,

    /// What to measure
    #[arg(long, value_enum, default_value = "time", ignore_case = true)]
    metric: Metric,

    #[command(flatten)]
    verdict: VerdictOptions,

    /// The time to spend on runs. While NEW seems too slow, it gets ten pairs however long they
    /// take [default: 55 s, or what ten pairs need]
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    budget: Option<Duration>,

    /// When one run counts as hung [default: the budget for OLD; ten times OLD's time plus 5 s for
    /// NEW]
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    timeout: Option<Duration>,

    /// The arguments of `count`, after `--` [default: 17 --threads 1; for instructions, 14
    /// --threads 1]
    #[arg(value_name = "COUNT_ARGS", last = true)]
    count: Vec<OsString>,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let place = if args.commands {
        "inside the commands"
    } else {
        "after `--`, as in `-- 17 --threads 2`"
    };
    let has_own_options = !global.thread_list().is_empty() || global.chosen_isa()?.is_some();
    ensure!(
        !has_own_options,
        "give --threads and --isa to the binaries, {place}"
    );
    let is_checkpoint =
        |word: &OsString| word.to_string_lossy().split('=').next() == Some("--checkpoint");
    let resumes = args.count.iter().any(is_checkpoint) && args.prepare.is_none();
    ensure!(
        !resumes,
        "with --checkpoint only the first run would count; remove the folder with --prepare"
    );
    let contender = |given: &OsString| match args.commands {
        true => Contender::command(given.clone()),
        false => Ok(Contender::Binary {
            path: given.into(),
            arguments: count_arguments(args),
        }),
    };
    let old = contender(&args.old)?;
    let new = contender(&args.new)?;
    let prepare = args.prepare.clone().map(Contender::command).transpose()?;
    let contenders = [&old, &new].into_iter().chain(&prepare);
    let inputs: Vec<_> = contenders
        .flat_map(Contender::possible_inputs)
        .chain(args.input.clone())
        .collect();
    args.verdict.report(&inputs, || {
        let gate = Gate {
            old,
            new,
            prepare,
            input: Input::choose(args.input.as_deref())?,
            exit_codes: args.exit_code.iter().map(|&code| code.into()).collect(),
            metric: args.metric,
            output_check: match (args.commands, args.same_output) {
                (false, _) => OutputCheck::Counts,
                (true, true) => OutputCheck::Bytes,
                (true, false) => OutputCheck::Nothing,
            },
            threshold: args.verdict.threshold,
            budget: args.budget,
            timeout: args.timeout,
        };
        let deferral = Deferral::new();
        let meter = Meter::new("running pairs");
        let outcome = gate.run(deferral.flag(), |done| meter.update(done))?;
        Ok(comparison(subject(args), &gate, outcome))
    })
}

fn count_arguments(args: &Args) -> Vec<OsString> {
    if !args.count.is_empty() {
        return args.count.clone();
    }
    let n = if args.metric == Metric::Time {
        "17"
    } else {
        "14"
    };
    [n, "--threads", "1"].map(OsString::from).to_vec()
}

fn subject(args: &Args) -> String {
    let count = format!(
        "count {}",
        count_arguments(args).join(" ".as_ref()).display()
    );
    match (args.commands, args.metric) {
        (false, Metric::Time) => count,
        (false, Metric::Instructions) => format!("instructions of {count}"),
        (true, Metric::Time) => "time".to_owned(),
        (true, Metric::Instructions) => "instructions".to_owned(),
    }
}

fn comparison(subject: String, gate: &Gate, outcome: Outcome) -> Comparison {
    let names = Names {
        old: gate.old.name(),
        new: gate.new.name(),
    };
    let mut comparison = Comparison::of(subject, names, gate.threshold, Vec::new());
    comparison.kind = gate.new.kind();
    match outcome {
        Outcome::NewFailed(failure) => Comparison {
            verdict: SpeedVerdict::Regression,
            failure: Some(failure),
            ..comparison
        },
        Outcome::Judged {
            judgement,
            doubt,
            has_left_children,
        } => {
            let mut row = row(gate, &judgement);
            let mut advice = advice(gate.metric, &judgement);
            if let Some(Doubt { cause, remedy }) = doubt {
                row.verdict = SpeedVerdict::Undecided;
                comparison.doubt = Some(cause);
                advice = remedy.to_owned();
            }
            if has_left_children {
                comparison.notes.push(
                    "the runs left children behind, which were ended and not waited for".to_owned(),
                );
            }
            Comparison {
                verdict: row.verdict,
                rows: vec![row],
                ..comparison
            }
            .advising(advice)
        }
    }
}

fn row(
    gate: &Gate,
    &Judgement {
        ref pairs, change, ..
    }: &Judgement,
) -> ComparedRow {
    let side = |side: usize| pairs.iter().map(move |pair| pair[side]);
    let runs = match gate.metric {
        Metric::Time => Runs::Timed {
            old_seconds: side(0).collect(),
            new_seconds: side(1).collect(),
        },
        Metric::Instructions => Runs::Counted {
            old_instructions: side(0).map(|count| count as u64).collect(),
            new_instructions: side(1).map(|count| count as u64).collect(),
        },
    };
    let verdict = change.verdict(gate.threshold);
    ComparedRow {
        name: counted(pairs.len() as u64, "pair"),
        runs,
        change,
        verdict,
    }
}

fn advice(metric: Metric, judgement: &Judgement) -> String {
    let budget = match judgement.deciding_budget.ceil() {
        seconds @ ..=LONGEST_ADVISED_SECONDS => format!("{seconds}s"),
        _ => "of over an hour".to_owned(),
    };
    let steadier = match metric {
        Metric::Time => "use --metric instructions",
        Metric::Instructions => "make them repeatable, with one thread and fixed seeds",
    };
    format!(
        "give it more time (a projected --budget {budget}), make the runs shorter, or {steadier}"
    )
}
