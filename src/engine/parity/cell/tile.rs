//! A tile of cells, and the weight of each: the number of cells with the same count that it stands
//! for, by symmetry.

use super::{ByParity, Colour, ColumnMask, Parity, Rows, Side, run_of_sets};
use crate::engine::Description;

/// The rows that one colour has. The other colour has the rest of the unfilled ones.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub rows: Rows,
    pub colour: Colour,
    pub weights: TieWeights,
}

/// The even columns, or the odd ones, that a pattern's colour has.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSet {
    pub mask: ColumnMask,
    /// A long list is cut only where this changes, as the join's shifts need whole ranks. It is
    /// plan 1's rank: plan 2 has used its own by the time that it makes a tile.
    pub rank: u32,
    pub weight: SetWeight,
}

/// A pattern's factor in the weight of a cell. It is indexed by whether the cell's even columns
/// are tied, and then by whether its odd ones are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TieWeights(pub [[u8; 2]; 2]);

/// What a set of columns brings to the weight of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetWeight {
    /// Whether it ranks as high as the lead does, on an even board. The plans define those.
    pub is_tied: bool,
    pub factor: u8,
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub patterns: Vec<Pattern>,
    pub sets: ByParity<Vec<ColumnSet>>,
}

impl Pattern {
    pub fn colour_of(&self, side: Side) -> Colour {
        match side {
            Side::Named => self.colour,
            Side::Other => self.colour.other(),
        }
    }

    pub fn side_of(&self, colour: Colour) -> Side {
        if colour == self.colour {
            Side::Named
        } else {
            Side::Other
        }
    }

    /// The weight of its cell with these `sets` of columns.
    pub fn weight(&self, sets: ByParity<&ColumnSet>) -> u128 {
        self.weights.with(ByParity {
            even: sets.even.weight,
            odd: sets.odd.weight,
        })
    }
}

impl TieWeights {
    /// The same, whatever is tied.
    pub fn all(weight: u8) -> TieWeights {
        TieWeights([[weight; 2]; 2])
    }

    pub fn times(self, factor: u8) -> TieWeights {
        TieWeights(self.0.map(|weights| weights.map(|weight| weight * factor)))
    }

    /// The weight of a cell whose sets of columns bring these.
    pub fn with(self, sets: ByParity<SetWeight>) -> u128 {
        let by_ties = self.0[usize::from(sets.even.is_tied)][usize::from(sets.odd.is_tied)];
        u128::from(by_ties * sets.even.factor * sets.odd.factor)
    }
}

impl SetWeight {
    pub fn untied(factor: u8) -> SetWeight {
        SetWeight {
            is_tied: false,
            factor,
        }
    }
}

impl ColumnSet {
    /// One that stands only for itself.
    pub fn plain(mask: ColumnMask) -> ColumnSet {
        ColumnSet {
            mask,
            rank: mask.bits(),
            weight: SetWeight::untied(1),
        }
    }
}

impl Tile {
    /// Checkpoints hold a checksum of this, so it can never change.
    pub fn describe(&self, description: &mut Description) {
        for pattern in &self.patterns {
            description.number(pattern.rows.bits().into());
            description.number((pattern.colour == Colour::Light).into());
            for &weight in pattern.weights.0.as_flattened() {
                description.number(weight.into());
            }
        }
        for set in self.sets.even.iter().chain(&self.sets.odd) {
            let mask = u64::from(set.mask.bits());
            description.number(
                mask << 16 | u64::from(set.weight.is_tied) << 8 | u64::from(set.weight.factor),
            );
        }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() || self.sets.even.is_empty() || self.sets.odd.is_empty()
    }

    /// Whether all its cells have the same columns.
    pub fn has_one_set_each_way(&self) -> bool {
        self.sets.even.len() == 1 && self.sets.odd.len() == 1
    }

    /// By its patterns, or if it has only one, by its columns. It must have more than one cell.
    pub fn halves(&self) -> Vec<Tile> {
        if self.patterns.len() == 1 {
            assert!(!self.has_one_set_each_way(), "a cell has no halves");
            return self.halves_by_columns();
        }
        let half = |patterns: &[Pattern]| Tile {
            patterns: patterns.to_vec(),
            sets: self.sets.clone(),
        };
        self.patterns
            .chunks(self.patterns.len().div_ceil(2))
            .map(half)
            .collect()
    }

    /// By the longer of its lists of sets.
    pub fn halves_by_columns(&self) -> Vec<Tile> {
        let longer = if self.sets.even.len() > self.sets.odd.len() {
            Parity::Even
        } else {
            Parity::Odd
        };
        let half = |index| {
            let mut tile = self.clone();
            tile.sets[longer] = run_of_sets(&self.sets[longer], 2, index).to_vec();
            tile
        };
        vec![half(0), half(1)]
    }
}
