//! Counts both colours in the cells of a tile, and adds up their products with the cells' weights.
//!
//! A colour's families are sets of the rows whose queens are in odd columns: odd rows for dark, and
//! even rows for light. The rest of those rows are the other colour's, and are its fixed arm. So
//! each member of a light family gives dark a fixed arm, and each member of a dark family gives
//! light one. A dark family and a light one together make up to 16 x 16 cells for each share of the
//! odd columns:
//!
//! | Cell of | Dark member 0 | Dark member 1 |
//! |---|---|---|
//! | Light member 0 | `dark[0][0] x light[0][0]` | `dark[0][1] x light[1][0]` |
//! | Light member 1 | `dark[1][0] x light[0][1]` | `dark[1][1] x light[1][1]` |
//!
//! There `dark[1][0]` is dark's count with its fixed arm 1, in lane 0.

use super::balancing::{Balancer, FixedArm};
use super::counter::ColourCounter;
use super::cover::{Arms, Family, cover};
use super::lists::Levels;
use super::subsets::Subsets;
use super::table::{Shape, Table};
use super::transposed::{SharedRows, TransposedTile};
use crate::engine::parity::cell::{BalanceRule, ByColour, ByParity, Colour, Parity, Rows, run};
use crate::engine::{Abandoned, Context, Stopped, Tally};
use crate::simd::Simd;
use crate::simd::sideways::SIDEWAYS_LANES;
use std::num::Wrapping;

/// Of each colour in a part, if they have about as many queens. With more, little more is shared.
const MOST_FAMILIES: usize = 6;
/// The counts of so many shares of the odd columns, for a family each way, fit the first cache.
const COLUMN_SETS_AT_ONCE: usize = 32;

/// A few families of each colour. One worker counts all the cells that they make.
pub type Part<'a> = ByColour<&'a [Family]>;

/// The buffers of one worker.
#[derive(Default)]
pub struct Buffers {
    levels: Levels,
    tables: ByColour<Table>,
}

pub struct Product {
    tile: TransposedTile,
    families: ByColour<Vec<Family>>,
    /// `None` for a colour that is backtracked, and needs no lists.
    subsets: ByColour<Option<Subsets>>,
    full_count: u16,
    balance: Option<BalanceRule>,
    /// Present if there is a rule for the `balance`.
    balancers: Option<ByColour<Balancer>>,
}

/// The parity of the rows that a colour's families are made of.
fn family_rows(colour: Colour) -> Parity {
    colour.across(Parity::Odd)
}

impl Product {
    pub fn new(tile: TransposedTile, full_count: u16, balance: Option<BalanceRule>) -> Product {
        let families = ByColour::from_fn(|colour| {
            let parity = family_rows(colour);
            let sets: Vec<_> = tile.rows[parity]
                .iter()
                .map(|rows| rows.masks[colour])
                .collect();
            let odd_columns = tile
                .odd_columns
                .iter()
                .map(|columns| columns.masks[colour].bits());
            let arms = Arms {
                count: tile.rows[parity.other()].len(),
                queens: tile.even_columns[colour].len(),
                odd_columns: odd_columns
                    .fold(0, |all, columns| all | columns)
                    .count_ones() as usize,
            };
            cover(&sets, tile.n, parity, arms)
        });
        let subsets = ByColour::from_fn(|colour| {
            let wanted = tile.odd_columns.iter().map(|columns| columns.masks[colour]);
            // A smaller arm has no last two rows.
            (tile.odd_columns[0].masks[colour].len() >= 2).then(|| Subsets::new(wanted))
        });
        let balancers =
            balance.map(|rule| ByColour::from_fn(|colour| Balancer::new(rule, &tile, colour)));
        Product {
            tile,
            families,
            subsets,
            full_count,
            balance,
            balancers,
        }
    }

