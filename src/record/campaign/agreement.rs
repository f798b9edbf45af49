//! Work that was done twice must have given the same result.

use super::contradiction::Contradiction;
use super::{SavedShard, cover};
use crate::Error;
use crate::record::formats::checkpoint::{Checkpoint, load};
use crate::run::ledger::Ledger;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

/// Of some sorted `shards`.
pub(super) fn check(shards: &[SavedShard], units: u64) -> Result<Option<Contradiction>, Error> {
    let parents = cover::parents(shards)?;
    for (inner, parent) in shards.iter().zip(&parents) {
        let around = std::iter::successors(*parent, |&outer| parents[outer])
            .map(|outer| &shards[outer].path);
        for (index, path) in inner.copies.iter().enumerate() {
            for other in inner.copies[..index].iter().chain(around.clone()) {
                if let Some(contradiction) = check_pieces([other, path])? {
                    return Ok(Some(contradiction));
                }
            }
        }
    }
    Ok(check_totals(shards, &parents, units))
}

/// Two copies of a shard, or a shard and one inside it, must agree wherever both have finished.
fn check_pieces(paths: [&PathBuf; 2]) -> Result<Option<Contradiction>, Error> {
    let saved = [load(paths[0])?, load(paths[1])?];
    let mut stretches = common_stretches(&saved[0].ledger, &saved[1].ledger).into_iter();
    let Some((positions, sums)) = stretches.find(|(_, sums)| sums[0] != sums[1]) else {
        return Ok(None);
    };
    let [one, other] = [0, 1].map(|side| {
        let Checkpoint { shard, ledger, .. } = &saved[side];
        let [first, last] =
            [positions.start, positions.end - 1].map(|position| ledger.piece_at(position) + 1);
        let pieces = if first == last {
            format!("piece {first}")
        } else {
            format!("pieces {first} to {last}")
        };
        format!(
            "{} from {pieces} of shard {shard} in {}",
            sums[side],
            paths[side].display()
        )
    });
    let is_copy = saved[0].shard == saved[1].shard;
    let fault = if is_copy {
        "a shard ran twice with different results"
    } else {
        "a shard and its recut differ"
    };
    Ok(Some(Contradiction(format!(
        "{fault}: the same units sum to {one}, but to {other}"
    ))))
}

/// Whether two ledgers have the same sums wherever both have finished.
pub(crate) fn agree(first: &Ledger, second: &Ledger) -> bool {
    common_stretches(first, second)
        .iter()
        .all(|(_, sums)| sums[0] == sums[1])
}

/// The shortest stretches of positions that are whole, finished pieces in both ledgers, and their sums in each.
pub(super) fn common_stretches(first: &Ledger, second: &Ledger) -> Vec<(Range<u64>, [u128; 2])> {
    let boundaries = |ledger: &Ledger| -> BTreeSet<_> {
        (0..ledger.sums.len())
            .map(|piece| ledger.piece(piece).end)
            .chain([ledger.positions.start])
            .collect()
    };
    let shared = Vec::from_iter(&boundaries(first) & &boundaries(second));
    let summed = |stretch: Range<u64>| {
        Some((
            stretch.clone(),
            [first.sum_of(stretch.clone())?, second.sum_of(stretch)?],
        ))
    };
    shared
        .windows(2)
        .filter_map(|ends| summed(ends[0]..ends[1]))
        .collect()
}

fn check_totals(
    shards: &[SavedShard],
    parents: &[Option<usize>],
    units: u64,
) -> Option<Contradiction> {
    // For each shard: the positions of the outermost finished ones inside it, and their sum.
    let mut inside = vec![(0, 0); shards.len()];
    for (
        index,
        SavedShard {
            shard, path, count, ..
        },
    ) in shards.iter().enumerate().rev()
    {
        let (positions, sum) = inside[index];
        let is_contradicted =
            |&count: &u128| sum > count || (positions == shard.len(units) && sum != count);
        if let Some(count) = count.filter(is_contradicted) {
            let outer = format!(
                "a shard and its recut differ: shard {shard} is {count} in {}",
                path.display()
            );
            return Some(Contradiction(format!(
                "{outer}, but the finished shards inside it sum to {sum}"
            )));
        }
        if let Some(parent) = parents[index] {
            inside[parent].0 += count.map_or(positions, |_| shard.len(units));
            inside[parent].1 += count.unwrap_or(sum);
        }
    }
    None
}
