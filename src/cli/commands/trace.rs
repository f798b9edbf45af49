//! `trace`.

use crate::cli::board_options::BoardOptions;
use crate::cli::keys::{self, Key};
use crate::cli::options::{self, TextOrSvg};
use crate::cli::render::step::{Counters, Step, View};
use crate::cli::render::svg;
use crate::cli::{Exit, console};
use anyhow::{Result, ensure};
use queencount::{Board, Event, Trace};
use std::collections::VecDeque;
use std::io::Write;
use std::time::Duration;

/// How far Left can go back.
const MAX_REMEMBERED: usize = 10_000;
/// How far one key looks for a solution, so that a large board gives the keyboard back.
const MAX_SKIPPED: usize = 5_000_000;
/// Steps in one SVG picture: all of n = 6, and already 17,000 pixels wide.
const MAX_PICTURED: usize = 2000;

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 0 to 32 (to 64 with board options); 4 shows all there is to learn
    #[arg(value_parser = options::whole_number(0..=Board::MAX_N), allow_negative_numbers = true)]
    n: Option<usize>,

    /// Stop after this many steps
    #[arg(long, value_name = "K")]
    limit: Option<usize>,

    /// Show one step at a time: Left steps back, s runs to a solution, q quits, any other key goes
    /// on
    #[arg(long)]
    step: bool,

    /// The pause between steps when animating on a terminal, where + halves it, - doubles it and
    /// Space pauses
    #[arg(long, value_name = "TIME", default_value = "500ms", value_parser = options::duration)]
    delay: Duration,

    /// Mark the squares that are under attack
    #[arg(long)]
    attacks: bool,

    /// Show the three bitmasks of the row in play, as the tutorial's search keeps them
    #[arg(long)]
    masks: bool,

    /// Text, or a picture of the search tree
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrSvg,

    #[command(flatten)]
    board: BoardOptions,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.board.leave_stdin_to(args.step)?;
    let board = args.board.board(args.n)?;
    let trace = Trace::for_board(&board)?;
    let limit = args.limit.unwrap_or(usize::MAX);
    if args.format == TextOrSvg::Svg {
        let is_plain = !args.step && !args.attacks && !args.masks;
        ensure!(
            is_plain,
            "--format svg cannot show --step, --attacks or --masks"
        );
        let steps: Vec<_> = trace
            .filter(is_step)
            .take(limit.min(MAX_PICTURED + 1))
            .collect();
        svg::check_room(steps.len(), MAX_PICTURED, "steps")?;
        console::print(svg::search_tree(board.n(), steps.into_iter()))?;
        return Ok(Exit::Done);
    }
    let view = View {
        board: &board,
        shows_attacks: args.attacks,
        shows_masks: args.masks,
    };
    let mut walk = Walk {
        trace,
        steps_left: limit,
        totals: Counters::default(),
        seen: VecDeque::new(),
        behind: 0,
    };
    // A board that does not fit cannot be redrawn in place.
    let fits = terminal_size::terminal_size_of(std::io::stdout()).is_some_and(|(width, height)| {
        usize::from(width.0) > view.width() && usize::from(height.0) > view.height()
    });
    if args.step {
        step_through(&mut walk, &view)?;
    } else if fits {
        animate(&mut walk, &view, args.delay)?;
    } else {
        while walk.go_on() {
            console::print(view.log_entry(walk.current()))?;
        }
    }
    let is_whole = !walk.has_more();
    console::print_line(format_args!(
        "{}{}",
        walk.totals_shown(),
        if is_whole { "" } else { " so far" }
    ))?;
    Ok(Exit::Done)
}

/// A try and its outcome make one step.
fn is_step(event: &Event) -> bool {
    !matches!(event, Event::Try(_))
}

fn step_through(walk: &mut Walk, view: &View) -> Result<()> {
    let mut goes_on = walk.go_on();
    while goes_on {
        console::print_line(view.frame(walk.current()))?;
        if !walk.can_go_on() {
            break;
        }
        goes_on = walk.follow(keys::wait(
            "any key: next, Left: back, s: solution, q: quit",
        )?);
    }
    Ok(())
}

fn animate(walk: &mut Walk, view: &View, mut delay: Duration) -> Result<()> {
    let mut goes_on = walk.go_on();
    let mut is_paused = false;
    let mut redraw = String::new();
    while goes_on {
        // Straight to the terminal: moving the cursor is not colour, so NO_COLOR leaves it.
        std::io::stdout().write_all(redraw.as_bytes())?;
        redraw = format!("\x1b[{}F\x1b[J", view.height());
        console::print(view.frame(walk.current()))?;
        let key = if is_paused {
            keys::wait("paused. Space: go on, Left: back, Right: next, s: solution, q: quit")?
        } else {
            let pause = delay.saturating_mul(if walk.is_at_solution() { 4 } else { 1 });
            keys::pause(
                pause,
                "Space: pause, +/-: speed, Left: back, s: solution, q: quit",
            )?
        };
        match key {
            Key::Space => is_paused = !is_paused,
            Key::Faster => delay /= 2,
            Key::Slower => delay = delay.saturating_mul(2).max(Duration::from_millis(1)),
            _ => goes_on = walk.follow(key),
        }
        is_paused |= matches!(key, Key::Left | Key::ToSolution);
    }
    Ok(())
}

/// A search that can be walked both ways.
struct Walk {
    trace: Trace,
    steps_left: usize,
    totals: Counters,
    seen: VecDeque<Step>,
    /// How many of those come after the current one.
    behind: usize,
}

impl Walk {
    fn current(&self) -> &Step {
        &self.seen[self.seen.len() - 1 - self.behind]
    }

    fn is_at_solution(&self) -> bool {
        matches!(self.current().event, Event::Solution(_))
    }

    fn totals_shown(&self) -> Counters {
        if self.seen.is_empty() {
            self.totals
        } else {
            self.current().totals
        }
    }

    /// Whether the search has steps after the current one, even beyond the limit.
    fn has_more(&self) -> bool {
        self.behind > 0 || self.trace.clone().next().is_some()
    }

    fn can_go_on(&self) -> bool {
        self.behind > 0 || (self.steps_left > 0 && self.has_more())
    }

    /// Returns false if there is no next step.
    fn go_on(&mut self) -> bool {
        if self.behind > 0 {
            self.behind -= 1;
            return true;
        }
        let Some(event) = (self.steps_left > 0)
            .then(|| self.trace.find(is_step))
            .flatten()
        else {
            return false;
        };
        self.steps_left -= 1;
        self.totals.count(&event);
        if self.seen.len() == MAX_REMEMBERED {
            self.seen.pop_front();
        }
        self.seen.push_back(Step {
            event,
            queens: self.trace.queens().to_vec(),
            totals: self.totals,
        });
        true
    }

    /// Returns false if the walk is over.
    fn follow(&mut self, key: Key) -> bool {
        match key {
            Key::Quit => false,
            Key::Left => {
                self.behind = (self.behind + 1).min(self.seen.len() - 1);
                true
            }
            Key::ToSolution => {
                let has_moved = self.go_on();
                (1..MAX_SKIPPED).all(|_| !self.is_at_solution() && self.go_on());
                has_moved
            }
            Key::Space | Key::Faster | Key::Slower | Key::Next => self.go_on(),
        }
    }
}
