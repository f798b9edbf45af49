//! A folder that a count made for itself under the root of an [`Autosave`](super::Autosave).
//!
//! The root is the user's, and may hold anything. A folder is a count's own only if it has that
//! count's name, holds an owner file that was written for that name, and has no checkpoint of
//! another count or a later format.

use super::leftovers;
use crate::record::formats::checkpoint::{self, Checkpoint};
use crate::record::formats::{Lock, SECOND_COUNT, entries, file_stem, hidden_entries};
use crate::run::sink::Request;
use crate::{Engine, Error, Shard};
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Holds the folder's name, so that a copy under another name is not taken for the original. Its
/// lock keeps two identical counts out of one folder, which either would remove under the other.
const OWNER: &str = ".owner";
/// What the owner file says while its folder is being removed.
const RETIRED: &str = "retired";
/// The owner files of 0.2.0 are empty. A folder with one, and a higher number than this, is a dated
/// backup.
const HIGHEST_UNSIGNED_NUMBER: u32 = 99;

pub(super) struct OwnFolder {
    pub path: PathBuf,
    owner: Lock,
}

/// As in `q28`, `q24-halves-shard-3-of-8` or, with a checksum of the board, `q30-0c1f3a77`.
pub(super) fn name_of(request: &Request) -> String {
    let board = request.board;
    let mut name = format!("q{}", board.n());
    if !board.is_empty() {
        let squares = format!(
            "{:?}",
            [
                Vec::from_iter(board.queens()),
                Vec::from_iter(board.blocked())
            ]
        );
        name += &format!("-{:08x}", crc32fast::hash(squares.as_bytes()));
    }
    if request.engine != Engine::Auto {
        name += &format!("-{}", request.engine);
    }
    if let Some(plan) = request.plan {
        name += &format!("-plan-{plan}");
    }
    if request.shard != Shard::WHOLE {
        name += &format!("-{}", file_stem(request.shard));
    }
    name
}

/// The first of `name`, `name.2`, `name.3` and so on that `root` does not have.
pub(super) fn unused_path(root: &Path, name: &str) -> PathBuf {
    let mut paths = (1..).map(|number| root.join(numbered(name, number)));
    paths
        .find(|path| path.symlink_metadata().is_err())
        .expect("there is no end to them")
}

fn numbered(name: &str, number: u32) -> String {
    if number == 1 {
        name.to_owned()
    } else {
        format!("{name}.{number}")
    }
}

