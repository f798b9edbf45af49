//! Which count a checkpoint belongs to.

use super::{Fields, Wrong, list};
use crate::engine::Description;
use crate::run::job::Job;
use crate::run::sink::Request;
use crate::{Board, Engine, Error, Shard, Square};
use std::fmt::Display;
use std::path::Path;

/// A fingerprint covers the first units in the order, which spreads them evenly over the plan.
/// Checkpoints store fingerprints, so the way that they are made can never change.
const UNITS_IN_FINGERPRINT: u64 = 1024;

/// All that the shards of one count must have in common for their sums to add up.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Identity {
    pub board: Board,
    pub engine: Engine,
    pub plan: u32,
    pub units: u64,
    /// A checksum of what the units hold, and of their order. Checkpoints of format 1 have none.
    pub fingerprint: Option<u32>,
}

impl Identity {
    pub fn of(job: &Job) -> Identity {
        let board = job.board.clone();
        let engine = job.engine;
        let plan = job.plan_version;
        Identity {
            board,
            engine,
            plan,
            units: job.units(),
            fingerprint: Some(fingerprint(job)),
        }
    }

    /// The job that the file at `path` describes, unless this program would cut it differently.
    pub fn job(&self, path: &Path) -> Result<Job, Error> {
        let refuse =
            |why: String| Error::checkpoint(path, format!("this version cannot count it ({why})"));
        let job = Job::new(&self.board, self.engine, Some(self.plan))
            .map_err(|error| refuse(format!("{error}; upgrade queencount")))?;
        self.difference(&Identity::of(&job))
            .map_or(Ok(job), |difference| Err(refuse(difference)))
    }

    /// Whether it has the board, the engine and the plan of `job`.
    pub fn is_of(&self, job: &Job) -> bool {
        self.board == job.board && self.engine == job.engine && self.plan == job.plan_version
    }

    /// Whether it is a count that `request` asks for, which may leave the engine and the plan open.
    pub fn answers(&self, request: &Request) -> bool {
        let has_the_engine = request.engine == Engine::Auto || request.engine == self.engine;
        self.board == *request.board
            && has_the_engine
            && request.plan.is_none_or(|plan| plan == self.plan)
    }

    /// How this differs from `other`, in words, if it does.
    pub fn difference(&self, other: &Identity) -> Option<String> {
        let constraints = || {
            (self.board != other.board)
                .then(|| "its placed queens or blocked squares differ".to_owned())
        };
        differ("n", self.board.n(), other.board.n())
            .or_else(constraints)
            .or_else(|| differ("engine", self.engine, other.engine))
            .or_else(|| differ("plan version", self.plan, other.plan))
            .or_else(|| differ("number of units", self.units, other.units))
            .or_else(|| {
                differ(
                    "fingerprint",
                    self.fingerprint_text()?,
                    other.fingerprint_text()?,
                )
            })
    }

    pub fn fingerprint_text(&self) -> Option<String> {
        self.fingerprint
            .map(|fingerprint| format!("{fingerprint:08x}"))
    }

    /// With the `shard` that a file is about.
    pub fn fields(&self, shard: Shard) -> Vec<String> {
        let fingerprint = self
            .fingerprint_text()
            .expect("what is saved comes from a job, which has one");
        vec![
            format!("n {}", self.board.n()),
            format!("queens {}", list(self.board.queens())),
            format!("blocked {}", list(self.board.blocked())),
            format!("engine {}", self.engine),
            format!("plan {}", self.plan),
            format!("units {}", self.units),
            format!("fingerprint {fingerprint}"),
            format!("shard {shard}"),
        ]
    }

    pub fn read(fields: &mut Fields) -> Result<Identity, Wrong> {
        let n = fields.value("n")?;
        let mut board = Board::new(n).map_err(|_| "n")?;
        fields.list("queens", |square| {
            board.place(Square::parse(square, n).ok()?).ok()
        })?;
        fields.list("blocked", |square| {
            board.block(Square::parse(square, n).ok()?).ok()
        })?;
        let engine = Some(fields.value("engine")?)
            .filter(|&engine| engine != Engine::Auto)
            .ok_or("engine")?;
        let plan = fields.value("plan")?;
        let units = fields.value("units")?;
        let mut fingerprint = None;
        if fields.version > 1 || fields.is_next("fingerprint") {
            fingerprint = Some(
                u32::from_str_radix(fields.text("fingerprint")?, 16).map_err(|_| "fingerprint")?,
            );
        }
        Ok(Identity {
            board,
            engine,
            plan,
            units,
            fingerprint,
        })
    }
}

fn fingerprint(job: &Job) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&job.units().to_le_bytes());
    for unit in
        (0..job.units().min(UNITS_IN_FINGERPRINT)).map(|position| job.order.unit_at(position))
    {
        let mut description = Description(vec![unit]);
        job.plan.describe_unit(unit, &mut description);
        checksum
            .update(Vec::from_iter(description.0.into_iter().map(u64::to_le_bytes)).as_flattened());
    }
    checksum.finalize()
}

fn differ<T: PartialEq + Display>(what: &str, ours: T, theirs: T) -> Option<String> {
    (ours != theirs).then(|| format!("its {what} is {ours}, not {theirs}"))
}
