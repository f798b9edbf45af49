//! The saved state of one shard.

use super::file::first_line;
use super::sums::{self, MAX_PIECE_SUM};
use super::{
    Draft, Fields, Format, History, Identity, Origin, Wrong, file_stem, has_extension, list,
};
use crate::run::ledger::Ledger;
use crate::run::sums::Sums;
use crate::{Error, Shard};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) const FORMAT: Format = Format {
    name: "checkpoint",
    version: 3,
    remedy: "count its shard again",
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checkpoint {
    pub identity: Identity,
    pub shard: Shard,
    pub history: History,
    pub ledger: Ledger,
}

pub(crate) fn path(folder: &Path, shard: Shard) -> PathBuf {
    folder.join(file_stem(shard)).with_extension(FORMAT.name)
}

/// For a further copy of a shard, which the `name` sets apart.
pub(crate) fn path_beside(folder: &Path, shard: Shard, name: &str) -> PathBuf {
    path(folder, shard).with_extension(format!("{name}.{}", FORMAT.name))
}

/// The shard in the name of a checkpoint or its lock.
pub(crate) fn shard_named_by(path: &Path) -> Option<Shard> {
    path.file_stem()?
        .to_str()?
        .strip_prefix("shard-")?
        .replace("-of-", "/")
        .parse()
        .ok()
}

/// Whether a later release wrote it.
pub(crate) fn is_too_new(path: &Path) -> bool {
    FORMAT
        .version_in(&first_line(path))
        .is_some_and(|version| version > FORMAT.version)
}

/// None if the folder cannot be listed.
pub(crate) fn in_folder(folder: &Path) -> Vec<PathBuf> {
    super::entries(folder)
        .into_iter()
        .flatten()
        .filter(|path| has_extension(path, &FORMAT))
        .collect()
}

impl Checkpoint {
    /// The recorded machines that added to the pieces which hold some of its `positions`.
    pub fn counters_of(&self, positions: &Range<u64>) -> Vec<Origin> {
        let mut counters = Vec::new();
        for piece in self.ledger.piece_at(positions.start)..=self.ledger.piece_at(positions.end - 1)
        {
            for origin in self.history.origins_of(piece) {
                if !counters.contains(origin) {
                    counters.push(origin.clone());
                }
            }
        }
        counters
    }

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        self.draft(path)?.put_at(path)
    }

    pub fn draft(&self, path: &Path) -> Result<Draft, Error> {
        let Checkpoint {
            identity,
            shard,
            history,
            ledger,
        } = self;
        let mut fields = identity.fields(*shard);
        fields.push(format!("isas {}", list(history.isas())));
        fields.extend(history.fields());
        fields.extend([
            format!("core-seconds {:.3}", ledger.core_time.as_secs_f64()),
            format!("state {}", state(ledger)),
            format!("next {}", ledger.next),
            format!(
                "pending {}",
                list(
                    ledger
                        .pending
                        .iter()
                        .map(|(start, end)| format!("{start}..{end}"))
                )
            ),
            format!("count {}", ledger.total().solutions),
        ]);
        for (index, &found) in ledger.sums.iter().enumerate() {
            // Nothing says yet whether a piece that is not begun will have a balance.
            let balance = found.balance.filter(|_| ledger.done_in(index) > 0);
            fields.push(format!(
                "piece {} {}",
                index + 1,
                sums::write(Sums { balance, ..found })
            ));
        }
        Draft::write(path, FORMAT.write(fields))
    }
}

fn state(ledger: &Ledger) -> &'static str {
    if ledger.is_finished() {
        "finished"
    } else {
        "unfinished"
    }
}

pub(crate) fn load(path: &Path) -> Result<Checkpoint, Error> {
    super::load(path, &FORMAT, |fields| {
        let identity = Identity::read(fields)?;
        let shard: Shard = fields.value("shard")?;
        let isas = fields.list("isas", |name| Some(name.to_owned()))?;
        let history = History::read(fields)?;
        let ledger = read_ledger(fields, shard.positions(identity.units))?;
        Ok(Checkpoint {
            identity,
            shard,
            history: history.or_unrecorded(isas, &ledger),
            ledger,
        })
    })
}

/// The last fields of the file.
fn read_ledger(fields: &mut Fields, positions: Range<u64>) -> Result<Ledger, Wrong> {
    let mut ledger = Ledger::new(positions);
    ledger.core_time =
        Duration::try_from_secs_f64(fields.value("core-seconds")?).map_err(|_| "core-seconds")?;
    let stated_state = fields.text("state")?;
    ledger.next = fields.value("next")?;
    let run = |run: &str| {
        run.split_once("..")
            .and_then(|(start, end)| start.parse().ok().zip(end.parse().ok()))
    };
    ledger.pending = fields.list("pending", run)?.into_iter().collect();
    let count: u128 = fields.value("count")?;
    for (piece, sum) in (1usize..).zip(&mut ledger.sums) {
        let numbered = fields
            .text("piece")?
            .split_once(' ')
            .filter(|(number, _)| number.parse() == Ok(piece));
        let stated = numbered.and_then(|(_, sum)| sums::read(sum));
        *sum = stated
            .filter(|sum| sum.solutions < MAX_PIECE_SUM)
            .ok_or("piece")?;
    }
    if !fields.are_all_read() {
        Err("piece")
    } else if !ledger.is_consistent() {
        Err("pending")
    } else if stated_state != state(&ledger) {
        Err("state")
    } else if count != ledger.total().solutions {
        Err("count")
    } else {
        for index in 0..ledger.sums.len() {
            if ledger.done_in(index) == 0 {
                ledger.sums[index].balance = Sums::NOTHING.balance;
            }
        }
        Ok(ledger)
    }
}
