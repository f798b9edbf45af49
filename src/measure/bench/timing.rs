//! Runs the workload once in a slot, against the clock.

use crate::measure::report::Slot;
use crate::measure::workload::Work;
use anyhow::{Result, ensure};
use cpu_time::{ProcessTime, ThreadTime};
use queencount::Error;
use rayon::ThreadPool;
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub work: Work,
}

pub fn start_pool(slot: Slot) -> Result<ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(slot.threads).build()?;
    let ready = pool.broadcast(|_| {
        slot.cpu.is_none_or(|id| core_affinity::set_for_current(core_affinity::CoreId { id }))
    });
    ensure!(
        !ready.contains(&false),
        "this system does not let a thread be pinned to a CPU, which --per-core needs"
    );
    Ok(pool)
}

/// Call it in the slot's pool. `None` if the run was cancelled.
pub fn time(slot: Slot, run: impl FnOnce() -> Result<Work, Error>) -> Result<Option<Sample>, Error> {
    // Other pinned threads may be at work in this process.
    let cpu_clock = || match slot.cpu {
        Some(_) => ThreadTime::now().as_duration(),
        None => ProcessTime::now().as_duration(),
    };
    let (started, cpu_before) = (Instant::now(), cpu_clock());
    let work = match run() {
        Err(Error::Cancelled) => return Ok(None),
        outcome => outcome?,
    };
    let cpu_seconds = cpu_clock().saturating_sub(cpu_before).as_secs_f64();
    // A coarse clock may not have moved, and a time must be positive.
    Ok(Some(Sample { seconds: started.elapsed().as_secs_f64().max(1e-9), cpu_seconds, work }))
}
