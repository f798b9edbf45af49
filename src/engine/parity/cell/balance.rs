//! The *balance*: a second sum over the cells, which comes to zero over a whole count of plan 2.
//!
//! On an empty board, a colour's count stays the same when all its rows slide along together, or
//! all its columns. Plan 2 counts each of those positions by itself, in other units and with other
//! lists. The balance multiplies each count by a factor, and the factors of one shape's positions
//! cancel. So a count that is wrong in one position leaves a remainder.
//!
//! `docs/parity.md` defines the factors. Checkpoints store their sums, so they can never change.

use super::{Axis, Colour, Lines, Squares};
use crate::board::reversed;
use crate::engine::Balance;
use std::num::Wrapping;

/// The factors of one board.
#[derive(Clone, Copy)]
pub struct BalanceRule {
    n: usize,
}

/// What a colour's rows, or its columns, bring to the factor of its count.
#[derive(Clone, Copy, Default)]
pub struct Slides {
    /// For sliding these lines by themselves.
    pub alone: Balance,
    /// For sliding them by one while the lines across them do too. Only light does so, and only
    /// on an odd board.
    pub diagonal: Balance,
    /// How many of the two edge lines they leave free, and so in how many directions they can
    /// slide.
    pub free_edges: u32,
}

impl BalanceRule {
    /// Nothing slides past a placed queen or a blocked square.
    pub fn of(squares: &Squares) -> Option<BalanceRule> {
        (squares.is_uniform && squares.n >= 2).then_some(BalanceRule { n: squares.n })
    }

    pub fn slides<A: Axis>(self, colour: Colour, lines: Lines<A>) -> Slides {
        let lines = lines.bits();
        let is_odd = self.n % 2 == 1;
        let edges = 1 | 1 << (self.n - 1);
        Slides {
            // On an odd board, a step of one would give the queens a colour that has no such arms.
            alone: self.either_way(lines, if is_odd { 2 } else { 1 }),
            diagonal: if is_odd && colour == Colour::Light {
                self.either_way(lines, 1)
            } else {
                Wrapping(0)
            },
            free_edges: (edges & !lines).count_ones(),
        }
    }

    /// It is the same for the lines reversed, and so for all the images of a cell.
    fn either_way(self, lines: u32, step: u32) -> Balance {
        let change = |lines: u32| hash(lines) - hash(self.slide(lines, step));
        change(lines) + change(reversed(lines, self.n))
    }

    /// The next position of some lines, or after their last position the first.
    fn slide(self, lines: u32, step: u32) -> u32 {
        if u64::from(lines) << step >> self.n == 0 {
            lines << step
        } else {
            lines >> (lines.trailing_zeros() / step * step)
        }
    }
}

impl Slides {
    /// The factor of a colour's count in a cell where it has these lines, and those `across` them.
    pub fn factor_with(self, across: Slides) -> Balance {
        self.own_part(across.free_edges) + across.own_part(self.free_edges)
    }

    /// These lines' own part of the factor, if the lines across them leave so many edges free.
    pub fn own_part(self, free_edges: u32) -> Balance {
        self.alone + self.diagonal * Wrapping(free_edges.into())
    }
}

fn hash(lines: u32) -> Balance {
    let mix = |value: Balance| {
        let product = value * Wrapping(0x9e37_79b9_7f4a_7c15);
        product ^ (product >> 32)
    };
    mix(mix(Wrapping(lines.into())))
}
