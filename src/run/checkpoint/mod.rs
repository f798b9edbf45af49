//! The saved state of one shard. `docs/formats.md` describes the file.

mod format;
mod history;
mod locks;
mod neighbours;
mod problem;
mod store;

pub(super) use format::{FORMAT, load};
pub use history::Contribution;
pub(super) use history::History;
pub(super) use neighbours::{file_stem, holds_a_count};
pub(super) use problem::{Problem, Request};
pub(super) use store::Store;

use super::ledger::Ledger;
use crate::Shard;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Checkpoint {
    pub problem: Problem,
    pub shard: Shard,
    pub history: History,
    pub ledger: Ledger,
}
