//! Keeps a shard's checkpoint in a folder, and refuses a folder that holds another count.

use super::file::{self, EXTENSION, has_extension, load, load_if_present};
use super::locks::{CLAIM_EXPIRES, Claim, lock_shard};
use super::{Checkpoint, Problem, Request};
use crate::engine::Stop;
use crate::run::job::Job;
use crate::run::ledger::Ledger;
use crate::{Error, Isa};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub(in crate::run) struct Store {
    folder: PathBuf,
    path: PathBuf,
    /// What the shard's file held when it was opened, or else a count not yet begun.
    opened: Checkpoint,
    has_precedent: bool,
    /// A finished file never changes, so it needs none, and opens even in a read-only folder.
    lock: Option<File>,
}

/// The count that a folder already holds, and the file that says so.
struct Precedent {
    path: PathBuf,
    problem: Problem,
}

impl Store {
    /// Opens the shard, and makes its job: the folder's if it has one, or else a new one.
    pub fn open(folder: &Path, request: &Request) -> Result<(Job, Store), Error> {
        let shard = request.shard;
        let path = folder.join(format!("shard-{}-of-{}.{EXTENSION}", shard.index(), shard.count()));
        let (mut saved, mut precedent) = inspect(folder, &path, request)?;
        let mut lock = None;
        if !saved.as_ref().is_some_and(|saved| saved.ledger.is_finished()) {
            if !folder.is_dir() {
                fs::create_dir_all(folder).map_err(Error::io(folder))?;
                file::sync_folder(&folder.join(".."));
            }
            lock = Some(lock_shard(&path, shard)?);
            // The previous holder may have saved since the first look.
            (saved, precedent) = inspect(folder, &path, request)?;
        }

        let job = match &precedent {
            Some(precedent) => precedent.problem.job(&precedent.path)?,
            None => request.new_job()?,
        };
        let problem = Problem::of(&job, shard.count());
        let opened = match saved {
            Some(saved) => Checkpoint { problem, ..saved },
            None => Checkpoint {
                problem,
                shard,
                isas: Vec::new(),
                ledger: Ledger::new(shard.positions(job.units())),
            },
        };
        Ok((job, Store { folder: folder.to_owned(), path, opened, has_precedent: precedent.is_some(), lock }))
    }

    /// As it was when the store was opened.
    pub fn ledger(&self) -> &Ledger {
        &self.opened.ledger
    }

    /// Whether the file was finished already, so that there is nothing to save.
    pub fn is_finished(&self) -> bool {
        self.lock.is_none()
    }

    /// Runs `first_save`, unless another count has taken the folder since it was opened.
    pub fn claim_folder(
        &self,
        stop: &Stop,
        first_save: impl FnOnce() -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.has_precedent {
            return first_save();
        }
        let _claim = Claim::take(&self.folder, &self.opened.problem, CLAIM_EXPIRES, stop)?;
        if let Some(newcomer) = find_precedent(&self.folder) {
            refuse_another_count(&newcomer.path, newcomer.problem.difference(&self.opened.problem))?;
        }
        first_save()
    }

    /// Saves `ledger`, to which `isa` has added.
    pub fn save(&self, ledger: Ledger, isa: Isa) -> Result<(), Error> {
        let mut isas = self.opened.isas.clone();
        if !isas.iter().any(|name| name == isa.name()) {
            isas.push(isa.name().to_owned());
        }
        let Checkpoint { problem, shard, .. } = &self.opened;
        file::save(&self.path, &Checkpoint { problem: problem.clone(), shard: *shard, isas, ledger })
    }
}

/// Reads the shard's file, or failing that a neighbour, and refuses those of another count.
fn inspect(
    folder: &Path,
    path: &Path,
    request: &Request,
) -> Result<(Option<Checkpoint>, Option<Precedent>), Error> {
    let saved = load_if_present(path)?;
    let precedent = match &saved {
        Some(saved) => Some(Precedent { path: path.to_owned(), problem: saved.problem.clone() }),
        None => find_precedent(folder),
    };
    if let Some(precedent) = &precedent {
        refuse_another_count(&precedent.path, request.difference(&precedent.problem))?;
    }
    if let Some(saved) = &saved
        && saved.shard != request.shard
    {
        return Err(Error::checkpoint(
            path,
            format!("it holds shard {}, not {}", saved.shard, request.shard),
        ));
    }
    Ok((saved, precedent))
}

pub(in crate::run) fn holds_a_count(folder: &Path) -> bool {
    find_precedent(folder).is_some()
}

/// Any readable checkpoint in the folder.
fn find_precedent(folder: &Path) -> Option<Precedent> {
    // Joined, because an empty path means the current folder everywhere but here.
    for entry in fs::read_dir(folder.join(".")).ok()?.flatten() {
        let path = folder.join(entry.file_name());
        if has_extension(&path)
            && let Ok(checkpoint) = load(&path)
        {
            return Some(Precedent { path, problem: checkpoint.problem });
        }
    }
    None
}

fn refuse_another_count(path: &Path, difference: Option<String>) -> Result<(), Error> {
    let Some(difference) = difference else { return Ok(()) };
    let message = format!(
        "it belongs to another count ({difference}); repeat the first command, or use another folder"
    );
    Err(Error::checkpoint(path, message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Board, Engine, Shard};

    #[test]
    fn of_two_counts_that_open_an_empty_folder_together_only_one_saves() {
        let folder = tempfile::tempdir().unwrap();
        let open = |n, index| {
            let (board, shard) = (Board::new(n).unwrap(), Shard::new(index, 3).unwrap());
            Store::open(
                folder.path(),
                &Request { board: &board, engine: Engine::Auto, shard, fits_in_memory: &|_| true },
            )
            .unwrap()
            .1
        };
        let begin = |store: Store| {
            store.claim_folder(&Stop::default(), || store.save(store.ledger().clone(), Isa::Portable))
        };
        let [first, stranger, sibling] = [open(8, 1), open(9, 2), open(8, 3)].map(begin);
        assert!(first.is_ok() && sibling.is_ok());
        assert!(stranger.unwrap_err().to_string().contains("its n is 8, not 9"));
        assert!(!folder.path().join("shard-2-of-3.checkpoint").exists());
    }
}
