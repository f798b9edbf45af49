//! `compare`, and the reporting that it shares with `gate`.

use crate::cli::render::comparison::{Format, render};
use crate::cli::{Exit, console, options, output_file::OutputFile};
use crate::measure::compare::{Comparison, compare};
use crate::measure::{report::Report, statistics::Verdict};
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
    #[arg(long, value_name = "PERCENT", default_value = "5", value_parser = options::percentage, allow_negative_numbers = true)]
    pub threshold: f64,

    /// Exit 3 when undecided, instead of warning
    #[arg(long)]
    strict: bool,

    /// How to write the result [default: table; with --output, markdown for .md, or json]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the result to this file, and show the table
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also append a Markdown summary to this file, such as $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

impl VerdictOptions {
    /// Checks the output files, runs `judge`, and reports what it found.
    pub fn report(&self, judge: impl FnOnce() -> Result<Comparison>) -> Result<Exit> {
        let output = OutputFile::if_given(self.output.as_deref())?;
        let summary = OutputFile::if_given(self.summary.as_deref())?;
        let comparison = judge()?;
        let format = self.format.unwrap_or(match &self.output {
            Some(path) if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) => {
                Format::Markdown
            }
            Some(_) => Format::Json,
            None => Format::Table,
        });
        let shown =
            console::print(render(&comparison, if output.is_some() { Format::Table } else { format }));
        output.iter().try_for_each(|file| file.replace(&render(&comparison, format)))?;
        summary.iter().try_for_each(|file| file.append(&(render(&comparison, Format::Markdown) + "\n")))?;
        comparison.failure.iter().for_each(console::error);
        // A closed pipe must not turn a regression into a success.
        match comparison.verdict {
            Verdict::Regression => return Ok(Exit::CheckFailed),
            Verdict::Undecided => console::warning(
                "undecided: the interval reaches past the threshold; measure for longer, or on a quieter machine",
            ),
            Verdict::Pass => {}
        }
        if comparison.verdict == Verdict::Undecided && self.strict {
            return Ok(Exit::Unfinished);
        }
        Ok(shown.map(|()| Exit::Done)?)
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    args.verdict.report(|| {
        let names = [&args.old, &args.new].map(|path| path.display().to_string());
        compare([&Report::load(&args.old)?, &Report::load(&args.new)?], names, args.verdict.threshold)
    })
}
