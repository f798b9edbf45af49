//! `estimate`.

use crate::cli::board_options::BoardOptions;
use crate::cli::options::{self, EngineOptions, GlobalOptions, SeedOption, TextOrJson};
use crate::cli::render::numbers::{counted, duration, grouped};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::Result;
use queencount::{Counter, Error, Interval, Sampling};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32 (to 64 with board options)
    #[arg(value_parser = options::whole_number(0..=queencount::Board::MAX_N), allow_negative_numbers = true)]
    n: Option<usize>,

    /// How long to sample [default: 5 s, or up to a minute if that is too little to trust]
    #[arg(long, value_name = "S", value_parser = options::duration, allow_negative_numbers = true)]
    seconds: Option<Duration>,

    /// Sample this many units instead; with --seed, the estimated count is then repeatable
    #[arg(long, value_name = "K", conflicts_with = "seconds", value_parser = options::whole_number(2..=1_000_000))]
    units: Option<usize>,

    #[command(flatten)]
    seed: SeedOption,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    engine: EngineOptions,

    #[command(flatten)]
    board: BoardOptions,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let board = args.board.board(args.n)?;
    let (n, seed, threads, isa) = (board.n(), args.seed.value(), global.thread_count()?, global.isa()?);
    let sampling = match (args.units, args.seconds) {
        (Some(units), _) => Sampling::Units(units as u64),
        (None, Some(time)) => Sampling::For(time),
        (None, None) => Sampling::Between(Duration::from_secs(5), Duration::from_secs(60)),
    };
    let counter = args.engine.apply(Counter::for_board(board), global)?;
    let outcome = counter.progress(Meter::for_counter(format!("sampling n={n}"))).estimate(sampling, seed);
    let estimate = outcome.map_err(|error| match error {
        Error::TimeLimit => {
            anyhow::Error::new(error).context("the sample is too small for any estimate; give more --seconds")
        }
        _ => error.into(),
    })?;

    let ends = |interval: Interval| [interval.value, interval.low, interval.high];
    let whole = |count: f64| estimate.exact.map_or_else(|| format!("{count:.0}"), |exact| exact.to_string());
    let busy_threads = threads.min(queencount::available_threads());
    let [core, core_low, core_high] = ends(estimate.core_seconds);
    if args.format == TextOrJson::Json {
        let [count, low, high] = ends(estimate.count).map(whole);
        console::print_line(serde_json::json!({
            "n": n, "count": count, "count_low": low, "count_high": high,
            "core_seconds": core, "core_seconds_low": core_low, "core_seconds_high": core_high,
            "seconds": core / busy_threads as f64, "threads": threads, "engine": estimate.engine.name(), "isa": isa.name(),
            "sampled": estimate.sampled.to_string(), "units": estimate.units.to_string(),
            "exact": estimate.exact.is_some(), "reliable": estimate.reliable, "seed": seed.to_string(),
        }))?;
    } else {
        let range = |[value, low, high]: [String; 3]| match estimate.exact {
            Some(_) => value,
            None => format!("about {value} (95%: {low} to {high})"),
        };
        let count = ends(estimate.count)
            .map(|count| if estimate.exact.is_some() { whole(count) } else { format!("{count:.3e}") });
        let time = |threads: usize| {
            range([core, core_low, core_high].map(|seconds| duration(seconds / threads as f64)))
        };
        console::print(format_args!(
            "solutions  {}\ncore time  {}\ntime here  {} on {}\nsample     {} of {} units, {} on {isa}, seed {seed}\n",
            range(count),
            time(1),
            time(busy_threads),
            counted(busy_threads as u64, "thread"),
            grouped(estimate.sampled),
            grouped(estimate.units),
            estimate.engine,
        ))?;
    }
    if !estimate.reliable {
        console::warning(
            "the sample is too small to trust, so the intervals may be too narrow; give more --seconds",
        );
    }
    Ok(Exit::Done)
}
