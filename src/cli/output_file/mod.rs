//! A file that a long run will write: checked before the run, and written all at once after it.

mod destination;

use super::console;
use anyhow::{Context, Result, ensure};
use destination::{Destination, folder_of};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct OutputFile {
    /// As the user wrote it.
    name: PathBuf,
    destination: Destination,
}

impl OutputFile {
    /// The files that some options name. Fails, and changes nothing, if one could not be written,
    /// or if that would spoil another of them, one of the `inputs`, or a file of a count.
    pub fn check<const N: usize>(
        options: [(&str, &Option<PathBuf>); N],
        inputs: &[PathBuf],
    ) -> Result<[Option<OutputFile>; N]> {
        let named = |path: &PathBuf| OutputFile {
            name: path.clone(),
            destination: Destination::of(path),
        };
        let files = options.map(|(_, path)| path.as_ref().map(named));
        let given = || {
            options
                .iter()
                .zip(&files)
                .filter_map(|((option, _), file)| Some((option, file.as_ref()?)))
        };
        for (index, (option, file)) in given().enumerate() {
            let checked = file
                .check_spoils_nothing(inputs)
                .and_then(|()| file.check_writable());
            checked.with_context(|| file.cannot_write())?;
            for (earlier, other) in given().take(index) {
                let share_stdout = file.is_stdout() && other.is_stdout();
                ensure!(
                    !share_stdout,
                    "{earlier} and {option} cannot both have stdout"
                );
                ensure!(
                    !file.is(&other.name),
                    "{earlier} and {option} name the same file"
                );
            }
        }
        Ok(files)
    }

    fn check_spoils_nothing(&self, inputs: &[PathBuf]) -> Result<()> {
        let Destination::File(path) = &self.destination else {
            return Ok(());
        };
        ensure!(
            !queencount::record::is_file_of_a_count(path),
            "it would replace a file of a count"
        );
        let is_stdin = same_file::Handle::stdin()
            .is_ok_and(|stdin| same_file::Handle::from_path(path).is_ok_and(|file| file == stdin));
        ensure!(
            !is_stdin && !inputs.iter().any(|input| self.is(input)),
            "it is one of the files to be read"
        );
        Ok(())
    }

    /// Whether it is a regular file that `path` leads to, by any kind of link.
    fn is(&self, path: &Path) -> bool {
        let is_hard_link =
            || path.is_file() && same_file::is_same_file(&self.name, path).unwrap_or(false);
        self.is_regular() && (Destination::of(path) == self.destination || is_hard_link())
    }

    fn check_writable(&self) -> Result<()> {
        let is_folder = self.name.is_dir()
            || self
                .name
                .to_string_lossy()
                .ends_with(std::path::is_separator);
        ensure!(self.is_stdout() || !is_folder, "it is a folder");
        match &self.destination {
            Destination::Stdout | Destination::Stderr => {}
            // To open a pipe would wait for its reader, and to close it would send that reader
            // away.
            Destination::Stream(path) => ensure!(path.try_exists()?, "no such descriptor is open"),
            Destination::File(path) => {
                ensure!(path.file_name().is_some(), "it is not the name of a file");
                if path.exists() {
                    File::options().append(true).open(path)?;
                }
                draft_of(path)?;
            }
        }
        Ok(())
    }

    pub fn is_stdout(&self) -> bool {
        self.destination == Destination::Stdout
    }

    /// Only the others can keep a writer waiting.
    pub fn is_regular(&self) -> bool {
        matches!(self.destination, Destination::File(_))
    }

    /// Replaces a regular file in one step, and writes through anything else.
    pub fn write(&self, contents: &str) -> Result<()> {
        let Destination::File(path) = &self.destination else {
            return self.append(contents);
        };
        let replace = || -> Result<()> {
            let mut draft = draft_of(path)?;
            draft.write_all(contents.as_bytes())?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(path).map(drop).map_err(|error| error.error)?)
        };
        replace().with_context(|| self.cannot_write())
    }

    /// Adds to the end, as CI systems expect of a job summary.
    pub fn append(&self, contents: &str) -> Result<()> {
        let written = match &self.destination {
            Destination::Stdout => console::print(contents),
            Destination::Stderr => io::stderr().write_all(contents.as_bytes()),
            Destination::Stream(path) | Destination::File(path) => {
                let file = File::options()
                    .create(self.is_regular())
                    .append(true)
                    .open(path);
                file.and_then(|mut file| file.write_all(contents.as_bytes()))
            }
        };
        written.with_context(|| self.cannot_write())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.name.display())
    }
}

/// The format to print in, beside two `files`: the output, and one more. Whichever of those goes to
/// stdout has it to itself, unless a format was `asked` for that has nowhere else to go.
pub fn format_to_print<F>(
    asked: Option<F>,
    table: F,
    files: [&Option<OutputFile>; 2],
) -> Option<F> {
    if files[0].is_none() && asked.is_some() {
        return asked;
    }
    let is_stdout_taken = files.into_iter().flatten().any(OutputFile::is_stdout);
    (!is_stdout_taken).then_some(table)
}

/// In lower case; empty if there is none.
pub fn extension(path: Option<&Path>) -> String {
    path.and_then(Path::extension)
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn draft_of(path: &Path) -> Result<NamedTempFile> {
    let folder = folder_of(path);
    ensure!(folder.is_dir(), "its folder does not exist");
    // `File::create_new` gives the usual permissions, where a temporary file's are private.
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = path.metadata() {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok(draft)
}
