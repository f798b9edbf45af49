//! How shards of different cuts fit together.
//!
//! Shard I/K is the fraction of the count from (I - 1) / K to I / K. Two shards may lie apart, or
//! one inside the other, so they form trees. The total is the sum of the outermost finished shards,
//! once those leave no gap.

use super::SavedShard;
use crate::run::ShardList;
use crate::run::order::greatest_common_divisor;
use crate::run::shard::Point;
use crate::{Error, Shard};
use std::collections::BTreeSet;
use std::num::Wrapping;

/// Sorts a shard before those inside it, and those before the next one.
pub(super) fn place_of(shard: Shard) -> (Point, u32) {
    (shard.start(), shard.count())
}

/// For each of some sorted `shards`, the smallest one around it. Fails if two overlap partly.
pub(super) fn parents(shards: &[SavedShard]) -> Result<Vec<Option<usize>>, Error> {
    let mut parents = Vec::new();
    let mut around = Vec::<usize>::new();
    for (index, saved) in shards.iter().enumerate() {
        while around
            .last()
            .is_some_and(|&outer| shards[outer].shard.end() <= saved.shard.start())
        {
            around.pop();
        }
        if let Some(SavedShard {
            shard: outer, path, ..
        }) = around.last().map(|&outer| &shards[outer])
            && !outer.contains(saved.shard)
        {
            let fault = format!("partly overlaps shard {outer} in {}", path.display());
            let fault = format!(
                "its shard {} {fault}, so they cannot be added up; leave one out",
                saved.shard
            );
            return Err(Error::checkpoint(&saved.path, fault));
        }
        parents.push(around.last().copied());
        around.push(index);
    }
    Ok(parents)
}

/// Marks the shards that the total will be made of. They lie apart. A finished shard replaces those
/// inside it, and an unfinished one is replaced by them.
pub(super) fn mark_those_in_use(shards: &mut [SavedShard], parents: &[Option<usize>]) {
    let mut is_inside_finished = vec![false; shards.len()];
    for index in 0..shards.len() {
        if let Some(parent) = parents[index] {
            is_inside_finished[index] =
                is_inside_finished[parent] || shards[parent].count.is_some();
        }
        let is_recut = parents.get(index + 1) == Some(&Some(index));
        shards[index].is_in_use =
            !is_inside_finished[index] && (shards[index].count.is_some() || !is_recut);
    }
}

/// A finished shard that lacks a balance takes that of the shards inside it, if those cover it.
pub(super) fn inherit_balances(shards: &mut [SavedShard], parents: &[Option<usize>], units: u64) {
    // For each shard: the positions of those inside it that have a balance, and the sum of those.
    let mut inside = vec![(0, Wrapping(0)); shards.len()];
    for (index, saved) in shards.iter_mut().enumerate().rev() {
        let len = saved.shard.len(units);
        let (mut positions, mut balance) = inside[index];
        if let Some(sums) = &mut saved.sums {
            sums.balance = sums.balance.or((positions == len).then_some(balance));
            if let Some(its_own) = sums.balance {
                positions = len;
                balance = its_own;
            }
        }
        if let Some(parent) = parents[index] {
            inside[parent].0 += positions;
            inside[parent].1 += balance;
        }
    }
}

/// The positions that are counted. Of a shard and those inside it, the further advanced count.
pub(super) fn positions_done(shards: &[SavedShard], parents: &[Option<usize>]) -> u64 {
    let mut done_inside = vec![0; shards.len()];
    let mut total = 0;
    for index in (0..shards.len()).rev() {
        let done = shards[index].done.max(done_inside[index]);
        match parents[index] {
            Some(parent) => done_inside[parent] += done,
            None => total += done,
        }
    }
    total
}

/// The shards that would complete the count, in order: the unfinished ones in use, and new ones for
/// the gaps.
pub(super) fn missing(shards: &[SavedShard], cuts: &BTreeSet<u32>) -> Result<ShardList, Error> {
    // A new shard may cross no boundary of a saved one, nor of the coarsest cut. Of that cut's
    // million, only those next to a saved shard need naming, as `fill` puts its own shards between
    // them.
    let coarsest = *cuts.first().expect("a campaign has a shard");
    let mut boundaries = BTreeSet::from([Shard::WHOLE.end()]);
    for saved in shards {
        for shard in saved.shard.overlapping(coarsest).chain([saved.shard]) {
            boundaries.extend([shard.start(), shard.end()]);
        }
    }

    let mut in_use = shards.iter().filter(|saved| saved.is_in_use).peekable();
    let mut missing = ShardList::default();
    let mut reached = Shard::WHOLE.start();
    for boundary in boundaries {
        if let Some(saved) =
            in_use.next_if(|saved| reached < boundary && saved.shard.start() == reached)
        {
            if saved.count.is_none() {
                missing.push(saved.shard);
            }
            reached = saved.shard.end();
        }
        if reached < boundary {
            let Some([first, last]) = fill(reached, boundary, cuts) else {
                let message =
                    format!("no cut fills the gaps between shards of these numbers: {cuts:?}");
                return Err(Error::checkpoint(&shards[0].path, message));
            };
            missing.push_range(first, last);
            reached = boundary;
        }
    }
    Ok(missing)
}

/// The first and last of the shards from `start` to `end`: of the coarsest of `cuts` that has both
/// as boundaries, or else of a new one.
fn fill(start: Point, end: Point, cuts: &BTreeSet<u32>) -> Option<[Shard; 2]> {
    let needed =
        u32::try_from(start.of / greatest_common_divisor(start.of, end.of) * end.of).ok()?;
    let cut = cuts
        .iter()
        .copied()
        .find(|cut| cut.is_multiple_of(needed))
        .unwrap_or(needed);
    let first = Shard::new(start.shards_before(cut) + 1, cut).ok()?;
    let last = Shard::new(end.shards_before(cut), cut).ok()?;
    Some([first, last])
}
