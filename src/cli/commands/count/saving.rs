//! Where a count is saved, and what its user is told of that.

use crate::cli::console;
use crate::cli::render::campaign::percent_done;
use queencount::record::{Autosave, AutosaveEvent};
use queencount::{Counter, Error};
use std::path::PathBuf;
use std::time::Duration;

/// The folder of a count that took longer than this is worth more than the space that it takes.
const LONG_COUNT: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub enum Saving {
    Off,
    Named(PathBuf),
    /// In the user's state folder, if it turns out to be long.
    Automatic(Autosave),
}

impl Saving {
    pub fn automatic() -> Saving {
        let is_declined = std::env::var_os(crate::measure::gate::NO_CHECKPOINT)
            .is_some_and(|value| !value.is_empty());
        let Some(root) = dirs::state_dir()
            .or_else(dirs::data_local_dir)
            .filter(|_| !is_declined)
        else {
            return Saving::Off;
        };
        Saving::Automatic(Autosave::new(
            root.join("queencount"),
            |event| match event {
                AutosaveEvent::Began(folder) => {
                    console::status(format_args!("saving in {}", folder.display()))
                }
                AutosaveEvent::Dropped(error) => {
                    console::warning(format!("counting a shard again: {error}"))
                }
                AutosaveEvent::GaveUp(error) => console::warning(format_args!(
                    "this count is not being saved ({error}); --checkpoint DIR names another folder"
                )),
                AutosaveEvent::Left(folder) => console::note(format_args!(
                    "{} is left, as it holds files that are not this count's",
                    folder.display()
                )),
                _ => {}
            },
        ))
    }

    pub fn apply(&self, counter: Counter) -> Counter {
        match self {
            Saving::Off => counter,
            Saving::Named(folder) => counter.checkpoint(folder),
            Saving::Automatic(autosave) => counter.autosave(autosave),
        }
    }

    /// Where it is being saved by now.
    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Saving::Off => None,
            Saving::Named(folder) => Some(folder.clone()),
            Saving::Automatic(autosave) => autosave.folder(),
        }
    }

    /// Where it is being saved, or soon will be.
    pub fn planned_folder(&self) -> Option<PathBuf> {
        if let Saving::Automatic(autosave) = self {
            autosave.planned_folder()
        } else {
            self.folder()
        }
    }

    /// Says so if the count that has this `label` does not start from nothing.
    pub fn tell_of_earlier_work(&self, label: &str, fraction_done: f64) {
        let Some(folder) = self.folder().filter(|_| fraction_done > 0.0) else {
            return;
        };
        let folder = folder.display();
        if fraction_done < 1.0 {
            let done = percent_done(fraction_done);
            console::note(format_args!(
                "resuming {label} from {folder}, where {done} is done"
            ));
        } else if let Saving::Automatic(_) = self {
            console::note(format_args!(
                "{label} was finished earlier, and is read from {folder}; --no-checkpoint counts \
                 it again"
            ));
        }
    }

    /// Adds what is saved, and where, to the `error` of a count that was stopped.
    pub fn with_what_is_kept(&self, error: Error, has_work_done: bool) -> anyhow::Error {
        let kept = match (&error, self.folder()) {
            (Error::TimeLimit, None) => "nothing is saved without --checkpoint DIR".into(),
            (Error::TimeLimit | Error::Cancelled, Some(folder)) if has_work_done => {
                format!(
                    "the units in flight are dropped, and the rest is saved in {}; the same \
                     command resumes",
                    folder.display()
                )
            }
            (Error::TimeLimit | Error::Cancelled, Some(folder)) => format!(
                "{} holds no work yet, as no unit was finished; the same command resumes from the \
                 start",
                folder.display()
            ),
            _ => return error.into(),
        };
        anyhow::Error::new(error).context(kept)
    }

    /// Call it once the count has been printed. The evidence of a record stays, as does that of a
    /// long count: one that took long in this run, or in CPU time over all its runs.
    pub fn tidy_up(&self, is_a_record: bool, elapsed: Duration) {
        let Saving::Automatic(autosave) = self else {
            return;
        };
        if is_a_record || elapsed.max(autosave.core_time()) > LONG_COUNT {
            if let Some(folder) = autosave.folder() {
                let folder = folder.display();
                console::note(format!(
                    "its evidence is kept in {folder}, for `audit` and `merge --publish`"
                ));
            }
        } else if let Err(error) = autosave.discard() {
            console::warning(format!("cannot remove {error}"));
        }
    }
}
