//! Lists the ways to fill one quadrant's columns, grouped by the rows that they use.
//!
//! The kernel spends six placements on each half that it lists whole, but under two on a quadrant,
//! and there are far fewer of those. It runs on its side here: its rows are our columns.

use super::Abandoned;
use super::arms::Rank;
use super::frame::{Frame, Half};
use super::keys::words_for;
use super::packing::Packing;
use crate::Board;
use crate::board::ones;
use crate::engine::context::Stop;
use crate::engine::kernel::{Finished, Kernel, LISTING_MARGIN, Row};
use crate::simd::{Beside, MAX_LANES, Simd};
use std::ops::Range;

/// The bits of a word that a seam may take; the other two are sentinels.
pub(super) const SEAM_BITS: u32 = 30;
// Two quadrants of height h share h - 1 diagonals each way, which fills them exactly at n = 32.
const _: () = assert!(2 * (Board::MAX_EMPTY_N / 2 - 1) <= SEAM_BITS as usize);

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

/// Fillings before they are sorted, one array per field. The arrays only ever grow.
#[derive(Default)]
pub(super) struct Unsorted {
    groups: Vec<u32>,
    seams: Vec<u32>,
    keys: [Vec<u32>; 2],
    len: usize,
}

impl Quadrant {
    /// Lists `region`, unless it has more than `limit` fillings.
    pub fn list<S: Simd>(
        simd: S,
        region: &Region,
        (kernel, unsorted): (&mut Kernel, &mut Unsorted),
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
        let sentinel = 1 << (SEAM_BITS + u32::from(is_left));
        assert!(seam.bits <= SEAM_BITS, "the seam would run into the sentinels");
        let words = words_for(key.bits);

        unsorted.len = 0;
        kernel.list::<_, 0, _>(
            simd,
            &rows,
            &[cells],
            stop,
            |Finished { free, rising, falling, .. }| {
                let added = unsorted.len..unsorted.len + free.len();
                if added.end > limit {
                    return Err(Abandoned::TooLong(half));
                }
                unsorted.len = added.end;
                let Unsorted { groups, seams, keys: [lows, highs], .. } = unsorted;
                let [groups, seams, lows, highs] = [groups, seams, lows, highs].map(|field| {
                    field.resize(field.len().max(added.end), 0);
                    &mut field[added.clone()]
                });
                simd.enable(
                    #[inline(always)]
                    || {
                        groups
                            .iter_mut()
                            .beside(free)
                            .for_each(|(group, free)| *group = free ^ free_to_group);
                        seam.pack([rising, falling], origins, 0, seams);
                        seams.iter_mut().for_each(|seam| *seam |= sentinel);
                        key.pack([rising, falling], origins, 0, lows);
                        if words == 2 {
                            key.pack([rising, falling], origins, 1, highs);
                        }
                    },
                );
                Ok(())
            },
        )?;

        let mut quadrant = Quadrant::sorted(unsorted, cells, words);
        if is_left {
            let groups = (0..=cells).filter(|&group| !quadrant.group(group).is_empty());
            quadrant.groups = groups.map(|group| (frame.arm_rank(half, group), group)).collect();
            quadrant.groups.sort_unstable();
        }
        Ok(quadrant)
    }

    /// A counting sort by group; no group is named above `cells`.
    fn sorted(fillings: &mut Unsorted, cells: u32, key_words: usize) -> Quadrant {
        let (groups, mut starts) = (&mut fillings.groups[..fillings.len], vec![0u32; cells as usize + 2]);
        for &group in &*groups {
            starts[group as usize] += 1;
        }
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        for group in &mut *groups {
            starts[*group as usize] -= 1;
            *group = starts[*group as usize];
        }
        // A field at a time, so that fewer cache lines are being filled at once.
        let places = &*groups;
        let in_order = |field: &[u32]| {
            let mut sorted = vec![0; places.len() + MAX_LANES];
            places.iter().zip(field).for_each(|(&place, &value)| sorted[place as usize] = value);
            sorted
        };
        let [lows, highs] = &fillings.keys;
        let keys = [in_order(lows), if key_words == 2 { in_order(highs) } else { Vec::new() }];
        Quadrant { seams: in_order(&fillings.seams), keys, starts, groups: Vec::new() }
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
