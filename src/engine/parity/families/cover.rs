//! Groups sets of rows into families. Any grouping gives the same count; a fuller one gives it
//! sooner.

use crate::board::ones;
use crate::engine::parity::cell::{Parity, RowMask};
use crate::simd::sideways::SIDEWAYS_LANES;

/// Sets of rows of one parity that are one *core* and two more. Rows are numbered among those of
/// their parity.
pub struct Family {
    /// From the middle out, as central queens cut the lists shortest.
    pub core: Vec<u8>,
    pub members: Vec<Member>,
}

pub struct Member {
    /// Of its set, among those that were given.
    pub index: usize,
    /// Its rows beyond the core.
    pub own_rows: RowMask,
}

/// Covers some `sets` of one size, on an `n` board. Cores that begin alike come out together.
///
/// It is greedy. The set with the fewest ways left to be covered takes its best core: one whose
/// members also have few, and whose rows are central. Sets of fewer than two rows are all of one
/// family, with no core.
pub fn cover(sets: &[RowMask], n: usize, parity: Parity) -> Vec<Family> {
    if sets[0].len() < 2 {
        let members = sets
            .iter()
            .enumerate()
            .map(|(index, &own_rows)| Member { index, own_rows });
        return vec![Family {
            core: Vec::new(),
            members: members.collect(),
        }];
    }
    let mut left: Vec<_> = sets.iter().map(|set| set.bits() as usize).collect();
    let mut cover = Cover::new(&left, n, parity);
    let mut families = Vec::new();
    while let Some(&hardest) = left.iter().min_by_key(|&&set| cover.ways[set]) {
        let candidates = cores_of(hardest).map(|core| cover.candidate(core));
        let best = candidates
            .max_by(|a, b| a.merit.total_cmp(&b.merit))
            .expect("a set has two rows");
        families.push(cover.take(best));
        left.retain(|&set| cover.indexes[set].is_some());
    }
    families.sort_by(|a, b| a.core.cmp(&b.core));
    families
}

/// What is still to be covered. A set of rows is the bits of its mask, and indexes the two tables.
struct Cover {
    n: usize,
    parity: Parity,
    all_rows: usize,
    /// A set's index among those that were given, until it is covered.
    indexes: Vec<Option<usize>>,
    /// The sum, over a set's cores, of the uncovered sets that have that core.
    ways: Vec<u32>,
}

/// A family that could be made.
struct Candidate {
    core: usize,
    sets: Vec<usize>,
    merit: f64,
}

impl Cover {
    fn new(sets: &[usize], n: usize, parity: Parity) -> Cover {
        let all_rows = sets.iter().fold(0, |all, set| all | set);
        let mut cover = Cover {
            n,
            parity,
            all_rows,
            indexes: vec![None; all_rows + 1],
            ways: vec![0; all_rows + 1],
        };
        for (index, &set) in sets.iter().enumerate() {
            cover.indexes[set] = Some(index);
            relatives_of(set, all_rows).for_each(|other| cover.ways[other] += 1);
        }
        cover
    }

    /// Twice the distance of a row from the middle of the board.
    fn outwardness(&self, row: usize) -> usize {
        (2 * self.parity.line(row) + 1).abs_diff(self.n)
    }

    fn candidate(&self, core: usize) -> Candidate {
        let mut sets: Vec<_> = sets_with(core, self.all_rows)
            .filter(|&set| self.indexes[set].is_some())
            .collect();
        sets.sort_by_key(|&set| self.ways[set]);
        sets.truncate(SIDEWAYS_LANES);
        let spread: usize = ones(core as u64)
            .map(|row| self.outwardness(row).pow(2))
            .sum();
        let need: f64 = sets
            .iter()
            .map(|&set| 1.0 / f64::from(self.ways[set]))
            .sum();
        Candidate {
            core,
            sets,
            merit: need / (spread + 4 * self.n * self.n) as f64,
        }
    }

    fn take(&mut self, candidate: Candidate) -> Family {
        let mut members = Vec::new();
        for set in candidate.sets {
            relatives_of(set, self.all_rows).for_each(|other| self.ways[other] -= 1);
            members.push(Member {
                index: self.indexes[set].take().expect("it was not covered"),
                own_rows: RowMask::new((set ^ candidate.core) as u32),
            });
        }
        let mut core: Vec<_> = ones(candidate.core as u64).map(|row| row as u8).collect();
        core.sort_by_key(|&row| self.outwardness(row.into()));
        Family { core, members }
    }
}

/// Every two rows of a set.
fn pairs_in(set: usize) -> impl Iterator<Item = usize> {
    let below = move |row: usize| ones((set & ((1 << row) - 1)) as u64);
    ones(set as u64).flat_map(move |high| below(high).map(move |low| 1 << high | 1 << low))
}

fn cores_of(set: usize) -> impl Iterator<Item = usize> {
    pairs_in(set).map(move |two| set ^ two)
}

fn sets_with(core: usize, all_rows: usize) -> impl Iterator<Item = usize> {
    pairs_in(all_rows ^ core).map(move |two| core | two)
}

/// Each set that shares a core with this one, once for each core that they share.
fn relatives_of(set: usize, all_rows: usize) -> impl Iterator<Item = usize> {
    cores_of(set).flat_map(move |core| sets_with(core, all_rows))
}
