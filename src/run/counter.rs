//! The builder that sets up and runs a count.

use super::checkpoint::{Request, Store, holds_a_count};
use super::counting::Counting;
use super::job::Job;
use super::ledger::Ledger;
use super::pool::{in_pool, lock};
use super::scheduler;
use super::session::{Progress, Saving, Session};
use super::settings::Settings;
use super::symmetry;
use crate::engine::Tally;
use crate::{Board, Engine, Error, Isa, Shard};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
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
    pub(super) engine: Engine,
    pub(super) settings: Settings,
    checkpoint_interval: Duration,
    checkpoint: Option<PathBuf>,
    shard: Shard,
    unique: bool,
    verify: bool,
}

/// A finished count.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Count {
    /// The size of the board.
    pub n: usize,
    /// All solutions, or the shard's part of them.
    pub solutions: u128,
    /// Solutions up to rotation and reflection, if [`Counter::unique`] asked for them.
    pub unique: Option<u128>,
    /// The engine that counted; never [`Engine::Auto`].
    pub engine: Engine,
    /// The version of its cut into units.
    pub plan: u32,
    /// The engine that agreed, if [`Counter::verify`] asked for one.
    pub verified_by: Option<Engine>,
    /// The instruction set of the vector code.
    pub isa: Isa,
    /// The threads that were asked for, or else the size of the pool.
    pub threads: usize,
    /// How many units the whole count has. Shards are even only if each gets many.
    pub units: u64,
    /// How long this run took.
    pub elapsed: Duration,
    /// Queens that this run's search placed. Exact, and the same on any number of threads.
    pub placements: u64,
    /// Table look-ups in this run's joins. Exact for a given CPU and instruction set, with ample memory.
    pub lookups: u64,
}

impl Counter {
    /// Counts the empty `n` board, for `n` up to 32.
    pub fn new(n: usize) -> Counter {
        Counter {
            n,
            board: None,
            engine: Engine::Auto,
            settings: Settings::default(),
            checkpoint_interval: Duration::from_secs(30),
            checkpoint: None,
            shard: Shard::WHOLE,
            unique: false,
            verify: false,
        }
    }

    /// Counts the solutions that keep the queens of `board` and avoid its blocked squares.
    pub fn for_board(board: Board) -> Counter {
        let n = board.n();
        Counter { board: Some(board), ..Counter::new(n) }
    }

    /// Chooses the engine. The default is [`Engine::Auto`].
    pub fn engine(self, engine: Engine) -> Counter {
        Counter { engine, ..self }
    }

    /// Chooses the instruction set. The default is [`Isa::best`].
    pub fn isa(mut self, isa: Isa) -> Counter {
        self.settings.isa = Some(isa);
        self
    }

    /// Runs in a new pool of 1 to 1024 threads, not in the current rayon pool. Only as many are
    /// started as [`threads_worth_starting`](crate::threads_worth_starting) allows.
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

    /// Counts only one part. Its number is the same in every release, so unless a checkpoint's
    /// folder names another, [`Engine::Auto`] keeps the engine that the first release chose. See
    /// [`Counter::faster_engine`].
    pub fn shard(self, shard: Shard) -> Counter {
        Counter { shard, ..self }
    }

    /// Saves progress in `folder`, at intervals and when the run stops, and resumes from there.
    /// The shards of one count may share a folder.
    pub fn checkpoint(self, folder: impl Into<PathBuf>) -> Counter {
        Counter { checkpoint: Some(folder.into()), ..self }
    }

    /// Sets the interval between saves. The default is 30 seconds.
    pub fn checkpoint_every(self, checkpoint_interval: Duration) -> Counter {
        Counter { checkpoint_interval, ..self }
    }

    /// Also counts the solutions up to rotation and reflection; for whole, empty boards.
    pub fn unique(self, unique: bool) -> Counter {
        Counter { unique, ..self }
    }

    /// Counts again with a different engine, and fails with [`Error::Mismatch`] unless they agree.
    /// With a checkpoint, the second count is saved in its subfolder `.verify`.
    pub fn verify(self, verify: bool) -> Counter {
        Counter { verify, ..self }
    }

    /// Counts.
    pub fn run(&self) -> Result<Count, Error> {
        let board = self.board()?;
        self.engine.check(&board)?;
        let session = Session::new(&self.settings)?;
        self.refuse_contradictions(&board)?;
        in_pool(self.settings.threads, || {
            let (job, store) = self.open(&session, &board, self.engine, self.checkpoint.as_deref())?;
            let verified_by = self.verify.then(|| (job.engine.facts().second_opinion)(&board));
            if let Some(other) = verified_by {
                // If the second engine will not fit in memory, now is the time to say so.
                session.context(other, self.n)?;
            }
            let Tally { solutions, placements, lookups } = self.count(&session, &job, store)?;
            if let Some(other) = verified_by {
                self.confirm(&session, &job, solutions, other)?;
            }
            let unique =
                if self.unique { Some(symmetry::search(&session, self.n, solutions)?.unique) } else { None };
            Ok(Count {
                n: self.n,
                solutions,
                unique,
                engine: job.engine,
                plan: job.plan_version,
                verified_by,
                isa: session.backend.isa(),
                threads: self.settings.threads.unwrap_or_else(rayon::current_num_threads),
                units: job.units(),
                elapsed: session.started.elapsed(),
                placements,
                lookups,
            })
        })
    }

