//! The counting engines. Each turns a board into a [`Plan`]: independent units, known by index,
//! whose counts add up to the answer. Engines know nothing of thread counts, files or terminals.
//!
//! An engine is a folder or file that states its [`Facts`], with a name in `names.rs` and an entry
//! in `list.rs`.

mod backtrack;
mod clock;
mod context;
mod facts;
mod halves;
mod kernel;
mod list;
mod parity;
mod plan;
pub(crate) mod reference;
pub(crate) mod rotations;
pub(crate) mod sparse;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(test)]
mod work_counters;

pub use clock::thread_time;
pub(crate) use context::{Abandoned, Context, CoreClock, Sharing, Stop, Stopped};
pub(crate) use facts::{Facts, MIB, MemoryNeeds};
#[cfg(test)]
pub(crate) use parity::flips;
pub(crate) use plan::{Balance, Description, Plan, SLICES, SecondAlgorithm, SubtreeSums, Tally};
