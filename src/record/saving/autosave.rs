//! Saves a count for which nobody named a folder, once it has outlasted one interval. Whatever goes
//! wrong with that, the count goes on in memory.

use super::folder::Store;
use super::own_folder::{self, OwnFolder};
use crate::record::formats::SECOND_COUNT;
use crate::record::formats::checkpoint::Checkpoint;
use crate::run::ShardList;
use crate::run::job::Job;
use crate::run::ledger::Ledger;
use crate::run::pool::lock;
use crate::run::sink::{Archive, Request, Sink, Standing, Unsaved, unsaved_refutation};
use crate::run::sums::Sums;
use crate::{Error, Shard};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const WAIT_FOR_HELPERS: Duration = Duration::from_millis(500);

/// Gives one count a folder of its own under some root, if it is long. See
/// [`Counter::autosave`](crate::Counter::autosave).
///
/// ```
/// use queencount::{Counter, record::Autosave};
/// # let temporary = tempfile::tempdir().unwrap();
/// # let root = temporary.path();
/// let autosave = Autosave::new(root, |event| eprintln!("{event:?}"));
/// assert_eq!(Counter::new(12).autosave(&autosave).run()?.solutions, 14_200);
/// assert_eq!(autosave.folder(), None);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone)]
pub struct Autosave {
    root: PathBuf,
    report: Arc<dyn Fn(AutosaveEvent) + Send + Sync>,
    home: Arc<Mutex<Home>>,
}

/// What the user of an [`Autosave`] should be told.
#[derive(Debug)]
#[non_exhaustive]
pub enum AutosaveEvent {
    /// The count has made this folder.
    Began(PathBuf),
    /// This saved file cannot be used, so its work is counted again.
    Dropped(Error),
    /// The count goes on without saving.
    GaveUp(Error),
    /// [`Autosave::discard`] has left this folder, as it holds files that are not the count's.
    Left(PathBuf),
}

/// Where one count is saved. The count that verifies it shares the folder.
#[derive(Default)]
struct Home {
    /// The folder's name, unless that is taken.
    name: String,
    folder: Option<OwnFolder>,
    has_given_up: bool,
    uses: Vec<Use>,
}

/// Which of a folder's checkpoints a count writes or resumes.
struct Use {
    job: Arc<Job>,
    shard: Shard,
    is_second: bool,
}

impl Use {
    fn covers(&self, folder: &Path, saved: &Checkpoint) -> bool {
        let is_in_its_folder = self.is_second == folder.ends_with(SECOND_COUNT);
        let is_wanted = self.shard == Shard::WHOLE || self.shard == saved.shard;
        is_in_its_folder && is_wanted && saved.identity.is_of(&self.job)
    }
}

impl Autosave {
    /// Nothing is written before the first save.
    pub fn new(
        root: impl Into<PathBuf>,
        report: impl Fn(AutosaveEvent) + Send + Sync + 'static,
    ) -> Autosave {
        Autosave {
            root: root.into(),
            report: Arc::new(report),
            home: Arc::default(),
        }
    }

    /// Where the count is being saved, if it is.
    pub fn folder(&self) -> Option<PathBuf> {
        let home = lock(&self.home);
        match &home.folder {
            Some(folder) if !home.has_given_up => Some(folder.path.clone()),
            _ => None,
        }
    }

    /// Where it is being saved, or will be if it lasts; `None` if it has given up.
    pub fn planned_folder(&self) -> Option<PathBuf> {
        let home = lock(&self.home);
        match &home.folder {
            _ if home.has_given_up => None,
            Some(folder) => Some(folder.path.clone()),
            None => Some(own_folder::unused_path(&self.root, &home.name)),
        }
    }

    /// The CPU time of the work that is saved, by this run and earlier ones.
    pub fn core_time(&self) -> Duration {
        lock(&self.home)
            .folder
            .as_ref()
            .map_or(Duration::ZERO, OwnFolder::core_time)
    }

