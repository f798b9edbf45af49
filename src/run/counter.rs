//! The builder that sets up and runs a count.

use super::counting::Counting;
use super::job::Job;
use super::pace::units_for_a_pace;
use super::pool::{in_pool, lock};
use super::scheduler;
use super::session::{Progress, SaveTimer, Session, Settings};
use super::sink::{Archive, Request, Sink, Standing, Unsaved};
use super::symmetry;
use crate::engine::{Context, Stopped, Tally};
use crate::{Board, Engine, Error, Isa, Shard};
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

type SharedSink = Mutex<Box<dyn Sink>>;
type Verifier = Option<(Engine, u32)>;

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
    on_start: Option<Arc<dyn Fn(Start) + Send + Sync>>,
    shard: Shard,
    unique: bool,
    verify: bool,
}

/// A finished count, or a finished shard of one.
///
/// ```
/// use queencount::{Counter, Shard};
/// assert_eq!(Counter::new(8).run()?.total(), Some(92));
/// assert_eq!(Counter::new(8).shard(Shard::new(1, 2)?).run()?.total(), None);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Count {
    /// The size of the board.
    pub n: usize,
    /// The part that was counted.
    pub shard: Shard,
    /// The solutions in that part. [`Count::total`] never takes a part for the whole.
    pub solutions: u128,
    /// Solutions up to rotation and reflection, if [`Counter::unique`] asked for them.
    pub unique: Option<u128>,
    /// The engine that counted; never [`Engine::Auto`].
    pub engine: Engine,
    /// The version of its cut into units.
    pub plan: u32,
    /// The engine that agreed, if [`Counter::verify`] asked for one. If it is the same, it took another plan.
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

impl Count {
    /// All the board's solutions; `None` if only a shard was counted.
    pub fn total(&self) -> Option<u128> {
        (self.shard == Shard::WHOLE).then_some(self.solutions)
    }
}

/// What a count is about to do. See [`Counter::on_start`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Start {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    /// The version of its cut into units.
    pub plan: u32,
    /// How many units it is to count, saved ones included.
    pub units: u64,
    /// The share that earlier runs have saved, from 0 to 1.
    pub fraction_done: f64,
    /// The engine and the plan that will then count again, for [`Counter::verify`].
    pub verifier: Option<(Engine, u32)>,
}

