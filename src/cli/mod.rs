//! The command line: all printing, colour, signals and exit codes.

mod allocator;
mod board_options;
mod checklist;
mod commands;
mod console;
mod exit;
mod keys;
mod options;
mod output_file;
mod progress;
mod render;
mod signals;

use clap::{Args, Parser, Subcommand, error::ErrorKind};
use commands::Command;
use exit::Exit;
use options::GlobalOptions;
use std::{ffi::OsString, process::ExitCode};

/// Counts N-queens solutions fast, benchmarks cores, and gates CI on performance.
#[derive(Parser)]
#[command(name = "queencount", version, arg_required_else_help = true, after_help = AFTER_HELP)]
#[command(override_usage = "queencount [OPTIONS] <N>\n       queencount [OPTIONS] <COMMAND>")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalOptions,
}

const AFTER_HELP: &str = "`queencount 18` is short for `queencount count 18`.

Exit codes: 0 done; 1 a check failed; 2 bad usage, input or I/O; 3 unfinished; \
128 plus the signal's number after a signal, as in 130 for SIGINT and 143 for SIGTERM.";

pub fn main() -> ExitCode {
    allocator::respect_address_limit();
    signals::install();
    let outcome = match Cli::try_parse_from(with_default_command(std::env::args_os().collect())) {
        Ok(Cli { command, global }) => {
            console::set_quiet(global.quiet);
            command.run(&global)
        }
        Err(error) => Ok(report_usage(&error)),
    };
    let exit = outcome.unwrap_or_else(|error| Exit::report(&error));
    signals::exit_if_signalled();
    ExitCode::from(exit as u8)
}

/// Inserts `count` unless the first word after the global options names a command.
fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let probe = clap::Command::new("queencount")
        .version("")
        .allow_external_subcommands(true);
    let has_command = match GlobalOptions::augment_args(probe).try_get_matches_from(&arguments) {
        Ok(matches) => matches.subcommand().is_none_or(|(word, rest)| {
            let next = rest
                .get_many::<OsString>("")
                .and_then(|mut words| words.next());
            // A word before the size is a command, perhaps mistyped; clap then suggests one.
            let precedes_a_value =
                next.is_some_and(|next| !next.as_encoded_bytes().starts_with(b"-"));
            word == "help"
                || Command::has_subcommand(word)
                || (word.starts_with(char::is_alphabetic) && precedes_a_value)
        }),
        Err(error) => error.kind() != ErrorKind::UnknownArgument,
    };
    if !has_command {
        arguments.insert(1, "count".into());
    }
    arguments
}

/// Prints help as clap made it, and a mistake as one line.
fn report_usage(error: &clap::Error) -> Exit {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        let _ = error.print();
        return if error.use_stderr() {
            Exit::BadInput
        } else {
            Exit::Done
        };
    }
    let text = error.render().to_string();
    let parts = text
        .split("\n\n")
        .filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    let parts: Vec<_> = parts
        .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    console::error(parts.join("; ").trim_start_matches("error: "));
    Exit::BadInput
}
