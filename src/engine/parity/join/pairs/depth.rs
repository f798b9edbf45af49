//! Chooses how many queens a class of keys fixes.
//!
//! Each one spares about 62% of the look-ups, but makes eight times as many classes, each with its
//! own filtering, tables and padding. So this sets a rough count of that work, at each depth,
//! against times measured on AVX2. Every back end takes the same depth, and does the same work.

use super::block::NARROW_KEYS;
use crate::engine::kernel::Row;
use crate::engine::parity::join::arm::COLUMNS;

/// In nanoseconds, what a step costs by itself, for each probe, and for each bin of probes.
struct StepCost(f32, f32, f32);

const FILTER: StepCost = StepCost(75.0, 0.25, 1.0);
const BLOCK: StepCost = StepCost(350.0, 1.1, 6.0);
const HALF_BLOCK: StepCost = StepCost(300.0, 1.0, 9.0);
/// Nanoseconds to list one bin of a class, shared among the few joins that use the list.
const LISTING: f32 = 8.0;

/// Two queens of an arm share a diagonal with about this chance, divided by its width.
const CLASH: f32 = 1.53;
/// The same for a queen in a central row.
const CENTRAL_CLASH: f32 = 1.7;

/// What a list of keys will be joined with.
#[derive(Clone, Copy)]
pub struct Opposite {
    pub rows: usize,
    pub bins: usize,
}

/// Rough counts of an arm's placements.
pub struct Model<'a> {
    /// The most central first.
    rows: &'a [Row],
    columns: u32,
    width: f32,
    bins: f32,
}

impl<'a> Model<'a> {
    pub fn new(rows: &'a [Row], sets: &[u32]) -> Model<'a> {
        let columns = sets.iter().fold(0, |columns, set| columns | set) & COLUMNS;
        Model {
            rows,
            columns,
            width: columns.count_ones().max(2) as f32,
            bins: sets.len() as f32,
        }
    }

    /// The depth at which the join is quickest.
    pub fn best_depth(&self, probes: Opposite) -> usize {
        let probe_bins = probes.bins as f32;
        let time = |StepCost(each, per_probe, per_bin), probes| {
            each + per_probe * probes + per_bin * probe_bins
        };
        let share_spared = power(1.0 - CENTRAL_CLASH / self.width, probes.rows);
        let mut survivors = probe_bins * self.arrangements(probes.rows);
        let mut classes = 1.0;
        let mut bins = self.bins;
        let mut in_bin = self.in_bin(self.rows);
        let mut filtering = 0.0;
        let mut best = (f32::INFINITY, 0);
        for (depth, row) in self.rows.iter().enumerate() {
            // A lone key takes a whole nibble, and a long bin 1.4 keys more than it has.
            let padded = in_bin + 1.4 * in_bin / (in_bin + 0.47);
            let halves = (bins * padded / NARROW_KEYS as f32 + 0.4).max(1.0);
            let blocks = (halves / 2.0 + 0.25).max(1.0);
            let per_class = bins * LISTING
                + blocks * time(BLOCK, survivors)
                + halves * time(HALF_BLOCK, survivors);
            let total = filtering + classes * per_class;
            if total < best.0 {
                best = (total, depth);
            }

            let rows_left = (self.rows.len() - depth) as f32;
            let columns_left = self.width - depth as f32;
            let share_safe = self.share_open(row) * power(1.0 - CLASH / self.width, depth);
            classes *= columns_left * share_safe;
            bins *= rows_left / columns_left;
            in_bin /= rows_left * share_safe;
            filtering += classes * time(FILTER, survivors);
            survivors *= share_spared;
        }
        best.1
    }

    /// The least depth that leaves about `most` tails or fewer.
    pub fn least_depth(&self, most: usize) -> usize {
        let mut bins = self.bins;
        for depth in 0..self.rows.len() {
            let rows_left = self.rows.len() - depth;
            if bins * self.in_bin(&self.rows[depth..]) <= most as f32 {
                return depth;
            }
            let subsets =
                (1..rows_left).map(|chosen| (self.width + 1.0 - chosen as f32) / chosen as f32);
            bins = (bins * rows_left as f32).min(subsets.product());
        }
        self.rows.len()
    }

    /// The ways to place queens on `rows` in the columns of one set.
    fn in_bin(&self, rows: &[Row]) -> f32 {
        self.arrangements(rows.len()) * rows.iter().map(|row| self.share_open(row)).product::<f32>()
    }

    fn arrangements(&self, queens: usize) -> f32 {
        (0..queens)
            .map(|placed| (placed + 1) as f32 * power(1.0 - CLASH / self.width, placed))
            .product()
    }

    fn share_open(&self, row: &Row) -> f32 {
        (row.allowed & self.columns).count_ones() as f32 / self.width
    }
}

/// Unlike `powi`, the same on every machine.
fn power(base: f32, exponent: usize) -> f32 {
    std::iter::repeat_n(base, exponent).product()
}
