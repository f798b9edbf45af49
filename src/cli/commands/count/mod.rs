//! `count`, the default command.

mod forecast;
mod saving;

use crate::cli::board_options::BoardOptions;
use crate::cli::options::{self, EngineOptions, GlobalOptions};
use crate::cli::render::campaign::percent_done;
use crate::cli::render::numbers::{counted, time};
use crate::cli::signals::{self, Deferral};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Context, Result, ensure};
use forecast::Forecast;
use queencount::{Board, Count, Counter, Error, Shard, published_count, run::Subtree};
use saving::Saving;
use serde_json::json;
use std::io::IsTerminal;
use std::path::PathBuf;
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

    /// Count again with a different engine, and fail unless they agree
    #[arg(long)]
    verify: bool,

    /// Count each legal placement of the first two rows
    #[arg(long, conflicts_with_all = ["unique", "verify", "shard", "checkpoint", "plan"])]
    subtrees: bool,

    /// Save progress in this folder, which other processes may share [default: the user's state folder, after the first interval]
    #[arg(long, value_name = "DIR", help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,

    /// Write nothing, however long the count takes
    #[arg(long, conflicts_with = "checkpoint", help_heading = "Long runs")]
    no_checkpoint: bool,

    /// Time between saves
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = options::duration, help_heading = "Long runs")]
    checkpoint_every: Duration,

    /// Stop after this long, as in 90s, 15m or 2h: save, print no count, and exit 3
    #[arg(long, value_name = "TIME", value_parser = options::duration, overrides_with = "time_limit", help_heading = "Long runs")]
    time_limit: Option<Duration>,

    /// Count only part I of K; I runs from 1 to K, and 0 means K. I-J/K counts each of parts I to J
    #[arg(long, value_name = "I/K", value_parser = shards, allow_hyphen_values = true, help_heading = "Long runs")]
    shard: Option<Shards>,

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
    let hint = if text.starts_with(char::is_alphabetic) { "; --help lists the commands" } else { "" };
    let wanted = format!("a whole number from 0 to {}, or a range such as 4..12", Board::MAX_EMPTY_N);
    text.parse().map(Sizes::One).map_err(|_| format!("expected {wanted}{hint}"))
}

#[derive(Clone)]
struct Shards(Vec<Shard>);

fn shards(text: &str) -> Result<Shards, Error> {
    let ends = |(first, last): (&str, &str)| first.parse::<u32>().ok().zip(last.parse::<Shard>().ok());
    let range = text.split_once('-').and_then(ends);
    match range.filter(|(first, last)| (1..=last.index()).contains(first)) {
        Some((first, last)) => (first..=last.index()).map(|index| Shard::new(index, last.count())).collect(),
        None => text.parse().map(|shard| vec![shard]),
    }
    .map(Shards)
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let started = Instant::now();
    let boards = match args.sizes {
        Some(Sizes::Range(first, last)) => {
            let needs_one = args.board.has_file() || args.subtrees || args.checkpoint.is_some();
            let others = "--board, --subtrees or --checkpoint";
            ensure!(!needs_one, "the range {first}..{last} cannot go with {others}; give one N");
            let board = |n| args.board.board(Some(n)).with_context(|| format!("n = {n}"));
            (first..=last).map(board).collect::<Result<_>>()?
        }
        Some(Sizes::One(n)) => vec![args.board.board(Some(n))?],
        None => vec![args.board.board(None)?],
    };
    let is_of_a_checkpoint =
        |error: &anyhow::Error| matches!(error.downcast_ref(), Some(Error::Checkpoint { .. }));
    let shards = args.shard.as_ref().map_or(&[Shard::WHOLE][..], |shards| &shards.0);
    let (mut exit, mut header) =
        (Exit::Done, (args.format == Format::Csv).then_some("n,count,engine,isa,threads,seconds"));
    for (board, &shard) in boards.iter().flat_map(|board| shards.iter().map(move |shard| (board, shard))) {
        let mut counter = args.engine.apply(Counter::for_board(board.clone()), global)?.shard(shard);
        counter = counter.unique(args.unique).verify(args.verify).checkpoint_every(args.checkpoint_every);
        if let Some(limit) = args.time_limit {
            counter = counter.time_limit(limit.saturating_sub(started.elapsed()));
        }
        if args.subtrees {
            let subtrees = counter.progress(Meter::for_counter(format!("n={}", board.n()))).subtrees();
            return print_subtrees(&subtrees?, args.format);
        }
        let saving = match &args.checkpoint {
            Some(folder) => Saving::Named(folder.clone()),
            None if args.no_checkpoint => Saving::Off,
            None => Saving::automatic(),
        };
        let count = match finish(args, counter, (board.n(), shard), &saving, global.thread_count()?) {
            // One shard that is damaged or in use does not cost a job its others.
            Err(error) if shards.len() > 1 && is_of_a_checkpoint(&error) => {
                exit = Exit::report(&error);
                continue;
            }
            count => count?,
        };
        let published = published_count(board.n()).filter(|_| board.is_empty());
        if let Some((total, published)) = count.total().zip(published).filter(|(ours, theirs)| ours != theirs)
        {
            let Count { engine, isa, n, .. } = count;
            let fault = format!("counted {total} for n = {n}, but the published count is {published}");
            return Err(
                Error::Mismatch(format!("{engine} on {isa} {fault}; run `queencount selftest`")).into()
            );
        }
        header.take().map_or(Ok(()), console::print_line)?;
        console::print_line(args.line(&count))?;
        args.remark(&count);
        saving.tidy_up(board.is_empty() && count.total().is_some() && published.is_none());
    }
    Ok(exit)
}

