//! Rechecks a saved count by recounting random pieces of it: by the engine's second algorithm if it
//! has one, and otherwise with different machine code. In a refuted count it looks for the fault.

mod agenda;
mod auditor;
mod journal;
mod pieces;
pub(super) mod recounting;

pub use auditor::Auditor;

use crate::{Isa, Shard};
use std::time::Duration;

/// What an audit sets out to do, which follows from the verdict. See [`Auditor::aim`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// It rechecks random pieces, or the one that was named.
    Recheck,
    /// Two results for the same units differ, so it counts those once more.
    Decide,
    /// The balance is not zero, so it recounts by the fastest method until a piece differs. It
    /// takes pieces from each machine in turn, and leaves out those that earlier hunts cleared.
    Hunt,
}

/// What an audit covered. It recounted at least one piece, and all agreed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Pieces recounted.
    pub checked: u64,
    /// The solutions in those pieces. Pieces without any agree however wrong a count is.
    pub solutions: u128,
    /// Finished pieces in the checkpoints.
    pub saved: u64,
    /// Whether they were recounted by another algorithm than the one that counted them.
    pub independent: bool,
    /// The instruction sets that recounted them. Textbook backtracking is portable code.
    pub isas: Vec<Isa>,
    /// How many of them ran the same machine code again: this CPU has no other instruction set,
    /// that one was asked for, or the engine has no vector code.
    pub on_same_isa: u64,
    /// Why [`Auditor::record`] could not keep all of it, as in a read-only folder.
    pub not_recorded: Option<String>,
}

impl Audit {
    fn of(saved: u64, independent: bool) -> Audit {
        Audit {
            checked: 0,
            solutions: 0,
            saved,
            independent,
            isas: Vec::new(),
            on_same_isa: 0,
            not_recorded: None,
        }
    }

    fn add(&mut self, solutions: u128, isa: Isa, is_same_code: bool) {
        self.solutions += solutions;
        self.checked += 1;
        self.on_same_isa += u64::from(is_same_code);
        self.isas.extend((!self.isas.contains(&isa)).then_some(isa));
    }
}

/// How far the recount of one piece has come. See [`Auditor::progress`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PieceProgress {
    /// The shard that it is in.
    pub shard: Shard,
    /// Its number there, from 1.
    pub piece: usize,
    /// The share done, from 0 to 1.
    pub fraction: f64,
    /// The time since it was begun.
    pub elapsed: Duration,
    /// A projection of the time left, once there is a pace to go by.
    pub remaining: Option<Duration>,
}
