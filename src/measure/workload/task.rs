//! One run of a workload: how large it is, and what it should find.

use super::{Workload, scalar};
use queencount::{Counter, Engine, Error, Isa, Shard, published_count};
use std::sync::{Arc, atomic::AtomicBool};
use std::time::Duration;

/// From so many busy threads, the default size grows by so much. Below the first it stays, so that the
/// results of all ordinary machines can be compared.
const GROWTH: [(usize, usize); 2] = [(512, 3), (100, 2)];

/// From this length, a soak of the default engine counts a part of the first unknown board.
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
    /// The usual size, if there are too many threads for it.
    pub grown_from: Option<usize>,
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
    pub fn new(Wishes { workload, n, isa, soak, threads, memory }: Wishes) -> Result<Task, Error> {
        let tries_a_long_count = workload == Workload::Default && soak.is_some();
        let (usual, growth) = (workload.default_n(), GROWTH.iter().find(|(from, _)| threads >= *from));
        let (n, grown_from) = match (n, growth) {
            (Some(n), _) => (n, None),
            (None, _) if tries_a_long_count && soak >= Some(LONG_SOAK) => (LONG_COUNT_N, None),
            (None, Some((_, steps))) => (usual + steps, Some(usual)),
            (None, None) => (usual, None),
        };
        if published_count(n).is_none() && !tries_a_long_count {
            return Err(Error::Invalid(format!(
                "there is no published count of n = {n} to check against; only --workload default with --duration takes it"
            )));
        }
        let shard = if tries_a_long_count { short_shard(n, threads)? } else { Shard::WHOLE };
        Ok(Task { workload, n, grown_from, isa, shard, memory })
    }

    /// `None` for a shard, whose runs can only be checked against each other.
    pub fn published_count(&self) -> Option<u128> {
        published_count(self.n).filter(|_| self.shard == Shard::WHOLE)
    }

    /// Runs on the current pool.
    pub fn run(&self, cancel: &Arc<AtomicBool>) -> Result<Work, Error> {
        let mut counter = Counter::new(self.n).isa(self.isa).shard(self.shard).cancel_flag(cancel.clone());
        match self.workload {
            Workload::Simd => {
                let count = counter.engine(Engine::Backtrack).run()?;
                Ok(Work { solutions: count.solutions, placements: count.placements, engine: None })
            }
            Workload::Scalar => {
                let tally = scalar::count(self.n, cancel).ok_or(Error::Cancelled)?;
                Ok(Work { solutions: tally.solutions, placements: tally.placements, engine: None })
            }
            Workload::Default => {
                if let Some(bytes) = self.memory {
                    counter = counter.memory(bytes);
                }
                let count = counter.run()?;
                let engine = Some((count.engine, count.plan));
                Ok(Work { solutions: count.solutions, placements: count.placements, engine })
            }
        }
    }
}

/// A part of the count that keeps `threads` busy for about ten seconds.
fn short_shard(n: usize, threads: usize) -> Result<Shard, Error> {
    let shards = COST_OF_A_STEP.powi(n.saturating_sub(LARGEST_WHOLE_N) as i32) / threads as f64;
    Shard::new(1, (shards.round() as u32).clamp(1, Shard::MAX_COUNT))
}

#[cfg(test)]
impl Wishes {
    pub fn usual(workload: Workload) -> Wishes {
        Wishes { workload, n: None, isa: Isa::best(), soak: None, threads: 1, memory: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_default_size_grows_and_only_for_very_many_threads() {
        let size = |n, threads| {
            let task = Task::new(Wishes { n, threads, ..Wishes::usual(Workload::Simd) }).unwrap();
            (task.n, task.grown_from)
        };
        assert_eq!([size(None, 96), size(Some(15), 256)], [(17, None), (15, None)]);
        assert_eq!([size(None, 256), size(None, 768)], [(19, Some(17)), (20, Some(17))]);
    }

    #[test]
    fn a_long_soak_of_the_default_engine_is_a_part_of_a_long_count() {
        let soak = |workload, n, seconds| {
            Task::new(Wishes { n, soak: Some(Duration::from_secs(seconds)), ..Wishes::usual(workload) })
        };
        let long = soak(Workload::Default, None, 600).unwrap();
        assert!(long.n == 28 && long.shard.count() > 100_000 && long.published_count().is_none());
        assert_eq!(soak(Workload::Default, None, 5).unwrap().published_count(), Some(666_090_624));
        assert_eq!(soak(Workload::Default, Some(24), 5).unwrap().published_count(), None);
        assert_eq!(soak(Workload::Simd, None, 600).unwrap().n, 17);
        assert!(soak(Workload::Simd, Some(28), 600).is_err());
    }

    #[test]
    fn every_workload_can_be_cancelled() {
        for workload in [Workload::Simd, Workload::Scalar, Workload::Default] {
            let task = Task::new(Wishes { n: Some(24), ..Wishes::usual(workload) }).unwrap();
            assert!(matches!(task.run(&Arc::new(true.into())), Err(Error::Cancelled)));
        }
    }
}
