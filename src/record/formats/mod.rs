//! The three kinds of file that a count leaves, and what they have in common. `docs/formats.md`
//! describes them.

pub(super) mod audit_log;
pub(super) mod checkpoint;
mod draft;
mod fields;
mod file;
mod history;
mod identity;
mod lock;
mod origin;
pub(super) mod refutation;
mod sums;

pub(super) use draft::{Draft, is_draft};
use fields::{Fields, Wrong, list};
pub use file::is_file_of_a_count;
pub(super) use file::{
    entries, has_extension, hidden_entries, refuse_special_file, sync_folder, unique_name,
};
pub use history::Contribution;
pub(super) use history::History;
pub(super) use identity::Identity;
pub(super) use lock::{Lock, Pace};
pub use origin::Origin;

pub(super) use fields::Format;
pub use fields::runs;
use file::{load, save};

/// The subfolder with the count that verifies its parent's. It is hidden, so as not to be taken for
/// a part of that.
pub(super) const SECOND_COUNT: &str = ".verify";

/// How the names of a shard's files begin.
pub(super) fn file_stem(shard: crate::Shard) -> String {
    format!("shard-{}-of-{}", shard.index(), shard.count())
}
