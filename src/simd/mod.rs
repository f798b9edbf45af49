//! The few vector operations that the engines need, and one back end per instruction set.
//!
//! Algorithms are written once, over [`Simd`] and [`Vector`]. Where instruction sets want different
//! layouts, [`blocks`] and [`sideways`] hide those behind a trait each.
//!
//! A back end's value can only be made by detecting its CPU features, and its vectors only from
//! that value. Holding either proves that the instructions exist, so this interface is safe and no
//! other module needs `unsafe`.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(crate) mod blocks;
mod isa;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
pub(crate) mod sideways;
#[cfg(test)]
mod tests;
pub(crate) mod transpose;

pub(crate) use isa::{Backend, with_simd};
#[cfg(test)]
pub(crate) use portable::Portable;

/// Lanes in the widest vector. Buffers keep this much slack for whole-vector loads and stores.
pub(crate) const MAX_LANES: usize = 16;

/// The lanes of the widest vector, on one line of the cache.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct WordLine(pub [u32; MAX_LANES]);

/// As many 16-bit counts as lie on one line of the cache.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CountLine(pub [u16; 32]);

/// For hot loops, where `array::from_fn` and `map` would be calls in a build with `lto = "off"`.
#[inline(always)]
pub(crate) fn array_of<T: Copy, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut items = [item(0); N];
    let mut index = 0;
    while index < N {
        items[index] = item(index);
        index += 1;
    }
    items
}

/// For hot loops, where `zip` would be a call in such a build.
pub(crate) trait Beside: Iterator + Sized {
    #[inline(always)]
    fn beside<I: IntoIterator>(self, others: I) -> impl Iterator<Item = (Self::Item, I::Item)> {
        let mut others = others.into_iter();
        self.map_while(move |item| Some((item, others.next()?)))
    }
}

impl<I: Iterator> Beside for I {}

/// A back end that this CPU can run.
pub(crate) trait Simd: Copy + Send + Sync {
    type Vector: Vector;
    type Blocks: blocks::Blocks;
    /// It reads those blocks.
    type Sideways: sideways::Sideways;
    /// 32-bit lanes in a vector; divides [`MAX_LANES`].
    const LANES: usize;

    /// Runs `body` compiled for this instruction set. The closure, and all that it calls in a hot
    /// loop, must be `#[inline(always)]`: otherwise every operation becomes a function call.
    fn enable<R>(self, body: impl FnOnce() -> R) -> R;
    fn blocks(self) -> Self::Blocks;
    fn sideways(self) -> Self::Sideways;
    fn splat(self, value: u32) -> Self::Vector;
    /// Every two lanes are `value`, as it lies in memory.
    fn splat_entry(self, value: u64) -> Self::Vector;
    /// Reads `LANES` values from `at`. Panics if they are out of bounds.
    fn load(self, from: &[u32], at: usize) -> Self::Vector;
}

/// Lanes of `u32`. A mask holds one bit per lane, lane 0 lowest.
pub(crate) trait Vector: Copy {
    /// Writes every lane from `at`. Panics if they are out of bounds.
    fn store(self, to: &mut [u32], at: usize);
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `self & !other`.
    fn without(self, other: Self) -> Self;
    /// Wrapping addition.
    fn add(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// Every lane of `by` must hold the same count, below 32.
    fn shl(self, by: Self) -> Self;
    /// Every lane of `by` must hold the same count, below 32.
    fn shr(self, by: Self) -> Self;
    fn zero_lanes(self) -> u32;
    fn nonzero_lanes(self) -> u32;
    #[inline(always)]
    fn is_zero(self) -> bool {
        self.nonzero_lanes() == 0
    }
    /// Moves the lanes in `mask` to the front, in order. The other lanes are unspecified.
    fn pack(self, mask: u32) -> Self;
    /// Takes every two lanes as a 64-bit entry, and moves those that share no bit with `other` to
    /// the front, in order. Also returns how many lanes they fill.
    fn pack_disjoint(self, other: Self) -> (Self, usize);
    /// The even lanes and the odd lanes of `self` followed by `other`.
    fn unzip(self, other: Self) -> [Self; 2];
    /// In every run of four lanes, replaces each byte of `indexes` by that one of the sixteen here.
    /// An index is below 16; or if the vector has only four lanes, 16 gives 0.
    fn look_up(self, indexes: Self) -> Self;
    /// In every run of four lanes, alternates the bytes of `self` with those of `other`: first
    /// their low eight, then their high eight.
    fn zip_bytes(self, other: Self) -> [Self; 2];
    /// Replaces each byte by the number of its set bits.
    #[inline(always)]
    fn ones_per_byte(self) -> Self {
        let [low, high] = self.ones_per_nibble();
        low.add(high)
    }
    /// For each byte, the number of set bits among its low four; then the same for its high four.
    fn ones_per_nibble(self) -> [Self; 2];
    /// Adds byte to byte, stopping at 255.
    fn add_bytes(self, other: Self) -> Self;
}

/// `N` values from `at`. Slicing would test the bounds twice, which shows in the hot loops.
#[inline(always)]
fn lanes<const N: usize>(values: &[u32], at: usize) -> &[u32; N] {
    assert!(at < values.len().saturating_sub(N - 1));
    // SAFETY: `at + N <= values.len()`, as just checked.
    unsafe { &*values.as_ptr().add(at).cast() }
}

/// See [`lanes`].
#[inline(always)]
fn lanes_mut<const N: usize>(values: &mut [u32], at: usize) -> &mut [u32; N] {
    assert!(at < values.len().saturating_sub(N - 1));
    // SAFETY: `at + N <= values.len()`, as just checked.
    unsafe { &mut *values.as_mut_ptr().add(at).cast() }
}

/// For each mask over `LANES` lanes, the indexes that [`Vector::pack`] gathers from. A lane is
/// `WIDTH / LANES` shuffle elements wide.
const fn pack_table<const LANES: usize, const MASKS: usize, const WIDTH: usize>()
-> [[u8; WIDTH]; MASKS] {
    let mut table = [[0; WIDTH]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let mut from = 0;
        let mut to = 0;
        while from < WIDTH {
            if mask >> (from / (WIDTH / LANES)) & 1 == 1 {
                table[mask][to] = from as u8;
                to += 1;
            }
            from += 1;
        }
        mask += 1;
    }
    table
}

/// Defines inlined methods that call the CPU's intrinsics. None of them may take a pointer.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($name:ident = $operation:expr;)+) => {
        intrinsics! { $(fn $name(self, other: Self) -> Self { Self($operation(self.0, other.0)) })+ }
    };
    ($(fn $name:ident $parameters:tt $(-> $result:ty)? { $($body:tt)* })+) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name $parameters $(-> $result)? {
            // SAFETY: `self` exists only on a CPU that has its instructions.
            unsafe { $($body)* }
        }
    )+};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use intrinsics;
