//! Gathers the checkpoints of one count, to add them up or see how far they are.

mod agreement;
mod contradiction;
mod cover;
mod coverage;
mod faults;
mod files;
mod findings;
mod pace;
mod reading;
mod verdict;

pub(super) use agreement::agree;
pub(super) use contradiction::Lead;
pub(super) use coverage::AFTER_A_RECOUNT;
pub use coverage::Coverage;
pub use faults::{Fault, Outcome, Suspect};
pub(super) use files::Depth;
pub(super) use findings::Findings;
pub use reading::SavedShard;
pub use verdict::Verdict;

use super::formats::{
    Contribution, Format, Identity, SECOND_COUNT, checkpoint, entries, has_extension,
};
use crate::run::ShardList;
use crate::run::job::Job;
use crate::run::session::{Progress, Session, Settings};
use crate::run::symmetry::{self, Finding, Reporting, Symmetry};
use crate::{Board, Engine, Error, Shard};
use contradiction::Contradiction;
use files::Files;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The saved shards of one count. They may be of different cuts, as long as any two lie apart or
/// one inside the other.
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
    pub(super) identity: Identity,
    /// The file that `identity` is from.
    pub(super) witness: PathBuf,
    pub(super) positions_done: u64,
    shards: Vec<SavedShard>,
    /// Their numbers of shards.
    cuts: BTreeSet<u32>,
    missing: ShardList,
    /// The same one by one, which can take megabytes.
    each_missing: OnceLock<Vec<Shard>>,
    folders: BTreeSet<PathBuf>,
    unreadable: Vec<(PathBuf, String)>,
    /// Whole counts of the same board by other engines or plans.
    second_counts: Vec<Campaign>,
    verdict: Verdict,
    /// The reason for a verdict of refuted.
    contradiction: Option<Contradiction>,
}

