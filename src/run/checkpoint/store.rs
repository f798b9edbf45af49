//! Keeps a shard's checkpoint in a folder: one writer at a time, and every save all or nothing.

use super::{Checkpoint, Problem, format};
use crate::board::decode;
use crate::{Board, Engine, Error, Shard};
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

pub(in crate::run) const EXTENSION: &str = "checkpoint";

/// Real files are far smaller, whatever the board.
const MAX_BYTES: u64 = 1 << 20;

pub(in crate::run) struct Store {
    path: PathBuf,
    /// What the shard's file held when it was opened.
    pub saved: Option<Checkpoint>,
    /// The engine asked for, or for `auto` the one that the folder's count already uses.
    pub engine: Engine,
    /// The count that the folder already holds, and the file that says so.
    precedent: Option<(PathBuf, Problem)>,
    /// Released when the process ends, however it ends.
    _lock: Option<File>,
}

impl Store {
    pub fn open(folder: &Path, board: &Board, engine: Engine, shard: Shard) -> Result<Store, Error> {
        let path = folder.join(format!("shard-{}-of-{}.{EXTENSION}", shard.index(), shard.count()));
        // A finished file never changes, so it is read without a lock, even in a read-only folder.
        let store = Store::inspect(&path, board, engine, shard)?;
        if store.saved.as_ref().is_some_and(|saved| saved.ledger.is_finished()) {
            return Ok(store);
        }
        if !folder.is_dir() {
            fs::create_dir_all(folder).map_err(Error::io(folder))?;
            sync_folder(&folder.join(".."));
        }
        // Saving replaces the checkpoint, so the lock is on a file of its own.
        let lock = File::options().create(true).append(true).open(path.with_extension("lock"));
        let lock = lock.map_err(Error::io(folder))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Checkpoint {
                    path,
                    message: format!("another process is counting shard {shard}"),
                });
            }
            // Some cluster file systems have no locks. Two writers would only duplicate work there.
            Err(TryLockError::Error(cause)) if cause.kind() != ErrorKind::Unsupported => {
                return Err(Error::Io { path: path.with_extension("lock"), cause });
            }
            _ => {}
        }
        // The previous holder may have saved since the first look.
        Ok(Store { _lock: Some(lock), ..Store::inspect(&path, board, engine, shard)? })
    }

    /// Reads the shard's file, or failing that a neighbour, and refuses those of another count.
    fn inspect(path: &Path, board: &Board, mut engine: Engine, shard: Shard) -> Result<Store, Error> {
        let saved = match load(path) {
            Err(Error::Io { cause, .. })
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            loaded => Some(loaded?),
        };
        let own = saved.as_ref().map(|saved| (path.to_owned(), saved.problem.clone()));
        let precedent = own.or_else(|| {
            let paths = fs::read_dir(path.parent()?).ok()?.flatten().map(|entry| entry.path());
            let mut neighbours =
                paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
            neighbours.find_map(|path| load(&path).ok().map(|neighbour| (path, neighbour.problem)))
        });
        if let Some((path, found)) = &precedent {
            engine = if engine == Engine::Auto { found.engine } else { engine };
            refuse_another_count(
                path,
                found,
                &Problem { board: board.clone(), engine, shards: shard.count(), ..*found },
            )?;
        }
        if let Some(other) = saved.as_ref().map(|saved| saved.shard).filter(|&other| other != shard) {
            return Err(Error::Checkpoint {
                path: path.to_owned(),
                message: format!("it holds shard {other}, not {shard}"),
            });
        }
        Ok(Store { path: path.to_owned(), saved, engine, precedent, _lock: None })
    }

    /// Refuses to go on if the folder's count was cut into other units than `problem` is.
    pub fn check_plan(&self, problem: &Problem) -> Result<(), Error> {
        self.precedent.iter().try_for_each(|(path, found)| refuse_another_count(path, found, problem))
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> Result<(), Error> {
        // A name of its own, in case the file system's locks let a second writer in.
        let draft =
            self.path.with_extension(format!("{:x}.tmp", RandomState::new().hash_one(std::process::id())));
        let replace = || -> io::Result<()> {
            let mut file = File::create_new(&draft)?;
            file.write_all(format::write(checkpoint).as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        if let Err(cause) = replace() {
            let _ = fs::remove_file(&draft);
            return Err(Error::Io { path: self.path.clone(), cause });
        }
        self.path.parent().inspect(|folder| sync_folder(folder));
        Ok(())
    }
}

fn refuse_another_count(path: &Path, found: &Problem, wanted: &Problem) -> Result<(), Error> {
    let Some(difference) = found.difference(wanted) else { return Ok(()) };
    let message = format!(
        "it belongs to another count ({difference}); repeat the first command, or use another folder"
    );
    Err(Error::Checkpoint { path: path.to_owned(), message })
}

/// Makes a rename survive a power cut, where the system can open and sync a folder.
fn sync_folder(folder: &Path) {
    let _ = File::open(folder.join(".")).and_then(|folder| folder.sync_all());
}

pub(in crate::run) fn load(path: &Path) -> Result<Checkpoint, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(Error::io(path))?;
    let checkpoint = match bytes.len() as u64 {
        ..=MAX_BYTES => format::read(&decode(&bytes)),
        _ => Err("it is over 1 MB, so it is not a checkpoint".into()),
    };
    checkpoint.map_err(|message| Error::Checkpoint { path: path.to_owned(), message })
}
