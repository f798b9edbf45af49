//! A checkpoint as text: one `name value` line per field, and a checksum of them all.

use super::{Checkpoint, Problem};
use crate::run::ledger::Ledger;
use crate::{Board, Engine, Shard, Square};
use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

const MAGIC: &str = "queencount-checkpoint";
/// Raise it with any change to the fields, and keep reading the older versions.
const VERSION: u32 = 2;

/// No real piece comes near this, and sums of a million shards of such pieces cannot overflow.
const MAX_PIECE_SUM: u128 = 1 << 96;

/// Over the lines without their line ends, so that a copy through another system still reads.
fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for line in lines {
        hasher.update(line.as_bytes());
        hasher.update(b"\n");
    }
    format!("crc32 {:08x}", hasher.finalize())
}

fn list(items: impl Iterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(" ") }
}

pub(super) fn write(checkpoint: &Checkpoint) -> String {
    let Checkpoint { problem, shard, isas, ledger } = checkpoint;
    let fingerprint = problem.fingerprint.expect("what is saved comes from a job, which has one");
    let mut lines = vec![
        format!("{MAGIC} {VERSION}"),
        format!("n {}", problem.board.n()),
        format!("queens {}", list(problem.board.queens())),
        format!("blocked {}", list(problem.board.blocked())),
        format!("engine {}", problem.engine),
        format!("plan {}", problem.plan),
        format!("units {}", problem.units),
        format!("fingerprint {fingerprint}"),
        format!("shard {shard}"),
        format!("isas {}", list(isas.iter())),
        format!("core-seconds {:.3}", ledger.core_time.as_secs_f64()),
        format!("state {}", state(ledger)),
        format!("next {}", ledger.next),
        format!("pending {}", list(ledger.pending.iter().map(|(start, end)| format!("{start}..{end}")))),
        format!("count {}", ledger.total()),
    ];
    lines.extend((1..).zip(&ledger.sums).map(|(piece, sum)| format!("piece {piece} {sum}")));
    lines.push(checksum(lines.iter().map(String::as_str)));
    lines.join("\n") + "\n"
}

fn state(ledger: &Ledger) -> &'static str {
    if ledger.is_finished() { "finished" } else { "unfinished" }
}

/// The error says what is wrong with the file.
pub(super) fn read(text: &str) -> Result<Checkpoint, String> {
    let mut lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let first = lines.first().ok_or("the file is empty")?;
    let version = first.strip_prefix(MAGIC).and_then(|version| version.trim().parse::<u32>().ok());
    let version = version.ok_or("this is not a queencount checkpoint, or its first line is damaged")?;
    if version > VERSION {
        return Err(format!(
            "its format version {version} is newer than this program's {VERSION}; upgrade queencount"
        ));
    }
    let stated = lines.pop_if(|line| line.starts_with("crc32 ") && line.len() >= "crc32 01234567".len());
    if stated.ok_or("the file is truncated: it does not end with a checksum")?
        != checksum(lines.iter().copied())
    {
        return Err("the file is damaged: its checksum does not match".into());
    }
    Fields(lines[1..].iter())
        .checkpoint(version)
        .map_err(|field| format!("the file is damaged: its `{field}` line is wrong"))
}

/// Reads fields in order. An error is the name of the field at fault.
struct Fields<'a>(std::slice::Iter<'a, &'a str>);

impl<'a> Fields<'a> {
    fn text(&mut self, name: &'static str) -> Result<&'a str, &'static str> {
        self.0.next().and_then(|line| line.strip_prefix(name)?.strip_prefix(' ')).ok_or(name)
    }

    fn value<T: FromStr>(&mut self, name: &'static str) -> Result<T, &'static str> {
        self.text(name)?.parse().map_err(|_| name)
    }

    fn list<T>(
        &mut self,
        name: &'static str,
        item: impl FnMut(&str) -> Option<T>,
    ) -> Result<Vec<T>, &'static str> {
        self.text(name)?
            .split(' ')
            .filter(|&word| word != "none")
            .map(item)
            .collect::<Option<_>>()
            .ok_or(name)
    }

    fn checkpoint(mut self, version: u32) -> Result<Checkpoint, &'static str> {
        let board = self.board()?;
        let engine = self.value("engine")?;
        if engine == Engine::Auto {
            return Err("engine");
        }
        let (plan, units) = (self.value("plan")?, self.value("units")?);
        let fingerprint = if version >= 2 { Some(self.value("fingerprint")?) } else { None };
        let shard: Shard = self.value("shard")?;
        let isas = self.list("isas", |name| Some(name.to_owned()))?;
        let ledger = self.ledger(shard.positions(units))?;
        let problem = Problem { board, engine, plan, units, fingerprint, shards: shard.count() };
        Ok(Checkpoint { problem, shard, isas, ledger })
    }

    fn board(&mut self) -> Result<Board, &'static str> {
        let n = self.value("n")?;
        let mut board = Board::new(n).map_err(|_| "n")?;
        self.list("queens", |square| board.place(Square::parse(square, n).ok()?).ok())?;
        self.list("blocked", |square| board.block(Square::parse(square, n).ok()?).ok())?;
        Ok(board)
    }

    /// The last fields of the file.
    fn ledger(&mut self, positions: Range<u64>) -> Result<Ledger, &'static str> {
        let mut ledger = Ledger::new(positions);
        ledger.core_time =
            Duration::try_from_secs_f64(self.value("core-seconds")?).map_err(|_| "core-seconds")?;
        let stated_state = self.text("state")?;
        ledger.next = self.value("next")?;
        let run = |run: &str| {
            run.split_once("..").and_then(|(start, end)| start.parse().ok().zip(end.parse().ok()))
        };
        ledger.pending = self.list("pending", run)?.into_iter().collect();
        let count: u128 = self.value("count")?;
        for (piece, sum) in (1usize..).zip(&mut ledger.sums) {
            let numbered =
                self.text("piece")?.split_once(' ').filter(|(number, _)| number.parse() == Ok(piece));
            *sum = numbered
                .and_then(|(_, sum)| sum.parse().ok())
                .filter(|&sum| sum < MAX_PIECE_SUM)
                .ok_or("piece")?;
        }
        if self.0.next().is_some() {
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
}
