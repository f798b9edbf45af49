//! Plan 2's units and weights, as `docs/parity.md` defines them.
//!
//! A cell is four choices of lines for the dark queens. Their even rows are the *lead*. A unit has
//! one lead, any odd rows, one *block* of choices of even columns, and one block of odd ones.

mod choices;

use super::room::has_room_for_both;
use crate::engine::parity::cell::{
    Axis, ByParity, Colour, ColumnAxis, ColumnSet, Parity, Pattern, RowAxis, Rows, SetWeight,
    Squares, TieWeights, Tile,
};
use choices::{Choice, Symmetry, choices_by_size};

// The eight images of a cell on an even board share a weight of 8 among those that are taken.
// `docs/parity.md`, under "Ties", shows where each of these numbers comes from. The order is
// [[neither set of columns ties, only the odd one], [only the even one, both]].
const WEIGHTS_WITH_UNTIED_ODD_ROWS: TieWeights = TieWeights([[8, 4], [4, 8]]);
const WEIGHTS_WITH_TIED_ODD_ROWS: TieWeights = TieWeights([[4, 0], [0, 2]]);

pub struct Units {
    symmetry: Symmetry,
    splits: Vec<Split>,
    leads: Vec<Lead>,
    len: u64,
}

/// The cells with one number of dark queens.
struct Split {
    odd_rows: Vec<Choice<RowAxis>>,
    blocks: ByParity<Vec<Block>>,
}

/// Choices of columns whose codes differ only in their lowest bits.
struct Block {
    lowest_rank: u32,
    choices: Vec<Choice<ColumnAxis>>,
}

struct Lead {
    even_rows: Choice<RowAxis>,
    /// An index into the splits.
    split: usize,
    first_unit: u64,
}

/// The number of low bits in which the codes of a block differ. Larger blocks make fuller families,
/// but also longer units.
#[derive(Clone, Copy)]
pub struct BlockBits {
    /// For the columns of which the colour with more queens makes its families. It costs most.
    pub wide: u32,
    pub narrow: u32,
}

impl BlockBits {
    pub fn of(squares: &Squares) -> BlockBits {
        match squares.rows().len() {
            ..=28 => BlockBits {
                wide: 14,
                narrow: 10,
            },
            29 | 30 => BlockBits {
                wide: 12,
                narrow: 9,
            },
            _ => BlockBits {
                wide: 10,
                narrow: 8,
            },
        }
    }

    /// Dark's families are of odd columns, and light's of even ones. `families/` transposes the
    /// board, and so calls them rows.
    fn for_columns(self, parity: Parity, larger: Colour) -> u32 {
        if parity == larger.across(Parity::Odd) {
            self.wide
        } else {
            self.narrow
        }
    }
}

impl Split {
    /// Those that hold a choice which does not rank above the `lead`.
    fn blocks_beside(&self, lead: &Choice<RowAxis>, parity: Parity) -> Vec<&Block> {
        self.blocks[parity]
            .iter()
            .filter(|block| block.lowest_rank <= lead.rank)
            .collect()
    }

    fn units_of(&self, lead: &Choice<RowAxis>) -> u64 {
        let blocks = ByParity::from_fn(|parity| self.blocks_beside(lead, parity).len() as u64);
        blocks.even * blocks.odd
    }
}

impl Units {
    pub fn new(squares: &Squares) -> Units {
        Units::with_blocks_of(BlockBits::of(squares), squares)
    }

    pub fn with_blocks_of(bits: BlockBits, squares: &Squares) -> Units {
        let n = squares.n;
        let symmetry = Symmetry::of(squares);
        let rows = ByParity::from_fn(|parity| choices_by_size(n, squares.rows(), parity, symmetry));
        let columns =
            ByParity::from_fn(|parity| choices_by_size(n, squares.columns(), parity, symmetry));

        let mut units = Units {
            symmetry,
            splits: Vec::new(),
            leads: Vec::new(),
            len: 0,
        };
        for even_size in 0..rows.even.len().min(columns.even.len()) {
            // The light queens take the other even rows to the other odd columns.
            let odd_size = (even_size + columns.odd.len()).checked_sub(rows.even.len());
            let Some(odd_size) = odd_size.filter(|&size| size < rows.odd.len()) else {
                continue;
            };
            let dark = squares.placed.dark + even_size + odd_size;
            let larger = if 2 * dark >= n {
                Colour::Dark
            } else {
                Colour::Light
            };
            // Mirroring an even board exchanges the colours.
            let is_a_mirror_image = symmetry == Symmetry::EvenBoard && larger == Colour::Light;
            if is_a_mirror_image || !has_room_for_both(n, dark) {
                continue;
            }
            let sizes = ByParity {
                even: even_size,
                odd: odd_size,
            };
            let split = Split {
                odd_rows: rows.odd[odd_size].clone(),
                blocks: ByParity::from_fn(|parity| {
                    blocks(
                        &columns[parity][sizes[parity]],
                        bits.for_columns(parity, larger),
                    )
                }),
            };
            units.add(split, &rows.even[even_size]);
        }
        units
    }

