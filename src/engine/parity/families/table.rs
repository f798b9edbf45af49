//! One colour's counts in the cells of a part.

use super::pages::Pages;
use crate::simd::sideways::Counts;
use crate::simd::{CountLine, Simd};

/// For each fixed arm, each family and each share of the odd columns, it has the [`Counts`] of the
/// family's members. After a family's last comes one to spare, for sets of columns that no cell
/// has.
#[derive(Default)]
pub struct Table {
    lines: Pages<CountLine>,
    shape: Shape,
}

#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub arms: usize,
    pub families: usize,
    pub column_sets: usize,
}

impl Shape {
    pub fn bytes(self) -> usize {
        self.arms * self.len_of_an_arm() * size_of::<Counts>()
    }

    fn len_of_an_arm(self) -> usize {
        self.families * (self.column_sets + 1)
    }
}

impl Table {
    /// Its counts are then anything. It keeps at most `slack` bytes beyond what it needs.
    pub fn reshape(&mut self, shape: Shape, slack: usize) {
        let lines = shape.bytes().div_ceil(size_of::<CountLine>());
        self.shape = shape;
        let affordable = lines..=lines + slack / size_of::<CountLine>();
        if !affordable.contains(&self.lines.capacity()) {
            // To grow or shrink the old one would hold both at once.
            self.lines = Pages::default();
        }
        self.lines.resize(lines);
    }

    /// For each share of the odd columns.
    pub fn get(&self, arm: usize, family: usize) -> &[Counts] {
        let all: &[Counts] = bytemuck::cast_slice(&self.lines);
        let start = arm * self.shape.len_of_an_arm() + family * (self.shape.column_sets + 1);
        &all[start..][..self.shape.column_sets]
    }

    /// Family after family, each with its one to spare.
    pub fn of_arm_mut(&mut self, arm: usize) -> &mut [Counts] {
        let all: &mut [Counts] = bytemuck::cast_slice_mut(&mut self.lines);
        &mut all[arm * self.shape.len_of_an_arm()..][..self.shape.len_of_an_arm()]
    }

    /// The largest count of an arm.
    pub fn largest<S: Simd>(&self, simd: S, arm: usize) -> u16 {
        let mut largest = 0;
        for family in 0..self.shape.families {
            let counts = self.get(arm, family).as_flattened();
            largest = simd.enable(
                #[inline(always)]
                || {
                    counts
                        .iter()
                        .fold(largest, |largest, &count| largest.max(count))
                },
            );
        }
        largest
    }
}
