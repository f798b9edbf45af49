//! Counts the queens on dark and on light squares apart, and multiplies.
//!
//! A diagonal has one colour, so the two colours meet only through rows and columns. A *cell* gives
//! every row and every column to one colour. Its solutions are the placements of the dark queens
//! times those of the light ones, and are never formed. `docs/parity.md` shows why the weights add
//! up to the true count, and defines the units.
//!
//! Plan 2, for large boards, is in `families`. The rest is plan 1, and the join that it counts by:
//! `units` cuts the cells into tiles. `tile` counts one, from the `lists` that its row patterns share;
//! for each pattern, `chain` makes a `matrix` of each colour and multiplies them. `sides` chooses how
//! a matrix is made: by `join`, by joining only the cells that `shifts` needs, or by the search in
//! `crowded`. `subtrees` uses the same parts for another sum, and `recount` none of them, for audits.

mod arm;
mod chain;
mod crossover;
mod crowded;
mod families;
mod join;
mod lists;
mod matrix;
mod recount;
mod shifts;
mod sides;
mod subtrees;
#[cfg(test)]
mod tests;
mod tile;
mod tuning;
mod units;

use super::{
    Context, Description, Facts, MemoryNeeds, Plan, SecondAlgorithm, Stopped, Tally, kernel,
};
use crate::Board;
use crate::board::Partial;
use families::Families;
use std::time::Duration;
use tile::Joiner;
use units::Units;

pub(super) static FACTS: Facts = Facts {
    name: "parity",
    plans: &[
        |board, start| Box::new(Parity::new(board, start)),
        |board, start| Box::new(Families::new(board, start)),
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

/// Why a list was not finished.
#[derive(Clone, Copy, Debug)]
enum Abandoned {
    Stopped,
    /// The lists would pass the memory limit.
    TooLong,
}

impl From<Stopped> for Abandoned {
    fn from(Stopped: Stopped) -> Abandoned {
        Abandoned::Stopped
    }
}

/// Plan 1.
struct Parity {
    units: Units,
    joiner: Joiner,
}

impl Parity {
    fn new(board: &Board, start: Partial) -> Parity {
        let units = if board.is_empty() {
            Units::of_empty_board(board.n())
        } else {
            Units::of(board, &start)
        };
        Parity {
            units,
            joiner: Joiner::new(board, start),
        }
    }
}

impl Plan for Parity {
    fn unit_count(&self) -> u64 {
        self.units.len()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        self.joiner.count(&self.units.tile(index), context)
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        self.units.tile(index).describe(description);
    }

    fn second_algorithm(&self) -> Option<&dyn SecondAlgorithm> {
        Some(self)
    }
}

impl SecondAlgorithm for Parity {
    fn uses_lists(&self) -> bool {
        false
    }

    fn count_slice(&self, unit: u64, slice: u64, context: &Context) -> Result<u128, Stopped> {
        recount::count_slice(
            &self.joiner.squares.start,
            &self.units.tile(unit),
            slice,
            &context.stop,
        )
    }
}
