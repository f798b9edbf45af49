//! The rayon pool that a count runs on, and its size.

use crate::Error;
use std::sync::{Mutex, MutexGuard};

/// The most threads that a count takes.
pub const MAX_THREADS: usize = 1024;

/// Up to this many threads cost only milliseconds, however few CPUs they share.
const ALWAYS_AFFORDABLE_THREADS: usize = 128;

/// The CPUs that this process can really use, after its affinity mask and any container quota.
///
/// ```
/// assert!((1..=queencount::run::MAX_THREADS).contains(&queencount::run::available_threads()));
/// ```
pub fn available_threads() -> usize {
    // The standard library knows of quotas, but on Windows sees only one group of CPUs.
    let quota = std::thread::available_parallelism()
        .ok()
        .filter(|_| !cfg!(windows));
    super::allowed_cpus()
        .len()
        .min(quota.map_or(usize::MAX, usize::from))
        .min(MAX_THREADS)
}

/// How many of `wanted` threads to start. An idle rayon worker polls every other one, so a
/// thousand of them on two CPUs spend seconds on nothing. This allows 128, or two for each usable
/// CPU if that is more.
///
/// ```
/// assert_eq!(queencount::run::threads_worth_starting(8), 8);
/// ```
pub fn threads_worth_starting(wanted: usize) -> usize {
    if wanted <= ALWAYS_AFFORDABLE_THREADS {
        return wanted;
    }
    wanted.min(ALWAYS_AFFORDABLE_THREADS.max(2 * available_threads()))
}

/// Runs `work` in a new pool of `threads` threads, or else in the current one.
pub(crate) fn in_pool<R: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<R, Error> + Send,
) -> Result<R, Error> {
    let Some(threads) = threads else {
        return work();
    };
    if !(1..=MAX_THREADS).contains(&threads) {
        return Err(Error::Invalid(format!(
            "cannot use {threads} threads; choose from 1 to {MAX_THREADS}"
        )));
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads_worth_starting(threads))
        .build();
    pool.map_err(|error| Error::Threads(error.to_string()))?
        .install(work)
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no worker panicked")
}
