//! The lists of keys and of probes that a tile's patterns share.

use super::Abandoned;
use super::arm::{ArmRows, Lister, Unsorted};
use super::join::{Bins, Blocks, Budget, Keys, Opposite, Probes};
use super::sides::{KEYS, Link, PROBES, Shape, Side};
use super::tile::Joiner;
use crate::engine::Stop;
use crate::engine::kernel::Kernel;
use crate::simd::Simd;
use std::collections::{BTreeMap, BTreeSet};

/// All that a list depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arm {
    side: usize,
    pass: usize,
    column_parity: usize,
    rows: ArmRows,
    /// The queens of that side's other arm.
    opposite_rows: u32,
}

impl Arm {
    fn of(shape: &Shape, side: usize, pass: usize, column_parity: usize) -> Arm {
        let opposite_rows = shape.arms[1 - column_parity].mask.count_ones();
        Arm {
            side,
            pass,
            column_parity,
            rows: shape.arms[column_parity],
            opposite_rows,
        }
    }
}

pub(super) enum List {
    Keys(Keys),
    Probes(Probes),
}

pub(super) struct Lists<'a> {
    pub joiner: &'a Joiner,
    pub sides: [Side; 2],
    budget: Budget,
    lists: BTreeMap<Arm, List>,
    /// Queens placed to make them.
    pub placements: u64,
}

impl<'a> Lists<'a> {
    pub fn new(joiner: &'a Joiner, sides: [Side; 2], budget: Budget) -> Lists<'a> {
        Lists {
            joiner,
            sides,
            budget,
            lists: BTreeMap::new(),
            placements: 0,
        }
    }

    /// The arms that `steps` need, sorted.
    pub fn arms(&self, steps: &[Link]) -> Vec<Arm> {
        let mut arms = BTreeSet::new();
        for (side, parity) in [(0, KEYS), (0, PROBES), (1, KEYS), (1, PROBES)] {
            for pass in 0..self.sides[side].passes().len() {
                arms.extend(
                    steps
                        .iter()
                        .map(|step| Arm::of(&step.shapes[side], side, pass, parity)),
                );
            }
        }
        Vec::from_iter(arms)
    }

    /// The list of an arm, and the queens that were placed to make it.
    pub fn make<S: Simd>(
        &self,
        simd: S,
        arm: &Arm,
        (kernel, unsorted): (&mut Kernel, &mut Unsorted),
        stop: &Stop,
    ) -> Result<(List, u64), Abandoned> {
        let Lists { joiner, budget, .. } = self;
        let side = &self.sides[arm.side];
        let rows = joiner.squares.rows(arm.rows, arm.column_parity as u32);
        let sets = &side.passes()[arm.pass].sets;
        let mut lister = Lister {
            simd,
            kernel,
            stop,
            unsorted,
            budget,
            queens_placed: 0,
        };
        let list = if arm.column_parity == KEYS {
            let probes = Opposite {
                rows: arm.opposite_rows as usize,
                bins: sets[PROBES].len(),
            };
            let bins = if matches!(side, Side::ByTopQueen(_)) {
                Bins::BySetAndTopQueen
            } else {
                Bins::BySet
            };
            List::Keys(Keys::list(
                &mut lister,
                &rows,
                (&sets[KEYS], bins),
                probes,
                &joiner.tuning,
            )?)
        } else {
            List::Probes(Probes::list(&mut lister, rows, &sets[PROBES])?)
        };
        Ok((list, lister.queens_placed))
    }

    pub fn add(&mut self, arm: Arm, (list, placements): (List, u64)) {
        self.lists.insert(arm, list);
        self.placements += placements;
    }

    pub fn of(&self, shape: &Shape, side: usize, pass: usize) -> (&Keys, &Probes) {
        match [KEYS, PROBES].map(|parity| &self.lists[&Arm::of(shape, side, pass, parity)]) {
            [List::Keys(keys), List::Probes(probes)] => (keys, probes),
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
