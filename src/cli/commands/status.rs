//! `status`.

use crate::cli::render::numbers::duration;
use crate::cli::{Exit, console, options::TextOrJson};
use anyhow::Result;
use queencount::Campaign;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of checkpoints; those below them are read too
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: &Args) -> Result<Exit> {
    let campaign = Campaign::open(&args.folders)?;
    let (board, engine, shards) = (campaign.board(), campaign.engine(), campaign.shard_count());
    let (n, finished, done) =
        (board.n(), shards as usize - campaign.unfinished().len(), campaign.fraction_done());
    let (spent, left) =
        (campaign.core_time().as_secs_f64(), campaign.core_time_left().map(|left| left.as_secs_f64()));
    if args.format == TextOrJson::Json {
        console::print_line(serde_json::json!({
            "n": n, "queens": board.queens().count(), "blocked": board.blocked().count(), "engine": engine.name(),
            "shards": shards, "shards_finished": finished, "done": done, "core_seconds": spent, "core_seconds_left": left,
        }))?;
        return Ok(Exit::Done);
    }
    let constraints = if board.is_empty() { "" } else { " with placed queens or blocked squares" };
    let left = match left {
        _ if finished == shards as usize => "none".to_owned(),
        Some(left) => format!("about {} of core time (a projection)", duration(left)),
        None => "not known yet".to_owned(),
    };
    // Rounded down, so that 100% means finished.
    let percent = (done * 1e4).floor() / 100.0;
    console::print(format_args!(
        "count      n={n}{constraints}, on {engine}\nshards     {finished} of {shards} finished\ndone       {percent:.2}%\ncore time  {}\ntime left  {left}\n",
        duration(spent)
    ))?;
    Ok(Exit::Done)
}
