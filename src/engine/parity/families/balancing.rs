//! Adds up the balance of one colour's counts, without a factor for each cell.
//!
//! A cell's factor is a part for its rows plus a part for its columns. So it is enough to sum the
//! weighted counts by their rows, and again by their columns, and to multiply only those sums.

use super::transposed::{SharedRows, TransposedTile};
use crate::engine::Balance;
use crate::engine::parity::cell::{BalanceRule, ByParity, Colour, Columns, Parity, Rows, Slides};
use crate::simd::Simd;
use crate::simd::sideways::{Counts, SIDEWAYS_LANES};
use std::num::Wrapping;
use std::ops::Range;

/// A number for each member of a family. A weight is at most 8 and a tile has under 2^14 shares of
/// the odd columns, so neither kind of sum can overflow.
type Lanes = [u32; SIDEWAYS_LANES];

/// A member of one colour's family, as the fixed arm of the other.
pub struct FixedArm<'a> {
    pub rows: &'a SharedRows,
    /// The other colour's, for each share of the odd columns. Each member of its family has a lane.
    pub counts: &'a [Counts],
}

/// For one colour of one tile.
pub struct Balancer {
    rule: BalanceRule,
    colour: Colour,
    /// For each share of the odd columns.
    columns: Vec<Slides>,
    /// The runs of those shares that weigh alike.
    alike: Vec<Range<usize>>,
}

impl Balancer {
    pub fn new(rule: BalanceRule, tile: &TransposedTile, colour: Colour) -> Balancer {
        let columns = tile.odd_columns.iter().map(|odd| {
            let masks = ByParity {
                even: tile.even_columns[colour],
                odd: odd.masks[colour],
            };
            rule.slides(colour, Columns::of_masks(masks))
        });
        let mut alike = Vec::new();
        let mut start = 0;
        for run in tile.odd_columns.chunk_by(|a, b| a.weights == b.weights) {
            alike.push(start..start + run.len());
            start += run.len();
        }
        Balancer {
            rule,
            colour,
            columns: columns.collect(),
            alike,
        }
    }

    /// The factor of the colour's count in one cell, which has the share of the odd columns at
    /// `place`.
    pub fn factor(&self, rows: Rows, place: usize) -> Balance {
        let rows = self.rule.slides(self.colour, rows);
        rows.factor_with(self.columns[place])
    }

    /// The balance of the colour's counts in its fixed `arms`, with a family that has the rows of
    /// the other colour's arms for its `members`.
    pub fn of_family<S: Simd>(
        &self,
        simd: S,
        tile: &TransposedTile,
        arms: &[FixedArm],
        members: &[FixedArm],
    ) -> Balance {
        let mut balance = Wrapping(0);
        for places in &self.alike {
            let mut weights = [Lanes::default(); SIDEWAYS_LANES];
            for (arm, weights) in arms.iter().zip(&mut weights) {
                for (member, weight) in members.iter().zip(weights) {
                    let rows = self.rows_of(arm, member);
                    let sets = ByParity::from_fn(|parity| rows[parity].weight);
                    *weight = tile.odd_columns[places.start].weights.with(sets) as u32;
                }
            }
            // Only light has a use for these, on an odd board. Both edges are then even lines, so
            // the members alone decide them, and so do the even columns.
            let mut free_edges = Lanes::default();
            for (member, free) in members.iter().zip(&mut free_edges) {
                *free = self.slides_of(&arms[0], member).free_edges;
            }
            let free_edge_columns = self.columns[places.start].free_edges;

            let mut by_rows = [Lanes::default(); SIDEWAYS_LANES];
            balance += simd.enable(
                #[inline(always)]
                || self.by_columns(arms, places.clone(), &weights, &free_edges, &mut by_rows),
            );
            for ((arm, weights), sums) in arms.iter().zip(weights).zip(by_rows) {
                for ((member, weight), sum) in members.iter().zip(weights).zip(sums) {
                    let factor = self.slides_of(arm, member).own_part(free_edge_columns);
                    balance += factor * Wrapping(u64::from(weight) * u64::from(sum));
                }
            }
        }
        balance
    }

    /// The columns' part of the balance at some `places`. It also sums the counts there `by_rows`.
    #[inline(always)]
    fn by_columns(
        &self,
        arms: &[FixedArm],
        places: Range<usize>,
        weights: &[Lanes; SIDEWAYS_LANES],
        free_edges: &Lanes,
        by_rows: &mut [Lanes; SIDEWAYS_LANES],
    ) -> Balance {
        let mut balance = Wrapping(0);
        for place in places {
            let mut weighted = Lanes::default();
            for ((arm, weights), by_rows) in arms.iter().zip(weights).zip(&mut *by_rows) {
                let counts = arm.counts[place];
                for lane in 0..SIDEWAYS_LANES {
                    by_rows[lane] += u32::from(counts[lane]);
                    weighted[lane] += u32::from(counts[lane]) * weights[lane];
                }
            }
            let Slides {
                alone, diagonal, ..
            } = self.columns[place];
            balance += alone * Wrapping(weighted.iter().sum::<u32>().into());
            if diagonal.0 != 0 {
                let by_edges = weighted
                    .iter()
                    .zip(free_edges)
                    .map(|(sum, free)| sum * free);
                balance += diagonal * Wrapping(by_edges.sum::<u32>().into());
            }
        }
        balance
    }

    fn rows_of<'a>(&self, arm: &FixedArm<'a>, member: &FixedArm<'a>) -> ByParity<&'a SharedRows> {
        ByParity::from_fn(|parity| {
            let is_fixed = parity == self.colour.across(Parity::Even);
            if is_fixed { arm.rows } else { member.rows }
        })
    }

    fn slides_of(&self, arm: &FixedArm, member: &FixedArm) -> Slides {
        let rows = self.rows_of(arm, member);
        let masks = ByParity::from_fn(|parity| rows[parity].masks[self.colour]);
        self.rule.slides(self.colour, Rows::of_masks(masks))
    }
}
