//! Blocks of eight whole entries, for any back end.

use super::{Blocks, COLUMNS, Source};
use crate::simd::{MAX_LANES, Simd, Vector, WordLine, lanes_mut};

/// The vectors that a block fills, where each has only four lanes.
const MOST_VECTORS: usize = MAX_LANES / 4;

#[derive(Clone, Copy)]
pub(crate) struct Whole<S>(pub S);

impl<S: Simd> Blocks for Whole<S> {
    const LINES: usize = 1;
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
        let to: &mut [u32] = bytemuck::cast_slice_mut(to);
        let mut end = 0;
        // A block is stored while the next is tested, so that the CPU need not wait for its test.
        let mut tested = [(simd.splat(0), 0); MOST_VECTORS];
        let tested = &mut tested[..MAX_LANES / S::LANES];
        for Source { blocks, column } in sources {
            let queen = simd.splat_entry(queens[column % COLUMNS]);
            for WordLine(entries) in &from[blocks] {
                end += store(tested, lanes_mut(to, end));
                for (index, tested) in tested.iter_mut().enumerate() {
                    let entries = simd.load(entries, index * S::LANES);
                    *tested = (entries.or(queen), entries.disjoint_entries(queen));
                }
            }
        }
        end += store(tested, lanes_mut(to, end));
        lanes_mut::<MAX_LANES>(to, end).fill(u32::MAX);
        end / 2
    }
}

/// Stores the entries that are in each vector's mask, and returns how many lanes they fill.
#[inline(always)]
fn store<V: Vector>(tested: &[(V, u32)], to: &mut [u32; MAX_LANES]) -> usize {
    let mut filled = 0;
    for &(entries, mask) in tested {
        let (kept, lanes) = entries.pack_entries(mask);
        kept.store(to, filled);
        filled += lanes;
    }
    filled
}
