//! The lock that a process holds on a shard, until it drops it or ends, however it ends. Saving replaces a
//! checkpoint, so the lock is a file of its own. It also tells others how fast that process goes.

use super::refuse_special_file;
use crate::Error;
use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::Path;

pub(crate) struct Lock(File);

/// Of one process, over all the shards that it has taken.
pub(crate) struct Pace {
    /// The same in all its locks.
    pub process: String,
    pub positions_per_second: f64,
}

impl Lock {
    /// `None` if another process has it.
    pub fn take(path: &Path) -> Result<Option<Lock>, Error> {
        refuse_special_file(path)?;
        // Windows cannot lock a file that is open only for appending.
        let file = File::options().create(true).read(true).write(true).truncate(false).open(path);
        let file = file.map_err(Error::io(path.parent().unwrap_or(path)))?;
        while is_held_by_another(file.try_lock()) {
            // One that can be shared is only being looked at.
            if file.try_lock_shared().is_err() || file.unlock().is_err() {
                return Ok(None);
            }
            std::thread::yield_now();
        }
        Ok(Some(Lock(file)))
    }

    /// A pace is only a courtesy, so this cannot fail.
    pub fn publish(&self, Pace { process, positions_per_second }: &Pace) {
        let (mut file, line) = (&self.0, format!("{process} {positions_per_second:<32e}\n"));
        let _ = file.rewind().and_then(|()| file.write_all(line.as_bytes())).and_then(|()| file.sync_data());
    }

    /// Whether a process has it, as far as this machine can see; and the pace that was last published.
    pub fn look_at(path: &Path) -> Option<(bool, Pace)> {
        let (file, mut line) = (File::open(Some(path).filter(|path| path.is_file())?).ok()?, String::new());
        let is_held = is_held_by_another(file.try_lock_shared());
        let _ = file.take(100).read_to_string(&mut line);
        let (process, speed) = line.trim().split_once(' ').unwrap_or((path.to_str()?, ""));
        let positions_per_second = speed.parse().unwrap_or(0.0);
        Some((is_held, Pace { process: process.to_owned(), positions_per_second }))
    }
}

/// Cluster file systems without locks fail in many ways. Two writers would only duplicate work there.
fn is_held_by_another(attempt: Result<(), TryLockError>) -> bool {
    matches!(attempt, Err(TryLockError::WouldBlock))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lock_that_another_holds_stops_a_count() {
        assert!(is_held_by_another(Err(TryLockError::WouldBlock)));
        // ENOLCK, ENOSYS, EOPNOTSUPP, and the kernel's own ENOTSUPP.
        for code in [37, 38, 95, 524] {
            assert!(!is_held_by_another(Err(TryLockError::Error(std::io::Error::from_raw_os_error(code)))));
        }
    }
}