/// The inverse of [`numbered`].
fn number_in(folder_name: &str, name: &str) -> Option<u32> {
    let number = match folder_name.rsplit_once('.') {
        Some((_, digits)) => digits.parse().ok()?,
        None => 1,
    };
    (number > 0 && folder_name == numbered(name, number)).then_some(number)
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

impl OwnFolder {
    /// Makes a new one.
    pub fn make(root: &Path, name: &str) -> Result<OwnFolder, Error> {
        private_folder()
            .recursive(true)
            .create(root)
            .map_err(Error::io(root))?;
        loop {
            let path = unused_path(root, name);
            match private_folder().create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                made => made.map_err(Error::io(&path))?,
            }
            // An identical count may have been quicker to take it.
            if let Some(owner) = Lock::take(&path.join(OWNER))? {
                owner.write(file_name(&path)).map_err(Error::io(&path))?;
                return Ok(OwnFolder { path, owner });
            }
        }
    }

    /// Takes up a folder that an identical count has left, if there is one.
    pub fn find(root: &Path, request: &Request) -> Option<OwnFolder> {
        let name = name_of(request);
        entries(root)
            .ok()?
            .into_iter()
            .find_map(|path| OwnFolder::take_up(path, &name, request))
    }

    fn take_up(path: PathBuf, name: &str, request: &Request) -> Option<OwnFolder> {
        let number = number_in(file_name(&path), name)?;
        let folder = OwnFolder::lock(path)?;
        let signature = folder.owner.read().ok()?;
        let is_unsigned = signature.is_empty() && number <= HIGHEST_UNSIGNED_NUMBER;
        let is_original = signature == file_name(&folder.path) || is_unsigned;
        if !is_original || !folder.holds_only_checkpoints_of(request) {
            return None;
        }
        // If this fails, so will the first save, which says why.
        let _ = folder.owner.write(file_name(&folder.path));
        Some(folder)
    }

    /// `None` if it has no owner file, or a running count has that.
    fn lock(path: PathBuf) -> Option<OwnFolder> {
        if path.is_symlink() || path.join(OWNER).is_symlink() {
            return None;
        }
        let owner = Lock::take_existing(&path.join(OWNER))?;
        Some(OwnFolder { path, owner })
    }

    fn holds_only_checkpoints_of(&self, request: &Request) -> bool {
        self.checkpoints()
            .all(|path| match checkpoint::load(&path) {
                Ok(saved) if path.parent() == Some(&self.path) => saved.identity.answers(request),
                Ok(second) => second.identity.board == *request.board,
                Err(Error::Checkpoint { .. }) => {
                    checkpoint::shard_named_by(&path).is_some() && !checkpoint::is_too_new(&path)
                }
                Err(_) => false,
            })
    }

    /// Those of the count, and of the one that verifies it.
    fn checkpoints(&self) -> impl Iterator<Item = PathBuf> {
        let first = checkpoint::in_folder(&self.path);
        first
            .into_iter()
            .chain(checkpoint::in_folder(&self.path.join(SECOND_COUNT)))
    }

    /// Gives each damaged checkpoint a new name, so that its shard can be counted again, and says
    /// what was wrong.
    pub fn set_aside_damaged(&self) -> Result<Vec<Error>, Error> {
        let mut faults = Vec::new();
        for path in self.checkpoints() {
            if let Err(fault @ Error::Checkpoint { .. }) = checkpoint::load(&path) {
                let aside = path.with_extension("damaged");
                let aside = unused_path(path.parent().unwrap_or(&self.path), file_name(&aside));
                fs::rename(&path, aside).map_err(Error::io(&path))?;
                faults.push(fault);
            }
        }
        Ok(faults)
    }

    /// The CPU time of all the work that is saved in it.
    pub fn core_time(&self) -> Duration {
        let saved = self
            .checkpoints()
            .filter_map(|path| checkpoint::load(&path).ok());
        saved.fold(Duration::ZERO, |sum, saved| {
            sum.saturating_add(saved.ledger.core_time)
        })
    }

    /// Removes the checkpoints that `was_used` accepts, with their locks. The folder then goes too,
    /// unless it holds something else; this returns whether it went. A kill on the way leaves a
    /// count that can be resumed.
    pub fn remove(self, was_used: impl Fn(&Path, &Checkpoint) -> bool) -> io::Result<bool> {
        let second = self.path.join(SECOND_COUNT);
        if !second.is_symlink() {
            remove_shards(&second, &was_used)?;
            let _ = fs::remove_dir(second);
        }
        remove_shards(&self.path, &was_used)?;
        self.owner.write(RETIRED)?;
        // Windows cannot remove a file that is open, and NFS would leave a hidden one in its place.
        drop(self.owner);
        fs::remove_file(self.path.join(OWNER))?;
        match fs::remove_dir(&self.path) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(false),
            removed => removed.map(|()| true),
        }
    }
}

fn remove_shards(folder: &Path, was_used: impl Fn(&Path, &Checkpoint) -> bool) -> io::Result<()> {
    leftovers::sweep(folder, Duration::ZERO);
    for path in checkpoint::in_folder(folder) {
        let Ok(saved) = checkpoint::load(&path) else {
            continue;
        };
        // A copy under another name, or a link, is somebody's own doing.
        if path == checkpoint::path(folder, saved.shard)
            && !path.is_symlink()
            && was_used(folder, &saved)
        {
            fs::remove_file(&path)?;
        }
    }
    for path in entries(folder).unwrap_or_default() {
        if Lock::is_of_a_shard(&path) && !path.with_extension(checkpoint::FORMAT.name).exists() {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}

/// Release 0.2.0 removed a folder by first giving it a hidden name of 16 hexadecimal digits, and
/// could be killed, or thwarted by NFS, before the folder was gone.
pub(super) fn finish_earlier_removals(root: &Path) {
    for path in hidden_entries(root) {
        let digits = file_name(&path).trim_start_matches('.');
        if digits.len() == 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            match OwnFolder::lock(path.clone()) {
                Some(folder) => drop(folder.remove(|_, _| true)),
                None => drop(fs::remove_dir(path)),
            }
        }
    }
}

/// The XDG specification asks for mode 0700.
fn private_folder() -> DirBuilder {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}
