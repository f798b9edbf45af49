//! Reads and writes one small text file. Every save is all or nothing.

use super::{Fields, Format, Wrong};
use crate::Error;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::Path;

/// Real files are smaller, whatever the board.
const MAX_BYTES: u64 = 1 << 20;

pub(in crate::run) fn has_extension(path: &Path, format: &Format) -> bool {
    path.extension().is_some_and(|extension| extension == format.name)
}

/// Whether `path` is a checkpoint, an audit record or a refutation, by its name or by what it holds; or
/// a lock of theirs. Nothing else may be written there.
pub fn is_file_of_a_count(path: &Path) -> bool {
    const KINDS: [&str; 3] = ["checkpoint", "audit", "refutation"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_lock = name == ".claim" || (name.starts_with("shard-") && name.ends_with(".lock"));
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(128).read_to_end(&mut start));
    }
    let start = decode(&start);
    let is_of = |kind| {
        name.ends_with(&format!(".{kind}")) || start.trim_start().starts_with(&format!("queencount-{kind} "))
    };
    is_lock || KINDS.into_iter().any(is_of)
}

/// Opening a pipe or a device can wait for ever, deaf to any request to stop.
pub(in crate::run) fn refuse_special_file(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::checkpoint(path, "it is not a regular file"));
    }
    Ok(())
}

/// Checks a file of this `format`, and has `read` make sense of its fields.
pub(in crate::run) fn load<T>(
    path: &Path,
    format: &Format,
    read: impl FnOnce(&mut Fields) -> Result<T, Wrong>,
) -> Result<T, Error> {
    refuse_special_file(path)?;
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(Error::io(path))?;
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::checkpoint(path, format!("it is over 1 MB, which no {} is", format.name)));
    }
    format.read(&decode(&bytes), read).map_err(|message| Error::checkpoint(path, message))
}

/// Part of a file name that no other writer, on any machine, will pick.
pub(in crate::run) fn unique_name() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

pub(in crate::run) fn save(path: &Path, format: &Format, fields: Vec<String>) -> Result<(), Error> {
    // A name of its own, in case the file system's locks let a second writer in.
    let draft = path.with_extension(format!("{}.tmp", unique_name()));
    let replace = || -> io::Result<()> {
        let mut file = File::create_new(&draft)?;
        file.write_all(format.write(fields).as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    if let Err(cause) = replace() {
        let _ = fs::remove_file(&draft);
        return Err(Error::io(path)(cause));
    }
    if let Some(folder) = path.parent() {
        sync_folder(folder);
    }
    Ok(())
}

/// Makes a new name survive a power cut, where the system can open and sync a folder.
pub(in crate::run) fn sync_folder(folder: &Path) {
    let _ = File::open(folder.join(".")).and_then(|folder| folder.sync_all());
}

/// Text with `\n` line ends, from a file that an editor or a transfer may have saved in another way.
fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}
