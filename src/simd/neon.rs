//! Four lanes on 64-bit Arm.

use super::blocks::Whole;
use super::sideways::Bytes;
use super::{Simd, Vector, intrinsics, lanes, lanes_mut, pack_table};
use bytemuck::cast;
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

impl Simd for Neon {
    type Vector = Quadword;
    type Blocks = Whole<Neon>;
    type Sideways = Bytes<Neon>;
    const LANES: usize = 4;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "neon")]
        fn enable<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `self` proves the feature.
        unsafe { enable(body) }
    }

    intrinsics! {
        fn blocks(self) -> Whole<Neon> {
            Whole(self)
        }

        fn sideways(self) -> Bytes<Neon> {
            Bytes(self)
        }

        fn load(self, from: &[u32], at: usize) -> Quadword {
            Quadword(cast(*lanes::<4>(from, at)))
        }

        fn splat(self, value: u32) -> Quadword {
            Quadword(vdupq_n_u32(value))
        }

        fn splat_entry(self, value: u64) -> Quadword {
            Quadword(vreinterpretq_u32_u64(vdupq_n_u64(value)))
        }
    }
}

impl Vector for Quadword {
    intrinsics! {
        and = vandq_u32;
        or = vorrq_u32;
        xor = veorq_u32;
        without = vbicq_u32;
        add = vaddq_u32;
        min = vminq_u32;
        look_up = |table, indexes| cast(vqtbl1q_u8(cast(table), cast(indexes)));
        add_bytes = |a, b| cast(vqaddq_u8(cast(a), cast(b)));
        shl = |lanes, by| vshlq_u32(lanes, cast(by));
        shr = |lanes, by| vshlq_u32(lanes, vnegq_s32(cast(by)));
    }

    intrinsics! {
        fn store(self, to: &mut [u32], at: usize) {
            *lanes_mut::<4>(to, at) = cast(self.0);
        }

        fn zero_lanes(self) -> u32 {
            self.nonzero_lanes() ^ 0xf
        }

        fn nonzero_lanes(self) -> u32 {
            vaddvq_u32(vandq_u32(vtstq_u32(self.0, self.0), cast([1u32, 2, 4, 8])))
        }

        fn pack(self, mask: u32) -> Self {
            self.look_up(Self(cast(PACK[mask as usize & 0xf])))
        }

        fn pack_disjoint(self, other: Self) -> (Self, usize) {
            let mask = Self(cast(vtstq_u64(cast(self.0), cast(other.0)))).zero_lanes();
            (self.pack(mask), ((mask & 2) + (mask >> 2 & 2)) as usize)
        }

        fn unzip(self, other: Self) -> [Self; 2] {
            [Self(vuzp1q_u32(self.0, other.0)), Self(vuzp2q_u32(self.0, other.0))]
        }

        fn zip_bytes(self, other: Self) -> [Self; 2] {
            let a = cast(self.0);
            let b = cast(other.0);
            [Self(cast(vzip1q_u8(a, b))), Self(cast(vzip2q_u8(a, b)))]
        }

        fn ones_per_byte(self) -> Self {
            Self(cast(vcntq_u8(cast(self.0))))
        }

        fn ones_per_nibble(self) -> [Self; 2] {
            let nibble = Self(vdupq_n_u32(0x0f0f_0f0f));
            [self.and(nibble).ones_per_byte(), self.without(nibble).ones_per_byte()]
        }
    }
}
