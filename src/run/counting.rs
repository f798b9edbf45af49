//! The agenda of a plain count: every position that a ledger lacks.

use super::job::Job;
use super::ledger::Ledger;
use super::pool::lock;
use super::scheduler::{self, Agenda, Counted, Run};
use crate::engine::{Context, Stopped, Tally};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub(super) struct Counting {
    job: Arc<Job>,
    pub ledger: Ledger,
    /// The runs that were in flight when an earlier count stopped.
    interrupted: BTreeMap<u64, u64>,
    /// What has been found since the ledger was taken over.
    found: Tally,
}

impl Counting {
    pub fn new(job: Arc<Job>, mut ledger: Ledger) -> Counting {
        if job.has_plainly_no_solution {
            ledger.finish_with_nothing();
        }
        Counting { job, interrupted: ledger.pending.clone(), ledger, found: Tally::default() }
    }

    /// The solutions in the whole ledger, and the work done since it was taken over.
    pub fn tally(&self) -> Tally {
        // Only the ledger can say that this is the whole count and not a part of it.
        assert!(self.ledger.is_finished(), "some units were never counted");
        Tally { solutions: self.ledger.total(), ..self.found }
    }
}

impl Agenda for Counting {
    fn next_run(&mut self, most: u64) -> Option<Run> {
        let positions = match self.interrupted.pop_first() {
            Some((start, end)) => start..end,
            None => self.ledger.hand_out(most)?,
        };
        Some(Run { job: self.job.clone(), order: self.job.order, positions, label: 0 })
    }

    fn units_left(&self) -> u64 {
        self.ledger.positions.end - self.ledger.next
    }

    fn record(&mut self, counted: Counted) {
        self.found += counted.tally;
        self.ledger.record(counted.positions, counted.tally.solutions);
        self.ledger.core_time = self.ledger.core_time.saturating_add(counted.core_time);
    }
}

/// Counts some positions of a job from scratch, on the current pool.
pub(super) fn count(job: &Arc<Job>, positions: Range<u64>, context: &Context) -> Result<Tally, Stopped> {
    let agenda = Mutex::new(Counting::new(job.clone(), Ledger::new(positions)));
    scheduler::on_pool(&agenda, context)?;
    Ok(lock(&agenda).tally())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Board, Engine};

    #[test]
    #[should_panic(expected = "some units were never counted")]
    fn a_part_is_never_given_as_the_whole() {
        let job = Arc::new(Job::new(&Board::new(8).unwrap(), Engine::Auto).unwrap());
        Counting::new(job, Ledger::new(0..2)).tally();
    }
}
