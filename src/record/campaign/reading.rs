//! Reads the checkpoints of a count, and keeps a summary of each shard.

use super::cover::place_of;
use super::files::{Files, folders_of};
use super::{Campaign, Verdict};
use crate::record::formats::checkpoint::{Checkpoint, load};
use crate::record::formats::{Contribution, Identity, Origin};
use crate::run::ShardList;
use crate::run::shard::Point;
use crate::run::sums::Sums;
use crate::{Error, Shard};
use rayon::prelude::*;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

/// Files read at once. Bounds the memory, as only a summary of each is kept.
const FILES_AT_ONCE: usize = 32;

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
    /// Once it is finished.
    pub(crate) sums: Option<Sums>,
    /// Positions counted.
    pub(super) done: u64,
    /// Batches that were being counted when it was saved.
    pub(super) in_flight: u64,
    /// Those before its last finished one, in order.
    pub(crate) unfinished_pieces: Vec<usize>,
    /// All its files.
    pub(super) copies: Vec<PathBuf>,
    /// Those of them that have a finished piece.
    copies_with_work: Vec<PathBuf>,
}

impl SavedShard {
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Those of all its copies, and of the files that they link to.
    pub(crate) fn folders(&self) -> BTreeSet<PathBuf> {
        self.copies
            .iter()
            .flat_map(|path| folders_of(path))
            .collect()
    }

    /// Its own file, and then every other copy that has a finished piece.
    pub(crate) fn files_with_work(&self) -> impl Iterator<Item = &PathBuf> {
        let others = self
            .copies_with_work
            .iter()
            .filter(|&path| *path != self.path);
        std::iter::once(&self.path).chain(others)
    }

    /// Takes in another copy of the shard, and keeps the summary of the more advanced.
    fn include(&mut self, mut other: SavedShard) {
        self.copies.append(&mut other.copies);
        self.copies_with_work.append(&mut other.copies_with_work);
        // A copy without a balance must not hide what the balance of another would show.
        let worth = |saved: &SavedShard| {
            (
                saved.done,
                saved.sums.is_some_and(|sums| sums.balance.is_some()),
            )
        };
        if worth(&other) > worth(self) {
            other.copies = std::mem::take(&mut self.copies);
            other.copies_with_work = std::mem::take(&mut self.copies_with_work);
            *self = other;
        }
    }

    fn of(
        path: &Path,
        Checkpoint {
            shard,
            history,
            ledger,
            ..
        }: &Checkpoint,
    ) -> SavedShard {
        let finished = ledger.finished_pieces().count();
        let last = ledger.finished_pieces().last().unwrap_or(0);
        SavedShard {
            shard: *shard,
            path: path.to_owned(),
            fraction_done: ledger.fraction_done(),
            count: ledger.is_finished().then(|| ledger.total().solutions),
            sums: ledger.is_finished().then(|| ledger.total()),
            finished_pieces: finished as u64,
            unfinished_pieces: (0..last)
                .filter(|&piece| !ledger.is_piece_finished(piece))
                .collect(),
            core_time: ledger.core_time,
            contributions: history.contributions(),
            last_to_save: history.last_to_save().cloned(),
            is_in_use: false,
            done: ledger.done(),
            in_flight: ledger.pending.len() as u64,
            copies: vec![path.to_owned()],
            copies_with_work: Vec::from_iter((finished > 0).then(|| path.to_owned())),
        }
    }
}

/// A campaign for each engine and plan, still to be put together and judged. Fails if the files are
/// of different boards, or none of them can be read.
pub(super) fn read(files: Files) -> Result<Vec<Campaign>, Error> {
    let mut counts = Vec::<OneCount>::new();
    let mut unreadable = Vec::new();
    for paths in files.checkpoints.chunks(FILES_AT_ONCE) {
        let loaded: Vec<_> = paths.par_iter().map(|path| load(path)).collect();
        for (path, loaded) in paths.iter().zip(loaded) {
            match loaded {
                Ok(checkpoint) => {
                    count_of(&mut counts, path, &checkpoint.identity)?.add(path, &checkpoint)?
                }
                Err(error) => unreadable.push((path.clone(), cause_of(error))),
            }
        }
    }
    if counts.is_empty() {
        let (path, why) = unreadable.swap_remove(0);
        return Err(Error::checkpoint(path, why));
    }
    // Findings may lie in a folder that has no checkpoint, and could be of any of the counts.
    let mut without_checkpoints = files.folders;
    without_checkpoints.retain(|folder| !counts.iter().any(|count| count.folders.contains(folder)));
    let campaign = |mut count: OneCount| {
        count.folders.extend(without_checkpoints.iter().cloned());
        count.into_campaign(std::mem::take(&mut unreadable))
    };
    counts.into_iter().map(campaign).collect()
}

