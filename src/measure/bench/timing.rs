//! Runs the workload once in a slot, against the clock.

use crate::measure::report::Slot;
use crate::measure::workload::Work;
use anyhow::{Result, ensure};
use queencount::Error;
use queencount::run::{pin_thread, thread_time};
use rayon::ThreadPool;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub work: Work,
}

pub fn start_pool(slot: Slot) -> Result<ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(slot.threads)
        .build()?;
    let is_ready = !pool
        .broadcast(|_| slot.cpu.is_none_or(pin_thread))
        .contains(&false);
    ensure!(
        is_ready,
        "this system does not let a thread be pinned to a CPU, which --per-core needs"
    );
    Ok(pool)
}

/// The time for each of a run's `copies`. Call it in the slot's pool. `None` if the run was
/// cancelled.
pub fn time(
    copies: usize,
    run: impl FnOnce() -> Result<Work, Error>,
) -> Result<Option<Timing>, Error> {
    // Of this pool alone, as others may be at work in this process.
    let cpu_clock = || {
        rayon::broadcast(|_| thread_time())
            .into_iter()
            .sum::<Duration>()
    };
    let cpu_before = cpu_clock();
    let started = Instant::now();
    let work = match run() {
        Err(Error::Cancelled) => return Ok(None),
        outcome => outcome?,
    };
    // A coarse clock may not have moved, and a time must be positive.
    let seconds = started.elapsed().as_secs_f64().max(1e-9) / copies as f64;
    let cpu_seconds = cpu_clock().saturating_sub(cpu_before).as_secs_f64() / copies as f64;
    Ok(Some(Timing {
        seconds,
        cpu_seconds,
        work,
    }))
}