    /// Removes the files that a finished count wrote or resumed, so that the next one counts again.
    /// Their folder goes too, unless it holds anything else.
    pub fn discard(&self) -> Result<(), Error> {
        let Home { folder, uses, .. } = std::mem::take(&mut *lock(&self.home));
        let Some(folder) = folder else { return Ok(()) };
        let path = folder.path.clone();
        let removal =
            folder.remove(|place, saved| uses.iter().any(|used| used.covers(place, saved)));
        let is_gone = removal.map_err(Error::io(&path))?;
        if !is_gone {
            (self.report)(AutosaveEvent::Left(path));
        }
        Ok(())
    }

    /// Takes over what an identical count has left.
    fn adopt(&self, request: &Request) {
        own_folder::finish_earlier_removals(&self.root);
        let name = own_folder::name_of(request);
        let folder = OwnFolder::find(&self.root, request);
        *lock(&self.home) = Home {
            name,
            folder,
            ..Home::default()
        };
    }

    fn folder_made_if_need_be(&self) -> Result<PathBuf, Error> {
        if let Some(path) = self.folder() {
            return Ok(path);
        }
        let mut home = lock(&self.home);
        let folder = OwnFolder::make(&self.root, &home.name)?;
        let path = home.folder.insert(folder).path.clone();
        drop(home);
        (self.report)(AutosaveEvent::Began(path.clone()));
        Ok(path)
    }

    fn give_up(&self, error: Error) {
        lock(&self.home).has_given_up = true;
        (self.report)(AutosaveEvent::GaveUp(error));
    }

    /// The sink of a count that has a `folder` already.
    fn resume(&self, folder: &Path, request: &Request) -> Result<LazySink, Error> {
        let faults = lock(&self.home)
            .folder
            .as_ref()
            .map(OwnFolder::set_aside_damaged)
            .transpose()?;
        for fault in faults.into_iter().flatten() {
            (self.report)(AutosaveEvent::Dropped(fault));
        }
        let mut store = Store::open(folder, request)?;
        let memory = match store.survey()? {
            Standing::Finished(sums) => Unsaved::new(&store.job, ShardList::default(), sums),
            Standing::Unfinished { missing, sums, .. } => Unsaved::new(&store.job, missing, sums),
        };
        Ok(LazySink {
            autosave: self.clone(),
            phase: Phase::Saving,
            store,
            memory,
        })
    }

    /// The sink of a count that starts from nothing.
    fn begin(&self, request: &Request) -> Result<LazySink, Error> {
        let job = request.new_job()?;
        let memory = Unsaved::new(&job, job.cut(request.shard), Sums::NOTHING);
        let store = Store::new(Path::new(""), job, request.shard, request.isa, request.stop);
        let early = Early {
            is_second: request.is_second,
            lasts: request.save_every,
            shards: BTreeMap::new(),
        };
        let phase = if lock(&self.home).has_given_up {
            Phase::GivenUp
        } else {
            Phase::Early(early)
        };
        Ok(LazySink {
            autosave: self.clone(),
            phase,
            store,
            memory,
        })
    }
}

impl Archive for Autosave {
    fn open(&self, request: &Request) -> Result<(Arc<Job>, Box<dyn Sink>), Error> {
        if !request.is_second {
            self.adopt(request);
        }
        let sink = match self.folder().map(|folder| self.resume(&folder, request)) {
            None => self.begin(request)?,
            Some(Ok(resumed)) => resumed,
            Some(Err(refuted @ Error::Mismatch(_))) => return Err(refuted),
            Some(Err(error)) => {
                self.give_up(error);
                self.begin(request)?
            }
        };
        let job = sink.store.job.clone();
        if !matches!(sink.phase, Phase::GivenUp) {
            let used = Use {
                job: job.clone(),
                shard: request.shard,
                is_second: request.is_second,
            };
            lock(&self.home).uses.push(used);
        }
        Ok((job, Box::new(sink)))
    }
}

