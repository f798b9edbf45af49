//! The ways to finish a key, once the queens of its class are placed.
//!
//! Classes of one depth have the same rows left. So the kernel lists those rows once, for every set
//! of columns that can be left, and each class only filters that list.

use super::listing::{Lister, Placements};
use crate::board::ones;
use crate::engine::Abandoned;
use crate::engine::kernel::Row;
use crate::engine::parity::cell::ColumnMask;
use crate::engine::parity::join::arm::{COLUMNS, with_bins};
use crate::simd::Simd;

pub struct Tails {
    pub placements: Placements,
    /// For each mask of columns, where its placements start and end.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Tails {
    /// For `rows`, and each subset of one of `sets` that has a column for each of them.
    pub fn list<S: Simd>(
        lister: &mut Lister<S>,
        rows: &[Row],
        sets: &[u32],
    ) -> Result<Tails, Abandoned> {
        let mut masks: Vec<_> = sets.iter().map(|set| set & COLUMNS).collect();
        let mask_count = masks
            .iter()
            .max()
            .map_or(0, |&largest| largest as usize + 1);
        let mut is_seen = vec![false; mask_count];
        while masks
            .first()
            .is_some_and(|mask| mask.count_ones() as usize > rows.len())
        {
            for mask in std::mem::take(&mut masks) {
                for subset in ones(mask.into()).map(|column| mask ^ 1 << column) {
                    if !std::mem::replace(&mut is_seen[subset as usize], true) {
                        masks.push(subset);
                    }
                }
            }
        }
        let mut rows = rows.to_vec();
        rows.sort_by_key(|row| row.number);
        let placements = lister.list::<0>(
            &rows,
            &with_bins(masks.iter().copied().map(ColumnMask::new)),
        )?;
        let mut spans = vec![Span::default(); mask_count];
        let mut start = 0;
        for (mask, &end) in masks.into_iter().zip(&placements.ends) {
            spans[mask as usize] = Span { start, end };
            start = end;
        }
        Ok(Tails { placements, spans })
    }
}
