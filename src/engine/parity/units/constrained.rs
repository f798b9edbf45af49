//! The slabs of a board with placed queens or blocked squares, which has no symmetry to use.
//!
//! Only unfilled lines are shared out between the colours. A slab has a run of *leads*, the odd rows
//! of the dark queens. A group is one *partner*, their even rows, with each of those leads.

use super::{ColumnSet, Pattern, Slab, Slabs, Stretches, grain, has_room, run};
use crate::board::{Partial, ones};
use crate::engine::parity::arm::{arm_lines, board_lines};
use std::ops::Range;
use std::sync::Arc;

/// The dark squares of an even row.
const EVEN_COLUMNS: u64 = 0x5555_5555_5555_5555;

/// The cells with one number of dark queens.
struct Split {
    crowd: usize,
    partners: Arc<[u32]>,
    sets: [Arc<[ColumnSet]>; 2],
}

pub(super) struct Constrained {
    splits: Vec<Split>,
    /// A split, and the leads.
    slabs: Vec<(usize, Vec<u32>)>,
}

/// The unfilled rows, or columns, that have an open dark square, and those that have a light one.
#[derive(Default)]
struct OpenLines {
    unfilled: u64,
    dark: u64,
    light: u64,
}

impl OpenLines {
    fn count(&self, parity: u32) -> usize {
        arm_lines(self.unfilled, parity).count_ones() as usize
    }

    /// In ascending order, each way to give `size` lines of one parity to the dark queens.
    fn choices(&self, parity: u32, size: usize) -> Vec<u32> {
        let [unfilled, dark, light] =
            [self.unfilled, self.dark, self.light].map(|lines| arm_lines(lines, parity));
        let is_possible = |mask: &u32| mask & !dark == 0 && (unfilled ^ mask) & !light == 0;
        (0..=unfilled)
            .filter(|mask| mask.count_ones() as usize == size)
            .filter(is_possible)
            .collect()
    }
}

impl Constrained {
    pub fn new(n: usize, start: &Partial, placed_on_dark: usize) -> Constrained {
        let mut rows = OpenLines {
            unfilled: start.rows,
            ..OpenLines::default()
        };
        let mut columns = OpenLines {
            unfilled: start.columns,
            ..OpenLines::default()
        };
        for row in ones(start.rows) {
            let dark = start.open[row] & EVEN_COLUMNS << (row % 2);
            let light = start.open[row] ^ dark;
            rows.dark |= u64::from(dark != 0) << row;
            rows.light |= u64::from(light != 0) << row;
            columns.dark |= dark;
            columns.light |= light;
        }

        let mut splits = Vec::new();
        let mut slabs = Vec::new();
        for even_size in 0..=rows.count(0) {
            // The light queens take the other even rows to the other odd columns.
            let Some(odd_size) = (even_size + columns.count(1)).checked_sub(rows.count(0)) else {
                continue;
            };
            let Some(light) = start.rows_left().checked_sub(even_size + odd_size) else {
                continue;
            };
            let crowd = light.max(even_size + odd_size);
            // With the placed queens a colour's two arms are of a size, which keeps each to twelve.
            let all_dark = placed_on_dark + even_size + odd_size;
            if !has_room(n, all_dark.max(n - all_dark)) {
                continue;
            }
            let leads = rows.choices(1, odd_size);
            let runs = leads
                .len()
                .div_ceil(grain::leads_in_slab(start.rows_left()));
            slabs.extend(
                (0..runs)
                    .map(|index| (splits.len(), leads[run(leads.len(), runs, index)].to_vec())),
            );
            let sets = [columns.choices(0, even_size), columns.choices(1, odd_size)];
            let sets = sets.map(|masks| masks.into_iter().map(ColumnSet::plain).collect());
            splits.push(Split {
                crowd,
                partners: rows.choices(0, even_size).into(),
                sets,
            });
        }
        Constrained { splits, slabs }
    }
}

impl Slabs for Constrained {
    fn len(&self) -> usize {
        self.slabs.len()
    }

    fn slab(&self, index: usize) -> Slab {
        let Split {
            crowd,
            partners,
            sets,
        } = &self.splits[self.slabs[index].0];
        Slab {
            crowd: *crowd,
            stretches: Stretches::whole(),
            groups: partners.clone(),
            sets: sets.clone(),
        }
    }

    fn patterns(&self, index: usize, partner: u32, _: Range<usize>) -> Vec<Pattern> {
        let rows = |&lead| board_lines(partner, 0) | board_lines(lead, 1);
        let pattern = |lead| Pattern {
            rows: rows(lead),
            colour: 0,
            weights: [[1; 2]; 2],
        };
        self.slabs[index].1.iter().map(pattern).collect()
    }
}
