//! Exit codes, and how errors and failed output bear on them.

use super::console;
use queencount::Error;
use std::io;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CheckFailed = 1,
    BadInput = 2,
    Unfinished = 3,
}

impl Exit {
    /// This verdict, after an attempt to write it somewhere. A failure to write is reported, and
    /// can spoil a success, but never hides any other verdict.
    #[must_use]
    pub fn after(self, written: Result<(), impl Into<anyhow::Error>>) -> Exit {
        let Err(error) = written else { return self };
        let failure = Exit::report(&error.into());
        if self == Exit::Done { failure } else { self }
    }

    /// Tells the user of an error that ended a command.
    pub fn report(error: &anyhow::Error) -> Exit {
        let reader_left = error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if reader_left {
            return Exit::Done;
        }
        let mut causes = causes(error);
        match error.downcast_ref() {
            Some(Error::TimeLimit | Error::Cancelled | Error::Unfinished(_)) => {
                // The cause first, and then what to do about it.
                causes.reverse();
                console::note(causes.join(": "));
                Exit::Unfinished
            }
            cause => {
                console::error(causes.join(": "));
                if matches!(cause, Some(Error::Mismatch(_))) {
                    Exit::CheckFailed
                } else {
                    Exit::BadInput
                }
            }
        }
    }
}

/// Outermost first. The text of a library error already holds its source's.
fn causes(error: &anyhow::Error) -> Vec<String> {
    let last = error.chain().position(|cause| cause.is::<Error>());
    error
        .chain()
        .take(last.map_or(usize::MAX, |last| last + 1))
        .map(ToString::to_string)
        .collect()
}
