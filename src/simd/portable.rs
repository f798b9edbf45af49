//! Four lanes in plain Rust, for any CPU. The compiler maps them to whatever the target always has.

use super::blocks::Whole;
use super::sideways::Bytes;
use super::{Simd, Vector, array_of, lanes, lanes_mut, pack_table};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

type Four = [u32; 4];

static PACK: [[u8; 4]; 16] = pack_table::<4, 16, 4>();

impl Simd for Portable {
    type Vector = Four;
    type Blocks = Whole<Portable>;
    type Sideways = Bytes<Portable>;
    const LANES: usize = 4;

    // Kept out of line like the other back ends', so that each hot loop is optimised on its own.
    #[inline(never)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn splat(self, value: u32) -> Four {
        [value; 4]
    }

    #[inline(always)]
    fn splat_entry(self, value: u64) -> Four {
        bytemuck::cast([value; 2])
    }

    #[inline(always)]
    fn blocks(self) -> Whole<Portable> {
        Whole(self)
    }

    #[inline(always)]
    fn sideways(self) -> Bytes<Portable> {
        Bytes(self)
    }

    #[inline(always)]
    fn load(self, from: &[u32], at: usize) -> Four {
        *lanes(from, at)
    }
}

#[inline(always)]
fn zip(a: Four, b: Four, f: impl Fn(u32, u32) -> u32) -> Four {
    [f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2]), f(a[3], b[3])]
}

#[inline(always)]
fn each(a: Four, f: impl Fn(u32) -> u32) -> Four {
    [f(a[0]), f(a[1]), f(a[2]), f(a[3])]
}

macro_rules! lanewise {
    ($($name:ident = $operation:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            zip(self, other, $operation)
        }
    )*};
}

/// The number of set bits in each four. The baseline x86-64 has no instruction to count bits.
#[inline(always)]
fn ones_per_nibble(bits: u32) -> u32 {
    let pairs = bits - (bits >> 1 & 0x5555_5555);
    (pairs & 0x3333_3333) + (pairs >> 2 & 0x3333_3333)
}

/// Not lane by lane where that changes nothing: the compiler would then miss the target's byte
/// shuffles.
#[inline(always)]
fn little_endian(lanes: Four) -> Four {
    if cfg!(target_endian = "little") {
        lanes
    } else {
        each(lanes, u32::swap_bytes)
    }
}

#[inline(always)]
fn to_bytes(lanes: Four) -> [u8; 16] {
    bytemuck::cast(little_endian(lanes))
}

#[inline(always)]
fn from_bytes(bytes: [u8; 16]) -> Four {
    little_endian(bytemuck::cast(bytes))
}

impl Vector for Four {
    lanewise! {
        and = |a, b| a & b;
        or = |a, b| a | b;
        xor = |a, b| a ^ b;
        without = |a, b| a & !b;
        add = u32::wrapping_add;
        min = Ord::min;
    }

    #[inline(always)]
    fn store(self, to: &mut [u32], at: usize) {
        *lanes_mut(to, at) = self;
    }

    #[inline(always)]
    fn shl(self, by: Self) -> Self {
        zip(self, [by[0]; 4], u32::wrapping_shl)
    }

    #[inline(always)]
    fn shr(self, by: Self) -> Self {
        zip(self, [by[0]; 4], u32::wrapping_shr)
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        self.nonzero_lanes() ^ 0xf
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        let [a, b, c, d] = zip(
            self,
            [1, 2, 4, 8],
            |lane, bit| if lane != 0 { bit } else { 0 },
        );
        a | b | c | d
    }

    #[inline(always)]
    fn pack(self, mask: u32) -> Self {
        let order = &PACK[mask as usize & 0xf];
        let lane = |to: usize| self[usize::from(order[to] & 3)];
        [lane(0), lane(1), lane(2), lane(3)]
    }

    #[inline(always)]
    fn disjoint_entries(self, other: Self) -> u32 {
        let [a, b]: [u64; 2] = bytemuck::cast(self);
        let [c, d]: [u64; 2] = bytemuck::cast(other);
        u32::from(a & c == 0) | u32::from(b & d == 0) << 1
    }

    #[inline(always)]
    fn pack_entries(self, mask: u32) -> (Self, usize) {
        let [a, b]: [u64; 2] = bytemuck::cast(self);
        let first = if mask & 1 == 1 { a } else { b };
        let lanes = (mask & 1) * 2 + (mask & 2);
        (bytemuck::cast([first, b]), lanes as usize)
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        [
            [self[0], self[2], other[0], other[2]],
            [self[1], self[3], other[1], other[3]],
        ]
    }

    #[inline(always)]
    fn look_up(self, indexes: Self) -> Self {
        let table: [u8; 32] = bytemuck::cast([to_bytes(self), [0; 16]]);
        let entry = |index: u8| table[usize::from(index & 31)];
        each(indexes, |lane| {
            let [a, b, c, d] = lane.to_le_bytes();
            u32::from_le_bytes([entry(a), entry(b), entry(c), entry(d)])
        })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let a = to_bytes(self);
        let b = to_bytes(other);
        let mut zipped = [0u8; 32];
        for byte in 0..16 {
            zipped[2 * byte] = a[byte];
            zipped[2 * byte + 1] = b[byte];
        }
        let [low, high] = bytemuck::cast(zipped);
        [from_bytes(low), from_bytes(high)]
    }

    #[inline(always)]
    fn ones_per_nibble(self) -> [Self; 2] {
        let ones = each(self, ones_per_nibble);
        let nibble = [0x0f0f_0f0f; 4];
        [ones.and(nibble), ones.shr([4; 4]).and(nibble)]
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        let a = to_bytes(self);
        let b = to_bytes(other);
        from_bytes(array_of(|byte| a[byte].saturating_add(b[byte])))
    }
}
