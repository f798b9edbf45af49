//! Where a count reports its finished work. That may be only its own memory; `record` has sinks
//! that save.

use super::ShardList;
use super::job::Job;
use super::ledger::Ledger;
use super::sums::Sums;
use crate::engine::Stop;
use crate::{Board, Engine, Error, Isa, Shard};
use std::sync::Arc;
use std::time::Duration;

/// What a caller asks to count. An archive that holds a part of it settles what is left open.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub board: &'a Board,
    pub engine: Engine,
    pub plan: Option<u32>,
    pub shard: Shard,
    /// Whether it is the count that verifies another.
    pub is_second: bool,
    pub fits_in_memory: &'a dyn Fn(Engine) -> bool,
    pub isa: Isa,
    pub stop: &'a Stop,
    pub save_every: Duration,
}

impl Request<'_> {
    /// The job when there is nothing to go by. A shard's depends on the board alone, or the shards
    /// of unlike machines would not add up.
    pub fn new_job(&self) -> Result<Arc<Job>, Error> {
        let is_eligible = |engine| self.shard != Shard::WHOLE || (self.fits_in_memory)(engine);
        Job::new(
            self.board,
            self.engine.resolve_among(self.board, is_eligible)?,
            self.plan,
        )
        .map(Arc::new)
    }
}

/// Keeps counts from one run to the next.
pub(crate) trait Archive: Send + Sync {
    fn open(&self, request: &Request) -> Result<(Arc<Job>, Box<dyn Sink>), Error>;
}

pub(crate) enum Standing {
    Finished(Sums),
    Unfinished {
        /// The shards that would complete it.
        missing: ShardList,
        /// Of the other shards.
        sums: Sums,
        /// How many positions are counted.
        done: u64,
    },
}

/// Of one request.
pub(crate) trait Sink: Send {
    /// Fails if what is counted cannot be believed.
    fn survey(&mut self) -> Result<Standing, Error>;
    /// A missing shard, as far as it has come; `None` if another process has it, or has finished
    /// it.
    fn take(&mut self, shard: Shard) -> Result<Option<Ledger>, Error>;
    /// Saves a shard that was taken. A finished ledger gives it back, and any later one is stale.
    fn save(&mut self, shard: Shard, ledger: &Ledger) -> Result<(), Error>;

    /// None of the `missing` shards could be taken. Returns when it is worth trying again.
    fn wait_for_others(&mut self, _missing: &ShardList) -> Result<(), Error> {
        Err(Error::Unfinished(
            "other processes are counting all the shards that are left".into(),
        ))
    }

    /// A check has failed, so what was counted should be saved if it can be, however short it was.
    fn keep_evidence(&mut self) {}

    /// Notes that a check has shown the total to be wrong, and makes the error that says so.
    fn refute(&mut self, reason: String) -> Error {
        unsaved_refutation(&reason)
    }
}

/// The error of a refuted count that has no files to look into.
pub(crate) fn unsaved_refutation(reason: &str) -> Error {
    Error::Mismatch(format!(
        "{reason}; nothing was saved, so run `queencount selftest`, and count again with a \
         checkpoint folder"
    ))
}

/// The sink of a count that lives only in memory.
pub(crate) struct Unsaved {
    units: u64,
    missing: ShardList,
    sums: Sums,
}

impl Unsaved {
    /// The other shards are finished, and have these `sums`.
    pub fn new(job: &Job, missing: ShardList, sums: Sums) -> Unsaved {
        Unsaved {
            units: job.units(),
            missing,
            sums,
        }
    }
}

impl Sink for Unsaved {
    fn survey(&mut self) -> Result<Standing, Error> {
        if self.missing.is_empty() {
            return Ok(Standing::Finished(self.sums));
        }
        Ok(Standing::Unfinished {
            missing: self.missing.clone(),
            sums: self.sums,
            done: 0,
        })
    }

    fn take(&mut self, shard: Shard) -> Result<Option<Ledger>, Error> {
        Ok(Some(Ledger::new(shard.positions(self.units))))
    }

    fn save(&mut self, shard: Shard, ledger: &Ledger) -> Result<(), Error> {
        if ledger.is_finished() && self.missing.remove(shard) {
            self.sums += ledger.total();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_never_given_as_the_whole_nor_added_twice() {
        let job = Job::new(&Board::new(8).unwrap(), Engine::Reference, None).unwrap();
        let mut sink = Unsaved::new(&job, Shard::WHOLE.into(), Sums::NOTHING);
        let mut ledger = sink.take(Shard::WHOLE).unwrap().unwrap();
        let batch = ledger.hand_out(1).unwrap();
        sink.save(Shard::WHOLE, &ledger).unwrap();
        assert!(matches!(sink.survey(), Ok(Standing::Unfinished { .. })));
        let all = Sums {
            solutions: 92,
            balance: None,
        };
        ledger.record(batch, all);
        (0..2).for_each(|_| sink.save(Shard::WHOLE, &ledger).unwrap());
        assert!(matches!(sink.survey(), Ok(Standing::Finished(sums)) if sums == all));
    }
}
