//! Reads the checkpoints of a count, and keeps a summary of each shard.

use super::agreement::check_copies;
use super::cover::place_of;
use crate::run::checkpoint::{Checkpoint, Contribution, Problem, load};
use crate::run::stored::Origin;
use crate::{Error, Shard};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Files read at once. Bounds the memory, as only a summary of each is kept.
const FILES_AT_ONCE: usize = 1024;

/// What a shard's checkpoint says. Of several copies, this is the most advanced.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedShard {
    /// Which shard it is.
    pub shard: Shard,
    /// Its file.
    pub path: PathBuf,
    /// The share of its work that is saved, from 0 to 1.
    pub fraction_done: f64,
    /// Its part of the total, once it is finished.
    pub count: Option<u128>,
    /// How many of its pieces are finished.
    pub finished_pieces: u64,
    /// The CPU time of its saved work.
    pub core_time: Duration,
    /// The machines that did that work.
    pub contributions: Vec<Contribution>,
    /// The machine that saved it last, if that was recorded.
    pub last_to_save: Option<Origin>,
    /// Whether it is a part of the total. It is not if it lies inside a finished shard, or is
    /// unfinished and has been recut.
    pub is_in_use: bool,
    /// Positions counted.
    pub(super) done: u64,
}

impl SavedShard {
    fn of(path: &Path, Checkpoint { shard, history, ledger, .. }: &Checkpoint) -> SavedShard {
        let is_finished = ledger.is_finished();
        SavedShard {
            shard: *shard,
            path: path.to_owned(),
            fraction_done: ledger.fraction_done(),
            count: is_finished.then(|| ledger.total()),
            finished_pieces: if is_finished { ledger.sums.len() } else { ledger.finished_pieces().count() }
                as u64,
            core_time: ledger.core_time,
            contributions: history.contributions(),
            last_to_save: history.last_to_save().cloned(),
            is_in_use: false,
            done: ledger.done(),
        }
    }
}

/// The count that some files are parts of.
#[derive(Clone, Debug)]
pub(super) struct Identity {
    /// With a fingerprint if any file has one.
    pub problem: Problem,
    /// The file that `problem` is from.
    pub witness: PathBuf,
}

impl Identity {
    fn admit(&mut self, path: &Path, problem: &Problem) -> Result<(), Error> {
        if let Some(difference) = problem.difference(&self.problem) {
            let message =
                format!("it belongs to another count than {} ({difference})", self.witness.display());
            return Err(Error::checkpoint(path, message));
        }
        if self.problem.fingerprint.is_none() && problem.fingerprint.is_some() {
            *self = Identity { problem: problem.clone(), witness: path.to_owned() };
        }
        Ok(())
    }
}

/// The shards in some `paths`, sorted by [`place_of`].
pub(super) fn read(paths: &[PathBuf]) -> Result<(Identity, Vec<SavedShard>), Error> {
    let mut identity = Identity { problem: load(&paths[0])?.problem, witness: paths[0].clone() };
    let mut shards = BTreeMap::<_, (SavedShard, Vec<&Path>)>::new();
    let mut without_fingerprint = None;
    for paths in paths.chunks(FILES_AT_ONCE) {
        let loaded: Vec<_> = paths.par_iter().map(|path| load(path)).collect();
        for (path, checkpoint) in paths.iter().zip(loaded) {
            let checkpoint = checkpoint?;
            identity.admit(path, &checkpoint.problem)?;
            if checkpoint.problem.fingerprint.is_none() {
                without_fingerprint = Some(path);
            }
            let saved = SavedShard::of(path, &checkpoint);
            let (best, copies) = shards.entry(place_of(saved.shard)).or_insert((saved.clone(), Vec::new()));
            if saved.done > best.done {
                *best = saved;
            }
            copies.push(path);
        }
    }
    if let Some(path) = without_fingerprint.filter(|_| identity.problem.fingerprint.is_some()) {
        // A format 1 file holds the units of a released plan, which are this program's own.
        let released = Problem { fingerprint: None, ..identity.problem.clone() }.job(path)?;
        identity.admit(path, &Problem::of(&released))?;
    }
    for (_, copies) in shards.values().filter(|(_, copies)| copies.len() > 1) {
        check_copies(copies)?;
    }
    Ok((identity, shards.into_values().map(|(saved, _)| saved).collect()))
}
