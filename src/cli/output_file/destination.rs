//! What a path leads to. `/dev/stdout` must not be taken for the log that the shell opened behind
//! it.

use std::fs;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(PartialEq, Eq)]
pub enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or a descriptor that someone else opened: written through.
    Stream(PathBuf),
    /// A regular file, or a name for one, with all links followed: replaced.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> Destination {
        if path == Path::new("-") {
            return Destination::Stdout;
        }
        // One link at a time, as any of them may be a descriptor.
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let folder = folder_of(&path);
            let (Ok(folder), Some(name)) = (folder.canonicalize(), path.file_name()) else {
                break;
            };
            path = folder.join(name);
            if holds_descriptors(&folder) {
                return Destination::of_descriptor(path);
            }
            let Ok(target) = fs::read_link(&path) else {
                break;
            };
            path = folder.join(target);
        }
        let is_regular_or_new = fs::symlink_metadata(&path)
            .ok()
            .is_none_or(|found| found.is_file());
        if is_regular_or_new {
            Destination::File(path)
        } else {
            Destination::Stream(path)
        }
    }

    fn of_descriptor(path: PathBuf) -> Destination {
        let is_ours = path.starts_with("/dev/fd")
            || Path::new("/proc/self")
                .canonicalize()
                .is_ok_and(|ours| path.starts_with(ours));
        match path
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|_| is_ours)
        {
            Some("1") => Destination::Stdout,
            Some("2") => Destination::Stderr,
            _ => Destination::Stream(path),
        }
    }
}

/// It is `.` for a bare name.
pub fn folder_of(path: &Path) -> PathBuf {
    path.parent().unwrap_or(Path::new("")).join(".")
}

fn holds_descriptors(folder: &Path) -> bool {
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}
