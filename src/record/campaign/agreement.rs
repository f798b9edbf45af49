//! Work that was done twice must have given the same result.

use super::{SavedShard, cover};
use crate::Error;
use crate::record::stored::checkpoint::{Checkpoint, load};
use crate::run::ledger::Ledger;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Of some sorted `shards`.
pub(super) fn check(shards: &[SavedShard], units: u64) -> Result<(), Error> {
    let parents = cover::parents(shards)?;
    for (inner, parent) in shards.iter().zip(&parents) {
        if inner.copies.len() > 1 {
            check_copies(&inner.copies)?;
        }
        for outer in std::iter::successors(*parent, |&outer| parents[outer]) {
            check_pieces(&shards[outer], inner)?;
        }
    }
    check_totals(shards, &parents, units)
}

/// The copies of one shard must agree on every piece that two of them have finished.
fn check_copies(copies: &[PathBuf]) -> Result<(), Error> {
    let mut first_seen = BTreeMap::<usize, (u128, &Path)>::new();
    for path in copies {
        let Checkpoint { shard, ledger, .. } = load(path)?;
        for piece in ledger.finished_pieces() {
            let sum = ledger.sums[piece];
            let (first_sum, first_path) = *first_seen.entry(piece).or_insert((sum, path));
            if sum != first_sum {
                return Err(Error::Mismatch(format!(
                    "shard {shard} ran twice with different results: piece {} is {first_sum} in {}, but {sum} in {}",
                    piece + 1,
                    first_path.display(),
                    path.display()
                )));
            }
        }
    }
    Ok(())
}

/// A shard must agree with those inside it, wherever they have finished the same positions.
fn check_pieces(outer: &SavedShard, inner: &SavedShard) -> Result<(), Error> {
    let ledgers = [load(&outer.path)?.ledger, load(&inner.path)?.ledger];
    let mut stretches = common_stretches(&ledgers[0], &ledgers[1]).into_iter();
    let Some((positions, [outer_sum, inner_sum])) = stretches.find(|(_, sums)| sums[0] != sums[1]) else {
        return Ok(());
    };
    let [outer, inner] = [(outer, &ledgers[0]), (inner, &ledgers[1])].map(|(saved, ledger)| {
        let [first, last] =
            [positions.start, positions.end - 1].map(|position| ledger.piece_at(position) + 1);
        let pieces =
            if first == last { format!("piece {first}") } else { format!("pieces {first} to {last}") };
        format!("{pieces} of shard {} in {}", saved.shard, saved.path.display())
    });
    Err(Error::Mismatch(format!(
        "a shard and its recut differ: the same units sum to {outer_sum} from {outer}, but to {inner_sum} from {inner}"
    )))
}

/// The shortest stretches of positions that are whole, finished pieces in both ledgers, and their sums in each.
pub(super) fn common_stretches(first: &Ledger, second: &Ledger) -> Vec<(Range<u64>, [u128; 2])> {
    let boundaries = |ledger: &Ledger| -> BTreeSet<_> {
        (0..ledger.sums.len()).map(|piece| ledger.piece(piece).end).chain([ledger.positions.start]).collect()
    };
    let shared = Vec::from_iter(&boundaries(first) & &boundaries(second));
    let summed = |stretch: Range<u64>| {
        Some((stretch.clone(), [first.sum_of(stretch.clone())?, second.sum_of(stretch)?]))
    };
    shared.windows(2).filter_map(|ends| summed(ends[0]..ends[1])).collect()
}

/// The outermost finished shards inside another.
#[derive(Clone, Copy, Default)]
struct Parts {
    positions: u64,
    sum: u128,
}

fn check_totals(shards: &[SavedShard], parents: &[Option<usize>], units: u64) -> Result<(), Error> {
    let mut inside = vec![Parts::default(); shards.len()];
    for (index, saved) in shards.iter().enumerate().rev() {
        let mut parts = inside[index];
        if let Some(count) = saved.count {
            let positions = saved.shard.len(units);
            if parts.sum > count || (parts.positions == positions && parts.sum != count) {
                return Err(Error::Mismatch(format!(
                    "a shard and its recut differ: shard {} is {count} in {}, but the finished shards inside it sum to {}",
                    saved.shard,
                    saved.path.display(),
                    parts.sum
                )));
            }
            parts = Parts { positions, sum: count };
        }
        if let Some(parent) = parents[index] {
            inside[parent].positions += parts.positions;
            inside[parent].sum += parts.sum;
        }
    }
    Ok(())
}
