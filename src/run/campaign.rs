//! Gathers the checkpoints of one count, to add them up or see how far they are.

use super::checkpoint::{Checkpoint, EXTENSION, Problem, has_extension, load};
use super::job::Job;
use super::session::time_left;
use crate::{Board, Engine, Error};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Files read at once. Bounds the memory, as only a summary of each is kept.
const FILES_AT_ONCE: usize = 1024;

/// The saved shards of one count.
///
/// ```
/// use queencount::{Campaign, Counter, Shard};
/// # let temporary = tempfile::tempdir().unwrap();
/// # let folder = temporary.path();
/// Counter::new(12).shard(Shard::new(1, 2)?).checkpoint(folder).run()?;
/// assert_eq!(Campaign::open([folder])?.unfinished(), [2]);
///
/// Counter::new(12).shard(Shard::new(2, 2)?).checkpoint(folder).run()?;
/// assert_eq!(Campaign::open([folder])?.total(), Some(14_200));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Campaign {
    /// With a fingerprint if any file has one.
    pub(super) problem: Problem,
    /// The file that `problem` is from.
    witness: PathBuf,
    /// The most advanced copy of each shard, by index.
    pub(super) shards: BTreeMap<u32, Summary>,
}

#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub path: PathBuf,
    pub finished_pieces: usize,
    done: u64,
    /// Once it is finished.
    count: Option<u128>,
    core_time: Duration,
}

