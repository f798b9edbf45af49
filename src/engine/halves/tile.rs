//! Counts a tile of column sets within the memory limit: lists its quadrants once, then lists and
//! joins the halves of each set.

use super::Abandoned;
use super::frame::{Frame, Half};
use super::join::{Join, SCRATCH_PER_KEY};
use super::keys::KeyBuffer;
use super::listing::list_halves;
use super::packing::Packing;
use super::quadrant::{Quadrant, Region, Unsorted};
use super::tiling::Flank;
use crate::board::ones;
use crate::engine::kernel::Kernel;
use crate::engine::{Context, Stopped, Tally};
use crate::simd::{Simd, with_simd};
use std::cell::RefCell;
use thread_local::ThreadLocal;

const HALVES: [Half; 2] = [Half::Upper, Half::Lower];

/// A list of ties may be this many times shorter than the others.
const TIE_SHARE: usize = 4;
/// The memory that each key in the longest list can cost: two lists and their ties, a copy of one
/// with its ties, and the join's scratch, at eight bytes a key. Keys get three quarters of a
/// worker's memory.
const BYTES_PER_KEY: usize = 8 * (3 + SCRATCH_PER_KEY) + 8 * 3 / TIE_SHARE;
/// The memory that each filling in a tile can cost: twelve bytes once sorted, and sixteen in the
/// unsorted list, which grows by doubling and holds at most a quarter of them.
const BYTES_PER_FILLING: usize = 12 + 2 * 16 / 4;

/// The buffers of one worker. No borrow of it spans a call to rayon, which could start other work.
#[derive(Default)]
pub(super) struct Workspace {
    kernel: Kernel,
    unsorted: Unsorted,
    /// For each half, the keys whose arm ranks below the left arm, and those whose arm ties.
    below: [KeyBuffer; 2],
    tied: [KeyBuffer; 2],
    copy: KeyBuffer,
    join: Join,
}

pub(super) struct TileCounter<'a> {
    pub context: &'a Context,
    pub workspaces: &'a ThreadLocal<RefCell<Workspace>>,
}

/// For each left side and then each right side, its upper and lower quadrant.
struct Quadrants {
    listed: Vec<Quadrant>,
    key_bits: u32,
    placements: u64,
}

impl TileCounter<'_> {
    pub fn count(&self, frame: &Frame, lefts: &[Flank], rights: &[Flank]) -> Result<Tally, Stopped> {
        let all_sets = (0..lefts.len()).flat_map(|left| (0..rights.len()).map(move |right| (left, right)));
        let sets: Vec<_> = all_sets.filter(|&(l, r)| rights[r].rank <= lefts[l].rank).collect();
        let mut tally = Tally::default();
        if sets.is_empty() {
            return Ok(tally);
        }
        let outcomes = match self.list_quadrants(frame, lefts, rights) {
            Ok(Quadrants { listed, key_bits, placements }) => {
                tally.placements = placements;
                self.context.share(&sets, |&(left, right)| {
                    let of_half =
                        |half: usize| [left, lefts.len() + right].map(|side| &listed[2 * side + half]);
                    let set = ColumnSet { frame, left: lefts[left], right: rights[right], key_bits };
                    let workspace = &mut *self.workspaces.get_or_default().borrow_mut();
                    with_simd!(self.context.backend, |simd| {
                        set.count(simd, [0, 1].map(of_half), workspace, self.context)
                    })
                })
            }
            Err(Abandoned::TooLong(_)) if lefts.len() * rights.len() > 1 => {
                let lefts = lefts.chunks(lefts.len().div_ceil(2));
                let quarters =
                    lefts.flat_map(|l| rights.chunks(rights.len().div_ceil(2)).map(move |r| (l, r)));
                return quarters.map(|(lefts, rights)| self.count(frame, lefts, rights)).sum();
            }
            Err(abandoned) => vec![Err(abandoned); sets.len()],
        };
        for (&(left, right), outcome) in sets.iter().zip(outcomes) {
            tally += match outcome {
                Ok(tally) => tally,
                Err(Abandoned::Stopped) => return Err(Stopped),
                Err(Abandoned::TooLong(half)) => self.subdivide(frame, lefts[left], rights[right], half)?,
            };
        }
        Ok(tally)
    }

    /// Counts a set whose lists are too long, in one part for each queen in the next row of `half`.
    fn subdivide(&self, frame: &Frame, left: Flank, right: Flank, half: Half) -> Result<Tally, Stopped> {
        assert!(frame.unfilled_cells(half) != 0, "the least memory allowed holds a list of one");
        let columns = ones(frame.columns(half, left.columns | right.columns).into());
        let parts = columns.filter_map(|column| frame.narrowed(half, column));
        parts.map(|part| self.count(&part, &[left], &[right])).sum()
    }

    fn list_quadrants(
        &self,
        frame: &Frame,
        lefts: &[Flank],
        rights: &[Flank],
    ) -> Result<Quadrants, Abandoned> {
        let on_left = frame.left_columns();
        let columns = |half, side: &Flank, is_left| {
            frame.columns(half, side.columns) & if is_left { on_left } else { !on_left }
        };
        let sides = || lefts.iter().map(|side| (side, true)).chain(rights.iter().map(|side| (side, false)));
        let used =
            HALVES.map(|half| sides().fold(0, |used, (side, is_left)| used | columns(half, side, is_left)));
        let reach = |half, within: u32| frame.reach(half, used[half as usize] & within);
        let key = &Packing::shared_by(reach(Half::Upper, !0), reach(Half::Lower, !0));
        let seams = HALVES.map(|half| Packing::shared_by(reach(half, on_left), reach(half, !on_left)));
        let regions = sides().flat_map(|(side, is_left)| {
            HALVES.map(|half| Region {
                frame,
                half,
                columns: columns(half, side, is_left),
                is_left,
                seam: &seams[half as usize],
                key,
            })
        });
        let regions: Vec<_> = regions.collect();

        let limit = self.context.worker_memory / 4 / BYTES_PER_FILLING / regions.len();
        let listed = self.context.share(&regions, |region| {
            let Workspace { kernel, unsorted, .. } = &mut *self.workspaces.get_or_default().borrow_mut();
            let quadrant = with_simd!(self.context.backend, |simd| {
                Quadrant::list(simd, region, (kernel, unsorted), limit, &self.context.stop)
            })?;
            Ok((quadrant, kernel.placements))
        });
        let (listed, placements): (_, Vec<_>) = listed.into_iter().collect::<Result<_, Abandoned>>()?;
        Ok(Quadrants { listed, key_bits: key.bits, placements: placements.iter().sum() })
    }
}

