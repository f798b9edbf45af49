//! Plan 2's cut into units, and its weights. `docs/parity.md` states it for outside programs, and checkpoints
//! refer to units by index, so any change here needs a new plan version.
//!
//! A unit has one *lead*, the even rows of the dark queens; any odd rows; and a *block* of sets of even columns,
//! and one of odd ones.

use crate::Board;
use crate::board::{Partial, ones, reversed};
use crate::engine::parity::arm::board_lines;
use crate::engine::parity::units::{ColumnSet, Pattern, Tile, has_room};

/// By whether the odd rows, the even columns and the odd columns tie with the lead on an even board. The
/// images of a cell share a weight of 8; of three that tie, one takes it all, to keep to whole numbers.
const TIE_WEIGHTS: [[[u8; 2]; 2]; 2] = [[[8, 4], [4, 8]], [[4, 0], [0, 2]]];

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    None,
    EvenBoard,
    OddBoard,
}

/// Some lines of one parity, for the dark queens.
#[derive(Clone, Copy)]
struct Choice {
    /// Bit `i` is line `2i`, or `2i + 1`.
    lines: u32,
    /// Bit `i` is the `i`th of those from the edges in.
    mask: u32,
    /// It is left out beside a lead of a lower one.
    rank: u32,
    /// How many choices it stands for, by a mirror of an odd board.
    images: u8,
}

/// The cells with one number of dark queens.
struct Split {
    odd_rows: Vec<Choice>,
    /// Of even columns, and of odd ones; each with its lowest rank.
    blocks: [Vec<(u32, Vec<Choice>)>; 2],
}

impl Split {
    fn blocks(&self, parity: usize, lead: Choice) -> impl Iterator<Item = &[Choice]> {
        let allowed = self.blocks[parity]
            .iter()
            .filter(move |(lowest, _)| *lowest <= lead.rank);
        allowed.map(|(_, block)| &block[..])
    }
}

pub(super) struct Ranges {
    symmetry: Symmetry,
    splits: Vec<Split>,
    /// For each lead: its first unit, and its split.
    leads: Vec<(u64, usize, Choice)>,
    pub len: u64,
}

impl Ranges {
    /// The masks of a block differ only in so many of their lowest bits: for the colour with more queens, which
    /// costs most, and for the other. Larger blocks make fuller families, but also longer units.
    pub fn free_bits(start: &Partial) -> [u32; 2] {
        match start.rows_left() {
            ..=28 => [14, 10],
            29 | 30 => [12, 9],
            _ => [10, 8],
        }
    }

    pub fn new(board: &Board, start: &Partial, [wide, narrow]: [u32; 2]) -> Ranges {
        let n = board.n();
        let symmetry = match n % 2 {
            _ if n < 2 || !board.is_empty() => Symmetry::None,
            0 => Symmetry::EvenBoard,
            _ => Symmetry::OddBoard,
        };
        let [even_rows, odd_rows, even_columns, odd_columns] = [
            (start.rows, 0),
            (start.rows, 1),
            (start.columns, 0),
            (start.columns, 1),
        ]
        .map(|(unfilled, parity)| choices_by_size(n, unfilled, parity, symmetry));
        let placed_on_dark = board
            .queens()
            .filter(|queen| (queen.row + queen.column) % 2 == 0)
            .count();

        let mut ranges = Ranges {
            symmetry,
            splits: Vec::new(),
            leads: Vec::new(),
            len: 0,
        };
        for (size, (leads, even_columns)) in even_rows.iter().zip(&even_columns).enumerate() {
            // The light queens take the other even rows to the other odd columns.
            let odd_size = (size + odd_columns.len()).checked_sub(even_rows.len());
            let Some(odd_size) = odd_size.filter(|&size| size < odd_rows.len()) else {
                continue;
            };
            let dark = placed_on_dark + size + odd_size;
            if !has_room(n, dark.max(n - dark)) || (symmetry == Symmetry::EvenBoard && 2 * dark < n)
            {
                continue;
            }
            // Dark's families are of odd columns, and light's of even ones.
            let [even_bits, odd_bits] = if 2 * dark >= n {
                [narrow, wide]
            } else {
                [wide, narrow]
            };
            let blocks = [
                blocks(even_columns, even_bits),
                blocks(&odd_columns[odd_size], odd_bits),
            ];
            let split = Split {
                odd_rows: odd_rows[odd_size].clone(),
                blocks,
            };
            for &lead in leads
                .iter()
                .filter(|lead| symmetry == Symmetry::None || lead.rank == lead.mask)
            {
                ranges.leads.push((ranges.len, ranges.splits.len(), lead));
                ranges.len +=
                    (split.blocks(0, lead).count() * split.blocks(1, lead).count()) as u64;
            }
            ranges.splits.push(split);
        }
        ranges
    }

