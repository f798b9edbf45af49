//! Blocks of 64 entries, in which vector `p` has byte `p` of each. Two vectors then test a queen
//! against all 64, and one permutation moves each byte of those that fit.

use super::{Blocks, COLUMNS, Source};
use crate::simd::{WordLine, array_of, avx512::Avx512, intrinsics};
use bytemuck::cast;
use std::arch::x86_64::*;

const PLANES: usize = size_of::<u64>();
const ENTRIES: usize = size_of::<WordLine>();

type Block = [WordLine; PLANES];

/// The numbers of the lanes, twice over, so that any rotation of them is one load.
const RING: [u8; 2 * ENTRIES] = {
    let mut ring = [0; 2 * ENTRIES];
    let mut at = 0;
    while at < ring.len() {
        ring[at] = (at % ENTRIES) as u8;
        at += 1;
    }
    ring
};

/// One bit of every entry.
#[derive(Clone, Copy)]
struct Bit {
    plane: u32,
    /// It is the same in each byte, and is this wide because a load can repeat 32 bits for free.
    mask: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Queens {
    /// By column.
    bits: [[Bit; 2]; COLUMNS],
    /// By plane, and then by column.
    bytes: [[u8; COLUMNS]; PLANES],
}

/// The block that is being filled. It stays in registers, and only the back end makes one.
struct Filling {
    planes: [__m512i; PLANES],
    /// Of each entry's new queen, which is added only when the block is stored.
    columns: __m512i,
}

impl Filling {
    intrinsics! {
        fn with_queens(&self, queens: &Queens, padding: __m512i) -> Block {
            let mut block = Block::default();
            for (plane, bytes) in block.iter_mut().enumerate() {
                let by_column = _mm512_broadcast_i32x4(cast(queens.bytes[plane]));
                let added = _mm512_shuffle_epi8(by_column, self.columns);
                *bytes = cast(_mm512_or_si512(_mm512_or_si512(self.planes[plane], added), padding));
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
        let bit = |bit: u32| Bit {
            plane: bit / 8,
            mask: 0x0101_0101 << (bit % 8),
        };
        Queens {
            bits: entries.map(|entry| [entry.trailing_zeros(), entry.ilog2()].map(bit)),
            bytes: array_of(|plane| entries.map(|entry| entry.to_le_bytes()[plane])),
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
            let mut len = 0;
            for Source { blocks, column } in sources {
                let [first, second] = queens.bits[column % COLUMNS];
                let column = _mm512_set1_epi8(column as i8);
                for block in &from[blocks] {
                    let mut fitting = u64::MAX;
                    for Bit { plane, mask } in [first, second] {
                        let bytes = cast(block[plane as usize % PLANES]);
                        fitting = _mm512_mask_testn_epi8_mask(fitting, bytes, _mm512_set1_epi32(mask as i32));
                    }
                    // The lanes of the entries that fit, rotated so that the first lands on the
                    // first free lane. Those that wrap around begin the next block.
                    let filled = len % ENTRIES;
                    let order = _mm512_mask_compress_epi8(lanes, fitting, lanes);
                    let order = _mm512_permutexvar_epi8(cast(lanes_from(ENTRIES - filled)), order);
                    let free = u64::MAX << filled;
                    for (plane, held) in filling.planes.iter_mut().enumerate() {
                        *held = _mm512_mask_permutexvar_epi8(*held, free, order, cast(block[plane]));
                    }
                    filling.columns = _mm512_mask_mov_epi8(filling.columns, free, column);

                    let count = fitting.count_ones() as usize;
                    if filled + count >= ENTRIES {
                        to[len / ENTRIES] = filling.with_queens(queens, zero);
                        for (plane, held) in filling.planes.iter_mut().enumerate() {
                            *held = _mm512_permutexvar_epi8(order, cast(block[plane]));
                        }
                        filling.columns = column;
                    }
                    len += count;
                }
            }
            let padding = _mm512_movm_epi8(u64::MAX << (len % ENTRIES));
            to[len / ENTRIES] = filling.with_queens(queens, padding);
            len
        }
    }
}
