//! Counts the solutions that a half turn or a quarter turn leaves unchanged. With the total, they
//! give the number of symmetry classes by Burnside's lemma. They are so few that this is cheap.

use super::{Stop, Stopped};
use crate::board::{low_bits, ones};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far the search has come.
#[derive(Default)]
pub(crate) struct Branches {
    all: AtomicUsize,
    done: AtomicUsize,
}

impl Branches {
    pub fn fraction_done(&self) -> f64 {
        self.done.load(Relaxed) as f64 / self.all.load(Relaxed).max(1) as f64
    }
}

/// Of the empty board of size `n`, from 2: those unchanged by a half turn, and by a quarter turn.
/// The first search takes nearly all the time, so only that reports its `branches`.
pub(crate) fn unchanged(n: usize, branches: &Branches, stop: &Stop) -> Result<[u128; 2], Stopped> {
    let quarter_turn = symmetric::<4>(n, &Branches::default(), stop)?;
    Ok([symmetric::<2>(n, branches, stop)?, quarter_turn])
}

/// The solutions made of sets of `ORBIT` queens that turn into each other.
fn symmetric<const ORBIT: usize>(
    n: usize,
    branches: &Branches,
    stop: &Stop,
) -> Result<u128, Stopped> {
    let mut start = Taken::default();
    if n % 2 == 1 {
        start.take(n, n / 2, n / 2);
    }
    // The first queen stays left of the centre; mirroring gives the rest.
    let firsts = (0..n / 2).filter_map(|column| start.with_orbit::<ORBIT>(n, n / 2 - 1, column));
    // Two rows make enough branches for many threads, and for a steady progress.
    let mut starts = Vec::new();
    for first in firsts {
        match first.next_row(n) {
            Some(row) => starts.extend(first.children::<ORBIT>(n, row)),
            None => starts.push(first),
        }
    }
    branches.all.store(starts.len(), Relaxed);
    let counts = starts.par_iter().map(|lines| {
        let count = lines.count::<ORBIT>(n, stop);
        branches.done.fetch_add(1, Relaxed);
        count
    });
    Ok(2 * counts.sum::<Result<u128, _>>()?)
}

/// The lines that hold a queen.
#[derive(Clone, Copy, Default)]
struct Taken {
    rows: u64,
    columns: u64,
    sums: u64,
    differences: u64,
}

impl Taken {
    fn open(&self, n: usize, row: usize) -> u64 {
        low_bits(n) & !(self.columns | self.sums >> row | self.differences >> (n - 1 - row))
    }

    fn take(&mut self, n: usize, row: usize, column: usize) {
        self.rows |= 1 << row;
        self.columns |= 1 << column;
        self.sums |= 1 << (row + column);
        self.differences |= 1 << (n - 1 - row + column);
    }

    /// Adds a queen and its images, if they are all safe.
    fn with_orbit<const ORBIT: usize>(
        mut self,
        n: usize,
        mut row: usize,
        mut column: usize,
    ) -> Option<Taken> {
        for _ in 0..ORBIT {
            let row_is_filled = self.rows >> row & 1 == 1;
            let cell_is_open = self.open(n, row) >> column & 1 == 1;
            if row_is_filled || !cell_is_open {
                return None;
            }
            self.take(n, row, column);
            for _ in 0..4 / ORBIT {
                (row, column) = (column, n - 1 - row);
            }
        }
        Some(self)
    }

    /// From the middle out: central queens attack the most.
    fn next_row(&self, n: usize) -> Option<usize> {
        let row = (low_bits(n / 2) & !self.rows).checked_ilog2()?;
        Some(row as usize)
    }

    fn children<const ORBIT: usize>(self, n: usize, row: usize) -> impl Iterator<Item = Taken> {
        ones(self.open(n, row)).filter_map(move |column| self.with_orbit::<ORBIT>(n, row, column))
    }

    fn count<const ORBIT: usize>(&self, n: usize, stop: &Stop) -> Result<u128, Stopped> {
        let Some(row) = self.next_row(n) else {
            return Ok(1);
        };
        stop.check()?;
        let children = self.children::<ORBIT>(n, row);
        children.map(|child| child.count::<ORBIT>(n, stop)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symmetric_solutions_match_oeis_a032522_and_a033148() {
        let half_turn = [
            0, 0, 2, 2, 4, 8, 4, 16, 12, 48, 80, 136, 420, 1240, 3000, 8152,
        ];
        let quarter_turn = [0, 0, 2, 2, 0, 0, 0, 0, 0, 0, 8, 8, 0, 0, 64, 128];
        for (n, expected) in (2..).zip(half_turn.into_iter().zip(quarter_turn)) {
            let found = unchanged(n, &Branches::default(), &Stop::default()).unwrap();
            assert_eq!(found, <[u128; 2]>::from(expected));
        }
    }
}
