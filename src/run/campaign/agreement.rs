//! Work that was done twice must have given the same result.

use super::SavedShard;
use crate::Error;
use crate::run::checkpoint::{Checkpoint, load};
use crate::run::ledger::Ledger;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

/// The copies of one shard must agree on every piece that two of them have finished.
pub(super) fn check_copies(copies: &[&Path]) -> Result<(), Error> {
    let mut first_seen = BTreeMap::<usize, (u128, &Path)>::new();
    for &path in copies {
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
pub(super) fn check_nested(
    shards: &[SavedShard],
    parents: &[Option<usize>],
    units: u64,
) -> Result<(), Error> {
    for (inner, parent) in shards.iter().zip(parents) {
        for outer in std::iter::successors(*parent, |&outer| parents[outer]) {
            check_pieces(&shards[outer], inner)?;
        }
    }
    check_totals(shards, parents, units)
}

/// Compares each run of finished pieces that begins and ends at the same positions in both.
fn check_pieces(outer: &SavedShard, inner: &SavedShard) -> Result<(), Error> {
    let ledgers = [load(&outer.path)?.ledger, load(&inner.path)?.ledger];
    let [outer_boundaries, inner_boundaries] = ledgers.each_ref().map(boundaries);
    let mut shared = Vec::new();
    for (position, &inner_piece) in &inner_boundaries {
        if let Some(&outer_piece) = outer_boundaries.get(position) {
            shared.push([outer_piece, inner_piece]);
        }
    }
    for ends in shared.windows(2) {
        let sums = [0, 1].map(|which| sum_if_finished(&ledgers[which], ends[0][which]..ends[1][which]));
        if let [Some(outer_sum), Some(inner_sum)] = sums
            && outer_sum != inner_sum
        {
            let [outer, inner] = [(outer, 0), (inner, 1)].map(|(saved, which)| {
                let (first, last) = (ends[0][which] + 1, ends[1][which]);
                let pieces = if first == last {
                    format!("piece {first}")
                } else {
                    format!("pieces {first} to {last}")
                };
                format!("{pieces} of shard {} in {}", saved.shard, saved.path.display())
            });
            return Err(Error::Mismatch(format!(
                "a shard and its recut differ: the same units sum to {outer_sum} from {outer}, but to {inner_sum} from {inner}"
            )));
        }
    }
    Ok(())
}

/// For each position at which a piece begins or ends, the number of pieces before it.
fn boundaries(ledger: &Ledger) -> BTreeMap<u64, usize> {
    let ends = (0..ledger.sums.len()).map(|piece| (ledger.piece(piece).end, piece + 1));
    ends.chain([(ledger.positions.start, 0)]).collect()
}

fn sum_if_finished(ledger: &Ledger, pieces: Range<usize>) -> Option<u128> {
    pieces.map(|piece| ledger.is_piece_finished(piece).then_some(ledger.sums[piece])).sum()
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
            let positions = saved.shard.positions(units);
            let positions = positions.end - positions.start;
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
