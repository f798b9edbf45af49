//! Groups of 32 entries, and 32 bits for each lane. It needs all the extensions.

use super::{Counts, Planes, Sideways, Totals};
use crate::simd::{array_of, avx512::Avx512, intrinsics};
use bytemuck::cast;
use std::arch::x86_64::*;

/// Byte `i` of the result has bit `i` of each of eight entries.
#[inline(always)]
fn turn_eight(_: Avx512<true>, entries: [u64; 8]) -> __m512i {
    let across: [u8; 64] = array_of(|byte| (byte % 8 * 8 + byte / 8) as u8);
    // SAFETY: the first argument proves the features.
    unsafe {
        let bytes = _mm512_permutexvar_epi8(cast(across), cast(entries));
        // Each word is the matrix by which the eight unit vectors are multiplied.
        _mm512_gf2p8affine_epi64_epi8::<0xff>(
            _mm512_set1_epi64(0x8040_2010_0804_0201_u64 as i64),
            bytes,
        )
    }
}

impl Sideways for Avx512<true> {
    type Lanes = __m512i;
    const GROUP: usize = 32;
    const ROOM: usize = usize::MAX;

    /// The interleaving in `turn` stays within each quarter of a vector.
    fn bit_of(plane: usize) -> usize {
        plane % 16 / 4 * 16 + plane / 16 * 4 + plane % 4
    }

    intrinsics! {
        fn picker(self, sources: [Option<u8>; 16]) -> __m512i {
            cast(sources.map(|source| u32::from(source.unwrap_or(16))))
        }

        fn no_sums(self) -> __m512i {
            _mm512_setzero_si512()
        }

        fn turn(self, entries: &[u64], planes: &mut Planes) {
            let [a, b, c, d] = cast::<[u64; 32], _>(*entries.first_chunk().expect("it is a whole group"));
            let a = turn_eight(self, a);
            let b = turn_eight(self, b);
            let c = turn_eight(self, c);
            let d = turn_eight(self, d);
            let low = [_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d)];
            let high = [_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d)];
            *planes = cast([
                _mm512_unpacklo_epi16(low[0], low[1]),
                _mm512_unpackhi_epi16(low[0], low[1]),
                _mm512_unpacklo_epi16(high[0], high[1]),
                _mm512_unpackhi_epi16(high[0], high[1]),
            ]);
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
