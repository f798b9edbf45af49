//! The scalar workload. It is frozen by its version, so it shares no code with the engines.

use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The two rows that make the subtrees, and two more so that n = 14 has some 10,000 pieces.
const SPLIT_ROWS: usize = 4;
/// Large boards are split until at most so many rows are left, as a piece cannot be cancelled.
const MAX_PIECE_ROWS: usize = 14;

#[derive(Default)]
pub struct Sums {
    pub solutions: u128,
    pub placements: u64,
}

/// Counts on the current pool; `None` if it was cancelled.
pub fn count(n: usize, cancel: &AtomicBool) -> Option<Sums> {
    let rows = SPLIT_ROWS.max(n.saturating_sub(MAX_PIECE_ROWS));
    Masks {
        free: (1 << n) - 1,
        rising: 0,
        falling: 0,
    }
    .split(rows, cancel)
}

#[derive(Clone, Copy)]
struct Masks {
    free: u32,
    rising: u32,
    falling: u32,
}

impl Masks {
    fn open(self) -> u32 {
        self.free & !(self.rising | self.falling)
    }

    fn child(self, queen: u32) -> Masks {
        let Masks {
            free,
            rising,
            falling,
        } = self;
        Masks {
            free: free ^ queen,
            rising: (rising | queen) << 1,
            falling: (falling | queen) >> 1,
        }
    }

    fn split(self, rows: usize, cancel: &AtomicBool) -> Option<Sums> {
        if cancel.load(Relaxed) {
            return None;
        }
        if rows == 0 || self.free == 0 {
            let mut placements = 0;
            return Some(Sums {
                solutions: self.search(&mut placements).into(),
                placements,
            });
        }
        let queens: Vec<_> = (0..32)
            .map(|column| 1 << column)
            .filter(|queen| self.open() & queen != 0)
            .collect();
        let add = |a: Sums, b: Sums| {
            Some(Sums {
                solutions: a.solutions + b.solutions,
                placements: a.placements + b.placements,
            })
        };
        let below = queens
            .par_iter()
            .with_max_len(1)
            .map(|&queen| self.child(queen).split(rows - 1, cancel));
        add(
            below.try_reduce(Sums::default, add)?,
            Sums {
                solutions: 0,
                placements: queens.len() as u64,
            },
        )
    }

    fn search(self, placements: &mut u64) -> u64 {
        let mut untried = self.open();
        let mut solutions = u64::from(self.free == 0);
        while untried != 0 {
            let queen = untried & untried.wrapping_neg();
            untried ^= queen;
            *placements += 1;
            solutions += self.child(queen).search(placements);
        }
        solutions
    }
}
