//! `count`, the default command.

mod forecast;
mod saving;

use crate::cli::board_options::BoardOptions;
use crate::cli::options::{self, EngineOptions, GlobalOptions};
use crate::cli::render::campaign::balance_json;
use crate::cli::render::numbers::{counted, time};
use crate::cli::signals::{self, Deferral};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Context, Result, ensure};
use forecast::Forecast;
use queencount::board::ReportedCount;
use queencount::run::{ShardList, Subtree};
use queencount::{Board, Count, Counter, Error, Shard, published_count};
use saving::Saving;
use serde_json::json;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32 (to 64 with board options); or a range, as in 4..12
    #[arg(value_name = "N", value_parser = sizes, allow_negative_numbers = true)]
    sizes: Option<Sizes>,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    #[command(flatten)]
    engine: EngineOptions,

    /// Count solutions up to rotation and reflection
    #[arg(long)]
    unique: bool,

    /// Count again with a different engine or plan, and fail unless they agree
    #[arg(long)]
    verify: bool,

    /// Count each legal placement of the first two rows
    #[arg(long, conflicts_with_all = ["unique", "verify", "shard", "checkpoint", "plan"])]
    subtrees: bool,

    /// Save progress in this folder, which other processes may share [default: the user's state
    /// folder, after the first interval]
    #[arg(long, value_name = "DIR", help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,

    /// Write nothing, however long the count takes
    #[arg(long, conflicts_with = "checkpoint", help_heading = "Long runs")]
    no_checkpoint: bool,

    /// Time between saves
    #[arg(
        long,
        value_name = "TIME",
        default_value = "30s",
        value_parser = options::duration,
        help_heading = "Long runs"
    )]
    checkpoint_every: Duration,

    /// Stop after this long, as in 90s, 15m or 2h: save, print no count, and exit 3
    #[arg(
        long,
        value_name = "TIME",
        value_parser = options::duration,
        overrides_with = "time_limit",
        help_heading = "Long runs"
    )]
    time_limit: Option<Duration>,

    /// Count only part I of K; I runs from 1 to K, and 0 means K. A list, as in 1,3,7-9/16, counts
    /// each of its parts
    #[arg(
        long,
        value_name = "I/K",
        value_parser = ShardList::from_str,
        allow_hyphen_values = true,
        help_heading = "Long runs"
    )]
    shard: Option<ShardList>,

    #[command(flatten)]
    board: BoardOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

#[derive(Clone, Copy)]
enum Sizes {
    One(usize),
    Range(usize, usize),
}

