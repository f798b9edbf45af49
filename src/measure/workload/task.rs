//! One run of a workload: how large it is, and what it should find.

use super::{Workload, scalar};
use queencount::{Counter, Engine, Error, Isa, Shard, published_count};
use rayon::prelude::*;
use std::sync::{Arc, atomic::AtomicBool};
use std::time::Duration;

/// A run of the usual size has a count for every so many busy threads, all at once. So each thread
/// has as much to do on any machine, and a run on hundreds is still long enough to time.
const THREADS_FOR_A_COUNT: usize = 4;

/// From this length, a soak of the default engine counts a part of the first board with no
/// published count.
const LONG_SOAK: Duration = Duration::from_secs(60);
const LONG_COUNT_N: usize = 28;
/// The largest board that one core counts in about ten seconds, and the cost of each step past it.
const LARGEST_WHOLE_N: usize = 20;
const COST_OF_A_STEP: f64 = 5.6;

/// What the user asked for.
#[derive(Clone, Copy)]
pub struct Wishes {
    pub workload: Workload,
    pub n: Option<usize>,
    pub isa: Isa,
    pub soak: Option<Duration>,
    /// The most threads that will work on one run at once.
    pub threads: usize,
    /// The most memory that one run may take.
    pub memory: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub workload: Workload,
    pub n: usize,
    pub isa: Isa,
    pub shard: Shard,
    memory: Option<u64>,
}

/// What one run found, the queens that it placed on the way, and with which engine and plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    pub solutions: u128,
    pub placements: u64,
    pub engine: Option<(Engine, u32)>,
}

impl Task {
    pub fn new(
        Wishes {
            workload,
            n,
            isa,
            soak,
            threads,
            memory,
        }: Wishes,
    ) -> Result<Task, Error> {
        let tries_a_long_count = workload == Workload::Default && soak.is_some();
        let is_long_soak = tries_a_long_count && soak >= Some(LONG_SOAK);
        let n = n.unwrap_or(if is_long_soak {
            LONG_COUNT_N
        } else {
            workload.default_n()
        });
        if published_count(n).is_none() && !tries_a_long_count {
            let fault = format!("there is no published count of n = {n} to check against");
            return Err(Error::Invalid(
                fault + "; only --workload default with --duration takes it",
            ));
        }
        let shard = if tries_a_long_count {
            short_shard(n, threads)?
        } else {
            Shard::WHOLE
        };
        Ok(Task {
            workload,
            n,
            isa,
            shard,
            memory,
        })
    }

    /// `None` for a shard, whose runs can only be checked against each other.
    pub fn published_count(&self) -> Option<u128> {
        published_count(self.n).filter(|_| self.shard == Shard::WHOLE)
    }

    pub fn on(self, isa: Option<Isa>) -> Task {
        Task {
            isa: isa.unwrap_or(self.isa),
            ..self
        }
    }

    /// How many counts a run has.
    pub fn copies(&self, busy_threads: usize) -> usize {
        if self.n == self.workload.default_n() {
            busy_threads.div_ceil(THREADS_FOR_A_COUNT)
        } else {
            1
        }
    }

    /// Runs on the current pool, and returns the work of one count: a wrong one, if there was any.
    pub fn run_copies(&self, copies: usize, cancel: &Arc<AtomicBool>) -> Result<Work, Error> {
        let all: Vec<_> = (0..copies)
            .into_par_iter()
            .map(|_| self.run(cancel))
            .collect::<Result<_, _>>()?;
        Ok(*all
            .iter()
            .find(|work| Some(work.solutions) != self.published_count())
            .unwrap_or(&all[0]))
    }

    pub fn run(&self, cancel: &Arc<AtomicBool>) -> Result<Work, Error> {
        let mut counter = Counter::new(self.n)
            .isa(self.isa)
            .shard(self.shard)
            .cancel_flag(cancel.clone());
        if self.workload == Workload::Scalar {
            let scalar::Sums {
                solutions,
                placements,
            } = scalar::count(self.n, cancel).ok_or(Error::Cancelled)?;
            return Ok(Work {
                solutions,
                placements,
                engine: None,
            });
        }
        let is_default = self.workload == Workload::Default;
        if let Some(bytes) = self.memory.filter(|_| is_default) {
            counter = counter.memory(bytes);
        }
        let count = counter
            .engine(if is_default {
                Engine::Auto
            } else {
                Engine::Backtrack
            })
            .run()?;
        let engine = is_default.then_some((count.engine, count.plan));
        Ok(Work {
            solutions: count.solutions,
            placements: count.placements,
            engine,
        })
    }
}

/// A part of the count that keeps `threads` busy for about ten seconds, or else one unit. It is the
/// second, as the first begins with the least of all units.
fn short_shard(n: usize, threads: usize) -> Result<Shard, Error> {
    let shards = COST_OF_A_STEP.powi(n.saturating_sub(LARGEST_WHOLE_N) as i32) / threads as f64;
    let most = Counter::new(n).units()?.clamp(1, Shard::MAX_COUNT.into());
    let shards = (shards.round() as u32).clamp(1, most as u32);
    Shard::new(shards.min(2), shards)
}

#[cfg(test)]
impl Wishes {
    pub fn usual(workload: Workload) -> Wishes {
        Wishes {
            workload,
            n: None,
            isa: Isa::best(),
            soak: None,
            threads: 1,
            memory: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_size_is_the_same_on_any_machine_and_so_is_a_threads_work() {
        let task = |n, threads| {
            Task::new(Wishes {
                n,
                threads,
                ..Wishes::usual(Workload::Simd)
            })
            .unwrap()
        };
        let size = |n, threads| (task(n, threads).n, task(n, threads).copies(threads));
        assert_eq!(
            [size(None, 4), size(None, 512), size(Some(19), 512)],
            [(17, 1), (17, 128), (19, 1)]
        );
        assert_eq!(
            task(Some(9), 2)
                .run_copies(128, &Arc::default())
                .unwrap()
                .solutions,
            352
        );
    }

    #[test]
    fn a_long_soak_of_the_default_engine_is_a_part_of_a_long_count() {
        let soak = |workload, n, seconds| {
            Task::new(Wishes {
                n,
                soak: Some(Duration::from_secs(seconds)),
                ..Wishes::usual(workload)
            })
        };
        let long = soak(Workload::Default, None, 600).unwrap();
        assert!(long.n == 28 && long.published_count().is_none());
        assert_eq!(
            (long.shard.index(), long.shard.count().into()),
            (2, Counter::new(28).units().unwrap())
        );
        assert_eq!(
            soak(Workload::Default, None, 5).unwrap().published_count(),
            Some(666_090_624)
        );
        assert_eq!(
            soak(Workload::Default, Some(24), 5)
                .unwrap()
                .published_count(),
            None
        );
        assert_eq!(soak(Workload::Simd, None, 600).unwrap().n, 17);
        assert!(soak(Workload::Simd, Some(28), 600).is_err());
    }

    #[test]
    fn every_workload_can_be_cancelled() {
        for workload in [Workload::Simd, Workload::Scalar, Workload::Default] {
            let task = Task::new(Wishes {
                n: Some(24),
                ..Wishes::usual(workload)
            })
            .unwrap();
            assert!(matches!(
                task.run(&Arc::new(true.into())),
                Err(Error::Cancelled)
            ));
        }
    }
}
