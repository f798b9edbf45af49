//! The sinks that save a count: in a folder that the caller names, or in one of its own.

mod autosave;
mod folder;
mod leftovers;
mod neighbours;
mod own_folder;
mod reservation;

pub use autosave::{Autosave, AutosaveEvent};

use crate::run::job::Job;
use crate::run::sink::{Archive, Request, Sink};
use crate::{Counter, Error};
use folder::Store;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

impl Counter {
    /// Saves progress in `folder`, at intervals and when the run stops, and resumes from there.
    ///
    /// A whole count is stored as shards, and takes those that no other process has. If others
    /// still have some when it is through, it fails with [`Error::Unfinished`]. If the folder's
    /// [`Verdict`](super::Verdict) is that it is refuted, it fails with [`Error::Mismatch`].
    pub fn checkpoint(mut self, folder: impl Into<PathBuf>) -> Counter {
        self.archive = Some(Arc::new(Named(folder.into())));
        self
    }

    /// Saves progress only if the count turns out to be long, in place of [`Counter::checkpoint`].
    pub fn autosave(mut self, autosave: &Autosave) -> Counter {
        self.archive = Some(Arc::new(autosave.clone()));
        self
    }

    /// Sets the interval between saves. The default is 30 seconds.
    pub fn checkpoint_every(mut self, interval: Duration) -> Counter {
        self.save_every = interval;
        self
    }
}

struct Named(PathBuf);

impl Archive for Named {
    fn open(&self, request: &Request) -> Result<(Arc<Job>, Box<dyn Sink>), Error> {
        let store = Store::open(&self.0, request)?;
        Ok((store.job.clone(), Box::new(store)))
    }
}
