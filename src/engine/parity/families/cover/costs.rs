//! A model of what it costs to list the levels of a core, and to count its last two rows.
//!
//! Costs are in *tests*: one is the time to try one queen on one entry. The constants were fitted
//! to counts of n = 24 to 30. They only steer the search, so no count depends on them.

use super::Ranked;
use crate::board::ones;

/// A queen fits beside `q` others with the chance `(1 - q / d)^2`. There `d` is about the number of
/// diagonals that they could take in one direction: this share of `n`, for a central row.
const DIAGONALS: f64 = 0.65;
/// A row at the edge has this share more. It grows with the square of the way out.
const MORE_AT_THE_EDGE: f64 = 0.2;
/// To start on a list costs as much as so many more entries would.
const ENTRIES_FOR_A_START: f64 = 24.0;
/// The last two rows cost this for each entry, times the square of the columns that are left.
const LAST_ROWS: f64 = 0.14;

/// The fixed arms to which some sets of rows are added.
#[derive(Clone, Copy)]
pub struct Arms {
    pub count: usize,
    /// In each.
    pub queens: usize,
    /// Those that the added rows may use.
    pub odd_columns: usize,
}

/// Of one node of the tree, for all the arms.
#[derive(Clone, Copy)]
pub struct NodeCost {
    /// To make its level from the one before.
    pub level: f64,
    /// To count the last two rows of one family, if it is a core.
    pub family: f64,
}

pub struct Costs {
    /// Of each row, by its rank.
    diagonals: Vec<f64>,
    arms: Arms,
    /// Of one arm.
    placements: f64,
    /// By the rows of a node.
    known: Vec<Option<NodeCost>>,
}

fn chance_to_fit(queens: usize, diagonals: f64) -> f64 {
    (1.0 - queens as f64 / diagonals).max(0.1).powi(2)
}

impl Costs {
    /// It takes each row's way out, by rank: from 0 in the middle of the board to 1 at its edge.
    pub fn new(n: usize, ways_out: &[f64], arms: Arms) -> Costs {
        let diagonals = |way_out: f64| n as f64 * (DIAGONALS + MORE_AT_THE_EDGE * way_out.powi(2));
        let choices = |queens| (queens + 1) as f64 * chance_to_fit(queens, diagonals(0.5));
        Costs {
            diagonals: ways_out.iter().copied().map(diagonals).collect(),
            arms,
            placements: (0..arms.queens).map(choices).product(),
            known: vec![None; 1 << ways_out.len()],
        }
    }

    #[inline]
    pub fn of(&mut self, rows: Ranked) -> NodeCost {
        match self.known[rows] {
            Some(cost) => cost,
            None => {
                let cost = self.work_out(rows);
                *self.known[rows].insert(cost)
            }
        }
    }

    #[cold]
    fn work_out(&self, rows: Ranked) -> NodeCost {
        let mut columns_left = self.arms.odd_columns as f64;
        let mut lists = self.arms.count as f64;
        let mut entries = self.placements;
        let mut level = 0.0;
        for (depth, rank) in ones(rows as u64).enumerate() {
            let sources = (depth + 1) as f64;
            level = lists * columns_left * (entries + ENTRIES_FOR_A_START);
            lists *= columns_left / sources;
            entries *= sources * chance_to_fit(self.arms.queens + depth, self.diagonals[rank]);
            columns_left -= 1.0;
        }
        NodeCost {
            level,
            family: lists * (entries + ENTRIES_FOR_A_START) * LAST_ROWS * columns_left.powi(2),
        }
    }
}
