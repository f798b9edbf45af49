//! `check`.

use crate::cli::board_options::{input_name, open_input};
use crate::cli::render::{grid::describe, numbers::counted};
use crate::cli::solution_reader::{self, Claim, FORMATS};
use crate::cli::{Exit, console};
use anyhow::{Context, Result, ensure};
use queencount::Solution;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Solutions in any text format that `list` writes; `-` is stdin
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<Exit> {
    let name = input_name(&args.file);
    let (mut checked, mut fault) = (0, None);
    let judge = |Claim { line, n, queens }| {
        checked += 1;
        fault =
            Solution::new(n, queens).err().map(|conflict| format!("line {line}: {}", describe(conflict, n)));
        fault.is_none()
    };
    let input = open_input(&args.file).context(name.clone())?;
    solution_reader::read(input, judge).context(name.clone())?;
    if let Some(fault) = fault {
        console::error(format_args!("{name}: {fault}"));
        return Ok(Exit::CheckFailed);
    }
    ensure!(checked > 0, "{name}: no solutions found; expected {FORMATS}");
    console::print_line(counted(checked, "valid solution"))?;
    Ok(Exit::Done)
}
