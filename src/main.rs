//! The `queencount` command.

mod cli;
mod measure;

fn main() -> std::process::ExitCode {
    cli::main()
}