/// Keeps a count in memory and, from its first interval until something goes wrong, in a store as
/// well.
struct LazySink {
    autosave: Autosave,
    phase: Phase,
    store: Store,
    /// Follows the count all along, and so can take over at any time.
    memory: Unsaved,
}

enum Phase {
    /// The store has no folder yet.
    Early(Early),
    Saving,
    GivenUp,
}

/// What the store will need when the first save is due.
struct Early {
    is_second: bool,
    lasts: Duration,
    /// The latest ledger of each shard that was taken, by its index.
    shards: BTreeMap<u32, (Shard, Ledger)>,
}

impl LazySink {
    fn begin_saving(&mut self) -> Result<(), Error> {
        let Phase::Early(early) = std::mem::replace(&mut self.phase, Phase::Saving) else {
            return Ok(());
        };
        let folder = self.autosave.folder_made_if_need_be()?;
        self.store.folder = if early.is_second {
            folder.join(SECOND_COUNT)
        } else {
            folder
        };
        for (shard, ledger) in early.shards.values() {
            self.store.take(*shard)?;
            self.store.save(*shard, ledger)?;
        }
        Ok(())
    }

    fn is_saving(&self) -> bool {
        matches!(self.phase, Phase::Saving)
    }

    /// Does `work` with the store, or failing that in memory.
    fn attempt<T>(&mut self, work: impl Fn(&mut dyn Sink) -> Result<T, Error>) -> Result<T, Error> {
        if self.is_saving() {
            match work(&mut self.store) {
                Err(error @ (Error::Io { .. } | Error::Checkpoint { .. })) => self.give_up(error),
                outcome => return outcome,
            }
        }
        work(&mut self.memory)
    }

    fn give_up(&mut self, error: Error) {
        self.phase = Phase::GivenUp;
        self.store.release_shards();
        self.autosave.give_up(error);
    }
}

impl Sink for LazySink {
    fn survey(&mut self) -> Result<Standing, Error> {
        self.attempt(|sink| sink.survey())
    }

    fn take(&mut self, shard: Shard) -> Result<Option<Ledger>, Error> {
        let ledger = self.attempt(|sink| sink.take(shard))?;
        if let Phase::Early(early) = &mut self.phase
            && let Some(ledger) = &ledger
        {
            early.shards.insert(shard.index(), (shard, ledger.clone()));
        }
        Ok(ledger)
    }

    fn save(&mut self, shard: Shard, ledger: &Ledger) -> Result<(), Error> {
        self.memory.save(shard, ledger)?;
        let Phase::Early(early) = &mut self.phase else {
            return self.attempt(|sink| sink.save(shard, ledger));
        };
        if let Some((_, latest)) = early.shards.get_mut(&shard.index())
            && !latest.is_finished()
        {
            latest.clone_from(ledger);
        }
        if self.store.started.elapsed() >= early.lasts
            && let Err(error) = self.begin_saving()
        {
            self.give_up(error);
        }
        Ok(())
    }

    /// Helpers were given this folder by name. A count without one ends with the total, whoever
    /// finishes it.
    fn wait_for_others(&mut self, missing: &ShardList) -> Result<(), Error> {
        if !self.is_saving() {
            return Ok(());
        }
        match self.store.wait_for_others(missing) {
            Err(Error::Unfinished(_)) if self.store.stop.check().is_err() => {
                return Err(self.store.stop.reason());
            }
            Err(Error::Unfinished(_)) => std::thread::sleep(WAIT_FOR_HELPERS),
            Err(error) => self.give_up(error),
            Ok(()) => {}
        }
        Ok(())
    }

    fn keep_evidence(&mut self) {
        if matches!(self.phase, Phase::Early(_))
            && let Err(error) = self.begin_saving()
        {
            self.give_up(error);
        }
    }

    fn refute(&mut self, reason: String) -> Error {
        self.keep_evidence();
        if self.is_saving() {
            self.store.refute(reason)
        } else {
            unsaved_refutation(&reason)
        }
    }
}
