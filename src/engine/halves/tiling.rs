//! Cuts a count into units. A unit is a tile of column sets, or on large boards one column set
//! with its belt: the queens of the rows next to the middle.
//!
//! Checkpoints refer to units by index, so any change to the numbering, or to the solutions that a
//! unit holds, needs a new plan version.

use super::frame::{Rank, rank};
use crate::board::{low_bits, reversed};

/// The upper half's columns on one side of the board.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flank {
    pub columns: u32,
    pub rank: Rank,
}

/// How finely a board is cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grain {
    /// Left and right sides in a tile.
    pub tile: usize,
    /// Whether a unit fixes a belt.
    pub belt: bool,
}

impl Grain {
    pub fn for_board(n: usize) -> Grain {
        let tile = match n {
            ..=19 => 32,
            21 => 8,
            20 | 22 | 23 => 2,
            _ => 1,
        };
        Grain {
            tile,
            belt: n >= 26,
        }
    }
}

/// Column sets that pair any of `lefts` with any of `rights`.
struct Pairing {
    middle: Option<usize>,
    ranked: bool,
    /// Both sorted by rank.
    lefts: Vec<Flank>,
    rights: Vec<Flank>,
}

/// The tiles of a pairing that have the same left sides.
struct Stripe {
    first_tile: u64,
    pairing: u32,
    first_left: u32,
}

pub(super) struct Tiling {
    half: usize,
    grain: Grain,
    pairings: Vec<Pairing>,
    stripes: Vec<Stripe>,
    tile_count: u64,
}

#[derive(Debug)]
pub(super) struct Unit<'a> {
    /// On an odd board, the column of the middle row's queen.
    pub middle: Option<usize>,
    /// Whether the ranking of arms applies. If not, the middle queen is left of the centre.
    pub ranked: bool,
    pub lefts: &'a [Flank],
    pub rights: &'a [Flank],
    /// Which of its columns each half gives to its row next to the middle, upper half first.
    pub belt: Option<[usize; 2]>,
}

impl Tiling {
    pub fn new(n: usize, grain: Grain) -> Tiling {
        let half = n / 2;
        let grain = Grain {
            belt: grain.belt && half > 0,
            tile: if grain.belt { 1 } else { grain.tile },
        };
        let middles: Vec<_> = if n.is_multiple_of(2) {
            vec![None]
        } else {
            (0..=half).map(Some).collect()
        };
        let pairings: Vec<_> = middles
            .into_iter()
            .flat_map(|middle| pairings(n, middle))
            .collect();
        let mut stripes = Vec::new();
        let mut tile_count = 0;
        for (index, pairing) in pairings.iter().enumerate() {
            for (chunk, lefts) in pairing.lefts.chunks(grain.tile).enumerate() {
                let highest = lefts[lefts.len() - 1].rank;
                let rights = pairing
                    .rights
                    .partition_point(|right| right.rank <= highest);
                let first_left = (chunk * grain.tile) as u32;
                stripes.push(Stripe {
                    first_tile: tile_count,
                    pairing: index as u32,
                    first_left,
                });
                tile_count += rights.div_ceil(grain.tile) as u64;
            }
        }
        Tiling {
            half,
            grain,
            pairings,
            stripes,
            tile_count,
        }
    }

    pub fn unit_count(&self) -> u64 {
        self.tile_count * self.belts()
    }

    pub fn unit(&self, index: u64) -> Unit<'_> {
        let tile = index / self.belts();
        let belt = (index % self.belts()) as usize;
        let stripe = &self.stripes[self.stripes.partition_point(|s| s.first_tile <= tile) - 1];
        let pairing = &self.pairings[stripe.pairing as usize];
        let lefts = &pairing.lefts[stripe.first_left as usize..];
        let rights = &pairing.rights[(tile - stripe.first_tile) as usize * self.grain.tile..];
        Unit {
            middle: pairing.middle,
            ranked: pairing.ranked,
            lefts: &lefts[..lefts.len().min(self.grain.tile)],
            rights: &rights[..rights.len().min(self.grain.tile)],
            belt: self
                .grain
                .belt
                .then(|| [belt / self.half, belt % self.half]),
        }
    }

    /// The indexes of the units that have `columns` among their left sides.
    #[cfg(test)]
    pub fn units_with_left(&self, columns: u32) -> impl Iterator<Item = u64> {
        let ends = self
            .stripes
            .iter()
            .skip(1)
            .map(|stripe| stripe.first_tile)
            .chain([self.tile_count]);
        let units =
            |(stripe, end): (&Stripe, u64)| stripe.first_tile * self.belts()..end * self.belts();
        let has_it = move |unit| {
            self.unit(unit)
                .lefts
                .iter()
                .any(|left| left.columns == columns)
        };
        self.stripes
            .iter()
            .zip(ends)
            .map(units)
            .filter(move |units| !units.is_empty() && has_it(units.start))
            .flatten()
    }

    fn belts(&self) -> u64 {
        if self.grain.belt {
            self.half.pow(2) as u64
        } else {
            1
        }
    }
}

/// The column sets to count for one middle queen, or for an even board.
fn pairings(n: usize, middle: Option<usize>) -> Vec<Pairing> {
    let half = n / 2;
    let ranked = middle.is_none_or(|column| column == half);
    // By number of columns, then by whether the edge column is one.
    let mut lefts = vec![[Vec::new(), Vec::new()]; half + 2];
    let mut rights = lefts.clone();
    for arm in 0..=low_bits(half) as u32 {
        let rank = if ranked { rank(arm, half) } else { 0 };
        let add = |sides: &mut Vec<[Vec<Flank>; 2]>, columns: u32| {
            sides[columns.count_ones() as usize][arm as usize & 1].push(Flank { columns, rank });
        };
        add(&mut rights, reversed(arm, half) << (n - half));
        // Flipping the board is used up here: by giving the first column to the lower half, or the
        // middle column to the upper.
        match middle {
            Some(column) if !ranked && arm >> column & 1 == 0 => add(&mut lefts, arm | 1 << half),
            _ if ranked && arm & 1 == 0 => add(&mut lefts, arm),
            _ => {}
        }
    }
    for sides in lefts.iter_mut().chain(&mut rights).flatten() {
        sides.sort_by_key(|side| side.rank);
    }
    let mut pairings = Vec::new();
    for on_left in 0..=half {
        for lefts in lefts[on_left].iter().filter(|sides| !sides.is_empty()) {
            for rights in rights[half - on_left]
                .iter()
                .filter(|sides| !sides.is_empty())
            {
                pairings.push(Pairing {
                    middle,
                    ranked,
                    lefts: lefts.clone(),
                    rights: rights.clone(),
                });
            }
        }
    }
    pairings
}