/// One choice of the upper half's columns.
struct ColumnSet<'a> {
    frame: &'a Frame,
    left: Flank,
    right: Flank,
    key_bits: u32,
}

impl ColumnSet<'_> {
    /// `quadrants` holds the left and right quadrant of each half.
    fn count<S: Simd>(
        &self,
        simd: S,
        quadrants: [[&Quadrant; 2]; 2],
        workspace: &mut Workspace,
        context: &Context,
    ) -> Result<Tally, Abandoned> {
        let Workspace { below, tied, copy, join, .. } = workspace;
        let limit = context.worker_memory / 4 * 3 / BYTES_PER_KEY;
        let highest = if self.frame.ranked { self.left.rank } else { 1 };
        for (index, half) in HALVES.into_iter().enumerate() {
            context.stop.check()?;
            let groups = &quadrants[index][0].groups;
            let groups = &groups[..groups.partition_point(|&(rank, _)| rank <= highest)];
            let (lower, equal) = groups.split_at(groups.partition_point(|&(rank, _)| rank < highest));
            list_halves(simd, quadrants[index], lower, &mut below[index], limit)
                .and_then(|()| {
                    list_halves(simd, quadrants[index], equal, &mut tied[index], limit / TIE_SHARE)
                })
                .ok_or(Abandoned::TooLong(half))?;
        }

        let mut tally = Tally::default();
        let mut add = |a: &mut KeyBuffer, b: &mut KeyBuffer, weight: u128| {
            let pairs = join.count(simd, a.keys(self.key_bits), b.keys(self.key_bits), &context.stop)?;
            tally += Tally { solutions: weight * pairs.solutions, ..pairs };
            Ok::<(), Stopped>(())
        };
        // Transposing the board doubles the solutions with no tie; those with one it only permutes.
        let ([upper, lower], [upper_tied, lower_tied], images) = (below, tied, self.images());
        if upper_tied.len > 0 {
            copy.copy_from(&[lower, lower_tied], self.key_bits);
            add(upper_tied, copy, images)?;
        }
        if lower_tied.len > 0 {
            copy.copy_from(&[upper], self.key_bits);
            add(lower_tied, copy, images)?;
        }
        add(upper, lower, 2 * images)?;
        Ok(tally)
    }

    /// The column sets that this one stands for, under mirroring and flipping.
    fn images(&self) -> u128 {
        match self.frame.height() {
            0 => 1,
            _ if self.frame.ranked && self.left.rank == self.right.rank => 2,
            _ => 4,
        }
    }
}
