//! The one error type of the library.

use crate::names::{Engine, Isa};
use std::fmt::Display;
use std::{io, path::PathBuf};

/// Why a call gave no answer. Its text is one line that names the value at fault.
///
/// ```
/// assert!(matches!(queencount::count(33), Err(queencount::Error::Invalid(_))));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range, or the settings contradict each other.
    #[error("{0}")]
    Invalid(String),

    /// Text is not a board or a solution.
    #[non_exhaustive]
    #[error("line {line}, column {column}: {message}")]
    Parse {
        /// The line at fault, from 1.
        line: usize,
        /// The character at fault, from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },

    /// The CPU lacks the instruction set that was asked for.
    #[error("this CPU lacks {0}")]
    IsaUnavailable(Isa),

    /// The engine cannot take this board.
    #[non_exhaustive]
    #[error("the {engine} engine cannot count this board: {reason}")]
    Unsupported {
        /// The engine that was asked for.
        engine: Engine,
        /// Why not, and what can.
        reason: &'static str,
    },

    /// The memory limit is too low to start.
    #[non_exhaustive]
    #[error(
        "on {threads} thread(s) this would need at least {} MiB of memory, but the limit is \
         {limit} bytes; raise it or use fewer threads",
        needed.div_ceil(1 << 20)
    )]
    NotEnoughMemory {
        /// Bytes that would do.
        needed: u64,
        /// Bytes allowed.
        limit: u64,
        /// Threads asked for.
        threads: usize,
    },

    /// The run was cancelled. Its checkpoint, if any, is saved.
    #[error("cancelled")]
    Cancelled,

    /// The run reached its time limit. Its checkpoint, if any, is saved.
    #[error("the time limit was reached")]
    TimeLimit,

    /// The work cannot be finished here or now, for the reason given.
    #[error("{0}")]
    Unfinished(String),

    /// Two computations of the same number disagree: a fault in hardware or in this program.
    #[error("{0}")]
    Mismatch(String),

    /// A checkpoint is damaged, in use, too new, or belongs to another count. It was not changed.
    #[non_exhaustive]
    #[error("{}: {message}", path.display())]
    Checkpoint {
        /// The file or folder at fault.
        path: PathBuf,
        /// What is wrong with it.
        message: String,
    },

    /// A file could not be read or written.
    #[non_exhaustive]
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder at fault.
        path: PathBuf,
        /// What the system reported.
        #[source]
        cause: io::Error,
    },

    /// The input of a `Reader` failed.
    #[error("{0}")]
    Read(#[source] io::Error),

    /// The system would not start the worker threads.
    #[error("cannot start the threads: {0}")]
    Threads(String),
}

impl Error {
    /// For `map_err` on a file operation.
    #[cfg(feature = "records")]
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Error {
        |cause| Error::Io {
            path: path.into(),
            cause,
        }
    }

    #[cfg(feature = "records")]
    pub(crate) fn checkpoint(path: impl Into<PathBuf>, message: impl Display) -> Error {
        Error::Checkpoint {
            path: path.into(),
            message: message.to_string(),
        }
    }

    #[cfg(feature = "notation")]
    pub(crate) fn parse(line: usize, column: usize, message: impl Display) -> Error {
        Error::Parse {
            line,
            column,
            message: message.to_string(),
        }
    }
}

fn list<T: Display>(items: &[T]) -> String {
    items
        .iter()
        .map(T::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

/// The choice that displays as `name`, in any letter case.
pub(crate) fn find_by_name<T: Copy + Display>(
    kind: &str,
    name: &str,
    choices: &[T],
) -> Result<T, Error> {
    let found = choices
        .iter()
        .find(|choice| choice.to_string().eq_ignore_ascii_case(name));
    let unknown = || {
        Error::Invalid(format!(
            "unknown {kind} {name:?}; choose from {}",
            list(choices)
        ))
    };
    found.copied().ok_or_else(unknown)
}
