//! What a folder holds already, and whether a new shard belongs there.

use super::{FORMAT, Problem, load};
use crate::run::stored::has_extension;
use crate::{Error, Shard};
use std::fs;
use std::path::{Path, PathBuf};

/// The count that a folder holds, and a file that says so.
pub(super) struct Precedent {
    pub path: PathBuf,
    pub problem: Problem,
    pub shard: Shard,
}

impl Precedent {
    /// Any readable checkpoint in the folder.
    pub fn find(folder: &Path) -> Option<Precedent> {
        checkpoints_in(folder).find_map(|path| {
            let checkpoint = load(&path).ok()?;
            Some(Precedent { path, problem: checkpoint.problem, shard: checkpoint.shard })
        })
    }

    /// Refuses a `shard` whose count has some `difference` from the folder's, or that cannot be a part of it.
    pub fn admit(&self, shard: Shard, difference: Option<String>) -> Result<(), Error> {
        const ADVICE: &str = "repeat the first command, or use another folder";
        if let Some(difference) = difference {
            let message = format!("it belongs to another count ({difference}); {ADVICE}");
            return Err(Error::checkpoint(&self.path, message));
        }
        let (theirs, ours) = (self.shard.count(), shard.count());
        // Listing a large folder is slow, and rarely needed.
        if theirs != ours && !is_a_recut(shard, self.path.parent().unwrap_or(Path::new(""))) {
            let reason = match theirs.min(ours) {
                1 => "a folder never mixes a whole count with shards".to_owned(),
                _ => format!("shard {shard} is no recut of those in the folder, or overlaps one partly"),
            };
            let message = format!(
                "it belongs to another count (its number of shards is {theirs}, not {ours}, and {reason}); {ADVICE}"
            );
            return Err(Error::checkpoint(&self.path, message));
        }
        Ok(())
    }
}

pub(in crate::run) fn holds_a_count(folder: &Path) -> bool {
    Precedent::find(folder).is_some()
}

/// How the names of a shard's files begin.
pub(in crate::run) fn file_stem(shard: Shard) -> String {
    format!("shard-{}-of-{}", shard.index(), shard.count())
}

fn shard_named_by(path: &Path) -> Option<Shard> {
    path.file_stem()?.to_str()?.strip_prefix("shard-")?.replace("-of-", "/").parse().ok()
}

fn checkpoints_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    // Joined, because an empty path means the current folder everywhere but here.
    let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    entries.map(|entry| folder.join(entry.file_name())).filter(|path| has_extension(path, &FORMAT))
}

/// Whether `shard` is of a finer or coarser cut of the folder's shards, and not a mistyped K. A whole
/// count among shards, or the other way round, is a forgotten option.
fn is_a_recut(shard: Shard, folder: &Path) -> bool {
    let mut has_a_related_cut = false;
    for neighbour in checkpoints_in(folder).filter_map(|path| shard_named_by(&path)) {
        if neighbour == Shard::WHOLE || shard == Shard::WHOLE || neighbour.overlaps_partly(shard) {
            return false;
        }
        let (theirs, ours) = (neighbour.count(), shard.count());
        has_a_related_cut |= ours.is_multiple_of(theirs) || theirs.is_multiple_of(ours);
    }
    has_a_related_cut
}
