//! Counts the queens on dark and on light squares apart, and multiplies.
//!
//! A diagonal has one colour, so the two colours meet only through rows and columns. A *cell* gives
//! every row and every column to one colour. Its solutions are the placements of the dark queens
//! times those of the light ones, and are never formed. `docs/parity.md` shows why the weights add
//! up to the true count.
//!
//! A folder imports only from those in the rows above it:
//!
//! | Folder | Its one job |
//! |---|---|
//! | `cell/` | The vocabulary: colours, sets of lines, a tile of cells and its weights |
//! | `plans/` | Which cells a unit holds, in plan 1 and in plan 2 |
//! | `backtracking/`, `join/`, `families/` | Three ways to count a tile. None calls another |
//!
//! This file pairs them up, and `crossover` says which plan a board takes. `subtrees` serves
//! `count --subtrees`, and `refereeing` the record of a count.
//!
//! | Plan | Counted by | Audited by |
//! |---|---|---|
//! | 1 | the join | backtracking |
//! | 2 | the families | the join |

mod backtracking;
mod cell;
mod crossover;
mod families;
mod join;
mod plans;
mod refereeing;
mod subtrees;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub(crate) use families::flips;

use super::{
    Context, Description, Facts, MemoryNeeds, Plan, SLICES, SecondAlgorithm, Stopped, Tally, kernel,
};
use cell::{BalanceRule, Squares, run};
use families::{Families, Share};
use join::Joiner;
use refereeing::Searches;
use std::time::Duration;

pub(super) static FACTS: Facts = Facts {
    plans: &[
        |board, start| Box::new(Plan1::new(Squares::new(board, start))),
        |board, start| Box::new(Plan2::new(Squares::new(board, start))),
    ],
    fastest_plan: crossover::fastest_plan,
    refusal: kernel::refusal,
    all_subtrees: subtrees::plan,
    is_faster_on: crossover::is_faster_on,
    second_opinion: crossover::second_opinion,
    unit_patience: Duration::from_secs(60),
    memory: MemoryNeeds::for_lists,
    ..Facts::USUAL
};

struct Plan1 {
    units: plans::one::Units,
    joiner: Joiner,
}

impl Plan1 {
    fn new(squares: Squares) -> Plan1 {
        Plan1 {
            units: plans::one::Units::new(&squares),
            joiner: Joiner::new(squares),
        }
    }

    /// The referee searches each pattern once for each set of odd columns.
    fn searches(&self, unit: u64) -> Searches<'_> {
        let tile = self.units.tile(unit);
        Searches {
            squares: &self.joiner.squares,
            count: tile.patterns.len() * tile.sets.odd.len(),
            tile,
        }
    }
}

impl Plan for Plan1 {
    fn unit_count(&self) -> u64 {
        self.units.len()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        self.joiner.count(&self.units.tile(index), context)
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        self.units.tile(index).describe(description);
    }

    fn referee_effort(&self, index: u64) -> f64 {
        self.searches(index).size()
    }

    fn referee_time(&self, index: u64) -> Option<Duration> {
        self.searches(index).project()
    }

    fn second_algorithm(&self) -> Option<&dyn SecondAlgorithm> {
        Some(self)
    }
}

impl SecondAlgorithm for Plan1 {
    fn uses_lists(&self) -> bool {
        false
    }

    fn count_slice(&self, unit: u64, slice: u64, context: &Context) -> Result<Tally, Stopped> {
        let tile = self.units.tile(unit);
        let solutions =
            backtracking::count_slice(&self.joiner.squares, &tile, slice, &context.stop)?;
        Ok(Tally {
            solutions,
            ..Tally::default()
        })
    }
}

struct Plan2 {
    units: plans::two::Units,
    families: Families,
    auditor: Joiner,
}

impl Plan2 {
    fn new(squares: Squares) -> Plan2 {
        let balance = BalanceRule::of(&squares);
        Plan2 {
            units: plans::two::Units::new(&squares),
            families: Families::new(squares.clone()),
            auditor: Joiner::new(squares).keeping(balance),
        }
    }

    /// The referee searches once for each way to choose the columns.
    fn searches(&self, unit: u64) -> Searches<'_> {
        let tile = self.units.tile(unit);
        Searches {
            squares: &self.families.squares,
            count: tile.sets.even.len() * tile.sets.odd.len(),
            tile,
        }
    }
}

impl Plan for Plan2 {
    fn unit_count(&self) -> u64 {
        self.units.len()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        self.families
            .count(&self.units.tile(index), Share::ALL, context)
    }

    fn has_balance(&self) -> bool {
        self.families.balance.is_some()
    }

    fn referee_effort(&self, index: u64) -> f64 {
        self.searches(index).size()
    }

    fn referee_time(&self, index: u64) -> Option<Duration> {
        self.searches(index).project()
    }

    /// Somewhat fewer than the families usually cut a unit into.
    fn samples_in_a_unit(&self) -> u64 {
        match self.families.squares.rows().len() {
            ..23 => 1,
            26..=28 => 32,
            _ => 8,
        }
    }

    fn count_sample(&self, index: u64, sample: u64, context: &Context) -> Result<Tally, Stopped> {
        let share = Share {
            first: sample as usize,
            one_in: self.samples_in_a_unit() as usize,
        };
        self.families.count(&self.units.tile(index), share, context)
    }

    /// Its thousands of patterns are a range, so the ends stand for them.
    fn describe_unit(&self, index: u64, description: &mut Description) {
        let mut tile = self.units.tile(index);
        description.number(tile.patterns.len() as u64);
        tile.patterns = vec![tile.patterns[0], tile.patterns[tile.patterns.len() - 1]];
        tile.describe(description);
    }

    fn second_algorithm(&self) -> Option<&dyn SecondAlgorithm> {
        Some(self)
    }
}

impl SecondAlgorithm for Plan2 {
    fn uses_lists(&self) -> bool {
        true
    }

    /// A slice is a run of the patterns.
    fn count_slice(&self, unit: u64, slice: u64, context: &Context) -> Result<Tally, Stopped> {
        let mut tile = self.units.tile(unit);
        tile.patterns =
            tile.patterns[run(tile.patterns.len(), SLICES as usize, slice as usize)].to_vec();
        self.auditor.count(&tile, context)
    }
}