    /// Its patterns all have the lead for their even rows.
    pub fn tile(&self, unit: u64) -> Tile {
        let (first_unit, split, lead) =
            self.leads[self.leads.partition_point(|&(first, ..)| first <= unit) - 1];
        let split = &self.splits[split];
        let place = (unit - first_unit) as usize;
        let is_allowed = |choice: &&Choice| choice.rank <= lead.rank;
        let is_tied =
            |choice: &Choice| self.symmetry == Symmetry::EvenBoard && choice.rank == lead.rank;
        let pattern = |odd_rows: &Choice| Pattern {
            rows: board_lines(lead.lines, 0) | board_lines(odd_rows.lines, 1),
            colour: 0,
            weights: match self.symmetry {
                Symmetry::EvenBoard => TIE_WEIGHTS[usize::from(is_tied(odd_rows))],
                Symmetry::OddBoard | Symmetry::None => [[lead.images; 2]; 2],
            },
        };
        let odd_blocks = split.blocks(1, lead).count();
        let sets = [(0, place / odd_blocks), (1, place % odd_blocks)].map(|(parity, block)| {
            let set = |choice: &Choice| {
                let is_transposed_too =
                    self.symmetry == Symmetry::OddBoard && parity == 0 && choice.rank < lead.rank;
                let weight = choice.images << u8::from(is_transposed_too);
                ColumnSet {
                    is_tied: is_tied(choice),
                    weight,
                    ..ColumnSet::plain(choice.lines)
                }
            };
            let block = split.blocks(parity, lead).nth(block).expect("it is a unit");
            block.iter().filter(is_allowed).map(set).collect()
        });
        Tile {
            patterns: split
                .odd_rows
                .iter()
                .filter(is_allowed)
                .map(pattern)
                .collect(),
            sets,
        }
    }
}

fn blocks(choices: &[Choice], free_bits: u32) -> Vec<(u32, Vec<Choice>)> {
    let lowest = |block: &[Choice]| {
        block
            .iter()
            .fold(u32::MAX, |lowest, set| lowest.min(set.rank))
    };
    let blocks = choices.chunk_by(|a, b| a.mask >> free_bits == b.mask >> free_bits);
    blocks
        .map(|block| (lowest(block), block.to_vec()))
        .collect()
}

/// Each way to choose among the `unfilled` lines of one parity, by how many it has, in order of mask.
fn choices_by_size(n: usize, unfilled: u64, parity: usize, symmetry: Symmetry) -> Vec<Vec<Choice>> {
    let mut order: Vec<_> = ones(unfilled).filter(|line| line % 2 == parity).collect();
    order.sort_by_key(|&line| line.min(n - 1 - line));
    let all = (1u32 << order.len()) - 1;
    let mut by_size = vec![Vec::new(); order.len() + 1];
    for mask in 0..=all {
        let size = mask.count_ones() as usize;
        let lines = ones(mask.into()).map(|bit| 1 << (order[bit] / 2)).sum();
        let (rank, images) = match symmetry {
            Symmetry::EvenBoard if 2 * size == order.len() => (mask.min(all ^ mask), 1),
            Symmetry::EvenBoard => (mask, 1),
            Symmetry::OddBoard if parity == 0 => {
                let mirrored = reversed(lines, order.len());
                let image: u32 = order
                    .iter()
                    .zip(0..)
                    .map(|(line, bit)| (mirrored >> (line / 2) & 1) << bit)
                    .sum();
                (mask, u8::from(mask <= image) + u8::from(mask < image))
            }
            Symmetry::OddBoard | Symmetry::None => (0, 1),
        };
        if images > 0 {
            by_size[size].push(Choice {
                lines,
                mask,
                rank,
                images,
            });
        }
    }
    by_size
}
