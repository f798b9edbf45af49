//! The builder that sets up and runs a count.

use super::checkpoint::{Checkpoint, Problem, Store};
use super::ledger::Ledger;
use super::pool::{self, in_pool, lock};
use super::session::{Progress, Session};
use crate::engine::{Tally, rotations};
use crate::simd::Backend;
use crate::{Board, Engine, Error, Isa, Shard};
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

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
    pub(super) isa: Option<Isa>,
    pub(super) threads: Option<usize>,
    pub(super) memory: Option<u64>,
    pub(super) time_limit: Option<Duration>,
    pub(super) cancel: Arc<AtomicBool>,
    pub(super) progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(super) checkpoint_interval: Duration,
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
    /// The engine that agreed, if [`Counter::verify`] asked for one.
    pub verified_by: Option<Engine>,
    /// The instruction set of the vector code.
    pub isa: Isa,
    /// The size of the pool.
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
            isa: None,
            threads: None,
            memory: None,
            time_limit: None,
            cancel: Arc::default(),
            progress: None,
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
    pub fn isa(self, isa: Isa) -> Counter {
        Counter { isa: Some(isa), ..self }
    }

    /// Runs in a new pool of 1 to 1024 threads, not in the current rayon pool.
    pub fn threads(self, threads: usize) -> Counter {
        Counter { threads: Some(threads), ..self }
    }

    /// Caps the memory of the whole run. The default is what the machine or its control group has
    /// free. Work is subdivided to fit, or refused at the start.
    pub fn memory(self, bytes: u64) -> Counter {
        Counter { memory: Some(bytes), ..self }
    }

    /// Gives up with [`Error::TimeLimit`] after this long.
    pub fn time_limit(self, limit: Duration) -> Counter {
        Counter { time_limit: Some(limit), ..self }
    }

    /// Gives up with [`Error::Cancelled`], well within a second, once `flag` is set.
    pub fn cancel_flag(self, flag: Arc<AtomicBool>) -> Counter {
        Counter { cancel: flag, ..self }
    }

    /// Calls `report` about ten times a second, from a thread outside the pool.
    pub fn progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Counter {
        Counter { progress: Some(Arc::new(report)), ..self }
    }

    /// Counts only one part.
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
        let (started, board) = (Instant::now(), self.board()?);
        self.engine.resolve(&board)?;
        let isa = Backend::select(self.isa)?.isa();
        if self.unique && !board.is_empty() {
            return Err(Error::Invalid(
                "unique solutions are defined only on an empty board: placed queens and blocked squares break its symmetry".into(),
            ));
        }
        if (self.unique || self.verify) && self.shard != Shard::WHOLE {
            return Err(Error::Invalid(
                "a shard is only a part of a count, so it cannot be unique or verified".into(),
            ));
        }
        in_pool(self.threads, || {
            let store =
                self.checkpoint.as_deref().map(|folder| Store::open(folder, &board, self.engine, self.shard));
            let store = store.transpose()?;
            let engine = store.as_ref().map_or(self.engine, |store| store.engine).resolve(&board)?;
            let verified_by = self.verify.then(|| engine.second_opinion(&board));
            // If the second engine will not fit in memory, now is the time to say so.
            verified_by.map(|other| Session::new(self, started, other, self.n)).transpose()?;
            let (Problem { units, .. }, tally) = self.tally(started, &board, engine, store)?;
            if let Some(other) = verified_by {
                // Hidden, so that a campaign does not take it for shards of its own.
                let store = self
                    .checkpoint
                    .as_ref()
                    .map(|folder| Store::open(&folder.join(".verify"), &board, other, self.shard));
                let second = self.tally(started, &board, other, store.transpose()?)?.1.solutions;
                if second != tally.solutions {
                    return Err(Error::Mismatch(format!(
                        "{engine} counts {}, but {other} counts {second}",
                        tally.solutions
                    )));
                }
            }
            let Tally { solutions, placements, lookups } = tally;
            let unique = self.unique.then(|| self.classes(started, solutions)).transpose()?;
            let (threads, elapsed) = (rayon::current_num_threads(), started.elapsed());
            Ok(Count {
                n: self.n,
                solutions,
                unique,
                engine,
                verified_by,
                isa,
                threads,
                units,
                elapsed,
                placements,
                lookups,
            })
        })
    }

    pub(super) fn board(&self) -> Result<Board, Error> {
        self.board.clone().map_or_else(|| Board::new(self.n), Ok)
    }

    /// Counts the shard with one engine, resuming from `store` and saving to it.
    fn tally(
        &self,
        started: Instant,
        board: &Board,
        engine: Engine,
        store: Option<Store>,
    ) -> Result<(Problem, Tally), Error> {
        let saved = store.as_ref().and_then(|store| store.saved.as_ref());
        if let Some(saved) = saved.filter(|saved| saved.ledger.is_finished()) {
            return Ok((
                saved.problem.clone(),
                Tally { solutions: saved.ledger.total(), ..Tally::default() },
            ));
        }

        let session = Session::new(self, started, engine, self.n)?;
        let plan = engine.plan(board)?;
        let problem = Problem::new(board, engine, plan.unit_count(), self.shard);
        store.iter().try_for_each(|store| store.check_plan(&problem))?;

        let fresh = || Ledger::new(self.shard.positions(problem.units));
        let ledger = Mutex::new(saved.map_or_else(fresh, |saved| saved.ledger.clone()));
        let mut isas = saved.map_or(Vec::new(), |saved| saved.isas.clone());
        let isa = session.context.backend.isa().to_string();
        isas.extend((!isas.contains(&isa)).then_some(isa));
        let save = store.as_ref().map(|store| {
            || {
                let ledger = lock(&ledger).clone();
                store.save(&Checkpoint {
                    problem: problem.clone(),
                    shard: self.shard,
                    isas: isas.clone(),
                    ledger,
                })
            }
        });
        let fraction = || {
            let ledger = lock(&ledger);
            ledger.done() as f64 / ledger.len().max(1) as f64
        };
        // The first save finds an unwritable folder before any work is at stake.
        save.iter().try_for_each(|save| save())?;
        let outcome =
            session.watch_and_save(fraction, save, || pool::count(&*plan, &session.context, &ledger));
        save.iter().try_for_each(|save| save())?;
        let solutions = lock(&ledger).total();
        Ok((problem.clone(), Tally { solutions, ..outcome? }))
    }

    fn classes(&self, started: Instant, solutions: u128) -> Result<u128, Error> {
        let session = Session::new(self, started, Engine::Backtrack, self.n)?;
        let classes =
            session.watch(|| 1.0, || rotations::classes(self.n, solutions, &session.context.stop))?;
        classes.ok_or_else(|| {
            Error::Mismatch(format!("{solutions} solutions cannot form whole symmetry classes"))
        })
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
