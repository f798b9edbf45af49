//! Lets a test flip one bit of a list, as faulty memory would.

use crate::simd::WordLine;
use crate::simd::blocks::Blocks;
use std::cell::Cell;

thread_local! {
    static LISTED: Cell<u64> = const { Cell::new(0) };
    static FLIP: Cell<Option<Flip>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
pub struct Flip {
    /// Entries are numbered from 0, in the order in which this thread lists them.
    pub entry: u64,
    pub bit: u32,
}

/// Does some `work` on this thread, and also returns how many entries it listed.
pub fn with<R>(flip: Option<Flip>, work: impl FnOnce() -> R) -> (R, u64) {
    LISTED.set(0);
    FLIP.set(flip);
    let result = work();
    FLIP.set(None);
    (result, LISTED.get())
}

/// Is shown each new `list`, of `len` entries.
pub(super) fn strike<B: Blocks>(list: &mut [WordLine], len: usize) {
    let before = LISTED.replace(LISTED.get() + len as u64);
    if let Some(Flip { entry, bit }) = FLIP.get()
        && (before..LISTED.get()).contains(&entry)
    {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(list);
        bytes[B::place_of((entry - before) as usize, bit as usize / 8)] ^= 1 << (bit % 8);
    }
}
