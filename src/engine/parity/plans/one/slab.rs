//! What each kind of board must say for plan 1 to cut it.

use super::stretches::Stretches;
use crate::engine::parity::cell::{ByParity, ColumnSet, Pattern, RowMask};
use std::ops::Range;
use std::sync::Arc;

pub struct Slab {
    /// The queens of the colour that has more.
    pub crowd: usize,
    pub stretches: Stretches,
    /// For each group of patterns, the partner that they share.
    pub groups: Arc<[RowMask]>,
    pub sets: ByParity<Arc<[ColumnSet]>>,
}

/// The slabs of one kind of board.
pub trait Slabs: Send + Sync {
    fn len(&self) -> usize;
    fn slab(&self, index: usize) -> Slab;
    /// The patterns that some `steps` of rotation give the group of a slab that has this `partner`.
    fn patterns(&self, index: usize, partner: RowMask, steps: Range<usize>) -> Vec<Pattern>;
}
