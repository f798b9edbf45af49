//! What a folder holds already, and whether a new shard belongs there.

use crate::record::formats::checkpoint::{self, shard_named_by};
use crate::record::formats::{Identity, audit_log, entries, has_extension, refutation};
use crate::{Error, Shard};
use std::path::{Path, PathBuf};

const ADVICE: &str = "repeat the first command, or use another folder";

/// The count that a folder holds, and a file that says so.
pub(super) struct Precedent {
    pub path: PathBuf,
    pub identity: Identity,
}

impl Precedent {
    /// From the file of this `shard`, or else from any readable checkpoint in the folder.
    pub fn find(folder: &Path, shard: Shard) -> Option<Precedent> {
        let read = |path: PathBuf| {
            Some(Precedent {
                identity: checkpoint::load(&path).ok()?.identity,
                path,
            })
        };
        read(checkpoint::path(folder, shard))
            .or_else(|| checkpoint::in_folder(folder).into_iter().find_map(read))
    }

    pub fn refuse_other_count(&self, other: &Identity) -> Result<(), Error> {
        let Some(difference) = self.identity.difference(other) else {
            return Ok(());
        };
        Err(Error::checkpoint(
            &self.path,
            format!("it belongs to another count ({difference}); {ADVICE}"),
        ))
    }
}

/// A new `shard` must be of a finer or coarser cut than some in the folder, and overlap none
/// partly. Any other has a mistyped K.
pub(super) fn refuse_other_cut(folder: &Path, shard: Shard) -> Result<(), Error> {
    let paths = checkpoint::in_folder(folder);
    let neighbours: Vec<_> = paths
        .iter()
        .filter_map(|path| Some((path, shard_named_by(path)?)))
        .collect();
    let is_related = |&(_, other): &(_, Shard)| {
        shard.count().is_multiple_of(other.count()) || other.count().is_multiple_of(shard.count())
    };
    let overlapped = neighbours
        .iter()
        .find(|(_, other)| other.overlaps_partly(shard));
    let stranger = neighbours
        .first()
        .filter(|_| !neighbours.iter().any(is_related));
    let Some((path, other)) = overlapped.or(stranger) else {
        return Ok(());
    };
    let theirs = other.count();
    let ours = shard.count();
    let message = format!(
        "it belongs to another count (its number of shards is {theirs}, not {ours}, and shard \
         {shard} is no recut of those in the folder, or overlaps one partly); {ADVICE}"
    );
    Err(Error::checkpoint(path, message))
}

/// Whether anything in the folder could contradict a count that is cut like `shard`: a check's
/// finding, work that was done twice, or a total. This goes by names, so that each of thousands of
/// jobs need not read every file.
pub(super) fn could_be_refuted(folder: &Path, shard: Shard) -> bool {
    let mut shards_of_its_cut = 0;
    for path in entries(folder).unwrap_or_default() {
        if has_extension(&path, &checkpoint::FORMAT) {
            if shard_named_by(&path).is_none_or(|other| other.count() != shard.count()) {
                return true;
            }
            shards_of_its_cut += 1;
        } else if has_extension(&path, &audit_log::FORMAT)
            || has_extension(&path, &refutation::FORMAT)
        {
            return true;
        }
    }
    shards_of_its_cut == shard.count()
}

/// Whether a check has refuted some of the units of `shard`, in a shard of any cut.
pub(super) fn has_refutation_in(folder: &Path, shard: Shard) -> bool {
    let paths = entries(folder).unwrap_or_default();
    let notes = paths
        .iter()
        .filter(|path| has_extension(path, &refutation::FORMAT));
    let mut refuted = notes.filter_map(|path| shard_named_by(&path.with_extension("")));
    refuted.any(|other| other.contains(shard) || shard.contains(other))
}
