//! Which count a checkpoint belongs to.

use crate::run::job::{Fingerprint, Job};
use crate::run::stored::{Fields, Wrong, list};
use crate::{Board, Engine, Error, Shard, Square};
use std::fmt::Display;
use std::path::Path;

/// All that the shards of one count must have in common for their sums to add up.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::run) struct Problem {
    pub board: Board,
    pub engine: Engine,
    pub plan: u32,
    pub units: u64,
    /// Format 1 has none.
    pub fingerprint: Option<Fingerprint>,
}

impl Problem {
    pub fn of(job: &Job) -> Problem {
        Problem {
            board: job.board.clone(),
            engine: job.engine,
            plan: job.plan_version,
            units: job.units(),
            fingerprint: Some(job.fingerprint()),
        }
    }

    /// The job that the file at `path` describes, unless this program would cut it differently.
    pub fn job(&self, path: &Path) -> Result<Job, Error> {
        let refuse = |why: String| Error::checkpoint(path, format!("this version cannot count it ({why})"));
        let Some(job) = Job::with_plan(&self.board, self.engine, self.plan) else {
            let (plan, engine) = (self.plan, self.engine);
            return Err(refuse(format!(
                "{engine} has no plan version {plan} for this board; upgrade queencount"
            )));
        };
        match self.difference(&Problem::of(&job)) {
            Some(difference) => Err(refuse(difference)),
            None => Ok(job),
        }
    }

    /// How this differs from `other`, in words, if it does.
    pub fn difference(&self, other: &Problem) -> Option<String> {
        let constraints =
            || (self.board != other.board).then(|| "its placed queens or blocked squares differ".to_owned());
        differ("n", self.board.n(), other.board.n())
            .or_else(constraints)
            .or_else(|| differ("engine", self.engine, other.engine))
            .or_else(|| differ("plan version", self.plan, other.plan))
            .or_else(|| differ("number of units", self.units, other.units))
            .or_else(|| differ("fingerprint", self.fingerprint?, other.fingerprint?))
    }

    pub fn fields(&self) -> Vec<String> {
        let fingerprint = self.fingerprint.expect("what is saved comes from a job, which has one");
        vec![
            format!("n {}", self.board.n()),
            format!("queens {}", list(self.board.queens())),
            format!("blocked {}", list(self.board.blocked())),
            format!("engine {}", self.engine),
            format!("plan {}", self.plan),
            format!("units {}", self.units),
            format!("fingerprint {fingerprint}"),
        ]
    }

    pub fn read(fields: &mut Fields, has_fingerprint: bool) -> Result<Problem, Wrong> {
        let n = fields.value("n")?;
        let mut board = Board::new(n).map_err(|_| "n")?;
        fields.list("queens", |square| board.place(Square::parse(square, n).ok()?).ok())?;
        fields.list("blocked", |square| board.block(Square::parse(square, n).ok()?).ok())?;
        let engine = fields.value("engine")?;
        if engine == Engine::Auto {
            return Err("engine");
        }
        let (plan, units) = (fields.value("plan")?, fields.value("units")?);
        let fingerprint = if has_fingerprint { Some(fields.value("fingerprint")?) } else { None };
        Ok(Problem { board, engine, plan, units, fingerprint })
    }
}

fn differ<T: PartialEq + Display>(what: &str, ours: T, theirs: T) -> Option<String> {
    (ours != theirs).then(|| format!("its {what} is {ours}, not {theirs}"))
}

/// What a caller asks to count. A folder settles the rest: the plan, and for `auto` the engine.
pub(in crate::run) struct Request<'a> {
    pub board: &'a Board,
    pub engine: Engine,
    pub shard: Shard,
    /// For `auto`, when the count is whole and new.
    pub fits_in_memory: &'a dyn Fn(Engine) -> bool,
}

impl Request<'_> {
    /// The job when there is no folder to go by.
    pub fn new_job(&self) -> Result<Job, Error> {
        if self.shard == Shard::WHOLE {
            return Job::new(self.board, self.engine.resolve_among(self.board, self.fits_in_memory)?);
        }
        // Parts that were counted apart, by any releases, must add up.
        let engine = self.engine.resolve_for_bare_shard(self.board)?;
        Ok(Job::with_plan(self.board, engine, 1).expect("every engine has a first plan"))
    }

    /// How a folder's count differs from this request, if it does.
    pub(super) fn difference(&self, found: &Problem) -> Option<String> {
        let engine = if self.engine == Engine::Auto { found.engine } else { self.engine };
        found.difference(&Problem { board: self.board.clone(), engine, ..*found })
    }
}
