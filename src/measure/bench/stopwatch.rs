//! The time that a soak has run for, which leaves out any pause, such as that between Ctrl-Z and
//! `fg`.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A stopwatch is looked at more often than this, unless the process is paused or starved.
const LONG_GAP: Duration = Duration::from_millis(100);
/// After a pause, the signal that tells of it may reach another thread a moment later.
const SIGNAL_DELAY: Duration = Duration::from_millis(5);

pub(super) struct Stopwatch<'a> {
    started: Instant,
    /// See [`Bench::continuations`](super::Bench::continuations).
    continuations: &'a AtomicU64,
    last_look: Mutex<Look>,
}

struct Look {
    at: Instant,
    continuations: u64,
    paused: Duration,
}

#[derive(Clone, Copy)]
pub(super) struct Times {
    pub running: Duration,
    pub paused: Duration,
}

impl Stopwatch<'_> {
    pub fn start(continuations: &AtomicU64) -> Stopwatch<'_> {
        let started = Instant::now();
        let look = Look {
            at: started,
            continuations: continuations.load(SeqCst),
            paused: Duration::ZERO,
        };
        Stopwatch {
            started,
            continuations,
            last_look: Mutex::new(look),
        }
    }

    /// A pause is taken to be the gap between two looks, so someone must look every few hundredths
    /// of a second.
    pub fn look(&self) -> Times {
        let mut last = self
            .last_look
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if last.at.elapsed() > LONG_GAP {
            std::thread::sleep(SIGNAL_DELAY);
        }
        let continuations = self.continuations.load(SeqCst);
        let now = Instant::now();
        let gap = if continuations == last.continuations {
            Duration::ZERO
        } else {
            now - last.at
        };
        *last = Look {
            at: now,
            continuations,
            paused: last.paused + gap,
        };
        Times {
            running: now - self.started - last.paused,
            paused: last.paused,
        }
    }
}
