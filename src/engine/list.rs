//! The one list of engines, and how `auto` chooses among them.

use super::plan::NoSolutions;
use super::{Facts, Plan};
use crate::{Board, Error};
use std::{fmt, str::FromStr};

/// Makes the enum, `ALL` and the way to each engine's facts from one list, so that they cannot differ.
macro_rules! engines {
    ($($(#[$doc:meta])* $variant:ident = $module:ident,)*) => {
        /// A way to count. All give the same answer.
        ///
        /// ```
        /// use queencount::{Counter, Engine};
        /// let count = Counter::new(10).engine(Engine::Halves).run()?;
        /// assert_eq!((count.solutions, count.engine), (724, Engine::Halves));
        /// # Ok::<(), queencount::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Engine {
            /// The fastest engine for the board.
            #[default]
            Auto,
            $($(#[$doc])* $variant,)*
        }

        impl Engine {
            /// Every engine.
            pub const ALL: &[Engine] = &[Engine::Auto, $(Engine::$variant,)*];

            /// `Auto` has none: resolve it first.
            pub(crate) fn facts(self) -> &'static Facts {
                match self {
                    Engine::Auto => unreachable!("auto is resolved before it is asked for facts"),
                    $(Engine::$variant => &super::$module::FACTS,)*
                }
            }
        }
    };
}

// A new engine goes last: `auto` takes the last one that is faster than those before it.
engines! {
    /// Two-row subtrees, each counted by the vector backtracker; n up to 32.
    Backtrack = backtrack,
    /// Meet in the middle; empty boards only.
    Halves = halves,
    /// Branches on the tightest row or column; for heavily constrained boards, n up to 64.
    Sparse = sparse,
    /// A plain backtracker on one thread, to judge the others.
    Reference = reference,
    /// Counts dark and light squares apart, and multiplies; n up to 32.
    Parity = parity,
}

impl Engine {
    /// The name that `--engine` takes.
    pub fn name(self) -> &'static str {
        if self == Engine::Auto {
            "auto"
        } else {
            self.facts().name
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

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Engine, Error> {
        crate::error::find_by_name("engine", name, Engine::ALL)
    }
}
