//! The ways to give some lines of one parity to the dark queens, with the codes and ranks by which
//! plan 2 picks one image of each cell.

use crate::board::{ones, reversed};
use crate::engine::parity::cell::{Axis, Lines, Mask, Parity, Squares};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    None,
    EvenBoard,
    OddBoard,
}

impl Symmetry {
    pub fn of(squares: &Squares) -> Symmetry {
        match Parity::of(squares.n) {
            _ if squares.n < 2 || !squares.is_uniform => Symmetry::None,
            Parity::Even => Symmetry::EvenBoard,
            Parity::Odd => Symmetry::OddBoard,
        }
    }
}

/// Some lines of one parity, for the dark queens.
#[derive(Clone, Copy)]
pub struct Choice<A> {
    pub mask: Mask<A>,
    /// Bit `i` is the `i`th unfilled line of that parity, from the edges in. On an even board,
    /// reversing the lines changes their parity and keeps their code.
    pub code: u32,
    /// It is left out beside a lead of a lower rank.
    pub rank: u32,
    /// How many choices it stands for: on an odd board, itself and perhaps its reversal.
    pub images: u8,
}

/// Each way to choose among the `unfilled` lines of one parity, by how many it has, in order of
/// code.
pub fn choices_by_size<A: Axis>(
    n: usize,
    unfilled: Lines<A>,
    parity: Parity,
    symmetry: Symmetry,
) -> Vec<Vec<Choice<A>>> {
    // The indexes of those lines among all of their parity.
    let mut from_the_edges: Vec<_> = unfilled.mask(parity).iter().collect();
    from_the_edges.sort_by_key(|&index| parity.line(index).min(n - 1 - parity.line(index)));
    let lines = from_the_edges.len();
    let code_of_all = (1u32 << lines) - 1;
    let mask_of = |code: u32| ones(code.into()).map(|bit| 1 << from_the_edges[bit]).sum();
    let code_of = |mask: u32| {
        (0..lines)
            .map(|bit| (mask >> from_the_edges[bit] & 1) << bit)
            .sum()
    };

    let mut by_size = vec![Vec::new(); lines + 1];
    for code in 0..=code_of_all {
        let size = code.count_ones() as usize;
        let mask = mask_of(code);
        let mut choice = Choice {
            mask: Mask::new(mask),
            code,
            rank: code,
            images: 1,
        };
        match symmetry {
            // The colours have as many queens, so a symmetry can put the complement in its place.
            Symmetry::EvenBoard if 2 * size == lines => choice.rank = code.min(code_of_all ^ code),
            Symmetry::EvenBoard => {}
            Symmetry::OddBoard if parity == Parity::Even => {
                match code.cmp(&code_of(reversed(mask, lines))) {
                    Ordering::Less => choice.images = 2,
                    Ordering::Equal => {}
                    Ordering::Greater => continue,
                }
            }
            // Every one is taken, beside any lead.
            Symmetry::OddBoard | Symmetry::None => choice.rank = 0,
        }
        by_size[size].push(choice);
    }
    by_size
}
