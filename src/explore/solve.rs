//! Finds one solution, without listing any others.

use super::placed_columns;
use crate::board::{Partial, is_hopeless, ones};
use crate::engine::Stop;
use crate::engine::sparse::{Line, Sparse, TightestFirst};
use crate::{Board, Solution};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// Random descents tried before the complete search. On a large board with many solutions, that
/// search can spend hours under one bad early choice, while a few restarts all but surely succeed.
const DESCENTS: u64 = 256;
/// A descent leaves this many rows to a complete search...
const ROWS_TO_SEARCH: usize = 24;
/// ...which gives up after this many placements.
const PLACEMENTS_PER_DESCENT: u64 = 4096;

/// One solution of the empty `n` board, built by formula in linear time. There is none for `n` of
/// 2 or 3.
///
/// ```
/// assert_eq!(queencount::construct(6).unwrap().to_string(), "2 4 6 1 3 5");
/// assert_eq!(queencount::construct(3), None);
/// ```
pub fn construct(n: usize) -> Option<Solution> {
    // Knight's moves through the even columns and then the odd ones. Two residues modulo 6 would
    // put queens on a diagonal, and need a few moved.
    let from = |first| (first..=n).step_by(2);
    let columns: Vec<usize> = match n % 6 {
        _ if n == 2 || n == 3 => return None,
        2 => from(2).chain([3, 1]).chain(from(7)).chain([5]).collect(),
        3 => from(4).chain([2]).chain(from(5)).chain([1, 3]).collect(),
        _ => from(2).chain(from(1)).collect(),
    };
    Some(Solution::found(
        columns.into_iter().map(|column| column - 1),
    ))
}

/// One solution of `board`, if it has any; always the same one. Runs on the rayon pool.
///
/// ```
/// use queencount::{Board, Square};
/// let mut board = Board::new(40)?;
/// board.place(Square::new(0, 0))?;
/// assert_eq!(queencount::solve(&board).unwrap().columns()[0], 0);
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn solve(board: &Board) -> Option<Solution> {
    if board.is_empty() {
        return construct(board.n());
    }
    let start = board.start().filter(|start| !is_hopeless(start))?;
    let placed = placed_columns(board);
    let by_descent = (0..DESCENTS)
        .find_map(|seed| first_found(placed, |search| descend(search, start.clone(), seed)));
    let columns = by_descent.or_else(|| {
        let units = Sparse::new(start);
        let indexes = (0..units.openings.len())
            .into_par_iter()
            .by_exponential_blocks();
        indexes.find_map_first(|index| first_found(placed, |search| units.run(index, search)))
    })?;
    Some(Solution::found(
        columns[..board.n()].iter().map(|&column| column.into()),
    ))
}

type UntilFirst<'a> = TightestFirst<'a, &'a mut dyn FnMut(&[u8; 64]) -> ControlFlow<()>>;

/// Gives `run` a search that breaks at its first solution, and returns that.
fn first_found(
    placed: [u8; 64],
    run: impl FnOnce(&mut UntilFirst) -> ControlFlow<()>,
) -> Option<[u8; 64]> {
    let stop = Stop::default();
    let mut first = None;
    let mut keep = |columns: &[u8; 64]| {
        first = Some(*columns);
        ControlFlow::Break(())
    };
    let mut search: UntilFirst = TightestFirst::new(&stop, &mut keep);
    search.columns = placed;
    let _ = run(&mut search);
    first
}

fn descend(search: &mut UntilFirst, mut board: Partial, seed: u64) -> ControlFlow<()> {
    let mut random = Pcg64::seed_from_u64(seed);
    while board.rows_left() > ROWS_TO_SEARCH
        && let Some(line) = Line::tightest(&board).filter(|line| line.open != 0)
        && let Some(cell) =
            ones(line.open).nth(random.random_range(0..line.open.count_ones()) as usize)
    {
        search.place(&mut board, line.square(cell));
    }
    search.budget = PLACEMENTS_PER_DESCENT;
    search.run(board)
}
