//! Finds the files of a count.

use crate::Error;
use crate::run::stored::has_extension;
use crate::run::{audit, checkpoint};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Files {
    pub checkpoints: BTreeSet<PathBuf>,
    /// Those with a checkpoint or an audit record.
    pub folders: BTreeSet<PathBuf>,
}

impl Files {
    /// In `places` and the folders below them. There is at least one checkpoint.
    pub fn find(places: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Files, Error> {
        let (mut files, mut first_place) = (Files::default(), None);
        for place in places {
            let place = place.as_ref();
            if place.is_file() {
                files.add(place.to_owned());
            } else {
                files.search(place)?;
            }
            first_place.get_or_insert_with(|| place.to_owned());
        }
        if files.checkpoints.is_empty() {
            return Err(Error::checkpoint(first_place.unwrap_or_default(), "no *.checkpoint files here"));
        }
        Ok(files)
    }

    fn add(&mut self, path: PathBuf) {
        self.folders.insert(path.parent().unwrap_or(Path::new("")).to_owned());
        if !has_extension(&path, &audit::FORMAT) {
            self.checkpoints.insert(path);
        }
    }

    fn search(&mut self, folder: &Path) -> Result<(), Error> {
        for entry in folder.read_dir().map_err(Error::io(folder))? {
            let entry = entry.map_err(Error::io(folder))?;
            let path = entry.path();
            // Hidden files are the litter of copying tools; links to folders could loop.
            if is_hidden(&path) {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.search(&path)?;
            } else if has_extension(&path, &checkpoint::FORMAT) || has_extension(&path, &audit::FORMAT) {
                self.add(path);
            }
        }
        Ok(())
    }
}

/// The audit records that `folders` hold now, sorted. A folder that cannot be listed has none.
pub(super) fn audit_records(folders: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut records = BTreeSet::new();
    for folder in folders {
        // Joined, because an empty path means the current folder everywhere but here.
        for entry in folder.join(".").read_dir().into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            if has_extension(&path, &audit::FORMAT) && !is_hidden(&path) {
                records.insert(path);
            }
        }
    }
    records
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
