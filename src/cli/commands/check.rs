//! `check`.

use crate::cli::board_options::{input_name, open_input, reader, report_reading};
use crate::cli::checklist::Checklist;
use crate::cli::render::grid::{self, Mark};
use crate::cli::render::numbers::counted;
use crate::cli::{Exit, console};
use anyhow::{Context, Result, ensure};
use queencount::board::Conflict;
use queencount::notation::{Claim, Claims, Marks};
use queencount::{Solution, Square};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

/// The largest board whose drawing fits 80 columns.
const MAX_DRAWN: usize = 26;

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
    NoSolution(Claim, Conflict),
}

pub fn run(args: &Args) -> Result<Exit> {
    let name = input_name(&args.file);
    ensure!(
        name.parse::<usize>().is_err() || args.file.exists(),
        "there is no file named {name}. `check` reads a solver's output, as in `queencount list \
         {name} | queencount check`; \
         to count solutions, use `queencount {name}`"
    );
    let mut claims = reader(args.marks).claims(open_input(&args.file).context(name.clone())?);
    match judge(&mut claims, args.complete).context(name.clone())? {
        Finding::Fault(fault) => {
            console::error(format_args!("{name}: {fault}"));
            Ok(Exit::CheckFailed)
        }
        Finding::NoSolution(claim, conflict) => {
            let words = match claim.base() {
                1 => grid::describe(conflict, claim.n()),
                base => format!("{} (counted from {base})", conflict.counted_from(base)),
            };
            console::error(format_args!("{name}: line {}: {words}", claim.line()));
            if let Conflict::Attack(a, b) = conflict
                && claim.n() <= MAX_DRAWN
            {
                console::picture(&drawing(&claim, [a, b]));
            }
            Ok(Exit::CheckFailed)
        }
        Finding::Valid(count) => {
            report_reading(&args.file, &claims.summary());
            let scope = if args.complete {
                ", with none missing or repeated"
            } else {
                ""
            };
            console::print_line(counted(count, "valid solution") + scope)?;
            Ok(Exit::Done)
        }
    }
}

fn judge(claims: &mut Claims, must_be_complete: bool) -> Result<Finding> {
    let mut count = 0;
    let mut base = 1;
    let mut checklists = BTreeMap::new();
    while let Some(claim) = claims.next() {
        let claim = match claim {
            Err(_) if claims.summary().wrong_total().is_some() => break,
            claim => claim?,
        };
        let line = claim.line();
        let n = claim.n();
        let solution = match claim.solution() {
            Ok(solution) => solution,
            Err(conflict) => return Ok(Finding::NoSolution(claim, conflict)),
        };
        count += 1;
        base = claim.base();
        if must_be_complete {
            let checklist = match checklists.entry(n) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Checklist::new(n)?),
            };
            if !checklist.tick(&solution) {
                return Ok(Finding::Fault(format!(
                    "line {line}: {} is repeated",
                    name_of(&solution, base)
                )));
            }
        }
    }
    let summary = claims.summary();
    let expected = "columns (2 4 1 3), squares (b4 d3 a2 c1), a grid, FEN, JSON or facts";
    ensure!(
        count > 0,
        "no solutions found ({summary}); expected {expected}"
    );
    if let Some((line, total)) = summary.wrong_total() {
        let fault =
            format!("neither the number of solutions read ({count}) nor the board's true count");
        return Ok(Finding::Fault(format!(
            "line {line}: the total of {total} is {fault}"
        )));
    }
    Ok(
        match checklists.values().find_map(Checklist::first_missing) {
            Some(missing) => Finding::Fault(format!(
                "{} is missing; read {summary}",
                name_of(missing, base)
            )),
            None => Finding::Valid(count),
        },
    )
}

fn name_of(solution: &Solution, base: usize) -> String {
    let columns: Vec<_> = solution
        .columns()
        .iter()
        .map(|column| (column + base).to_string())
        .collect();
    format!("the solution {} (columns from {base})", columns.join(" "))
}

fn drawing(claim: &Claim, at_fault: [Square; 2]) -> String {
    grid::text(claim.n(), claim.base(), |square| {
        match claim.queens().any(|queen| queen == square) {
            true if at_fault.contains(&square) => Mark::Tried,
            true => Mark::Queen,
            false => Mark::Open,
        }
    })
}
