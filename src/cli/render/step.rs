//! One step of `trace`: its words, its board and its bitmasks.

use super::grid::{self, Mark};
use super::numbers::counted;
use queencount::{Board, Event, Square};
use std::fmt;

/// The longest words of a step, and the longest prompt.
const WORDS_WIDTH: usize = 56;

#[derive(Clone, Copy, Default)]
pub struct Counters {
    tries: u64,
    placements: u64,
    solutions: u64,
}

impl Counters {
    pub fn count(&mut self, event: &Event) {
        match event {
            Event::Clash { .. } | Event::Blocked(_) => self.tries += 1,
            Event::Place(_) => {
                (self.tries, self.placements) = (self.tries + 1, self.placements + 1)
            }
            Event::Solution(_) => self.solutions += 1,
            _ => {}
        }
    }
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let placements = counted(self.placements, "placement");
        let solutions = counted(self.solutions, "solution");
        write!(f, "{} tried, {placements}, {solutions}", self.tries)
    }
}

/// An event, and how things stand after it.
pub struct Step {
    pub event: Event,
    pub queens: Vec<Square>,
    pub totals: Counters,
}

pub struct View<'a> {
    pub board: &'a Board,
    pub shows_attacks: bool,
    pub shows_masks: bool,
}

impl View<'_> {
    /// The most columns that a frame takes.
    pub fn width(&self) -> usize {
        let n = self.board.n();
        let masks = if self.shows_masks {
            (n + "  falling = 0b".len()).max(50)
        } else {
            0
        };
        (3 * n + 2 + masks).max(WORDS_WIDTH)
    }

    /// The lines of a frame.
    pub fn height(&self) -> usize {
        self.board.n() + 2 + if self.shows_masks { 4 } else { 0 }
    }

    /// The board, and the words below it.
    pub fn frame(&self, step: &Step) -> String {
        format!("{}{}\n", self.picture(step), self.words(step))
    }

    /// The words, indented by depth. The board follows a solution, or any new queen if there is
    /// more to see.
    pub fn log_entry(&self, step: &Step) -> String {
        let depth = match &step.event {
            Event::Clash { square: at, .. }
            | Event::Blocked(at)
            | Event::Place(at)
            | Event::StepBack(at) => at.row,
            _ => self.board.n(),
        };
        let words = self.words(step);
        let shows_board = match step.event {
            Event::Solution(_) => true,
            Event::Place(queen) => {
                (self.shows_attacks || self.shows_masks) && queen.row + 1 < self.board.n()
            }
            _ => false,
        };
        let picture = if shows_board {
            self.picture(step)
        } else {
            String::new()
        };
        format!("{}{words}\n{picture}", "  ".repeat(depth))
    }

    fn words(&self, step: &Step) -> String {
        let is_given = |square| self.board.queens().any(|queen| queen == square);
        let is_last = |square: Square| square.row + 1 == self.board.n();
        match step.event {
            Event::Clash { square, attacker } => {
                let line = match (square.row == attacker.row, square.column == attacker.column) {
                    (true, _) => "row",
                    (_, true) => "column",
                    _ => "diagonal",
                };
                format!("try {square}: clash, same {line} as the queen on {attacker}")
            }
            Event::Blocked(square) => format!("try {square}: blocked"),
            Event::Place(square) if is_given(square) => {
                format!("try {square}: safe, keep the given queen")
            }
            Event::Place(square) => format!("try {square}: safe, place a queen"),
            Event::Solution(ref solution) => {
                format!("solution {}: {solution}", step.totals.solutions)
            }
            Event::StepBack(at) if is_given(at) => {
                format!("step back: past the given queen on {at}")
            }
            Event::StepBack(at) if is_last(at) => {
                format!("step back: remove {at} to look for more")
            }
            Event::StepBack(at) => {
                format!(
                    "step back: nothing left to try in row {}, remove {at}",
                    at.row + 2
                )
            }
            _ => String::new(),
        }
    }

    fn picture(&self, step: &Step) -> String {
        let queens: Vec<_> = step
            .queens
            .iter()
            .copied()
            .chain(self.board.queens())
            .collect();
        let mark = |square| match step.event {
            Event::Clash { square: tried, .. } if square == tried && self.shows_attacks => {
                Mark::Tried
            }
            Event::Clash { square: tried, .. } if square == tried => Mark::Attacked,
            Event::Clash { attacker, .. } if square == attacker => Mark::Attacker,
            _ if queens.contains(&square) => Mark::Queen,
            _ if self.board.is_blocked(square) => Mark::Blocked,
            _ if self.shows_attacks && queens.iter().any(|queen| queen.attacks(square)) => {
                Mark::Attacked
            }
            _ => Mark::Open,
        };
        let masks = if self.shows_masks {
            masks(self.board.n(), &step.queens)
        } else {
            String::new()
        };
        grid::text(self.board.n(), 1, mark) + &masks
    }
}

/// The masks of the row below `queens`. Each bit stands under its column, so the lowest is on the
/// left.
fn masks(n: usize, queens: &[Square]) -> String {
    let all = (1u128 << n) - 1;
    let mut free = all;
    let mut rising = 0;
    let mut falling = 0;
    for queen in queens.iter().map(|queen| 1 << queen.column) {
        free ^= queen;
        rising = (rising | queen) << 1 & all;
        falling = (falling | queen) >> 1;
    }
    let width = n.to_string().len();
    let line = |mask: u128, caption: String| {
        let bits: String = (0..n)
            .map(|column| format!(" {:>width$}", mask >> column & 1))
            .collect();
        format!("{:width$}{bits}  {caption}\n", "")
    };
    let named = [("free", free), ("rising", rising), ("falling", falling)];
    let row = if queens.len() < n {
        format!("safe in row {}", queens.len() + 1)
    } else {
        "no row left".to_owned()
    };
    named
        .map(|(name, mask)| line(mask, format!("{name:7} = 0b{mask:0n$b}")))
        .concat()
        + &line(
            free & !(rising | falling),
            format!("{row}: free & !(rising | falling)"),
        )
}
