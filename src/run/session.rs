//! One call into the library, from start to end. It lends engines their context, and watches the
//! work from a thread of its own: reports progress, keeps the time limit, and saves.

use super::memory;
use super::pace::time_left;
use crate::engine::{Context, Sharing, Stop, Stopped};
use crate::simd::Backend;
use crate::{Board, Engine, Error, Isa};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, atomic::AtomicBool};
use std::time::{Duration, Instant};

/// How often the watcher wakes, at the slowest.
const TICK: Duration = Duration::from_millis(100);

/// How far a run has come. [`Counter`](crate::Counter) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share done, from 0 to 1, work from a checkpoint included.
    pub fraction: f64,
    /// The time since this run, or its second count for
    /// [`Counter::verify`](crate::Counter::verify), began.
    pub elapsed: Duration,
    /// A projection of the time left, once there is a pace to go by.
    pub remaining: Option<Duration>,
}

/// What a run may use, and who hears of its progress. None of it changes a count.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// `None` is the best that the CPU has.
    pub isa: Option<Isa>,
    /// `None` is the current rayon pool.
    pub threads: Option<usize>,
    /// `None` is what is free.
    pub memory: Option<u64>,
    pub time_limit: Option<Duration>,
    pub cancel: Arc<AtomicBool>,
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// What to call, and how often, while the work goes on. If that fails, so does the run.
#[derive(Clone, Copy)]
pub(crate) struct SaveTimer<'a> {
    pub save: &'a (dyn Fn() -> Result<(), Error> + Sync),
    pub interval: Duration,
}

pub(crate) struct Session<'a> {
    settings: &'a Settings,
    pub started: Instant,
    /// From the start.
    pub time_limit: Duration,
    pub backend: Backend,
    pub stop: Stop,
    /// The share of its work that a run must have done before its time is projected.
    least_for_a_projection: f64,
}

impl<'a> Session<'a> {
    /// Starts the clock.
    pub fn new(settings: &'a Settings) -> Result<Session<'a>, Error> {
        let backend = Backend::select(settings.isa)?;
        let stop = Stop::new(settings.cancel.clone());
        let time_limit = settings.time_limit.unwrap_or(Duration::MAX);
        Ok(Session {
            settings,
            started: Instant::now(),
            time_limit,
            backend,
            stop,
            least_for_a_projection: 0.0,
        })
    }

    /// This session, for work whose first `share` is too little to project its time from.
    pub fn projecting_after(&self, share: f64) -> Session<'a> {
        Session {
            stop: self.stop.clone(),
            least_for_a_projection: share,
            ..*self
        }
    }

    /// The engine for a new count. `auto` does not refuse a limit that a leaner engine can keep to.
    pub fn resolve(&self, engine: Engine, board: &Board) -> Result<Engine, Error> {
        engine.resolve_among(board, |engine| self.has_memory_for(engine, board.n()))
    }

    /// Whether the lists of `engine` would fit, as they do if it has none.
    pub fn has_memory_for(&self, engine: Engine, n: usize) -> bool {
        (engine.facts().memory)(n).most == 0 || self.context(engine, n).is_ok()
    }

    /// What `engine` gets for a board of size `n` on the current pool, if there is memory enough.
    pub fn context(&self, engine: Engine, n: usize) -> Result<Context, Error> {
        let needs = (engine.facts().memory)(n);
        let worker_memory =
            memory::per_worker(self.settings.memory, needs, n, rayon::current_num_threads())?;
        Ok(Context {
            worker_memory,
            ..self.context_without_lists()
        })
    }

    pub fn context_without_lists(&self) -> Context {
        let sharing = Sharing::Steal(Default::default());
        Context {
            backend: self.backend,
            worker_memory: 0,
            sharing,
            stop: self.stop.clone(),
        }
    }

    /// Runs `work`, reporting `fraction` of it done, and saving now and then.
    pub fn watch<R>(
        &self,
        fraction: impl Fn() -> f64 + Sync,
        saving: Option<SaveTimer>,
        work: impl FnOnce() -> Result<R, Stopped>,
    ) -> Result<R, Error> {
        let why_stopped = |Stopped| self.stop.reason();
        if self.settings.progress.is_none() && saving.is_none() && self.time_limit == Duration::MAX
        {
            return work().map_err(why_stopped);
        }
        self.halt_if_late();
        let started = Instant::now();
        let before = fraction();
        let watch = |ended: std::sync::mpsc::Receiver<bool>| {
            let _halt_on_panic = HaltOnPanic(&self.stop);
            let mut last_save = started;
            let SaveTimer { save, interval } = saving.unwrap_or(SaveTimer {
                save: &|| Ok(()),
                interval: Duration::MAX,
            });
            loop {
                let until_due = interval
                    .saturating_sub(last_save.elapsed())
                    .min(self.halt_if_late());
                let ending = ended.recv_timeout(if self.stop.check().is_ok() {
                    until_due.min(TICK)
                } else {
                    TICK
                });
                if ending == Err(RecvTimeoutError::Timeout) && last_save.elapsed() >= interval {
                    save().inspect_err(|_| self.stop.halt())?;
                    last_save = Instant::now();
                }
                self.report(
                    before,
                    if ending == Ok(true) { 1.0 } else { fraction() },
                    started.elapsed(),
                );
                if ending != Err(RecvTimeoutError::Timeout) {
                    return Ok(());
                }
            }
        };
        std::thread::scope(|scope| {
            // Made in here so that a panic in `work` drops the sender, and ends the watcher.
            let (end, ended) = channel();
            let watching = std::thread::Builder::new().spawn_scoped(scope, || watch(ended));
            let watching = watching.map_err(|error| Error::Threads(error.to_string()))?;
            let outcome = work();
            // A watcher that failed has gone already, and says why below.
            let _ = end.send(outcome.is_ok());
            watching
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            outcome.map_err(why_stopped)
        })
    }

    /// Of work that has gone from the share `before` to `fraction`.
    pub fn report(&self, before: f64, fraction: f64, elapsed: Duration) {
        if let Some(report) = &self.settings.progress {
            let has_a_pace = fraction == 1.0 || fraction - before >= self.least_for_a_projection;
            let remaining = time_left(before, fraction, elapsed).filter(|_| has_a_pace);
            report(Progress {
                fraction,
                elapsed,
                remaining,
            });
        }
    }

    /// Returns the time that is left.
    pub fn halt_if_late(&self) -> Duration {
        let left = self.time_limit.saturating_sub(self.started.elapsed());
        if left.is_zero() {
            self.stop.halt();
        }
        left
    }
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
