//! Lists the placements of an arm with the kernel, and sorts them by their set of columns.

use super::budget::Budget;
use crate::engine::kernel::{Finished, Kernel, LISTING_MARGIN, Row};
use crate::engine::parity::join::arm::{Diagonals, MAX_LINES};
use crate::engine::{Abandoned, Stop};
use crate::simd::{Beside, MAX_LANES, Simd};

/// Room after a list for the vectors that read past its end.
pub const SLACK: usize = 4 * MAX_LANES;

/// The placements of an arm as the kernel finds them, one array per field.
#[derive(Default)]
pub struct Unsorted {
    bins: Vec<u32>,
    diagonals: Diagonals<Vec<u32>>,
    path: [Vec<u32>; 2],
}

/// The placements of an arm in order of bin, one array per field. Their slack has every bit set.
#[derive(Default)]
pub struct Placements {
    pub diagonals: Diagonals<Vec<u32>>,
    /// The columns of its queens, in one word or two, if they were asked for.
    pub path: [Vec<u32>; 2],
    /// Where each bin ends.
    pub ends: Vec<u32>,
}

impl Placements {
    pub fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }
}

pub struct Lister<'a, S> {
    pub simd: S,
    pub kernel: &'a mut Kernel,
    pub stop: &'a Stop,
    pub unsorted: &'a mut Unsorted,
    pub budget: &'a Budget,
    pub queens_placed: u64,
}

impl<S: Simd> Lister<'_, S> {
    /// Every way to fill `rows` with the columns of one of `sets`, whose bins are their indexes.
    pub fn list<const PATH: usize>(
        &mut self,
        rows: &[Row],
        sets: &[u32],
    ) -> Result<Placements, Abandoned> {
        let last = rows.last().map_or(0, |row| row.number);
        let simd = self.simd;
        let limit = self.budget.longest_list();
        self.unsorted.clear();
        let Unsorted {
            bins,
            diagonals,
            path,
        } = &mut *self.unsorted;
        let keep = |found: Finished| {
            if bins.len() + found.free.len() > limit {
                return Err(Abandoned::TooLong);
            }
            simd.enable(
                #[inline(always)]
                || {
                    bins.extend(found.free.iter().map(|set| set >> MAX_LINES));
                    diagonals.sums.extend(
                        found
                            .falling
                            .iter()
                            .map(|mask| mask >> (LISTING_MARGIN - last)),
                    );
                    diagonals.differences.extend(
                        found
                            .rising
                            .iter()
                            .map(|mask| mask << (MAX_LINES - 1 - last)),
                    );
                },
            );
            for (words, found) in path[..PATH].iter_mut().zip(found.path) {
                words.extend_from_slice(found);
            }
            Ok(())
        };
        self.kernel
            .list::<S, PATH, _>(simd, rows, sets, self.stop, keep)?;
        self.queens_placed += self.kernel.placements;
        Ok(self.unsorted.sorted::<PATH>(sets.len()))
    }
}

impl Unsorted {
    fn clear(&mut self) {
        self.bins.clear();
        self.diagonals.sums.clear();
        self.diagonals.differences.clear();
        self.path.iter_mut().for_each(Vec::clear);
    }

    /// A counting sort.
    fn sorted<const PATH: usize>(&self, bins: usize) -> Placements {
        let mut ends = vec![0u32; bins];
        for &bin in &self.bins {
            ends[bin as usize] += 1;
        }
        // Each holds the start of its bin, and reaches the end as the bin is filled.
        let mut start = 0;
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }
        let field = || vec![u32::MAX; self.bins.len() + SLACK];
        let mut sums = field();
        let mut differences = field();
        let mut path = std::array::from_fn(|word| if word < PATH { field() } else { Vec::new() });
        for (from, &bin) in self.bins.iter().enumerate() {
            let to = ends[bin as usize] as usize;
            ends[bin as usize] += 1;
            sums[to] = self.diagonals.sums[from];
            differences[to] = self.diagonals.differences[from];
            for (sorted, words) in path[..PATH].iter_mut().beside(&self.path) {
                sorted[to] = words[from];
            }
        }
        Placements {
            diagonals: Diagonals { sums, differences },
            path,
            ends,
        }
    }
}
