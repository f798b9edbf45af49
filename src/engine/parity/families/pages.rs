//! Memory that goes back to the system when it is dropped.
//!
//! Levels and tables take megabytes, and change size from unit to unit. An allocator keeps the
//! holes that they leave, which can double a worker's memory.

use bytemuck::Pod;
use memmap2::MmapMut;
use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// Like a `Vec`, on pages of its own. Those past its length take no memory until they are used.
#[derive(Default)]
pub struct Pages<T> {
    map: Option<MmapMut>,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub fn capacity(&self) -> usize {
        self.map
            .as_ref()
            .map_or(0, |map| map.len() / size_of::<T>())
    }

    /// New items may have any value. To pass its capacity it moves, to at least twice as much.
    pub fn resize(&mut self, len: usize) {
        if len > self.capacity() {
            let layout = Layout::array::<T>(len.max(2 * self.capacity())).expect("it is limited");
            let mut map =
                MmapMut::map_anon(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
            bytemuck::cast_slice_mut(&mut map)[..self.len].copy_from_slice(self);
            self.map = Some(map);
        }
        self.len = len;
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.map {
            Some(map) => bytemuck::cast_slice(&map[..self.len * size_of::<T>()]),
            None => &[],
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.map {
            Some(map) => bytemuck::cast_slice_mut(&mut map[..self.len * size_of::<T>()]),
            None => &mut [],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_survive_a_move() {
        let mut pages = Pages::<u64>::default();
        assert!(pages.is_empty());
        pages.resize(3);
        pages.copy_from_slice(&[7, 8, 9]);
        pages.resize(4);
        assert_eq!((pages.len(), pages.capacity()), (4, 6));
        pages.resize(10_000);
        assert_eq!(pages[..3], [7, 8, 9]);
    }
}
