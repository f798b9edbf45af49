//! The one loop that counts units. An [`Agenda`] says which, and takes what they found.
//!
//! Workers take batches of units in turn, so the agenda stays small however many units there are.
//! Once the batches are gone, idle workers steal parts of the units still in flight.

use super::job::Job;
use super::order::Order;
use super::pool::lock;
use crate::engine::{Context, CoreClock, Sharing, Stopped, Tally};
use rayon::Scope;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Small units are handed out about this much at a time, so that hundreds of workers do not
/// queue for the agenda.
const BATCH_TIME: Duration = Duration::from_micros(500);
const MAX_BATCH: u64 = 256;
/// Near the end, batches shrink until each worker has this many left, so that all finish together.
const BATCHES_PER_WORKER: u64 = 8;
/// A batch that proves slow is recorded in parts, so that a checkpoint loses little of it.
const RECORD_EVERY: Duration = Duration::from_millis(10);

/// Some units of a job, which one worker counts in turn.
pub(crate) struct Batch {
    pub job: Arc<Job>,
    pub order: Order,
    pub positions: Range<u64>,
    /// The agenda's own name for the batch, handed back with its results.
    pub label: usize,
}

/// The first positions of a batch that were not yet recorded, or all of them.
pub(crate) struct Counted {
    pub positions: Range<u64>,
    pub label: usize,
    pub tally: Tally,
    /// The CPU time of the thread that took the batch, and of any parts that were stolen meanwhile.
    pub core_time: Duration,
}

pub(crate) trait Agenda: Send {
    /// The next batch, of at most `most` new units. After one `None` there are no more.
    fn next_batch(&mut self, most: u64) -> Option<Batch>;
    /// About how many units are still to be handed out.
    fn units_left(&self) -> u64;
    fn record(&mut self, counted: Counted);
}

/// Counts all that `agenda` hands out, on every thread of the current pool.
pub(crate) fn on_pool(agenda: &Mutex<impl Agenda>, context: &Context) -> Result<(), Stopped> {
    let crew = Crew::new(agenda, context, rayon::current_num_threads());
    rayon::scope(|scope| {
        for _ in 0..crew.workers {
            crew.recruit(scope);
        }
    });
    if crew.was_stopped.into_inner() { Err(Stopped) } else { Ok(()) }
}

/// Counts all that `agenda` hands out, on this thread alone.
pub(crate) fn on_this_thread(agenda: &Mutex<impl Agenda>, context: &Context) -> Result<(), Stopped> {
    Crew::new(agenda, context, 1).work()
}

struct Crew<'a, A> {
    agenda: &'a Mutex<A>,
    context: &'a Context,
    workers: u64,
    handed_out: AtomicU64,
    nanoseconds_spent: AtomicU64,
    /// No batch is left to take: they are gone, or the work was stopped.
    is_over: AtomicBool,
    was_stopped: AtomicBool,
    /// For each thread of the pool.
    is_working: Vec<AtomicBool>,
}

impl<'a, A: Agenda> Crew<'a, A> {
    fn new(agenda: &'a Mutex<A>, context: &'a Context, workers: usize) -> Self {
        Crew {
            agenda,
            context,
            workers: workers as u64,
            handed_out: AtomicU64::new(0),
            nanoseconds_spent: AtomicU64::new(0),
            is_over: AtomicBool::new(false),
            was_stopped: AtomicBool::new(false),
            is_working: (0..workers).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// Posts a task for one more worker.
    fn recruit<'scope>(&'scope self, scope: &Scope<'scope>) {
        scope.spawn(|scope| {
            let is_working = &self.is_working[rayon::current_thread_index().expect("it runs in the pool")];
            if !is_working.swap(true, Relaxed) {
                if self.work().is_err() {
                    self.was_stopped.store(true, Relaxed);
                }
                self.is_over.store(true, Relaxed);
                is_working.store(false, Relaxed);
            } else if !self.is_over.load(Relaxed) && lock(self.agenda).units_left() > 0 {
                // A worker waiting for a part of its own unit stole this task. Taking it would hold
                // that unit open for the whole count, and dropping it (as `par_bridge` does) would
                // leave some thread without one.
                self.recruit(scope);
            }
        });
    }

    fn work(&self) -> Result<(), Stopped> {
        while let Some(batch) = self.next_batch() {
            self.count(batch)?;
        }
        Ok(())
    }

    fn next_batch(&self) -> Option<Batch> {
        let mut agenda = lock(self.agenda);
        let spent = Duration::from_nanos(self.nanoseconds_spent.load(Relaxed));
        let most = batch_length(self.workers, self.handed_out.load(Relaxed), spent, agenda.units_left());
        let batch = agenda.next_batch(most)?;
        self.handed_out.fetch_add(batch.positions.end - batch.positions.start, Relaxed);
        Some(batch)
    }

    fn count(&self, batch: Batch) -> Result<(), Stopped> {
        let Batch { job, order, mut positions, label } = batch;
        while !positions.is_empty() {
            let (started, first) = (Instant::now(), positions.start);
            let (tally, mut core_time) = CoreClock::time(|| {
                let mut tally = Tally::default();
                for position in positions.by_ref() {
                    self.context.stop.check()?;
                    tally += job.plan.count_unit(order.unit_at(position), self.context)?;
                    if started.elapsed() >= RECORD_EVERY {
                        break;
                    }
                }
                Ok(tally)
            });
            let tally = tally?;
            if let Sharing::Steal(stolen) = &self.context.sharing {
                core_time += stolen.take();
            }
            self.nanoseconds_spent.fetch_add(core_time.as_nanos() as u64, Relaxed);
            lock(self.agenda).record(Counted { positions: first..positions.start, label, tally, core_time });
        }
        Ok(())
    }
}

/// How many units to take at once, after `spent` on those `handed_out` so far.
fn batch_length(workers: u64, handed_out: u64, spent: Duration, units_left: u64) -> u64 {
    let reserve = BATCHES_PER_WORKER * workers;
    // Units in flight would count as free, so wait until they are a minority.
    let settled = handed_out.saturating_sub(reserve);
    let affordable = u128::from(settled) * BATCH_TIME.as_nanos() / spent.as_nanos().max(1);
    let fair_share = (units_left / reserve).min(MAX_BATCH);
    affordable.min(fair_share.into()).max(1) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_units_known_to_be_tiny_and_far_from_the_end_go_out_together() {
        let milliseconds = Duration::from_millis;
        assert_eq!(batch_length(2, 16, Duration::ZERO, 1 << 20), 1);
        assert_eq!(batch_length(2, 1016, milliseconds(10), 1 << 20), 50);
        assert_eq!(batch_length(2, 1016, milliseconds(1000), 1 << 20), 1);
        assert_eq!(batch_length(2, 1016, milliseconds(1), 1 << 20), MAX_BATCH);
        assert_eq!(batch_length(2, 1016, milliseconds(1), 160), 10);
    }
}
