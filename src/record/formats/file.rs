//! Reads and writes one small text file. Every save is all or nothing.

use super::{Draft, Fields, Format, Wrong};
use crate::Error;
use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Real files are smaller, whatever the board.
const MAX_BYTES: u64 = 1 << 20;
/// The names of the formats.
const KINDS: [&str; 3] = ["checkpoint", "audit", "refutation"];

pub(crate) fn has_extension(path: &Path, format: &Format) -> bool {
    path.extension()
        .is_some_and(|extension| extension == format.name)
}

/// Sorted, and without hidden files, which are the litter of copying tools.
pub(crate) fn entries(folder: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    let mut paths = BTreeSet::new();
    // Joined, because an empty path means the current folder everywhere but here.
    for entry in folder.join(".").read_dir().map_err(Error::io(folder))? {
        let name = entry.map_err(Error::io(folder))?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            paths.insert(folder.join(name));
        }
    }
    Ok(paths)
}

/// Those that [`entries`] leaves out; none if the folder cannot be listed.
pub(crate) fn hidden_entries(folder: &Path) -> Vec<PathBuf> {
    let names = folder
        .join(".")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name());
    names
        .filter(|name| name.as_encoded_bytes().starts_with(b"."))
        .map(|name| folder.join(name))
        .collect()
}

/// Whether `path` is a checkpoint, an audit record or a refutation, by its name or by what it
/// holds; or a lock of theirs. Nothing else may be written there.
pub fn is_file_of_a_count(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let is_shard_lock = name.starts_with("shard-") && name.ends_with(".lock");
    let is_lock = is_shard_lock || name == ".claim" || name == ".owner";
    is_lock || KINDS.iter().any(|kind| name.ends_with(&format!(".{kind}"))) || has_header(path)
}

/// Whether it begins as a file of one of the formats does.
pub(super) fn has_header(path: &Path) -> bool {
    let line = first_line(path);
    KINDS
        .iter()
        .any(|kind| line.starts_with(&format!("queencount-{kind} ")))
}

/// Empty if it cannot be read.
pub(crate) fn first_line(path: &Path) -> String {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(128).read_to_end(&mut start));
    }
    decode(&start)
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// Opening a pipe or a device can wait for ever, deaf to any request to stop.
pub(crate) fn refuse_special_file(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::checkpoint(path, "it is not a regular file"));
    }
    Ok(())
}

/// Checks a file of this `format`, and has `read` make sense of its fields.
pub(crate) fn load<T>(
    path: &Path,
    format: &Format,
    read: impl FnOnce(&mut Fields) -> Result<T, Wrong>,
) -> Result<T, Error> {
    refuse_special_file(path)?;
    let bytes = until_not_stale(|| {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    });
    let bytes = bytes.map_err(Error::io(path))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::checkpoint(
            path,
            format!("it is over 1 MB, which no {} is", format.name),
        ));
    }
    format
        .read(&decode(&bytes), read)
        .map_err(|message| Error::checkpoint(path, message))
}

/// On NFS a file that another machine replaces is gone even for those that have it open.
fn until_not_stale<T>(mut read: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in [10, 100, 1000] {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::StaleNetworkFileHandle => {
                std::thread::sleep(std::time::Duration::from_millis(pause));
            }
            outcome => return outcome,
        }
    }
    read()
}

/// Part of a file name that no other writer, on any machine, will pick.
pub(crate) fn unique_name() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

pub(crate) fn save(path: &Path, format: &Format, fields: Vec<String>) -> Result<(), Error> {
    Draft::write(path, format.write(fields))?.put_at(path)
}

/// Makes a new name survive a power cut, where the system can open and sync a folder.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder.join(".")).and_then(|folder| folder.sync_all());
}

/// Text with `\n` line ends, from a file that an editor or a transfer may have saved in another
/// way.
fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.trim_start_matches('\u{feff}')
        .trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_handle_is_tried_again_and_no_other_error() {
        use io::ErrorKind::{PermissionDenied, StaleNetworkFileHandle};
        let after = |errors: &[io::ErrorKind]| {
            let mut errors = errors.iter();
            until_not_stale(|| errors.next().map_or(Ok(()), |&kind| Err(kind.into()))).is_ok()
        };
        assert!(after(&[StaleNetworkFileHandle; 2]) && !after(&[PermissionDenied]));
    }
}
