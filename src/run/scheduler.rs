//! The one loop that counts units. An [`Agenda`] says which, and takes what they found.
//!
//! Workers take batches of units in turn, so the agenda stays small however many units there are.
//! Once the batches are gone, idle workers steal parts of the units still in flight.

use super::pool::lock;
use crate::engine::{Context, CoreClock, Sharing, Stopped, Tally};
use rayon::Scope;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Small units are handed out about this much at a time, so that hundreds of workers do not
/// queue for the agenda.
const BATCH_TIME: Duration = Duration::from_micros(500);
const MAX_BATCH: u64 = 256;
/// Near the end, batches shrink until each worker has this many left, so that all finish together.
const BATCHES_PER_WORKER: u64 = 8;
/// A batch that proves slow is recorded in parts, so that a checkpoint loses little of it.
const RECORD_EVERY: Duration = Duration::from_millis(10);

/// Counts what is at a position: a unit of a job, or a sample or a slice of one.
pub(crate) type Work<'a> = &'a (dyn Fn(u64, &Context) -> Result<Tally, Stopped> + Sync);

pub(crate) trait Agenda: Send {
    /// The next batch, of at most `most` new positions. After one `None` there are no more.
    fn next_batch(&mut self, most: u64) -> Option<Range<u64>>;
    /// About how many are still to be handed out.
    fn units_left(&self) -> u64;
    /// Takes the first positions of a batch that were not yet recorded, or all of them. The time is
    /// that of the thread that took the batch, and of any parts that were stolen meanwhile.
    fn record(&mut self, positions: Range<u64>, tally: Tally, core_time: Duration);
}

/// The agenda of a count of some positions, from scratch and with no sink.
#[derive(Default)]
pub(crate) struct Stretch {
    left: Range<u64>,
    len: u64,
    done: u64,
    found: Tally,
}

impl Stretch {
    /// Counts on the current pool. Other threads may follow it in the `agenda`, which it replaces.
    pub fn count(
        agenda: &Mutex<Stretch>,
        len: u64,
        work: Work,
        context: &Context,
    ) -> Result<Tally, Stopped> {
        *lock(agenda) = Stretch {
            left: 0..len,
            len,
            done: 0,
            found: Tally::default(),
        };
        on_pool(agenda, work, context).map(|()| lock(agenda).found)
    }

    pub fn fraction_done(&self) -> f64 {
        self.done as f64 / self.len.max(1) as f64
    }
}

impl Agenda for Stretch {
    fn next_batch(&mut self, most: u64) -> Option<Range<u64>> {
        let batch = self.left.start..self.left.end.min(self.left.start + most);
        self.left.start = batch.end;
        (!batch.is_empty()).then_some(batch)
    }

    fn units_left(&self) -> u64 {
        self.left.end - self.left.start
    }

    fn record(&mut self, positions: Range<u64>, tally: Tally, _: Duration) {
        self.done += positions.end - positions.start;
        self.found += tally;
    }
}

/// Counts all that `agenda` hands out, on every thread of the current pool.
pub(crate) fn on_pool(
    agenda: &Mutex<impl Agenda>,
    work: Work,
    context: &Context,
) -> Result<(), Stopped> {
    let is_working = (0..rayon::current_num_threads())
        .map(|_| AtomicBool::new(false))
        .collect();
    let crew = Crew {
        agenda,
        work,
        context,
        handed_out: AtomicU64::new(0),
        nanoseconds_spent: AtomicU64::new(0),
        vacancies: AtomicU64::new(0),
        was_stopped: AtomicBool::new(false),
        is_working,
    };
    rayon::scope(|scope| crew.is_working.iter().for_each(|_| crew.recruit(scope)));
    if crew.was_stopped.into_inner() {
        Err(Stopped)
    } else {
        Ok(())
    }
}

