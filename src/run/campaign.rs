//! Gathers the checkpoints of one count, to add them up or see how far they are.

use super::checkpoint::{Checkpoint, EXTENSION, Problem, load};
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
    pub(super) problem: Problem,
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
        let (mut paths, mut first_place) = (Vec::new(), None);
        for place in places {
            find_checkpoints(place.as_ref(), &mut paths)?;
            first_place.get_or_insert_with(|| place.as_ref().to_owned());
        }
        paths.sort();
        let Some(first) = paths.first() else {
            let message = format!("no *.{EXTENSION} files here");
            return Err(Error::Checkpoint { path: first_place.unwrap_or_default(), message });
        };
        let mut campaign = Campaign { problem: load(first)?.problem, shards: BTreeMap::new() };
        let mut copies = BTreeMap::<u32, Vec<&Path>>::new();
        for paths in paths.chunks(FILES_AT_ONCE) {
            let loaded: Vec<_> = paths.par_iter().map(|path| load(path)).collect();
            for (path, checkpoint) in paths.iter().zip(loaded) {
                let checkpoint = checkpoint?;
                if let Some(difference) = checkpoint.problem.difference(&campaign.problem) {
                    let message =
                        format!("it belongs to another count than {} ({difference})", first.display());
                    return Err(Error::Checkpoint { path: path.clone(), message });
                }
                let copies = copies.entry(checkpoint.shard.index()).or_default();
                copies
                    .iter()
                    .try_for_each(|&other| check_agreement([(other, &load(other)?), (path, &checkpoint)]))?;
                copies.push(path);
                campaign.add(path, &checkpoint);
            }
        }
        Ok(campaign)
    }

    fn add(&mut self, path: &Path, Checkpoint { shard, ledger, .. }: &Checkpoint) {
        if self.shards.get(&shard.index()).is_none_or(|known| known.done < ledger.done()) {
            let summary = Summary {
                path: path.to_owned(),
                finished_pieces: match ledger.is_finished() {
                    true => ledger.sums.len(),
                    false => (0..ledger.sums.len()).filter(|&piece| ledger.is_piece_finished(piece)).count(),
                },
                done: ledger.done(),
                count: ledger.is_finished().then(|| ledger.total()),
                core_time: ledger.core_time,
            };
            self.shards.insert(shard.index(), summary);
        }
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
        let done = self.fraction_done();
        Duration::try_from_secs_f64(self.core_time().as_secs_f64() * (1.0 - done) / done).ok()
    }

    fn count_of(&self, index: u32) -> Option<u128> {
        self.shards.get(&index)?.count
    }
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
        } else if path.extension().is_some_and(|extension| extension == EXTENSION) {
            found.push(path);
        }
    }
    Ok(())
}

/// Two runs of one shard must agree on every piece that both have finished.
fn check_agreement([(path, a), (other_path, b)]: [(&Path, &Checkpoint); 2]) -> Result<(), Error> {
    let shared = |&piece: &usize| a.ledger.is_piece_finished(piece) && b.ledger.is_piece_finished(piece);
    let mut pieces = (0..a.ledger.sums.len()).filter(shared);
    let Some(piece) = pieces.find(|&piece| a.ledger.sums[piece] != b.ledger.sums[piece]) else {
        return Ok(());
    };
    Err(Error::Mismatch(format!(
        "shard {} ran twice with different results: piece {} is {} in {}, but {} in {}",
        a.shard,
        piece + 1,
        a.ledger.sums[piece],
        path.display(),
        b.ledger.sums[piece],
        other_path.display()
    )))
}
