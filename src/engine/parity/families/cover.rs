//! Groups sets of rows into families. Any grouping gives the same count; a fuller one gives it sooner.

use crate::board::ones;
use crate::simd::sideways::SIDEWAYS_LANES;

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
    ones(set.into())
        .flat_map(move |i| ones((set & ((1 << i) - 1)).into()).map(move |j| 1 << i | 1 << j))
}

/// Covers some `sets` of one size, two or more, on an `n` board. Cores that begin alike come out together.
///
/// It is greedy. The set with the fewest ways left to be covered takes its best core: one whose members also
/// have few, and whose rows are central.
pub(super) fn cover(sets: &[u16], n: usize, parity: usize) -> Vec<Family> {
    let outwardness = |row: usize| (2 * (2 * row + parity) + 1).abs_diff(n);
    let rows_of = |set: u16| {
        let mut rows: Vec<_> = ones(set.into()).map(|row| row as u8).collect();
        rows.sort_by_key(|&row| outwardness(row.into()));
        rows
    };
    let all = sets.iter().fold(0, |all, set| all | set);
    let cores = |set: u16| pairs(set).map(move |two| usize::from(set ^ two));
    let sets_with = |core: usize| pairs(all ^ core as u16).map(move |two| core | usize::from(two));
    // For each set: its index until it is covered, and the sum over its cores of the sets that they could take.
    let mut indexes = vec![None; usize::from(all) + 1];
    let mut ways = vec![0u32; usize::from(all) + 1];
    for (index, &set) in sets.iter().enumerate() {
        indexes[usize::from(set)] = Some(index);
        cores(set)
            .flat_map(sets_with)
            .for_each(|other| ways[other] += 1);
    }
    let mut left = sets.to_vec();
    let mut families = Vec::new();
    while let Some(&hardest) = left.iter().min_by_key(|&&set| ways[usize::from(set)]) {
        let candidates = cores(hardest).map(|core| {
            let mut members: Vec<_> = sets_with(core)
                .filter(|&set| indexes[set].is_some())
                .collect();
            members.sort_by_key(|&set| ways[set]);
            members.truncate(SIDEWAYS_LANES);
            let spread: usize = ones(core as u64).map(|row| outwardness(row).pow(2)).sum();
            let need: f64 = members.iter().map(|&set| 1.0 / f64::from(ways[set])).sum();
            (need / (spread + 4 * n * n) as f64, core, members)
        });
        let (_, core, members) = candidates
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("a set has two rows");
        let members = members.into_iter().map(|set| {
            cores(set as u16)
                .flat_map(sets_with)
                .for_each(|other| ways[other] -= 1);
            let own_rows = rows_of((set ^ core) as u16)
                .try_into()
                .expect("it has two more");
            Member {
                index: indexes[set].take().expect("it was not covered"),
                own_rows,
            }
        });
        families.push(Family {
            members: members.collect(),
            core: rows_of(core as u16),
        });
        left.retain(|&set| indexes[usize::from(set)].is_some());
    }
    families.sort_by(|a, b| a.core.cmp(&b.core));
    families
}
