//! Four lanes on 64-bit Arm.
//!
//! Every `unsafe` block relies on the CPU feature that [`Neon::detect`] found.

use super::sideways::Bytes;
use super::{Simd, Vector, lanes, lanes_mut, lanewise, pack_table};
use std::arch::aarch64::*;

/// Proof of NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

#[derive(Clone, Copy)]
pub(crate) struct Quadword(uint32x4_t);

static PACK: [[u8; 16]; 16] = pack_table::<4, 16, 16>();

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

#[target_feature(enable = "neon")]
fn enable<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Simd for Neon {
    type Vector = Quadword;
    type Sideways = Bytes<Neon>;
    const LANES: usize = 4;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves the feature.
        unsafe { enable(body) }
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Quadword {
        // SAFETY: `self` proves the feature.
        Quadword(unsafe { vdupq_n_u32(value) })
    }

    #[inline(always)]
    fn splat_entry(self, value: u64) -> Quadword {
        // SAFETY: `self` proves the feature.
        Quadword(unsafe { vreinterpretq_u32_u64(vdupq_n_u64(value)) })
    }

    #[inline(always)]
    fn sideways(self) -> Bytes<Neon> {
        Bytes(self)
    }

    #[inline(always)]
    fn load(self, from: &[u32], at: usize) -> Quadword {
        // SAFETY: the array is one vector long.
        Quadword(unsafe { vld1q_u32(lanes::<4>(from, at).as_ptr()) })
    }
}

impl Vector for Quadword {
    lanewise! {
        and = vandq_u32;
        or = vorrq_u32;
        xor = veorq_u32;
        without = vbicq_u32;
        add = vaddq_u32;
        min = vminq_u32;
    }

    #[inline(always)]
    fn store(self, to: &mut [u32], at: usize) {
        // SAFETY: the array is one vector long.
        unsafe { vst1q_u32(lanes_mut::<4>(to, at).as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn shl(self, by: Self) -> Self {
        // SAFETY: `self` proves the feature.
        Self(unsafe { vshlq_u32(self.0, vreinterpretq_s32_u32(by.0)) })
    }

    #[inline(always)]
    fn shr(self, by: Self) -> Self {
        // SAFETY: `self` proves the feature.
        Self(unsafe { vshlq_u32(self.0, vnegq_s32(vreinterpretq_s32_u32(by.0))) })
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        self.nonzero_lanes() ^ 0xf
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        let weights = [1, 2, 4, 8];
        // SAFETY: `weights` is one vector long.
        unsafe { vaddvq_u32(vandq_u32(vtstq_u32(self.0, self.0), vld1q_u32(weights.as_ptr()))) }
    }

    #[inline(always)]
    fn pack(self, mask: u32) -> Self {
        let order = &PACK[mask as usize & 0xf];
        // SAFETY: `order` is the sixteen bytes that the load reads.
        Self(unsafe {
            vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(self.0), vld1q_u8(order.as_ptr())))
        })
    }

    #[inline(always)]
    fn join_disjoint(self, other: Self) -> (Self, usize) {
        // SAFETY: `self` proves the feature.
        let clashes = Self(unsafe {
            vreinterpretq_u32_u64(vtstq_u64(vreinterpretq_u64_u32(self.0), vreinterpretq_u64_u32(other.0)))
        });
        let kept = clashes.zero_lanes();
        (self.or(other).pack(kept), ((kept & 2) + (kept >> 2 & 2)) as usize)
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves the feature.
        unsafe { [Self(vuzp1q_u32(self.0, other.0)), Self(vuzp2q_u32(self.0, other.0))] }
    }

    #[inline(always)]
    fn look_up(self, indexes: Self) -> Self {
        // SAFETY: `self` proves the feature.
        Self(unsafe {
            vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(indexes.0)))
        })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: `self` proves the feature.
        unsafe {
            let (a, b) = (vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(other.0));
            [Self(vreinterpretq_u32_u8(vzip1q_u8(a, b))), Self(vreinterpretq_u32_u8(vzip2q_u8(a, b)))]
        }
    }

    #[inline(always)]
    fn ones_per_byte(self) -> Self {
        // SAFETY: `self` proves the feature.
        Self(unsafe { vreinterpretq_u32_u8(vcntq_u8(vreinterpretq_u8_u32(self.0))) })
    }

    #[inline(always)]
    fn ones_per_nibble(self) -> [Self; 2] {
        // SAFETY: `self` proves the feature.
        let nibble = Self(unsafe { vdupq_n_u32(0x0f0f_0f0f) });
        [self.and(nibble).ones_per_byte(), self.without(nibble).ones_per_byte()]
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: `self` proves the feature.
        Self(unsafe {
            vreinterpretq_u32_u8(vqaddq_u8(vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(other.0)))
        })
    }
}
