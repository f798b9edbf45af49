//! Blocks of sixteen whole entries, for any back end.

use super::{Blocks, COLUMNS, Source};
use crate::simd::{MAX_LANES, Simd, Vector, WordLine, lanes_mut};

/// With one line to a block, the loop's own instructions show. With four, the padding does.
const LINES: usize = 2;
const LANES_IN_A_BLOCK: usize = LINES * MAX_LANES;

#[derive(Clone, Copy)]
pub(crate) struct Whole<S>(pub S);

impl<S: Simd> Blocks for Whole<S> {
    const LINES: usize = LINES;
    type Queens = [u64; COLUMNS];

    #[inline(always)]
    fn place_of(entry: usize, byte: usize) -> usize {
        8 * entry + usize::from(0x0706_0504_0302_0100_u64.to_ne_bytes()[byte])
    }

    fn queens(entries: [u64; COLUMNS]) -> Self::Queens {
        entries
    }

    #[inline(always)]
    fn extend(
        self,
        from: &[WordLine],
        sources: impl Iterator<Item = Source>,
        queens: &Self::Queens,
        to: &mut [WordLine],
    ) -> usize {
        let Whole(simd) = self;
        let from: &[[u32; LANES_IN_A_BLOCK]] = bytemuck::cast_slice(from).as_chunks().0;
        let to: &mut [u32] = bytemuck::cast_slice_mut(to);
        let mut end = 0;
        for Source { blocks, column } in sources {
            let queen = simd.splat_entry(queens[column % COLUMNS]);
            for block in &from[blocks] {
                let room = lanes_mut::<LANES_IN_A_BLOCK>(to, end);
                let mut filled = 0;
                for index in 0..LANES_IN_A_BLOCK / S::LANES {
                    let entries = simd.load(block, index * S::LANES);
                    let (kept, lanes) = entries.pack_disjoint(queen);
                    kept.or(queen).store(room, filled);
                    filled += lanes;
                }
                end += filled;
            }
        }
        lanes_mut::<LANES_IN_A_BLOCK>(to, end).fill(u32::MAX);
        end / 2
    }
}
