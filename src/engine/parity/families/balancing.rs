//! Adds up the balance of one colour's counts, without a factor for each cell.
//!
//! A cell's factor is a part for its rows plus a part for its columns. So it is enough to sum the
//! weighted counts by their rows, and again by their columns, and to multiply only those sums.
//!
//! Both fit 32 bits. A count has 16. A sum by rows has under 2^14 counts, and is weighted only
//! afterwards. A sum by columns has 256 at most, with weights of up to 16.
//!
//! The counts are read just before they are multiplied, and not when they are made. They wait in
//! main memory in between, which is where a bit is most likely to flip.
use super::transposed::{SharedRows, TransposedTile};
use crate::engine::Balance;
use crate::engine::parity::cell::{BalanceRule, ByParity, Colour, Columns, Parity, Rows, Slides};
use crate::simd::sideways::{Counts, SIDEWAYS_LANES, Sideways, Totals};
use crate::simd::{Beside, Simd, array_of};
use std::num::Wrapping;
use std::ops::Range;

/// The sums of so many shares of the odd columns stay in the first cache.
const PLACES_AT_ONCE: usize = 32;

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

/// The cells of one fixed arm and one family, in one such run. Each member has a lane.
struct Strip<'a> {
    counts: &'a [Counts],
    weights: Totals,
    /// Of the counts, without their weights.
    sums: Totals,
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
        Balancer {
            rule,
            colour,
            columns: columns.collect(),
            alike: tile.runs_alike().collect(),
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
    pub fn of_family<'a, S: Simd>(
        &self,
        simd: S,
        tile: &TransposedTile,
        arms: &[FixedArm<'a>],
        members: &[FixedArm<'a>],
    ) -> Balance {
        let fixed = self.colour.across(Parity::Even);
        let rows_of = |arm: &FixedArm<'a>, member: &FixedArm<'a>| {
            ByParity::from_fn(|parity| {
                if parity == fixed {
                    arm.rows
                } else {
                    member.rows
                }
            })
        };
        let slides = |rows: ByParity<&SharedRows>| {
            let masks = ByParity::from_fn(|parity| rows[parity].masks[self.colour]);
            self.rule.slides(self.colour, Rows::of_masks(masks))
        };
        let rows = arms
            .iter()
            .map(|arm| by_member(members, |member| slides(rows_of(arm, member))));
        let rows: Vec<_> = rows.collect();

        let mut balance = Wrapping(0);
        for places in &self.alike {
            let weight = |rows: ByParity<&SharedRows>| {
                let sets = ByParity::from_fn(|parity| rows[parity].weight);
                tile.odd_columns[places.start].weights.with(sets) as u32
            };
            let strips = arms.iter().map(|arm| Strip {
                counts: &arm.counts[places.clone()],
                weights: by_member(members, |member| weight(rows_of(arm, member))),
                sums: Totals::default(),
            });
            balance += self.of_strips(simd, &self.columns[places.clone()], &rows, strips.collect());
        }
        balance
    }

    /// Each strip has these `columns`, and its own `rows`.
    fn of_strips<S: Simd>(
        &self,
        simd: S,
        columns: &[Slides],
        rows: &[[Slides; SIDEWAYS_LANES]],
        mut strips: Vec<Strip>,
    ) -> Balance {
        let mut balance = by_columns(simd, columns, |slides| slides.alone, &mut strips);

        // Free edges matter only on an odd board. Both edges are then even lines, which all these
        // columns share.
        let free_edges = columns[0].free_edges;
        for (strip, rows) in strips.iter().zip(rows) {
            for (lane, slides) in rows.iter().enumerate() {
                let weighted = u64::from(strip.weights[lane]) * u64::from(strip.sums[lane]);
                balance += slides.own_part(free_edges) * Wrapping(weighted);
            }
        }

        if columns.iter().any(|slides| slides.diagonal.0 != 0) {
            for (strip, rows) in strips.iter_mut().zip(rows) {
                strip.weights = array_of(|lane| strip.weights[lane] * rows[lane].free_edges);
            }
            balance += by_columns(simd, columns, |slides| slides.diagonal, &mut strips);
        }
        balance
    }
}

/// A `value` for each of the `members`. The other lanes have the default.
fn by_member<'a, T: Copy + Default>(
    members: &[FixedArm<'a>],
    value: impl Fn(&FixedArm<'a>) -> T,
) -> [T; SIDEWAYS_LANES] {
    let mut lanes = [T::default(); SIDEWAYS_LANES];
    for (lane, member) in lanes.iter_mut().zip(members) {
        *lane = value(member);
    }
    lanes
}

/// The weighted counts of some `strips`, each times the `factor` of its `columns`. On the way, it
/// adds to the strips' sums.
fn by_columns<S: Simd>(
    simd: S,
    columns: &[Slides],
    factor: impl Fn(&Slides) -> Balance,
    strips: &mut [Strip],
) -> Balance {
    simd.enable(
        #[inline(always)]
        || {
            let sideways = simd.sideways();
            let mut balance = Wrapping(0);
            let mut weighted = [Totals::default(); PLACES_AT_ONCE];
            for (chunk, columns) in columns.chunks(PLACES_AT_ONCE).enumerate() {
                let weighted = &mut weighted[..columns.len()];
                for strip in &mut *strips {
                    let counts = &strip.counts[chunk * PLACES_AT_ONCE..];
                    let weights = strip.weights;
                    let mut sums = strip.sums;
                    for (weighted, &counts) in weighted.iter_mut().beside(counts) {
                        sums = sideways.add_products(sums, counts, [1; SIDEWAYS_LANES]);
                        *weighted = sideways.add_products(*weighted, counts, weights);
                    }
                    strip.sums = sums;
                }
                for (columns, weighted) in columns.iter().beside(weighted) {
                    let sum: u32 = std::mem::take(weighted).iter().sum();
                    balance += factor(columns) * Wrapping(sum.into());
                }
            }
            balance
        },
    )
}
