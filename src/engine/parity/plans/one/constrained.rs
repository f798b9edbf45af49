//! The slabs of a board with placed queens or blocked squares, which has no symmetry to use.
//!
//! Only unfilled lines are shared out between the colours. A slab has a run of *leads*, the odd
//! rows of the dark queens. A group is one *partner*, their even rows, with each of those leads.

use super::grain;
use super::slab::{Slab, Slabs};
use super::stretches::Stretches;
use crate::engine::parity::cell::{
    Axis, ByColour, ByParity, Colour, ColumnSet, Columns, Lines, Mask, Parity, Pattern, RowMask,
    Rows, Squares, TieWeights, run,
};
use crate::engine::parity::plans::room::has_room_for_both;
use std::ops::Range;
use std::sync::Arc;

pub struct Constrained {
    splits: Vec<Split>,
    slabs: Vec<Leads>,
}

/// The cells with one number of dark queens.
struct Split {
    crowd: usize,
    partners: Arc<[RowMask]>,
    sets: ByParity<Arc<[ColumnSet]>>,
}

/// Those of one slab.
struct Leads {
    /// An index into the splits.
    split: usize,
    masks: Vec<RowMask>,
}

/// The unfilled rows, or columns; and those of them that have an open square of each colour.
struct OpenLines<A> {
    unfilled: Lines<A>,
    open_to: ByColour<Lines<A>>,
}

impl<A: Axis> OpenLines<A> {
    fn count(&self, parity: Parity) -> usize {
        self.unfilled.mask(parity).len()
    }

    /// In ascending order, each way to give `size` lines of one parity to the dark queens.
    fn choices(&self, parity: Parity, size: usize) -> Vec<Mask<A>> {
        let unfilled = self.unfilled.mask(parity);
        let open_to = ByColour::from_fn(|colour| self.open_to[colour].mask(parity));
        let is_possible = |&dark: &Mask<A>| {
            let light = unfilled.without(dark);
            dark.len() == size
                && dark.without(open_to.dark).bits() == 0
                && light.without(open_to.light).bits() == 0
        };
        (0..=unfilled.bits())
            .map(Mask::new)
            .filter(is_possible)
            .collect()
    }
}

impl Constrained {
    pub fn new(squares: &Squares) -> Constrained {
        let open_to = |colour: Colour, row| {
            squares
                .open_in(row)
                .and(Columns::all(colour.across(Parity::of(row))))
        };
        let all_rows = || squares.rows().iter();
        let rows: OpenLines<_> = OpenLines {
            unfilled: squares.rows(),
            open_to: ByColour::from_fn(|colour| {
                all_rows()
                    .filter(|&row| open_to(colour, row).len() > 0)
                    .collect()
            }),
        };
        let columns = OpenLines {
            unfilled: squares.columns(),
            open_to: ByColour::from_fn(|colour| {
                all_rows()
                    .flat_map(|row| open_to(colour, row).iter())
                    .collect()
            }),
        };

        let mut splits = Vec::new();
        let mut slabs = Vec::new();
        for even_size in 0..=rows.count(Parity::Even) {
            // The light queens take the other even rows to the other odd columns.
            let odd_size =
                (even_size + columns.count(Parity::Odd)).checked_sub(rows.count(Parity::Even));
            let Some(odd_size) = odd_size else { continue };
            let dark = even_size + odd_size;
            let Some(light) = squares.rows().len().checked_sub(dark) else {
                continue;
            };
            // With the placed queens a colour's two arms are of a size, which keeps each to twelve.
            if !has_room_for_both(squares.n, squares.placed.dark + dark) {
                continue;
            }
            let leads = rows.choices(Parity::Odd, odd_size);
            let runs = leads
                .len()
                .div_ceil(grain::leads_in_slab(squares.rows().len()));
            for index in 0..runs {
                slabs.push(Leads {
                    split: splits.len(),
                    masks: leads[run(leads.len(), runs, index)].to_vec(),
                });
            }
            let sizes = ByParity {
                even: even_size,
                odd: odd_size,
            };
            let sets = |parity| {
                columns
                    .choices(parity, sizes[parity])
                    .into_iter()
                    .map(ColumnSet::plain)
            };
            splits.push(Split {
                crowd: light.max(dark),
                partners: rows.choices(Parity::Even, even_size).into(),
                sets: ByParity::from_fn(|parity| sets(parity).collect()),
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
        let split = &self.splits[self.slabs[index].split];
        Slab {
            crowd: split.crowd,
            stretches: Stretches::whole(),
            groups: split.partners.clone(),
            sets: split.sets.clone(),
        }
    }

    fn patterns(&self, index: usize, partner: RowMask, _: Range<usize>) -> Vec<Pattern> {
        let pattern = |&lead| Pattern {
            rows: Rows::of_masks(ByParity {
                even: partner,
                odd: lead,
            }),
            colour: Colour::Dark,
            weights: TieWeights::all(1),
        };
        self.slabs[index].masks.iter().map(pattern).collect()
    }
}
