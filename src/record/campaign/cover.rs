//! How shards of different cuts fit together.
//!
//! Shard I/K is the fraction of the count from (I - 1) / K to I / K. Two shards may lie apart, or one
//! inside the other, so they form trees. The total is the sum of the outermost finished shards, once
//! those leave no gap.

use super::SavedShard;
use crate::run::order::greatest_common_divisor;
use crate::run::shard::Point;
use crate::{Error, Shard};
use std::collections::BTreeSet;

/// Sorts a shard before those inside it, and those before the next one.
pub(super) fn place_of(shard: Shard) -> (Point, u32) {
    (shard.start(), shard.count())
}

/// For each of some sorted `shards`, the smallest one around it. Fails if two overlap partly.
pub(super) fn parents(shards: &[SavedShard]) -> Result<Vec<Option<usize>>, Error> {
    let (mut parents, mut around) = (Vec::new(), Vec::<usize>::new());
    for (index, saved) in shards.iter().enumerate() {
        while around.last().is_some_and(|&outer| shards[outer].shard.end() <= saved.shard.start()) {
            around.pop();
        }
        if let Some(SavedShard { shard: outer, path, .. }) = around.last().map(|&outer| &shards[outer])
            && !outer.contains(saved.shard)
        {
            let fault = format!("partly overlaps shard {outer} in {}", path.display());
            let fault =
                format!("its shard {} {fault}, so they cannot be added up; leave one out", saved.shard);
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
            is_inside_finished[index] = is_inside_finished[parent] || shards[parent].count.is_some();
        }
        let is_recut = parents.get(index + 1) == Some(&Some(index));
        shards[index].is_in_use = !is_inside_finished[index] && (shards[index].count.is_some() || !is_recut);
    }
}

/// The positions that are counted. Of a shard and those inside it, the further advanced count.
pub(super) fn positions_done(shards: &[SavedShard], parents: &[Option<usize>]) -> u64 {
    let (mut done_inside, mut total) = (vec![0; shards.len()], 0);
    for index in (0..shards.len()).rev() {
        let done = shards[index].done.max(done_inside[index]);
        match parents[index] {
            Some(parent) => done_inside[parent] += done,
            None => total += done,
        }
    }
    total
}

/// The shards that would complete the count, in order: the unfinished ones in use, and new ones for the gaps.
pub(super) fn missing(shards: &[SavedShard], cuts: &BTreeSet<u32>) -> Result<Vec<Shard>, Error> {
    // A new shard may cross no boundary of the coarsest cut, nor of a recut shard.
    let coarsest = *cuts.first().expect("a campaign has a shard");
    let mut boundaries: BTreeSet<_> = Shard::WHOLE.overlapping(coarsest).map(Shard::end).collect();
    boundaries.extend(shards.iter().flat_map(|saved| [saved.shard.start(), saved.shard.end()]));

    let mut in_use = shards.iter().filter(|saved| saved.is_in_use).peekable();
    let (mut missing, mut reached) = (Vec::new(), Shard::WHOLE.start());
    for boundary in boundaries {
        if let Some(saved) = in_use.next_if(|saved| reached < boundary && saved.shard.start() == reached) {
            missing.extend(saved.count.is_none().then_some(saved.shard));
            reached = saved.shard.end();
        }
        if reached < boundary {
            let Some(filling) = fill(reached, boundary, cuts) else {
                let message = format!("no cut fills the gaps between shards of these numbers: {cuts:?}");
                return Err(Error::checkpoint(&shards[0].path, message));
            };
            missing.extend(filling);
            reached = boundary;
        }
    }
    Ok(missing)
}

/// The shards from `start` to `end`: of the coarsest of `cuts` that has both as boundaries, or else of a new one.
fn fill(start: Point, end: Point, cuts: &BTreeSet<u32>) -> Option<Vec<Shard>> {
    let needed = u32::try_from(start.of / greatest_common_divisor(start.of, end.of) * end.of).ok()?;
    let cut = cuts.iter().copied().find(|cut| cut.is_multiple_of(needed)).unwrap_or(needed);
    (start.shards_before(cut) + 1..=end.shards_before(cut)).map(|index| Shard::new(index, cut).ok()).collect()
}
