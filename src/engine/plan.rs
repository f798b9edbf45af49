//! A count cut into units.

use super::{Context, Stopped};
use crate::board::{Partial, ones};
use std::collections::BTreeMap;
use std::num::Wrapping;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{iter::Sum, ops::AddAssign};

/// The cut depends only on the board, the engine and the plan's version. Tuning may subdivide a
/// unit, but may change neither what it counts nor how it is described.
pub(crate) trait Plan: Sync + Send {
    fn unit_count(&self) -> u64;
    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped>;
    /// Says which solutions a unit holds, from the same decoding that `count_unit` uses. Only a
    /// plan that has one unit, or is never saved, may say nothing.
    fn describe_unit(&self, _index: u64, _description: &mut Description) {}

    /// An estimate draws this many samples from each unit, where whole ones would take too long.
    fn samples_in_a_unit(&self) -> u64 {
        1
    }

    /// The samples of a unit add up to it, in solutions and in time. Some may be empty.
    fn count_sample(&self, index: u64, _sample: u64, context: &Context) -> Result<Tally, Stopped> {
        self.count_unit(index, context)
    }

    /// Whether its units keep a balance, which comes to zero over all of them.
    fn has_balance(&self) -> bool {
        false
    }

    /// A rough measure of what a unit costs `scripts/referee.rs`, to compare it with the others.
    fn referee_effort(&self, _index: u64) -> f64 {
        1.0
    }

    /// A projection of that cost in CPU time; `None` if the referee does not take this plan or
    /// board.
    fn referee_time(&self, _index: u64) -> Option<Duration> {
        None
    }

    fn second_algorithm(&self) -> Option<&dyn SecondAlgorithm> {
        None
    }
}

/// A second algorithm counts a unit in this many slices, some of which may be empty.
pub(crate) const SLICES: u64 = 1024;

/// Another way to count a plan's units, which shares no search with the first.
pub(crate) trait SecondAlgorithm: Sync {
    /// Whether it needs the engine's memory, and has vector code.
    fn uses_lists(&self) -> bool;
    /// The slices of a unit add up to its solutions, and to its balance.
    fn count_slice(&self, unit: u64, slice: u64, context: &Context) -> Result<Tally, Stopped>;
}

/// The plan for a board whose placed queens conflict.
pub(super) struct NoSolutions;

impl Plan for NoSolutions {
    fn unit_count(&self) -> u64 {
        1
    }

    fn count_unit(&self, _index: u64, _context: &Context) -> Result<Tally, Stopped> {
        Ok(Tally::default())
    }
}

/// The solutions found so far under each pair of columns for the first two rows. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct SubtreeSums(Arc<Mutex<BTreeMap<[usize; 2], u128>>>);

impl SubtreeSums {
    pub fn add(&self, columns: [usize; 2], solutions: u128) {
        *self
            .0
            .lock()
            .expect("no worker panicked")
            .entry(columns)
            .or_default() += solutions;
    }

    pub fn of(&self, columns: [usize; 2]) -> u128 {
        self.0
            .lock()
            .expect("no worker panicked")
            .get(&columns)
            .copied()
            .unwrap_or(0)
    }
}

/// The numbers that define some units.
#[derive(Default)]
pub(crate) struct Description(pub Vec<u64>);

impl Description {
    pub fn number(&mut self, number: u64) {
        self.0.push(number);
    }

    pub fn board(&mut self, board: &Partial) {
        self.0.extend([board.rows, board.columns]);
        self.0.extend(ones(board.rows).map(|row| board.open[row]));
    }
}

/// A second sum over the same work, modulo 2^64, which must come to zero over a whole count.
pub(crate) type Balance = Wrapping<u64>;

/// What some units found, and the work it took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// Weighted by symmetry. Q(29) is expected to pass 2^64.
    pub solutions: u128,
    /// Zero if the plan has none.
    pub balance: Balance,
    pub placements: u64,
    pub lookups: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.solutions += other.solutions;
        self.balance += other.balance;
        self.placements = self.placements.saturating_add(other.placements);
        self.lookups = self.lookups.saturating_add(other.lookups);
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        let mut total = Tally::default();
        for tally in tallies {
            total += tally;
        }
        total
    }
}
