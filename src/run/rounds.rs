//! Runs the count that a [`Counter`] describes: the count itself, the one that verifies it, and the
//! search for its symmetric solutions.
//!
//! A count goes in *rounds*. Each asks the sink what is missing, and counts the shards of that
//! which it can take. A shard that another process had in one round may be finished, or free, in
//! the next.

use super::counting::Counting;
use super::job::Job;
use super::pace::units_for_a_pace;
use super::pool::{in_pool, lock};
use super::session::{SaveTimer, Session};
use super::sink::{Request, Sink, Standing, Unsaved};
use super::sums::Sums;
use super::symmetry::{self, Finding, Reporting};
use super::{Count, Counter, ShardList, Start, scheduler};
use crate::engine::{Stopped, Tally};
use crate::{Board, Engine, Error, Shard};
use std::sync::{Arc, Mutex};

/// A job, and where its work goes.
struct Opened {
    job: Arc<Job>,
    sink: Mutex<Box<dyn Sink>>,
}

/// A count that is over.
struct Counted {
    sums: Sums,
    /// Only this run's.
    work: Tally,
}

/// What one round did.
struct Round {
    work: Tally,
    has_taken_any_shard: bool,
}

impl Counter {
    /// Counts.
    pub fn run(&self) -> Result<Count, Error> {
        let board = self.board()?;
        self.engine.check(&board)?;
        let session = Session::new(&self.settings)?;
        self.refuse_contradictions(&board)?;
        in_pool(self.settings.threads, || self.run_here(&session, &board))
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

    /// On the current pool.
    fn run_here(&self, session: &Session, board: &Board) -> Result<Count, Error> {
        let request = Request {
            board,
            engine: self.engine,
            plan: self.plan,
            shard: self.shard,
            is_second: false,
            fits_in_memory: &|engine| session.has_memory_for(engine, board.n()),
            isa: session.backend.isa(),
            stop: &session.stop,
            save_every: self.save_every,
        };
        let first = self.open(&request)?;
        let verifier = self.verify.then(|| first.job.second_opinion());
        if let Some((engine, _)) = verifier {
            // If the second engine will not fit in memory, now is the time to say so.
            session.context(engine, board.n())?;
        }
        let Counted { sums, work } = self.count(session, &first, verifier)?;
        if let Some((engine, plan)) = verifier {
            let second = self.open(&Request {
                engine,
                plan: Some(plan),
                is_second: true,
                ..request
            })?;
            let again = self.count(session, &second, None)?;
            ensure_agreement(&first, sums.solutions, &second, again.sums.solutions)?;
        }
        let unique = if self.unique {
            Some(unique_solutions(session, &first, sums.solutions)?)
        } else {
            None
        };
        Ok(Count {
            n: board.n(),
            shard: self.shard,
            solutions: sums.solutions,
            balance: (self.shard == Shard::WHOLE).then(|| sums.check()),
            unique,
            engine: first.job.engine,
            plan: first.job.plan_version,
            verified_by: verifier.map(|(engine, _)| engine),
            isa: session.backend.isa(),
            threads: self
                .settings
                .threads
                .unwrap_or_else(rayon::current_num_threads),
            units: first.job.units(),
            elapsed: session.started.elapsed(),
            placements: work.placements,
            lookups: work.lookups,
        })
    }

    fn open(&self, request: &Request) -> Result<Opened, Error> {
        let (job, sink) = match &self.archive {
            Some(archive) => archive.open(request)?,
            None => {
                let job = request.new_job()?;
                let sink: Box<dyn Sink> =
                    Box::new(Unsaved::new(&job, request.shard.into(), Sums::NOTHING));
                (job, sink)
            }
        };
        Ok(Opened {
            job,
            sink: Mutex::new(sink),
        })
    }

    /// The `verifier` is only announced.
    fn count(
        &self,
        session: &Session,
        opened: &Opened,
        verifier: Option<(Engine, u32)>,
    ) -> Result<Counted, Error> {
        let job = &opened.job;
        let mut standing = lock(&opened.sink).survey()?;
        if let Some(announce) = &self.on_start {
            let fraction_done = match standing {
                Standing::Finished(_) => 1.0,
                Standing::Unfinished { done, .. } => self.share_of(job, done),
            };
            announce(Start {
                engine: job.engine,
                plan: job.plan_version,
                units: self.shard.len(job.units()),
                fraction_done,
                verifier,
            });
        }
        let mut work = Tally::default();
        let mut was_turned_away = false;
        loop {
            match standing {
                Standing::Finished(sums) => {
                    if let Some(imbalance) = sums.imbalance().filter(|_| self.shard == Shard::WHOLE)
                    {
                        return Err(lock(&opened.sink).refute(imbalance));
                    }
                    session.report(1.0, 1.0, session.started.elapsed());
                    return Ok(Counted { sums, work });
                }
                Standing::Unfinished { missing, done, .. } => {
                    if was_turned_away {
                        lock(&opened.sink).wait_for_others(&missing)?;
                    }
                    let round = self.round(session, opened, missing, done)?;
                    work += round.work;
                    was_turned_away = !round.has_taken_any_shard;
                }
            }
            standing = lock(&opened.sink).survey()?;
        }
    }

    /// Counts those `missing` shards that it can take, after so many positions were `done` before.
    fn round(
        &self,
        session: &Session,
        opened: &Opened,
        missing: ShardList,
        done: u64,
    ) -> Result<Round, Error> {
        let job = &opened.job;
        let context = session.context(job.engine, job.board.n())?;
        let agenda = Mutex::new(Counting::new(job, &opened.sink, session, missing));
        let save = || Counting::save(&agenda);
        let saving = self.archive.is_some().then_some(SaveTimer {
            save: &save,
            interval: self.save_every,
        });
        let fraction = || self.share_of(job, done + lock(&agenda).done);
        let left = self.shard.len(job.units()).saturating_sub(done);
        let least = units_for_a_pace(left, rayon::current_num_threads() as u64);
        let outcome =
            session
                .projecting_after(self.share_of(job, least))
                .watch(fraction, saving, || {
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

        // A sink that has failed is not asked to save again. Otherwise that comes first, however
        // the round ended.
        if let Some(failure) = lock(&agenda).failure.take() {
            return Err(failure);
        }
        save()?;
        outcome?;
        let counting = lock(&agenda);
        Ok(Round {
            work: counting.work,
            has_taken_any_shard: counting.has_taken_any,
        })
    }

    /// The share that so many `positions` are of what is to be counted, from 0 to 1.
    fn share_of(&self, job: &Job, positions: u64) -> f64 {
        let all = self.shard.len(job.units()).max(1);
        (positions as f64 / all as f64).min(1.0)
    }
}

fn ensure_agreement(
    first: &Opened,
    total: u128,
    second: &Opened,
    second_total: u128,
) -> Result<(), Error> {
    if total == second_total {
        return Ok(());
    }
    let engine = first.job.engine;
    let other = if second.job.engine == engine {
        format!("its plan {}", second.job.plan_version)
    } else {
        second.job.engine.to_string()
    };
    let reason = format!("{engine} counts {total}, but {other} counts {second_total}");
    lock(&second.sink).keep_evidence();
    Err(lock(&first.sink).refute(reason))
}

fn unique_solutions(session: &Session, opened: &Opened, total: u128) -> Result<u128, Error> {
    match symmetry::search(
        session,
        opened.job.board.n(),
        total,
        Reporting::CountFinished,
    )? {
        Finding::Classes(symmetry) => Ok(symmetry.unique),
        Finding::Contradiction(reason) => Err(lock(&opened.sink).refute(reason)),
    }
}

#[cfg(all(test, feature = "records"))]
mod tests {
    use super::*;
    use crate::Campaign;
    use crate::engine::flips::{self, Flip};
    use crate::record::{Autosave, Verdict};

    /// Counts on one thread, with one bit of a list flipped.
    fn with_a_flipped_bit(counter: &Counter, flip: Flip) -> Result<Count, Error> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap();
        pool.install(|| flips::with(Some(flip), || counter.run()).0)
    }

    #[test]
    fn a_flipped_bit_refutes_a_count_with_or_without_a_folder() {
        let counter = Counter::new(13).engine(Engine::Parity).plan(2);
        // Most flips do no harm, and which ones do depends on the back end.
        let mut candidates = (0..1000).map(|index| Flip {
            entry: 17 * u64::from(index),
            bit: index % 64,
        });
        let (flip, error) = candidates
            .find_map(|flip| Some((flip, with_a_flipped_bit(&counter, flip).err()?)))
            .unwrap();
        assert!(matches!(&error, Error::Mismatch(why) if why.contains("nothing was saved")));

        // It is far too short to have saved itself, had all gone well.
        let root = tempfile::tempdir().unwrap();
        let autosave = Autosave::new(root.path(), |_| {});
        let error = with_a_flipped_bit(&counter.autosave(&autosave), flip).unwrap_err();
        assert!(matches!(&error, Error::Mismatch(why) if why.contains("`queencount audit`")));
        let campaign = Campaign::read(autosave.folder()).unwrap();
        assert!(matches!(campaign.verdict(), Verdict::Refuted(why) if why.contains("balance")));
        let hunt = crate::Auditor::new(&campaign).run().unwrap_err();
        assert!(hunt.to_string().contains("but was recounted as"), "{hunt}");
    }
}
