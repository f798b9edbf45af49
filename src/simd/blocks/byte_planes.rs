//! Blocks of 64 entries, in which vector `p` has byte `p` of each. Two vectors then test a queen
//! against all 64, and one permutation moves each byte of those that fit.

use super::{Blocks, COLUMNS, Source};
use crate::simd::{WordLine, array_of, avx512::Avx512, intrinsics};
use bytemuck::cast;
use std::arch::x86_64::*;

const PLANES: usize = size_of::<u64>();
const ENTRIES: usize = size_of::<WordLine>();

type Block = [WordLine; PLANES];

/// The numbers of the lanes, twice over, so that any rotation of them is one load. A permutation
/// ignores the top bit, which marks the second round.
const RING: [u8; 2 * ENTRIES] = {
    let mut ring = [0; 2 * ENTRIES];
    let mut at = 0;
    while at < ring.len() {
        ring[at] = (at % ENTRIES + at / ENTRIES * 0x80) as u8;
        at += 1;
    }
    ring
};

/// The column of a lane that holds no entry. Its queen has every bit.
const PADDING: usize = COLUMNS;

/// The queen of one column. A value is repeated in each byte of a `u32`, as a load can repeat that
/// across a vector for free.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Queen {
    /// The byte planes that hold its two bits.
    planes: [u16; 2],
    masks: [u32; 2],
    column: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Queens {
    by_column: [Queen; COLUMNS],
    /// A block whose entries are the queens, by column.
    entries: Block,
}

/// The block that is being filled. It stays in registers, and only the back end makes one.
struct Filling {
    planes: [__m512i; PLANES],
    /// Of each entry's new queen, which is added only when the block is stored.
    columns: __m512i,
}

impl Filling {
    intrinsics! {
        fn with_queens(&self, queens: &Queens) -> Block {
            let mut block = Block::default();
            for (plane, bytes) in block.iter_mut().enumerate() {
                let added = _mm512_permutexvar_epi8(self.columns, cast(queens.entries[plane]));
                *bytes = cast(_mm512_or_si512(self.planes[plane], added));
            }
            block
        }
    }
}

impl Blocks for Avx512<true> {
    const LINES: usize = PLANES;
    type Queens = Queens;

    #[inline(always)]
    fn place_of(entry: usize, byte: usize) -> usize {
        entry / ENTRIES * size_of::<Block>() + byte * ENTRIES + entry % ENTRIES
    }

    fn queens(entries: [u64; COLUMNS]) -> Queens {
        let queen = |column: usize| {
            let bits = [entries[column].trailing_zeros(), entries[column].ilog2()];
            Queen {
                planes: bits.map(|bit| (bit / 8) as u16),
                masks: bits.map(|bit| 0x0101_0101 << (bit % 8)),
                column: 0x0101_0101 * column as u32,
            }
        };
        let mut block = Block::default();
        Self::write(&entries, &mut block);
        Queens {
            by_column: array_of(queen),
            entries: block,
        }
    }

    intrinsics! {
        fn extend(
            self,
            from: &[WordLine],
            sources: impl Iterator<Item = Source>,
            queens: &Queens,
            to: &mut [WordLine]
        ) -> usize {
            let from: &[Block] = from.as_chunks().0;
            let to: &mut [Block] = to.as_chunks_mut().0;
            let lanes_from = |first: usize| *RING[first..].first_chunk::<ENTRIES>().expect("it has two rounds");
            let lanes = cast(lanes_from(0));
            let zero = _mm512_setzero_si512();
            let mut filling = Filling { planes: [zero; PLANES], columns: zero };
            let mut filled = 0;
            let mut stored = 0;
            for Source { blocks, column } in sources {
                let queen = queens.by_column[column % COLUMNS];
                let column = _mm512_set1_epi32(queen.column as i32);
                for block in &from[blocks] {
                    let mut fitting = u64::MAX;
                    for bit in 0..2 {
                        let bytes = cast(block[usize::from(queen.planes[bit]) % PLANES]);
                        fitting = _mm512_mask_testn_epi8_mask(fitting, bytes, _mm512_set1_epi32(queen.masks[bit] as i32));
                    }
                    // The lanes of the entries that fit, rotated so that the first lands on the
                    // first free lane. Those that wrap around begin the next block.
                    let rotation = cast(lanes_from(ENTRIES - filled % ENTRIES));
                    let order = _mm512_permutexvar_epi8(rotation, _mm512_mask_compress_epi8(lanes, fitting, lanes));
                    let free = _mm512_movepi8_mask(rotation);
                    for (plane, held) in filling.planes.iter_mut().enumerate() {
                        *held = _mm512_mask_permutexvar_epi8(*held, free, order, cast(block[plane]));
                    }
                    filling.columns = _mm512_mask_mov_epi8(filling.columns, free, column);

                    filled += fitting.count_ones() as usize;
                    if filled >= ENTRIES {
                        to[stored] = filling.with_queens(queens);
                        for (plane, held) in filling.planes.iter_mut().enumerate() {
                            *held = _mm512_permutexvar_epi8(order, cast(block[plane]));
                        }
                        filling.columns = column;
                        filled -= ENTRIES;
                        stored += 1;
                    }
                }
            }
            filling.columns = _mm512_mask_mov_epi8(filling.columns, u64::MAX << filled, _mm512_set1_epi8(PADDING as i8));
            to[stored] = filling.with_queens(queens);
            stored * ENTRIES + filled
        }
    }
}
