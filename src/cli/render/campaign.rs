//! The shards of a count, and the machines that counted them.

use super::numbers::{date, ranges, time};
use super::table::Table;
use crate::cli::console::one_line;
use queencount::record::{Contribution, SavedShard, Verdict};
use queencount::run::BalanceCheck;
use queencount::{Campaign, Shard};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

/// A shard is slow if the same share of it takes this many times the usual core time.
const SLOW: f64 = 2.0;
/// Units differ, so less work than this says nothing of a shard's pace.
const PIECES_TO_JUDGE: u64 = 32;
/// An unfinished shard is idle after this long without a save, which is twenty usual intervals.
const IDLE: Duration = Duration::from_secs(600);

/// How many of the shards that make up the total are finished, and how many there are.
pub fn shard_tally(campaign: &Campaign) -> (usize, usize) {
    let finished = campaign
        .shards()
        .iter()
        .filter(|saved| saved.is_in_use && saved.count.is_some())
        .count();
    (finished, finished + campaign.missing_list().len())
}

/// Rounded down, so that 100% means finished.
pub fn percent_done(fraction: f64) -> String {
    format!("{:.2}%", (fraction * 1e4).floor() / 100.0)
}

/// The missing shards as Slurm takes them. With several cuts, each has a line that ends in its K.
pub fn arrays(campaign: &Campaign) -> String {
    let has_one_cut = campaign
        .shards()
        .iter()
        .all(|saved| saved.shard.count() == campaign.shard_count());
    let of = |cut| {
        if has_one_cut {
            String::new()
        } else {
            format!(" of {cut}")
        }
    };
    by_cut(campaign.missing())
        .map(|(cut, indexes)| format!("--array={indexes}{}\n", of(cut)))
        .collect()
}

/// Some shards as `count --shard` takes them: a list for each cut, as in `3,7-9/16`.
pub fn shard_lists(shards: &[Shard]) -> impl Iterator<Item = String> {
    by_cut(shards).map(|(cut, indexes)| format!("{indexes}/{cut}"))
}

pub fn balance_json(balance: Option<BalanceCheck>) -> Value {
    balance.map(|balance| balance.to_string()).into()
}

/// Each number of shards, with the indexes of those that have it: `3,7-9`.
pub fn by_cut(shards: &[Shard]) -> impl Iterator<Item = (u32, String)> {
    let mut by_cut = BTreeMap::<u32, Vec<u32>>::new();
    shards
        .iter()
        .for_each(|shard| by_cut.entry(shard.count()).or_default().push(shard.index()));
    by_cut
        .into_iter()
        .map(|(cut, indexes)| (cut, ranges(&indexes)))
}

pub fn machines_json(contributions: &[Contribution]) -> Value {
    let machine = |Contribution {
                       origin,
                       isa,
                       core_time,
                       ..
                   }: &Contribution| {
        let origin = origin.as_ref();
        json!({
            "host": origin.map(|origin| &origin.host), "cpu": origin.map(|origin| &origin.cpu),
            "version": origin.map(|origin| &origin.version),
            "isa": isa,
            "core_seconds": core_time.as_secs_f64(),
            "began": origin.map(|origin| date(origin.began)),
            "last_save": origin.map(|origin| date(origin.saved)),
        })
    };
    contributions.iter().map(machine).collect()
}

pub fn shards_json(campaign: &Campaign) -> Value {
    let is_refuted = matches!(campaign.verdict(), Verdict::Refuted(_));
    let shard = |saved: &SavedShard| {
        json!({
            "shard": saved.shard.to_string(),
            "done": saved.fraction_done,
            "in_use": saved.is_in_use,
            "count": saved.count.filter(|_| !is_refuted).map(|count| count.to_string()),
            "core_seconds": saved.core_time.as_secs_f64(),
            "machines": machines_json(&saved.contributions),
            "last_save": saved.last_to_save.as_ref().map(|origin| date(origin.saved)),
            "file": saved.path.to_string_lossy(),
        })
    };
    campaign.shards().iter().map(shard).collect()
}

pub fn shards_table(campaign: &Campaign, now: SystemTime) -> String {
    let mut paces: Vec<_> = campaign.shards().iter().filter_map(pace).collect();
    paces.sort_by(f64::total_cmp);
    let usual_pace = paces.get(paces.len().saturating_sub(1) / 2).copied();
    let mut table = Table::new(&["shard", "done", "core time", "last save", "machine", "note"]);
    for saved in campaign.shards() {
        let last_save = saved
            .last_to_save
            .as_ref()
            .map_or("unknown".to_owned(), |origin| date(origin.saved));
        let done = percent_done(saved.fraction_done);
        let notes = notes(saved, usual_pace, now).join("; ");
        table.add([
            saved.shard.to_string(),
            done,
            time(saved.core_time),
            last_save,
            hosts(saved),
            notes,
        ]);
    }
    table.with_words_from(4).text()
}

/// Every host that has worked on it.
fn hosts(saved: &SavedShard) -> String {
    let mut origins: Vec<_> = saved
        .contributions
        .iter()
        .map(|contribution| &contribution.origin)
        .collect();
    if saved.count.is_none() || origins.is_empty() {
        origins.push(&saved.last_to_save);
    }
    let hosts = origins
        .into_iter()
        .map(|origin| origin.as_ref().map_or("unknown", |origin| &origin.host));
    one_line(&Vec::from_iter(BTreeSet::from_iter(hosts)).join(","))
}

/// The core seconds that the whole count would take at this shard's pace, once that can be told.
fn pace(saved: &SavedShard) -> Option<f64> {
    let can_be_told = saved.finished_pieces >= PIECES_TO_JUDGE && !saved.core_time.is_zero();
    can_be_told.then(|| {
        saved.core_time.as_secs_f64() / saved.fraction_done * f64::from(saved.shard.count())
    })
}

fn notes(saved: &SavedShard, usual_pace: Option<f64>, now: SystemTime) -> Vec<String> {
    let mut notes = Vec::new();
    if !saved.is_in_use {
        notes.push("replaced by another cut".to_owned());
    } else if saved.count.is_none() {
        let idle = saved
            .last_to_save
            .as_ref()
            .and_then(|origin| now.duration_since(origin.saved).ok());
        let idle = idle
            .filter(|&idle| idle >= IDLE)
            .map(|idle| format!(", idle for {}", time(idle)));
        notes.push(format!("unfinished{}", idle.unwrap_or_default()));
    }
    let slowdown = pace(saved)
        .zip(usual_pace)
        .map(|(pace, usual)| pace / usual)
        .filter(|&times| times >= SLOW);
    notes.extend(slowdown.map(|times| format!("slow: {times:.1} times the usual core time")));
    notes
}
