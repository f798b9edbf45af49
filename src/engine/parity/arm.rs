//! Arms, and their placements.
//!
//! A colour's queens stand either in even columns or in odd ones, and each of those two *arms* has
//! rows of one parity. So an arm is a small board of its own: its row `i` and column `j` are lines
//! `2i` and `2j` of the real board, give or take the origin. Its diagonals are numbered `i + j`
//! (*sums*) and `j - i + 15` (*differences*), which leaves bit 31 of their masks unused.

use super::{Abandoned, join::Budget};
use crate::board::{Partial, ones};
use crate::engine::Stop;
use crate::engine::kernel::{Finished, Kernel, LISTING_MARGIN, Row};
use crate::simd::{Beside, MAX_LANES, Simd};

/// The most lines that an arm has each way.
pub(super) const MAX_LINES: u32 = LISTING_MARGIN;

/// A set of an arm's diagonals: its sums, and its differences.
pub(super) type Diagonals = [u32; 2];

pub(super) fn diagonals_of(row: u32, column: u32) -> Diagonals {
    [1 << (row + column), 1 << (column + MAX_LINES - 1 - row)]
}

/// The columns of `row` that lie on one of `diagonals`.
#[inline(always)]
pub(super) fn attacked_columns(row: u32, [sums, differences]: Diagonals) -> u32 {
    sums >> row | differences >> (MAX_LINES - 1 - row)
}

/// Bits `parity`, `parity + 2`, ... of `lines`, moved together.
pub(super) fn arm_lines(lines: u64, parity: u32) -> u32 {
    let mut bits = (lines >> parity) as u32 & 0x5555_5555;
    for (shift, kept) in [
        (1, 0x3333_3333),
        (2, 0x0f0f_0f0f),
        (4, 0x00ff_00ff),
        (8, 0x0000_ffff),
    ] {
        bits = (bits | bits >> shift) & kept;
    }
    bits
}

/// The inverse of [`arm_lines`].
pub(super) fn board_lines(mut bits: u32, parity: u32) -> u32 {
    for (shift, kept) in [
        (8, 0x00ff_00ff),
        (4, 0x0f0f_0f0f),
        (2, 0x3333_3333),
        (1, 0x5555_5555),
    ] {
        bits = (bits | bits << shift) & kept;
    }
    bits << parity
}

/// Where queens may stand.
pub(super) struct Squares {
    pub start: Partial,
    /// Every row is alike, so that moving a colour's rows up or down leaves its count the same.
    pub is_uniform: bool,
}

/// The rows of an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ArmRows {
    /// Bit `i` is row `origin + 2i` of the board.
    pub mask: u32,
    pub origin: u32,
}

impl Squares {
    /// Up to the last unfilled one.
    pub fn even_columns(&self) -> usize {
        (u32::BITS - arm_lines(self.start.columns, 0).leading_zeros()) as usize
    }

    pub fn mirroring_keeps_colours(&self) -> bool {
        self.is_uniform && self.start.columns.count_ones() % 2 == 1
    }

    /// The arm that has the rows of this parity among `rows`, and where its first row really is.
    /// On a uniform board it is moved to the top, so that arms of one shape are equal.
    pub fn arm(&self, rows: u32, parity: u32) -> (ArmRows, i32) {
        let mask = arm_lines(rows.into(), parity);
        if !self.is_uniform || mask == 0 {
            return (
                ArmRows {
                    mask,
                    origin: parity,
                },
                parity as i32,
            );
        }
        let gap = mask.trailing_zeros();
        (
            ArmRows {
                mask: mask >> gap,
                origin: 0,
            },
            (parity + 2 * gap) as i32,
        )
    }

    /// The rows of `arm` as the kernel takes them, for the columns of one parity.
    pub fn rows(&self, arm: ArmRows, column_parity: u32) -> Vec<Row> {
        let row = |number: usize| {
            let open = self.start.open[arm.origin as usize + 2 * number] & self.start.columns;
            Row {
                number: number as u32,
                allowed: arm_lines(open, column_parity),
            }
        };
        ones(arm.mask.into()).map(row).collect()
    }
}

/// A set of an arm's columns, with its *bin*, its place among the sets of a tile, in the high half.
pub(super) fn with_bins(masks: impl Iterator<Item = u32>) -> Vec<u32> {
    masks
        .zip(0..)
        .map(|(mask, bin): (u32, u32)| mask | bin << MAX_LINES)
        .collect()
}

/// The columns of such a set.
pub(super) const COLUMNS: u32 = (1 << MAX_LINES) - 1;

/// Room after a list for the vectors that read past its end.
pub(super) const SLACK: usize = 4 * MAX_LANES;

/// The placements of an arm as the kernel finds them, one array per field.
#[derive(Default)]
pub(super) struct Unsorted {
    bins: Vec<u32>,
    diagonals: [Vec<u32>; 2],
    path: [Vec<u32>; 2],
}

/// The placements of an arm in order of bin, one array per field. Their slack has every bit set.
#[derive(Default)]
pub(super) struct Placements {
    pub diagonals: [Vec<u32>; 2],
    /// As the kernel gives it, if it was asked for.
    pub path: [Vec<u32>; 2],
    /// Where each bin ends.
    pub ends: Vec<u32>,
}

impl Placements {
    pub fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }
}

/// Lists placements with the kernel.
pub(super) struct Lister<'a, S> {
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
        let Unsorted {
            bins,
            diagonals: [sums, differences],
            path,
        } = &mut *self.unsorted;
        for field in [&mut *bins, sums, differences]
            .into_iter()
            .chain(path.iter_mut())
        {
            field.clear();
        }
        let keep = |found: Finished| {
            if bins.len() + found.free.len() > limit {
                return Err(Abandoned::TooLong);
            }
            simd.enable(
                #[inline(always)]
                || {
                    bins.extend(found.free.iter().map(|set| set >> MAX_LINES));
                    sums.extend(
                        found
                            .falling
                            .iter()
                            .map(|mask| mask >> (LISTING_MARGIN - last)),
                    );
                    differences.extend(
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
    /// A counting sort.
    fn sorted<const PATH: usize>(&self, bins: usize) -> Placements {
        let mut ends = vec![0u32; bins];
        for &bin in &self.bins {
            ends[bin as usize] += 1;
        }
        let mut start = 0;
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }
        let len = self.bins.len();
        let field = |is_used| {
            if is_used {
                vec![u32::MAX; len + SLACK]
            } else {
                Vec::new()
            }
        };
        let [mut sums, mut differences] = [true; 2].map(field);
        let mut path = [PATH > 0, PATH > 1].map(field);
        for (from, &bin) in self.bins.iter().enumerate() {
            let to = ends[bin as usize] as usize;
            ends[bin as usize] += 1;
            sums[to] = self.diagonals[0][from];
            differences[to] = self.diagonals[1][from];
            for (sorted, words) in path[..PATH].iter_mut().beside(&self.path) {
                sorted[to] = words[from];
            }
        }
        Placements {
            diagonals: [sums, differences],
            path,
            ends,
        }
    }
}
