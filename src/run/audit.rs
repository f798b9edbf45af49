//! Rechecks a saved count by recounting random pieces of it with different machine code.

use super::checkpoint::{Problem, load};
use super::estimate::Shuffle;
use super::session::{Progress, Session};
use super::shard::Order;
use super::{Campaign, Counter};
use crate::engine::{Stop, Tally};
use crate::{Engine, Error, Isa};
use rayon::prelude::*;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// What an audit covered. Every piece that it recounted agreed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Pieces recounted.
    pub checked: u64,
    /// Finished pieces in the checkpoints.
    pub saved: u64,
    /// The instruction sets that recounted them.
    pub isas: Vec<Isa>,
    /// How many of them ran the same machine code again: this CPU has no other instruction set, or
    /// the engine has no vector code.
    pub on_same_isa: u64,
}

impl Campaign {
    /// Recounts saved pieces, in an order drawn from `seed`, until all are done or `budget` is
    /// spent. Fails with [`Error::Mismatch`], naming the piece, if one differs.
    ///
    /// ```
    /// # let temporary = tempfile::tempdir().unwrap();
    /// # let folder = temporary.path();
    /// queencount::Counter::new(13).checkpoint(folder).run()?;
    /// let campaign = queencount::Campaign::open([folder])?;
    /// let audit = campaign.audit(std::time::Duration::from_secs(60), 1)?;
    /// assert_eq!(audit.checked, audit.saved);
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn audit(&self, budget: Duration, seed: u64) -> Result<Audit, Error> {
        self.audit_with_progress(budget, seed, |_| {})
    }

    /// As [`Campaign::audit`], calling `report` about ten times a second.
    pub fn audit_with_progress(
        &self,
        budget: Duration,
        seed: u64,
        report: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<Audit, Error> {
        let (started, Problem { board, engine, .. }) = (Instant::now(), &self.problem);
        let plan = engine.plan(board)?;
        let ours =
            Problem { plan: crate::engine::PLAN_VERSION, units: plan.unit_count(), ..self.problem.clone() };
        // Each shard's file, and how many pieces come before its own.
        let (mut files, mut saved) = (Vec::<(&Path, u64)>::new(), 0);
        for shard in self.shards.values() {
            files.push((&shard.path, saved));
            saved += shard.finished_pieces as u64;
        }
        if let Some(difference) = self.problem.difference(&ours) {
            let message = format!("this version cannot recount it ({difference})");
            return Err(Error::Checkpoint { path: files[0].0.to_owned(), message });
        }

        let order = Order::new(ours.units);
        let common = Counter::for_board(board.clone()).time_limit(budget).progress(report);
        let settings: Vec<_> = Isa::available().into_iter().map(|isa| common.clone().isa(isa)).collect();
        let sessions = settings.iter().map(|settings| Session::new(settings, started, *engine, board.n()));
        let mut sessions = sessions.collect::<Result<Vec<_>, _>>()?;
        let halt = Stop::default();
        sessions.iter_mut().for_each(|session| session.context.stop = halt.clone());

        let (mut audit, checked) =
            (Audit { checked: 0, saved, isas: Vec::new(), on_same_isa: 0 }, AtomicU64::new(0));
        let recount = |drawn: u64| {
            let (path, before) = files[files.partition_point(|&(_, before)| before <= drawn) - 1];
            let checkpoint = load(path)?;
            let ledger = &checkpoint.ledger;
            let mut finished = (0..ledger.sums.len()).filter(|&piece| ledger.is_piece_finished(piece));
            let piece = finished.nth((drawn - before) as usize).filter(|_| checkpoint.problem == ours);
            let replaced = || Error::Checkpoint {
                path: path.to_owned(),
                message: "it was replaced during the audit".into(),
            };
            let piece = piece.ok_or_else(replaced)?;

            let is_new =
                |session: &&Session| !checkpoint.isas.contains(&session.context.backend.isa().to_string());
            let other = sessions.iter().find(is_new);
            let context = &other.unwrap_or(&sessions[0]).context;
            let count =
                |position| halt.check().and_then(|()| plan.count_unit(order.unit_at(position), context));
            let found: Tally = ledger
                .piece(piece)
                .into_par_iter()
                .map(count)
                .sum::<Result<_, _>>()
                .map_err(|_| Error::TimeLimit)?;
            let isa = context.backend.isa();
            if found.solutions != ledger.sums[piece] {
                return Err(Error::Mismatch(format!(
                    "{}: piece {} of shard {} is saved as {}, but recounts as {} on {isa}",
                    path.display(),
                    piece + 1,
                    checkpoint.shard,
                    ledger.sums[piece],
                    found.solutions
                )));
            }
            checked.fetch_add(1, Relaxed);
            audit.on_same_isa +=
                u64::from(other.is_none() || !matches!(engine, Engine::Backtrack | Engine::Halves));
            if !audit.isas.contains(&isa) {
                audit.isas.push(isa);
            }
            Ok(())
        };
        let fraction = || {
            (checked.load(Relaxed) as f64 / saved as f64)
                .max(started.elapsed().div_duration_f64(budget))
                .min(1.0)
        };
        // One piece at a time, on all threads, so that even a short budget finishes some.
        match sessions[0].watch(fraction, || Ok(Shuffle::new(saved, seed).try_for_each(recount)))? {
            Ok(()) | Err(Error::TimeLimit) => Ok(Audit { checked: checked.into_inner(), ..audit }),
            Err(error) => Err(error),
        }
    }
}