fn sizes(text: &str) -> Result<Sizes, String> {
    if let Some(range) = options::range(text, 0..=Board::MAX_EMPTY_N)? {
        return Ok(Sizes::Range(*range.start(), *range.end()));
    }
    let hint = if text.starts_with(char::is_alphabetic) {
        "; --help lists the commands"
    } else {
        ""
    };
    let wanted = format!(
        "a whole number from 0 to {}, or a range such as 4..12",
        Board::MAX_EMPTY_N
    );
    text.parse()
        .map(Sizes::One)
        .map_err(|_| format!("expected {wanted}{hint}"))
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let started = Instant::now();
    let boards = match args.sizes {
        Some(Sizes::Range(first, last)) => {
            let needs_one = args.board.has_file() || args.subtrees || args.checkpoint.is_some();
            let others = "--board, --subtrees or --checkpoint";
            ensure!(
                !needs_one,
                "the range {first}..{last} cannot go with {others}; give one N"
            );
            let board = |n| {
                args.board
                    .board(Some(n))
                    .with_context(|| format!("n = {n}"))
            };
            (first..=last).map(board).collect::<Result<_>>()?
        }
        Some(Sizes::One(n)) => vec![args.board.board(Some(n))?],
        None => vec![args.board.board(None)?],
    };
    let is_of_a_checkpoint =
        |error: &anyhow::Error| matches!(error.downcast_ref(), Some(Error::Checkpoint { .. }));
    let shards = args.shard.clone().unwrap_or(Shard::WHOLE.into());
    let mut exit = Exit::Done;
    let mut header = (args.format == Format::Csv).then_some("n,count,engine,isa,threads,seconds");
    let mut is_first = true;
    for (board, shard) in boards
        .iter()
        .flat_map(|board| shards.iter().map(move |shard| (board, shard)))
    {
        let mut counter = args
            .engine
            .apply(Counter::for_board(board.clone()), global)?
            .shard(shard);
        counter = counter
            .unique(args.unique)
            .verify(args.verify)
            .checkpoint_every(args.checkpoint_every);
        if let Some(limit) = args.time_limit {
            // An empty shard takes no time, so a count would not notice, and there can be a million
            // of them.
            ensure!(is_first || started.elapsed() < limit, Error::TimeLimit);
            is_first = false;
            counter = counter.time_limit(limit.saturating_sub(started.elapsed()));
        }
        if args.subtrees {
            let subtrees = counter
                .progress(Meter::for_counter(format!("n={}", board.n())))
                .subtrees();
            return print_subtrees(&subtrees?, args.format);
        }
        let saving = match &args.checkpoint {
            Some(folder) => Saving::Named(folder.clone()),
            None if args.no_checkpoint => Saving::Off,
            None => Saving::automatic(),
        };
        let count = match finish(
            args,
            counter,
            board.n(),
            shard,
            &saving,
            global.thread_count()?,
        ) {
            // One shard that is damaged or in use does not cost a job its others.
            Err(error) if shards.len() > 1 && is_of_a_checkpoint(&error) => {
                exit = Exit::report(&error);
                continue;
            }
            count => count?,
        };
        check_against_others(board, &count, &saving)?;
        header.take().map_or(Ok(()), console::print_line)?;
        console::print_line(args.line(&count))?;
        args.remark(&count);
        let is_a_record =
            board.is_empty() && count.total().is_some() && published_count(board.n()).is_none();
        saving.tidy_up(is_a_record, count.elapsed);
    }
    Ok(exit)
}

/// Fails if the total of an empty board differs from a published or reported one.
fn check_against_others(board: &Board, count: &Count, saving: &Saving) -> Result<(), Error> {
    let Some(total) = count.total().filter(|_| board.is_empty()) else {
        return Ok(());
    };
    let Count { engine, isa, n, .. } = *count;
    if let Some(published) = published_count(n).filter(|&published| published != total) {
        let fault = format!("counted {total} for n = {n}, but the published count is {published}");
        return Err(Error::Mismatch(format!(
            "{engine} on {isa} {fault}; run `queencount selftest`"
        )));
    }
    let Some(reported) = ReportedCount::of(board) else {
        return Ok(());
    };
    let Some(mut dispute) = reported.dispute(total) else {
        console::note(format_args!(
            "the total matches the Q({n}) reported by {}",
            reported.source
        ));
        return Ok(());
    };
    if let Some(folder) = saving.folder() {
        dispute += &format!(", so {} is kept for `audit`", folder.display());
    }
    Err(Error::Mismatch(dispute))
}

