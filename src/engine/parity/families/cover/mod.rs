//! Groups sets of rows into families. Any grouping gives the same count; a good one gives it
//! sooner.
//!
//! A core's rows are added from the middle of the board out, as central queens cut the lists
//! shortest. Cores that begin with the same rows share those levels, so the cores form a tree. A
//! good cover has few families, on a tree with few branches.
//!
//! | File | Job |
//! |---|---|
//! | `costs` | What each node of that tree is likely to cost |
//! | `tree` | Which core each set has, and what all their nodes cost |
//! | `search` | Looks for a cheap tree |

mod costs;
mod search;
mod tree;

pub use costs::Arms;

use crate::board::ones;
use crate::engine::parity::cell::{Parity, RowMask};
use crate::simd::sideways::SIDEWAYS_LANES;
use costs::Costs;

/// Sets of rows of one parity that are one *core* and two more. Rows are numbered among those of
/// their parity.
pub struct Family {
    /// In the order in which they are added.
    pub core: Vec<u8>,
    pub members: Vec<Member>,
}

impl Family {
    /// The core without its last row.
    pub fn first_rows(&self) -> &[u8] {
        &self.core[..self.core.len().saturating_sub(1)]
    }
}

pub struct Member {
    /// Of its set, among those that were given.
    pub index: usize,
    /// Its rows beyond the core.
    pub own_rows: RowMask,
}

/// A set of rows in which bit `i` is the `i`th from the middle of the board. Its highest bit is the
/// row that is added last.
type Ranked = usize;

/// Covers some `sets` of one size, which are to be added to some `arms` on an `n` board. Cores that
/// begin alike come out together. Sets of fewer than two rows are all of one family, with no core.
pub fn cover(sets: &[RowMask], n: usize, parity: Parity, arms: Arms) -> Vec<Family> {
    let member = |index: usize, core: &[u8]| {
        let core: u32 = core.iter().map(|row| 1 << row).sum();
        Member {
            index,
            own_rows: RowMask::new(sets[index].bits() ^ core),
        }
    };
    if sets[0].len() < 2 {
        return vec![Family {
            core: Vec::new(),
            members: (0..sets.len()).map(|index| member(index, &[])).collect(),
        }];
    }

    let way_out = |row: usize| (2 * parity.line(row) + 1).abs_diff(n);
    let all_rows = RowMask::new(sets.iter().fold(0, |all, set| all | set.bits()));
    let mut rows: Vec<_> = all_rows.iter().collect();
    rows.sort_by_key(|&row| way_out(row));
    let ranked = |set: &RowMask| -> Ranked {
        let ranks = (0..rows.len()).filter(|&rank| set.bits() >> rows[rank] & 1 == 1);
        ranks.map(|rank| 1 << rank).sum()
    };
    let ranked: Vec<_> = sets.iter().map(ranked).collect();
    let ways_out = Vec::from_iter(rows.iter().map(|&row| way_out(row) as f64 / n as f64));
    let tree = search::cheap_tree(&ranked, Costs::new(n, &ways_out, arms));

    let core_of = |index: usize| tree.core_of(ranked[index]).expect("all are covered");
    let mut indexes: Vec<_> = (0..sets.len()).collect();
    indexes.sort_by_key(|&index| core_of(index).reverse_bits());
    let family = |indexes: &[usize]| {
        let ranks = ones(core_of(indexes[0]) as u64);
        let core: Vec<_> = ranks.map(|rank| rows[rank] as u8).collect();
        Family {
            members: indexes.iter().map(|&index| member(index, &core)).collect(),
            core,
        }
    };
    indexes
        .chunk_by(|&a, &b| core_of(a) == core_of(b))
        .flat_map(|indexes| indexes.chunks(SIDEWAYS_LANES))
        .map(family)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_sets(rows: u32, len: u32) -> Vec<RowMask> {
        let sets = (0..1u32 << rows).filter(|set| set.count_ones() == len);
        sets.map(RowMask::new).collect()
    }

    /// The more arms, the longer the search.
    fn cover_for(sets: &[RowMask], arms: usize) -> Vec<Family> {
        let arms = Arms {
            count: arms,
            queens: 8,
            odd_columns: 14,
        };
        cover(sets, 28, Parity::Odd, arms)
    }

    #[test]
    fn every_set_is_in_one_family_which_fits_the_lanes() {
        for (rows, len) in [
            (16, 1),
            (16, 2),
            (16, 15),
            (16, 16),
            (11, 3),
            (11, 6),
            (11, 8),
        ] {
            let sets = all_sets(rows, len);
            let mut indexes = Vec::new();
            for Family { core, members } in cover_for(&sets, 100) {
                assert!(members.len() <= SIDEWAYS_LANES);
                let core: u32 = core.iter().map(|row| 1 << row).sum();
                for Member { index, own_rows } in members {
                    assert_eq!(own_rows.len(), sets[index].len().min(2));
                    assert_eq!(core | own_rows.bits(), sets[index].bits());
                    indexes.push(index);
                }
            }
            indexes.sort_unstable();
            assert!(indexes.into_iter().eq(0..sets.len()), "{len} of {rows}");
        }
    }

    #[test]
    fn the_search_finds_fewer_families_than_the_greedy_start() {
        let sets = all_sets(12, 7);
        assert!(cover_for(&sets, 1000).len() < cover_for(&sets, 1).len());
    }
}
