//! Groups of eight entries. A lane is a byte in each half of a vector, with four entries in each,
//! as one shuffle counts the bits of a nibble.

use super::{Counts, Planes, Sideways, Totals, sixteen_planes};
use crate::simd::{WordLine, avx2::Avx2, intrinsics};
use bytemuck::cast;
use std::arch::x86_64::*;

/// In each byte, swaps the upper `WIDTH` bits of every `2 * WIDTH` in `a` with the lower ones in
/// `b`.
#[inline(always)]
fn swap<const WIDTH: i32>(_: Avx2, a: __m256i, b: __m256i) -> [__m256i; 2] {
    // SAFETY: the first argument proves the features.
    unsafe {
        let low = _mm256_set1_epi8((255 / ((1 << WIDTH) + 1)) as i8);
        let swapped = _mm256_and_si256(_mm256_xor_si256(_mm256_srli_epi64::<WIDTH>(a), b), low);
        [
            _mm256_xor_si256(a, _mm256_slli_epi64::<WIDTH>(swapped)),
            _mm256_xor_si256(b, swapped),
        ]
    }
}

impl Sideways for Avx2 {
    type Lanes = __m256i;
    const GROUP: usize = 8;
    const ROOM: usize = 255 / 8;

    intrinsics! {
        fn picker(self, sources: [Option<u8>; 16]) -> __m256i {
            cast([sources.map(|source| source.unwrap_or(0x80)); 2])
        }

        fn no_sums(self) -> __m256i {
            _mm256_setzero_si256()
        }

        fn turn(self, list: &[WordLine], index: usize, planes: &mut Planes) {
            let [a, b] = cast(list[index]);
            let [a, b] = swap::<2>(self, a, b);
            let low = _mm256_permute2x128_si256::<0x20>(a, b);
            let [a, b] = swap::<1>(self, low, _mm256_permute2x128_si256::<0x31>(a, b));
            planes[0].0 = cast(swap::<4>(self, _mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)));
        }

        fn in_neither(self, planes: &Planes, first: usize, second: usize) -> __m256i {
            let first = _mm256_broadcastsi128_si256(cast(*sixteen_planes(planes, first)));
            let second = _mm256_broadcastsi128_si256(cast(*sixteen_planes(planes, second)));
            let nibbles = _mm256_srlv_epi64(_mm256_or_si256(first, second), _mm256_setr_epi64x(0, 0, 4, 4));
            _mm256_andnot_si256(nibbles, _mm256_set1_epi8(15))
        }

        fn pick(self, lanes: __m256i, picker: __m256i) -> __m256i {
            _mm256_shuffle_epi8(lanes, picker)
        }

        fn add_common(self, sums: __m256i, a: __m256i, b: __m256i) -> __m256i {
            let ones = cast([[0u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2]);
            _mm256_add_epi8(sums, _mm256_shuffle_epi8(ones, _mm256_and_si256(a, b)))
        }

        fn add_products(self, totals: Totals, counts: Counts, factors: Totals) -> Totals {
            let totals: [__m256i; 2] = cast(totals);
            let counts: [__m128i; 2] = cast(counts);
            let factors: [__m256i; 2] = cast(factors);
            let low = _mm256_mullo_epi32(_mm256_cvtepu16_epi32(counts[0]), factors[0]);
            let high = _mm256_mullo_epi32(_mm256_cvtepu16_epi32(counts[1]), factors[1]);
            cast([_mm256_add_epi32(totals[0], low), _mm256_add_epi32(totals[1], high)])
        }

        fn add_to(self, counts: &mut Counts, sums: __m256i, kept: &Counts) {
            let [low, high] = cast(sums);
            let sums = _mm256_cvtepu8_epi16(_mm_add_epi8(low, high));
            *counts = cast(_mm256_adds_epu16(
                cast(*counts),
                _mm256_and_si256(sums, cast(*kept)),
            ));
        }
    }
}
