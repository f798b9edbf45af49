//! The lists of keys and of probes that a tile's patterns share. Keys are the placements of an arm
//! in even columns, and probes those of an arm in odd ones.

use super::arm::ArmRows;
use super::pairs::{Arms, Bins, Blocks, Budget, Keys, Lister, Opposite, Probes, Unsorted};
use super::sides::{Link, Shape, Way};
use super::tuning::Tuning;
use crate::engine::kernel::Kernel;
use crate::engine::parity::cell::{BySide, Parity, Side, Squares};
use crate::engine::{Abandoned, Stop};
use crate::simd::Simd;
use std::collections::{BTreeMap, BTreeSet};

/// All that a list depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arm {
    side: Side,
    pass: usize,
    columns: Parity,
    rows: ArmRows,
    /// The queens of that side's other arm.
    opposite_rows: usize,
}

impl Arm {
    fn of(shape: &Shape, side: Side, pass: usize, columns: Parity) -> Arm {
        Arm {
            side,
            pass,
            columns,
            rows: shape.arms[columns],
            opposite_rows: shape.arms[columns.other()].mask.len(),
        }
    }
}

enum List {
    Keys(Keys),
    Probes(Probes),
}

/// The list of an arm, and the queens that were placed to make it.
pub struct Made {
    list: List,
    placements: u64,
}

pub struct Lists<'a> {
    pub squares: &'a Squares,
    pub tuning: &'a Tuning,
    pub ways: BySide<Way>,
    budget: Budget,
    lists: BTreeMap<Arm, List>,
    /// Queens placed to make them.
    pub placements: u64,
}

impl<'a> Lists<'a> {
    pub fn new(
        squares: &'a Squares,
        tuning: &'a Tuning,
        ways: BySide<Way>,
        budget: Budget,
    ) -> Lists<'a> {
        Lists {
            squares,
            tuning,
            ways,
            budget,
            lists: BTreeMap::new(),
            placements: 0,
        }
    }

    /// The arms that `links` need, sorted.
    pub fn arms(&self, links: &[Link]) -> Vec<Arm> {
        let mut arms = BTreeSet::new();
        for side in Side::BOTH {
            for pass in 0..self.ways[side].passes().len() {
                for columns in Parity::BOTH {
                    arms.extend(
                        links
                            .iter()
                            .map(|link| Arm::of(&link.shapes[side], side, pass, columns)),
                    );
                }
            }
        }
        Vec::from_iter(arms)
    }

    pub fn make<S: Simd>(
        &self,
        simd: S,
        arm: &Arm,
        kernel: &mut Kernel,
        unsorted: &mut Unsorted,
        stop: &Stop,
    ) -> Result<Made, Abandoned> {
        let way = &self.ways[arm.side];
        let rows = arm.rows.for_kernel(self.squares, arm.columns);
        let sets = &way.passes()[arm.pass].sets;
        let mut lister = Lister {
            simd,
            kernel,
            stop,
            unsorted,
            budget: &self.budget,
            queens_placed: 0,
        };
        let list = match arm.columns {
            Parity::Even => {
                let probes = Opposite {
                    rows: arm.opposite_rows,
                    bins: sets.odd.len(),
                };
                let bins = match way {
                    Way::ByTopQueen(_) => Bins::BySetAndTopQueen,
                    _ => Bins::BySet,
                };
                List::Keys(Keys::list(
                    &mut lister,
                    &rows,
                    &sets.even,
                    bins,
                    probes,
                    self.tuning,
                )?)
            }
            Parity::Odd => List::Probes(Probes::list(&mut lister, rows, &sets.odd)?),
        };
        Ok(Made {
            list,
            placements: lister.queens_placed,
        })
    }

    pub fn add(&mut self, arm: Arm, made: Made) {
        self.lists.insert(arm, made.list);
        self.placements += made.placements;
    }

    pub fn of(&self, shape: &Shape, side: Side, pass: usize) -> Arms<'_> {
        let list = |columns| &self.lists[&Arm::of(shape, side, pass, columns)];
        match (list(Parity::Even), list(Parity::Odd)) {
            (List::Keys(keys), List::Probes(probes)) => Arms {
                keys,
                probes,
                offset: shape.offset,
            },
            _ => unreachable!("keys have the even columns, and probes the odd ones"),
        }
    }

    pub fn into_spare_blocks(self) -> Blocks {
        let mut spares = self.budget.into_spares();
        for list in self.lists.into_values() {
            if let List::Keys(keys) = list {
                spares.extend(keys.blocks);
            }
        }
        spares
    }
}
