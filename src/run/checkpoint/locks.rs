//! Keeps processes that share a folder out of each other's way: one writer for a shard, and one
//! count for a folder.

use super::Problem;
use crate::engine::Stop;
use crate::run::stored::refuse_special_file;
use crate::{Error, Shard};
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A claim lasts for one save, so one that stands for this long was left by a kill.
pub(super) const CLAIM_EXPIRES: Duration = Duration::from_secs(10);
const CLAIM_POLL: Duration = Duration::from_millis(10);

/// Locks the shard saved at `path`, until the file is dropped or the process ends, however it ends.
pub(super) fn lock_shard(path: &Path, shard: Shard) -> Result<File, Error> {
    // Saving replaces the checkpoint, so the lock is on a file of its own.
    let lock_path = path.with_extension("lock");
    refuse_special_file(&lock_path)?;
    // Windows cannot lock a file that is open only for appending.
    let lock = File::options().create(true).write(true).truncate(false).open(&lock_path);
    let lock = lock.map_err(Error::io(path.parent().unwrap_or(path)))?;
    if is_held_by_another(lock.try_lock()) {
        return Err(Error::checkpoint(path, format!("another process is counting shard {shard}")));
    }
    Ok(lock)
}

/// Cluster file systems without locks fail in many ways. Two writers would only duplicate work there.
fn is_held_by_another(attempt: Result<(), TryLockError>) -> bool {
    matches!(attempt, Err(TryLockError::WouldBlock))
}

/// The right to put the first checkpoint in a folder. It is a file that names the count, which
/// works without locks; the shards of that count need not wait for each other.
pub(super) struct Claim(PathBuf);

impl Claim {
    /// Waits while another count holds it, for at most `patience`.
    pub fn take(
        folder: &Path,
        problem: &Problem,
        shards: u32,
        patience: Duration,
        stop: &Stop,
    ) -> Result<Claim, Error> {
        let (path, name) = (folder.join(".claim"), format!("{problem:?} in {shards} shards\n"));
        refuse_special_file(&path)?;
        let mut waiting_since = Instant::now();
        loop {
            match File::create_new(&path) {
                Ok(mut file) => {
                    let claim = Claim(path);
                    file.write_all(name.as_bytes()).map_err(Error::io(folder))?;
                    return Ok(claim);
                }
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(Error::io(folder)(cause)),
            }
            if fs::read(&path).is_ok_and(|holder| holder == name.as_bytes()) {
                return Ok(Claim(path));
            }
            if stop.is_cancelled() {
                return Err(Error::Cancelled);
            }
            if waiting_since.elapsed() < patience {
                std::thread::sleep(CLAIM_POLL);
                continue;
            }
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::io(path)(cause)),
                _ => waiting_since = Instant::now(),
            }
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::job::Job;
    use crate::{Board, Engine};
    use std::io;
    use std::sync::Arc;

    #[test]
    fn only_a_lock_that_another_holds_stops_a_count() {
        assert!(is_held_by_another(Err(TryLockError::WouldBlock)));
        // ENOLCK, ENOSYS, EOPNOTSUPP, and the kernel's own ENOTSUPP.
        for code in [37, 38, 95, 524] {
            assert!(!is_held_by_another(Err(TryLockError::Error(io::Error::from_raw_os_error(code)))));
        }
    }

    #[test]
    fn a_claim_holds_off_other_counts_until_it_expires() {
        let folder = tempfile::tempdir().unwrap();
        let cancelled = Stop::new(Arc::new(true.into()));
        let take = |n, patience, stop: &Stop| {
            let job = Job::new(&Board::new(n).unwrap(), Engine::Auto).unwrap();
            Claim::take(folder.path(), &Problem::of(&job), 2, patience, stop)
        };
        let abandon = |claim: Result<Claim, Error>| std::mem::forget(claim.unwrap());
        abandon(take(8, Duration::MAX, &cancelled));
        abandon(take(8, Duration::MAX, &cancelled));
        assert!(matches!(take(9, Duration::MAX, &cancelled), Err(Error::Cancelled)));
        drop(take(9, 2 * CLAIM_POLL, &Stop::default()).unwrap());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}
