//! Counts the queens on dark and on light squares apart, and multiplies.
//!
//! A diagonal has one colour, so the two colours meet only through rows and columns. A *cell* gives
//! every row and every column to one colour. Its solutions are the placements of the dark queens
//! times those of the light ones, and are never formed. `docs/parity.md` shows why the weights add
//! up to the true count, and defines the units.
//!
//! `units` cuts the cells into tiles. `tile` counts one, from the `lists` that its row patterns share;
//! for each pattern, `chain` makes a `matrix` of each colour and multiplies them. `sides` chooses how
//! a matrix is made: by `join`, by joining only the cells that `shifts` needs, or by the search in
//! `crowded`. `subtrees` uses the same parts for another sum, and `recount` none of them, for audits.

mod arm;
mod chain;
mod crossover;
mod crowded;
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
    Context, Description, Engine, Facts, MemoryNeeds, Plan, SecondAlgorithm, Stop, Stopped, Tally, kernel,
};
use crate::Board;
use crate::board::Partial;
use arm::Squares;
use std::cell::RefCell;
use std::time::Duration;
use thread_local::ThreadLocal;
use tile::{TileCounter, Workspace};
use tuning::Tuning;
use units::Units;

pub(super) static FACTS: Facts = Facts {
    name: "parity",
    plans: &[|board, start| Box::new(Parity::new(board, start))],
    refusal: kernel::refusal,
    subtrees_refusal: None,
    all_subtrees: subtrees::plan,
    is_faster_on: crossover::is_faster_on,
    second_opinion: |board| if board.is_empty() { Engine::Halves } else { Engine::Backtrack },
    has_vector_code: true,
    unit_patience: Duration::from_secs(20),
    self_test_n: 14,
    memory: MemoryNeeds::for_lists,
};

/// Why a list was not finished.
#[derive(Clone, Copy, Debug)]
enum Abandoned {
    Stopped,
    /// Together the lists would pass the memory limit.
    TooLong,
    /// A list of probes would by itself.
    TooManyProbes,
}

impl From<Stopped> for Abandoned {
    fn from(Stopped: Stopped) -> Abandoned {
        Abandoned::Stopped
    }
}

struct Parity {
    squares: Squares,
    units: Units,
    tuning: Tuning,
    workspaces: ThreadLocal<RefCell<Workspace>>,
}

impl Parity {
    fn new(board: &Board, start: Partial) -> Parity {
        let units =
            if board.is_empty() { Units::of_empty_board(board.n()) } else { Units::of(board, &start) };
        Parity {
            tuning: Tuning::new(board),
            squares: Squares { start, is_uniform: board.is_empty() },
            units,
            workspaces: ThreadLocal::new(),
        }
    }

    fn counter<'a>(&'a self, context: &'a Context) -> TileCounter<'a> {
        TileCounter { squares: &self.squares, tuning: self.tuning, context, workspaces: &self.workspaces }
    }
}

impl Plan for Parity {
    fn unit_count(&self) -> u64 {
        self.units.len()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        self.counter(context).count(&self.units.tile(index))
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        let tile = self.units.tile(index);
        for pattern in &tile.patterns {
            description.number(pattern.rows.into());
            description.number(pattern.colour.into());
            for &weight in pattern.weights.as_flattened() {
                description.number(weight.into());
            }
        }
        for set in tile.sets.iter().flatten() {
            description
                .number(u64::from(set.mask) << 16 | u64::from(set.is_tied) << 8 | u64::from(set.weight));
        }
    }

    fn second_algorithm(&self) -> Option<&dyn SecondAlgorithm> {
        Some(self)
    }
}

impl SecondAlgorithm for Parity {
    fn count_slice(&self, unit: u64, slice: u64, stop: &Stop) -> Result<u128, Stopped> {
        recount::count_slice(&self.squares.start, &self.units.tile(unit), slice, stop)
    }
}
