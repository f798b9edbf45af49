//! What is counted: a board, an engine, and one of that engine's plans.

use super::order::Order;
use crate::engine::{Description, Plan};
use crate::{Board, Engine, Error};
use std::sync::OnceLock;
use std::{fmt, num::ParseIntError, str::FromStr};

/// A fingerprint covers the first units in the order, which spreads them evenly over the plan.
/// Checkpoints store fingerprints, so the way that they are made can never change.
const UNITS_IN_FINGERPRINT: u64 = 1024;

pub(super) struct Job {
    pub board: Board,
    /// Never `Auto`.
    pub engine: Engine,
    pub plan_version: u32,
    pub plan: Box<dyn Plan>,
    pub order: Order,
    /// Every unit counts 0, and there may be too many of them to find that out one by one.
    pub has_plainly_no_solution: bool,
    fingerprint: OnceLock<Fingerprint>,
}

impl Job {
    /// The latest plan of `engine`, or of the one that `auto` picks.
    pub fn new(board: &Board, engine: Engine) -> Result<Job, Error> {
        let engine = engine.resolve(board)?;
        Ok(Job::with_plan(board, engine, engine.latest_plan()).expect("an engine has its latest plan"))
    }

    /// `None` if this program has no such plan for the board, as when a later release made it.
    pub fn with_plan(board: &Board, engine: Engine, plan_version: u32) -> Option<Job> {
        let engine = engine.resolve(board).ok()?;
        Some(Job::from_plan(board, engine, plan_version, engine.plan(plan_version, board)?))
    }

    pub fn from_plan(board: &Board, engine: Engine, plan_version: u32, plan: Box<dyn Plan>) -> Job {
        Job {
            board: board.clone(),
            engine,
            plan_version,
            order: Order::golden(plan.unit_count()),
            plan,
            has_plainly_no_solution: board.has_plainly_no_solution(),
            fingerprint: OnceLock::new(),
        }
    }

    pub fn units(&self) -> u64 {
        self.plan.unit_count()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        *self.fingerprint.get_or_init(|| self.make_fingerprint())
    }

    fn make_fingerprint(&self) -> Fingerprint {
        let mut description = Description::default();
        description.number(self.units());
        for position in 0..self.units().min(UNITS_IN_FINGERPRINT) {
            let unit = self.order.unit_at(position);
            description.number(unit);
            self.plan.describe_unit(unit, &mut description);
        }
        Fingerprint(description.checksum())
    }
}

/// A checksum of what a job's units hold, and of their order. Parts of a count add up only if
/// their fingerprints agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint(u32);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl FromStr for Fingerprint {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Fingerprint, ParseIntError> {
        u32::from_str_radix(text, 16).map(Fingerprint)
    }
}
