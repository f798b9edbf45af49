//! Adds up the balance of one colour's counts, without a factor for each cell.
//!
//! A cell's factor is a part for its rows plus a part for its columns. So it is enough to sum the
//! weighted counts by their rows, and again by their columns, and to multiply only those sums. A
//! weight is at most 8 and a tile has under 2^14 shares of the odd columns, so 32 bits hold either.

use super::cover::Family;
use super::transposed::{SharedRows, TransposedTile};
use crate::engine::Balance;
use crate::engine::parity::cell::{BalanceRule, ByParity, Colour, Columns, Parity, Rows, Slides};
use crate::simd::sideways::{Counts, SIDEWAYS_LANES, Sideways, Totals};
use crate::simd::{Beside, Simd, array_of};
use std::num::Wrapping;
use std::ops::Range;

/// The sums of so many shares of the odd columns stay in the first cache.
const PLACES_AT_ONCE: usize = 64;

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

    /// The balance of the counts of one `fixed` arm. `counts_of` gives those of each of the
    /// `families`, by its index. They have just been made, and so are still in the cache.
    pub fn of_arm<'a, S: Simd>(
        &self,
        simd: S,
        tile: &TransposedTile,
        fixed: &SharedRows,
        families: &[Family],
        counts_of: impl Fn(usize) -> &'a [Counts],
    ) -> Balance {
        let added = self.colour.across(Parity::Odd);
        let rows_with = |member: usize| {
            ByParity::from_fn(|parity| {
                if parity == added {
                    &tile.rows[added][member]
                } else {
                    fixed
                }
            })
        };
        let slides = |member| {
            let masks = ByParity::from_fn(|parity| rows_with(member)[parity].masks[self.colour]);
            self.rule.slides(self.colour, Rows::of_masks(masks))
        };
        let rows: Vec<_> = families
            .iter()
            .map(|family| by_member(family, slides))
            .collect();

        let mut balance = Wrapping(0);
        for places in &self.alike {
            let weight = |member| {
                let sets = ByParity::from_fn(|parity| rows_with(member)[parity].weight);
                tile.odd_columns[places.start].weights.with(sets) as u32
            };
            let strips = families.iter().enumerate().map(|(index, family)| Strip {
                counts: &counts_of(index)[places.clone()],
                weights: by_member(family, weight),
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

/// A `value` for each member, by its index among the tile's rows. The other lanes have the default.
fn by_member<T: Default>(family: &Family, value: impl Fn(usize) -> T) -> [T; SIDEWAYS_LANES] {
    std::array::from_fn(|lane| match family.members.get(lane) {
        Some(member) => value(member.index),
        None => T::default(),
    })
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
