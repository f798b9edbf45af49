//! Counts the positions of a ledger on the rayon pool.

use super::ledger::Ledger;
use super::shard::Order;
use crate::Error;
use crate::engine::{Context, Plan, Stopped, Tally};
use cpu_time::ThreadTime;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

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
    let order = Order::new(plan.unit_count());
    let workers = rayon::current_num_threads() as u64;
    let (interrupted, first, time_before) = {
        let ledger = lock(ledger);
        (ledger.pending.clone(), ledger.next, ledger.core_time)
    };
    let fresh = std::iter::from_fn(|| {
        let mut ledger = lock(ledger);
        // Units in flight count as free, so wait until they are a minority.
        let settled = (ledger.next - first).saturating_sub(RUNS_PER_WORKER * workers);
        let affordable =
            u128::from(settled) * RUN_TIME.as_nanos() / ((ledger.core_time - time_before).as_nanos() + 1);
        let fair = (ledger.positions.end - ledger.next) / (RUNS_PER_WORKER * workers);
        ledger.hand_out(affordable.min(fair.min(MAX_RUN).into()).max(1) as u64)
    });
    let count_run = |run: Range<u64>| {
        let (mut total, mut start) = (Tally::default(), run.start);
        while start < run.end {
            let (clock, core_clock) = (Instant::now(), ThreadTime::now());
            let (mut tally, mut end) = (Tally::default(), start);
            while end < run.end && (end == start || clock.elapsed() < RECORD_EVERY) {
                context.stop.check()?;
                tally += plan.count_unit(order.unit_at(end), context)?;
                end += 1;
            }
            let core_time = core_clock.elapsed();
            let mut ledger = lock(ledger);
            ledger.record(start..end, tally.solutions);
            ledger.core_time = ledger.core_time.saturating_add(core_time);
            total += tally;
            start = end;
        }
        Ok(total)
    };
    // Workers take runs in order, so the ledger stays small however many units there are. Once the
    // runs are gone, idle workers steal parts of the units still in flight.
    let runs = interrupted.into_iter().map(|(start, end)| start..end).chain(fresh);
    // Not `sum`, which would go on drawing runs after a stop.
    let add = |a, b| Ok([a, b].into_iter().sum());
    let found = runs.par_bridge().map(count_run).try_reduce(Tally::default, add)?;
    assert!(lock(ledger).is_finished(), "a part of the count must never pass for the whole");
    Ok(found)
}
