//! The true count under each placement of the first two rows.

use super::Counter;
use super::job::Job;
use super::pool::{in_pool, lock};
use super::scheduler::Stretch;
use super::session::Session;
use crate::engine::{Context, SubtreeSums};
use crate::{Board, Engine, Error, Square};
use std::collections::HashMap;
use std::sync::Mutex;

/// The solutions that begin with two given queens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtree {
    /// The columns of the queens in the first two rows, from 0.
    pub columns: [usize; 2],
    /// How many solutions have them.
    pub solutions: u128,
}

impl Counter {
    /// Counts the subtree of each legal placement of the first two rows, in lexicographic order.
    /// The shard, checkpoint, `unique` and `verify` settings play no part. This is several times
    /// slower than [`Counter::run`], whose symmetry weights move solutions between subtrees.
    ///
    /// ```
    /// let subtrees = queencount::Counter::new(8).subtrees()?;
    /// assert_eq!(subtrees.len(), 42);
    /// assert_eq!(subtrees.iter().map(|subtree| subtree.solutions).sum::<u128>(), 92);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn subtrees(&self) -> Result<Vec<Subtree>, Error> {
        let board = self.board()?;
        self.refuse_subtrees(&board)?;
        let session = Session::new(&self.settings)?;
        let (columns, boards): (Vec<_>, Vec<_>) = openings(&board)?.into_iter().unzip();
        let counts = in_pool(self.settings.threads, || {
            if let Some(sums) = count_at_once(&session, self.engine, &board)? {
                return Ok(columns.iter().map(|&columns| sums.of(columns)).collect());
            }
            if !board.is_empty() {
                return count_each(&session, self.engine, &boards);
            }
            // Mirroring reverses the order, so the second half repeats the first.
            let mut counts = count_each(&session, self.engine, &boards[..boards.len() / 2])?;
            counts.extend(counts.clone().into_iter().rev());
            Ok(counts)
        })?;
        let subtree = |(columns, solutions)| Subtree { columns, solutions };
        Ok(columns.into_iter().zip(counts).map(subtree).collect())
    }

    fn refuse_subtrees(&self, board: &Board) -> Result<(), Error> {
        let engine = self.engine;
        let n = board.n();
        engine.check(board)?;
        if engine != Engine::Auto
            && let Some(reason) = engine.facts().subtrees_refusal
        {
            return Err(Error::Unsupported { engine, reason });
        }
        if n < 2 {
            let why =
                format!("n = {n} has no second row to split on; subtrees need n of 2 or more");
            return Err(Error::Invalid(why));
        }
        Ok(())
    }
}

/// Each legal pair of columns for the first two rows, and the board with those queens on it.
fn openings(board: &Board) -> Result<Vec<([usize; 2], Board)>, Error> {
    let n = board.n();
    let mut legal = Vec::new();
    for columns in (0..n * n).map(|pair| [pair / n, pair % n]) {
        let mut opened = board.clone();
        (0..2).try_for_each(|row| opened.place(Square::new(row, columns[row])))?;
        legal.extend(opened.conflict().is_none().then_some((columns, opened)));
    }
    Ok(legal)
}

/// `None` if the engine has no way to.
fn count_at_once(
    session: &Session,
    engine: Engine,
    board: &Board,
) -> Result<Option<SubtreeSums>, Error> {
    let engine = engine.resolve(board)?;
    let Ok(context) = session.context(engine, board.n()) else {
        return Ok(None);
    };
    let sums = SubtreeSums::default();
    let Some(plan) = (engine.facts().all_subtrees)(board, context.worker_memory, sums.clone())
    else {
        return Ok(None);
    };
    let job = Job::from_plan(board, engine, engine.usual_plan(board), plan);
    count_in_turn(session, [(context, job)].into_iter()).map(|_| Some(sums))
}

/// The count of each of `boards`, which have the same size.
fn count_each(session: &Session, engine: Engine, boards: &[Board]) -> Result<Vec<u128>, Error> {
    let Some(n) = boards.first().map(Board::n) else {
        return Ok(Vec::new());
    };
    let fitting =
        Engine::real().filter_map(|engine| Some((engine, session.context(engine, n).ok()?)));
    let contexts: HashMap<_, _> = fitting.collect();
    if engine != Engine::Auto || contexts.is_empty() {
        session.context(engine.resolve(&boards[0])?, n)?;
    }
    let job = |board| {
        let engine = engine.resolve_among(board, |engine| contexts.contains_key(&engine));
        let job = engine
            .and_then(|engine| Job::new(board, engine, None))
            .expect("it took the whole board");
        (contexts[&job.engine].clone(), job)
    };
    count_in_turn(session, boards.iter().map(job))
}

type Turn = (Context, Job);

/// A job is made when its turn comes, so that only one holds memory.
fn count_in_turn(
    session: &Session,
    jobs: impl ExactSizeIterator<Item = Turn>,
) -> Result<Vec<u128>, Error> {
    let agenda = Mutex::<Stretch>::default();
    let counts = Mutex::new(Vec::new());
    let len = jobs.len() as f64;
    let fraction = || (lock(&counts).len() as f64 + lock(&agenda).fraction_done()) / len;
    let count = |(context, job): Turn| {
        let units = if job.has_plainly_no_solution {
            0
        } else {
            job.units()
        };
        let found = Stretch::count(
            &agenda,
            units,
            &|at, context| job.count_at(at, context),
            &context,
        )?;
        let mut counts = lock(&counts);
        *lock(&agenda) = Stretch::default();
        counts.push(found.solutions);
        Ok(())
    };
    session.watch(fraction, None, || jobs.into_iter().try_for_each(count))?;
    Ok(std::mem::take(&mut lock(&counts)))
}
