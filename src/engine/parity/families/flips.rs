//! Lets a test flip one bit of a list, as faulty memory would.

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

/// Is shown each new list.
pub(super) fn strike(list: &mut [u64]) {
    let before = LISTED.replace(LISTED.get() + list.len() as u64);
    if let Some(Flip { entry, bit }) = FLIP.get()
        && (before..LISTED.get()).contains(&entry)
    {
        list[(entry - before) as usize] ^= 1 << bit;
    }
}
