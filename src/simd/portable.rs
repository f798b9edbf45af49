//! Four lanes for any CPU. They use the vectors that every CPU of the target has, such as SSE2 on
//! x86-64, and plain arrays where it has none.

use super::blocks::Whole;
use super::sideways::Bytes;
use super::{Simd, Vector, array_of, lanes, lanes_mut, pack_table};
use wide::u32x4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

/// Not an array, which the compiler would take apart in a loop as long as the kernel's.
#[derive(Clone, Copy)]
pub(crate) struct Four(u32x4);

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
        Four(u32x4::splat(value))
    }

    #[inline(always)]
    fn splat_entry(self, value: u64) -> Four {
        Four(bytemuck::cast([value; 2]))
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
        Four::new(*lanes(from, at))
    }
}

impl Four {
    #[inline(always)]
    fn new(lanes: [u32; 4]) -> Four {
        Four(u32x4::new(lanes))
    }

    #[inline(always)]
    fn lanes(self) -> [u32; 4] {
        self.0.to_array()
    }

    #[inline(always)]
    fn to_bytes(self) -> [u8; 16] {
        bytemuck::cast(little_endian(self.lanes()))
    }

    #[inline(always)]
    fn from_bytes(bytes: [u8; 16]) -> Four {
        Four::new(little_endian(bytemuck::cast(bytes)))
    }
}

/// Not lane by lane where that changes nothing: the compiler would then miss the target's byte
/// shuffles.
#[inline(always)]
fn little_endian(lanes: [u32; 4]) -> [u32; 4] {
    if cfg!(target_endian = "little") {
        lanes
    } else {
        lanes.map(u32::swap_bytes)
    }
}

macro_rules! lanewise {
    ($($name:ident = $operation:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            let operation: fn(u32x4, u32x4) -> u32x4 = $operation;
            Four(operation(self.0, other.0))
        }
    )*};
}

impl Vector for Four {
    lanewise! {
        and = |a, b| a & b;
        or = |a, b| a | b;
        xor = |a, b| a ^ b;
        without = |a, b| a & !b;
        add = |a, b| a + b;
        min = u32x4::min;
        shl = |a, by| a << by.to_array()[0];
        shr = |a, by| a >> by.to_array()[0];
    }

    #[inline(always)]
    fn store(self, to: &mut [u32], at: usize) {
        *lanes_mut(to, at) = self.lanes();
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        self.0.simd_eq(u32x4::ZERO).to_bitmask()
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        self.zero_lanes() ^ 0xf
    }

    #[inline(always)]
    fn pack(self, mask: u32) -> Self {
        let order = &PACK[mask as usize & 0xf];
        let lanes = self.lanes();
        Four::new(array_of(|to| lanes[usize::from(order[to] & 3)]))
    }

    #[inline(always)]
    fn pack_disjoint(self, other: Self) -> (Self, usize) {
        let ours: [u64; 2] = bytemuck::cast(self.0);
        let theirs: [u64; 2] = bytemuck::cast(other.0);
        let is_kept = |entry: usize| ours[entry] & theirs[entry] == 0;
        let first = if is_kept(0) { ours[0] } else { ours[1] };
        let kept = usize::from(is_kept(0)) + usize::from(is_kept(1));
        (Four(bytemuck::cast([first, ours[1]])), 2 * kept)
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        let a = self.lanes();
        let b = other.lanes();
        [
            Four::new([a[0], a[2], b[0], b[2]]),
            Four::new([a[1], a[3], b[1], b[3]]),
        ]
    }

    #[inline(always)]
    fn look_up(self, indexes: Self) -> Self {
        let table: [u8; 32] = bytemuck::cast([self.to_bytes(), [0; 16]]);
        let entry = |index: u8| table[usize::from(index & 31)];
        let indexes = indexes.lanes();
        Four::new(array_of(|lane| {
            let [a, b, c, d] = indexes[lane].to_le_bytes();
            u32::from_le_bytes([entry(a), entry(b), entry(c), entry(d)])
        }))
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let a = self.to_bytes();
        let b = other.to_bytes();
        let mut zipped = [0u8; 32];
        for byte in 0..16 {
            zipped[2 * byte] = a[byte];
            zipped[2 * byte + 1] = b[byte];
        }
        let [low, high] = bytemuck::cast(zipped);
        [Four::from_bytes(low), Four::from_bytes(high)]
    }

    /// By arithmetic, as the baseline x86-64 has no instruction to count bits.
    #[inline(always)]
    fn ones_per_nibble(self) -> [Self; 2] {
        let every = u32x4::splat;
        let pairs = self.0 - (self.0 >> 1 & every(0x5555_5555));
        let ones = (pairs & every(0x3333_3333)) + (pairs >> 2 & every(0x3333_3333));
        [
            Four(ones & every(0x0f0f_0f0f)),
            Four(ones >> 4 & every(0x0f0f_0f0f)),
        ]
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        let a = self.to_bytes();
        let b = other.to_bytes();
        Four::from_bytes(array_of(|byte| a[byte].saturating_add(b[byte])))
    }
}
