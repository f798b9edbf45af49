//! `status`.

use crate::cli::render::campaign::{
    balance_json, percent_done, shard_tally, shards_json, shards_table,
};
use crate::cli::render::numbers::time;
use crate::cli::{Exit, console, options::TextOrJson};
use anyhow::Result;
use queencount::Campaign;
use queencount::record::Verdict;
use queencount::run::BalanceCheck;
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
    let campaign = Campaign::read(&args.folders)?;
    let printed = match args.format {
        TextOrJson::Json => console::print_line(json(&campaign, args.shards)),
        TextOrJson::Text if args.shards => {
            console::print(shards_table(&campaign, SystemTime::now()))
        }
        TextOrJson::Text => console::print(summary(&campaign)),
    };
    Ok(report_trouble(&campaign).after(printed))
}

/// Names each file that cannot be read, and any refutation or dispute. `Done` if there is none of
/// those.
fn report_trouble(campaign: &Campaign) -> Exit {
    campaign.unreadable().for_each(console::error);
    if let Verdict::Refuted(reason) = campaign.verdict() {
        console::error(reason);
        return Exit::CheckFailed;
    }
    if let Some(dispute) = campaign.dispute() {
        console::error(dispute);
        return Exit::CheckFailed;
    }
    if campaign.unreadable().next().is_some() {
        Exit::BadInput
    } else {
        Exit::Done
    }
}

/// The same, and it notes a refutation beside the shards, for the record. `status` only looks.
pub(super) fn note_and_report_trouble(campaign: &Campaign) -> Exit {
    // The files themselves go on refuting the count, even if no note can be written.
    let _ = campaign.note_refutation();
    report_trouble(campaign)
}

fn state(campaign: &Campaign) -> &'static str {
    match campaign.verdict() {
        Verdict::Unfinished => "unfinished",
        Verdict::Refuted(_) => "refuted",
        Verdict::Total(_) if campaign.dispute().is_some() => "disputed",
        Verdict::Total(_) => "finished",
    }
}

fn json(campaign: &Campaign, lists_shards: bool) -> Value {
    let board = campaign.board();
    let (finished, all) = shard_tally(campaign);
    let mut object = serde_json::json!({
        "n": board.n(), "queens": board.queens().count(), "blocked": board.blocked().count(),
        "engine": campaign.engine().name(), "plan": campaign.plan(), "verdict": state(campaign),
        "balance": balance_json(campaign.balance()),
        "shards": all, "shards_finished": finished, "done": campaign.fraction_done(),
        "core_seconds": campaign.core_time().as_secs_f64(),
        "core_seconds_left": campaign.core_time_left().map(|left| left.as_secs_f64()),
        "seconds_left": campaign.time_left().map(|left| left.as_secs_f64()),
        "unreadable": campaign.unreadable().map(|error| error.to_string()).collect::<Value>(),
    });
    if lists_shards {
        object["started"] = shards_json(campaign);
    }
    object
}

fn summary(campaign: &Campaign) -> String {
    let board = campaign.board();
    let (finished, all) = shard_tally(campaign);
    let constraints = if board.is_empty() {
        ""
    } else {
        " with placed queens or blocked squares"
    };
    let left = match (
        campaign.time_left().map(time),
        campaign.core_time_left().map(time),
    ) {
        _ if finished == all => "none".to_owned(),
        (Some(wall), Some(core)) => {
            format!("about {wall} at the present pace, or {core} of core time (a projection)")
        }
        (None, Some(core)) => format!("about {core} of core time (a projection)"),
        _ => "not known yet, as too little is counted to go by".to_owned(),
    };
    let n = board.n();
    let engine = campaign.engine();
    let plan = campaign.plan();
    let verdict = state(campaign);
    let done = percent_done(campaign.fraction_done());
    let core = time(campaign.core_time());
    let balance = match campaign.balance() {
        Some(BalanceCheck::Unchecked) => {
            "balance    unchecked, as some or all of the work keeps none\n".to_owned()
        }
        Some(balance) => format!("balance    {balance}\n"),
        None => String::new(),
    };
    format!(
        "count      n={n}{constraints}, on {engine}, plan {plan}\n\
         verdict    {verdict}\n{balance}\
         shards     {finished} of {all} finished\n\
         done       {done}\n\
         core time  {core}\n\
         time left  {left}\n"
    )
}
