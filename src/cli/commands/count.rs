//! `count`, the default command.

use crate::cli::board_options::BoardOptions;
use crate::cli::options::{self, EngineOptions, GlobalOptions};
use crate::cli::render::numbers::{counted, duration};
use crate::cli::signals::{self, Deferral};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Context, Result, ensure};
use queencount::{Board, Count, Counter, Engine, Error, Progress, Shard, published_count};
use serde_json::json;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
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
    #[arg(long, conflicts_with_all = ["unique", "verify", "shard", "checkpoint"])]
    subtrees: bool,

    /// Save progress in this folder, and resume from it
    #[arg(long, value_name = "DIR", help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,

    /// Time between saves
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = options::duration, requires = "checkpoint", help_heading = "Long runs")]
    checkpoint_every: Duration,

    /// Stop after this long, as in 90s, 15m or 2h: save, print no count, and exit 3
    #[arg(long, value_name = "TIME", value_parser = options::duration, overrides_with = "time_limit", help_heading = "Long runs")]
    time_limit: Option<Duration>,

    /// Count only part I of K; I runs from 1 to K, and 0 means K
    #[arg(long, value_name = "I/K", allow_hyphen_values = true, help_heading = "Long runs")]
    shard: Option<Shard>,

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
    let wanted = |_| {
        format!("expected a whole number from 0 to {}, or a range such as 4..12{hint}", Board::MAX_EMPTY_N)
    };
    text.parse().map(Sizes::One).map_err(wanted)
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let started = Instant::now();
    let boards = match args.sizes {
        Some(Sizes::Range(first, last)) => {
            let needs_one = args.board.has_file() || args.subtrees || args.checkpoint.is_some();
            ensure!(
                !needs_one,
                "the range {first}..{last} cannot go with --board, --subtrees or --checkpoint; give one N"
            );
            let board = |n| args.board.board(Some(n)).with_context(|| format!("n = {n}"));
            (first..=last).map(board).collect::<Result<_>>()?
        }
        Some(Sizes::One(n)) => vec![args.board.board(Some(n))?],
        None => vec![args.board.board(None)?],
    };
    let mut has_advised = false;
    for (index, board) in boards.into_iter().enumerate() {
        let is_whole = args.shard.is_none_or(|shard| shard == Shard::WHOLE);
        let published = published_count(board.n()).filter(|_| board.is_empty() && is_whole);
        let meter = Meter::for_counter(format!("n={}", board.n()));
        let counter = args.counter(board, global, started)?;
        if args.subtrees {
            return print_subtrees(counter.progress(meter), args.format);
        }
        if let Some(engine) = counter.faster_engine().filter(|_| !has_advised) {
            console::note(format_args!(
                "note: `--engine {engine}` would be faster, if every shard of this count is given it; without, shards match those of earlier releases"
            ));
            has_advised = true;
        }
        let mut count = args.run_to_the_end(counter, meter)?;
        // As asked for, even if the pool is smaller.
        count.threads = global.thread_count()?;
        if let Some(published) = published.filter(|&published| published != count.solutions) {
            let Count { engine, isa, n, solutions, .. } = count;
            let message = format!(
                "{engine} on {isa} counted {solutions} for n = {n}, but the published count is {published}; run `queencount selftest`"
            );
            return Err(Error::Mismatch(message).into());
        }
        if args.format == Format::Csv && index == 0 {
            console::print_line("n,count,engine,isa,threads,seconds")?;
        }
        console::print_line(args.line(&count))?;
        args.remark(&count);
    }
    Ok(Exit::Done)
}

impl Args {
    fn counter(&self, board: Board, global: &GlobalOptions, started: Instant) -> Result<Counter> {
        let mut counter =
            self.engine.apply(Counter::for_board(board), global)?.unique(self.unique).verify(self.verify);
        counter = counter.shard(self.shard.unwrap_or(Shard::WHOLE));
        if let Some(limit) = self.time_limit {
            counter = counter.time_limit(limit.saturating_sub(started.elapsed()));
        }
        if let Some(folder) = &self.checkpoint {
            counter = counter.checkpoint(folder).checkpoint_every(self.checkpoint_every);
        }
        Ok(counter)
    }

    /// Takes the meter, so that its progress bar is gone before anything is printed.
    fn run_to_the_end(
        &self,
        counter: Counter,
        meter: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<Count> {
        let has_work_done = Arc::new(AtomicBool::new(false));
        let noted = has_work_done.clone();
        let counter = counter.progress(move |progress| {
            noted.fetch_or(progress.fraction > 0.0, Relaxed);
            meter(progress);
        });
        let deferral = Deferral::new();
        let error = match counter.cancel_flag(deferral.flag().clone()).run() {
            // A signal that came too late to stop the count still stops the program.
            Ok(_) if signals::was_signalled() => Error::Cancelled,
            Ok(count) => return Ok(count),
            Err(error) => error,
        };
        match self.what_is_kept(&error, has_work_done.load(Relaxed)) {
            Some(kept) => Err(anyhow::Error::new(error).context(kept)),
            None => Err(error.into()),
        }
    }

    /// What to tell the user of a count that was stopped.
    fn what_is_kept(&self, error: &Error, has_work_done: bool) -> Option<String> {
        if !matches!(error, Error::Cancelled | Error::TimeLimit) {
            return None;
        }
        let Some(folder) = self.checkpoint.as_ref().map(|folder| folder.display()) else {
            return matches!(error, Error::TimeLimit)
                .then(|| "nothing is saved without --checkpoint DIR".into());
        };
        Some(if has_work_done {
            format!("saved in {folder}; the same command resumes")
        } else if self.engine.engine == Engine::Reference {
            format!("{folder} holds no work, as the reference engine counts in one unit; it will start again")
        } else {
            format!(
                "{folder} holds no work yet, as no unit was finished; the same command resumes from the start"
            )
        })
    }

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
                if let Some(shard) = self.shard {
                    object["shard"] = shard.to_string().into();
                }
                object.to_string()
            }
        }
    }

    fn remark(&self, count: &Count) {
        if let Some(shard) = self.shard.filter(|&shard| shard != Shard::WHOLE) {
            console::note(format_args!("note: this is shard {shard}: one part of the count, not the total"));
        }
        if self.shard.is_some_and(|shard| u64::from(shard.count()) > count.units.max(1)) {
            console::warning(format_args!(
                "this count has only {} units, so some shards are empty; use fewer",
                count.units
            ));
        }
        if let Some(other) = count.verified_by {
            console::status(format_args!("verified: {} and {other} agree", count.engine));
        }
        let is_watched = std::io::stderr().is_terminal() && matches!(self.sizes, None | Some(Sizes::One(_)));
        if is_watched || count.elapsed > Duration::from_secs(30) {
            let (time, threads) =
                (duration(count.elapsed.as_secs_f64()), counted(count.threads as u64, "thread"));
            console::status(format_args!(
                "n={} took {time}: {} on {}, {threads}",
                count.n, count.engine, count.isa
            ));
        }
    }
}

fn print_subtrees(counter: Counter, format: Format) -> Result<Exit> {
    let subtrees = counter.subtrees();
    drop(counter);
    let mut text = if format == Format::Csv { "column1,column2,count\n" } else { "" }.to_owned();
    for subtree in subtrees? {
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