impl Campaign {
    /// As [`Campaign::read`], for a count that can be believed so far. Fails with
    /// [`Error::Mismatch`] if it is refuted, and with [`Error::Checkpoint`] if a file cannot be
    /// read.
    pub fn open(places: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Campaign, Error> {
        let campaign = Campaign::read(places)?;
        campaign.refuse_if_refuted()?;
        campaign.refuse_unreadable().map(|()| campaign)
    }

    /// Reads the checkpoints in some folders and those below them, or the named files, and judges
    /// them. Fails with [`Error::Checkpoint`] if they are of different counts, or if shards overlap
    /// partly.
    ///
    /// Whole counts of one board by different engines or plans may be read together. The first is
    /// then the campaign, and the others are its [`Campaign::second_counts`].
    pub fn read(places: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Campaign, Error> {
        let places: Vec<_> = places
            .into_iter()
            .map(|place| place.as_ref().to_owned())
            .collect();
        Campaign::read_to(&places, Depth::AllBelow)
    }

    pub(super) fn read_to(places: &[PathBuf], depth: Depth) -> Result<Campaign, Error> {
        let mut counts = reading::read(Files::find(places, depth)?)?;
        counts.iter_mut().try_for_each(Campaign::put_together)?;
        if let [first, second, ..] = &counts[..]
            && (depth == Depth::OneFolder || counts.iter().any(|count| !count.missing.is_empty()))
        {
            return Err(reading::of_another_count(first, second));
        }
        let mut campaign = counts.remove(0);
        counts.iter_mut().try_for_each(Campaign::judge)?;
        campaign.second_counts = counts;
        campaign.add_verifying_counts()?;
        campaign.judge()?;
        Ok(campaign)
    }

    fn put_together(&mut self) -> Result<(), Error> {
        let parents = cover::parents(&self.shards)?;
        cover::mark_those_in_use(&mut self.shards, &parents);
        cover::inherit_balances(&mut self.shards, &parents, self.identity.units);
        self.missing = cover::missing(&self.shards, &self.cuts)?;
        self.positions_done = cover::positions_done(&self.shards, &parents);
        Ok(())
    }

    /// Those that [`Counter::verify`](crate::Counter::verify) has finished in its folders.
    fn add_verifying_counts(&mut self) -> Result<(), Error> {
        for folder in self.folders.iter().map(|folder| folder.join(SECOND_COUNT)) {
            if checkpoint::in_folder(&folder).is_empty() {
                continue;
            }
            let second = Campaign::read_to(&[folder], Depth::OneFolder)?;
            self.unreadable.extend_from_slice(&second.unreadable);
            if second.missing.is_empty() && second.identity.board == self.identity.board {
                self.second_counts.push(second);
            }
        }
        Ok(())
    }

    /// The other whole counts of this board that were read with it, by other engines or plans. If
    /// any differs, the campaign is refuted.
    pub fn second_counts(&self) -> &[Campaign] {
        &self.second_counts
    }

    pub(super) fn refuse_if_refuted(&self) -> Result<(), Error> {
        match &self.verdict {
            Verdict::Refuted(reason) => Err(Error::Mismatch(reason.clone())),
            Verdict::Unfinished | Verdict::Total(_) => Ok(()),
        }
    }

    /// What the files proved when they were read. A refutation stands until the refuted work is
    /// counted again.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// For each checkpoint that cannot be read, why not and what to do. With any, there is no
    /// total.
    pub fn unreadable(&self) -> impl Iterator<Item = Error> {
        self.unreadable
            .iter()
            .map(|(path, why)| Error::checkpoint(path, why))
    }

    pub(super) fn refuse_unreadable(&self) -> Result<(), Error> {
        self.unreadable().next().map_or(Ok(()), Err)
    }

    /// The job that the files are parts of, if this program can count it.
    pub(super) fn job(&self) -> Result<Job, Error> {
        self.identity.job(&self.witness)
    }

    /// Those beside the shards, as they are now.
    pub(super) fn files_beside(&self, format: &Format) -> Result<Vec<PathBuf>, Error> {
        let all = self
            .folders
            .iter()
            .map(|folder| entries(folder))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(all
            .into_iter()
            .flatten()
            .filter(|path| has_extension(path, format))
            .collect())
    }

    /// The saved shards, of any cut, that have a part of `shard`.
    fn overlapping(&self, shard: Shard) -> impl Iterator<Item = &SavedShard> {
        let place = |saved: &SavedShard| cover::place_of(saved.shard);
        let find = move |shard| {
            Some(
                &self.shards[self
                    .shards
                    .binary_search_by_key(&cover::place_of(shard), place)
                    .ok()?],
            )
        };
        self.cuts
            .iter()
            .flat_map(move |&cut| shard.overlapping(cut))
            .filter_map(find)
    }

    /// The saved shards, of any cut, that have some of these `positions`.
    pub(super) fn holding(
        &self,
        positions: &Range<u64>,
    ) -> impl Iterator<Item = &SavedShard> + use<'_> {
        let Range { start, end } = *positions;
        self.shards.iter().filter(move |saved| {
            let held = saved.shard.positions(self.units());
            !held.is_empty() && held.start < end && start < held.end
        })
    }

    /// The board being counted.
    pub fn board(&self) -> &Board {
        &self.identity.board
    }

    /// The engine that counts it.
    pub fn engine(&self) -> Engine {
        self.identity.engine
    }

    /// The engine that [`Counter::verify`](crate::Counter::verify) would set against that one.
    pub fn other_engine(&self) -> Engine {
        self.second_opinion().0
    }

    /// That engine, and its plan.
    pub fn second_opinion(&self) -> (Engine, u32) {
        (self.engine().facts().second_opinion)(self.board(), self.plan())
    }

    /// The version of the engine's cut into units.
    pub fn plan(&self) -> u32 {
        self.identity.plan
    }

    /// How many units the count has.
    pub fn units(&self) -> u64 {
        self.identity.units
    }

    /// A checksum of what the units hold, in hexadecimal. The first release's files have none, and
    /// get that of the plan that they name; that fails if this program lacks it.
    pub fn fingerprint(&self) -> Result<String, Error> {
        Ok(self
            .whole_identity()?
            .fingerprint_text()
            .unwrap_or_default())
    }

    pub(super) fn whole_identity(&self) -> Result<Identity, Error> {
        let identity = &self.identity;
        if identity.fingerprint.is_some() {
            Ok(identity.clone())
        } else {
            Ok(Identity::of(&self.job()?))
        }
    }

    /// The shards that have a checkpoint, in their order in the count. Each comes before those
    /// inside it.
    pub fn shards(&self) -> &[SavedShard] {
        &self.shards
    }

    /// The shards still to count or to finish, in their order in the count. Of a recut shard, these
    /// are the finer ones.
    pub fn missing(&self) -> &[Shard] {
        self.each_missing
            .get_or_init(|| self.missing.iter().collect())
    }

    /// The same as [`Campaign::missing`], in little memory however many they are.
    pub fn missing_list(&self) -> &ShardList {
        &self.missing
    }

    /// How many shards the count has, in its coarsest cut.
    pub fn shard_count(&self) -> u32 {
        *self.cuts.first().expect("a campaign has a shard")
    }

    /// The shards of that cut, from 1, that are missing or not finished, nor made up for by finer
    /// ones.
    pub fn unfinished(&self) -> Vec<u32> {
        let of_coarsest = self
            .missing
            .iter()
            .flat_map(|shard| shard.overlapping(self.shard_count()));
        Vec::from_iter(BTreeSet::from_iter(of_coarsest.map(Shard::index)))
    }

    /// The number of solutions, if the verdict is a total.
    pub fn total(&self) -> Option<u128> {
        if let Verdict::Total(total) = self.verdict {
            Some(total)
        } else {
            None
        }
    }

    /// The solutions up to rotation and reflection, once there is a total; for empty boards. It
    /// runs a search of its own. Fails with [`Error::Mismatch`] if the total cannot form whole
    /// classes.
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
        self.symmetry_under(&Settings::default())
    }

