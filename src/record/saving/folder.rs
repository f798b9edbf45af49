//! Keeps the checkpoints of one count in a folder that other processes may share.

use super::leftovers::{self, SURELY_ABANDONED};
use super::neighbours::{Precedent, could_be_refuted, has_refutation_in, refuse_other_cut};
use super::reservation::{RESERVATION_EXPIRES, Reservation};
use crate::engine::Stop;
use crate::record::campaign::{Campaign, Depth, agree};
use crate::record::formats::checkpoint::{self, Checkpoint};
use crate::record::formats::{
    History, Identity, Lock, Origin, Pace, SECOND_COUNT, sync_folder, unique_name,
};
use crate::run::ShardList;
use crate::run::job::Job;
use crate::run::ledger::Ledger;
use crate::run::sink::{Request, Sink, Standing};
use crate::run::sums::Sums;
use crate::{Engine, Error, Isa, Shard};
use std::cell::LazyCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) struct Store {
    pub job: Arc<Job>,
    pub folder: PathBuf,
    /// Its fingerprint takes milliseconds, which a count that ends before its first save need not
    /// spend.
    identity: LazyCell<Identity, Box<dyn FnOnce() -> Identity + Send>>,
    wanted: Shard,
    isa: Isa,
    pub stop: Stop,
    /// Until it has a checkpoint, another count could take the folder.
    is_folder_ours: bool,
    held: HashMap<Shard, Held>,
    has_swept: bool,
    /// With the positions that it has counted since it `started`, this makes the pace that it
    /// publishes.
    name: String,
    pub started: Instant,
    counted: u64,
}

struct Held {
    /// What its file had when it was taken.
    taken: Checkpoint,
    origin: Origin,
    lock: Lock,
    /// The positions in its last save.
    done: u64,
}

impl Store {
    /// With the folder's job if it has one, or else a new one. Nothing is written yet.
    pub fn open(folder: &Path, request: &Request) -> Result<Store, Error> {
        let folder = if request.is_second {
            &folder.join(SECOND_COUNT)
        } else {
            folder
        };
        let Some(precedent) = Precedent::find(folder, request.shard) else {
            return Ok(Store::new(
                folder,
                request.new_job()?,
                request.shard,
                request.isa,
                request.stop,
            ));
        };
        let found = &precedent.identity;
        let engine = if request.engine == Engine::Auto {
            found.engine
        } else {
            request.engine
        };
        let plan = request.plan.unwrap_or(found.plan);
        precedent.refuse_other_count(&Identity {
            board: request.board.clone(),
            engine,
            plan,
            ..*found
        })?;
        let job = Arc::new(found.job(&precedent.path)?);
        let store = Store::new(folder, job, request.shard, request.isa, request.stop);
        Ok(Store {
            is_folder_ours: true,
            ..store
        })
    }

    pub fn new(folder: &Path, job: Arc<Job>, wanted: Shard, isa: Isa, stop: &Stop) -> Store {
        let its_job = job.clone();
        Store {
            job,
            folder: folder.to_owned(),
            identity: LazyCell::new(Box::new(move || Identity::of(&its_job))),
            wanted,
            isa,
            stop: stop.clone(),
            is_folder_ours: false,
            held: HashMap::new(),
            has_swept: false,
            name: unique_name(),
            started: Instant::now(),
            counted: 0,
        }
    }

    /// Lets other processes take the shards that it has.
    pub fn release_shards(&mut self) {
        self.held.clear();
    }

    /// All that bears on what is wanted; `None` if nothing of it is begun.
    fn campaign(&self) -> Result<Option<Campaign>, Error> {
        let place = match self.wanted {
            Shard::WHOLE if checkpoint::in_folder(&self.folder).is_empty() => return Ok(None),
            Shard::WHOLE => self.folder.clone(),
            shard if self.load(shard)?.is_none() => return Ok(None),
            shard => checkpoint::path(&self.folder, shard),
        };
        let campaign = Campaign::read_to(&[place], Depth::OneFolder)?;
        Precedent {
            path: campaign.witness.clone(),
            identity: campaign.identity.clone(),
        }
        .refuse_other_count(&self.identity)?;
        Ok(Some(campaign))
    }

