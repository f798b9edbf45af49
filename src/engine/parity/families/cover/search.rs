//! Finds a cheap tree by simulated annealing.
//!
//! The first tree is greedy. Each step then disbands a few families that lie close together, and
//! covers their sets again. The seed is fixed, so every run does the same work.

use super::Ranked;
use super::costs::Costs;
use super::tree::Tree;
use crate::board::ones;
use crate::simd::sideways::SIDEWAYS_LANES;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// One step is taken for so much cost, which gives the search about 1% of a unit's time.
const COST_FOR_A_STEP: f64 = 1.2e6;
/// More steps gain next to nothing.
const MOST_STEPS_FOR_A_SET: usize = 30;
/// At first, a step is likely to be kept if it adds no more than the cost of so many sets.
const FIRST_TEMPERATURE: f64 = 8.0;
/// Cores, in one step.
const MOST_DISBANDED: usize = 6;
const TRIES_FOR_A_NEIGHBOUR: usize = 8;

struct Search {
    tree: Tree,
    all_rows: Ranked,
    /// The sets that have no core. They are narrow, as this is searched for every candidate.
    orphans: Vec<u16>,
    /// Each set that this step has moved, and the core that it had.
    moves: Vec<(Ranked, Option<Ranked>)>,
    random: Pcg64Mcg,
}

/// A tree that has a core for each of the `sets`.
pub fn cheap_tree(sets: &[Ranked], costs: Costs) -> Tree {
    let all_rows = sets.iter().fold(0, |all, set| all | set);
    let mut search = Search {
        tree: Tree::new(all_rows, costs),
        all_rows,
        orphans: sets.iter().map(|&set| set as u16).collect(),
        moves: Vec::new(),
        random: Pcg64Mcg::seed_from_u64(0),
    };
    // The outermost sets have the fewest cheap cores, so they choose first.
    search.orphans.sort_unstable();
    while let Some(&outermost) = search.orphans.last() {
        search.start_family_for(outermost.into());
    }

    let cost = search.tree.cost();
    let steps = ((cost / COST_FOR_A_STEP) as usize).min(MOST_STEPS_FOR_A_SET * sets.len());
    let first_temperature = FIRST_TEMPERATURE * cost / sets.len() as f64;
    for steps_left in (0..steps).rev() {
        let near = sets[search.random.random_range(0..sets.len())];
        search.step(near, first_temperature * steps_left as f64 / steps as f64);
    }
    search.tree
}

impl Search {
    fn step(&mut self, near: Ranked, temperature: f64) {
        let limit = self.tree.cost() - temperature * self.random.random::<f64>().ln();
        self.moves.clear();
        self.disband_core_of(near);
        for _ in 0..self.random.random_range(0..MOST_DISBANDED) {
            for _ in 0..TRIES_FOR_A_NEIGHBOUR {
                let neighbour = near ^ self.any_of(near) ^ self.any_of(self.all_rows ^ near);
                if self.disband_core_of(neighbour) {
                    break;
                }
            }
        }
        self.fill_free_lanes();
        while !self.orphans.is_empty() && self.tree.cost() <= limit {
            let orphan = self.orphans[self.random.random_range(0..self.orphans.len())];
            self.start_family_for(orphan.into());
        }
        if self.tree.cost() > limit {
            self.orphans.clear();
            for &(set, core) in self.moves.iter().rev() {
                self.tree.assign(set, core);
            }
        }
    }

    /// One of these `rows`, if there are any.
    fn any_of(&mut self, rows: Ranked) -> Ranked {
        let index = self.random.random_range(0..rows.count_ones().max(1));
        ones(rows as u64)
            .nth(index as usize)
            .map_or(0, |rank| 1 << rank)
    }

    fn assign(&mut self, set: Ranked, core: Option<Ranked>) {
        self.moves.push((set, self.tree.assign(set, core)));
    }

    /// Says whether it had one.
    fn disband_core_of(&mut self, set: Ranked) -> bool {
        let Some(core) = self.tree.core_of(set) else {
            return false;
        };
        for_each_pair_in(self.all_rows ^ core, |own_rows| {
            let set = core | own_rows;
            if self.tree.core_of(set) == Some(core) {
                self.assign(set, None);
                self.orphans.push(set as u16);
            }
        });
        true
    }

    /// Each orphan joins a family that has room for it, if there is one.
    fn fill_free_lanes(&mut self) {
        for index in (0..self.orphans.len()).rev() {
            let set = Ranked::from(self.orphans[index]);
            let mut host = None;
            for_each_pair_in(set, |own_rows| {
                let core = set ^ own_rows;
                if self.tree.has_free_lane(core) {
                    host = Some(core);
                }
            });
            if host.is_some() {
                self.orphans.swap_remove(index);
                self.assign(set, host);
            }
        }
    }

    /// Takes the core of an `orphan` that covers the most orphans for its cost.
    fn start_family_for(&mut self, orphan: Ranked) {
        let mut best_core = 0;
        let mut best_merit = 0.0;
        for_each_pair_in(orphan, |own_rows| {
            let core = orphan ^ own_rows;
            let could_join = |&set: &u16| u16::from(set & core as u16 == core as u16);
            let members: u16 = self.orphans.iter().map(could_join).sum();
            let members = SIDEWAYS_LANES.min(members.into());
            let merit = members as f64 / self.tree.cost_of_family(core);
            if merit > best_merit {
                best_core = core;
                best_merit = merit;
            }
        });
        for index in (0..self.orphans.len()).rev() {
            let set = Ranked::from(self.orphans[index]);
            if set & best_core == best_core {
                self.orphans.remove(index);
                self.assign(set, Some(best_core));
                if !self.tree.has_free_lane(best_core) {
                    break;
                }
            }
        }
    }
}

#[inline]
fn for_each_pair_in(rows: Ranked, mut visit: impl FnMut(Ranked)) {
    for high in ones(rows as u64) {
        for low in ones(rows as u64 & ((1 << high) - 1)) {
            visit(1 << high | 1 << low);
        }
    }
}