/// Its progress bar is gone when it returns.
fn finish(
    args: &Args,
    counter: Counter,
    n: usize,
    shard: Shard,
    saving: &Saving,
    threads: usize,
) -> Result<Count> {
    let label = if shard == Shard::WHOLE {
        format!("n={n}")
    } else {
        format!("n={n}, shard {shard}")
    };
    let busy_threads = threads.min(queencount::run::available_threads());
    let mut forecast = Forecast::new(label.clone(), counter.clone(), busy_threads, saving.clone());
    forecast.may_be_sampled = shard == Shard::WHOLE && args.engine.memory.is_none();
    let forecast = Arc::new(Mutex::new(forecast));
    let has_work_done = Arc::new(AtomicBool::new(false));
    let counter = saving.apply(counter).on_start({
        let forecast = forecast.clone();
        let saving = saving.clone();
        let label = label.clone();
        move |start| {
            if shard != Shard::WHOLE {
                let engine = start.engine;
                let plan = start.plan;
                console::note(format_args!(
                    "note: shard {shard}, by {engine} with plan {plan}, is one part of the count, \
                     not the total"
                ));
            }
            saving.tell_of_earlier_work(&label, start.fraction_done);
            forecast.lock().expect("nothing has panicked").begin(start);
        }
    });
    let meter = Meter::for_counter(label);
    let noted = has_work_done.clone();
    let counter = counter.progress(move |progress| {
        noted.fetch_or(progress.fraction > 0.0, Relaxed);
        forecast
            .lock()
            .expect("nothing has panicked")
            .follow(progress);
        meter(progress);
    });
    let deferral = Deferral::new();
    let error = match counter.cancel_flag(deferral.flag().clone()).run() {
        // A signal that came too late to stop the count still stops the program.
        Ok(_) if signals::was_signalled() => Error::Cancelled,
        Ok(mut count) => {
            // As asked for, even if the pool is smaller.
            count.threads = threads;
            return Ok(count);
        }
        Err(error) => error,
    };
    Err(saving.with_what_is_kept(error, has_work_done.load(Relaxed)))
}

impl Args {
    fn line(&self, count: &Count) -> String {
        let Count {
            n,
            engine,
            isa,
            threads,
            ..
        } = count;
        let number = count.unique.unwrap_or(count.solutions);
        let seconds = count.elapsed.as_secs_f64();
        match self.format {
            Format::Text if matches!(self.sizes, Some(Sizes::Range(..))) => format!("{n} {number}"),
            Format::Text => number.to_string(),
            Format::Csv => format!("{n},{number},{engine},{isa},{threads},{seconds:.6}"),
            Format::Json => {
                let mut object = json!({
                    "n": n,
                    "count": number.to_string(),
                    "engine": engine.name(),
                    "isa": isa.name(),
                    "threads": threads,
                    "seconds": seconds,
                    "plan": count.plan,
                    "placements": count.placements.to_string(),
                    "lookups": count.lookups.to_string(),
                    "balance": balance_json(count.balance),
                });
                if self.unique {
                    object["unique"] = true.into();
                }
                if self.shard.is_some() {
                    object["shard"] = count.shard.to_string().into();
                }
                object.to_string()
            }
        }
    }

    fn remark(&self, count: &Count) {
        if u64::from(count.shard.count()) > count.units.max(1) {
            let units = count.units;
            console::warning(format!(
                "this count has only {units} units, so some shards are empty; use fewer"
            ));
        }
        if let Some(other) = count.verified_by {
            let other = if other == count.engine {
                "its other plan"
            } else {
                other.name()
            };
            console::status(format_args!("verified: {} and {other} agree", count.engine));
        }
        let is_watched =
            std::io::stderr().is_terminal() && matches!(self.sizes, None | Some(Sizes::One(_)));
        if is_watched || count.elapsed > Duration::from_secs(30) {
            let Count { n, engine, isa, .. } = count;
            let threads = counted(count.threads as u64, "thread");
            console::status(format!(
                "n={n} took {}: {engine} on {isa}, {threads}",
                time(count.elapsed)
            ));
        }
    }
}

fn print_subtrees(subtrees: &[Subtree], format: Format) -> Result<Exit> {
    let mut text = if format == Format::Csv {
        "column1,column2,count\n"
    } else {
        ""
    }
    .to_owned();
    for subtree in subtrees {
        let [first, second] = subtree.columns.map(|column| column + 1);
        let count = subtree.solutions;
        text += &match format {
            Format::Text => format!("{first} {second} {count}\n"),
            Format::Csv => format!("{first},{second},{count}\n"),
            Format::Json => {
                format!(
                    "{}\n",
                    json!({ "column1": first, "column2": second, "count": count.to_string() })
                )
            }
        };
    }
    console::print(text)?;
    Ok(Exit::Done)
}
