//! Groups of 32 entries, and 32 bits for each lane. It needs all the extensions.

use super::{Counts, Planes, Sideways, Totals};
use crate::simd::{WordLine, array_of, avx512::Avx512, intrinsics};
use bytemuck::cast;
use std::arch::x86_64::*;

impl Sideways for Avx512<true> {
    type Lanes = __m512i;
    const GROUP: usize = 32;
    const ROOM: usize = usize::MAX;
    const REGISTERS: usize = 30;

    fn bit_of(plane: usize) -> usize {
        plane
    }

    intrinsics! {
        fn picker(self, sources: [Option<u8>; 16]) -> __m512i {
            cast(sources.map(|source| u32::from(source.unwrap_or(16))))
        }

        fn no_sums(self) -> __m512i {
            _mm512_setzero_si512()
        }

        fn turn(self, list: &[WordLine], index: usize, planes: &mut Planes) {
            let block = &list.as_chunks::<8>().0[index / 2];
            // Each eight bytes are the matrix by which the eight unit vectors are multiplied, so
            // that byte `i` has bit `i` of them all.
            let units = _mm512_set1_epi64(0x8040_2010_0804_0201_u64 as i64);
            let turned = |byte: usize| _mm512_gf2p8affine_epi64_epi8::<0xff>(units, cast(block[byte]));
            // A plane has one such byte from each of the four eights of the group.
            let picks = array_of::<u8, 64>(|at| (at / 32 * 64 + (index % 2 * 4 + at % 4) * 8 + at / 4 % 8) as u8);
            for (line, planes) in planes.iter_mut().enumerate() {
                *planes = cast(_mm512_permutex2var_epi8(turned(2 * line), cast(picks), turned(2 * line + 1)));
            }
        }

        fn in_neither(self, planes: &Planes, first: usize, second: usize) -> __m512i {
            let planes: &[u32] = bytemuck::cast_slice(planes);
            let from = |at: usize| cast::<[u32; 16], _>(*planes[at.min(48)..].first_chunk().expect("of 64"));
            _mm512_and_si512(from(first), from(second))
        }

        fn pick(self, lanes: __m512i, picker: __m512i) -> __m512i {
            _mm512_permutex2var_epi32(lanes, picker, _mm512_setzero_si512())
        }

        fn add_common(self, sums: __m512i, a: __m512i, b: __m512i) -> __m512i {
            _mm512_add_epi32(sums, _mm512_popcnt_epi32(_mm512_and_si512(a, b)))
        }

        fn add_products(self, totals: Totals, counts: Counts, factors: Totals) -> Totals {
            let products = _mm512_mullo_epi32(_mm512_cvtepu16_epi32(cast(counts)), cast(factors));
            cast(_mm512_add_epi32(cast(totals), products))
        }

        fn add_to(self, counts: &mut Counts, sums: __m512i, kept: &Counts) {
            let sums = _mm256_and_si256(_mm512_cvtusepi32_epi16(sums), cast(*kept));
            *counts = cast(_mm256_adds_epu16(cast(*counts), sums));
        }
    }
}