    /// Their tables take at most half of `memory`, if those of one family each way do.
    pub fn parts(&self, memory: usize) -> Vec<Part<'_>> {
        let most = (1..=MOST_FAMILIES)
            .rev()
            .map(|families| self.favouring_the_larger_colour(families))
            .find(|&families| self.table_bytes(families) <= memory / 2)
            .unwrap_or(ByColour::from_fn(|_| 1));
        let runs = ByColour::from_fn(|colour| {
            let all = &self.families[colour];
            let runs = all.len().div_ceil(most[colour]);
            Vec::from_iter((0..runs).map(|index| &all[run(all.len(), runs, index)]))
        });
        let mut parts = Vec::new();
        for &dark in &runs.dark {
            parts.extend(runs.light.iter().map(|&light| Part { dark, light }));
        }
        parts
    }

    /// A part of about as many cells as so many `families` each way. Only the families of one part
    /// share levels, and those of the colour with more queens cost far more.
    fn favouring_the_larger_colour(&self, families: usize) -> ByColour<usize> {
        let queens = ByColour::from_fn(|colour| {
            self.tile.even_columns[colour].len() + self.tile.odd_columns[0].masks[colour].len()
        });
        ByColour::from_fn(|colour| {
            if queens.dark.abs_diff(queens.light) < 2 {
                families
            } else if queens[colour] > queens[colour.other()] {
                2 * families
            } else {
                families.div_ceil(2)
            }
        })
    }

    /// The cells of a part that did not fit: in two halves, by their odd columns; or, if they all
    /// have the same ones, to be backtracked, which needs no lists.
    pub fn in_less_memory(&self, part: Part) -> impl Iterator<Item = Product> {
        let rows = ByParity {
            even: self.members(Colour::Light, part.light).copied().collect(),
            odd: self.members(Colour::Dark, part.dark).copied().collect(),
        };
        let all = &self.tile.odd_columns;
        all.chunks(all.len().div_ceil(2)).map(move |half| {
            let tile = TransposedTile {
                odd_columns: half.to_vec(),
                rows: rows.clone(),
                ..self.tile
            };
            let mut product = Product::new(tile, self.full_count, self.balance);
            if all.len() == 1 {
                product.subsets = ByColour::default();
            }
            product
        })
    }

    /// The rows of each member of some `families` of a colour.
    fn members<'a>(
        &'a self,
        colour: Colour,
        families: &'a [Family],
    ) -> impl Iterator<Item = &'a SharedRows> {
        let rows = &self.tile.rows[family_rows(colour)];
        families
            .iter()
            .flat_map(|family| &family.members)
            .map(|member| &rows[member.index])
    }

    /// Dark is held for all the fixed arms of a part, and light for those of one dark family at a
    /// time.
    fn table_shapes(&self, families: ByColour<usize>) -> ByColour<Shape> {
        let column_sets = self.tile.odd_columns.len();
        ByColour {
            dark: Shape {
                arms: SIDEWAYS_LANES * families.light,
                families: families.dark,
                column_sets,
            },
            light: Shape {
                arms: SIDEWAYS_LANES,
                families: families.light,
                column_sets,
            },
        }
    }

    fn table_bytes(&self, families: ByColour<usize>) -> usize {
        let shapes = self.table_shapes(families);
        shapes.dark.bytes() + shapes.light.bytes()
    }

    fn prepare(&self, buffers: &mut Buffers, part: Part, memory: usize) -> Result<(), Abandoned> {
        let families = ByColour::from_fn(|colour| part[colour].len());
        // The last quarter is for the slack of the tables, and for all that is small.
        let for_lists = (memory / 4 * 3).checked_sub(self.table_bytes(families));
        let has_lists = self.subsets.dark.is_some() || self.subsets.light.is_some();
        if for_lists.is_none() && (has_lists || self.tile.odd_columns.len() > 1) {
            return Err(Abandoned::TooLong);
        }
        buffers.levels.limit_to(for_lists.unwrap_or(0));
        let shapes = self.table_shapes(families);
        for colour in Colour::BOTH {
            buffers.tables[colour].reshape(shapes[colour], memory / 16);
        }
        Ok(())
    }

    /// The weighted solutions in the cells of a `part`, and their balance.
    pub fn count<S: Simd>(
        &self,
        simd: S,
        part: Part,
        buffers: &mut Buffers,
        context: &Context,
    ) -> Result<Tally, Abandoned> {
        self.prepare(buffers, part, context.worker_memory)?;
        let Buffers { levels, tables } = buffers;
        let mut counters = ByColour::from_fn(|colour| {
            let subsets = self.subsets[colour].as_ref();
            ColourCounter::new(
                simd,
                &self.tile,
                colour,
                subsets,
                part[colour],
                &context.stop,
            )
        });

        let mut is_dark_full = false;
        for (light_index, light_family) in part.light.chunks(1).enumerate() {
            for (lane, rows) in self.members(Colour::Light, light_family).enumerate() {
                let arm = SIDEWAYS_LANES * light_index + lane;
                counters
                    .dark
                    .count(rows.masks.dark, levels, tables.dark.of_arm_mut(arm))?;
                is_dark_full |= tables.dark.largest(simd, arm) >= self.full_count;
            }
        }

        let mut found = Tally::default();
        for (dark_index, dark_family) in part.dark.chunks(1).enumerate() {
            let mut is_any_full = is_dark_full;
            for (lane, rows) in self.members(Colour::Dark, dark_family).enumerate() {
                counters
                    .light
                    .count(rows.masks.light, levels, tables.light.of_arm_mut(lane))?;
                is_any_full |= tables.light.largest(simd, lane) >= self.full_count;
            }
            for (light_index, light_family) in part.light.chunks(1).enumerate() {
                let dark_arms =
                    self.members(Colour::Light, light_family)
                        .enumerate()
                        .map(|(lane, rows)| FixedArm {
                            rows,
                            counts: tables
                                .dark
                                .get(SIDEWAYS_LANES * light_index + lane, dark_index),
                        });
                let light_arms =
                    self.members(Colour::Dark, dark_family)
                        .enumerate()
                        .map(|(lane, rows)| FixedArm {
                            rows,
                            counts: tables.light.get(lane, light_index),
                        });
                let arms: ByColour<Vec<_>> = ByColour {
                    dark: dark_arms.collect(),
                    light: light_arms.collect(),
                };
                if let Some(ByColour { dark, light }) = &self.balancers {
                    found.balance += dark.of_family(simd, &self.tile, &arms.dark, &arms.light);
                    found.balance += light.of_family(simd, &self.tile, &arms.light, &arms.dark);
                }
                found.solutions += self.multiply(&arms);
                if is_any_full {
                    found += self.lost_to_full_counts(&arms, &counters)?;
                }
            }
        }
        found += std::mem::take(&mut levels.work);
        Ok(found)
    }

    /// The cells of one family each way. A cell has a fixed arm of each colour, and the lane of a
    /// colour's count is the number of the other colour's arm.
    fn multiply(&self, arms: &ByColour<Vec<FixedArm>>) -> u128 {
        let mut solutions = 0;
        for places in self.tile.runs_alike() {
            let mut sums = [[0u64; SIDEWAYS_LANES]; SIDEWAYS_LANES];
            for start in places.clone().step_by(COLUMN_SETS_AT_ONCE) {
                let end = places.end.min(start + COLUMN_SETS_AT_ONCE);
                for (dark_arm, dark) in (0..SIDEWAYS_LANES).zip(&arms.dark) {
                    for (light_arm, light) in (0..SIDEWAYS_LANES).zip(&arms.light) {
                        let cells = dark.counts[start..end]
                            .iter()
                            .zip(&light.counts[start..end]);
                        let products = cells.map(|(dark, light)| {
                            u64::from(dark[light_arm]) * u64::from(light[dark_arm])
                        });
                        sums[dark_arm][light_arm] += products.sum::<u64>();
                    }
                }
            }
            let weights = self.tile.odd_columns[places.start].weights;
            for (dark, sums) in arms.dark.iter().zip(sums) {
                for (light, sum) in arms.light.iter().zip(sums) {
                    let weight = weights.with(ByParity {
                        even: dark.rows.weight,
                        odd: light.rows.weight,
                    });
                    solutions += weight * u128::from(sum);
                }
            }
        }
        solutions
    }

    /// What the solutions and the balance have missed, by backtracking each count that may have
    /// stopped short.
    fn lost_to_full_counts<S: Simd>(
        &self,
        arms: &ByColour<Vec<FixedArm>>,
        counters: &ByColour<ColourCounter<S>>,
    ) -> Result<Tally, Stopped> {
        let mut lost = Tally::default();
        for (place, columns) in self.tile.odd_columns.iter().enumerate() {
            for (dark_arm, dark) in arms.dark.iter().enumerate() {
                for (light_arm, light) in arms.light.iter().enumerate() {
                    let rows = ByParity {
                        even: dark.rows,
                        odd: light.rows,
                    };
                    let held = ByColour {
                        dark: dark.counts[place][light_arm],
                        light: light.counts[place][dark_arm],
                    };
                    let weight = columns
                        .weights
                        .with(ByParity::from_fn(|parity| rows[parity].weight));
                    let mut exact = ByColour::from_fn(|colour| u128::from(held[colour]));
                    let counted = exact.dark * exact.light;
                    for colour in Colour::BOTH {
                        if held[colour] >= self.full_count {
                            let its_rows = Rows::of_masks(ByParity::from_fn(|parity| {
                                rows[parity].masks[colour]
                            }));
                            exact[colour] =
                                counters[colour].backtrack_cell(its_rows, columns.masks[colour])?;
                            if let Some(balancers) = &self.balancers {
                                let missed = weight * (exact[colour] - u128::from(held[colour]));
                                lost.balance += balancers[colour].factor(its_rows, place)
                                    * Wrapping(missed as u64);
                            }
                        }
                    }
                    lost.solutions += weight * (exact.dark * exact.light - counted);
                }
            }
        }
        Ok(lost)
    }
}