    /// The engine to ask for, on every shard of a new count, if it beats the one that
    /// [`Engine::Auto`] has to keep for shards.
    ///
    /// ```
    /// use queencount::{Counter, Engine, Shard};
    /// assert_eq!(Counter::new(20).shard(Shard::new(1, 8)?).faster_engine(), Some(Engine::Parity));
    /// assert_eq!(Counter::new(20).faster_engine(), None);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn faster_engine(&self) -> Option<Engine> {
        if self.shard == Shard::WHOLE {
            return None;
        }
        let board = self.board().ok()?;
        let fastest = self.engine.resolve(&board).ok()?;
        let is_held_back = self.engine.resolve_for_bare_shard(&board).ok()? != fastest;
        (is_held_back && !self.checkpoint.as_deref().is_some_and(holds_a_count)).then_some(fastest)
    }

    pub(super) fn board(&self) -> Result<Board, Error> {
        match &self.board {
            Some(board) => Ok(board.clone()),
            None => Board::new(self.n),
        }
    }

    fn refuse_contradictions(&self, board: &Board) -> Result<(), Error> {
        if self.unique {
            symmetry::refuse_constraints(board)?;
        }
        if (self.unique || self.verify) && self.shard != Shard::WHOLE {
            return Err(Error::Invalid(
                "a shard is only a part of a count, so it cannot be unique or verified".into(),
            ));
        }
        Ok(())
    }

    /// The job to count: the one that `folder` already holds, or else a new one.
    fn open(
        &self,
        session: &Session,
        board: &Board,
        engine: Engine,
        folder: Option<&Path>,
    ) -> Result<(Arc<Job>, Option<Store>), Error> {
        let fits_in_memory = &|engine| session.has_memory_for(engine, board.n());
        let request = Request { board, engine, shard: self.shard, fits_in_memory };
        let Some(folder) = folder else {
            return Ok((Arc::new(request.new_job()?), None));
        };
        let (job, store) = Store::open(folder, &request)?;
        Ok((Arc::new(job), Some(store)))
    }

    /// Counts the shard, resuming from `store` and saving to it.
    fn count(&self, session: &Session, job: &Arc<Job>, store: Option<Store>) -> Result<Tally, Error> {
        let ledger = match &store {
            Some(store) => store.ledger().clone(),
            None => Ledger::new(self.shard.positions(job.units())),
        };
        let agenda = Mutex::new(Counting::new(job.clone(), ledger));
        if store.as_ref().is_some_and(Store::is_finished) {
            return session.watch(|| 1.0, || Ok(lock(&agenda).tally()));
        }
        let context = session.context(job.engine, self.n)?;
        let fraction = || lock(&agenda).ledger.fraction_done();
        let work = || scheduler::on_pool(&agenda, &context);
        match &store {
            None => session.watch(fraction, work)?,
            Some(store) => {
                let save = || {
                    let ledger = lock(&agenda).ledger.clone();
                    store.save(ledger, session.backend.isa())
                };
                // The first save finds an unwritable folder before any work is at stake.
                store.claim_folder(&session.stop, save)?;
                let saving = Saving { save: &save, interval: self.checkpoint_interval };
                let outcome = session.watch_and_save(fraction, Some(saving), work);
                save()?;
                outcome?;
            }
        }
        Ok(lock(&agenda).tally())
    }

    /// Counts again with the `other` engine, which must find the same `solutions`.
    fn confirm(&self, session: &Session, first: &Job, solutions: u128, other: Engine) -> Result<(), Error> {
        // Hidden, so that a campaign does not take it for shards of its own.
        let folder = self.checkpoint.as_ref().map(|folder| folder.join(".verify"));
        let (job, store) = self.open(session, &first.board, other, folder.as_deref())?;
        let second = self.count(session, &job, store)?.solutions;
        if second != solutions {
            let engine = first.engine;
            return Err(Error::Mismatch(format!("{engine} counts {solutions}, but {other} counts {second}")));
        }
        Ok(())
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Counter");
        fields
            .field("n", &self.n)
            .field("engine", &self.engine)
            .field("shard", &self.shard)
            .finish_non_exhaustive()
    }
}
