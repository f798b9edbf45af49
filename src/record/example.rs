//! Chooses the piece that a record offers to a reader who wants to recount one.

use super::audit::recounting::{self, Algorithm};
use super::formats::checkpoint;
use super::{Campaign, SavedShard};
use crate::run::job::Job;
use crate::run::session::Settings;
use crate::simd::Backend;
use crate::{Error, Shard};
use rayon::prelude::*;
use std::ops::Range;
use std::time::Duration;

/// A piece holds many solutions if it has this many, or as many as the mean piece. A piece with
/// none agrees however wrong a count is.
const MANY: u128 = 1_000_000;
/// Sizing up more units would take minutes, and the shards are all much alike.
const MOST_UNITS: u64 = 100_000;
const SAMPLE_TIME: Duration = Duration::from_millis(500);

/// See [`Campaign::example_piece`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExamplePiece {
    /// The shard that it is in.
    pub shard: Shard,
    /// Its number there, from 1.
    pub piece: usize,
    /// The solutions that it holds.
    pub solutions: u128,
    /// A projection of the CPU time that an audit of it takes.
    pub audit_time: Duration,
    /// A rougher one for `scripts/referee.rs`; `None` if that cannot recount this count.
    pub referee_time: Option<Duration>,
}

struct Candidate<'a> {
    saved: &'a SavedShard,
    index: usize,
    positions: Range<u64>,
    solutions: u128,
}

impl Campaign {
    /// Of the pieces that hold many solutions, the cheapest to recount. It spends a second or so
    /// on projecting that cost. `None` if there is no total, or no solution.
    pub fn example_piece(&self) -> Result<Option<ExamplePiece>, Error> {
        let job = self.job()?;
        let units = |piece: &Candidate| {
            piece
                .positions
                .clone()
                .map(|position| job.order.unit_at(position))
        };
        let candidates = self.pieces_with_many_solutions()?;
        let efforts = candidates.par_iter().map(|piece| {
            let effort: f64 = units(piece).map(|unit| job.plan.referee_effort(unit)).sum();
            (piece, effort)
        });
        let Some((cheapest, _)) = efforts.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return Ok(None);
        };
        let first_unit = job.order.unit_at(cheapest.positions.start);
        let referee_time = job.plan.referee_time(first_unit);
        Ok(Some(ExamplePiece {
            shard: cheapest.saved.shard,
            piece: cheapest.index + 1,
            solutions: cheapest.solutions,
            audit_time: audit_time(&job, cheapest)?,
            referee_time: referee_time.map(|time| time.mul_f64(units(cheapest).count() as f64)),
        }))
    }

    fn pieces_with_many_solutions(&self) -> Result<Vec<Candidate<'_>>, Error> {
        let in_use = || self.shards().iter().filter(|saved| saved.is_in_use);
        let pieces: u64 = in_use().map(|saved| saved.finished_pieces).sum();
        let Some(mean) = self
            .total()
            .and_then(|total| total.checked_div(pieces.into()))
        else {
            return Ok(Vec::new());
        };
        let mut candidates = Vec::new();
        let mut units = 0;
        for saved in in_use() {
            let ledger = checkpoint::load(&saved.path)?.ledger;
            for index in ledger.finished_pieces() {
                let positions = ledger.piece(index);
                let solutions = ledger.sums[index].solutions;
                if solutions >= mean.clamp(1, MANY) {
                    units += positions.end - positions.start;
                    candidates.push(Candidate {
                        saved,
                        index,
                        positions,
                        solutions,
                    });
                }
                if units >= MOST_UNITS {
                    return Ok(candidates);
                }
            }
        }
        Ok(candidates)
    }
}

fn audit_time(job: &Job, piece: &Candidate) -> Result<Duration, Error> {
    let saved = piece.saved;
    let seconds = recounting::core_seconds(
        Algorithm::most_independent(job),
        piece.positions.clone(),
        saved.core_time.as_secs_f64() / saved.finished_pieces as f64,
        Backend::select(None)?,
        &Settings::default(),
        SAMPLE_TIME,
    )?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
