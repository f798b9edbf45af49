//! Lists the ways to fill one quadrant's columns, grouped by the rows that they use.
//!
//! The kernel spends six placements on each half that it lists whole, but under two on a quadrant,
//! and there are far fewer of those. It runs on its side here: its rows are our columns.

use super::Abandoned;
use super::arms::Rank;
use super::frame::{Frame, Half};
use super::packing::Packing;
use crate::board::ones;
use crate::engine::context::Stop;
use crate::engine::kernel::{Kernel, LISTING_MARGIN, Row};
use crate::simd::{MAX_LANES, Simd};
use std::ops::Range;

/// What to list.
pub(super) struct Region<'a> {
    pub frame: &'a Frame,
    pub half: Half,
    pub columns: u32,
    pub is_left: bool,
    /// The diagonals shared with the other quadrant of this half.
    pub seam: &'a Packing,
    /// The diagonals shared with the other half.
    pub key: &'a Packing,
}

/// The fillings of a quadrant, one array per field, each with a vector of slack.
pub(super) struct Quadrant {
    /// A left and a right filling fit together if these have no bit in common.
    pub seams: Vec<u32>,
    /// The low and high words of each filling's share of the key. Short keys have no high words.
    pub keys: [Vec<u32>; 2],
    /// Where each group starts. A group is named by the cells that go to the left quadrant.
    starts: Vec<u32>,
    /// Left quadrants only: the groups that are not empty, by the rank of the arm that they make.
    pub groups: Vec<(Rank, u32)>,
}

/// A filling before it is sorted: its group, seam and two key words.
pub(super) type Unsorted = [u32; 4];

impl Quadrant {
    /// Lists `region`, unless it has more than `limit` fillings.
    pub fn list<S: Simd>(
        simd: S,
        region: &Region,
        (kernel, unsorted): (&mut Kernel, &mut Vec<Unsorted>),
        limit: usize,
        stop: &Stop,
    ) -> Result<Quadrant, Abandoned> {
        let Region { frame, half, columns, is_left, seam, key } = *region;
        let row = |column| Row { number: column as u32, allowed: frame.open_cells(half, column) };
        let rows: Vec<_> = ones(columns.into()).map(row).collect();
        let (top, last) = (frame.top_row(half) as i32, rows.last().map_or(0, |row| row.number as i32));
        let origins = [top - last + frame.n as i32 - 1, top + last - LISTING_MARGIN as i32];
        let cells = frame.unfilled_cells(half);
        let free_to_group = if is_left { cells } else { 0 };
        // A bit of each side's own, so that a seam of all ones fits nothing.
        let sentinel = 1 << (30 + u32::from(is_left));

        unsorted.clear();
        let mut words = [Vec::new(), Vec::new(), Vec::new()];
        kernel.list(simd, &rows, cells, stop, |[free, rising, falling]| {
            if unsorted.len() + free.len() > limit {
                return Err(Abandoned::TooLong(half));
            }
            words.iter_mut().for_each(|words| words.resize(free.len(), 0));
            let [seams, lows, highs] = &mut words;
            simd.enable(
                #[inline(always)]
                || {
                    seam.pack([rising, falling], origins, 0, seams);
                    key.pack([rising, falling], origins, 0, lows);
                    key.pack([rising, falling], origins, 1, highs);
                },
            );
            let fields = free.iter().zip(&*seams).zip(&*lows).zip(&*highs);
            unsorted.extend(
                fields
                    .map(|(((free, seam), &low), &high)| [free ^ free_to_group, seam | sentinel, low, high]),
            );
            Ok(())
        })?;

        let mut quadrant = Quadrant::sorted(unsorted, cells, key.bits > 32);
        if is_left {
            let groups = (0..=cells).filter(|&group| !quadrant.group(group).is_empty());
            quadrant.groups = groups.map(|group| (frame.arm_rank(half, group), group)).collect();
            quadrant.groups.sort_unstable();
        }
        Ok(quadrant)
    }

    /// A counting sort by group; no group is named above `cells`.
    fn sorted(fillings: &[Unsorted], cells: u32, long_keys: bool) -> Quadrant {
        let mut starts = vec![0u32; cells as usize + 2];
        for &[group, ..] in fillings {
            starts[group as usize] += 1;
        }
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let room = fillings.len() + MAX_LANES;
        let (mut seams, mut lows) = (vec![0; room], vec![0; room]);
        let mut highs = vec![0; if long_keys { room } else { 0 }];
        for &[group, seam, low, high] in fillings {
            let start = &mut starts[group as usize];
            *start -= 1;
            let at = *start as usize;
            (seams[at], lows[at]) = (seam, low);
            if long_keys {
                highs[at] = high;
            }
        }
        Quadrant { seams, keys: [lows, highs], starts, groups: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.seams.len() - MAX_LANES
    }

    /// The positions of the fillings that leave `cells` to the left quadrant.
    #[inline(always)]
    pub fn group(&self, cells: u32) -> Range<usize> {
        self.starts[cells as usize] as usize..self.starts[cells as usize + 1] as usize
    }
}
