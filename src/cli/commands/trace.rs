//! `trace`.

use crate::cli::options::{self, TextOrSvg};
use crate::cli::render::grid::{self, Mark};
use crate::cli::render::{numbers::counted, svg};
use crate::cli::{Exit, console, keys};
use anyhow::{Result, ensure};
use queencount::{Board, Event, Square, Trace};
use std::time::Duration;

/// Steps in one SVG picture: all of n = 6, and already 17,000 pixels wide.
const MAX_PICTURED: usize = 2000;

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32; 4 shows all there is to learn
    #[arg(value_parser = options::whole_number(0..=Board::MAX_EMPTY_N), allow_negative_numbers = true)]
    n: usize,

    /// Stop after this many steps
    #[arg(long, value_name = "K")]
    limit: Option<usize>,

    /// Show one step at a time: q quits, any other key goes on
    #[arg(long)]
    step: bool,

    /// The pause between steps when animating on a terminal
    #[arg(long, value_name = "TIME", default_value = "500ms", value_parser = options::duration)]
    delay: Duration,

    /// Text, or a picture of the search tree
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrSvg,
}

#[derive(Default)]
struct Totals {
    tries: u64,
    placements: u64,
    solutions: u64,
}

/// A try and its outcome make one step.
fn is_step(event: &Event) -> bool {
    !matches!(event, Event::Try(_))
}

pub fn run(args: &Args) -> Result<Exit> {
    let (n, mut trace, limit) = (args.n, Trace::new(args.n)?, args.limit.unwrap_or(usize::MAX));
    if args.format == TextOrSvg::Svg {
        ensure!(!args.step, "--step cannot show --format svg");
        let steps: Vec<_> = trace.filter(is_step).take(limit.min(MAX_PICTURED + 1)).collect();
        ensure!(
            steps.len() <= MAX_PICTURED,
            "one picture holds at most {MAX_PICTURED} steps; add --limit {MAX_PICTURED} or less"
        );
        console::print(svg::search_tree(n, steps.into_iter()))?;
        return Ok(Exit::Done);
    }
    // A board that does not fit cannot be redrawn in place.
    let fits = terminal_size::terminal_size_of(std::io::stdout()).is_some_and(|(width, height)| {
        usize::from(width.0) > (3 * n + 2).max(56) && usize::from(height.0) > n + 2
    });
    let animated = fits && !args.step;
    let (mut totals, mut steps) = (Totals::default(), 0);
    let is_whole = loop {
        let Some(event) = trace.find(is_step) else { break true };
        if steps == limit || (args.step && steps > 0 && !keys::wait_for_next()?) {
            break false;
        }
        let (depth, words) = totals.describe(&event, n);
        let board = || grid::text(n, |square| mark(square, trace.queens(), &event));
        if animated {
            // Straight to the terminal: moving the cursor is not colour, so NO_COLOR leaves it.
            let redraw = if steps == 0 { String::new() } else { format!("\x1b[{}F\x1b[J", n + 2) };
            std::io::Write::write_all(&mut std::io::stdout(), redraw.as_bytes())?;
            console::print_line(board() + &words)?;
            if !keys::pause(args.delay.saturating_mul(if matches!(event, Event::Solution(_)) {
                4
            } else {
                1
            }))? {
                break false;
            }
        } else if args.step {
            console::print(format_args!("{}{words}\n\n", board()))?;
        } else {
            console::print_line("  ".repeat(depth) + &words)?;
            if matches!(event, Event::Solution(_)) {
                console::print(board())?;
            }
        }
        steps += 1;
    };
    let Totals { tries, placements, solutions } = totals;
    let (placements, solutions) = (counted(placements, "placement"), counted(solutions, "solution"));
    console::print_line(format_args!(
        "{tries} tried, {placements}, {solutions}{}",
        if is_whole { "" } else { " so far" }
    ))?;
    Ok(Exit::Done)
}

impl Totals {
    /// Counts a step, and returns its depth and its words.
    fn describe(&mut self, event: &Event, n: usize) -> (usize, String) {
        match event {
            Event::Clash { square, attacker } => {
                self.tries += 1;
                let line = if square.column == attacker.column { "column" } else { "diagonal" };
                (square.row, format!("try {square}: clash, same {line} as the queen on {attacker}"))
            }
            Event::Place(square) => {
                (self.tries, self.placements) = (self.tries + 1, self.placements + 1);
                (square.row, format!("try {square}: safe, place a queen"))
            }
            Event::Solution(solution) => {
                self.solutions += 1;
                (n, format!("solution {}: {solution}", self.solutions))
            }
            Event::StepBack(queen) if queen.row + 1 == n => {
                (queen.row, format!("step back: remove {queen} to look for more"))
            }
            Event::StepBack(queen) => (
                queen.row,
                format!("step back: nothing left to try in row {}, remove {queen}", queen.row + 2),
            ),
            _ => (0, String::new()),
        }
    }
}

fn mark(square: Square, queens: &[Square], event: &Event) -> Mark {
    match *event {
        Event::Clash { square: tried, .. } if square == tried => Mark::Attacked,
        Event::Clash { attacker, .. } if square == attacker => Mark::Attacker,
        _ if queens.contains(&square) => Mark::Queen,
        _ => Mark::Open,
    }
}
