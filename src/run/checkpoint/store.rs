//! Keeps a shard's checkpoint in a folder, and refuses a folder that holds another count.

use super::locks::{CLAIM_EXPIRES, Claim, lock_shard};
use super::neighbours::{Precedent, file_stem};
use super::{Checkpoint, FORMAT, History, Problem, Request, format};
use crate::engine::Stop;
use crate::run::job::Job;
use crate::run::ledger::Ledger;
use crate::run::stored::{Origin, sync_folder};
use crate::{Error, Isa};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(in crate::run) struct Store {
    folder: PathBuf,
    path: PathBuf,
    /// What the shard's file held when it was opened, or else a count not yet begun.
    opened: Checkpoint,
    origin: Origin,
    has_precedent: bool,
    /// A finished file never changes, so it needs none, and opens even in a read-only folder.
    lock: Option<File>,
}

impl Store {
    /// Opens the shard, and makes its job: the folder's if it has one, or else a new one.
    pub fn open(folder: &Path, request: &Request) -> Result<(Job, Store), Error> {
        let shard = request.shard;
        let path = folder.join(file_stem(shard)).with_extension(FORMAT.name);
        let (mut saved, mut precedent) = inspect(folder, &path, request)?;
        let mut lock = None;
        if !saved.as_ref().is_some_and(|saved| saved.ledger.is_finished()) {
            if !folder.is_dir() {
                fs::create_dir_all(folder).map_err(Error::io(folder))?;
                sync_folder(&folder.join(".."));
            }
            lock = Some(lock_shard(&path, shard)?);
            // The previous holder may have saved since the first look.
            (saved, precedent) = inspect(folder, &path, request)?;
        }

        let job = match &precedent {
            Some(precedent) => precedent.problem.job(&precedent.path)?,
            None => request.new_job()?,
        };
        let problem = Problem::of(&job);
        let opened = match saved {
            Some(saved) => Checkpoint { problem, ..saved },
            None => Checkpoint {
                problem,
                shard,
                history: History::default(),
                ledger: Ledger::new(shard.positions(job.units())),
            },
        };
        let has_precedent = precedent.is_some();
        Ok((
            job,
            Store { folder: folder.to_owned(), path, opened, origin: Origin::here(), has_precedent, lock },
        ))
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
        let Checkpoint { problem, shard, .. } = &self.opened;
        let _claim = Claim::take(&self.folder, problem, shard.count(), CLAIM_EXPIRES, stop)?;
        if let Some(newcomer) = Precedent::find(&self.folder) {
            newcomer.admit(*shard, newcomer.problem.difference(problem))?;
        }
        first_save()
    }

    /// Saves `ledger`, to which `isa` has added.
    pub fn save(&self, ledger: Ledger, isa: Isa) -> Result<(), Error> {
        let Checkpoint { problem, shard, history, ledger: opened } = &self.opened;
        let history = history.continued(self.origin.saving_now(), isa.name(), opened, &ledger);
        format::save(&self.path, &Checkpoint { problem: problem.clone(), shard: *shard, history, ledger })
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
        Some(saved) if saved.shard != request.shard => {
            return Err(Error::checkpoint(
                path,
                format!("it holds shard {}, not {}", saved.shard, request.shard),
            ));
        }
        Some(saved) => {
            Some(Precedent { path: path.to_owned(), problem: saved.problem.clone(), shard: saved.shard })
        }
        None => Precedent::find(folder),
    };
    if let Some(precedent) = &precedent {
        precedent.admit(request.shard, request.difference(&precedent.problem))?;
    }
    Ok((saved, precedent))
}

fn load_if_present(path: &Path) -> Result<Option<Checkpoint>, Error> {
    match format::load(path) {
        Err(Error::Io { cause, .. })
            if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
        {
            Ok(None)
        }
        loaded => loaded.map(Some),
    }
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
