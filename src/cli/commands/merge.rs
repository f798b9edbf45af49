//! `merge`.

use super::audit::warn_of_skipped_records;
use super::record::{self, EstimateOptions};
use super::status::note_and_report_trouble;
use crate::cli::options::{self, GlobalOptions, TextOrJson};
use crate::cli::output_file::OutputFile;
use crate::cli::render::campaign::{arrays, balance_json, machines_json, shard_lists, shard_tally};
use crate::cli::render::numbers::counted;
use crate::cli::{Exit, console};
use anyhow::{Context, Result, ensure};
use queencount::board::ReportedCount;
use queencount::record::{Coverage, Verdict};
use queencount::run::BalanceCheck;
use queencount::{Campaign, published_count};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("writing").multiple(true))]
pub struct Args {
    /// Folders of checkpoints, and those below them; or single files. Whole counts of one board by
    /// different engines or plans are compared
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// Print the solutions up to rotation and reflection
    #[arg(long)]
    unique: bool,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,

    /// Also write the whole record of the count, in Markdown; - is stdout
    #[arg(long, value_name = "FILE", group = "writing")]
    report: Option<PathBuf>,

    /// Also write a new folder with the report, the count's files and the referee, and no host's
    /// name
    #[arg(long, value_name = "OUT", group = "writing")]
    publish: Option<PathBuf>,

    /// How long the report's estimate by another engine or plan samples [default: as for
    /// `estimate`]
    #[arg(
        long,
        value_name = "S",
        requires = "writing",
        value_parser = options::duration,
        allow_negative_numbers = true
    )]
    seconds: Option<Duration>,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let [report] = OutputFile::check([("--report", &args.report)], &args.folders)?;
    let has_stdout = report.as_ref().is_some_and(OutputFile::is_stdout);
    ensure!(
        args.format == TextOrJson::Text || !has_stdout,
        "--report and --format json cannot both have stdout"
    );
    if let Some(folder) = &args.publish {
        let is_new = !folder.exists()
            || folder
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            is_new,
            "--publish writes a new folder, but {} is there already",
            folder.display()
        );
    }
    let campaign = Campaign::read(&args.folders)?;
    let trouble = note_and_report_trouble(&campaign);
    if let Verdict::Refuted(_) = campaign.verdict() {
        return Ok(trouble);
    }
    let coverage = campaign.coverage()?;
    warn_of_skipped_records(&coverage);
    let Some(total) = campaign.total() else {
        return Ok(args.print_missing(&campaign, &coverage, trouble));
    };

    let has_report = report.is_some() || args.publish.is_some();
    let needs_symmetry = args.unique || (has_report && campaign.board().is_empty());
    let symmetry = if needs_symmetry {
        record::find_symmetry(&campaign)?
    } else {
        None
    };
    let mut exit = trouble;
    if has_report {
        let estimate = EstimateOptions {
            time: args.seconds,
            isa: global.isa()?,
        };
        let evidence = record::gather(&campaign, total, &coverage, symmetry, estimate)?;
        if let Some(file) = &report {
            exit = exit.after(file.write(&evidence.markdown()));
        }
        if let Some(folder) = &args.publish {
            let incomplete = || format!("{} is not complete", folder.display());
            exit = exit.after(record::publish(&evidence, folder).with_context(incomplete));
        }
    }

    // The message of the dispute has the total, and a script must not take it for a checked one.
    if campaign.dispute().is_some() {
        return Ok(exit);
    }
    tell_of_checks(&campaign);
    let count = symmetry
        .filter(|_| args.unique)
        .map_or(total, |symmetry| symmetry.unique);
    let printed = match args.format {
        // The report holds the count.
        TextOrJson::Text if has_stdout => Ok(()),
        TextOrJson::Text => console::print_line(count),
        TextOrJson::Json => console::print_line(args.json(&campaign, &coverage, Some(count))),
    };
    Ok(exit.after(printed))
}

/// What bears the total out.
fn tell_of_checks(campaign: &Campaign) {
    let board = campaign.board();
    let n = board.n();
    console::note(match ReportedCount::of(board) {
        Some(reported) => format!(
            "the total matches the Q({n}) reported by {}",
            reported.source
        ),
        None if board.is_empty() && published_count(n).is_some() => {
            format!("the total matches the published Q({n})")
        }
        None => "there is no published count to check the total against; `queencount audit` can \
                 recheck it"
            .to_owned(),
    });
    if campaign.balance() == Some(BalanceCheck::Zero) {
        console::status("the balance is zero");
    }
    for second in campaign.second_counts() {
        let engine = second.engine();
        let plan = second.plan();
        console::status(format!(
            "a second count agrees, by {engine} with plan {plan}"
        ));
    }
}

impl Args {
    fn print_missing(&self, campaign: &Campaign, coverage: &Coverage, trouble: Exit) -> Exit {
        let (finished, all) = shard_tally(campaign);
        let what = if self.report.is_some() || self.publish.is_some() {
            "total or report"
        } else {
            "total"
        };
        let mut causes = Vec::new();
        if finished < all {
            causes.push(format!("{} of {all} shards are unfinished", all - finished));
        }
        let unreadable = campaign.unreadable().count() as u64;
        if unreadable > 0 {
            causes.push(format!(
                "{} cannot be read, and might contradict the others",
                counted(unreadable, "file")
            ));
        }
        console::note(format_args!("no {what} yet: {}", causes.join(", and ")));
        if self.format == TextOrJson::Text {
            for list in shard_lists(campaign.missing()) {
                console::status(format_args!("to count them, give `count` --shard {list}"));
            }
        }
        if trouble == Exit::Done {
            Exit::Unfinished
        } else {
            trouble
        }
        .after(match self.format {
            TextOrJson::Text => console::print(arrays(campaign)),
            TextOrJson::Json => console::print_line(self.json(campaign, coverage, None)),
        })
    }

    fn json(&self, campaign: &Campaign, coverage: &Coverage, count: Option<u128>) -> Value {
        let mut object = json!({
            "n": campaign.board().n(),
            "count": count.map(|count| count.to_string()),
            "balance": balance_json(campaign.balance()),
            "engine": campaign.engine().name(),
            "plan": campaign.plan(),
            "fingerprint": campaign.fingerprint().ok(),
            "core_seconds": campaign.core_time().as_secs_f64(),
            "machines": machines_json(&campaign.contributions()),
            "pieces": coverage.saved,
            "audited_pieces": coverage.audited,
            "missing": campaign.missing_list().ranges(),
        });
        if self.unique {
            object["unique"] = true.into();
        }
        object
    }
}
