//! Keeps two different counts that start together out of one folder.

use crate::Error;
use crate::engine::Stop;
use crate::record::stored::refuse_special_file;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A reservation lasts for one save, so one that stands for this long was left by a kill.
pub(super) const RESERVATION_EXPIRES: Duration = Duration::from_secs(10);
const RESERVATION_POLL: Duration = Duration::from_millis(10);

/// The right to put the first checkpoint in a folder. It is a file that names the count, which
/// works without locks; the shards of that count need not wait for each other.
pub(super) struct Reservation(PathBuf);

impl Reservation {
    /// Waits while another count holds it, for at most `patience`.
    pub fn take(folder: &Path, count: &str, patience: Duration, stop: &Stop) -> Result<Reservation, Error> {
        let path = folder.join(".claim");
        refuse_special_file(&path)?;
        let mut waiting_since = Instant::now();
        loop {
            match File::create_new(&path) {
                Ok(mut file) => {
                    let reservation = Reservation(path);
                    return file.write_all(count.as_bytes()).map(|()| reservation).map_err(Error::io(folder));
                }
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(Error::io(folder)(cause)),
            }
            if fs::read(&path).is_ok_and(|holder| holder == count.as_bytes()) {
                return Ok(Reservation(path));
            }
            if stop.is_cancelled() {
                return Err(Error::Cancelled);
            }
            if waiting_since.elapsed() < patience {
                std::thread::sleep(RESERVATION_POLL);
                continue;
            }
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::io(path)(cause)),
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
        let take = |n: u32, patience, stop| Reservation::take(folder.path(), &n.to_string(), patience, stop);
        let abandon = |reservation: Result<Reservation, Error>| std::mem::forget(reservation.unwrap());
        abandon(take(8, Duration::MAX, &cancelled));
        abandon(take(8, Duration::MAX, &cancelled));
        assert!(matches!(take(9, Duration::MAX, &cancelled), Err(Error::Cancelled)));
        drop(Reservation::take(folder.path(), "9", 2 * RESERVATION_POLL, &Stop::default()).unwrap());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}
