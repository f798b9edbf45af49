//! `merge`.

use super::audit::warn_of_skipped_records;
use super::estimate::usual_sampling;
use crate::cli::options::{self, GlobalOptions, TextOrJson};
use crate::cli::output_file::OutputFile;
use crate::cli::render::campaign::{arrays, machines_json, shard_tally};
use crate::cli::render::record::{Record, SecondOpinion};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Result, ensure};
use queencount::{Campaign, Counter, Coverage, Error, Sampling, Shard, Symmetry, published_count};
use serde_json::{Value, json};
use std::{path::PathBuf, time::Duration};

/// From this size, the search for symmetric solutions is long enough to mention.
const SLOW_SYMMETRY_N: usize = 24;

#[derive(clap::Args)]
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
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// How long the report's estimate by another engine samples [default: as for `estimate`]
    #[arg(long, value_name = "S", requires = "report", value_parser = options::duration, allow_negative_numbers = true)]
    seconds: Option<Duration>,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let [report] = OutputFile::check([("--report", &args.report)], &args.folders)?;
    ensure!(
        args.format == TextOrJson::Text || !report.as_ref().is_some_and(OutputFile::is_stdout),
        "--report and --format json cannot both have stdout"
    );
    let campaign = Campaign::open(&args.folders)?;
    let coverage = campaign.coverage()?;
    warn_of_skipped_records(&coverage);
    let Some(total) = campaign.total() else { return Ok(args.print_missing(&campaign, &coverage)) };

    let published = check_against_published(&campaign, total)?;
    let needs_symmetry = args.unique || (report.is_some() && campaign.board().is_empty());
    let symmetry = if needs_symmetry { find_symmetry(&campaign)? } else { None };
    let mut written = Ok(());
    if let Some(file) = &report {
        let fingerprint = campaign.fingerprint()?;
        let second_opinion = args.second_opinion(&campaign, total, &fingerprint, global)?;
        let (campaign, coverage, places) = (&campaign, &coverage, &args.folders[..]);
        let record =
            Record { campaign, places, total, published, fingerprint, symmetry, coverage, second_opinion };
        written = file.write(&record.markdown());
    }

    console::note(match published {
        Some(_) => format!("the total matches the published Q({})", campaign.board().n()),
        None => {
            "there is no published count to check the total against; `queencount audit` can recheck it".into()
        }
    });
    let count = symmetry.filter(|_| args.unique).map_or(total, |symmetry| symmetry.unique);
    let printed = match args.format {
        // The report holds the count.
        TextOrJson::Text if report.as_ref().is_some_and(OutputFile::is_stdout) => Ok(()),
        TextOrJson::Text => console::print_line(count),
        TextOrJson::Json => console::print_line(args.json(&campaign, &coverage, Some(count))),
    };
    Ok(Exit::Done.after(written).after(printed))
}

/// The published count, if there is one. It must be the `total`.
fn check_against_published(campaign: &Campaign, total: u128) -> Result<Option<u128>, Error> {
    let n = campaign.board().n();
    match published_count(n).filter(|_| campaign.board().is_empty()) {
        Some(published) if published != total => Err(Error::Mismatch(format!(
            "the shards add up to {total}, which does not match the published Q({n}) = {published}; run `queencount audit`"
        ))),
        published => Ok(published),
    }
}

fn find_symmetry(campaign: &Campaign) -> Result<Option<Symmetry>, Error> {
    if campaign.board().n() >= SLOW_SYMMETRY_N && campaign.board().is_empty() {
        console::status("counting the symmetric solutions, which may take minutes");
    }
    campaign.symmetry()
}

impl Args {
    fn print_missing(&self, campaign: &Campaign, coverage: &Coverage) -> Exit {
        let (finished, all) = shard_tally(campaign);
        let what = if self.report.is_some() { "total or report" } else { "total" };
        console::note(format_args!("no {what} yet: {} of {all} shards are unfinished", all - finished));
        Exit::Unfinished.after(match self.format {
            TextOrJson::Text => console::print(arrays(campaign)),
            TextOrJson::Json => console::print_line(self.json(campaign, coverage, None)),
        })
    }

    fn json(&self, campaign: &Campaign, coverage: &Coverage, count: Option<u128>) -> Value {
        let missing: Vec<_> = campaign.missing().iter().map(Shard::to_string).collect();
        let mut object = json!({
            "n": campaign.board().n(), "count": count.map(|count| count.to_string()),
            "engine": campaign.engine().name(), "plan": campaign.plan(), "fingerprint": campaign.fingerprint().ok(),
            "core_seconds": campaign.core_time().as_secs_f64(), "machines": machines_json(&campaign.contributions()),
            "pieces": coverage.saved, "audited_pieces": coverage.audited, "missing": missing,
        });
        if self.unique {
            object["unique"] = true.into();
        }
        object
    }

    /// An estimate by another engine; `None` if too little of it was finished to say anything.
    fn second_opinion(
        &self,
        campaign: &Campaign,
        total: u128,
        fingerprint: &str,
        global: &GlobalOptions,
    ) -> Result<Option<SecondOpinion>> {
        let (board, engine) = (campaign.board(), campaign.other_engine());
        // Fixed, so that nobody can try seeds until one flatters the total.
        let seed = u64::from_str_radix(fingerprint, 16)?;
        let sampling = self.seconds.map_or_else(|| usual_sampling(board, engine), Sampling::For);
        let counter = Counter::for_board(board.clone()).engine(engine).isa(global.isa()?);
        let estimate =
            match counter.progress(Meter::for_counter(format!("sampling {engine}"))).estimate(sampling, seed)
            {
                Err(Error::TimeLimit) => {
                    console::warning(format_args!(
                        "{engine} finished too little for an estimate; give more --seconds"
                    ));
                    return Ok(None);
                }
                estimate => estimate?,
            };
        if let Some(exact) = estimate.exact.filter(|&exact| exact != total) {
            return Err(Error::Mismatch(format!(
                "the shards add up to {total}, but {engine} counts {exact}"
            ))
            .into());
        }
        let opinion = SecondOpinion { estimate, seed };
        if !opinion.admits(total) {
            console::warning(format_args!(
                "the total is outside the 95% interval that {engine} estimates, as one right total in twenty is; give more --seconds, and audit"
            ));
        }
        Ok(Some(opinion))
    }
}