impl Counter {
    /// Counts the empty `n` board, for `n` up to 32.
    pub fn new(n: usize) -> Counter {
        let (board, engine, settings, plan, archive, on_start, unique, verify) = Default::default();
        let save_every = Duration::from_secs(30);
        let shard = Shard::WHOLE;
        Counter {
            n,
            board,
            engine,
            settings,
            plan,
            archive,
            save_every,
            on_start,
            shard,
            unique,
            verify,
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

    /// Chooses the version of the engine's cut into units. The default is the fastest for the board.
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

    /// Calls `report` once the engine is settled, and again before the second count of [`Counter::verify`].
    pub fn on_start(self, report: impl Fn(Start) + Send + Sync + 'static) -> Counter {
        Counter {
            on_start: Some(Arc::new(report)),
            ..self
        }
    }

    /// Counts only one part. Parts add up if they have the same engine and plan. Those depend only on the
    /// board, but a later release may choose faster ones: name them, or share a checkpoint folder.
    pub fn shard(self, shard: Shard) -> Counter {
        Counter { shard, ..self }
    }

    /// Also counts the solutions up to rotation and reflection; for whole, empty boards.
    pub fn unique(self, unique: bool) -> Counter {
        Counter { unique, ..self }
    }

    /// Counts again with a different engine or, on a large board, plan; and fails with [`Error::Mismatch`] unless they agree.
    pub fn verify(self, verify: bool) -> Counter {
        Counter { verify, ..self }
    }

    /// How many units the whole count has, and so the most shards that all have work.
    pub fn units(&self) -> Result<u64, Error> {
        Ok(Job::new(&self.board()?, self.engine, self.plan)?.units())
    }

    /// Counts.
    pub fn run(&self) -> Result<Count, Error> {
        let board = self.board()?;
        self.engine.check(&board)?;
        let session = Session::new(&self.settings)?;
        self.refuse_contradictions(&board)?;
        in_pool(self.settings.threads, || self.run_here(&session, &board))
    }

    fn run_here(&self, session: &Session, board: &Board) -> Result<Count, Error> {
        let request = Request {
            board,
            engine: self.engine,
            plan: self.plan,
            shard: self.shard,
            is_second: false,
            fits_in_memory: &|engine| session.has_memory_for(engine, self.n),
            isa: session.backend.isa(),
            stop: &session.stop,
            save_every: self.save_every,
        };
        let (job, sink) = self.open(&request)?;
        let verifier = self.verify.then(|| job.second_opinion());
        if let Some((other, _)) = verifier {
            // If the second engine will not fit in memory, now is the time to say so.
            session.context(other, self.n)?;
        }
        let Tally {
            solutions,
            placements,
            lookups,
        } = self.count(session, &job, &sink, verifier)?;
        if let Some((other, plan)) = verifier {
            let (second_job, second_sink) = self.open(&Request {
                engine: other,
                plan: Some(plan),
                is_second: true,
                ..request
            })?;
            let second = self
                .count(session, &second_job, &second_sink, None)?
                .solutions;
            if second != solutions {
                let other = if other == job.engine {
                    format!("its plan {plan}")
                } else {
                    other.to_string()
                };
                let fault = format!(
                    "{} counts {solutions}, but {other} counts {second}",
                    job.engine
                );
                return Err(Error::Mismatch(fault));
            }
        }
        let unique = match self
            .unique
            .then(|| symmetry::search(session, self.n, solutions))
            .transpose()
        {
            Err(Error::Mismatch(reason)) => return Err(lock(&sink).refute(solutions, reason)),
            symmetry => symmetry?.map(|symmetry| symmetry.unique),
        };
        Ok(Count {
            n: self.n,
            shard: self.shard,
            solutions,
            unique,
            engine: job.engine,
            plan: job.plan_version,
            verified_by: verifier.map(|(engine, _)| engine),
            isa: session.backend.isa(),
            threads: self
                .settings
                .threads
                .unwrap_or_else(rayon::current_num_threads),
            units: job.units(),
            elapsed: session.started.elapsed(),
            placements,
            lookups,
        })
    }

    pub(crate) fn board(&self) -> Result<Board, Error> {
        self.board.clone().map_or_else(|| Board::new(self.n), Ok)
    }

    /// The job of a run that has no sink, and what its engine gets on the current pool.
    pub(super) fn unsaved_job(&self, session: &Session) -> Result<(Job, Context), Error> {
        let board = self.board()?;
        let job = Job::new(&board, session.resolve(self.engine, &board)?, self.plan)?;
        session
            .context(job.engine, self.n)
            .map(|context| (job, context))
    }

    fn refuse_contradictions(&self, board: &Board) -> Result<(), Error> {
        if self.unique {
            symmetry::refuse_constraints(board)?;
        }
        if (self.unique || self.verify) && self.shard != Shard::WHOLE {
            let why = "a shard is only a part of a count, so it cannot be unique or verified";
            return Err(Error::Invalid(why.into()));
        }
        Ok(())
    }

    fn open(&self, request: &Request) -> Result<(Arc<Job>, SharedSink), Error> {
        let Some(archive) = &self.archive else {
            let job = request.new_job()?;
            return Ok((
                job.clone(),
                Mutex::new(Box::new(Unsaved::new(&job, request.shard.into(), 0))),
            ));
        };
        archive
            .open(request)
            .map(|(job, sink)| (job, Mutex::new(sink)))
    }

    /// Counts what `sink` lacks, in rounds: a shard that another process had may be free again in the next.
    fn count(
        &self,
        session: &Session,
        job: &Job,
        sink: &SharedSink,
        then: Verifier,
    ) -> Result<Tally, Error> {
        let engine = job.engine;
        let plan = job.plan_version;
        let units = self.shard.len(job.units());
        let share = |positions: u64| (positions as f64 / units.max(1) as f64).min(1.0);
        let start = |fraction_done| Start {
            engine,
            plan,
            units,
            fraction_done,
            verifier: then,
        };
        let mut work = Tally::default();
        let mut on_start = self.on_start.as_ref();
        let mut was_turned_away = false;
        loop {
            let standing = lock(sink).survey()?;
            let on_start = on_start.take().into_iter();
            let (missing, done) = match standing {
                Standing::Finished(solutions) => {
                    on_start.for_each(|report| report(start(1.0)));
                    session.report(1.0, 1.0, session.started.elapsed());
                    return Ok(Tally { solutions, ..work });
                }
                Standing::Unfinished { missing, done, .. } => (missing, done),
            };
            on_start.for_each(|report| report(start(share(done))));
            if was_turned_away {
                lock(sink).wait_for_others(&missing)?;
            }
            let context = session.context(job.engine, self.n)?;
            let agenda = Mutex::new(Counting::new(job, sink, session, missing));
            let save = || Counting::save(&agenda);
            let saving = self.archive.as_ref().map(|_| SaveTimer {
                save: &save,
                interval: self.save_every,
            });
            let fraction = || share(done + lock(&agenda).done);
            let least = share(units_for_a_pace(
                units.saturating_sub(done),
                rayon::current_num_threads() as u64,
            ));
            let outcome = session.projecting_after(least).watch(fraction, saving, || {
                scheduler::on_pool(
                    &agenda,
                    &|position, context| job.count_at(position, context),
                    &context,
                )?;
                if lock(&agenda).is_finished() {
                    Ok(())
                } else {
                    Err(Stopped)
                }
            });
            let failure = lock(&agenda).failure.take();
            failure.map_or_else(save, Err)?;
            outcome?;
            let round = lock(&agenda);
            work += round.work;
            was_turned_away = !round.has_taken_any;
        }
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
