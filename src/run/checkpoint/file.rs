//! Reads and writes one checkpoint file. Every save is all or nothing.

use super::{Checkpoint, format};
use crate::Error;
use crate::board::decode;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

pub(in crate::run) const EXTENSION: &str = "checkpoint";

/// Real files are far smaller, whatever the board.
const MAX_BYTES: u64 = 1 << 20;

pub(in crate::run) fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

/// Opening a pipe or a device can wait for ever, deaf to any request to stop.
pub(super) fn refuse_special_file(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::checkpoint(path, "it is not a regular file"));
    }
    Ok(())
}

pub(in crate::run) fn load(path: &Path) -> Result<Checkpoint, Error> {
    refuse_special_file(path)?;
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(Error::io(path))?;
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::checkpoint(path, "it is over 1 MB, so it is not a checkpoint"));
    }
    format::read(&decode(&bytes)).map_err(|message| Error::checkpoint(path, message))
}

pub(super) fn load_if_present(path: &Path) -> Result<Option<Checkpoint>, Error> {
    match load(path) {
        Err(Error::Io { cause, .. })
            if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
        {
            Ok(None)
        }
        loaded => loaded.map(Some),
    }
}

pub(super) fn save(path: &Path, checkpoint: &Checkpoint) -> Result<(), Error> {
    // A name of its own, in case the file system's locks let a second writer in.
    let draft = path.with_extension(format!("{:x}.tmp", RandomState::new().hash_one(std::process::id())));
    let replace = || -> io::Result<()> {
        let mut file = File::create_new(&draft)?;
        file.write_all(format::write(checkpoint).as_bytes())?;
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
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder.join(".")).and_then(|folder| folder.sync_all());
}
