//! What is stored of a count, and what that proves: checkpoints, campaigns, audits and the verdict.
//!
//! Each module imports only from those before it. `formats` has the files; `campaign` reads folders
//! of them, and gives the one [`Verdict`] by which every total is shown; `saving` has the sinks
//! that a count saves to; `audit` recounts what is saved; `sizing` comes before a long count, and
//! `example` and `publish` after it.

mod audit;
mod campaign;
mod example;
mod formats;
#[cfg(test)]
mod pinned_plans;
mod publish;
mod saving;
mod sizing;

pub use audit::{Aim, Audit, Auditor, PieceProgress};
pub use campaign::{
    Campaign, Coverage, Fault, Outcome, SavedShard, Suspect, Verdict, shard_ranges,
};
pub use example::ExamplePiece;
pub use formats::{Contribution, Origin, is_file_of_a_count, runs};
pub use publish::HostNumbers;
pub use saving::{Autosave, AutosaveEvent};
pub use sizing::Sizing;
