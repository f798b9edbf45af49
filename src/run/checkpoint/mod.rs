//! The saved state of one shard. `docs/long-runs.md` describes the file.

mod file;
mod format;
mod locks;
mod problem;
mod store;

pub(super) use file::{EXTENSION, has_extension, load};
pub(super) use problem::{Problem, Request};
pub(super) use store::{Store, holds_a_count};

use super::ledger::Ledger;
use crate::Shard;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Checkpoint {
    pub problem: Problem,
    pub shard: Shard,
    /// The instruction sets that have counted here. Names, as a later release may know more.
    pub isas: Vec<String>,
    pub ledger: Ledger,
}
