//! Watches work from a thread of its own: reports progress, keeps the time limit, and saves.

use super::{Counter, memory};
use crate::engine::{Context, Sharing, Stop, Stopped};
use crate::simd::Backend;
use crate::{Engine, Error};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// How often the watcher wakes, at the slowest.
const TICK: Duration = Duration::from_millis(100);

/// How far a run has come. See [`Counter::progress`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share done, from 0 to 1, work from a checkpoint included.
    pub fraction: f64,
    /// The time since this run, or its second count for [`Counter::verify`], began.
    pub elapsed: Duration,
    /// A projection of the time left, once there is a pace to go by.
    pub remaining: Option<Duration>,
}

/// Keeps a panic in the progress callback from leaving a long count running, never to be saved.
struct HaltOnPanic<'a>(&'a Stop);

impl Drop for HaltOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.halt();
        }
    }
}

/// One call on a [`Counter`], inside its pool.
pub(super) struct Session<'a> {
    settings: &'a Counter,
    pub context: Context,
    pub deadline: Option<Instant>,
}

impl<'a> Session<'a> {
    pub fn new(
        settings: &'a Counter,
        started: Instant,
        engine: Engine,
        n: usize,
    ) -> Result<Session<'a>, Error> {
        let context = Context {
            backend: Backend::select(settings.isa)?,
            worker_memory: memory::per_worker(settings.memory, engine, n, rayon::current_num_threads())?,
            sharing: Sharing::Steal,
            stop: Stop::new(settings.cancel.clone()),
        };
        let deadline = settings.time_limit.and_then(|limit| started.checked_add(limit));
        Ok(Session { settings, context, deadline })
    }

    /// Runs `work`, reporting `fraction` of it done.
    pub fn watch<R>(
        &self,
        fraction: impl Fn() -> f64 + Sync,
        work: impl FnOnce() -> Result<R, Stopped>,
    ) -> Result<R, Error> {
        self.watch_and_save(fraction, None::<fn() -> _>, work)
    }

    /// As [`Session::watch`], calling `save` at the checkpoint interval. If that fails, so does the run.
    pub fn watch_and_save<R>(
        &self,
        fraction: impl Fn() -> f64 + Sync,
        save: Option<impl Fn() -> Result<(), Error> + Sync>,
        work: impl FnOnce() -> Result<R, Stopped>,
    ) -> Result<R, Error> {
        let (stop, report) = (&self.context.stop, self.settings.progress.as_deref());
        let why_stopped = |Stopped| if stop.is_cancelled() { Error::Cancelled } else { Error::TimeLimit };
        if report.is_none() && save.is_none() && self.deadline.is_none() {
            return work().map_err(why_stopped);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            stop.halt();
        }
        let (started, fraction_before) = (Instant::now(), fraction());
        let interval = self.settings.checkpoint_interval;
        let (running, ended) = channel::<()>();
        let (fraction, save) = (&fraction, &save);
        let watcher = move || {
            let _halt_on_panic = HaltOnPanic(stop);
            let mut saved = started;
            loop {
                let now = Instant::now();
                let to_deadline =
                    self.deadline.map_or(TICK, |deadline| deadline.saturating_duration_since(now));
                let to_save = if save.is_some() { interval.saturating_sub(now - saved) } else { TICK };
                if ended.recv_timeout(TICK.min(to_deadline).min(to_save)) != Err(RecvTimeoutError::Timeout) {
                    return Ok(());
                }
                if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    stop.halt();
                    return Ok(());
                }
                if let Some(save) = save.as_ref().filter(|_| saved.elapsed() >= interval) {
                    save().inspect_err(|_| stop.halt())?;
                    saved = Instant::now();
                }
                if let Some(report) = report {
                    let (fraction, elapsed) = (fraction(), started.elapsed());
                    let remaining = elapsed.as_secs_f64() * (1.0 - fraction) / (fraction - fraction_before);
                    report(Progress {
                        fraction,
                        elapsed,
                        remaining: Duration::try_from_secs_f64(remaining).ok(),
                    });
                }
            }
        };
        std::thread::scope(|scope| {
            let watcher = std::thread::Builder::new().spawn_scoped(scope, watcher);
            let watcher = watcher.map_err(|error| Error::Threads(error.to_string()))?;
            // Moved in here so that a panic in `work` drops it too, and ends the watcher.
            let running = running;
            let outcome = work();
            drop(running);
            let watched: Result<(), Error> =
                watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            watched.and(outcome.map_err(why_stopped))
        })
    }
}
