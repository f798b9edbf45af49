//! What checkpoints and audit records have in common. `docs/formats.md` describes both.

mod fields;
mod file;
mod origin;

pub(super) use fields::{Fields, Format, Wrong, list};
pub use file::is_file_of_a_count;
pub(super) use file::{has_extension, load, refuse_special_file, save, sync_folder, unique_name};
pub use origin::Origin;
