//! Eight lanes on AVX2.
//!
//! Every `unsafe` block relies on the CPU features that [`Avx2::detect`] found.

use super::{Simd, Vector, lanes, lanes_mut, lanewise, pack_table};
use std::arch::x86_64::*;

/// Proof of AVX2, and of the scalar bit instructions that came with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

#[derive(Clone, Copy)]
pub(crate) struct Ymm(__m256i);

static PACK: [[u8; 8]; 256] = pack_table::<8, 256, 8>();
/// For each mask over four entries of 64 bits. Unlike `PACK`, it needs no widening.
static PACK_ENTRIES: [[u32; 8]; 16] = {
    let (narrow, mut wide, mut at) = (pack_table::<4, 16, 8>(), [[0; 8]; 16], 0);
    while at < 16 * 8 {
        wide[at / 8][at % 8] = narrow[at / 8][at % 8] as u32;
        at += 1;
    }
    wide
};

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn enable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Simd for Avx2 {
    type Vector = Ymm;
    type Sideways = Avx2;
    const LANES: usize = 8;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves the features.
        unsafe { enable(body) }
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Ymm {
        // SAFETY: `self` proves the features.
        Ymm(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn splat_entry(self, value: u64) -> Ymm {
        // SAFETY: `self` proves the features.
        Ymm(unsafe { _mm256_set1_epi64x(value as i64) })
    }

    #[inline(always)]
    fn sideways(self) -> Avx2 {
        self
    }

    #[inline(always)]
    fn load(self, from: &[u32], at: usize) -> Ymm {
        // SAFETY: the array is one vector long.
        Ymm(unsafe { _mm256_loadu_si256(lanes::<8>(from, at).as_ptr().cast()) })
    }
}

impl Vector for Ymm {
    lanewise! {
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

    #[inline(always)]
    fn store(self, to: &mut [u32], at: usize) {
        // SAFETY: the array is one vector long.
        unsafe { _mm256_storeu_si256(lanes_mut::<8>(to, at).as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        // SAFETY: `self` proves the features.
        unsafe {
            let zero = _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32
        }
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        self.zero_lanes() ^ 0xff
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: `self` proves the features.
        unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn pack(self, mask: u32) -> Self {
        let order = &PACK[mask as usize & 0xff];
        // SAFETY: `order` is the eight bytes that the load reads.
        Self(unsafe {
            let order = _mm256_cvtepu8_epi32(_mm_loadl_epi64(order.as_ptr().cast()));
            _mm256_permutevar8x32_epi32(self.0, order)
        })
    }

    #[inline(always)]
    fn join_disjoint(self, other: Self) -> (Self, usize) {
        // SAFETY: `self` proves the features.
        unsafe {
            let are_disjoint = _mm256_cmpeq_epi64(self.and(other).0, _mm256_setzero_si256());
            let kept = _mm256_movemask_pd(_mm256_castsi256_pd(are_disjoint)) as usize;
            let order = bytemuck::cast(PACK_ENTRIES[kept & 15]);
            (Self(_mm256_permutevar8x32_epi32(self.or(other).0, order)), 2 * kept.count_ones() as usize)
        }
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves the features.
        unsafe {
            let (a, b) = (_mm256_castsi256_ps(self.0), _mm256_castsi256_ps(other.0));
            let even = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(a, b));
            let odd = _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(a, b));
            // Those shuffles stay within 128-bit halves.
            const IN_ORDER: i32 = 0b11_01_10_00;
            [
                Self(_mm256_permute4x64_epi64::<IN_ORDER>(even)),
                Self(_mm256_permute4x64_epi64::<IN_ORDER>(odd)),
            ]
        }
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves the features.
        unsafe { [Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0))] }
    }

    #[inline(always)]
    fn ones_per_byte(self) -> Self {
        let [low, high] = self.ones_per_nibble();
        low.add(high)
    }

    #[inline(always)]
    fn ones_per_nibble(self) -> [Self; 2] {
        // SAFETY: `self` proves the features.
        unsafe {
            let ones = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
            let (ones, nibble) = (Self(_mm256_broadcastsi128_si256(ones)), Self(_mm256_set1_epi8(15)));
            [ones.look_up(self.and(nibble)), ones.look_up(Self(_mm256_srli_epi32::<4>(self.0)).and(nibble))]
        }
    }
}
