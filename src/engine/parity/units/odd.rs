//! The slabs of an empty board of odd size.
//!
//! Every symmetry keeps the dark squares dark. The *lead* is the odd rows of the dark queens, and
//! the *partner* their even rows, of which there is one more. Transposing the board exchanges the
//! lead with the odd columns, so those may not rank above it. Mirroring reverses the even columns, and
//! flipping reverses the rows.
//!
//! A group rotates the lead and the partner together. When one colour owns both of the top two
//! rows, the other only moves up, and keeps its matrix.

use super::necklaces::{Necklaces, Ranked, ranks, rotated, up_to};
use super::{ColumnSet, Pattern, Slab, Slabs, has_room};
use crate::board::reversed;
use crate::engine::parity::arm::board_lines;
use std::cmp::{Ordering, Reverse};

pub(super) struct OddBoard {
    n: usize,
    even: Necklaces,
    odd: Necklaces,
    /// By the size of the lead, the masks of an even arm and of an odd one.
    arms: Vec<[Vec<Ranked>; 2]>,
    leads: Vec<u32>,
}

/// The weight of something that is counted in place of its image if it is the lesser.
fn images(compared_to_image: Ordering) -> u8 {
    match compared_to_image {
        Ordering::Less => 2,
        Ordering::Equal => 1,
        Ordering::Greater => 0,
    }
}

fn crowd(n: usize, lead_size: usize) -> usize {
    let dark = 2 * lead_size + 1;
    dark.max(n - dark)
}

impl OddBoard {
    pub fn new(n: usize) -> OddBoard {
        let (even, odd) = (Necklaces::new(n / 2 + 1), Necklaces::new(n / 2));
        let sorted =
            |lines: &Necklaces, size| lines.sorted(size, |mask| lines.of(mask).min(lines.of_reversal(mask)));
        let (mut arms, mut leads) = (Vec::new(), Vec::new());
        for size in 0..=n / 2 {
            let is_possible = has_room(n, crowd(n, size));
            let masks =
                if is_possible { [sorted(&even, size + 1), sorted(&odd, size)] } else { Default::default() };
            leads.extend(ranks(&masks[1]));
            arms.push(masks);
        }
        OddBoard { n, even, odd, arms, leads }
    }

    /// How the necklaces of a lead and its partner compare to those of their reversals.
    fn compare_to_flipped(&self, lead: u32, partner: u32) -> Ordering {
        (lead, self.even.of(partner)).cmp(&(self.odd.of_reversal(lead), self.even.of_reversal(partner)))
    }
}

impl Slabs for OddBoard {
    fn len(&self) -> usize {
        self.leads.len()
    }

    fn slab(&self, index: usize) -> Slab {
        let lead = self.leads[index];
        let size = lead.count_ones() as usize;
        let [even_masks, odd_masks] = &self.arms[size];
        let even_masks = even_masks.iter().map(|set| set.mask);
        let weighed = |mask, order| ColumnSet { mask, is_tied: false, weight: images(order) };
        let mirrored = |mask: u32| weighed(mask, mask.cmp(&reversed(mask, self.even.length)));
        let mut even_sets: Vec<_> = even_masks.clone().map(mirrored).filter(|set| set.weight > 0).collect();
        even_sets.sort_by_key(|set| Reverse(set.weight));
        let odd_sets = up_to(odd_masks, lead).iter().map(|set| weighed(set.mask, set.rank.cmp(&lead)));
        Slab {
            crowd: crowd(self.n, size),
            groups: even_masks.filter(|&partner| self.compare_to_flipped(lead, partner).is_le()).collect(),
            sets: [even_sets.into(), odd_sets.collect()],
        }
    }

    fn add_patterns(&self, index: usize, partner: u32, patterns: &mut Vec<Pattern>) {
        let lead = self.leads[index];
        for steps in 0..self.odd.period(lead) {
            let rows = board_lines(rotated(partner, steps, self.even.length), 0)
                | board_lines(rotated(lead, steps, self.odd.length), 1);
            let weight =
                images(self.compare_to_flipped(lead, partner).then(rows.cmp(&reversed(rows, self.n))));
            if weight > 0 {
                patterns.push(Pattern { rows, colour: 0, weights: [[weight; 2]; 2] });
            }
        }
    }
}
