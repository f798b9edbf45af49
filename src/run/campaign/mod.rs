//! Gathers the checkpoints of one count, to add them up or see how far they are.

mod agreement;
mod cover;
mod files;
mod reading;

use super::checkpoint::{Contribution, Problem};
use super::job::Job;
use super::session::{Session, time_left};
use super::settings::Settings;
use super::symmetry::{self, Symmetry};
use crate::{Board, Engine, Error, Shard};
use files::Files;
use reading::Identity;
pub use reading::SavedShard;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The saved shards of one count. They may be of different cuts, as long as any two lie apart or one
/// inside the other.
///
/// ```
/// use queencount::{Campaign, Counter, Shard};
/// # let temporary = tempfile::tempdir().unwrap();
/// # let folder = temporary.path();
/// let count = |index, of| Counter::new(12).shard(Shard::new(index, of)?).checkpoint(folder).run();
/// count(1, 2)?;
/// assert_eq!(Campaign::open([folder])?.unfinished(), [2]);
///
/// // The second half, recut in two.
/// count(3, 4)?;
/// assert_eq!(Campaign::open([folder])?.missing(), [Shard::new(4, 4)?]);
/// count(4, 4)?;
/// assert_eq!(Campaign::open([folder])?.total(), Some(14_200));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Campaign {
    identity: Identity,
    shards: Vec<SavedShard>,
    missing: Vec<Shard>,
    positions_done: u64,
    folders: BTreeSet<PathBuf>,
}

impl Campaign {
    /// Reads the checkpoints in some folders and those below them, or the named files.
    ///
    /// Fails with [`Error::Mismatch`] if two copies of a shard disagree, or a shard and its recut; and with
    /// [`Error::Checkpoint`] if a file is damaged, belongs to another count, or partly overlaps another.
    pub fn open(places: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Campaign, Error> {
        let Files { checkpoints, folders } = Files::find(places)?;
        let (identity, mut shards) = reading::read(&Vec::from_iter(checkpoints))?;
        let parents = cover::parents(&shards)?;
        agreement::check_nested(&shards, &parents, identity.problem.units)?;
        cover::mark_those_in_use(&mut shards, &parents);
        let (missing, positions_done) = (cover::missing(&shards)?, cover::positions_done(&shards, &parents));
        Ok(Campaign { identity, shards, missing, positions_done, folders })
    }

    pub(super) fn problem(&self) -> &Problem {
        &self.identity.problem
    }

    /// The job that the files are parts of, if this program can count it.
    pub(super) fn job(&self) -> Result<Job, Error> {
        self.problem().job(&self.identity.witness)
    }

    /// Those beside the shards, as they are now.
    pub(super) fn audit_records(&self) -> BTreeSet<PathBuf> {
        files::audit_records(&self.folders)
    }

    /// The board being counted.
    pub fn board(&self) -> &Board {
        &self.problem().board
    }

    /// The engine that counts it.
    pub fn engine(&self) -> Engine {
        self.problem().engine
    }

    /// The engine that [`Counter::verify`](crate::Counter::verify) would set against that one.
    pub fn other_engine(&self) -> Engine {
        (self.engine().facts().second_opinion)(self.board())
    }

    /// The version of the engine's cut into units.
    pub fn plan(&self) -> u32 {
        self.problem().plan
    }

    /// How many units the count has.
    pub fn units(&self) -> u64 {
        self.problem().units
    }

    /// A checksum of what the units hold, in hexadecimal. The first release's files have none, and get
    /// that of the plan that they name; that fails if this program lacks it.
    pub fn fingerprint(&self) -> Result<String, Error> {
        match self.problem().fingerprint {
            Some(fingerprint) => Ok(fingerprint.to_string()),
            None => Ok(self.job()?.fingerprint().to_string()),
        }
    }

    /// The shards that have a checkpoint, in their order in the count. Each comes before those inside it.
    pub fn shards(&self) -> &[SavedShard] {
        &self.shards
    }

    /// The shards still to count or to finish, in their order in the count. Of a recut shard, these are
    /// the finer ones.
    pub fn missing(&self) -> &[Shard] {
        &self.missing
    }

    /// How many shards the count has, in its coarsest cut.
    pub fn shard_count(&self) -> u32 {
        self.shards.iter().map(|saved| saved.shard.count()).min().expect("a campaign has a shard")
    }

    /// The shards of that cut, from 1, that are missing or not finished, nor made up for by finer ones.
    pub fn unfinished(&self) -> Vec<u32> {
        let (coarsest, mut unfinished) = (u64::from(self.shard_count()), BTreeSet::new());
        for shard in &self.missing {
            let (index, count) = (u64::from(shard.index()), u64::from(shard.count()));
            unfinished.extend(
                ((index - 1) * coarsest / count + 1) as u32..=(index * coarsest).div_ceil(count) as u32,
            );
        }
        unfinished.into_iter().collect()
    }

    /// The number of solutions, once no shard is missing.
    pub fn total(&self) -> Option<u128> {
        if !self.missing.is_empty() {
            return None;
        }
        self.shards.iter().filter(|saved| saved.is_in_use).map(|saved| saved.count).sum()
    }

    /// The solutions up to rotation and reflection, once there is a total; for empty boards. It runs a search
    /// of its own. Fails with [`Error::Mismatch`] if the total cannot form whole classes.
    ///
    /// ```
    /// # let temporary = tempfile::tempdir().unwrap();
    /// # let folder = temporary.path();
    /// queencount::Counter::new(8).checkpoint(folder).run()?;
    /// let symmetry = queencount::Campaign::open([folder])?.symmetry()?.unwrap();
    /// assert_eq!((symmetry.unique, symmetry.half_turn, symmetry.quarter_turn), (12, 4, 0));
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn symmetry(&self) -> Result<Option<Symmetry>, Error> {
        symmetry::refuse_constraints(self.board())?;
        let Some(total) = self.total() else { return Ok(None) };
        symmetry::search(&Session::new(&Settings::default())?, self.board().n(), total).map(Some)
    }

    /// The share of the work that is saved, from 0 to 1.
    pub fn fraction_done(&self) -> f64 {
        if self.units() == 0 { 1.0 } else { self.positions_done as f64 / self.units() as f64 }
    }

    /// The CPU time that the saved work took, that of recut shards included.
    pub fn core_time(&self) -> Duration {
        self.shards.iter().fold(Duration::ZERO, |sum, saved| sum.saturating_add(saved.core_time))
    }

    /// A projection of the CPU time still needed, once some work is saved.
    pub fn core_time_left(&self) -> Option<Duration> {
        // Recut shards have paid for some positions twice.
        let paid_for: f64 = self.shards.iter().map(|saved| saved.done as f64).sum();
        let useful_share = if paid_for == 0.0 { 1.0 } else { self.positions_done as f64 / paid_for };
        let useful = Duration::try_from_secs_f64(self.core_time().as_secs_f64() * useful_share).ok()?;
        time_left(0.0, self.fraction_done(), useful)
    }

    /// The work of all shards, summed for each machine, version and instruction set.
    pub fn contributions(&self) -> Vec<Contribution> {
        let mut sums = BTreeMap::new();
        for contribution in self.shards.iter().flat_map(|saved| &saved.contributions) {
            let none_yet = || Contribution { core_time: Duration::ZERO, ..contribution.clone() };
            sums.entry(contribution.source()).or_insert_with(none_yet).include(contribution);
        }
        sums.into_values().collect()
    }
}
