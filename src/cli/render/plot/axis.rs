//! An axis whose ticks can be chosen, which those of `plotters` do not allow for real numbers.

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;

const MAX_ROUND_TICKS: usize = 7;

#[derive(Clone)]
pub struct Axis {
    pub range: Range<f64>,
    pub ticks: Vec<f64>,
    pub is_logarithmic: bool,
}

impl Axis {
    /// With ticks at round numbers.
    pub fn up_to(end: f64) -> Axis {
        let ticks = RangedCoordf64::from(0.0..end).key_points(MAX_ROUND_TICKS);
        Axis {
            range: 0.0..end,
            ticks,
            is_logarithmic: false,
        }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let scaled = |value: f64| {
            if self.is_logarithmic {
                value.ln()
            } else {
                value
            }
        };
        (scaled(value) - scaled(self.range.start))
            / (scaled(self.range.end) - scaled(self.range.start))
    }

    /// Drops each tick that is nearer than `gap`, a share of the axis, to the one before.
    pub fn thinned(mut self, gap: f64) -> Axis {
        let mut ticks = std::mem::take(&mut self.ticks);
        ticks.dedup_by(|next, kept| self.share(*next) - self.share(*kept) < gap);
        Axis { ticks, ..self }
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        start + (self.share(*value).clamp(0.0, 1.0) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

/// Without the noise in a tick's last digits.
pub fn tick_label(value: &f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}
