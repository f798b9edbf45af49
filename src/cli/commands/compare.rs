//! `compare`, and the reporting that it shares with `gate`.

use crate::cli::output_file::{OutputFile, extension, format_to_print};
use crate::cli::render::comparison::{Format, render};
use crate::cli::render::numbers::counted;
use crate::cli::{Exit, console, options};
use crate::measure::compare::{Comparison, Names, compare};
use crate::measure::{report::Report, statistics::SpeedVerdict};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier result of `bench --format json`
    #[arg(value_name = "OLD.json")]
    old: PathBuf,

    /// The later one
    #[arg(value_name = "NEW.json")]
    new: PathBuf,

    #[command(flatten)]
    verdict: VerdictOptions,
}

#[derive(clap::Args)]
pub struct VerdictOptions {
    /// The slowdown to tolerate, in percent
    #[arg(
        long,
        value_name = "PERCENT",
        default_value = "5",
        value_parser = options::percentage,
        allow_negative_numbers = true
    )]
    pub threshold: f64,

    /// Exit 3 when undecided, or when the new result lacks rows; this is the default
    #[arg(long, overrides_with_all = ["strict", "no_strict"])]
    strict: bool,

    /// Only warn of those
    #[arg(long, overrides_with_all = ["strict", "no_strict"])]
    no_strict: bool,

    /// How to write the result [default: table; with --output, markdown for .md, or json]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the result to this file, and show the table; - is stdout, without the table
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also append a Markdown summary to this file, such as $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

impl VerdictOptions {
    /// Checks that the output files can be written and are not `inputs`, runs `judge`, and reports
    /// what it found.
    pub fn report(
        &self,
        inputs: &[PathBuf],
        judge: impl FnOnce() -> Result<Comparison>,
    ) -> Result<Exit> {
        let [output, summary] = OutputFile::check(
            [("--output", &self.output), ("--summary", &self.summary)],
            inputs,
        )?;
        let mut comparison = judge()?;
        if !self.no_strict {
            comparison.require_every_row();
        }
        let is_markdown = extension(self.output.as_deref()) == "md";
        let format = self.format.unwrap_or(if is_markdown {
            Format::Markdown
        } else {
            Format::Json
        });
        let mut exit = match comparison.verdict {
            SpeedVerdict::Regression => Exit::CheckFailed,
            SpeedVerdict::Undecided if !self.no_strict => Exit::Unfinished,
            SpeedVerdict::Undecided | SpeedVerdict::Pass => Exit::Done,
        };
        if let Some(printed) = format_to_print(self.format, Format::Table, [&output, &summary]) {
            exit = exit.after(console::print(render(&comparison, printed)));
        }
        if let Some(file) = output {
            exit = exit.after(file.write(&render(&comparison, format)));
        }
        if let Some(file) = summary {
            exit = exit.after(file.append(&(render(&comparison, Format::Markdown) + "\n")));
        }
        comparison.failure.iter().for_each(console::error);
        if let Some(advice) = &comparison.advice {
            console::warning(format_args!("undecided; to decide it, {advice}"));
        }
        if let Some(first) = comparison.missing.first() {
            let rows = counted(comparison.missing.len() as u64, "row");
            console::warning(format!(
                "{rows} of the old result went unjudged, as the new one lacks {first}"
            ));
        }
        Ok(exit)
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    args.verdict
        .report(&[args.old.clone(), args.new.clone()], || {
            let names = Names {
                old: args.old.display().to_string(),
                new: args.new.display().to_string(),
            };
            compare(
                &Report::load(&args.old)?,
                &Report::load(&args.new)?,
                names,
                args.verdict.threshold,
            )
        })
}
