//! The slabs of an empty board of odd size.
//!
//! Every symmetry keeps the colours. Take the colour with more queens: the *lead* is the rows of its
//! queens in even columns, and the *partner* its other rows. Transposing the board exchanges the
//! lead with that colour's columns of the same parity, so those may not rank above it. Flipping
//! reverses the rows, and mirroring the odd columns: a join is the quicker the more sets of even
//! columns it has.
//!
//! A group rotates the lead and the partner together. When one colour owns both of the top two
//! rows, the other only moves up, and keeps its matrix.

use super::necklaces::{Necklaces, Ranked, ranks, rotated, up_to};
use super::{ColumnSet, Pattern, Slab, Slabs, Stretches, has_room};
use crate::board::reversed;
use crate::engine::parity::arm::board_lines;
use std::cmp::{Ordering, Reverse};
use std::ops::Range;
use std::sync::Arc;

/// The cells with one number of queens in the crowded colour.
struct Crowd {
    crowd: usize,
    /// That colour, which is also the parity of the lead's rows: dark has an odd number of queens.
    colour: usize,
    /// The masks of the lead's length and size, and those of the partner's.
    leads: Vec<Ranked>,
    partners: Vec<Ranked>,
    /// Every set of columns of the partner's parity.
    other_columns: Arc<[ColumnSet]>,
}

pub(super) struct OddBoard {
    n: usize,
    /// For even lines, and for odd ones.
    necklaces: [Necklaces; 2],
    crowds: Vec<Crowd>,
    /// A crowd, and a lead.
    slabs: Vec<(usize, u32)>,
}

/// The weight of something that is counted in place of its image if it is the lesser.
fn images(compared_to_image: Ordering) -> u8 {
    match compared_to_image {
        Ordering::Less => 2,
        Ordering::Equal => 1,
        Ordering::Greater => 0,
    }
}

/// Those of some `sets` of odd columns that mirroring leaves to count, in runs of equal weight.
fn mirrored(sets: impl Iterator<Item = ColumnSet>, length: usize) -> Arc<[ColumnSet]> {
    let images = |mask: u32| images(mask.cmp(&reversed(mask, length)));
    let weighed = |set: ColumnSet| ColumnSet {
        weight: set.weight * images(set.mask),
        ..set
    };
    let mut sets: Vec<_> = sets.map(weighed).filter(|set| set.weight > 0).collect();
    sets.sort_by_key(|set| Reverse(set.weight));
    sets.into()
}

impl OddBoard {
    pub fn new(n: usize) -> OddBoard {
        let necklaces = [Necklaces::new(n / 2 + 1), Necklaces::new(n / 2)];
        let sorted = |lines: &Necklaces, size| {
            lines.sorted(size, |mask| lines.of(mask).min(lines.of_reversal(mask)))
        };
        let mut crowds = Vec::new();
        let mut slabs = Vec::new();
        for crowd in (n / 2 + 1..=n).filter(|&crowd| has_room(n, crowd)) {
            let colour = 1 - crowd % 2;
            let leads = sorted(&necklaces[colour], crowd.div_ceil(2));
            slabs.extend(ranks(&leads).map(|lead| (crowds.len(), lead)));
            let partners = sorted(&necklaces[1 - colour], crowd / 2);
            let sets = partners.iter().map(|set| ColumnSet::plain(set.mask));
            let other_columns = if colour == 0 {
                mirrored(sets, n / 2)
            } else {
                sets.collect()
            };
            crowds.push(Crowd {
                crowd,
                colour,
                leads,
                partners,
                other_columns,
            });
        }
        OddBoard {
            n,
            necklaces,
            crowds,
            slabs,
        }
    }

    /// For the lead of `colour`, and for its partner.
    fn necklaces(&self, colour: usize) -> [&Necklaces; 2] {
        [&self.necklaces[colour], &self.necklaces[1 - colour]]
    }

    /// How the necklaces of a lead and its partner compare to those of their reversals.
    fn compare_to_flipped(&self, colour: usize, lead: u32, partner: u32) -> Ordering {
        let [leads, partners] = self.necklaces(colour);
        (lead, partners.of(partner)).cmp(&(leads.of_reversal(lead), partners.of_reversal(partner)))
    }
}

impl Slabs for OddBoard {
    fn len(&self) -> usize {
        self.slabs.len()
    }

    fn slab(&self, index: usize) -> Slab {
        let (crowd, lead) = self.slabs[index];
        let Crowd {
            crowd,
            colour,
            ref leads,
            ref partners,
            ref other_columns,
        } = self.crowds[crowd];
        let weighed = |set: &Ranked| ColumnSet {
            weight: images(set.rank.cmp(&lead)),
            ..ColumnSet::plain(set.mask)
        };
        let transposed = up_to(leads, lead).iter().map(weighed);
        let sets = if colour == 0 {
            [transposed.collect(), other_columns.clone()]
        } else {
            [other_columns.clone(), mirrored(transposed, self.n / 2)]
        };
        let is_counted = |&partner: &u32| self.compare_to_flipped(colour, lead, partner).is_le();
        let stretches = Stretches::new(self.n, crowd, lead, self.necklaces[colour].period(lead));
        let groups = partners
            .iter()
            .map(|set| set.mask)
            .filter(is_counted)
            .collect();
        Slab {
            crowd,
            stretches,
            groups,
            sets,
        }
    }

    fn patterns(&self, index: usize, partner: u32, steps: Range<usize>) -> Vec<Pattern> {
        let (crowd, lead) = self.slabs[index];
        let colour = self.crowds[crowd].colour;
        let by_necklaces = self.compare_to_flipped(colour, lead, partner);
        let mut patterns = Vec::new();
        for steps in steps {
            let lines = |mask, parity: usize| {
                board_lines(
                    rotated(mask, steps, self.necklaces[parity].length),
                    parity as u32,
                )
            };
            let rows = lines(lead, colour) | lines(partner, 1 - colour);
            let weight = images(by_necklaces.then(rows.cmp(&reversed(rows, self.n))));
            if weight > 0 {
                patterns.push(Pattern {
                    rows,
                    colour: colour as u8,
                    weights: [[weight; 2]; 2],
                });
            }
        }
        patterns
    }
}
