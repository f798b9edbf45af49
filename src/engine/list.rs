//! What each engine is, and how `auto` chooses among them.

use super::plan::NoSolutions;
use super::{Facts, Plan, backtrack, halves, parity, reference, sparse};
use crate::{Board, Engine, Error};
use std::str::FromStr;

impl Engine {
    /// `Auto` has none: resolve it first.
    pub(crate) fn facts(self) -> &'static Facts {
        match self {
            Engine::Auto => unreachable!("auto is resolved before it is asked for facts"),
            Engine::Backtrack => &backtrack::FACTS,
            Engine::Halves => &halves::FACTS,
            Engine::Sparse => &sparse::FACTS,
            Engine::Reference => &reference::FACTS,
            Engine::Parity => &parity::FACTS,
        }
    }

    /// Every engine but `Auto`.
    pub(crate) fn real() -> impl DoubleEndedIterator<Item = Engine> {
        Engine::ALL
            .iter()
            .copied()
            .filter(|&engine| engine != Engine::Auto)
    }

    /// The engine that will count `board`, or why this one cannot.
    pub(crate) fn resolve(self, board: &Board) -> Result<Engine, Error> {
        self.resolve_among(board, |_| true)
    }

    /// As [`Engine::resolve`], where `auto` picks only an engine that `is_eligible`. Those that
    /// hold no lists must be.
    pub(crate) fn resolve_among(
        self,
        board: &Board,
        is_eligible: impl Fn(Engine) -> bool,
    ) -> Result<Engine, Error> {
        self.check(board)?;
        if self != Engine::Auto {
            return Ok(self);
        }
        let fastest =
            Engine::real().rfind(|&engine| is_eligible(engine) && engine.is_a_gain_on(board));
        Ok(fastest.expect("backtrack or sparse takes any board"))
    }

    /// Fails if this engine cannot count `board`, without the work of choosing one for `auto`.
    pub(crate) fn check(self, board: &Board) -> Result<(), Error> {
        board.check_searchable()?;
        if self != Engine::Auto
            && let Some(reason) = (self.facts().refusal)(board)
        {
            return Err(Error::Unsupported {
                engine: self,
                reason,
            });
        }
        Ok(())
    }

    fn is_a_gain_on(self, board: &Board) -> bool {
        let facts = self.facts();
        (facts.refusal)(board).is_none() && (facts.is_faster_on)(board)
    }

    /// The version of the plan that new counts of `board` take.
    pub(crate) fn usual_plan(self, board: &Board) -> u32 {
        (self.facts().fastest_plan)(board)
    }

    /// Cuts a board that this engine takes into units.
    pub(crate) fn plan(self, version: u32, board: &Board) -> Result<Box<dyn Plan>, Error> {
        let plans = self.facts().plans;
        let cut = (version as usize)
            .checked_sub(1)
            .and_then(|index| plans.get(index))
            .ok_or_else(|| {
                Error::Invalid(format!(
                    "{self} has no plan version {version}; its newest is {}",
                    plans.len()
                ))
            })?;
        Ok(match board.start() {
            Some(start) => cut(board, start),
            None => Box::new(NoSolutions),
        })
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Engine, Error> {
        crate::error::find_by_name("engine", name, Engine::ALL)
    }
}
