//! Counts the positions of a ledger on the rayon pool.

use super::ledger::Ledger;
use super::shard::Order;
use crate::Error;
use crate::engine::{Context, Plan, Stopped, Tally};
use cpu_time::ThreadTime;
use rayon::Scope;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use thread_local::ThreadLocal;

/// The most threads that a count takes.
pub const MAX_THREADS: usize = 1024;

/// Small units are handed out about this much at a time, so that hundreds of workers do not
/// queue for the ledger.
const RUN_TIME: Duration = Duration::from_micros(500);
const MAX_RUN: u64 = 256;
/// Near the end, runs shrink until each worker has this many left, so that all finish together.
const RUNS_PER_WORKER: u64 = 8;
/// A run that proves slow is recorded in parts, so that a checkpoint loses little of it.
const RECORD_EVERY: Duration = Duration::from_millis(10);

/// The CPUs that this process can really use, after its affinity mask and any container quota.
///
/// ```
/// assert!((1..=queencount::MAX_THREADS).contains(&queencount::available_threads()));
/// ```
pub fn available_threads() -> usize {
    // `num_cpus` misses parent cgroups and rounds quotas up; the standard library may not know.
    let parallelism = std::thread::available_parallelism().map_or(usize::MAX, usize::from);
    num_cpus::get().min(parallelism).min(MAX_THREADS)
}

/// Runs `work` in a new pool of `threads` threads, or else in the current one.
pub(super) fn in_pool<R: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<R, Error> + Send,
) -> Result<R, Error> {
    let Some(threads) = threads else { return work() };
    if !(1..=MAX_THREADS).contains(&threads) {
        return Err(Error::Invalid(format!("cannot use {threads} threads; choose from 1 to {MAX_THREADS}")));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?.install(work)
}

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no worker panicked")
}

/// Counts all that `ledger` lacks, and returns what this call found.
pub(super) fn count(plan: &dyn Plan, context: &Context, ledger: &Mutex<Ledger>) -> Result<Tally, Stopped> {
    let at_start = lock(ledger).clone();
    let crew = Crew {
        plan,
        context,
        ledger,
        order: Order::new(plan.unit_count()),
        workers: rayon::current_num_threads() as u64,
        interrupted: Mutex::new(at_start.pending.clone()),
        at_start,
        found: Mutex::default(),
        is_working: ThreadLocal::new(),
    };
    rayon::scope(|scope| (0..crew.workers).for_each(|_| crew.recruit(scope)));
    // Only the ledger can say that this is the whole count and not a part of it.
    if lock(ledger).is_finished() { Ok(*lock(&crew.found)) } else { Err(Stopped) }
}

/// Workers take runs of units in order, so the ledger stays small however many units there are.
/// Once the runs are gone, idle workers steal parts of the units still in flight.
struct Crew<'a> {
    plan: &'a dyn Plan,
    context: &'a Context,
    ledger: &'a Mutex<Ledger>,
    at_start: Ledger,
    order: Order,
    workers: u64,
    /// The runs that were in flight when an earlier count stopped.
    interrupted: Mutex<BTreeMap<u64, u64>>,
    found: Mutex<Tally>,
    is_working: ThreadLocal<Cell<bool>>,
}

impl Crew<'_> {
    /// Posts a job for one more worker.
    fn recruit<'scope>(&'scope self, scope: &Scope<'scope>) {
        scope.spawn(|scope| {
            let is_working = self.is_working.get_or_default();
            if !is_working.replace(true) {
                let _ = self.work();
                is_working.set(false);
            } else if self.context.stop.check().is_ok()
                && lock(self.ledger).next < self.at_start.positions.end
            {
                // A worker waiting for a part of its own unit stole this job. Taking it would hold
                // that unit open for the whole count, and dropping it (as `par_bridge` does) would
                // leave some thread without one.
                self.recruit(scope);
            }
        });
    }

    fn work(&self) -> Result<(), Stopped> {
        while let Some((start, end)) = { lock(&self.interrupted).pop_first() } {
            self.count_run(start..end)?;
        }
        std::iter::from_fn(|| self.next_run()).try_for_each(|run| self.count_run(run))
    }

    fn next_run(&self) -> Option<Range<u64>> {
        let (mut ledger, reserve) = (lock(self.ledger), RUNS_PER_WORKER * self.workers);
        // Units in flight would count as free, so wait until they are a minority.
        let settled = (ledger.next - self.at_start.next).saturating_sub(reserve);
        let spent = ledger.core_time - self.at_start.core_time;
        let affordable = u128::from(settled) * RUN_TIME.as_nanos() / (spent.as_nanos() + 1);
        let fair = (ledger.positions.end - ledger.next) / reserve;
        ledger.hand_out(affordable.min(fair.min(MAX_RUN).into()).max(1) as u64)
    }

    fn count_run(&self, mut run: Range<u64>) -> Result<(), Stopped> {
        while !run.is_empty() {
            let (clock, core_clock) = (Instant::now(), ThreadTime::now());
            let (mut tally, start) = (Tally::default(), run.start);
            for position in run.by_ref() {
                self.context.stop.check()?;
                tally += self.plan.count_unit(self.order.unit_at(position), self.context)?;
                if clock.elapsed() >= RECORD_EVERY {
                    break;
                }
            }
            let core_time = core_clock.elapsed();
            *lock(&self.found) += tally;
            let mut ledger = lock(self.ledger);
            ledger.record(start..run.start, tally.solutions);
            ledger.core_time = ledger.core_time.saturating_add(core_time);
        }
        Ok(())
    }
}
