//! Runs a plan on a rayon pool: progress, cancelling, shards, checkpoints and estimates, written
//! once for every engine.

mod audit;
mod campaign;
mod checkpoint;
mod counter;
mod estimate;
mod ledger;
mod memory;
mod piece_times;
mod pool;
mod self_test;
mod session;
mod shard;
mod subtrees;

pub use audit::Audit;
pub use campaign::Campaign;
pub use counter::{Count, Counter};
pub use estimate::{Estimate, Interval, Sampling};
pub use piece_times::{PieceTimes, UnitTimes};
pub use pool::{MAX_THREADS, available_threads};
pub use self_test::{SelfCheck, self_test};
pub use session::Progress;
pub use shard::Shard;
pub use subtrees::Subtree;
