//! The fields of a checkpoint.

use super::{Checkpoint, History, Problem};
use crate::run::ledger::Ledger;
use crate::run::stored::{self, Fields, Format, Wrong, list};
use crate::{Error, Shard};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

pub(in crate::run) const FORMAT: Format = Format { name: "checkpoint", version: 2 };

/// No real piece comes near this, and sums of a million shards of such pieces cannot overflow.
const MAX_PIECE_SUM: u128 = 1 << 96;

pub(super) fn save(path: &Path, checkpoint: &Checkpoint) -> Result<(), Error> {
    let Checkpoint { problem, shard, history, ledger } = checkpoint;
    let mut fields = problem.fields();
    fields.extend([format!("shard {shard}"), format!("isas {}", list(history.isas()))]);
    fields.extend(history.fields());
    fields.extend([
        format!("core-seconds {:.3}", ledger.core_time.as_secs_f64()),
        format!("state {}", state(ledger)),
        format!("next {}", ledger.next),
        format!("pending {}", list(ledger.pending.iter().map(|(start, end)| format!("{start}..{end}")))),
        format!("count {}", ledger.total()),
    ]);
    fields.extend((1..).zip(&ledger.sums).map(|(piece, sum)| format!("piece {piece} {sum}")));
    stored::save(path, &FORMAT, fields)
}

fn state(ledger: &Ledger) -> &'static str {
    if ledger.is_finished() { "finished" } else { "unfinished" }
}

pub(in crate::run) fn load(path: &Path) -> Result<Checkpoint, Error> {
    stored::load(path, &FORMAT, |fields| {
        let has_fingerprint = fields.version >= 2;
        let problem = Problem::read(fields, has_fingerprint)?;
        let shard: Shard = fields.value("shard")?;
        let isas = fields.list("isas", |name| Some(name.to_owned()))?;
        let history = History::read(fields)?;
        let ledger = read_ledger(fields, shard.positions(problem.units))?;
        Ok(Checkpoint { problem, shard, history: history.or_unrecorded(isas, &ledger), ledger })
    })
}

/// The last fields of the file.
fn read_ledger(fields: &mut Fields, positions: Range<u64>) -> Result<Ledger, Wrong> {
    let mut ledger = Ledger::new(positions);
    ledger.core_time =
        Duration::try_from_secs_f64(fields.value("core-seconds")?).map_err(|_| "core-seconds")?;
    let stated_state = fields.text("state")?;
    ledger.next = fields.value("next")?;
    let run =
        |run: &str| run.split_once("..").and_then(|(start, end)| start.parse().ok().zip(end.parse().ok()));
    ledger.pending = fields.list("pending", run)?.into_iter().collect();
    let count: u128 = fields.value("count")?;
    for (piece, sum) in (1usize..).zip(&mut ledger.sums) {
        let numbered =
            fields.text("piece")?.split_once(' ').filter(|(number, _)| number.parse() == Ok(piece));
        *sum = numbered
            .and_then(|(_, sum)| sum.parse().ok())
            .filter(|&sum| sum < MAX_PIECE_SUM)
            .ok_or("piece")?;
    }
    if !fields.are_all_read() {
        return Err("piece");
    }
    if !ledger.is_consistent() {
        return Err("pending");
    }
    if stated_state != state(&ledger) {
        return Err("state");
    }
    if count != ledger.total() {
        return Err("count");
    }
    Ok(ledger)
}
