//! What is stored of a count, and what that proves: checkpoints, campaigns, audits and the verdict.
//!
//! Each module imports only from those before it. `formats` has the files; `campaign` reads folders of them,
//! and gives the one [`Verdict`] by which every total is shown; `saving` has the sinks that a count saves to;
//! `audit` recounts what is saved; and `sizing` and `publish` come before and after a long count.

mod audit;
mod campaign;
mod formats;
#[cfg(test)]
mod pinned_plans;
mod publish;
mod saving;
mod sizing;

pub use audit::{Audit, Auditor, PieceProgress};
pub use campaign::{Campaign, Coverage, SavedShard, Verdict, shard_ranges};
pub use formats::{Contribution, Origin, is_file_of_a_count, runs};
pub use saving::{Autosave, AutosaveEvent};
pub use sizing::Sizing;
