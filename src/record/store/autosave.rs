//! Saves a count for which nobody named a folder, once it has outlasted one interval. Whatever goes wrong
//! with that, the count goes on in memory.

use super::folder::Store;
use crate::record::stored::{Lock, SECOND_COUNT, checkpoint, entries, file_stem, unique_name};
use crate::run::job::Job;
use crate::run::ledger::Ledger;
use crate::run::pool::lock;
use crate::run::sink::{Archive, Request, Sink, Standing, Unsaved};
use crate::{Engine, Error, Shard};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Its lock keeps two identical counts out of one folder, which either would remove under the other.
const OWNER: &str = ".owner";
const WAIT_FOR_HELPERS: Duration = Duration::from_millis(500);

/// Gives one count a folder of its own under some root, if it is long. See [`Counter::autosave`](crate::Counter::autosave).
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
    place: Arc<Mutex<Home>>,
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
}

#[derive(Default)]
struct Home {
    /// Says what is counted. Identical counts add `.2`, `.3` and so on.
    name: String,
    owned: Option<(PathBuf, Lock)>,
    has_given_up: bool,
}

impl Autosave {
    /// Nothing is written before the first save.
    pub fn new(root: impl Into<PathBuf>, report: impl Fn(AutosaveEvent) + Send + Sync + 'static) -> Autosave {
        Autosave { root: root.into(), report: Arc::new(report), place: Arc::default() }
    }

    /// Where the count is being saved, if it is.
    pub fn folder(&self) -> Option<PathBuf> {
        let place = lock(&self.place);
        place.owned.as_ref().filter(|_| !place.has_given_up).map(|(folder, _)| folder.clone())
    }

    /// Where it is being saved, or will be if it lasts; `None` if it has given up.
    pub fn planned_folder(&self) -> Option<PathBuf> {
        let place = lock(&self.place);
        let owned = place.owned.as_ref().map(|(folder, _)| folder.clone());
        (!place.has_given_up).then(|| owned.unwrap_or_else(|| self.unused_folder(&place.name)))
    }

    /// Removes the folder of a finished count, so that the next one counts again.
    pub fn discard(&self) -> Result<(), Error> {
        let Some((folder, _lock)) = lock(&self.place).owned.take() else { return Ok(()) };
        // In one step, as a kill must not leave a half of it to be resumed.
        let doomed = self.root.join(format!(".{}", unique_name()));
        fs::rename(&folder, &doomed).and_then(|()| fs::remove_dir_all(&doomed)).map_err(Error::io(folder))
    }

    fn unused_folder(&self, name: &str) -> PathBuf {
        let numbered = (2..).map(|number| format!("{name}.{number}"));
        let mut folders = [name.to_owned()].into_iter().chain(numbered).map(|name| self.root.join(name));
        folders.find(|folder| !folder.exists()).expect("there is no end to them")
    }

    /// Takes over what an identical count has left.
    fn adopt(&self, name: String) {
        let is_identical = |folder: &PathBuf| folder.file_stem().is_some_and(|stem| *stem == *name);
        let own = |folder: PathBuf| Lock::take(&folder.join(OWNER)).ok()?.map(|lock| (folder, lock));
        let owned = entries(&self.root).unwrap_or_default().into_iter().filter(is_identical).find_map(own);
        *lock(&self.place) = Home { name, owned, has_given_up: false };
    }

    fn make_folder(&self) -> Result<PathBuf, Error> {
        let mut place = lock(&self.place);
        while place.owned.is_none() {
            let folder = self.unused_folder(&place.name);
            fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
            place.owned = Lock::take(&folder.join(OWNER))?.map(|lock| (folder.clone(), lock));
            if place.owned.is_some() {
                (self.report)(AutosaveEvent::Began(folder));
            }
        }
        Ok(place.owned.as_ref().expect("the loop has ended").0.clone())
    }

    fn give_up(&self, error: Error) {
        lock(&self.place).has_given_up = true;
        (self.report)(AutosaveEvent::GaveUp(error));
    }

    /// Opens the folder that it has adopted, less any damaged files.
    fn resume(&self, folder: &Path, request: &Request) -> Result<(Store, Unsaved), Error> {
        for path in [folder, &folder.join(SECOND_COUNT)].into_iter().flat_map(checkpoint::in_folder) {
            if let Err(damage @ Error::Checkpoint { .. }) = checkpoint::load(&path) {
                fs::rename(&path, path.with_extension("damaged")).map_err(Error::io(&path))?;
                (self.report)(AutosaveEvent::Dropped(damage));
            }
        }
        let mut store = Store::open(folder, request)?;
        let memory = match store.survey()? {
            Standing::Finished(sum) => Unsaved::new(&store.job, Vec::new(), sum),
            Standing::Unfinished { missing, .. } => {
                let shards = store.campaign()?.map(|campaign| campaign.shards().to_vec()).unwrap_or_default();
                let finished = shards.iter().filter(|saved| saved.is_in_use).filter_map(|saved| saved.count);
                Unsaved::new(&store.job, missing, finished.sum())
            }
        };
        Ok((store, memory))
    }
}

