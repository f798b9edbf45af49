//! Arms, and their placements.
//!
//! A colour's queens stand either in even columns or in odd ones, and each of those two *arms* has
//! rows of one parity. So an arm is a small board of its own: its row `i` and column `j` are lines
//! `2i` and `2j` of the real board, give or take the origin. Its diagonals are numbered `i + j`
//! (*sums*) and `j - i + 15` (*differences*), which leaves bit 31 of their masks unused.

use super::Abandoned;
use crate::board::{Partial, ones};
use crate::engine::Stop;
use crate::engine::kernel::{Finished, Kernel, LISTING_MARGIN, Row};
use crate::simd::Simd;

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
    for (shift, kept) in [(1, 0x3333_3333), (2, 0x0f0f_0f0f), (4, 0x00ff_00ff), (8, 0x0000_ffff)] {
        bits = (bits | bits >> shift) & kept;
    }
    bits
}

/// The inverse of [`arm_lines`].
pub(super) fn board_lines(mut bits: u32, parity: u32) -> u32 {
    for (shift, kept) in [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)] {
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
    /// The arm that has the rows of this parity among `rows`, and where its first row really is.
    /// On a uniform board it is moved to the top, so that arms of one shape are equal.
    pub fn arm(&self, rows: u32, parity: u32) -> (ArmRows, i32) {
        let mask = arm_lines(rows.into(), parity);
        if !self.is_uniform || mask == 0 {
            return (ArmRows { mask, origin: parity }, parity as i32);
        }
        let gap = mask.trailing_zeros();
        (ArmRows { mask: mask >> gap, origin: 0 }, (parity + 2 * gap) as i32)
    }

    /// The rows of `arm` as the kernel takes them, for the columns of one parity.
    pub fn rows(&self, arm: ArmRows, column_parity: u32) -> Vec<Row> {
        let row = |number: usize| {
            let open = self.start.open[arm.origin as usize + 2 * number] & self.start.columns;
            Row { number: number as u32, allowed: arm_lines(open, column_parity) }
        };
        ones(arm.mask.into()).map(row).collect()
    }
}

/// A set of an arm's columns, with its *bin*, its place among the sets of a tile, in the high half.
pub(super) fn with_bins(masks: impl Iterator<Item = u32>) -> Vec<u32> {
    masks.zip(0..).map(|(mask, bin): (u32, u32)| mask | bin << MAX_LINES).collect()
}

/// Some placements of an arm, one array per field.
#[derive(Default)]
pub(super) struct Placements {
    pub bins: Vec<u32>,
    pub diagonals: [Vec<u32>; 2],
    /// As the kernel gives it, if it was asked for.
    pub path: [Vec<u32>; 2],
}

impl Placements {
    pub fn len(&self) -> usize {
        self.bins.len()
    }

    pub fn truncate(&mut self, len: usize) {
        for field in [&mut self.bins].into_iter().chain(&mut self.diagonals).chain(&mut self.path) {
            field.truncate(len);
        }
    }
}

/// Lists placements with the kernel.
pub(super) struct Lister<'a, S> {
    pub simd: S,
    pub kernel: &'a mut Kernel,
    pub stop: &'a Stop,
    pub listed: &'a mut Placements,
    /// The most placements that `listed` may hold.
    pub limit: usize,
    pub queens_placed: u64,
}

impl<S: Simd> Lister<'_, S> {
    /// Adds every way to fill `rows` with the columns of one of `sets`, beside queens that already
    /// stand on the diagonals `taken`.
    pub fn list<const PATH: usize>(
        &mut self,
        rows: &[Row],
        sets: &[u32],
        taken: Diagonals,
    ) -> Result<(), Abandoned> {
        let last = rows.last().map_or(0, |row| row.number);
        let Lister { simd, limit, .. } = *self;
        let listed = &mut *self.listed;
        let keep = |Finished { free, rising, falling, path }: Finished| {
            if listed.len() + free.len() > limit {
                return Err(Abandoned::TooLong);
            }
            simd.enable(
                #[inline(always)]
                || {
                    let [sums, differences] = &mut listed.diagonals;
                    listed.bins.extend(free.iter().map(|set| set >> MAX_LINES));
                    sums.extend(falling.iter().map(|mask| mask >> (LISTING_MARGIN - last) | taken[0]));
                    differences.extend(rising.iter().map(|mask| mask << (MAX_LINES - 1 - last) | taken[1]));
                },
            );
            for (words, found) in listed.path[..PATH].iter_mut().zip(path) {
                words.extend_from_slice(found);
            }
            Ok(())
        };
        self.kernel.list::<S, PATH, _>(simd, rows, sets, self.stop, keep)?;
        self.queens_placed += self.kernel.placements;
        Ok(())
    }
}
