//! The two-row split: each legal placement of the first two rows is an independent subtree, which
//! a worker counts with the vector kernel.
//!
//! A few hundred subtrees cannot keep a large machine busy, so each is cut again: by the
//! arrangement of the border queens, which also uses all eight symmetries of an empty board, and
//! on large or constrained boards by the queens of the following rows.

mod border;

use super::kernel::{self, Kernel};
use super::{Context, Description, Facts, Plan, Stopped, Tally};
use crate::board::{Partial, ones};
use crate::simd::with_simd;
use crate::{Board, Engine};
use border::Border;
use std::cell::RefCell;
use thread_local::ThreadLocal;

pub(super) static FACTS: Facts = Facts {
    plans: &[|board, start| Box::new(Backtrack::new(board, start))],
    refusal: kernel::refusal,
    is_faster_on: |_| true,
    second_opinion: |board, _| {
        (
            if board.is_empty() {
                Engine::Halves
            } else {
                Engine::Sparse
            },
            1,
        )
    },
    ..Facts::USUAL
};

// These constants fix the numbering of units: changing one needs a new plan version.

/// A border needs two rows besides the first two, and distinct corners.
const SMALLEST_BORDERED_N: usize = 4;
/// Up to this size a border leaves a unit of at most a few tenths of a second.
const LARGEST_N_CUT_BY_BORDER_ALONE: usize = 21;
/// A constrained board's unit leaves the kernel about this many permutations, as 13 nearly open
/// rows have: enough to fill its batches.
const KERNEL_PERMUTATIONS: f64 = 1e9;
/// Most rows to place after the first two. More would make nearly all units empty.
const MAX_EXTRA_ROWS: usize = 6;

/// The queens of the first two unfilled rows, or of as many as there are.
struct Opening {
    columns: Vec<usize>,
    first_unit: u64,
}

struct Backtrack {
    n: usize,
    start: Partial,
    subtrees: Vec<Opening>,
    /// The border arrangements for each column of the top queen. Empty without symmetry.
    borders: Vec<Vec<Border>>,
    /// For each further row that a unit places, the most cells that can be open in it.
    extra_rows: Vec<usize>,
    unit_count: u64,
    kernels: ThreadLocal<RefCell<Kernel>>,
}

impl Backtrack {
    fn new(board: &Board, start: Partial) -> Backtrack {
        let n = board.n();
        let (borders, extra_rows) = if board.is_empty() && n >= SMALLEST_BORDERED_N {
            (
                border::representatives(n),
                n.saturating_sub(LARGEST_N_CUT_BY_BORDER_ALONE),
            )
        } else {
            (
                Vec::new(),
                start.rows_left().saturating_sub(2 + kernel_rows(&start)),
            )
        };
        let extra_rows = ones(start.rows)
            .skip(2)
            .take(extra_rows.min(MAX_EXTRA_ROWS));
        let extra_rows: Vec<_> = extra_rows
            .map(|row| start.open[row].count_ones() as usize)
            .collect();
        let mut unit_count = 0;
        let subtree = |columns: Vec<usize>| {
            let first_unit = unit_count;
            let cuts = if borders.is_empty() {
                1
            } else {
                borders[columns[0]].len()
            };
            unit_count += cuts as u64
                * extra_rows
                    .iter()
                    .map(|&cells| cells as u64)
                    .product::<u64>();
            Opening {
                columns,
                first_unit,
            }
        };
        let subtrees = openings(&start, 2).into_iter().map(subtree).collect();
        Backtrack {
            n,
            start,
            subtrees,
            borders,
            extra_rows,
            unit_count,
            kernels: ThreadLocal::new(),
        }
    }

    /// Puts a unit's queens on the starting board, and returns the number of solutions that each
    /// one found there stands for. Stops with `None` at the first queen that does not fit.
    fn place_unit(&self, index: u64, board: &mut Partial) -> Option<u8> {
        let subtree = &self.subtrees[self.subtrees.partition_point(|s| s.first_unit <= index) - 1];
        let mut digits = index - subtree.first_unit;
        let mut next_digit = |base: usize| {
            let digit = digits % base as u64;
            digits /= base as u64;
            digit as usize
        };
        for &column in &subtree.columns {
            board.place(board.first_row()?, column);
        }
        let mut weight = 1;
        if !self.borders.is_empty() {
            let borders = &self.borders[subtree.columns[0]];
            let border = borders[next_digit(borders.len())];
            border.complete(board, &subtree.columns, self.n)?;
            weight = border.weight;
        }
        for &cells in &self.extra_rows {
            let row = board.first_row()?;
            board.place(row, ones(board.open[row]).nth(next_digit(cells))?);
        }
        Some(weight)
    }
}

impl Plan for Backtrack {
    fn unit_count(&self) -> u64 {
        self.unit_count
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let mut board = self.start.clone();
        let Some(weight) = self.place_unit(index, &mut board) else {
            return Ok(Tally::default());
        };
        let kernel = &mut *self.kernels.get_or_default().borrow_mut();
        let found = with_simd!(context.backend, |simd| kernel.count(
            simd,
            &board,
            &context.stop
        ))?;
        Ok(Tally {
            solutions: u128::from(weight) * found,
            placements: kernel.placements,
            ..Tally::default()
        })
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        // Most units of a large board are empty, so the queens before the misfit count too.
        let mut board = self.start.clone();
        let weight = self.place_unit(index, &mut board);
        description.number(weight.unwrap_or(0).into());
        description.board(&board);
    }
}

/// How many of the bottom rows it takes to reach [`KERNEL_PERMUTATIONS`]. Plain IEEE arithmetic,
/// so every machine agrees.
fn kernel_rows(board: &Partial) -> usize {
    let share = |row: usize| f64::from(board.open[row].count_ones()) / board.rows_left() as f64;
    let mut permutations = 1.0;
    let mut rows = 0;
    for share in Vec::from_iter(ones(board.rows).map(share)).iter().rev() {
        if permutations >= KERNEL_PERMUTATIONS {
            break;
        }
        rows += 1;
        permutations *= rows as f64 * share;
    }
    rows
}

/// The columns of every legal way to fill the next `rows` rows, in lexicographic order.
fn openings(board: &Partial, rows: usize) -> Vec<Vec<usize>> {
    let Some(row) = board.first_row().filter(|_| rows > 0) else {
        return vec![Vec::new()];
    };
    let after = |column| {
        let rests = openings(&board.with(row, column), rows - 1);
        rests
            .into_iter()
            .map(move |rest| [vec![column], rest].concat())
    };
    ones(board.open[row]).flat_map(after).collect()
}
