//! Sets of rows and sets of columns. They are different types, and only `transposed` turns one into
//! the other.

use super::{ByParity, Parity};
use crate::board::ones;
use std::fmt::Debug;
use std::marker::PhantomData;

/// Whether lines are rows or columns.
pub trait Axis: Copy + Debug + Ord {
    type Across: Axis;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowAxis {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnAxis {}

impl Axis for RowAxis {
    type Across = ColumnAxis;
}

impl Axis for ColumnAxis {
    type Across = RowAxis;
}

/// Some lines of the board. Bit `i` is line `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lines<A>(u32, PhantomData<A>);

pub type Rows = Lines<RowAxis>;
pub type Columns = Lines<ColumnAxis>;

/// Some lines of one parity, such as those of an arm. Bit `i` is line `2i`, or line `2i + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mask<A>(u32, PhantomData<A>);

pub type RowMask = Mask<RowAxis>;
pub type ColumnMask = Mask<ColumnAxis>;

impl<A: Axis> Lines<A> {
    #[inline(always)]
    pub fn new(bits: u32) -> Self {
        Lines(bits, PhantomData)
    }

    pub fn of_masks(masks: ByParity<Mask<A>>) -> Self {
        Lines::new(masks.even.lines(Parity::Even).0 | masks.odd.lines(Parity::Odd).0)
    }

    /// Every line of one parity, on the largest board.
    pub fn all(parity: Parity) -> Self {
        Lines::new(0x5555_5555 << parity.line(0))
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn contains(self, line: usize) -> bool {
        u64::from(self.0) >> line & 1 == 1
    }

    /// Their numbers, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        ones(self.0.into())
    }

    pub fn and(self, other: Self) -> Self {
        Lines::new(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Lines::new(self.0 & !other.0)
    }

    /// Those of one parity.
    #[inline(always)]
    pub fn mask(self, parity: Parity) -> Mask<A> {
        let mut bits = self.0 >> parity.line(0) & 0x5555_5555;
        bits = (bits | bits >> 1) & 0x3333_3333;
        bits = (bits | bits >> 2) & 0x0f0f_0f0f;
        bits = (bits | bits >> 4) & 0x00ff_00ff;
        Mask::new((bits | bits >> 8) & 0x0000_ffff)
    }
}

impl<A: Axis> FromIterator<usize> for Lines<A> {
    fn from_iter<I: IntoIterator<Item = usize>>(lines: I) -> Self {
        Lines::new(lines.into_iter().fold(0, |bits, line| bits | 1 << line))
    }
}

impl<A: Axis> Mask<A> {
    #[inline(always)]
    pub fn new(bits: u32) -> Self {
        Mask(bits, PhantomData)
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Their indexes among the lines of their parity, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        ones(self.0.into())
    }

    pub fn without(self, other: Self) -> Self {
        Mask::new(self.0 & !other.0)
    }

    /// The inverse of [`Lines::mask`].
    pub fn lines(self, parity: Parity) -> Lines<A> {
        let mut bits = self.0;
        bits = (bits | bits << 8) & 0x00ff_00ff;
        bits = (bits | bits << 4) & 0x0f0f_0f0f;
        bits = (bits | bits << 2) & 0x3333_3333;
        Lines::new(((bits | bits << 1) & 0x5555_5555) << parity.line(0))
    }

    /// The same lines, once the board is reflected in its main diagonal.
    pub fn transposed(self) -> Mask<A::Across> {
        Mask::new(self.0)
    }
}
