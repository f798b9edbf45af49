//! `estimate`.

use crate::cli::board_options::BoardOptions;
use crate::cli::options::{self, EngineOptions, GlobalOptions, SeedOption, TextOrJson};
use crate::cli::render::estimate::{Jobs, Projection};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Context, Result};
use queencount::{Board, Counter, Engine, Error, Sampling};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32 (to 64 with board options)
    #[arg(
        value_parser = options::whole_number(0..=queencount::Board::MAX_N),
        allow_negative_numbers = true
    )]
    n: Option<usize>,

    /// How long to sample [default: 5 s, and on until the sample can be trusted]
    #[arg(long, value_name = "S", value_parser = options::duration, allow_negative_numbers = true)]
    seconds: Option<Duration>,

    /// Sample this many units instead; with --seed, the estimated count is then repeatable
    #[arg(
        long,
        value_name = "K",
        conflicts_with = "seconds",
        value_parser = options::whole_number(2..=1_000_000)
    )]
    units: Option<usize>,

    /// Also plan the count as jobs of this length, as in 12h, each on --threads threads
    #[arg(
        long,
        value_name = "TIME",
        value_parser = options::duration,
        allow_negative_numbers = true
    )]
    job_time: Option<Duration>,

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

/// Five seconds, and then on until the sample can be trusted. That may be never if few units have
/// solutions, or if they are very long, so there is a limit.
pub(super) fn usual_sampling(board: &Board, engine: Engine) -> Sampling {
    let has_short_units = [Engine::Auto, Engine::Parity, Engine::Halves].contains(&engine);
    let longest = if board.is_empty() && has_short_units {
        3600
    } else {
        60
    };
    Sampling::Between(Duration::from_secs(5), Duration::from_secs(longest))
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let board = args.board.board(args.n)?;
    let seed = args.seed.value();
    let threads = global.thread_count()?;
    let isa = global.isa()?;
    let sampling = match (args.units, args.seconds) {
        (Some(units), _) => Sampling::Units(units as u64),
        (None, Some(time)) => Sampling::For(time),
        (None, None) => usual_sampling(&board, args.engine.engine),
    };
    // A job may have far more threads than this machine, where they would only get in each other's
    // way.
    let busy_threads = threads.min(queencount::run::available_threads());
    let counter = args
        .engine
        .apply(Counter::for_board(board.clone()), global)?;
    let counter = if busy_threads < threads {
        counter.threads(busy_threads)
    } else {
        counter
    };
    let meter = Meter::for_counter(format!("sampling n={}", board.n()));
    let estimate = match counter.clone().progress(meter).estimate(sampling, seed) {
        Err(error @ Error::TimeLimit) => {
            Err(error).context("the sample is too small for any estimate; give more --seconds")?
        }
        estimate => estimate?,
    };
    let mut jobs = None;
    if let Some(time) = args.job_time {
        let sizing = counter.size_shards(&estimate, time, threads)?;
        jobs = Some(Jobs {
            time,
            memory_limit: args.engine.memory,
            sizing,
        });
    }

    let projection = Projection {
        board: &board,
        estimate,
        isa,
        seed,
        threads,
        busy_threads,
        jobs,
    };
    match args.format {
        TextOrJson::Json => console::print_line(projection.json())?,
        TextOrJson::Text => console::print(projection.text())?,
    }
    let Projection { estimate, jobs, .. } = projection;
    if !estimate.reliable {
        let doubt = "the sample is too small to trust, so the intervals may be too narrow";
        console::warning(format!("{doubt}; give more --seconds"));
    }
    if jobs
        .as_ref()
        .is_some_and(|jobs| jobs.sizing.job_time > jobs.time)
    {
        console::warning(
            "one shard takes longer than a job; each job resumes where the last stopped",
        );
    }
    Ok(Exit::Done)
}
