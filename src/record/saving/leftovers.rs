//! Removes the hidden files that a killed count leaves in its folder.

use super::reservation;
use crate::record::formats::{hidden_entries, is_draft};
use std::fs;
use std::path::Path;
use std::time::Duration;

/// No save takes this long, so a draft of this age has no writer.
pub(super) const SURELY_ABANDONED: Duration = Duration::from_secs(600);

/// Removes the drafts that are at least of this `age`, and a claim on the folder, which must have a
/// checkpoint by now. Leftovers do no harm, so neither does a failure.
pub(super) fn sweep(folder: &Path, age: Duration) {
    let is_old = |path: &Path| {
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|time| time.elapsed().unwrap_or_default() >= age)
    };
    for path in hidden_entries(folder) {
        if (is_draft(&path) && is_old(&path)) || reservation::is_claim(&path) {
            let _ = fs::remove_file(path);
        }
    }
}
