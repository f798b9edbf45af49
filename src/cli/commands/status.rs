//! `status`.

use crate::cli::render::campaign::{percent_done, shard_tally, shards_json, shards_table};
use crate::cli::render::numbers::duration;
use crate::cli::{Exit, console, options::TextOrJson};
use anyhow::Result;
use queencount::Campaign;
use serde_json::Value;
use std::path::PathBuf;
use std::time::SystemTime;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of checkpoints, and those below them; or single files
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// Show a line for each started shard: share done, machines, last save
    #[arg(long)]
    shards: bool,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: &Args) -> Result<Exit> {
    let campaign = Campaign::open(&args.folders)?;
    if let Err(refutation) = campaign.coverage() {
        console::warning(refutation);
    }
    match args.format {
        TextOrJson::Json => console::print_line(json(&campaign, args.shards))?,
        TextOrJson::Text if args.shards => console::print(shards_table(&campaign, SystemTime::now()))?,
        TextOrJson::Text => console::print(summary(&campaign))?,
    }
    Ok(Exit::Done)
}

fn json(campaign: &Campaign, lists_shards: bool) -> Value {
    let (board, (finished, all)) = (campaign.board(), shard_tally(campaign));
    let mut object = serde_json::json!({
        "n": board.n(), "queens": board.queens().count(), "blocked": board.blocked().count(),
        "engine": campaign.engine().name(), "shards": all, "shards_finished": finished, "done": campaign.fraction_done(),
        "core_seconds": campaign.core_time().as_secs_f64(),
        "core_seconds_left": campaign.core_time_left().map(|left| left.as_secs_f64()),
    });
    if lists_shards {
        object["started"] = shards_json(campaign);
    }
    object
}

fn summary(campaign: &Campaign) -> String {
    let (board, (finished, all)) = (campaign.board(), shard_tally(campaign));
    let constraints = if board.is_empty() { "" } else { " with placed queens or blocked squares" };
    let left = match campaign.core_time_left() {
        _ if finished == all => "none".to_owned(),
        Some(left) => format!("about {} of core time (a projection)", duration(left.as_secs_f64())),
        None => "not known yet".to_owned(),
    };
    format!(
        "count      n={}{constraints}, on {}\nshards     {finished} of {all} finished\ndone       {}\ncore time  {}\ntime left  {left}\n",
        board.n(),
        campaign.engine(),
        percent_done(campaign.fraction_done()),
        duration(campaign.core_time().as_secs_f64())
    )
}
