//! The true count under each placement of the first two rows.

use super::Counter;
use super::job::Job;
use super::pool::{in_pool, lock};
use super::scheduler::{self, Agenda, Batch, Counted};
use super::session::Session;
use crate::engine::{Context, SubtreeSums};
use crate::{Board, Engine, Error, Square};
use std::ops::Range;
use std::sync::{Arc, Mutex};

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
        Ok(columns
            .into_iter()
            .zip(counts)
            .map(|(columns, solutions)| Subtree { columns, solutions })
            .collect())
    }

    fn refuse_subtrees(&self, board: &Board) -> Result<(), Error> {
        let (engine, n) = (self.engine, board.n());
        engine.check(board)?;
        if engine != Engine::Auto
            && let Some(reason) = engine.facts().subtrees_refusal
        {
            return Err(Error::Unsupported { engine, reason });
        }
        if n < 2 {
            return Err(Error::Invalid(format!(
                "n = {n} has no second row to split on; subtrees need n of 2 or more"
            )));
        }
        Ok(())
    }
}

/// Each legal pair of columns for the first two rows, and the board with those queens on it.
fn openings(board: &Board) -> Result<Vec<([usize; 2], Board)>, Error> {
    let mut legal = Vec::new();
    for first in 0..board.n() {
        for second in 0..board.n() {
            let mut opened = board.clone();
            opened.place(Square::new(0, first))?;
            opened.place(Square::new(1, second))?;
            if opened.conflict().is_none() {
                legal.push(([first, second], opened));
            }
        }
    }
    Ok(legal)
}

/// `None` if the engine has no way to.
fn count_at_once(session: &Session, engine: Engine, board: &Board) -> Result<Option<SubtreeSums>, Error> {
    let engine = engine.resolve(board)?;
    let Ok(context) = session.context(engine, board.n()) else { return Ok(None) };
    let sums = SubtreeSums::default();
    let Some(plan) = (engine.facts().all_subtrees)(board, context.worker_memory, sums.clone()) else {
        return Ok(None);
    };
    let job = Job::from_plan(board, engine, engine.usual_plan(board), plan);
    count_series(session, &context, 1, [job].into_iter())?;
    Ok(Some(sums))
}

/// The count of each of `boards`, which have the same size.
fn count_each(session: &Session, engine: Engine, boards: &[Board]) -> Result<Vec<u128>, Error> {
    let Some(first) = boards.first() else { return Ok(Vec::new()) };
    let fitting: Vec<_> =
        Engine::real().filter(|&engine| session.has_memory_for(engine, first.n())).collect();
    let resolve = |board| engine.resolve_among(board, |engine| fitting.contains(&engine));
    let engines = boards.iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
    // `auto` may pick differently from board to board; the hungriest choice sets the memory.
    let mut context = session.context(engines[0], first.n())?;
    for engine in Engine::real().filter(|engine| engines.contains(engine)) {
        context.worker_memory = context.worker_memory.max(session.context(engine, first.n())?.worker_memory);
    }
    let job = |(board, engine)| Job::new(board, engine, None).expect("the engine took this board");
    count_series(session, &context, boards.len(), boards.iter().zip(engines).map(job))
}

fn count_series(
    session: &Session,
    context: &Context,
    job_count: usize,
    jobs: impl Iterator<Item = Job> + Send,
) -> Result<Vec<u128>, Error> {
    let series = Mutex::new(Succession { jobs, begun: 0, current: None, counts: vec![0; job_count] });
    session.watch(|| lock(&series).fraction_done(), || scheduler::on_pool(&series, context))?;
    Ok(std::mem::take(&mut lock(&series).counts))
}

/// The agenda of many counts, one after the other. A job is made when its turn comes, and is
/// dropped with its last run, so that only a few hold memory at once.
struct Succession<Jobs> {
    jobs: Jobs,
    /// How many of them have been made.
    begun: usize,
    /// The latest job, and its positions still to hand out.
    current: Option<(Arc<Job>, Range<u64>)>,
    /// For each job.
    counts: Vec<u128>,
}

impl<Jobs> Succession<Jobs> {
    fn fraction_done(&self) -> f64 {
        let Some((_, left)) = &self.current else { return 0.0 };
        let of_latest = left.start.saturating_sub(1) as f64 / left.end.max(1) as f64;
        ((self.begun - 1) as f64 + of_latest) / self.counts.len() as f64
    }
}

impl<Jobs: Iterator<Item = Job> + Send> Agenda for Succession<Jobs> {
    fn next_batch(&mut self, most: u64) -> Option<Batch> {
        loop {
            if let Some((job, left)) = &mut self.current
                && !left.is_empty()
            {
                let positions = left.start..left.end.min(left.start + most);
                left.start = positions.end;
                return Some(Batch { job: job.clone(), order: job.order, positions, label: self.begun - 1 });
            }
            let job = self.jobs.next()?;
            let units = if job.has_plainly_no_solution { 0 } else { job.units() };
            self.current = Some((Arc::new(job), 0..units));
            self.begun += 1;
        }
    }

    fn units_left(&self) -> u64 {
        let waiting = (self.counts.len() - self.begun) as u64;
        match &self.current {
            Some((job, left)) => {
                waiting.saturating_mul(job.units().max(1)).saturating_add(left.end - left.start)
            }
            None => waiting,
        }
    }

    fn record(&mut self, counted: Counted) {
        self.counts[counted.label] += counted.tally.solutions;
    }
}
