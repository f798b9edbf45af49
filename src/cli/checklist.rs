//! Ticks off a board's solutions, for `check --complete`.

use anyhow::{Result, ensure};
use queencount::{Board, Solution, Solutions};
use std::collections::BTreeSet;

/// Walks the solutions in order beside the file, so a sorted file needs no memory.
pub struct Checklist {
    unseen: Solutions,
    /// The first solution that has not been ticked.
    first_missing: Option<Solution>,
    /// Those after it that have.
    early: BTreeSet<Box<[u8]>>,
}

impl Checklist {
    pub fn new(n: usize) -> Result<Checklist> {
        let most = Board::MAX_EMPTY_N;
        ensure!(
            n <= most,
            "--complete ends at n = {most}; no file could hold the solutions for n = {n}"
        );
        let mut unseen = Solutions::new(&Board::new(n)?)?;
        Ok(Checklist {
            first_missing: unseen.next(),
            unseen,
            early: BTreeSet::new(),
        })
    }

    /// Returns false if it was ticked before.
    pub fn tick(&mut self, solution: &Solution) -> bool {
        match &self.first_missing {
            Some(missing) if solution > missing => return self.early.insert(packed(solution)),
            Some(missing) if solution == missing => {}
            _ => return false,
        }
        let early = &mut self.early;
        self.first_missing = self
            .unseen
            .find(|next| early.is_empty() || !early.remove(&packed(next)));
        true
    }

    pub fn first_missing(&self) -> Option<&Solution> {
        self.first_missing.as_ref()
    }
}

fn packed(solution: &Solution) -> Box<[u8]> {
    solution
        .columns()
        .iter()
        .map(|&column| column as u8)
        .collect()
}