    fn load(&self, shard: Shard) -> Result<Option<Checkpoint>, Error> {
        let path = checkpoint::path(&self.folder, shard);
        if !path.exists() {
            return Ok(None);
        }
        let saved = checkpoint::load(&path)?;
        if saved.shard != shard {
            return Err(Error::checkpoint(
                path,
                format!("it holds shard {}, not {shard}", saved.shard),
            ));
        }
        Precedent {
            path,
            identity: saved.identity.clone(),
        }
        .refuse_other_count(&self.identity)?;
        Ok(Some(saved))
    }

    /// Fails if the folder's verdict is that it is refuted. A file that is merely of no use is not
    /// a shard's concern.
    fn refuse_if_refuted(&self, depth: Depth) -> Result<(), Error> {
        let Ok(campaign) = Campaign::read_to(std::slice::from_ref(&self.folder), depth) else {
            return Ok(());
        };
        campaign.note_and_refuse_if_refuted()
    }

    /// Saves a shard without destroying what somebody else has put in its place, as by copying it
    /// from another machine. The file is looked at last, which leaves the least time for it to
    /// change.
    fn write(&self, ours: &Checkpoint) -> Result<(), Error> {
        let path = checkpoint::path(&self.folder, ours.shard);
        let draft = ours.draft(&path)?;
        match self.load(ours.shard) {
            Ok(None) => draft.put_at(&path),
            Ok(Some(found)) if agree(&found.ledger, &ours.ledger) => {
                let is_ahead =
                    found.ledger.is_finished() || found.ledger.done() > ours.ledger.done();
                if is_ahead {
                    Ok(())
                } else {
                    draft.put_at(&path)
                }
            }
            // Whoever reads the folder finds both, and says what is wrong.
            Ok(Some(_)) | Err(_) => draft.put_at(&checkpoint::path_beside(
                &self.folder,
                ours.shard,
                &self.name,
            )),
        }
    }

    /// The reservation must last until the first checkpoint is saved.
    fn reserve_folder(&mut self, shard: Shard) -> Result<Option<Reservation>, Error> {
        if std::mem::replace(&mut self.is_folder_ours, true) {
            return Ok(None);
        }
        if !self.folder.is_dir() {
            fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
            sync_folder(&self.folder.join(".."));
        }
        let count = format!("{:?} in {} shards\n", *self.identity, shard.count());
        let reservation = Reservation::take(&self.folder, &count, RESERVATION_EXPIRES, &self.stop)?;
        if let Some(newcomer) = Precedent::find(&self.folder, shard) {
            newcomer.refuse_other_count(&self.identity)?;
            refuse_other_cut(&self.folder, shard)?;
        }
        Ok(Some(reservation))
    }
}

impl Sink for Store {
    fn survey(&mut self) -> Result<Standing, Error> {
        if self.wanted != Shard::WHOLE && could_be_refuted(&self.folder, self.wanted) {
            // Counting refuted units again is what settles a refutation, so that may go ahead.
            let is_finished = self
                .load(self.wanted)?
                .is_some_and(|saved| saved.ledger.is_finished());
            if is_finished || !has_refutation_in(&self.folder, self.wanted) {
                self.refuse_if_refuted(Depth::OneFolder)?;
            }
        }
        let Some(campaign) = self.campaign()? else {
            refuse_other_cut(&self.folder, self.wanted)?;
            return Ok(Standing::Unfinished {
                missing: self.job.cut(self.wanted),
                sums: Sums::NOTHING,
                done: 0,
            });
        };
        let done = campaign.positions_done;
        campaign.note_and_refuse_if_refuted()?;
        if let Some(sums) = campaign.total().and(campaign.sums()) {
            // `merge` also reads the folders below.
            self.refuse_if_refuted(Depth::AllBelow)?;
            leftovers::sweep(&self.folder, Duration::ZERO);
            return Ok(Standing::Finished(sums));
        }
        if self.wanted == Shard::WHOLE {
            let in_use = campaign.shards().iter().filter(|saved| saved.is_in_use);
            return Ok(Standing::Unfinished {
                missing: campaign.missing_list().clone(),
                sums: in_use.filter_map(|saved| saved.sums).sum(),
                done,
            });
        }
        Ok(match campaign.shards()[0].sums {
            Some(part) => Standing::Finished(part),
            None => Standing::Unfinished {
                missing: self.wanted.into(),
                sums: Sums::NOTHING,
                done,
            },
        })
    }

