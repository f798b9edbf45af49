//! Which core each set has, and what the tree of those cores costs.

use super::Ranked;
use super::costs::Costs;
use crate::simd::sideways::SIDEWAYS_LANES;

/// Its nodes are the cores, and all that they begin with. A node's parent lacks its last row.
pub struct Tree {
    costs: Costs,
    /// By set; `None` also for one that is not to be covered.
    cores: Vec<Option<u16>>,
    /// By node: the members of a core, or the children of any other.
    users: Vec<u8>,
    cost: f64,
}

fn parent(node: Ranked) -> Option<Ranked> {
    Some(node ^ 1 << node.checked_ilog2()?)
}

impl Tree {
    pub fn new(all_rows: Ranked, costs: Costs) -> Tree {
        Tree {
            costs,
            cores: vec![None; all_rows + 1],
            users: vec![0; all_rows + 1],
            cost: 0.0,
        }
    }

    pub fn cost(&self) -> f64 {
        self.cost
    }

    pub fn core_of(&self, set: Ranked) -> Option<Ranked> {
        self.cores[set].map(Ranked::from)
    }

    /// Whether a `core` can take a member without one more family.
    pub fn has_free_lane(&self, core: Ranked) -> bool {
        !usize::from(self.users[core]).is_multiple_of(SIDEWAYS_LANES)
    }

    /// Of one more family with this `core`, and of the levels that only it would need.
    pub fn cost_of_family(&mut self, core: Ranked) -> f64 {
        let mut cost = self.costs.of(core).family;
        let mut next = Some(core);
        while let Some(node) = next.filter(|&node| self.users[node] == 0) {
            cost += self.costs.of(node).level;
            next = parent(node);
        }
        cost
    }

    /// Gives a `set` another `core`, and returns the one that it had.
    pub fn assign(&mut self, set: Ranked, core: Option<Ranked>) -> Option<Ranked> {
        let old = self.core_of(set);
        self.cores[set] = core.map(|core| core as u16);
        if let Some(core) = core {
            if !self.has_free_lane(core) {
                self.cost += self.cost_of_family(core);
            }
            self.add_user(core);
        }
        if let Some(old) = old {
            self.remove_user(old);
            if !self.has_free_lane(old) {
                self.cost -= self.cost_of_family(old);
            }
        }
        old
    }

    fn add_user(&mut self, node: Ranked) {
        self.users[node] += 1;
        if let Some(parent) = parent(node).filter(|_| self.users[node] == 1) {
            self.add_user(parent);
        }
    }

    fn remove_user(&mut self, node: Ranked) {
        self.users[node] -= 1;
        if let Some(parent) = parent(node).filter(|_| self.users[node] == 0) {
            self.remove_user(parent);
        }
    }
}
