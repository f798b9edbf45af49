//! Reads the checkpoints of a count, and keeps a summary of each shard.

use super::cover::place_of;
use super::files::{Files, folders_of};
use super::{Campaign, Verdict};
use crate::record::formats::checkpoint::{Checkpoint, load};
use crate::record::formats::{Contribution, Identity, Origin};
use crate::run::ShardList;
use crate::{Error, Shard};
use rayon::prelude::*;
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
    /// Positions counted.
    pub(super) done: u64,
    /// Batches that were being counted when it was saved.
    pub(super) in_flight: u64,
    /// Those before its last finished one, in order.
    pub(crate) unfinished_pieces: Vec<usize>,
    /// All its files.
    pub(super) copies: Vec<PathBuf>,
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
            count: ledger.is_finished().then(|| ledger.total()),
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
            copies: Vec::new(),
        }
    }
}

/// A campaign that is still to be put together and judged. Fails if the files are of different counts, or none
/// of them can be read.
pub(super) fn read(
    Files {
        checkpoints,
        folders,
    }: Files,
) -> Result<Campaign, Error> {
    let mut shards = BTreeMap::<_, SavedShard>::new();
    let mut unreadable = Vec::new();
    // The first file with a fingerprint, and the first of format 1, which has none.
    let mut newer: Option<Witness> = None;
    let mut older: Option<Witness> = None;
    for paths in Vec::from_iter(checkpoints).chunks(FILES_AT_ONCE) {
        for (path, loaded) in paths
            .iter()
            .zip(paths.par_iter().map(|path| load(path)).collect::<Vec<_>>())
        {
            let loaded = loaded.map_err(|error| unreadable.push((path.clone(), cause_of(error))));
            let Ok(checkpoint) = loaded else { continue };
            let identity = &checkpoint.identity;
            let witness = if identity.fingerprint.is_some() {
                &mut newer
            } else {
                &mut older
            };
            let witness = witness.get_or_insert_with(|| Witness {
                identity: identity.clone(),
                path: path.clone(),
            });
            admit(witness, path, identity)?;
            let saved = SavedShard::of(path, &checkpoint);
            let best = shards
                .entry(place_of(saved.shard))
                .or_insert_with(|| saved.clone());
            if saved.done > best.done {
                *best = SavedShard {
                    copies: std::mem::take(&mut best.copies),
                    ..saved
                };
            }
            best.copies.push(path.clone());
        }
    }
    if let (
        Some(witness),
        Some(Witness {
            identity: old,
            path,
        }),
    ) = (&newer, &older)
    {
        admit(witness, path, old)?;
        // A format 1 file holds the units of a released plan, which are this program's own.
        admit(witness, path, &Identity::of(&old.job(path)?))?;
    }
    let Some(Witness {
        identity,
        path: witness,
    }) = newer.or(older)
    else {
        let (path, why) = unreadable.swap_remove(0);
        return Err(Error::checkpoint(path, why));
    };
    Ok(Campaign {
        identity,
        witness,
        positions_done: 0,
        cuts: shards.keys().map(|&(_, cut)| cut).collect(),
        shards: shards.into_values().collect(),
        missing: ShardList::default(),
        each_missing: OnceLock::new(),
        folders,
        unreadable,
        verdict: Verdict::Unfinished,
    })
}

/// A file that says which count the others must be of.
struct Witness {
    identity: Identity,
    path: PathBuf,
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
