//! Finds the files of a count.

use crate::Error;
use crate::record::formats::{audit_log, checkpoint, entries, has_extension, refutation};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    OneFolder,
    AllBelow,
}

#[derive(Default)]
pub(super) struct Files {
    /// Those of the first place come first, and those of a folder before those below it.
    pub checkpoints: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
    /// Those with any file of a count.
    pub folders: BTreeSet<PathBuf>,
}

impl Files {
    /// There is at least one checkpoint.
    pub fn find(places: &[PathBuf], depth: Depth) -> Result<Files, Error> {
        let mut files = Files::default();
        for place in places {
            if place.is_file() {
                files.add(place.clone())
            } else {
                files.search(place, depth)?
            }
        }
        if files.checkpoints.is_empty() {
            let place = places.first().cloned().unwrap_or_default();
            return Err(Error::checkpoint(place, "no *.checkpoint files here"));
        }
        Ok(files)
    }

    fn add(&mut self, path: PathBuf) {
        self.folders.extend(folders_of(&path));
        if !is_a_finding(&path) && self.seen.insert(path.clone()) {
            self.checkpoints.push(path);
        }
    }

    fn search(&mut self, folder: &Path, depth: Depth) -> Result<(), Error> {
        let mut below = Vec::new();
        for path in entries(folder)? {
            if has_extension(&path, &checkpoint::FORMAT) || is_a_finding(&path) {
                self.add(path);
            // Links to folders could loop.
            } else if depth == Depth::AllBelow && path.is_dir() && !path.is_symlink() {
                below.push(path);
            }
        }
        below
            .iter()
            .try_for_each(|folder| self.search(folder, depth))
    }
}

/// A finding is kept beside a checkpoint, and must hold for a link to it too.
pub(super) fn folders_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = path
        .is_symlink()
        .then(|| path.canonicalize().ok())
        .flatten();
    [Some(path.to_owned()), target]
        .into_iter()
        .flatten()
        .filter_map(|path| Some(path.parent()?.to_owned()))
}

fn is_a_finding(path: &Path) -> bool {
    has_extension(path, &audit_log::FORMAT) || has_extension(path, &refutation::FORMAT)
}
