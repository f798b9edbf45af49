//! `check`.

use crate::cli::board_options::{input_name, open_input, reader, report_reading};
use crate::cli::checklist::Checklist;
use crate::cli::render::{grid::describe, numbers::counted};
use crate::cli::{Exit, console};
use anyhow::{Context, Result, ensure};
use queencount::{Claims, Marks, Solution};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Solutions as grids, lists, squares, FEN, JSON or facts; `-` is stdin
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Also confirm that every solution of each size in the file is there, once
    #[arg(long)]
    complete: bool,

    /// A grid's marks for a queen, an open square and perhaps a blocked one, as in Q0 or 'Q.*'
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    marks: Option<Marks>,
}

enum Verdict {
    Valid(u64),
    Fault(String),
}

pub fn run(args: &Args) -> Result<Exit> {
    let name = input_name(&args.file);
    let mut claims = reader(args.marks).claims(open_input(&args.file).context(name.clone())?);
    match judge(&mut claims, args.complete).context(name.clone())? {
        Verdict::Fault(fault) => {
            console::error(format_args!("{name}: {fault}"));
            Ok(Exit::CheckFailed)
        }
        Verdict::Valid(count) => {
            report_reading(&args.file, &claims.summary());
            let scope = if args.complete { ", with none missing or repeated" } else { "" };
            console::print_line(counted(count, "valid solution") + scope)?;
            Ok(Exit::Done)
        }
    }
}

fn judge(claims: &mut Claims, must_be_complete: bool) -> Result<Verdict> {
    let (mut count, mut checklists) = (0, BTreeMap::new());
    for claim in claims.by_ref() {
        let claim = claim?;
        let (line, n) = (claim.line(), claim.n());
        let solution = match claim.solution() {
            Ok(solution) => solution,
            Err(conflict) => return Ok(Verdict::Fault(format!("line {line}: {}", describe(conflict, n)))),
        };
        count += 1;
        if must_be_complete {
            let checklist = match checklists.entry(n) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Checklist::new(n)?),
            };
            if !checklist.tick(&solution) {
                return Ok(Verdict::Fault(format!("line {line}: {} is repeated", name_of(&solution))));
            }
        }
    }
    ensure!(
        count > 0,
        "no solutions found ({}); expected columns (2 4 1 3), squares (b4 d3 a2 c1), a grid, FEN, JSON or facts",
        claims.summary()
    );
    Ok(match checklists.values().find_map(Checklist::first_missing) {
        Some(missing) => {
            Verdict::Fault(format!("{} is missing; read {}", name_of(missing), claims.summary()))
        }
        None => Verdict::Valid(count),
    })
}

fn name_of(solution: &Solution) -> String {
    format!("the solution {solution} (columns from 1)")
}
