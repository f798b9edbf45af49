//! The agenda of a plain count: it takes the missing shards from a sink, one after the other, and
//! counts every position that their ledgers lack.

use super::ShardList;
use super::job::Job;
use super::ledger::Ledger;
use super::pool::lock;
use super::scheduler::Agenda;
use super::session::Session;
use super::sink::Sink;
use super::sums::Sums;
use crate::engine::Tally;
use crate::{Error, Shard};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

pub(crate) struct Counting<'a> {
    job: &'a Job,
    sink: &'a Mutex<Box<dyn Sink>>,
    session: &'a Session<'a>,
    waiting: ShardList,
    /// The unfinished shards that were taken, in order. Only the last has positions to hand out.
    taken: Vec<(Shard, Ledger)>,
    /// The batches that were in flight when an earlier count of that one stopped.
    interrupted: BTreeMap<u64, u64>,
    pub has_taken_any: bool,
    /// Positions that it has counted. Those of other processes say nothing of its pace.
    pub done: u64,
    pub work: Tally,
    /// The sink's, which has stopped the count.
    pub failure: Option<Error>,
}

impl<'a> Counting<'a> {
    pub fn new(
        job: &'a Job,
        sink: &'a Mutex<Box<dyn Sink>>,
        session: &'a Session<'a>,
        missing: ShardList,
    ) -> Self {
        Counting {
            job,
            sink,
            session,
            waiting: missing,
            taken: Vec::new(),
            interrupted: BTreeMap::new(),
            has_taken_any: false,
            done: 0,
            work: Tally::default(),
            failure: None,
        }
    }

    /// Saves the unfinished shards, without holding up the workers.
    pub fn save(agenda: &Mutex<Counting>) -> Result<(), Error> {
        let counting = lock(agenda);
        let sink = counting.sink;
        let taken = counting.taken.clone();
        drop(counting);
        taken
            .iter()
            .try_for_each(|(shard, ledger)| lock(sink).save(*shard, ledger))
    }

    /// Whether it has been through all its shards.
    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty() && self.taken.is_empty() && self.failure.is_none()
    }

    fn take(&mut self, shard: Shard) -> Result<(), Error> {
        let Some(mut ledger) = lock(self.sink).take(shard)? else {
            return Ok(());
        };
        if self.job.has_plainly_no_solution {
            ledger.finish_with_nothing();
        }
        self.has_taken_any = true;
        self.interrupted = ledger.pending.clone();
        self.taken.push((shard, ledger));
        self.give_back_finished()
    }

    fn give_back_finished(&mut self) -> Result<(), Error> {
        let mut finished = self
            .taken
            .extract_if(.., |(_, ledger)| ledger.is_finished());
        finished.try_for_each(|(shard, ledger)| lock(self.sink).save(shard, &ledger))
    }

    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
        self.waiting = ShardList::default();
        self.session.stop.halt();
    }
}

impl Agenda for Counting<'_> {
    fn next_batch(&mut self, most: u64) -> Option<Range<u64>> {
        loop {
            let again = self.interrupted.pop_first().map(|(start, end)| start..end);
            if let Some(batch) = again.or_else(|| self.taken.last_mut()?.1.hand_out(most)) {
                return Some(batch);
            }
            // The watcher cannot look at the clock while this goes through empty shards.
            self.session.halt_if_late();
            // One shard is taken even so: a count with no time at all still sets up its folder.
            if self.has_taken_any && self.session.stop.check().is_err() {
                return None;
            }
            let shard = self.waiting.pop_front()?;
            self.take(shard).unwrap_or_else(|error| self.fail(error));
        }
    }

    fn units_left(&self) -> u64 {
        let in_hand = self
            .taken
            .last()
            .map_or(0, |(_, ledger)| ledger.positions.end - ledger.next);
        let in_a_shard = self
            .waiting
            .iter()
            .next()
            .map_or(0, |shard| shard.len(self.job.units()));
        in_hand + in_a_shard * self.waiting.len() as u64
    }

    fn record(&mut self, positions: Range<u64>, tally: Tally, core_time: Duration) {
        let holder = self
            .taken
            .iter_mut()
            .find(|(_, ledger)| ledger.positions.contains(&positions.start));
        let (_, ledger) = holder.expect("its shard is unfinished");
        self.work += tally;
        self.done += positions.end - positions.start;
        ledger.record(positions, Sums::of(tally, self.job.plan.has_balance()));
        ledger.core_time = ledger.core_time.saturating_add(core_time);
        self.give_back_finished()
            .unwrap_or_else(|error| self.fail(error));
    }
}
