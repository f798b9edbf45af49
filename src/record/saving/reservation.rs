//! Keeps two different counts that start together out of one folder.

use crate::Error;
use crate::engine::Stop;
use crate::record::formats::refuse_special_file;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A reservation lasts for one save, so one that stands for this long was left by a kill.
pub(super) const RESERVATION_EXPIRES: Duration = Duration::from_secs(10);
const RESERVATION_POLL: Duration = Duration::from_millis(10);
const FILE_NAME: &str = ".claim";

/// Whether `path` is the file of a reservation, by its name and by what it holds.
pub(super) fn is_claim(path: &Path) -> bool {
    path.ends_with(FILE_NAME)
        && path.is_file()
        && fs::read(path).is_ok_and(|text| names_a_count(&text))
}

/// A kill can leave the file empty.
fn names_a_count(text: &[u8]) -> bool {
    text.is_empty() || text.starts_with(b"Identity {")
}

/// The right to put the first checkpoint in a folder. It is a file that names the count, which
/// works without locks; the shards of that count need not wait for each other.
pub(super) struct Reservation(PathBuf);

impl Reservation {
    /// Waits while another count holds it, for at most `patience`.
    pub fn take(
        folder: &Path,
        count: &str,
        patience: Duration,
        stop: &Stop,
    ) -> Result<Reservation, Error> {
        let path = folder.join(FILE_NAME);
        refuse_special_file(&path)?;
        let mut waiting_since = Instant::now();
        loop {
            match File::create_new(&path) {
                Ok(mut file) => {
                    let reservation = Reservation(path);
                    return file
                        .write_all(count.as_bytes())
                        .map(|()| reservation)
                        .map_err(Error::io(folder));
                }
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(Error::io(folder)(cause)),
            }
            if fs::read(&path).is_ok_and(|holder| holder == count.as_bytes()) {
                return Ok(Reservation(path));
            }
            if fs::read(&path).is_ok_and(|holder| !names_a_count(&holder)) {
                return Err(Error::checkpoint(
                    path,
                    "no count wrote it; move it away, or use another folder",
                ));
            }
            if stop.is_cancelled() {
                return Err(Error::Cancelled);
            }
            if waiting_since.elapsed() < patience {
                std::thread::sleep(RESERVATION_POLL);
                continue;
            }
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    return Err(Error::io(path)(cause));
                }
                _ => waiting_since = Instant::now(),
            }
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservation_holds_off_other_counts_until_it_expires() {
        let folder = tempfile::tempdir().unwrap();
        let cancelled = Stop::new(std::sync::Arc::new(true.into()));
        let count = |n: u32| format!("Identity {{ {n} }}");
        let take = |n, patience, stop| Reservation::take(folder.path(), &count(n), patience, stop);
        let abandon =
            |reservation: Result<Reservation, Error>| std::mem::forget(reservation.unwrap());
        abandon(take(8, Duration::MAX, &cancelled));
        abandon(take(8, Duration::MAX, &cancelled));
        assert!(matches!(
            take(9, Duration::MAX, &cancelled),
            Err(Error::Cancelled)
        ));
        drop(
            Reservation::take(
                folder.path(),
                &count(9),
                2 * RESERVATION_POLL,
                &Stop::default(),
            )
            .unwrap(),
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        fs::write(folder.path().join(FILE_NAME), "somebody's notes").unwrap();
        assert!(matches!(
            take(9, Duration::ZERO, &cancelled),
            Err(Error::Checkpoint { .. })
        ));
        assert!(folder.path().join(FILE_NAME).exists());
    }
}
