//! Cuts a list into near-equal runs. Plan 1's units are cut by this, so it can never change.

use super::ColumnSet;
use std::ops::Range;

/// No rank has more sets than this, so a run of this length holds the start of one.
const LONG_RUN: usize = 64;

/// The run with this `index`, of a list of length `len` that is cut into so many `runs`.
pub fn run(len: usize, runs: usize, index: usize) -> Range<usize> {
    len * index / runs..len * (index + 1) / runs
}

/// As [`run`], but if the runs are long, each cut moves back to the start of its rank.
pub fn run_of_sets(sets: &[ColumnSet], runs: usize, index: usize) -> &[ColumnSet] {
    let are_long = sets.len() >= LONG_RUN * runs;
    let moved_back = |mut cut: usize| {
        while are_long && (1..sets.len()).contains(&cut) && sets[cut - 1].rank == sets[cut].rank {
            cut -= 1;
        }
        cut
    };
    let Range { start, end } = run(sets.len(), runs, index);
    &sets[moved_back(start)..moved_back(end)]
}
