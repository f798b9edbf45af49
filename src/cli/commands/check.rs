//! `check`.

use crate::cli::board_options::{input_name, open_input, reader, report_reading};
use crate::cli::checklist::Checklist;
use crate::cli::render::{grid::describe, numbers::counted};
use crate::cli::{Exit, console};
use anyhow::{Context, Result, ensure};
use queencount::Solution;
use queencount::notation::{Claims, Marks};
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

enum Finding {
    Valid(u64),
    Fault(String),
}

pub fn run(args: &Args) -> Result<Exit> {
    let name = input_name(&args.file);
    let mut claims = reader(args.marks).claims(open_input(&args.file).context(name.clone())?);
    match judge(&mut claims, args.complete).context(name.clone())? {
        Finding::Fault(fault) => {
            console::error(format_args!("{name}: {fault}"));
            Ok(Exit::CheckFailed)
        }
        Finding::Valid(count) => {
            report_reading(&args.file, &claims.summary());
            let scope = if args.complete { ", with none missing or repeated" } else { "" };
            console::print_line(counted(count, "valid solution") + scope)?;
            Ok(Exit::Done)
        }
    }
}

fn judge(claims: &mut Claims, must_be_complete: bool) -> Result<Finding> {
    let (mut count, mut checklists) = (0, BTreeMap::new());
    while let Some(claim) = claims.next() {
        let claim = match claim {
            Err(_) if claims.summary().wrong_total().is_some() => break,
            claim => claim?,
        };
        let (line, n) = (claim.line(), claim.n());
        let solution = match claim.solution() {
            Ok(solution) => solution,
            Err(conflict) => return Ok(Finding::Fault(format!("line {line}: {}", describe(conflict, n)))),
        };
        count += 1;
        if must_be_complete {
            let checklist = match checklists.entry(n) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Checklist::new(n)?),
            };
            if !checklist.tick(&solution) {
                return Ok(Finding::Fault(format!("line {line}: {} is repeated", name_of(&solution))));
            }
        }
    }
    ensure!(
        count > 0,
        "no solutions found ({}); expected columns (2 4 1 3), squares (b4 d3 a2 c1), a grid, FEN, JSON or facts",
        claims.summary()
    );
    if let Some((line, total)) = claims.summary().wrong_total() {
        return Ok(Finding::Fault(format!(
            "line {line}: the total of {total} is neither the number of solutions read ({count}) nor the board's true count"
        )));
    }
    Ok(match checklists.values().find_map(Checklist::first_missing) {
        Some(missing) => {
            Finding::Fault(format!("{} is missing; read {}", name_of(missing), claims.summary()))
        }
        None => Finding::Valid(count),
    })
}

fn name_of(solution: &Solution) -> String {
    format!("the solution {solution} (columns from 1)")
}
