//! What a unit would cost `scripts/referee.rs`, so that a record can offer its reader a cheap one.

use super::backtracking;
use super::cell::{ByParity, Squares, Tile};
use crate::engine::{Stop, thread_time};
use std::time::Duration;

/// Each further queen of a colour makes its search about so many times as long.
const GROWTH_FOR_A_QUEEN: f64 = 2.0;
const SAMPLE_TIME: Duration = Duration::from_millis(300);
/// Samples are this far apart in each list of a tile, which spreads them over it.
const STRIDE: usize = 7919;

/// The referee's work on one unit.
pub struct Searches<'a> {
    pub squares: &'a Squares,
    pub tile: Tile,
    /// How many times it searches both colours.
    pub count: usize,
}

impl Searches<'_> {
    /// In arbitrary units.
    pub fn size(&self) -> f64 {
        let named = self
            .tile
            .patterns
            .first()
            .map_or(0, |first| first.rows.len());
        let queens = named.max(self.squares.rows().len() - named);
        self.count as f64 * GROWTH_FOR_A_QUEEN.powi(queens as i32)
    }

    /// Projects their CPU time from a few searches by `backtracking`, which are much like them.
    /// The referee takes only empty boards.
    pub fn project(&self) -> Option<Duration> {
        if !self.squares.is_uniform || self.squares.n < 2 || self.tile.is_empty() {
            return None;
        }
        let Tile { patterns, sets } = &self.tile;
        let started = thread_time();
        let mut sampled = 0;
        while sampled < self.count && (sampled == 0 || thread_time() - started < SAMPLE_TIME) {
            let place = |len: usize| (len / 2 + sampled * STRIDE) % len;
            let cell = Tile {
                patterns: vec![patterns[place(patterns.len())]],
                sets: ByParity::from_fn(|parity| vec![sets[parity][place(sets[parity].len())]]),
            };
            backtracking::count_slice(self.squares, &cell, 0, &Stop::default()).ok()?;
            sampled += 1;
        }
        let spent = thread_time() - started;
        Some(spent.mul_f64(self.count as f64 / sampled as f64))
    }
}
