//! Cuts the rotations of a group into *stretches*, each of which gets tiles of its own.

use super::grain;
use crate::engine::parity::cell::Pattern;
use std::ops::Range;

pub enum Stretches {
    /// Some steps of the lead's rotation in each.
    OfSteps(Vec<Range<usize>>),
    /// The patterns that have one shape of the crowded colour, and so one search, in each. As that
    /// depends on the partner too, the last few of these `most` may be empty.
    OfOneShape { period: usize, most: usize },
}

impl Stretches {
    /// One stretch, of a group that does not rotate.
    pub fn whole() -> Stretches {
        Stretches::OfSteps(vec![Range { start: 0, end: 1 }])
    }

    /// For a lead whose steps run from 1 to its `period`.
    pub fn new(n: usize, crowd: usize, lead: u32, period: usize) -> Stretches {
        if grain::is_searched(n, crowd) {
            let patterns = if n.is_multiple_of(2) {
                2 * period
            } else {
                period
            };
            // A new shape takes one of the crowd round to the bottom.
            return Stretches::OfOneShape {
                period,
                most: patterns.min(crowd),
            };
        }
        // A cut comes when a row of the lead goes round to the bottom, which changes the crowded
        // colour's matrix anyway. Between cuts a tile has only one long list of keys.
        let is_cut = grain::cuts_rotations(n, crowd);
        let mut stretches = Vec::new();
        let mut start = 1;
        for steps in 1..=period {
            if steps == period || (is_cut && lead >> steps & 1 == 1) {
                stretches.push(start..steps + 1);
                start = steps + 1;
            }
        }
        Stretches::OfSteps(stretches)
    }

    pub fn len(&self) -> usize {
        match self {
            Stretches::OfSteps(stretches) => stretches.len(),
            Stretches::OfOneShape { most, .. } => *most,
        }
    }

    /// The patterns of one stretch, given those `of_steps`.
    pub fn patterns(
        &self,
        stretch: usize,
        of_steps: impl Fn(Range<usize>) -> Vec<Pattern>,
    ) -> Vec<Pattern> {
        match self {
            Stretches::OfSteps(stretches) => of_steps(stretches[stretch].clone()),
            Stretches::OfOneShape { period, .. } => {
                let shape =
                    |pattern: &Pattern| pattern.rows.bits() >> pattern.rows.bits().trailing_zeros();
                let patterns = of_steps(1..period + 1);
                patterns
                    .chunk_by(|a, b| shape(a) == shape(b))
                    .nth(stretch)
                    .unwrap_or_default()
                    .to_vec()
            }
        }
    }
}