/// Its progress bar is gone when it returns.
fn finish(
    args: &Args,
    counter: Counter,
    (n, shard): (usize, Shard),
    saving: &Saving,
    threads: usize,
) -> Result<Count> {
    let label = if shard == Shard::WHOLE { format!("n={n}") } else { format!("n={n}, shard {shard}") };
    let busy_threads = threads.min(queencount::run::available_threads());
    let mut forecast = Forecast::new(label.clone(), counter.clone(), busy_threads, saving.clone());
    forecast.may_be_sampled = shard == Shard::WHOLE && args.engine.memory.is_none();
    let (forecast, has_work_done) = (Arc::new(Mutex::new(forecast)), Arc::new(AtomicBool::new(false)));
    let counter = saving.apply(counter).on_start({
        let (forecast, saving, label) = (forecast.clone(), saving.clone(), label.clone());
        move |start| {
            if shard != Shard::WHOLE {
                let (engine, plan) = (start.engine, start.plan);
                console::note(format_args!("note: shard {shard}, by {engine} with plan {plan}, is one part of the count, not the total"));
            }
            if let Some(folder) = saving.folder().filter(|_| 0.0 < start.fraction_done && start.fraction_done < 1.0) {
                let done = percent_done(start.fraction_done);
                console::note(format_args!("resuming {label} from {}, where {done} is done", folder.display()));
            }
            forecast.lock().expect("nothing has panicked").begin(start);
        }
    });
    let (meter, noted) = (Meter::for_counter(label), has_work_done.clone());
    let counter = counter.progress(move |progress| {
        noted.fetch_or(progress.fraction > 0.0, Relaxed);
        forecast.lock().expect("nothing has panicked").follow(progress);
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
        let Count { n, engine, isa, threads, .. } = count;
        let (number, seconds) = (count.unique.unwrap_or(count.solutions), count.elapsed.as_secs_f64());
        match self.format {
            Format::Text if matches!(self.sizes, Some(Sizes::Range(..))) => format!("{n} {number}"),
            Format::Text => number.to_string(),
            Format::Csv => format!("{n},{number},{engine},{isa},{threads},{seconds:.6}"),
            Format::Json => {
                let mut object = json!({
                    "n": n, "count": number.to_string(), "engine": engine.name(), "isa": isa.name(), "threads": threads, "seconds": seconds,
                    "plan": count.plan, "placements": count.placements.to_string(), "lookups": count.lookups.to_string(),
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
            let other = if other == count.engine { "its other plan" } else { other.name() };
            console::status(format_args!("verified: {} and {other} agree", count.engine));
        }
        let is_watched = std::io::stderr().is_terminal() && matches!(self.sizes, None | Some(Sizes::One(_)));
        if is_watched || count.elapsed > Duration::from_secs(30) {
            let (Count { n, engine, isa, .. }, threads) = (count, counted(count.threads as u64, "thread"));
            console::status(format!("n={n} took {}: {engine} on {isa}, {threads}", time(count.elapsed)));
        }
    }
}

fn print_subtrees(subtrees: &[Subtree], format: Format) -> Result<Exit> {
    let mut text = if format == Format::Csv { "column1,column2,count\n" } else { "" }.to_owned();
    for subtree in subtrees {
        let ([first, second], count) = (subtree.columns.map(|column| column + 1), subtree.solutions);
        text += &match format {
            Format::Text => format!("{first} {second} {count}\n"),
            Format::Csv => format!("{first},{second},{count}\n"),
            Format::Json => {
                format!("{}\n", json!({ "column1": first, "column2": second, "count": count.to_string() }))
            }
        };
    }
    console::print(text)?;
    Ok(Exit::Done)
}