    fn add(&mut self, split: Split, even_rows: &[Choice<RowAxis>]) {
        for &choice in even_rows {
            // Otherwise its complement has the same rank, and leads in its place.
            if self.symmetry == Symmetry::None || choice.rank == choice.code {
                self.leads.push(Lead {
                    even_rows: choice,
                    split: self.splits.len(),
                    first_unit: self.len,
                });
                self.len += split.units_of(&choice);
            }
        }
        self.splits.push(split);
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The cells of a unit. Its patterns are all dark, and all have the same even rows.
    pub fn tile(&self, unit: u64) -> Tile {
        let lead = &self.leads[self.leads.partition_point(|lead| lead.first_unit <= unit) - 1];
        let split = &self.splits[lead.split];
        let place = (unit - lead.first_unit) as usize;
        let lead = &lead.even_rows;
        let blocks = ByParity::from_fn(|parity| split.blocks_beside(lead, parity));
        let block = ByParity {
            even: blocks.even[place / blocks.odd.len()],
            odd: blocks.odd[place % blocks.odd.len()],
        };
        let sets = ByParity::from_fn(|parity| {
            let taken = not_above(lead, &block[parity].choices);
            taken
                .map(|columns| self.column_set(lead, columns, parity))
                .collect()
        });
        let patterns =
            not_above(lead, &split.odd_rows).map(|odd_rows| self.pattern(lead, odd_rows));
        Tile {
            patterns: patterns.collect(),
            sets,
        }
    }

    fn pattern(&self, lead: &Choice<RowAxis>, odd_rows: &Choice<RowAxis>) -> Pattern {
        let weights = match self.symmetry {
            Symmetry::EvenBoard if odd_rows.rank == lead.rank => WEIGHTS_WITH_TIED_ODD_ROWS,
            Symmetry::EvenBoard => WEIGHTS_WITH_UNTIED_ODD_ROWS,
            Symmetry::OddBoard | Symmetry::None => TieWeights::all(lead.images),
        };
        let rows = Rows::of_masks(ByParity {
            even: lead.mask,
            odd: odd_rows.mask,
        });
        Pattern {
            rows,
            colour: Colour::Dark,
            weights,
        }
    }

    fn column_set(
        &self,
        lead: &Choice<RowAxis>,
        columns: &Choice<ColumnAxis>,
        parity: Parity,
    ) -> ColumnSet {
        let weight = match self.symmetry {
            Symmetry::EvenBoard => SetWeight {
                is_tied: columns.rank == lead.rank,
                factor: 1,
            },
            // It also stands for the transposed cell, in which these columns are the lead.
            Symmetry::OddBoard if parity == Parity::Even && columns.rank < lead.rank => {
                SetWeight::untied(2 * columns.images)
            }
            Symmetry::OddBoard | Symmetry::None => SetWeight::untied(columns.images),
        };
        ColumnSet {
            weight,
            ..ColumnSet::plain(columns.mask)
        }
    }
}

/// A cell is taken only if none of its choices ranks above its lead.
fn not_above<'a, A: Axis>(
    lead: &Choice<RowAxis>,
    choices: &'a [Choice<A>],
) -> impl Iterator<Item = &'a Choice<A>> {
    choices.iter().filter(|choice| choice.rank <= lead.rank)
}

fn blocks(choices: &[Choice<ColumnAxis>], bits: u32) -> Vec<Block> {
    let block = |choices: &[Choice<ColumnAxis>]| Block {
        lowest_rank: choices
            .iter()
            .fold(u32::MAX, |lowest, choice| lowest.min(choice.rank)),
        choices: choices.to_vec(),
    };
    choices
        .chunk_by(|a, b| a.code >> bits == b.code >> bits)
        .map(block)
        .collect()
}
