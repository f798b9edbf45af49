//! Work that was done twice must have given the same result.

use super::contradiction::{Contradiction, Lead};
use super::{Campaign, SavedShard, cover};
use crate::record::formats::Origin;
use crate::record::formats::checkpoint::{Checkpoint, load};
use crate::record::formats::refutation::{Refutation, Target};
use crate::run::ledger::Ledger;
use crate::run::sums::Sums;
use crate::{Error, Shard};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

const ADVICE: &str = "`queencount audit` on both will tell which is wrong";

/// Positions that are whole, finished pieces in two ledgers.
pub(super) struct CommonStretch {
    pub positions: Range<u64>,
    first: Sums,
    second: Sums,
}

impl Campaign {
    pub(super) fn contradiction_by_copy(&self) -> Result<Option<Contradiction>, Error> {
        let shards = &self.shards;
        let parents = cover::parents(shards)?;
        for (inner, parent) in shards.iter().zip(&parents) {
            let around = std::iter::successors(*parent, |&outer| parents[outer])
                .map(|outer| &shards[outer].path);
            for (index, path) in inner.copies.iter().enumerate() {
                for other in inner.copies[..index].iter().chain(around.clone()) {
                    if let Some(contradiction) = self.check_pieces(other, path)? {
                        return Ok(Some(contradiction));
                    }
                }
            }
        }
        Ok(self.check_totals(&parents))
    }

    /// Two copies of a shard, or a shard and one inside it, must agree wherever both have finished.
    fn check_pieces(
        &self,
        first_path: &Path,
        second_path: &Path,
    ) -> Result<Option<Contradiction>, Error> {
        let first = load(first_path)?;
        let second = load(second_path)?;
        let mut stretches = common_stretches(&first.ledger, &second.ledger).into_iter();
        let Some(stretch) = stretches.find(CommonStretch::differs) else {
            return Ok(None);
        };
        let positions = stretch.positions;
        let fault = if first.shard == second.shard {
            "a shard ran twice with different results: the same units sum to"
        } else {
            "a shard and its recut differ: the same units sum to"
        };
        let one = format!(
            "{} from {}",
            stretch.first.unlike(stretch.second),
            pieces(&first, &positions)
        );
        let other = format!(
            "{} from {}",
            stretch.second.unlike(stretch.first),
            pieces(&second, &positions)
        );
        let counted_by = [
            first.counters_of(&positions),
            second.counters_of(&positions),
        ]
        .concat();
        Ok(Some(Contradiction {
            message: format!(
                "{fault} {one} in {}, but to {other} in {}; {ADVICE}",
                first_path.display(),
                second_path.display()
            ),
            lead: Lead::Positions(positions),
            note: self.note_of_difference(
                second.shard,
                format!("{fault} {one}, but to {other}"),
                counted_by,
            ),
        }))
    }

    fn check_totals(&self, parents: &[Option<usize>]) -> Option<Contradiction> {
        let units = self.units();
        // For each shard: the positions of the outermost finished ones inside it, and their sum.
        let mut inside = vec![(0, 0); self.shards.len()];
        for (index, saved) in self.shards.iter().enumerate().rev() {
            let SavedShard { shard, count, .. } = *saved;
            let (positions, sum) = inside[index];
            let is_contradicted =
                |&count: &u128| sum > count || (positions == shard.len(units) && sum != count);
            if let Some(count) = count.filter(is_contradicted) {
                let outer = format!("a shard and its recut differ: shard {shard} is {count}");
                let inner = format!("but the finished shards inside it sum to {sum}");
                return Some(Contradiction {
                    message: format!("{outer} in {}, {inner}; {ADVICE}", saved.path.display()),
                    lead: Lead::Positions(shard.positions(units)),
                    note: self.note_of_difference(shard, format!("{outer}, {inner}"), Vec::new()),
                });
            }
            if let Some(parent) = parents[index] {
                inside[parent].0 += count.map_or(positions, |_| shard.len(units));
                inside[parent].1 += count.unwrap_or(sum);
            }
        }
        None
    }

    /// For two results that differ, when nothing tells yet which is wrong.
    pub(super) fn note_of_difference(
        &self,
        shard: Shard,
        reason: String,
        counted_by: Vec<Origin>,
    ) -> Option<Refutation> {
        Some(Refutation {
            identity: self.whole_identity().ok()?,
            shard,
            origin: Origin::here(),
            target: Target::Unknown,
            reason,
            counted_by,
        })
    }
}

/// Names those that hold some `positions`.
fn pieces(saved: &Checkpoint, positions: &Range<u64>) -> String {
    let shard = saved.shard;
    let first = saved.ledger.piece_at(positions.start) + 1;
    let last = saved.ledger.piece_at(positions.end - 1) + 1;
    if first == last {
        format!("piece {first} of shard {shard}")
    } else {
        format!("pieces {first} to {last} of shard {shard}")
    }
}

impl CommonStretch {
    fn differs(&self) -> bool {
        self.first.contradict(self.second)
    }
}

/// Whether two ledgers have the same sums wherever both have finished.
pub(crate) fn agree(first: &Ledger, second: &Ledger) -> bool {
    !common_stretches(first, second)
        .iter()
        .any(CommonStretch::differs)
}

/// The shortest ones.
pub(super) fn common_stretches(first: &Ledger, second: &Ledger) -> Vec<CommonStretch> {
    let boundaries = |ledger: &Ledger| -> BTreeSet<_> {
        (0..ledger.sums.len())
            .map(|piece| ledger.piece(piece).end)
            .chain([ledger.positions.start])
            .collect()
    };
    let shared = Vec::from_iter(&boundaries(first) & &boundaries(second));
    let summed = |positions: Range<u64>| {
        Some(CommonStretch {
            first: first.sum_of(positions.clone())?,
            second: second.sum_of(positions.clone())?,
            positions,
        })
    };
    shared
        .windows(2)
        .filter_map(|ends| summed(ends[0]..ends[1]))
        .collect()
}
