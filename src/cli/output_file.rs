//! A file that a long run will write: checked before the run, and replaced all at once after it.

use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// The file that an option names, if it was given. Fails if it could not be written, and
    /// changes nothing.
    pub fn if_given(path: Option<&Path>) -> Result<Option<OutputFile>> {
        path.map(OutputFile::check).transpose()
    }

    fn check(path: &Path) -> Result<OutputFile> {
        // Through a link, it is the file behind it that gets replaced.
        let file = OutputFile { path: path.canonicalize().unwrap_or_else(|_| path.to_owned()) };
        let check = || {
            ensure!(
                !path.is_dir() && !path.to_string_lossy().ends_with(std::path::is_separator),
                "it is a folder"
            );
            if path.is_file() {
                File::options().append(true).open(path)?;
            }
            if !file.is_stream() {
                file.draft()?;
            }
            Ok(())
        };
        check().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(file)
    }

    pub fn replace(&self, contents: &str) -> Result<()> {
        let replace = || -> Result<()> {
            if self.is_stream() {
                return Ok(fs::write(&self.path, contents)?);
            }
            let mut draft = self.draft()?;
            draft.write_all(contents.as_bytes())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(&self.path).map(drop).map_err(|error| error.error)?)
        };
        replace().with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Adds to the end, as CI systems expect of a job summary.
    pub fn append(&self, contents: &str) -> Result<()> {
        let file = File::options().create(true).append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(contents.as_bytes()))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// A pipe or a device, such as /dev/null, must be written to, never replaced.
    fn is_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn draft(&self) -> Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("")).join(".");
        ensure!(folder.is_dir(), "its folder does not exist");
        // `File::create_new` gives the usual permissions, where a temporary file's are private.
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(existing) = self.path.metadata() {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(draft)
    }
}
