//! `merge`.

use super::audit::warn_of_skipped_records;
use super::estimate::usual_sampling;
use super::status::report_trouble;
use crate::cli::options::{self, GlobalOptions, TextOrJson};
use crate::cli::output_file::OutputFile;
use crate::cli::render::campaign::{arrays, machines_json, shard_tally};
use crate::cli::render::evidence::{Evidence, REFEREE, SecondOpinion, Whereabouts};
use crate::cli::render::numbers::counted;
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Context, Result, bail, ensure};
use queencount::board::ReportedCount;
use queencount::record::{Coverage, Verdict};
use queencount::run::Symmetry;
use queencount::{Campaign, Counter, Error, Isa, Sampling, published_count};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

/// From this size, the search for symmetric solutions is long enough to mention.
const SLOW_SYMMETRY_N: usize = 24;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("writing").multiple(true))]
pub struct Args {
    /// Folders of checkpoints, and those below them; or single files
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

    /// Also write a new folder with the report, the count's files and the referee, and no host's name
    #[arg(long, value_name = "OUT", group = "writing")]
    publish: Option<PathBuf>,

    /// How long the report's estimate by another engine samples [default: as for `estimate`]
    #[arg(long, value_name = "S", requires = "writing", value_parser = options::duration, allow_negative_numbers = true)]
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
    let trouble = report_trouble(&campaign);
    if let Verdict::Refuted(_) = campaign.verdict() {
        return Ok(trouble);
    }
    let coverage = campaign.coverage()?;
    warn_of_skipped_records(&coverage);
    let Some(total) = campaign.total() else {
        return Ok(args.print_missing(&campaign, &coverage, trouble));
    };

    let published = published_count(campaign.board().n()).filter(|_| campaign.board().is_empty());
    let has_report = report.is_some() || args.publish.is_some();
    let needs_symmetry = args.unique || (has_report && campaign.board().is_empty());
    let symmetry = if needs_symmetry {
        find_symmetry(&campaign)?
    } else {
        None
    };
    let mut exit = trouble;
    if has_report {
        let fingerprint = &campaign.fingerprint()?;
        let second_opinion = &sample(&campaign, total, args.seconds, global.isa()?)?;
        let campaign = &campaign;
        let coverage = &coverage;
        let places = Whereabouts::AsNamed(&args.folders);
        let evidence = Evidence {
            campaign,
            places,
            total,
            published,
            fingerprint,
            symmetry,
            coverage,
            second_opinion,
        };
        if let Some(file) = &report {
            exit = exit.after(file.write(&evidence.markdown()));
        }
        if let Some(folder) = &args.publish {
            let incomplete = || format!("{} is not complete", folder.display());
            exit = exit.after(publish(evidence, folder).with_context(incomplete));
        }
    }

    // The message of the dispute has the total, and a script must not take it for a checked one.
    if campaign.dispute().is_some() {
        return Ok(exit);
    }
    let n = campaign.board().n();
    console::note(match ReportedCount::of(campaign.board()) {
        Some(reported) => format!("the total matches the Q({n}) reported by {}", reported.source),
        None if published.is_some() => format!("the total matches the published Q({n})"),
        None => "there is no published count to check the total against; `queencount audit` can recheck it"
            .to_owned(),
    });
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

/// The report is of the copy, which names no host.
fn publish(evidence: Evidence, folder: &Path) -> Result<()> {
    let campaign = &evidence.campaign.publish(folder)?;
    let mut coverage = campaign.coverage()?;
    coverage.skipped.clone_from(&evidence.coverage.skipped);
    let evidence = Evidence {
        campaign,
        coverage: &coverage,
        places: Whereabouts::BesideTheReport,
        ..evidence
    };
    for (name, source) in REFEREE.iter().filter(|_| evidence.has_a_referee()) {
        fs::write(folder.join(name), source)?;
    }
    Ok(fs::write(folder.join("report.md"), evidence.markdown())?)
}

fn find_symmetry(campaign: &Campaign) -> Result<Option<Symmetry>, Error> {
    if campaign.board().n() >= SLOW_SYMMETRY_N && campaign.board().is_empty() {
        console::status("counting the symmetric solutions, which may take minutes");
    }
    campaign.symmetry()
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
            "n": campaign.board().n(), "count": count.map(|count| count.to_string()),
            "engine": campaign.engine().name(), "plan": campaign.plan(), "fingerprint": campaign.fingerprint().ok(),
            "core_seconds": campaign.core_time().as_secs_f64(), "machines": machines_json(&campaign.contributions()),
            "pieces": coverage.saved, "audited_pieces": coverage.audited, "missing": campaign.missing_list().ranges(),
        });
        if self.unique {
            object["unique"] = true.into();
        }
        object
    }
}

/// An estimate by another engine; `None` if too little of it was finished to say anything.
fn sample(
    count: &Campaign,
    total: u128,
    time: Option<Duration>,
    isa: Isa,
) -> Result<Option<SecondOpinion>> {
    let board = count.board();
    let (engine, plan) = count.second_opinion();
    // Fixed, so that nobody can try seeds until one flatters the total.
    let seed = u64::from_str_radix(&count.fingerprint()?, 16)?;
    let sampling = time.map_or_else(|| usual_sampling(board, engine), Sampling::For);
    let counter = Counter::for_board(board.clone())
        .engine(engine)
        .plan(plan)
        .isa(isa);
    let estimate = counter
        .progress(Meter::for_counter(format!("sampling {engine}")))
        .estimate(sampling, seed);
    if let Err(Error::TimeLimit) = estimate {
        console::warning(format!(
            "{engine} finished too little for an estimate; give more --seconds"
        ));
        return Ok(None);
    }
    let opinion = SecondOpinion {
        estimate: estimate?,
        seed,
    };
    if let Some(exact) = opinion.estimate.exact.filter(|&exact| exact != total) {
        bail!(count.refute(&format!(
            "the shards add up to {total}, but {engine} counts {exact}"
        )));
    } else if !opinion.admits(total) {
        let doubt = format!("the total is outside the 95% interval that {engine} estimates");
        console::warning(
            doubt + ", as one right total in twenty is; give more --seconds, and audit",
        );
    }
    Ok(Some(opinion))
}
