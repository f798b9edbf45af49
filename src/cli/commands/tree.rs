//! `tree`.

use crate::cli::options::{self, SeedOption, TextOrJson};
use crate::cli::render::numbers::{grouped, significant};
use crate::cli::render::table::Table;
use crate::cli::{Exit, console, progress::Meter};
use anyhow::Result;
use queencount::{Board, TreeEstimate, TreeSize, explore::RandomPath};
use serde_json::json;

/// Paths whose branching is shown. All of them count towards the estimate.
const MAX_SHOWN: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32
    #[arg(
        value_parser = options::whole_number(0..=Board::MAX_EMPTY_N),
        allow_negative_numbers = true
    )]
    n: usize,

    /// Estimate from this many random paths, in place of the exact walk
    #[arg(
        long,
        value_name = "K",
        value_parser = options::whole_number(1..=TreeEstimate::MAX_SAMPLES),
        allow_negative_numbers = true
    )]
    samples: Option<usize>,

    #[command(flatten)]
    seed: SeedOption,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: &Args) -> Result<Exit> {
    let n = args.n;
    let seed = args.seed.value();
    let exhaustive = TreeSize::exhaustive(args.n)?;
    let estimate = args
        .samples
        .map(|samples| TreeEstimate::sample(n, samples, seed))
        .transpose()?;
    let rounded = |nodes: &f64| nodes.round() as u128;
    let (levels, nodes) = match &estimate {
        Some(TreeEstimate { levels, nodes, .. }) => {
            (levels.iter().map(rounded).collect(), rounded(nodes))
        }
        None => {
            let meter = Meter::new(format!("walking n={n}"));
            let tree = TreeSize::backtracking_with_progress(n, |fraction| meter.update(fraction))?;
            (tree.levels.clone(), tree.nodes())
        }
    };
    let shown = estimate
        .iter()
        .flat_map(|estimate| &estimate.paths)
        .take(MAX_SHOWN);
    if args.format == TextOrJson::Json {
        let strings = |levels: &[u128]| levels.iter().map(u128::to_string).collect::<Vec<_>>();
        let mut object = json!({
            "n": n, "levels": strings(&levels), "nodes": nodes.to_string(),
            "exhaustive_levels": strings(&exhaustive.levels),
            "exhaustive_nodes": exhaustive.nodes().to_string(),
            "estimate": estimate.as_ref().map(|estimate| estimate.nodes),
            "standard_error": estimate.as_ref().and_then(|estimate| estimate.standard_error),
        });
        if estimate.is_some() {
            object["seed"] = seed.to_string().into();
            let path = |path: &RandomPath| {
                let nodes = path.nodes().to_string();
                json!({ "branching": path.branching, "nodes": nodes })
            };
            object["paths"] = shown.map(path).collect();
        }
        console::print_line(object)?;
        return Ok(Exit::Done);
    }

    let found = if estimate.is_some() {
        "estimated"
    } else {
        "nodes"
    };
    let mut table = Table::new(&["level", found, "permutations", "share"]);
    let rows = (0..=n).map(|level| (level.to_string(), levels[level], exhaustive.levels[level]));
    for (name, nodes, all) in rows.chain([("total".to_owned(), nodes, exhaustive.nodes())]) {
        let share = significant(100.0 * nodes as f64 / all as f64) + "%";
        table.add([name, grouped(nodes), grouped(all), share]);
    }
    let Some(estimate) = &estimate else {
        console::print(table.text())?;
        return Ok(Exit::Done);
    };
    let mut paths = Table::new(&["path", "nodes", "safe squares in each row"]);
    for (number, path) in (1..).zip(shown) {
        let branching: Vec<_> = path
            .branching
            .iter()
            .map(|children| format!("{children:>2}"))
            .collect();
        let branching = format!("{:1$}", branching.join(" "), (3 * n).max(24));
        paths.add([format!("{number}"), grouped(path.nodes()), branching]);
    }
    let error = estimate
        .standard_error
        .map_or("unknown".to_owned(), |error| grouped(error.round()));
    let nodes = grouped(nodes);
    let samples = estimate.paths.len();
    let summary = format!(
        "estimate {nodes} nodes, standard error {error}, from {samples} paths (seed {seed})"
    );
    console::print(format_args!(
        "{}\n{}\n{summary}\n",
        paths.text(),
        table.text()
    ))?;
    Ok(Exit::Done)
}
