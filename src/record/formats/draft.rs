//! Makes every save all or nothing: a file is written under a hidden name, synced, and then
//! renamed.

use super::file::{has_header, sync_folder};
use crate::Error;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const PREFIX: &str = ".queencount-draft-";

/// A whole file that does not have its name yet. Dropping it removes it.
pub(crate) struct Draft {
    file: NamedTempFile,
    folder: PathBuf,
    text: String,
}

impl Draft {
    /// Writes the `text` that is meant for `path`.
    pub fn write(path: &Path, text: String) -> Result<Draft, Error> {
        let folder = path.parent().unwrap_or(path).to_owned();
        let file = write_hidden(&folder, &text).map_err(Error::io(path))?;
        Ok(Draft { file, folder, text })
    }

    /// Replaces whatever is at `path`, so the caller must know that to be its own.
    pub fn put_at(self, path: &Path) -> Result<(), Error> {
        let rename = |file: NamedTempFile| file.persist(path).map(drop).map_err(io::Error::from);
        let renamed = match rename(self.file) {
            // A count that has just started took the draft for the leftover of a kill.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                write_hidden(&self.folder, &self.text).and_then(rename)
            }
            renamed => renamed,
        };
        renamed.map_err(Error::io(path))?;
        sync_folder(&self.folder);
        Ok(())
    }
}

fn write_hidden(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the usual permissions, where a temporary file's are private.
    let mut file = tempfile::Builder::new()
        .prefix(PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Whether `path` is a draft, be it in use or left by a kill.
pub(crate) fn is_draft(path: &Path) -> bool {
    let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
    // Any program's temporary files are named as the drafts of 0.2.0 were, so only their text can
    // tell.
    let is_named_as_before = name.starts_with(".tmp") && name.len() == ".tmpXXXXXX".len();
    name.starts_with(PREFIX) || (is_named_as_before && has_header(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_draft_that_was_swept_away_is_written_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved");
        let draft = Draft::write(&path, "text".into()).unwrap();
        assert!(is_draft(draft.file.path()));
        fs::remove_file(draft.file.path()).unwrap();
        draft.put_at(&path).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "text");
    }
}
