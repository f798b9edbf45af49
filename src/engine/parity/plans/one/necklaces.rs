//! Ranks an arm's lines by properties that rotating and reversing them keep.

use crate::board::{low_bits, reversed};

/// `mask` rotated down by `steps` within its lowest `length` bits.
pub fn rotated(mask: u32, steps: usize, length: usize) -> u32 {
    let twice = u64::from(mask) << length | u64::from(mask);
    (twice >> (steps % length) & low_bits(length)) as u32
}

pub fn least_rotation(mask: u32, length: usize) -> u32 {
    (1..length).fold(mask, |least, steps| least.min(rotated(mask, steps, length)))
}

/// The masks of `length` bits, read as rings.
pub struct Necklaces {
    pub length: usize,
    least_rotation: Vec<u32>,
}

impl Necklaces {
    pub fn new(length: usize) -> Necklaces {
        let least_rotation = (0..1 << length)
            .map(|mask| least_rotation(mask, length))
            .collect();
        Necklaces {
            length,
            least_rotation,
        }
    }

    /// The *necklace* of a mask: the least of its rotations.
    pub fn of(&self, mask: u32) -> u32 {
        self.least_rotation[mask as usize]
    }

    pub fn of_reversal(&self, mask: u32) -> u32 {
        self.of(reversed(mask, self.length))
    }

    pub fn complement(&self, mask: u32) -> u32 {
        mask ^ low_bits(self.length) as u32
    }

    /// The number of different rotations.
    pub fn period(&self, mask: u32) -> usize {
        (1..self.length)
            .find(|&steps| rotated(mask, steps, self.length) == mask)
            .unwrap_or(self.length)
    }

    /// The masks with `size` bits, sorted by `rank`, then by necklace, then by value.
    pub fn sorted(&self, size: usize, rank: impl Fn(u32) -> u32) -> Vec<Ranked> {
        let masks = (0..1u32 << self.length).filter(|mask| mask.count_ones() as usize == size);
        let mut masks: Vec<_> = masks
            .map(|mask| Ranked {
                rank: rank(mask),
                necklace: self.of(mask),
                mask,
            })
            .collect();
        masks.sort_unstable();
        masks
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ranked {
    pub rank: u32,
    necklace: u32,
    pub mask: u32,
}

/// Those of some sorted masks that do not rank above `lead`.
pub fn up_to(sorted: &[Ranked], lead: u32) -> &[Ranked] {
    &sorted[..sorted.partition_point(|set| set.rank <= lead)]
}

/// Each rank among some sorted masks. A rank is itself one of the masks that have it.
pub fn ranks(sorted: &[Ranked]) -> impl Iterator<Item = u32> {
    sorted
        .iter()
        .filter(|set| set.rank == set.mask)
        .map(|set| set.rank)
}
