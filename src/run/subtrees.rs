//! The true count under each placement of the first two rows.

use super::Counter;
use super::pool::in_pool;
use super::session::Session;
use crate::engine::{Stopped, Tally};
use crate::{Engine, Error, Square};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// The solutions that begin with two given queens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtree {
    /// The columns of the queens in the first two rows, from 0.
    pub columns: [usize; 2],
    /// How many solutions have them.
    pub solutions: u128,
}

impl Counter {
    /// Counts the subtree of each legal placement of the first two rows, in lexicographic order.
    /// The shard, checkpoint, `unique` and `verify` settings play no part. This is several times
    /// slower than [`Counter::run`], whose symmetry weights move solutions between subtrees.
    ///
    /// ```
    /// let subtrees = queencount::Counter::new(8).subtrees()?;
    /// assert_eq!(subtrees.len(), 42);
    /// assert_eq!(subtrees.iter().map(|subtree| subtree.solutions).sum::<u128>(), 92);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn subtrees(&self) -> Result<Vec<Subtree>, Error> {
        let (started, board) = (Instant::now(), self.board()?);
        self.engine.resolve(&board)?;
        let n = board.n();
        if self.engine == Engine::Halves {
            return Err(Error::Unsupported {
                engine: self.engine,
                reason: "it has no subtrees by rows; use backtrack",
            });
        }
        if n < 2 {
            return Err(Error::Invalid(format!(
                "n = {n} has no second row to split on; subtrees need n of 2 or more"
            )));
        }
        let mut legal = Vec::new();
        for columns in (0..n * n).map(|index| [index / n, index % n]) {
            let mut below = board.clone();
            (0..2).try_for_each(|row| below.place(Square::new(row, columns[row])))?;
            legal.extend(below.conflict().is_none().then_some((columns, below)));
        }
        // Mirroring reverses the order, so an empty board's second half repeats its first.
        let searched = if board.is_empty() { legal.len() / 2 } else { legal.len() };
        let mut counts = in_pool(self.threads, || {
            let (session, done) = (Session::new(self, started, Engine::Backtrack, n)?, AtomicUsize::new(0));
            let count = |(_, below): &(_, _)| {
                let plan = self.engine.plan(below).expect("the engine took this board with fewer queens");
                let context = &session.context;
                let unit = |index| context.stop.check().and_then(|()| plan.count_unit(index, context));
                let tally: Tally =
                    (0..plan.unit_count()).into_par_iter().map(unit).sum::<Result<_, Stopped>>()?;
                done.fetch_add(1, Relaxed);
                Ok(tally.solutions)
            };
            let fraction = || done.load(Relaxed) as f64 / searched.max(1) as f64;
            session.watch(fraction, || legal[..searched].par_iter().map(count).collect::<Result<Vec<_>, _>>())
        })?;
        counts.extend(counts.clone().into_iter().rev());
        Ok(legal
            .iter()
            .zip(counts)
            .map(|(&(columns, _), solutions)| Subtree { columns, solutions })
            .collect())
    }
}
