//! Sixteen lanes on AVX-512, with and without the extensions that came with Ice Lake and Zen 4.

use super::avx2::{Avx2, has_features};
use super::blocks::{Blocks, Whole};
use super::sideways::Sideways;
use super::{Simd, Vector, intrinsics, lanes, lanes_mut};
use std::arch::x86_64::*;

/// Proof of AVX-512 F, BW and VL; and if `EXTENDED`, of VBMI, VBMI2, VPOPCNTDQ, BITALG and GFNI,
/// which Skylake and Cascade Lake lack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512<const EXTENDED: bool>(Avx2);

#[derive(Clone, Copy)]
pub(crate) struct Zmm<const EXTENDED: bool>(__m512i);

impl<const EXTENDED: bool> Avx512<EXTENDED> {
    pub(super) fn detect() -> Option<Self> {
        let is_extended = has_features!(
            "avx512vbmi",
            "avx512vbmi2",
            "avx512vpopcntdq",
            "avx512bitalg",
            "gfni"
        );
        let present =
            has_features!("avx512f", "avx512bw", "avx512vl") && (!EXTENDED || is_extended);
        Avx2::detect().filter(|_| present).map(Self)
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl,bmi1,bmi2,popcnt")]
fn enable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

#[target_feature(
    enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,avx512vpopcntdq,avx512bitalg,gfni,bmi1,bmi2,popcnt"
)]
fn enable_extended<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Without the extensions, bytes cannot cross a vector, and there is no way to count bits in wide
/// lanes. So entries stay whole, and AVX2 counts them.
pub(crate) trait ForLists {
    type Blocks: Blocks;
    type Sideways: Sideways;
    fn for_blocks(self) -> Self::Blocks;
    fn for_sideways(self) -> Self::Sideways;
}

impl ForLists for Avx512<true> {
    type Blocks = Self;
    type Sideways = Self;
    fn for_blocks(self) -> Self {
        self
    }
    fn for_sideways(self) -> Self {
        self
    }
}

impl ForLists for Avx512<false> {
    type Blocks = Whole<Self>;
    type Sideways = Avx2;
    fn for_blocks(self) -> Whole<Self> {
        Whole(self)
    }
    fn for_sideways(self) -> Avx2 {
        self.0
    }
}

impl<const EXTENDED: bool> Simd for Avx512<EXTENDED>
where
    Self: ForLists,
{
    type Blocks = <Self as ForLists>::Blocks;
    type Sideways = <Self as ForLists>::Sideways;
    type Vector = Zmm<EXTENDED>;
    const LANES: usize = 16;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves the features.
        unsafe {
            if EXTENDED {
                enable_extended(body)
            } else {
                enable(body)
            }
        }
    }

    intrinsics! {
        fn blocks(self) -> <Self as Simd>::Blocks {
            self.for_blocks()
        }

        fn sideways(self) -> <Self as Simd>::Sideways {
            self.for_sideways()
        }

        fn load(self, from: &[u32], at: usize) -> Self::Vector {
            Zmm(bytemuck::cast(*lanes::<16>(from, at)))
        }

        fn splat(self, value: u32) -> Self::Vector {
            Zmm(_mm512_set1_epi32(value as i32))
        }

        fn splat_entry(self, value: u64) -> Self::Vector {
            Zmm(_mm512_set1_epi64(value as i64))
        }
    }
}

impl<const EXTENDED: bool> Vector for Zmm<EXTENDED> {
    intrinsics! {
        and = _mm512_and_si512;
        or = _mm512_or_si512;
        xor = _mm512_xor_si512;
        add = _mm512_add_epi32;
        min = _mm512_min_epu32;
        shl = _mm512_sllv_epi32;
        shr = _mm512_srlv_epi32;
        look_up = _mm512_shuffle_epi8;
        add_bytes = _mm512_adds_epu8;
    }

    intrinsics! {
        fn store(self, to: &mut [u32], at: usize) {
            *lanes_mut::<16>(to, at) = bytemuck::cast(self.0);
        }

        fn without(self, other: Self) -> Self {
            Self(_mm512_andnot_si512(other.0, self.0))
        }

        fn zero_lanes(self) -> u32 {
            _mm512_testn_epi32_mask(self.0, self.0).into()
        }

        fn nonzero_lanes(self) -> u32 {
            _mm512_test_epi32_mask(self.0, self.0).into()
        }

        fn pack(self, mask: u32) -> Self {
            // In a register, merging: the memory form is microcoded on Zen 4, and the zeroing form
            // has a false dependency on Zen 4 and 5.
            Self(_mm512_mask_compress_epi32(self.0, mask as u16, self.0))
        }

        fn pack_disjoint(self, other: Self) -> (Self, usize) {
            let mask = _mm512_testn_epi64_mask(self.0, other.0);
            let lanes = 2 * _mm512_mask2int(mask.into()).count_ones() as usize;
            (Self(_mm512_mask_compress_epi64(self.0, mask, self.0)), lanes)
        }

        fn unzip(self, other: Self) -> [Self; 2] {
            let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
            let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
            let a = self.0;
            let b = other.0;
            [Self(_mm512_permutex2var_epi32(a, even, b)), Self(_mm512_permutex2var_epi32(a, odd, b))]
        }

        fn zip_bytes(self, other: Self) -> [Self; 2] {
            [Self(_mm512_unpacklo_epi8(self.0, other.0)), Self(_mm512_unpackhi_epi8(self.0, other.0))]
        }

        fn ones_per_byte(self) -> Self {
            if EXTENDED {
                return Self(_mm512_popcnt_epi8(self.0));
            }
            let [low, high] = self.ones_per_nibble();
            low.add(high)
        }

        fn ones_per_nibble(self) -> [Self; 2] {
            let nibble = Self(_mm512_set1_epi8(15));
            if EXTENDED {
                return [self.and(nibble).ones_per_byte(), self.without(nibble).ones_per_byte()];
            }
            let ones = Self(_mm512_set4_epi32(0x0403_0302, 0x0302_0201, 0x0302_0201, 0x0201_0100));
            [ones.look_up(self.and(nibble)), ones.look_up(Self(_mm512_srli_epi32::<4>(self.0)).and(nibble))]
        }
    }
}
