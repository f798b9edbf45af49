//! Meet in the middle. The upper and lower halves of a solution use complementary columns, and
//! otherwise meet only on the diagonals that cross the middle. So for each column set we list the
//! halves, keep one key for each (its crossing diagonals), and count the disjoint pairs of keys.
//!
//! `docs/halves.md` shows why the weights add up to the true count.

mod frame;
mod join;
mod listing;
#[cfg(test)]
mod tests;
mod tiling;

use super::{Context, Description, Facts, MemoryNeeds, Plan, Stopped, Tally};
use crate::board::{Partial, low_bits, ones};
use frame::{Frame, HALVES};
use join::{join, tables_for};
use listing::{Quadrant, key_bits, list_half};
use tiling::{Flank, Grain, Tiling};

const NEEDS_SYMMETRY: &str =
    "it relies on the symmetry of an empty board; use parity, backtrack or sparse";

pub(super) static FACTS: Facts = Facts {
    plans: &[|board, _| Box::new(Halves::new(board.n()))],
    refusal: |board| (!board.is_empty()).then_some(NEEDS_SYMMETRY),
    subtrees_refusal: Some("it has no subtrees by rows; use backtrack or parity"),
    memory: MemoryNeeds::for_lists,
    ..Facts::USUAL
};

struct Halves {
    n: usize,
    /// The empty board, except in tests that cut large units down to size.
    start: Partial,
    tiling: Tiling,
}

impl Halves {
    fn new(n: usize) -> Halves {
        Halves::with_grain(n, Grain::for_board(n))
    }

    fn with_grain(n: usize, grain: Grain) -> Halves {
        Halves {
            n,
            start: Partial::empty(n),
            tiling: Tiling::new(n, grain),
        }
    }

    /// The board with the unit's middle queens on it, unless they attack each other.
    fn frame(&self, unit: &tiling::Unit) -> Option<Frame> {
        let mut frame = Frame::new(self.n, &self.start, unit.middle, unit.ranked)?;
        let upper = unit.lefts[0].columns | unit.rights[0].columns;
        for (half, choice) in HALVES.into_iter().zip(unit.belt.into_iter().flatten()) {
            frame = frame.narrowed(half, ones(frame.columns(half, upper).into()).nth(choice)?)?;
        }
        Some(frame)
    }
}

impl Plan for Halves {
    fn unit_count(&self) -> u64 {
        self.tiling.unit_count()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let unit = self.tiling.unit(index);
        let Some(frame) = self.frame(&unit) else {
            return Ok(Tally::default());
        };
        count_tile(&frame, [unit.lefts, unit.rights], context)
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        let unit = self.tiling.unit(index);
        for side in unit.lefts.iter().chain(unit.rights) {
            description.number(side.columns.into());
            description.number(side.rank.into());
        }
        if let Some(frame) = self.frame(&unit) {
            frame.describe(description);
        }
    }
}

/// A flank with its upper and lower quadrant, unless they need too much memory.
type Listed = (Flank, [Option<Quadrant>; 2]);

/// The column sets of a tile share the quadrants of its flanks.
fn count_tile(
    frame: &Frame,
    [lefts, rights]: [&[Flank]; 2],
    context: &Context,
) -> Result<Tally, Stopped> {
    let memory = context.worker_memory / (2 * (lefts.len() + rights.len()));
    let list = |flanks: &[Flank], side: u32| {
        let quadrant = |flank: &Flank, half| {
            Quadrant::list(
                frame,
                half,
                frame.columns(half, flank.columns) & side,
                memory,
            )
        };
        context.share(flanks, |flank| {
            (*flank, HALVES.map(|half| quadrant(flank, half)))
        })
    };
    // The left quadrants take an odd board's middle column too.
    let on_left = low_bits(frame.n - frame.height()) as u32;
    let lefts = list(lefts, on_left);
    let rights = list(rights, !on_left);
    let sets = lefts
        .iter()
        .flat_map(|left| rights.iter().map(move |right| [left, right]));
    let sets: Vec<_> = sets
        .filter(|[left, right]| right.0.rank <= left.0.rank)
        .collect();
    context
        .share(&sets, |&set| count_set(frame, set, context))
        .into_iter()
        .sum()
}

/// The solutions whose upper half has the columns of these two flanks, with their weights.
fn count_set(frame: &Frame, set: [&Listed; 2], context: &Context) -> Result<Tally, Stopped> {
    let [(left, of_left), (right, of_right)] = set;
    // Unranked arms all have rank 0, and none ties.
    let upper = left.columns | right.columns;
    let highest = if frame.ranked { left.rank } else { 1 };
    let mut lists = Vec::new();
    for half in HALVES {
        context.stop.check()?;
        let quadrants = of_left[half as usize]
            .as_ref()
            .zip(of_right[half as usize].as_ref());
        let list =
            |(left, right)| list_half(frame, half, [left, right], highest, context.worker_memory);
        let Some(keys) = quadrants.and_then(list) else {
            // In one part for each queen of its next row.
            assert!(
                frame.unfilled_cells(half) != 0,
                "the least memory allowed holds a list of one"
            );
            drop(lists);
            let parts = ones(frame.columns(half, upper).into())
                .filter_map(|column| frame.narrowed(half, column));
            return parts
                .map(|part| count_tile(&part, [&[*left], &[*right]], context))
                .sum();
        };
        lists.extend(keys);
    }
    // The column sets that this one stands for, under mirroring and flipping.
    let images = match frame.height() {
        0 => 1,
        _ if frame.ranked && left.rank == right.rank => 2,
        _ => 4,
    };
    let mut tally = Tally {
        placements: lists.iter().map(|keys| keys.len() as u64).sum(),
        ..Tally::default()
    };
    let mut tables = tables_for(key_bits(frame));
    // Transposing the board doubles the solutions with no tie; those with one it only permutes.
    for (pair, weight) in [
        ([0, 2], 2 * images),
        ([0, 3], images),
        ([1, 2], images),
        ([1, 3], images),
    ] {
        let [upper, lower] = lists.get_disjoint_mut(pair).expect("there are four");
        let pairs = join([upper, lower], &mut tables, context)?;
        tally += Tally {
            solutions: weight * pairs.solutions,
            ..pairs
        };
    }
    Ok(tally)
}
