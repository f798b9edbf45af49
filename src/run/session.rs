//! One call into the library, from start to end. It lends engines their context, and watches the
//! work from a thread of its own: reports progress, keeps the time limit, and saves.

use super::memory;
use super::settings::Settings;
use crate::engine::{Context, Sharing, Stop, Stopped};
use crate::simd::Backend;
use crate::{Board, Engine, Error};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// How often the watcher wakes, at the slowest.
const TICK: Duration = Duration::from_millis(100);

/// How far a run has come. [`Counter`](crate::Counter) has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share done, from 0 to 1, work from a checkpoint included.
    pub fraction: f64,
    /// The time since this run, or its second count for [`Counter::verify`](crate::Counter::verify), began.
    pub elapsed: Duration,
    /// A projection of the time left, once there is a pace to go by.
    pub remaining: Option<Duration>,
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
    deadline: Option<Instant>,
    pub backend: Backend,
    pub stop: Stop,
}

impl<'a> Session<'a> {
    /// Starts the clock.
    pub fn new(settings: &'a Settings) -> Result<Session<'a>, Error> {
        let mut session = Session {
            settings,
            started: Instant::now(),
            deadline: None,
            backend: Backend::select(settings.isa)?,
            stop: Stop::new(settings.cancel.clone()),
        };
        if let Some(limit) = settings.time_limit {
            session.limit_time(limit);
        }
        Ok(session)
    }

    /// Stops the work `limit` after the start, unless it has an earlier deadline.
    pub fn limit_time(&mut self, limit: Duration) {
        // A time too far off to represent is no limit.
        if let Some(deadline) = self.started.checked_add(limit) {
            self.deadline = Some(self.deadline.unwrap_or(deadline).min(deadline));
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
        let worker_memory = memory::per_worker(self.settings.memory, needs, n, rayon::current_num_threads())?;
        Ok(Context { worker_memory, ..self.context_without_lists() })
    }

    pub fn context_without_lists(&self) -> Context {
        Context {
            backend: self.backend,
            worker_memory: 0,
            sharing: Sharing::Steal(Default::default()),
            stop: self.stop.clone(),
        }
    }

    /// Runs `work`, reporting `fraction` of it done.
    pub fn watch<R>(
        &self,
        fraction: impl Fn() -> f64 + Sync,
        work: impl FnOnce() -> Result<R, Stopped>,
    ) -> Result<R, Error> {
        self.watch_and_save(fraction, None, work)
    }

    /// As [`Session::watch`], saving now and then.
    pub fn watch_and_save<R>(
        &self,
        fraction: impl Fn() -> f64 + Sync,
        saving: Option<SaveTimer>,
        work: impl FnOnce() -> Result<R, Stopped>,
    ) -> Result<R, Error> {
        let why_stopped = |Stopped| self.stop.reason();
        let needs_watching = self.settings.progress.is_some() || saving.is_some() || self.deadline.is_some();
        if !needs_watching {
            return work().map_err(why_stopped);
        }
        self.halt_if_late();
        let (started, fraction_before) = (Instant::now(), fraction());
        let watcher = Watcher { session: self, fraction: &fraction, saving, started, fraction_before };
        std::thread::scope(|scope| {
            // Made in here so that a panic in `work` drops the sender, and ends the watcher.
            let (end, ended) = channel();
            let watching = std::thread::Builder::new().spawn_scoped(scope, move || watcher.run(&ended));
            let watching = watching.map_err(|error| Error::Threads(error.to_string()))?;
            let outcome = work();
            // A watcher that failed has gone already, and says why below.
            let _ = end.send(if outcome.is_ok() { Ending::Finished } else { Ending::Stopped });
            watching.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            outcome.map_err(why_stopped)
        })
    }

    /// For work that there was no need to watch to its end.
    pub fn report_the_end(&self) {
        if let Some(report) = &self.settings.progress {
            report(Progress {
                fraction: 1.0,
                elapsed: self.started.elapsed(),
                remaining: Some(Duration::ZERO),
            });
        }
    }

    fn halt_if_late(&self) {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.stop.halt();
        }
    }
}

enum Ending {
    Finished,
    Stopped,
}

struct Watcher<'a> {
    session: &'a Session<'a>,
    fraction: &'a (dyn Fn() -> f64 + Sync),
    saving: Option<SaveTimer<'a>>,
    started: Instant,
    fraction_before: f64,
}

impl Watcher<'_> {
    fn run(self, ended: &Receiver<Ending>) -> Result<(), Error> {
        let stop = &self.session.stop;
        let _halt_on_panic = HaltOnPanic(stop);
        let mut last_save = self.started;
        loop {
            match ended.recv_timeout(self.nap(last_save)) {
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Ok(ending) => {
                    self.report(match ending {
                        Ending::Finished => 1.0,
                        Ending::Stopped => (self.fraction)(),
                    });
                    return Ok(());
                }
            }
            self.session.halt_if_late();
            if let Some(SaveTimer { save, interval }) = self.saving
                && last_save.elapsed() >= interval
            {
                save().inspect_err(|_| stop.halt())?;
                last_save = Instant::now();
            }
            self.report((self.fraction)());
        }
    }

    /// The time until there is something to do.
    fn nap(&self, last_save: Instant) -> Duration {
        let mut nap = TICK;
        if self.session.stop.check().is_err() {
            return nap;
        }
        if let Some(deadline) = self.session.deadline {
            nap = nap.min(deadline.saturating_duration_since(Instant::now()));
        }
        if let Some(saving) = self.saving {
            nap = nap.min(saving.interval.saturating_sub(last_save.elapsed()));
        }
        nap
    }

    fn report(&self, fraction: f64) {
        if let Some(report) = &self.session.settings.progress {
            let elapsed = self.started.elapsed();
            report(Progress {
                fraction,
                elapsed,
                remaining: time_left(self.fraction_before, fraction, elapsed),
            });
        }
    }
}

/// A projection, for work that went from `before` to `now` in `elapsed`.
pub(crate) fn time_left(before: f64, now: f64, elapsed: Duration) -> Option<Duration> {
    if now == 1.0 {
        return Some(Duration::ZERO);
    }
    Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - now) / (now - before)).ok()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_goes_by_this_runs_own_pace() {
        let seconds = Duration::from_secs;
        assert_eq!(time_left(0.125, 0.25, seconds(10)), Some(seconds(60)));
        assert_eq!(time_left(0.5, 0.5, seconds(10)), None);
        assert_eq!(time_left(1.0, 1.0, seconds(10)), Some(Duration::ZERO));
    }
}