/// As in `q28`, `q24-halves-shard-3-of-8` or, with a checksum of the board, `q30-0c1f3a77`.
fn name_of(request: &Request) -> String {
    let Request { board, engine, plan, shard, .. } = *request;
    let mut words = vec![format!("q{}", board.n())];
    words.extend((!board.is_empty()).then(|| {
        let squares = format!("{:?}", [Vec::from_iter(board.queens()), Vec::from_iter(board.blocked())]);
        format!("{:08x}", crc32fast::hash(squares.as_bytes()))
    }));
    words.extend((engine != Engine::Auto).then(|| engine.to_string()));
    words.extend(plan.map(|plan| format!("plan-{plan}")));
    words.extend((shard != Shard::WHOLE).then(|| file_stem(shard)));
    words.join("-")
}

impl Archive for Autosave {
    fn open(&self, request: &Request) -> Result<(Arc<Job>, Box<dyn Sink>), Error> {
        if !request.is_second {
            self.adopt(name_of(request));
        }
        let (store, memory, is_saving) = match self.folder().map(|folder| self.resume(&folder, request)) {
            Some(Ok((store, memory))) => (store, memory, true),
            Some(Err(refuted @ Error::Mismatch(_))) => return Err(refuted),
            unusable => {
                unusable.and_then(Result::err).into_iter().for_each(|error| self.give_up(error));
                let job = request.new_job()?;
                let memory = Unsaved::new(&job, job.cut(request.shard), 0);
                (Store::new(Path::new(""), job, request.shard, request.isa, request.stop), memory, false)
            }
        };
        let early = (!is_saving && !lock(&self.place).has_given_up).then(BTreeMap::new);
        let (autosave, Request { is_second, save_every, .. }) = (self.clone(), *request);
        let lazy = Lazy { autosave, is_second, save_every, early, is_saving, store, memory };
        Ok((lazy.store.job.clone(), Box::new(lazy)))
    }
}

struct Lazy {
    autosave: Autosave,
    is_second: bool,
    save_every: Duration,
    /// Until the first save is due: the latest ledger of each shard that was taken, by its index.
    early: Option<BTreeMap<u32, (Shard, Ledger)>>,
    /// Otherwise the store has no folder yet, or has failed.
    is_saving: bool,
    store: Store,
    /// Follows the count all along, and so can take over at any time.
    memory: Unsaved,
}

impl Lazy {
    fn begin_saving(&mut self, early: BTreeMap<u32, (Shard, Ledger)>) -> Result<(), Error> {
        let (folder, store) = (self.autosave.make_folder()?, &mut self.store);
        store.folder = if self.is_second { folder.join(SECOND_COUNT) } else { folder };
        self.is_saving = true;
        let save = |(shard, ledger): &_| store.take(*shard).and_then(|_| store.save(*shard, ledger));
        early.values().try_for_each(save)
    }

    /// Does `work` with the store, or failing that in memory.
    fn attempt<T>(&mut self, work: impl Fn(&mut dyn Sink) -> Result<T, Error>) -> Result<T, Error> {
        match self.is_saving.then(|| work(&mut self.store)) {
            Some(Err(error @ (Error::Io { .. } | Error::Checkpoint { .. }))) => self.give_up(error),
            Some(outcome) => return outcome,
            None => {}
        }
        work(&mut self.memory)
    }

    fn give_up(&mut self, error: Error) {
        self.is_saving = false;
        self.store.held.clear();
        self.autosave.give_up(error);
    }
}

impl Sink for Lazy {
    fn survey(&mut self) -> Result<Standing, Error> {
        self.attempt(|sink| sink.survey())
    }

    fn take(&mut self, shard: Shard) -> Result<Option<Ledger>, Error> {
        let ledger = self.attempt(|sink| sink.take(shard))?;
        if let (Some(early), Some(ledger)) = (&mut self.early, &ledger) {
            early.insert(shard.index(), (shard, ledger.clone()));
        }
        Ok(ledger)
    }

    fn save(&mut self, shard: Shard, ledger: &Ledger) -> Result<(), Error> {
        self.memory.save(shard, ledger)?;
        let Some(early) = &mut self.early else { return self.attempt(|sink| sink.save(shard, ledger)) };
        if let Some((_, latest)) = early.get_mut(&shard.index()).filter(|(_, latest)| !latest.is_finished()) {
            latest.clone_from(ledger);
        }
        if let Some(early) = self.early.take_if(|_| self.store.started.elapsed() >= self.save_every) {
            self.begin_saving(early).unwrap_or_else(|error| self.give_up(error));
        }
        Ok(())
    }

    /// Helpers were given this folder by name. A count without one ends with the total, whoever finishes it.
    fn wait_for_others(&mut self, missing: &[Shard]) -> Result<(), Error> {
        let stop = self.store.stop.clone();
        match self.is_saving.then(|| self.store.wait_for_others(missing)) {
            Some(Err(Error::Unfinished(_))) if stop.check().is_err() => return Err(stop.reason()),
            Some(Err(Error::Unfinished(_))) => std::thread::sleep(WAIT_FOR_HELPERS),
            Some(Err(error)) => self.give_up(error),
            _ => {}
        }
        Ok(())
    }

    fn refute(&mut self, total: u128, reason: String) -> Error {
        if self.is_saving { self.store.refute(total, reason) } else { Error::Mismatch(reason) }
    }
}