/// The one that a file at `path` belongs to, which may be new.
fn count_of<'a>(
    counts: &'a mut Vec<OneCount>,
    path: &Path,
    identity: &Identity,
) -> Result<&'a mut OneCount, Error> {
    if let Some(count) = counts
        .first()
        .filter(|count| count.first.identity.board != identity.board)
    {
        admit(&count.first, path, identity)?;
    }
    let is_its = |count: &OneCount| {
        count.first.identity.engine == identity.engine && count.first.identity.plan == identity.plan
    };
    let index = counts.iter().position(is_its).unwrap_or(counts.len());
    if index == counts.len() {
        counts.push(OneCount {
            first: Witness::new(path, identity),
            newer: None,
            older: None,
            shards: BTreeMap::new(),
            folders: BTreeSet::new(),
        });
    }
    Ok(&mut counts[index])
}

/// The files of one engine and plan.
struct OneCount {
    first: Witness,
    /// The first file with a fingerprint.
    newer: Option<Witness>,
    /// The first of format 1, which has none.
    older: Option<Witness>,
    shards: BTreeMap<(Point, u32), SavedShard>,
    folders: BTreeSet<PathBuf>,
}

impl OneCount {
    fn add(&mut self, path: &Path, checkpoint: &Checkpoint) -> Result<(), Error> {
        let identity = &checkpoint.identity;
        let witness = match identity.fingerprint {
            Some(_) => &mut self.newer,
            None => &mut self.older,
        };
        admit(
            witness.get_or_insert_with(|| Witness::new(path, identity)),
            path,
            identity,
        )?;
        self.folders.extend(folders_of(path));
        let saved = SavedShard::of(path, checkpoint);
        match self.shards.entry(place_of(saved.shard)) {
            Entry::Occupied(mut best) => best.get_mut().include(saved),
            Entry::Vacant(place) => {
                place.insert(saved);
            }
        }
        Ok(())
    }

    fn into_campaign(self, unreadable: Vec<(PathBuf, String)>) -> Result<Campaign, Error> {
        if let (Some(newer), Some(older)) = (&self.newer, &self.older) {
            admit(newer, &older.path, &older.identity)?;
            // A format 1 file holds the units of a released plan, which are this program's own.
            admit(
                newer,
                &older.path,
                &Identity::of(&older.identity.job(&older.path)?),
            )?;
        }
        let witness = self.newer.unwrap_or(self.first);
        Ok(Campaign {
            identity: witness.identity,
            witness: witness.path,
            positions_done: 0,
            cuts: self.shards.keys().map(|&(_, cut)| cut).collect(),
            shards: self.shards.into_values().collect(),
            missing: ShardList::default(),
            each_missing: OnceLock::new(),
            folders: self.folders,
            unreadable,
            second_counts: Vec::new(),
            verdict: Verdict::Unfinished,
            contradiction: None,
        })
    }
}

/// For two counts by different engines or plans that cannot be compared.
pub(super) fn of_another_count(first: &Campaign, second: &Campaign) -> Error {
    let difference = second
        .identity
        .difference(&first.identity)
        .unwrap_or_default();
    let fault = format!(
        "it belongs to another count than {} ({difference}); two counts can be compared only once \
         both are whole, each in its own folder",
        first.witness.display()
    );
    Error::checkpoint(&second.witness, fault)
}

/// A file that says which count the others must be of.
struct Witness {
    identity: Identity,
    path: PathBuf,
}

impl Witness {
    fn new(path: &Path, identity: &Identity) -> Witness {
        Witness {
            identity: identity.clone(),
            path: path.to_owned(),
        }
    }
}

fn admit(witness: &Witness, path: &Path, identity: &Identity) -> Result<(), Error> {
    let Some(difference) = identity.difference(&witness.identity) else {
        return Ok(());
    };
    let fault = format!(
        "it belongs to another count than {} ({difference})",
        witness.path.display()
    );
    Err(Error::checkpoint(path, fault))
}

fn cause_of(error: Error) -> String {
    match error {
        Error::Checkpoint { message, .. } => message,
        Error::Io { cause, .. } => cause.to_string(),
        other => other.to_string(),
    }
}
