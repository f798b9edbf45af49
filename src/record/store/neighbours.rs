//! What a folder holds already, and whether a new shard belongs there.

use crate::record::stored::{Identity, checkpoint};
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
        let read = |path: PathBuf| Some(Precedent { identity: checkpoint::load(&path).ok()?.identity, path });
        read(checkpoint::path(folder, shard))
            .or_else(|| checkpoint::in_folder(folder).into_iter().find_map(read))
    }

    pub fn refuse_other_count(&self, other: &Identity) -> Result<(), Error> {
        let Some(difference) = self.identity.difference(other) else { return Ok(()) };
        Err(Error::checkpoint(&self.path, format!("it belongs to another count ({difference}); {ADVICE}")))
    }
}

/// A new `shard` must be of a finer or coarser cut than some in the folder, and overlap none partly. Any
/// other has a mistyped K.
pub(super) fn refuse_other_cut(folder: &Path, shard: Shard) -> Result<(), Error> {
    let paths = checkpoint::in_folder(folder);
    let neighbours: Vec<_> = paths.iter().filter_map(|path| Some((path, shard_named_by(path)?))).collect();
    let is_related = |&(_, other): &(_, Shard)| {
        shard.count().is_multiple_of(other.count()) || other.count().is_multiple_of(shard.count())
    };
    let overlapped = neighbours.iter().find(|(_, other)| other.overlaps_partly(shard));
    let stranger = neighbours.first().filter(|_| !neighbours.iter().any(is_related));
    let Some((path, other)) = overlapped.or(stranger) else { return Ok(()) };
    let (theirs, ours) = (other.count(), shard.count());
    let message = format!(
        "it belongs to another count (its number of shards is {theirs}, not {ours}, and shard {shard} is no recut of those in the folder, or overlaps one partly); {ADVICE}"
    );
    Err(Error::checkpoint(path, message))
}

fn shard_named_by(path: &Path) -> Option<Shard> {
    path.file_stem()?.to_str()?.strip_prefix("shard-")?.replace("-of-", "/").parse().ok()
}
