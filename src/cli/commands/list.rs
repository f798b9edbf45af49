//! `list`.

use crate::cli::board_options::BoardOptions;
use crate::cli::render::solution::{Format, FormatOptions};
use crate::cli::{Exit, console, keys, options, render::svg};
use anyhow::{Result, ensure};
use queencount::{Board, Solutions};
use std::io::Write;
use std::time::{Duration, Instant};

/// Boards in one SVG picture.
const MAX_PICTURED: usize = 1000;
/// Solutions that come slowly are not held back in the buffer for longer than this.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32 (to 64 with board options)
    #[arg(value_parser = options::whole_number(0..=Board::MAX_N), allow_negative_numbers = true)]
    n: Option<usize>,

    /// Stop after this many solutions
    #[arg(long, value_name = "K")]
    limit: Option<usize>,

    /// Print only the final solution, without walking the rest
    #[arg(long, conflicts_with_all = ["limit", "step"])]
    last: bool,

    /// Print one solution of each symmetry class, with the size of the class
    #[arg(long)]
    unique: bool,

    /// Show one board at a time: q quits, any other key goes on
    #[arg(long)]
    step: bool,

    #[command(flatten)]
    format: FormatOptions,

    #[command(flatten)]
    board: BoardOptions,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.board.leave_stdin_to(args.step)?;
    let board = args.board.board_to_draw(args.n)?;
    ensure!(
        !args.unique || board.is_empty(),
        "--unique needs an empty board: placed queens and blocked squares break its symmetry"
    );
    let default = if args.step {
        Format::Board
    } else {
        Format::Columns
    };
    let mut writer =
        args.format
            .writer(board.n(), Some(&board), &args.board, default, args.unique)?;
    let all = if args.unique {
        Solutions::unique(board.n())?
    } else {
        Solutions::new(&board)?
    };
    let limit = if args.last {
        1
    } else {
        args.limit.unwrap_or(usize::MAX)
    };
    let numbers = (1..).map(|number| (!args.last).then_some(number));
    let solutions = numbers
        .zip(if args.last { all.descending() } else { all })
        .take(limit);

    if writer.format == Format::Svg {
        ensure!(!args.step, "--step cannot show --format svg");
        let pictured: Vec<_> = solutions.take(MAX_PICTURED + 1).collect();
        svg::check_room(pictured.len(), MAX_PICTURED, "boards")?;
        console::print(writer.picture(&pictured))?;
        return Ok(Exit::Done);
    }
    let mut out = console::buffered_stdout();
    let mut flushed = Instant::now();
    let mut count = 0;
    let mut was_quit = false;
    for solution in solutions {
        was_quit =
            args.step && count > 0 && keys::wait("any key: next, q: quit")? == keys::Key::Quit;
        if was_quit {
            break;
        }
        writer.write(&mut out, &solution)?;
        count += 1;
        // Reading the clock costs as much as writing a line, so a fast stream does it seldom.
        if args.step || count < 64 || (count % 16 == 0 && flushed.elapsed() > FLUSH_EVERY) {
            out.flush()?;
            flushed = Instant::now();
        }
    }
    writer.write_total(&mut out, count, !was_quit && count < limit as u64)?;
    out.flush()?;
    Ok(Exit::Done)
}
