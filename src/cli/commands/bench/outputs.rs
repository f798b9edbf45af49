//! Where `bench` writes, and in which format.

use crate::cli::output_file::{OutputFile, extension, format_to_print};
use crate::cli::render::bench::Format;
use crate::cli::signals::Deferral;
use crate::cli::{Exit, console};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::time::Duration;

/// How long a reader that has stopped reading may hold up a signal.
const GRACE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct OutputOptions {
    /// How to write the result [default: table; with --output, by its extension, or json]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the result to this file, and show the table; - is stdout, without the table
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Draw the result as an SVG chart
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// Files that are known to be writable.
pub struct Outputs {
    /// That of the output file, or else of stdout.
    pub format: Format,
    printed: Option<Format>,
    output: Option<OutputFile>,
    plot: Option<OutputFile>,
}

impl OutputOptions {
    pub fn check(&self, inputs: &[PathBuf]) -> Result<Outputs> {
        let other_formats = ["png", "jpg", "jpeg", "pdf", "json", "csv"];
        let is_other_format = other_formats.contains(&extension(self.plot.as_deref()).as_str());
        ensure!(!is_other_format, "--plot draws only SVG; name a FILE.svg");
        let [output, plot] =
            OutputFile::check([("--output", &self.output), ("--plot", &self.plot)], inputs)?;
        let printed = format_to_print(self.format, Format::Table, [&output, &plot]);
        let is_shared = plot.as_ref().is_some_and(OutputFile::is_stdout) && printed.is_some();
        ensure!(
            !is_shared,
            "--plot has stdout, so --format needs an --output"
        );
        let format = self
            .format
            .unwrap_or(match extension(self.output.as_deref()).as_str() {
                _ if output.is_none() => Format::Table,
                "csv" => Format::Csv,
                "md" => Format::Markdown,
                "txt" => Format::Table,
                _ => Format::Json,
            });
        Ok(Outputs {
            format,
            printed,
            output,
            plot,
        })
    }
}

impl Outputs {
    /// Each goes ahead even if another fails, so that a full disk does not lose the result. A table
    /// has no room for `remarks`: they go to stderr, and below it in a file.
    pub fn write(
        &self,
        mut exit: Exit,
        deferral: &Deferral,
        render: impl Fn(Format) -> String,
        chart: impl Fn() -> Result<String>,
        remarks: &[String],
    ) -> Exit {
        let saved = || {
            let mut text = render(self.format);
            if self.format == Format::Table
                && !self.output.as_ref().is_some_and(OutputFile::is_stdout)
            {
                text.extend(
                    remarks
                        .iter()
                        .map(|remark| console::one_line(remark) + "\n"),
                );
            }
            text
        };
        let write_files = |mut exit: Exit, are_regular: bool| {
            let is_due = |file: &&OutputFile| file.is_regular() == are_regular;
            if let Some(file) = self.output.as_ref().filter(is_due) {
                exit = exit.after(file.write(&saved()));
            }
            if let Some(file) = self.plot.as_ref().filter(is_due) {
                exit = exit.after(chart().and_then(|chart| file.write(&chart)));
            }
            exit
        };
        // Those that are least likely to keep us waiting come first.
        exit = write_files(exit, true);
        deferral.limit_to(GRACE);
        if let Some(format) = self.printed {
            exit = exit.after(console::print(render(format)));
        }
        write_files(exit, false)
    }
}
