//! Groups sets of rows into families. Any grouping gives the same count; a fuller one gives it sooner.

use crate::board::ones;
use crate::simd::sideways::SIDEWAYS_LANES;
use std::cmp::Reverse;

/// Sets of rows of one parity that are one *core* and two more. Rows are numbered among those of their parity.
pub(super) struct Family {
    /// From the middle out, as central queens cut the lists shortest.
    pub core: Vec<u8>,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    /// Of its set, among those that were given.
    pub index: usize,
    pub own_rows: [u8; 2],
}

fn pairs(set: u16) -> impl Iterator<Item = u16> {
    ones(set.into()).flat_map(move |i| ones((set & ((1 << i) - 1)).into()).map(move |j| 1 << i | 1 << j))
}

/// Covers some `sets` of one size, two or more, on an `n` board. Cores that begin alike come out together.
///
/// It is greedy: the set with the fewest ways left to be covered takes its best core, and that core takes the
/// members that have the fewest.
pub(super) fn cover(sets: &[u16], n: usize, parity: usize) -> Vec<Family> {
    let outwardness = |row: usize| (2 * (2 * row + parity) + 1).abs_diff(n);
    let rows_of = |set: u16| {
        let mut rows: Vec<_> = ones(set.into()).map(|row| row as u8).collect();
        rows.sort_by_key(|&row| outwardness(row.into()));
        rows
    };
    // For each core, the sets that it could still take.
    let mut takes = vec![0u8; usize::from(sets.iter().fold(0, |all, set| all | set)) + 1];
    let cores = |index: usize| pairs(sets[index]).map(move |two| usize::from(sets[index] ^ two));
    let (mut left, mut families): (Vec<_>, _) = ((0..sets.len()).collect(), Vec::new());
    left.iter().flat_map(|&index| cores(index)).for_each(|core| takes[core] += 1);
    while !left.is_empty() {
        left.sort_by_cached_key(|&index| cores(index).map(|core| usize::from(takes[core])).sum::<usize>());
        let spread = |core: usize| ones(core as u64).map(|row| outwardness(row).pow(2)).sum::<usize>();
        let merit = |&core: &usize| (usize::from(takes[core]).min(SIDEWAYS_LANES), Reverse(spread(core)));
        let core = cores(left[0]).max_by_key(merit).expect("a set has two rows") as u16;
        let members =
            left.extract_if(.., |index| sets[*index] & core == core).take(SIDEWAYS_LANES).map(|index| {
                cores(index).for_each(|core| takes[core] -= 1);
                Member { index, own_rows: rows_of(sets[index] ^ core).try_into().expect("it has two more") }
            });
        families.push(Family { members: members.collect(), core: rows_of(core) });
    }
    families.sort_by(|a, b| a.core.cmp(&b.core));
    families
}