    fn take(&mut self, shard: Shard) -> Result<Option<Ledger>, Error> {
        let _reservation = self.reserve_folder(shard)?;
        let Some(lock) = Lock::take(&checkpoint::path(&self.folder, shard).with_extension("lock"))?
        else {
            return Ok(None);
        };
        let ledger = Ledger::new(shard.positions(self.job.units()));
        let (history, ledger) = match self.load(shard) {
            Ok(None) => (History::default(), ledger),
            Ok(Some(saved)) if !saved.ledger.is_finished() => (saved.history, saved.ledger),
            // One bad file does not stop the other shards. `wait_for_others` names it.
            Ok(Some(_)) | Err(_) => return Ok(None),
        };
        let is_resumed = history != History::default();
        let taken = Checkpoint {
            identity: self.identity.clone(),
            shard,
            history,
            ledger: ledger.clone(),
        };
        self.held.insert(
            shard,
            Held {
                taken,
                origin: Origin::here(),
                lock,
                done: ledger.done(),
            },
        );
        // This finds an unwritable folder before any work is at stake.
        if !ledger.is_finished() {
            self.save(shard, &ledger)?;
            // Only a shard that was left unfinished tells of a kill. Other drafts may be a running
            // count's.
            if is_resumed || !self.has_swept {
                leftovers::sweep(
                    &self.folder,
                    if is_resumed {
                        Duration::ZERO
                    } else {
                        SURELY_ABANDONED
                    },
                );
                self.has_swept = true;
            }
        }
        Ok(Some(ledger))
    }

    fn save(&mut self, shard: Shard, ledger: &Ledger) -> Result<(), Error> {
        let Some(Held {
            taken,
            origin,
            lock,
            done,
        }) = self.held.get_mut(&shard)
        else {
            return Ok(());
        };
        self.counted += ledger
            .done()
            .saturating_sub(std::mem::replace(done, ledger.done()));
        let positions_per_second = self.counted as f64 / self.started.elapsed().as_secs_f64();
        lock.publish(&Pace {
            process: self.name.clone(),
            positions_per_second,
        });
        let history =
            taken
                .history
                .continued(origin.saving_now(), self.isa.name(), &taken.ledger, ledger);
        let now = Checkpoint {
            identity: self.identity.clone(),
            shard,
            history,
            ledger: ledger.clone(),
        };
        self.write(&now)?;
        if ledger.is_finished() {
            self.held.remove(&shard);
        }
        Ok(())
    }

    fn wait_for_others(&mut self, missing: &ShardList) -> Result<(), Error> {
        if self.wanted != Shard::WHOLE {
            let fault = format!("another process is counting shard {}", self.wanted);
            return Err(Error::checkpoint(
                checkpoint::path(&self.folder, self.wanted),
                fault,
            ));
        }
        self.campaign()?
            .map_or(Ok(()), |campaign| campaign.refuse_unreadable())?;
        missing
            .iter()
            .try_for_each(|shard| self.load(shard).map(drop))?;
        let busy = format!(
            "another process is counting each that is left ({})",
            missing.ranges().join(", ")
        );
        let why = format!("no shard is free in {}: {busy}", self.folder.display());
        Err(Error::Unfinished(
            why + "; the last to finish prints the total",
        ))
    }

    fn refute(&mut self, reason: String) -> Error {
        let Ok(Some(campaign)) = self.campaign() else {
            return Error::Mismatch(reason);
        };
        match campaign.note_and_refuse_if_refuted() {
            Err(already_refuted) => already_refuted,
            Ok(()) => campaign.refute(&reason),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Board;

    #[test]
    fn of_two_counts_that_open_an_empty_folder_together_only_one_saves() {
        let folder = tempfile::tempdir().unwrap();
        let open = |n, index| {
            let job = Job::new(&Board::new(n).unwrap(), Engine::Auto, None).unwrap();
            let shard = Shard::new(index, 3).unwrap();
            Store::new(
                folder.path(),
                job.into(),
                shard,
                Isa::Portable,
                &Stop::default(),
            )
        };
        let [first, stranger, sibling] =
            [open(8, 1), open(9, 2), open(8, 3)].map(|mut store| store.take(store.wanted));
        assert!(first.is_ok() && sibling.is_ok());
        assert!(
            stranger
                .unwrap_err()
                .to_string()
                .contains("its n is 8, not 9")
        );
        assert!(!folder.path().join("shard-2-of-3.checkpoint").exists());
    }
}