impl Campaign {
    /// Reads the checkpoints in some folders and those below them, or the named files.
    ///
    /// Fails with [`Error::Mismatch`] if two copies of a shard disagree, and with
    /// [`Error::Checkpoint`] if a file is damaged or belongs to another count.
    pub fn open(places: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Campaign, Error> {
        let paths = find_all(places)?;
        let mut campaign = Campaign {
            problem: load(&paths[0])?.problem,
            witness: paths[0].clone(),
            shards: BTreeMap::new(),
        };
        let mut copies = BTreeMap::<u32, Vec<&Path>>::new();
        let mut without_fingerprint = None;
        for paths in paths.chunks(FILES_AT_ONCE) {
            let loaded: Vec<_> = paths.par_iter().map(|path| load(path)).collect();
            for (path, checkpoint) in paths.iter().zip(loaded) {
                let checkpoint = checkpoint?;
                campaign.add(path, &checkpoint)?;
                copies.entry(checkpoint.shard.index()).or_default().push(path);
                if checkpoint.problem.fingerprint.is_none() {
                    without_fingerprint = Some(path);
                }
            }
        }
        if let Some(path) = without_fingerprint.filter(|_| campaign.problem.fingerprint.is_some()) {
            // A format 1 file holds the units of a released plan, which are this program's own.
            let released = Problem { fingerprint: None, ..campaign.problem.clone() }.job(path)?;
            campaign.refuse_stranger(path, &Problem::of(&released, campaign.problem.shards))?;
        }
        for copies in copies.values().filter(|copies| copies.len() > 1) {
            check_agreement(copies)?;
        }
        Ok(campaign)
    }

    fn refuse_stranger(&self, path: &Path, problem: &Problem) -> Result<(), Error> {
        let Some(difference) = problem.difference(&self.problem) else { return Ok(()) };
        let witness = self.witness.display();
        Err(Error::checkpoint(path, format!("it belongs to another count than {witness} ({difference})")))
    }

    fn add(
        &mut self,
        path: &Path,
        Checkpoint { problem, shard, ledger, .. }: &Checkpoint,
    ) -> Result<(), Error> {
        self.refuse_stranger(path, problem)?;
        if self.problem.fingerprint.is_none() && problem.fingerprint.is_some() {
            self.problem = problem.clone();
            self.witness = path.to_owned();
        }
        let is_most_advanced = self.shards.get(&shard.index()).is_none_or(|known| known.done < ledger.done());
        if is_most_advanced {
            let is_finished = ledger.is_finished();
            let summary = Summary {
                path: path.to_owned(),
                finished_pieces: if is_finished {
                    ledger.sums.len()
                } else {
                    ledger.finished_pieces().count()
                },
                done: ledger.done(),
                count: is_finished.then(|| ledger.total()),
                core_time: ledger.core_time,
            };
            self.shards.insert(shard.index(), summary);
        }
        Ok(())
    }

    /// The job that the files are parts of, if this program can count it.
    pub(super) fn job(&self) -> Result<Job, Error> {
        self.problem.job(&self.witness)
    }

    /// The board being counted.
    pub fn board(&self) -> &Board {
        &self.problem.board
    }

    /// The engine that counts it.
    pub fn engine(&self) -> Engine {
        self.problem.engine
    }

    /// How many shards the count has.
    pub fn shard_count(&self) -> u32 {
        self.problem.shards
    }

    /// The shards, from 1, that are missing or not finished.
    pub fn unfinished(&self) -> Vec<u32> {
        (1..=self.shard_count()).filter(|index| self.count_of(*index).is_none()).collect()
    }

    /// The number of solutions, once every shard is finished.
    pub fn total(&self) -> Option<u128> {
        (1..=self.shard_count()).map(|index| self.count_of(index)).sum()
    }

    /// The share of the work that is saved, from 0 to 1.
    pub fn fraction_done(&self) -> f64 {
        let done: u64 = self.shards.values().map(|shard| shard.done).sum();
        if self.problem.units == 0 { 1.0 } else { done as f64 / self.problem.units as f64 }
    }

    /// The CPU time that the saved work took.
    pub fn core_time(&self) -> Duration {
        self.shards.values().fold(Duration::ZERO, |sum, shard| sum.saturating_add(shard.core_time))
    }

    /// A projection of the CPU time still needed, once some work is saved.
    pub fn core_time_left(&self) -> Option<Duration> {
        time_left(0.0, self.fraction_done(), self.core_time())
    }

    fn count_of(&self, index: u32) -> Option<u128> {
        self.shards.get(&index)?.count
    }
}

/// The checkpoints in `places`, sorted; at least one.
fn find_all(places: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>, Error> {
    let (mut paths, mut first_place) = (Vec::new(), None);
    for place in places {
        find_checkpoints(place.as_ref(), &mut paths)?;
        first_place.get_or_insert_with(|| place.as_ref().to_owned());
    }
    if paths.is_empty() {
        return Err(Error::checkpoint(
            first_place.unwrap_or_default(),
            format!("no *.{EXTENSION} files here"),
        ));
    }
    paths.sort();
    Ok(paths)
}

fn find_checkpoints(place: &Path, found: &mut Vec<PathBuf>) -> Result<(), Error> {
    if place.is_file() {
        found.push(place.to_owned());
        return Ok(());
    }
    for entry in place.read_dir().map_err(Error::io(place))? {
        let entry = entry.map_err(Error::io(place))?;
        let path = entry.path();
        // Hidden files are the litter of copying tools; links to folders could loop.
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_checkpoints(&path, found)?;
        } else if has_extension(&path) {
            found.push(path);
        }
    }
    Ok(())
}

/// The copies of one shard must agree on every piece that two of them have finished.
fn check_agreement(copies: &[&Path]) -> Result<(), Error> {
    let mut first_seen = BTreeMap::<usize, (u128, &Path)>::new();
    for &path in copies {
        let Checkpoint { shard, ledger, .. } = load(path)?;
        for piece in ledger.finished_pieces() {
            let sum = ledger.sums[piece];
            let (first_sum, first_path) = *first_seen.entry(piece).or_insert((sum, path));
            if sum != first_sum {
                return Err(Error::Mismatch(format!(
                    "shard {shard} ran twice with different results: piece {} is {first_sum} in {}, but {sum} in {}",
                    piece + 1,
                    first_path.display(),
                    path.display()
                )));
            }
        }
    }
    Ok(())
}
