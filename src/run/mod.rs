//! Runs a job on a rayon pool: progress, cancelling, shards, checkpoints and estimates, written
//! once for every engine.
//!
//! A [`job::Job`] says what is counted, and [`settings::Settings`] with what. A
//! [`session::Session`] gives the [`scheduler`] an agenda of the job's units, and watches it.

mod audit;
mod campaign;
mod checkpoint;
mod counter;
mod counting;
mod estimate;
mod job;
mod ledger;
mod memory;
mod order;
mod piece_times;
#[cfg(test)]
mod pinned_plans;
mod pool;
mod scheduler;
mod self_test;
mod session;
mod settings;
mod shard;
mod sizing;
mod stored;
mod subtrees;
mod symmetry;

pub use audit::{Audit, Auditor, Coverage, PieceProgress};
pub use campaign::{Campaign, SavedShard};
pub use checkpoint::Contribution;
pub use counter::{Count, Counter};
pub use estimate::{Estimate, Interval, Sampling};
pub use memory::available_memory;
pub use piece_times::{PieceTimes, UnitTimes};
pub use pool::{MAX_THREADS, available_threads, threads_worth_starting};
pub use self_test::{SelfCheck, self_test};
pub use session::Progress;
pub use shard::Shard;
pub use sizing::Sizing;
pub use stored::{Origin, is_file_of_a_count};
pub use subtrees::Subtree;
pub use symmetry::Symmetry;
