//! Carries out a job on a rayon pool: shards, progress, cancelling and estimates, written once for
//! every engine.
//!
//! A *job* says what is counted, and *settings* with what. A *session* gives the *scheduler* an
//! agenda of the job's units, and watches it. Finished work goes to a *sink*: nothing here knows of
//! a file.

mod counter;
mod counting;
mod cpus;
pub(crate) mod estimate;
pub(crate) mod job;
pub(crate) mod ledger;
pub(crate) mod memory;
pub(crate) mod order;
pub(crate) mod pace;
pub(crate) mod pool;
mod results;
mod rounds;
pub(crate) mod scheduler;
mod self_test;
pub(crate) mod session;
pub(crate) mod shard;
mod shard_list;
pub(crate) mod sink;
mod subtrees;
pub(crate) mod sums;
pub(crate) mod symmetry;
mod unit_times;

pub use crate::engine::thread_time;
pub use counter::Counter;
pub use cpus::{allowed_cpus, cpu_model, pin_thread};
pub use estimate::{Estimate, Interval, Sampling};
pub use memory::available_memory;
pub use pool::{MAX_THREADS, available_threads, threads_worth_starting};
pub use results::{Count, Start};
pub use self_test::{SelfCheck, self_test};
pub use session::Progress;
pub use shard::Shard;
pub use shard_list::ShardList;
pub use subtrees::Subtree;
pub use sums::BalanceCheck;
pub use symmetry::Symmetry;
pub use unit_times::{CountTimes, UnitTimes};
