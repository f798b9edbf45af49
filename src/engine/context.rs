//! What a running count lends to an engine: a back end, a memory budget, a way to share out the
//! parts of a unit, and the signal to stop.

use super::thread_time;
use crate::simd::Backend;
use rayon::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Work was abandoned because [`Stop`] said so.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Stopped;

/// Why work that holds lists was not finished.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Abandoned {
    Stopped,
    /// The lists would pass the memory limit.
    TooLong,
}

impl From<Stopped> for Abandoned {
    fn from(_: Stopped) -> Abandoned {
        Abandoned::Stopped
    }
}

/// Tells workers to give up. They check it at least every few milliseconds.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    /// The caller's flag. It may serve several runs, so a run never sets it.
    cancelled: Arc<AtomicBool>,
    halted: Arc<AtomicBool>,
}

impl Stop {
    pub fn new(cancelled: Arc<AtomicBool>) -> Stop {
        Stop {
            cancelled,
            halted: Arc::default(),
        }
    }

    pub fn halt(&self) {
        self.halted.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// The error of work that it has stopped.
    pub fn reason(&self) -> crate::Error {
        if self.is_cancelled() {
            crate::Error::Cancelled
        } else {
            crate::Error::TimeLimit
        }
    }

    #[inline]
    pub fn check(&self) -> Result<(), Stopped> {
        if self.halted.load(Relaxed) || self.is_cancelled() {
            Err(Stopped)
        } else {
            Ok(())
        }
    }
}

thread_local! {
    static IS_CLOCKED: Cell<bool> = const { Cell::new(false) };
    /// What the running clock is to leave out.
    static UNCHARGED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Adds up the CPU time of work, each moment of it once, whichever thread does it.
#[derive(Default)]
pub(crate) struct CoreClock {
    nanoseconds: AtomicU64,
}

impl CoreClock {
    /// Also returns the time that `work` took, which is none if a call further out is timing this
    /// thread.
    pub fn time<R>(work: impl FnOnce() -> R) -> (R, Duration) {
        if IS_CLOCKED.replace(true) {
            return (work(), Duration::ZERO);
        }
        UNCHARGED.take();
        let before = thread_time();
        let result = work();
        IS_CLOCKED.set(false);
        (
            result,
            thread_time().saturating_sub(before + UNCHARGED.take()),
        )
    }

    /// Only one in so many `parts` of the time that `work` takes counts towards a call of
    /// [`CoreClock::time`] further out.
    pub fn charge_one_in<R>(parts: u32, work: impl FnOnce() -> R) -> R {
        let before = thread_time();
        let result = work();
        let time = thread_time().saturating_sub(before);
        UNCHARGED.set(UNCHARGED.get() + time - time / parts);
        result
    }

    fn add<R>(&self, work: impl FnOnce() -> R) -> R {
        let (result, time) = CoreClock::time(work);
        if !time.is_zero() {
            self.nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
        }
        result
    }

    /// What has been added since the last call.
    pub fn take(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.swap(0, Relaxed))
    }
}

/// How the parts of one unit run.
#[derive(Clone)]
pub(crate) enum Sharing {
    /// Idle workers may steal them, and add their time to this clock.
    Steal(Arc<CoreClock>),
    /// On the unit's own thread, so that its time is all of the unit's cost.
    Alone,
    /// As `Alone`, noting how long each part of each stage takes.
    Timed(Arc<Mutex<Vec<Vec<Duration>>>>),
}

#[derive(Clone)]
pub(crate) struct Context {
    pub backend: Backend,
    /// Bytes that each worker may hold in lists.
    pub worker_memory: usize,
    pub sharing: Sharing,
    pub stop: Stop,
}

impl Context {
    /// Runs one stage of a unit: `work` on each of `parts`, with the results in order.
    pub fn share<T: Sync, R: Send>(&self, parts: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        match &self.sharing {
            Sharing::Steal(clock) => parts
                .par_iter()
                .with_max_len(1)
                .map(|part| clock.add(|| work(part)))
                .collect(),
            Sharing::Alone => parts.iter().map(work).collect(),
            Sharing::Timed(stages) => {
                let timed = |part| {
                    let started = Instant::now();
                    (work(part), started.elapsed())
                };
                let (results, times) = parts.iter().map(timed).unzip();
                stages.lock().expect("no worker panicked").push(times);
                results
            }
        }
    }

    /// A context with ample memory that never stops.
    #[cfg(test)]
    pub fn for_test(backend: Backend) -> Context {
        Context {
            backend,
            worker_memory: 1 << 28,
            sharing: Sharing::Alone,
            stop: Stop::default(),
        }
    }

    /// The same, on the fastest back end.
    #[cfg(test)]
    pub fn ample() -> Context {
        Context::for_test(Backend::available()[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_several_samples_repeat_is_charged_to_each_in_part() {
        let spin = || {
            let until = thread_time() + Duration::from_millis(100);
            while thread_time() < until {}
        };
        let charged = |parts| CoreClock::time(|| CoreClock::charge_one_in(parts, spin)).1;
        assert!((10..50).contains(&charged(10).as_millis()));
        assert!(charged(1).as_millis() >= 100);
    }
}
