//! The slabs of an empty board of odd size.
//!
//! Every symmetry keeps the colours. Take the colour with more queens: the *lead* is the rows of
//! its queens in even columns, and the *partner* its other rows. Transposing the board exchanges
//! the lead with that colour's columns of the same parity, so those may not rank above it. Flipping
//! reverses the rows, and mirroring the odd columns: a join is the quicker the more sets of even
//! columns it has.
//!
//! A group rotates the lead and the partner together. When one colour owns both of the top two
//! rows, the other only moves up, and keeps its matrix.

use super::necklaces::{Necklaces, Ranked, ranks, rotated, up_to};
use super::slab::{Slab, Slabs};
use super::stretches::Stretches;
use crate::board::reversed;
use crate::engine::parity::cell::{
    ByParity, Colour, ColumnMask, ColumnSet, Parity, Pattern, RowMask, Rows, SetWeight, TieWeights,
};
use crate::engine::parity::plans::room::has_room;
use std::cmp::{Ordering, Reverse};
use std::ops::Range;
use std::sync::Arc;

pub struct OddBoard {
    n: usize,
    necklaces: ByParity<Necklaces>,
    crowds: Vec<Crowd>,
    slabs: Vec<Lead>,
}

/// The cells with one number of queens in the crowded colour.
struct Crowd {
    queens: usize,
    /// Dark has an odd number of queens.
    colour: Colour,
    /// The masks of the lead's length and size.
    leads: Vec<Ranked>,
    /// Those of the partner's.
    partners: Vec<Ranked>,
    /// Every set of columns of the partner's parity.
    other_columns: Arc<[ColumnSet]>,
}

/// That of one slab.
struct Lead {
    /// An index into the crowds.
    crowd: usize,
    mask: u32,
}

/// The parity of the rows of a colour's lead.
fn lead_parity(colour: Colour) -> Parity {
    colour.across(Parity::Even)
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
    let mut kept = Vec::new();
    for mut set in sets {
        let mask = set.mask.bits();
        set.weight.factor *= images(mask.cmp(&reversed(mask, length)));
        if set.weight.factor > 0 {
            kept.push(set);
        }
    }
    kept.sort_by_key(|set| Reverse(set.weight.factor));
    kept.into()
}

impl OddBoard {
    pub fn new(n: usize) -> OddBoard {
        let necklaces = ByParity {
            even: Necklaces::new(n / 2 + 1),
            odd: Necklaces::new(n / 2),
        };
        let sorted = |parity, size| {
            let lines: &Necklaces = &necklaces[parity];
            lines.sorted(size, |mask| lines.of(mask).min(lines.of_reversal(mask)))
        };
        let mut crowds = Vec::new();
        let mut slabs = Vec::new();
        for queens in (n / 2 + 1..=n).filter(|&queens| has_room(n, queens)) {
            let colour = if queens % 2 == 1 {
                Colour::Dark
            } else {
                Colour::Light
            };
            let leads = sorted(lead_parity(colour), queens.div_ceil(2));
            slabs.extend(ranks(&leads).map(|mask| Lead {
                crowd: crowds.len(),
                mask,
            }));
            let partners = sorted(lead_parity(colour).other(), queens / 2);
            let sets = partners
                .iter()
                .map(|set| ColumnSet::plain(ColumnMask::new(set.mask)));
            let other_columns = match colour {
                Colour::Dark => mirrored(sets, n / 2),
                Colour::Light => sets.collect(),
            };
            crowds.push(Crowd {
                queens,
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

    /// How the necklaces of a lead and its partner compare to those of their reversals.
    fn compare_to_flipped(&self, colour: Colour, lead: u32, partner: u32) -> Ordering {
        let leads = &self.necklaces[lead_parity(colour)];
        let partners = &self.necklaces[lead_parity(colour).other()];
        let by_lead = lead.cmp(&leads.of_reversal(lead));
        by_lead.then(partners.of(partner).cmp(&partners.of_reversal(partner)))
    }
}

impl Slabs for OddBoard {
    fn len(&self) -> usize {
        self.slabs.len()
    }

    fn slab(&self, index: usize) -> Slab {
        let lead = self.slabs[index].mask;
        let crowd = &self.crowds[self.slabs[index].crowd];
        let like_the_lead = up_to(&crowd.leads, lead).iter().map(|set| ColumnSet {
            weight: SetWeight::untied(images(set.rank.cmp(&lead))),
            ..ColumnSet::plain(ColumnMask::new(set.mask))
        });
        let sets = match crowd.colour {
            Colour::Dark => ByParity {
                even: like_the_lead.collect(),
                odd: crowd.other_columns.clone(),
            },
            Colour::Light => ByParity {
                even: crowd.other_columns.clone(),
                odd: mirrored(like_the_lead, self.n / 2),
            },
        };
        let is_counted =
            |&partner: &u32| self.compare_to_flipped(crowd.colour, lead, partner).is_le();
        let partners = crowd.partners.iter().map(|set| set.mask).filter(is_counted);
        let period = self.necklaces[lead_parity(crowd.colour)].period(lead);
        Slab {
            crowd: crowd.queens,
            stretches: Stretches::new(self.n, crowd.queens, lead, period),
            groups: partners.map(RowMask::new).collect(),
            sets,
        }
    }

    fn patterns(&self, index: usize, partner: RowMask, steps: Range<usize>) -> Vec<Pattern> {
        let lead = self.slabs[index].mask;
        let colour = self.crowds[self.slabs[index].crowd].colour;
        let by_necklaces = self.compare_to_flipped(colour, lead, partner.bits());
        let mut patterns = Vec::new();
        for steps in steps {
            let rows = Rows::of_masks(ByParity::from_fn(|parity| {
                let mask = if parity == lead_parity(colour) {
                    lead
                } else {
                    partner.bits()
                };
                RowMask::new(rotated(mask, steps, self.necklaces[parity].length))
            }));
            let by_rows = rows.bits().cmp(&reversed(rows.bits(), self.n));
            let weight = images(by_necklaces.then(by_rows));
            if weight > 0 {
                patterns.push(Pattern {
                    rows,
                    colour,
                    weights: TieWeights::all(weight),
                });
            }
        }
        patterns
    }
}