    /// The same, calling `report` about ten times a second. From n = 24 the search takes a while.
    pub fn symmetry_with_progress(
        &self,
        report: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<Option<Symmetry>, Error> {
        self.symmetry_under(&Settings {
            progress: Some(Arc::new(report)),
            ..Settings::default()
        })
    }

    fn symmetry_under(&self, settings: &Settings) -> Result<Option<Symmetry>, Error> {
        symmetry::refuse_constraints(self.board())?;
        let Some(total) = self.total() else {
            return Ok(None);
        };
        match symmetry::search(
            &Session::new(settings)?,
            self.board().n(),
            total,
            Reporting::ItsOwnProgress,
        )? {
            Finding::Classes(symmetry) => Ok(Some(symmetry)),
            Finding::Contradiction(reason) => Err(self.refute(&reason)),
        }
    }

    /// The share of the work that is saved, from 0 to 1.
    pub fn fraction_done(&self) -> f64 {
        if self.units() == 0 {
            1.0
        } else {
            self.positions_done as f64 / self.units() as f64
        }
    }

    /// The CPU time that the saved work took, that of recut shards included.
    pub fn core_time(&self) -> Duration {
        self.shards.iter().fold(Duration::ZERO, |sum, saved| {
            sum.saturating_add(saved.core_time)
        })
    }

    /// The work of all shards, summed for each machine, version and instruction set.
    pub fn contributions(&self) -> Vec<Contribution> {
        let mut sums = BTreeMap::new();
        for contribution in self.shards.iter().flat_map(|saved| &saved.contributions) {
            let none_yet = || Contribution {
                core_time: Duration::ZERO,
                ..contribution.clone()
            };
            sums.entry(contribution.source())
                .or_insert_with(none_yet)
                .include(contribution);
        }
        sums.into_values().collect()
    }
}

/// Some shards in order, with each run of neighbours as one range: `3/8`, `5-7/8`.
pub fn shard_ranges(shards: &[Shard]) -> Vec<String> {
    ShardList::from_iter(shards.iter().copied()).ranges()
}