struct Crew<'a, A> {
    agenda: &'a Mutex<A>,
    work: Work<'a>,
    context: &'a Context,
    handed_out: AtomicU64,
    nanoseconds_spent: AtomicU64,
    /// Tasks for a worker that are to be posted again.
    vacancies: AtomicU64,
    was_stopped: AtomicBool,
    /// For each thread of the pool.
    is_working: Vec<AtomicBool>,
}

impl<A: Agenda> Crew<'_, A> {
    /// Posts a task for one more worker.
    fn recruit<'scope>(&'scope self, scope: &Scope<'scope>) {
        scope.spawn(|scope| {
            let is_working =
                &self.is_working[rayon::current_thread_index().expect("it runs in the pool")];
            if is_working.swap(true, Relaxed) {
                // A worker waiting for a part of its own unit stole this task. Taking it would hold
                // that unit open for the whole count, and dropping it (as `par_bridge` does) would
                // leave some thread without one. If it were posted again now, this worker would
                // take it back at once, over and over.
                self.vacancies.fetch_add(1, Relaxed);
                return;
            }
            let outcome = std::iter::from_fn(|| self.next_batch()).try_for_each(|batch| {
                (0..self.vacancies.swap(0, Relaxed)).for_each(|_| self.recruit(scope));
                self.count(batch)
            });
            self.was_stopped.fetch_or(outcome.is_err(), Relaxed);
            is_working.store(false, Relaxed);
        });
    }

    fn next_batch(&self) -> Option<Range<u64>> {
        let mut agenda = lock(self.agenda);
        let workers = self.is_working.len() as u64;
        let spent = Duration::from_nanos(self.nanoseconds_spent.load(Relaxed));
        let most = batch_length(
            workers,
            self.handed_out.load(Relaxed),
            spent,
            agenda.units_left(),
        );
        let batch = agenda.next_batch(most)?;
        self.handed_out.fetch_add(batch.end - batch.start, Relaxed);
        Some(batch)
    }

    fn count(&self, mut positions: Range<u64>) -> Result<(), Stopped> {
        while !positions.is_empty() {
            let started = Instant::now();
            let first = positions.start;
            let mut tally = Tally::default();
            let (outcome, mut core_time) = CoreClock::time(|| {
                for position in positions.by_ref() {
                    self.context.stop.check()?;
                    tally += (self.work)(position, self.context)?;
                    if started.elapsed() >= RECORD_EVERY {
                        break;
                    }
                }
                Ok(())
            });
            outcome?;
            if let Sharing::Steal(stolen) = &self.context.sharing {
                core_time += stolen.take();
            }
            self.nanoseconds_spent
                .fetch_add(core_time.as_nanos() as u64, Relaxed);
            lock(self.agenda).record(first..positions.start, tally, core_time);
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
    use std::sync::{Arc, Barrier};

    #[test]
    fn a_task_that_a_waiting_worker_steals_is_put_off_and_not_lost() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(2)
            .build()
            .unwrap();
        let meeting = Arc::new(Barrier::new(2));
        let late = meeting.clone();
        // It keeps one thread away for the first unit.
        pool.spawn(move || {
            late.wait();
            late.wait();
        });
        meeting.wait();

        let tasks_stolen = AtomicU64::new(0);
        let arrived = AtomicU64::new(0);
        let work = |position, _: &Context| {
            if position == 0 {
                let steals = |_: &_| rayon::yield_now() == Some(rayon::Yield::Executed);
                tasks_stolen.store((0..100).take_while(steals).count() as u64, Relaxed);
                meeting.wait();
                return Ok(Tally::default());
            }
            // The other two units wait for each other, which takes both threads.
            arrived.fetch_add(1, Relaxed);
            let deadline = Instant::now() + Duration::from_secs(20);
            while arrived.load(Relaxed) < 2 {
                assert!(Instant::now() < deadline, "a thread has no task");
                std::thread::yield_now();
            }
            Ok(Tally::default())
        };
        let counted =
            pool.install(|| Stretch::count(&Mutex::default(), 3, &work, &Context::ample()));
        assert!(counted.is_ok());
        assert_eq!(tasks_stolen.into_inner(), 1);
    }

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
