//! Eight lanes on AVX2.

use super::blocks::Whole;
use super::{Simd, Vector, intrinsics, lanes, lanes_mut, pack_table};
use bytemuck::cast;
use std::arch::x86_64::*;

macro_rules! has_features {
    ($($name:tt),+) => { ($(is_x86_feature_detected!($name))&&+) };
}
pub(super) use has_features;

/// Proof of AVX2, and of the scalar bit instructions that came with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

#[derive(Clone, Copy)]
pub(crate) struct Ymm(__m256i);

static PACK: [[u8; 8]; 256] = pack_table::<8, 256, 8>();

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        has_features!("avx2", "bmi1", "bmi2", "popcnt").then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn enable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Simd for Avx2 {
    type Vector = Ymm;
    type Blocks = Whole<Avx2>;
    type Sideways = Avx2;
    const LANES: usize = 8;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves the features.
        unsafe { enable(body) }
    }

    intrinsics! {
        fn blocks(self) -> Whole<Avx2> {
            Whole(self)
        }

        fn sideways(self) -> Avx2 {
            self
        }

        fn load(self, from: &[u32], at: usize) -> Ymm {
            Ymm(cast(*lanes::<8>(from, at)))
        }

        fn splat(self, value: u32) -> Ymm {
            Ymm(_mm256_set1_epi32(value as i32))
        }

        fn splat_entry(self, value: u64) -> Ymm {
            Ymm(_mm256_set1_epi64x(value as i64))
        }
    }
}

impl Vector for Ymm {
    intrinsics! {
        and = _mm256_and_si256;
        or = _mm256_or_si256;
        xor = _mm256_xor_si256;
        add = _mm256_add_epi32;
        min = _mm256_min_epu32;
        shl = _mm256_sllv_epi32;
        shr = _mm256_srlv_epi32;
        look_up = _mm256_shuffle_epi8;
        add_bytes = _mm256_adds_epu8;
    }

    intrinsics! {
        fn store(self, to: &mut [u32], at: usize) {
            *lanes_mut::<8>(to, at) = cast(self.0);
        }

        fn nonzero_lanes(self) -> u32 {
            self.zero_lanes() ^ 0xff
        }

        fn pack(self, mask: u32) -> Self {
            let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(cast(PACK[mask as usize & 0xff])));
            Self(_mm256_permutevar8x32_epi32(self.0, order))
        }

        fn without(self, other: Self) -> Self {
            Self(_mm256_andnot_si256(other.0, self.0))
        }

        fn zero_lanes(self) -> u32 {
            let zero = _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32
        }

        fn is_zero(self) -> bool {
            _mm256_testz_si256(self.0, self.0) != 0
        }

        fn pack_disjoint(self, other: Self) -> (Self, usize) {
            let are_disjoint = _mm256_cmpeq_epi64(self.and(other).0, _mm256_setzero_si256());
            let mask = _mm256_movemask_ps(_mm256_castsi256_ps(are_disjoint)) as u32;
            (self.pack(mask), mask.count_ones() as usize)
        }

        fn unzip(self, other: Self) -> [Self; 2] {
            let a = _mm256_castsi256_ps(self.0);
            let b = _mm256_castsi256_ps(other.0);
            let even = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(a, b));
            let odd = _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(a, b));
            // Those shuffles stay within 128-bit halves.
            let even = _mm256_permute4x64_epi64::<0b11_01_10_00>(even);
            [Self(even), Self(_mm256_permute4x64_epi64::<0b11_01_10_00>(odd))]
        }

        fn zip_bytes(self, other: Self) -> [Self; 2] {
            [Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0))]
        }

        fn ones_per_nibble(self) -> [Self; 2] {
            let ones = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
            let ones = Self(_mm256_broadcastsi128_si256(ones));
            let nibble = Self(_mm256_set1_epi8(15));
            [ones.look_up(self.and(nibble)), ones.look_up(Self(_mm256_srli_epi32::<4>(self.0)).and(nibble))]
        }
    }
}
