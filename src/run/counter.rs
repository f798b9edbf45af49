//! The builder that sets up a count. `rounds` runs it.

use super::Start;
use super::job::Job;
use super::session::{Progress, Session, Settings};
use super::sink::Archive;
use crate::engine::Context;
use crate::{Board, Engine, Error, Isa, Shard};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Sets up a count. Mistakes in the settings are reported when it runs.
///
/// ```
/// use queencount::{Counter, Engine, Isa};
/// use std::sync::{Arc, atomic::AtomicBool};
///
/// let cancel = Arc::new(AtomicBool::new(false));
/// let count = Counter::new(12)
///     .threads(2)
///     .engine(Engine::Backtrack)
///     .isa(Isa::Portable)
///     .unique(true)
///     .progress(|progress| eprintln!("{:.0}%", 100.0 * progress.fraction))
///     .cancel_flag(cancel.clone())
///     .run()?;
/// assert_eq!((count.solutions, count.unique), (14_200, Some(1_787)));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a Counter does nothing until it is run"]
pub struct Counter {
    n: usize,
    /// `None` is the empty board, whose size is not yet checked.
    board: Option<Board>,
    pub(crate) engine: Engine,
    pub(crate) settings: Settings,
    pub(crate) plan: Option<u32>,
    pub(crate) archive: Option<Arc<dyn Archive>>,
    pub(crate) save_every: Duration,
    pub(super) on_start: Option<Arc<dyn Fn(Start) + Send + Sync>>,
    pub(super) shard: Shard,
    pub(super) unique: bool,
    pub(super) verify: bool,
}

impl Counter {
    /// Counts the empty `n` board, for `n` up to 32.
    pub fn new(n: usize) -> Counter {
        Counter {
            n,
            board: None,
            engine: Engine::Auto,
            settings: Settings::default(),
            plan: None,
            archive: None,
            save_every: Duration::from_secs(30),
            on_start: None,
            shard: Shard::WHOLE,
            unique: false,
            verify: false,
        }
    }

    /// Counts the solutions that keep the queens of `board` and avoid its blocked squares.
    pub fn for_board(board: Board) -> Counter {
        let n = board.n();
        Counter {
            board: Some(board),
            ..Counter::new(n)
        }
    }

    /// Chooses the engine. The default is [`Engine::Auto`].
    pub fn engine(self, engine: Engine) -> Counter {
        Counter { engine, ..self }
    }

    /// Chooses the version of the engine's cut into units. The default is the fastest for the
    /// board.
    pub fn plan(self, plan: u32) -> Counter {
        Counter {
            plan: Some(plan),
            ..self
        }
    }

    /// Chooses the instruction set. The default is [`Isa::best`].
    pub fn isa(mut self, isa: Isa) -> Counter {
        self.settings.isa = Some(isa);
        self
    }

    /// Runs in a new pool of 1 to 1024 threads, not in the current rayon pool. Only as many are
    /// started as [`threads_worth_starting`](crate::run::threads_worth_starting) allows.
    pub fn threads(mut self, threads: usize) -> Counter {
        self.settings.threads = Some(threads);
        self
    }

    /// Caps the memory of the whole run. The default is what the machine, its control group and
    /// the process's own limits leave free. Work is subdivided to fit, or refused at the start.
    pub fn memory(mut self, bytes: u64) -> Counter {
        self.settings.memory = Some(bytes);
        self
    }

    /// Gives up with [`Error::TimeLimit`] after this long.
    pub fn time_limit(mut self, limit: Duration) -> Counter {
        self.settings.time_limit = Some(limit);
        self
    }

    /// Gives up with [`Error::Cancelled`], well within a second, once `flag` is set.
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Counter {
        self.settings.cancel = flag;
        self
    }

    /// Calls `report` about ten times a second, from a thread outside the pool, and once more when
    /// the work ends: with a fraction of 1 if it was finished.
    pub fn progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Counter {
        self.settings.progress = Some(Arc::new(report));
        self
    }

    /// Calls `report` once the engine is settled, and again before the second count of
    /// [`Counter::verify`].
    pub fn on_start(self, report: impl Fn(Start) + Send + Sync + 'static) -> Counter {
        Counter {
            on_start: Some(Arc::new(report)),
            ..self
        }
    }

    /// Counts only one part. Parts add up if they have the same engine and plan. Those depend only
    /// on the board, but a later release may choose faster ones: name them, or share a checkpoint
    /// folder.
    pub fn shard(self, shard: Shard) -> Counter {
        Counter { shard, ..self }
    }

    /// Also counts the solutions up to rotation and reflection; for whole, empty boards.
    pub fn unique(self, unique: bool) -> Counter {
        Counter { unique, ..self }
    }

    /// Counts again with a different engine or, on a large board, plan; and fails with
    /// [`Error::Mismatch`] unless they agree.
    pub fn verify(self, verify: bool) -> Counter {
        Counter { verify, ..self }
    }

    /// How many units the whole count has, and so the most shards that all have work.
    pub fn units(&self) -> Result<u64, Error> {
        Ok(Job::new(&self.board()?, self.engine, self.plan)?.units())
    }

    pub(crate) fn board(&self) -> Result<Board, Error> {
        match &self.board {
            Some(board) => Ok(board.clone()),
            None => Board::new(self.n),
        }
    }

    /// The job of a run that has no sink, and what its engine gets on the current pool.
    pub(super) fn unsaved_job(&self, session: &Session) -> Result<(Job, Context), Error> {
        let board = self.board()?;
        let job = Job::new(&board, session.resolve(self.engine, &board)?, self.plan)?;
        session
            .context(job.engine, self.n)
            .map(|context| (job, context))
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Counter {{ n: {}, engine: {:?}, shard: {:?}, .. }}",
            self.n, self.engine, self.shard
        )
    }
}
