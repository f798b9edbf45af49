//! The slabs of an empty board of even size.
//!
//! Take the colour with more queens, or either if they are *balanced*. Its four arms have the same
//! size. The *lead* is the rows of its queens in even columns, and the *partner* its other rows.
//! Mirroring and transposing the board can make the lead any of the four arms, so it is the one of
//! highest rank. Flipping the board reverses the lead and the partner.
//!
//! A group is some rotations of one row pattern, taking the top row to the bottom each time. The
//! colour that does not own that row only moves up, and keeps its matrix.

use super::necklaces::{Necklaces, Ranked, ranks, rotated, up_to};
use super::slab::{Slab, Slabs};
use super::stretches::Stretches;
use crate::engine::parity::cell::{
    ByParity, Colour, ColumnMask, ColumnSet, Pattern, RowMask, Rows, SetWeight, TieWeights,
};
use crate::engine::parity::plans::room::has_room;
use std::ops::Range;
use std::sync::Arc;

// The four images of a cell share a weight of 4 among those that are taken. The rule is that of
// `docs/parity.md`, under "Ties", with every weight halved: flipping is dealt with apart.
const WEIGHTS_WITH_UNTIED_PARTNER: TieWeights = TieWeights([[4, 2], [2, 4]]);
const WEIGHTS_WITH_TIED_PARTNER: TieWeights = TieWeights([[2, 0], [0, 1]]);

pub struct EvenBoard {
    n: usize,
    necklaces: Necklaces,
    /// By size, the masks of an arm.
    arms: Vec<Vec<Ranked>>,
    leads: Vec<u32>,
}

impl EvenBoard {
    pub fn new(n: usize) -> EvenBoard {
        let mut board = EvenBoard {
            n,
            necklaces: Necklaces::new(n / 2),
            arms: Vec::new(),
            leads: Vec::new(),
        };
        for size in 0..=n / 2 {
            let is_possible = 4 * size >= n && has_room(n, 2 * size);
            let masks = if is_possible {
                board.necklaces.sorted(size, |mask| board.rank(mask))
            } else {
                Vec::new()
            };
            board.leads.extend(ranks(&masks));
            board.arms.push(masks);
        }
        board
    }

    fn is_balanced(&self, mask: u32) -> bool {
        4 * mask.count_ones() as usize == self.n
    }

    /// The necklaces of an arm as it is and flipped; then the same for the other colour's arm if
    /// they are balanced, or else these two again.
    fn images(&self, mask: u32) -> [u32; 4] {
        let necklaces = &self.necklaces;
        let other = if self.is_balanced(mask) {
            necklaces.complement(mask)
        } else {
            mask
        };
        [
            necklaces.of(mask),
            necklaces.of_reversal(mask),
            necklaces.of(other),
            necklaces.of_reversal(other),
        ]
    }

    fn rank(&self, mask: u32) -> u32 {
        self.images(mask).into_iter().fold(u32::MAX, u32::min)
    }

    /// The images of a lead and its partner together. Only the least of them is counted.
    fn pairs(&self, lead: u32, partner: u32) -> [(u32, u32); 4] {
        let leads = self.images(lead);
        let partners = self.images(partner);
        std::array::from_fn(|image| (leads[image], partners[image]))
    }
}

impl Slabs for EvenBoard {
    fn len(&self) -> usize {
        self.leads.len()
    }

    fn slab(&self, index: usize) -> Slab {
        let lead = self.leads[index];
        let size = lead.count_ones() as usize;
        let masks = up_to(&self.arms[size], lead);
        let is_least = |&partner: &u32| {
            let pairs = self.pairs(lead, partner);
            pairs.iter().all(|&pair| pairs[0] <= pair)
        };
        let set = |ranked: &Ranked| ColumnSet {
            mask: ColumnMask::new(ranked.mask),
            rank: ranked.rank,
            weight: SetWeight {
                is_tied: ranked.rank == lead,
                factor: 1,
            },
        };
        let sets: Arc<[_]> = masks.iter().map(set).collect();
        let groups = masks
            .iter()
            .map(|set| set.mask)
            .filter(is_least)
            .map(RowMask::new)
            .collect();
        let stretches = Stretches::new(self.n, 2 * size, lead, self.necklaces.period(lead));
        Slab {
            crowd: 2 * size,
            stretches,
            groups,
            sets: ByParity::from_fn(|_| sets.clone()),
        }
    }

    fn patterns(&self, index: usize, partner: RowMask, steps: Range<usize>) -> Vec<Pattern> {
        let lead = self.leads[index];
        let pairs = self.pairs(lead, partner.bits());
        let images = 4 / pairs.iter().filter(|&&pair| pair == pairs[0]).count() as u8;
        // Then flipping the board turns the odd rotations of such groups into their even ones.
        let is_own_reversal = pairs[1] == pairs[0];
        let mut weight = if is_own_reversal { 2 * images } else { images };
        if self.is_balanced(lead) {
            // Each cell is met from both of its colours.
            weight /= 2;
        }
        let is_partner_tied = self.rank(partner.bits()) == lead;
        let by_ties = if is_partner_tied {
            WEIGHTS_WITH_TIED_PARTNER
        } else {
            WEIGHTS_WITH_UNTIED_PARTNER
        };
        let rows = Rows::of_masks(ByParity {
            even: RowMask::new(lead),
            odd: partner,
        });
        // The board rotates by two rows for each step of the lead.
        (2 * steps.start - 1..2 * steps.end - 1)
            .filter(|moved| moved % 2 == 0 || !is_own_reversal)
            .map(|moved| Pattern {
                rows: Rows::new(rotated(rows.bits(), moved, self.n)),
                colour: if moved % 2 == 0 {
                    Colour::Dark
                } else {
                    Colour::Light
                },
                weights: by_ties.times(weight),
            })
            .collect()
    }
}
