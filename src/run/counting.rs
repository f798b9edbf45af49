//! The agenda of a plain count: it takes the missing shards from a sink, one after the other, and counts
//! every position that their ledgers lack.

use super::job::Job;
use super::ledger::Ledger;
use super::pool::lock;
use super::scheduler::{self, Agenda, Batch, Counted};
use super::sink::Sink;
use crate::engine::{Context, Stop, Stopped, Tally};
use crate::{Error, Shard};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub(crate) struct Counting<'a> {
    job: Arc<Job>,
    sink: &'a Mutex<Box<dyn Sink>>,
    stop: Stop,
    waiting: VecDeque<Shard>,
    /// The unfinished shards that were taken, in order. Only the last has positions to hand out.
    taken: BTreeMap<usize, (Shard, Ledger)>,
    /// The batches that were in flight when an earlier count of that one stopped.
    interrupted: BTreeMap<u64, u64>,
    pub shards_taken: usize,
    /// Positions that are counted, or that another process will count.
    pub done: u64,
    pub work: Tally,
    /// The sink's, which has stopped the count.
    pub failure: Option<Error>,
}

impl<'a> Counting<'a> {
    pub fn new(
        job: &Arc<Job>,
        sink: &'a Mutex<Box<dyn Sink>>,
        stop: &Stop,
        missing: &[Shard],
    ) -> Counting<'a> {
        Counting {
            job: job.clone(),
            sink,
            stop: stop.clone(),
            waiting: missing.iter().copied().collect(),
            taken: BTreeMap::new(),
            interrupted: BTreeMap::new(),
            shards_taken: 0,
            done: 0,
            work: Tally::default(),
            failure: None,
        }
    }

    /// Saves the unfinished shards, without holding up the workers.
    pub fn save(agenda: &Mutex<Counting>) -> Result<(), Error> {
        let counting = lock(agenda);
        let (sink, taken) = (counting.sink, counting.taken.clone());
        drop(counting);
        taken.values().try_for_each(|(shard, ledger)| lock(sink).save(*shard, ledger))
    }

    /// Whether it has been through all its shards.
    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty() && self.taken.is_empty() && self.failure.is_none()
    }

    fn take(&mut self, shard: Shard) -> Result<(), Error> {
        let Some(mut ledger) = lock(self.sink).take(shard)? else {
            self.done += shard.len(self.job.units());
            return Ok(());
        };
        if self.job.has_plainly_no_solution {
            ledger.finish_with_nothing();
        }
        self.shards_taken += 1;
        self.interrupted = ledger.pending.clone();
        self.taken.insert(self.shards_taken, (shard, ledger));
        self.give_back_if_finished(self.shards_taken)
    }

    fn give_back_if_finished(&mut self, label: usize) -> Result<(), Error> {
        if !self.taken[&label].1.is_finished() {
            return Ok(());
        }
        let (shard, ledger) = self.taken.remove(&label).expect("it was just there");
        lock(self.sink).save(shard, &ledger)
    }

    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
        self.waiting.clear();
        self.stop.halt();
    }
}

impl Agenda for Counting<'_> {
    fn next_batch(&mut self, most: u64) -> Option<Batch> {
        loop {
            let label = self.shards_taken;
            let again = self.interrupted.pop_first().map(|(start, end)| start..end);
            if let Some(positions) = again.or_else(|| self.taken.get_mut(&label)?.1.hand_out(most)) {
                return Some(Batch { job: self.job.clone(), order: self.job.order, positions, label });
            }
            // One shard is taken even so: a count with no time at all still sets up its folder.
            if self.shards_taken > 0 && self.stop.check().is_err() {
                return None;
            }
            let shard = self.waiting.pop_front()?;
            self.take(shard).unwrap_or_else(|error| self.fail(error));
        }
    }

    fn units_left(&self) -> u64 {
        let in_hand =
            self.taken.get(&self.shards_taken).map_or(0, |(_, ledger)| ledger.positions.end - ledger.next);
        in_hand
            + self.waiting.front().map_or(0, |shard| shard.len(self.job.units()) * self.waiting.len() as u64)
    }

    fn record(&mut self, Counted { positions, label, tally, core_time }: Counted) {
        let (_, ledger) = self.taken.get_mut(&label).expect("its shard is unfinished");
        self.work += tally;
        self.done += positions.end - positions.start;
        ledger.record(positions, tally.solutions);
        ledger.core_time = ledger.core_time.saturating_add(core_time);
        self.give_back_if_finished(label).unwrap_or_else(|error| self.fail(error));
    }
}

/// The agenda of a count of some positions, from scratch and with no sink.
pub(crate) struct Stretch {
    job: Arc<Job>,
    pub ledger: Ledger,
}

impl Stretch {
    pub fn new(job: &Arc<Job>, positions: Range<u64>) -> Stretch {
        Stretch { job: job.clone(), ledger: Ledger::new(positions) }
    }

    /// Counts on the current pool.
    pub fn count(agenda: &Mutex<Stretch>, context: &Context) -> Result<u128, Stopped> {
        scheduler::on_pool(agenda, context)?;
        Ok(lock(agenda).ledger.total())
    }
}

impl Agenda for Stretch {
    fn next_batch(&mut self, most: u64) -> Option<Batch> {
        Some(Batch {
            job: self.job.clone(),
            order: self.job.order,
            positions: self.ledger.hand_out(most)?,
            label: 0,
        })
    }

    fn units_left(&self) -> u64 {
        self.ledger.positions.end - self.ledger.next
    }

    fn record(&mut self, counted: Counted) {
        self.ledger.record(counted.positions, counted.tally.solutions);
    }
}
