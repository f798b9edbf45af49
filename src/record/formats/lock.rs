//! The lock that a process holds on a shard, until it drops it or ends, however it ends. Saving
//! replaces a checkpoint, so the lock is a file of its own. It also tells others how fast that
//! process goes.

use super::checkpoint::shard_named_by;
use super::refuse_special_file;
use crate::Error;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;

/// More than a lock file ever holds.
const MAX_BYTES: u64 = 200;

pub(crate) struct Lock(File);

/// Of one process, over all the shards that it has taken.
pub(crate) struct Pace {
    /// The same in all its locks.
    pub process: String,
    pub positions_per_second: f64,
}

impl Pace {
    fn parse(line: &str) -> Option<Pace> {
        let (process, speed) = line.trim().split_once(' ')?;
        let is_a_name =
            process.len() == 16 && process.bytes().all(|digit| digit.is_ascii_hexdigit());
        let positions_per_second = speed.parse().ok()?;
        is_a_name.then(|| Pace {
            process: process.to_owned(),
            positions_per_second,
        })
    }
}

impl Lock {
    /// Makes the file if need be. `None` if another process has it.
    pub fn take(path: &Path) -> Result<Option<Lock>, Error> {
        refuse_special_file(path)?;
        // Windows cannot lock a file that is open only for appending.
        let file = File::options()
            .create(true)
            .read(true)
            .write(true)
            .truncate(false)
            .open(path);
        file.map(Lock::on)
            .map_err(Error::io(path.parent().unwrap_or(path)))
    }

    /// `None` if there is no such file, or another process has it.
    pub fn take_existing(path: &Path) -> Option<Lock> {
        refuse_special_file(path).ok()?;
        Lock::on(File::options().read(true).write(true).open(path).ok()?)
    }

    fn on(file: File) -> Option<Lock> {
        while is_held_by_another(file.try_lock()) {
            // One that can be shared is only being looked at.
            if file.try_lock_shared().is_err() || file.unlock().is_err() {
                return None;
            }
            std::thread::yield_now();
        }
        Some(Lock(file))
    }

    /// The line that the file holds.
    pub fn read(&self) -> io::Result<String> {
        read_line(&self.0)
    }

    /// Replaces that line.
    pub fn write(&self, line: &str) -> io::Result<()> {
        let mut file = &self.0;
        file.rewind()?;
        file.write_all(format!("{line}\n").as_bytes())?;
        file.set_len(line.len() as u64 + 1)?;
        file.sync_data()
    }

    /// A pace is only a courtesy, so this cannot fail.
    pub fn publish(
        &self,
        Pace {
            process,
            positions_per_second,
        }: &Pace,
    ) {
        if holds_a_pace_at_most(&self.0) {
            // Of one length, so that a reader never sees the end of an earlier line.
            let _ = self.write(&format!("{process} {positions_per_second:<32e}"));
        }
    }

    /// Whether `path` is the lock of some shard, by its name and by what it holds.
    pub fn is_of_a_shard(path: &Path) -> bool {
        let is_so_named =
            path.extension() == Some("lock".as_ref()) && shard_named_by(path).is_some();
        is_so_named
            && path.is_file()
            && File::open(path).is_ok_and(|file| holds_a_pace_at_most(&file))
    }

    /// Whether a process has it, as far as this machine can see; and the pace that was last
    /// published.
    pub fn look_at(path: &Path) -> Option<(bool, Pace)> {
        refuse_special_file(path).ok()?;
        let file = File::open(path).ok()?;
        let is_held = is_held_by_another(file.try_lock_shared());
        let published = read_line(&file).ok().and_then(|line| Pace::parse(&line));
        let unknown = || Pace {
            process: path.display().to_string(),
            positions_per_second: 0.0,
        };
        Some((is_held, published.unwrap_or_else(unknown)))
    }
}

fn read_line(mut file: &File) -> io::Result<String> {
    let mut line = String::new();
    file.rewind()?;
    file.take(MAX_BYTES).read_to_string(&mut line)?;
    Ok(line.trim_end().to_owned())
}

/// A file with any other text is not ours to write or remove.
fn holds_a_pace_at_most(file: &File) -> bool {
    read_line(file).is_ok_and(|line| line.is_empty() || Pace::parse(&line).is_some())
}

/// Cluster file systems without locks fail in many ways. Two writers would only duplicate work
/// there.
fn is_held_by_another(attempt: Result<(), TryLockError>) -> bool {
    match attempt {
        Ok(()) => false,
        Err(TryLockError::WouldBlock) => true,
        // SMB says EACCES. The file is open, so it is no matter of permissions.
        Err(TryLockError::Error(error)) => error.kind() == ErrorKind::PermissionDenied,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lock_that_another_holds_stops_a_count() {
        assert!(is_held_by_another(Err(TryLockError::WouldBlock)));
        assert!(is_held_by_another(Err(TryLockError::Error(
            ErrorKind::PermissionDenied.into()
        ))));
        // ENOLCK, ENOSYS, EOPNOTSUPP, and the kernel's own ENOTSUPP.
        for code in [37, 38, 95, 524] {
            assert!(!is_held_by_another(Err(TryLockError::Error(
                std::io::Error::from_raw_os_error(code)
            ))));
        }
    }
}
