//! Lists solutions in order, lazily, in bounded memory.
//!
//! The top of the search tree is walked on the caller's thread. The subtrees below it are searched
//! on the pool, a window at a time, and their solutions handed out in order.

use super::placed_columns;
use crate::board::{Partial, is_hopeless, ones};
use crate::engine::Stop;
use crate::engine::sparse::{Line, TightestFirst, is_crowded, suits_sparse};
use crate::{Board, Error, Solution};
use rayon::prelude::*;
use std::{fmt, ops::ControlFlow};

/// Rows in a subtree for the pool: about a tenth of a millisecond of work.
const SUBTREE_ROWS: usize = 11;
/// Subtrees per worker in a full window. It starts at one subtree, so the first solution is quick.
const WINDOW_PER_WORKER: usize = 128;
/// The sparse search finds solutions in no useful order, so it sorts up to this many at once.
const MAX_SORTED: usize = 4096;

/// A roomy subtree nearly always has more than that, so its search is broken off early.
const PLACEMENTS_IF_ROOMY: u64 = 4096;

/// A board with its top rows filled.
#[derive(Clone)]
struct Prefix {
    board: Partial,
    columns: [u8; 64],
}

/// The solutions of a board, in lexicographic order.
///
/// ```
/// use queencount::{Board, Solutions};
/// let board = Board::new(8)?;
/// assert_eq!(Solutions::new(&board)?.next().unwrap().to_string(), "1 5 8 6 3 7 2 4");
/// assert_eq!(Solutions::new(&board)?.descending().next().unwrap().to_string(), "8 4 1 3 6 2 7 5");
/// assert_eq!(Solutions::unique(8)?.count(), 12);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone)]
pub struct Solutions {
    n: usize,
    /// The subtrees still to search, the next one last.
    stack: Vec<Prefix>,
    /// Solutions found and not yet handed out, the next one last.
    ready: Vec<[u8; 64]>,
    window: usize,
    sparse: bool,
    unique: bool,
    descending: bool,
}

impl Solutions {
    /// Every solution of `board`.
    pub fn new(board: &Board) -> Result<Solutions, Error> {
        board.check_searchable()?;
        let n = board.n();
        let start = board.start().filter(|start| !is_hopeless(start));
        let sparse = start.as_ref().is_some_and(|start| suits_sparse(n, start));
        let stack = Vec::from_iter(start.map(|start| Prefix {
            board: start,
            columns: placed_columns(board),
        }));
        Ok(Solutions {
            n,
            stack,
            ready: Vec::new(),
            window: 1,
            sparse,
            unique: false,
            descending: false,
        })
    }

    /// The first solution of each symmetry class on the empty `n` board.
    pub fn unique(n: usize) -> Result<Solutions, Error> {
        let mut solutions = Solutions::new(&Board::new(n)?)?;
        // The mirror image of any other comes earlier.
        if let Some(root) = solutions.stack.first_mut() {
            root.board.open[0] >>= n / 2;
        }
        Ok(Solutions {
            unique: true,
            ..solutions
        })
    }

    /// The solutions that remain, from the last one back.
    #[must_use]
    pub fn descending(mut self) -> Solutions {
        if !self.descending {
            // Those already found become subtrees with nothing left to search.
            let found = self.ready.drain(..).map(|columns| Prefix {
                board: Partial::empty(0),
                columns,
            });
            self.stack.extend(found);
            self.stack.reverse();
        }
        Solutions {
            descending: true,
            window: 1,
            ..self
        }
    }

    /// Replaces `node` by its children.
    fn open(&mut self, node: Prefix) {
        let Some(row) = node.board.first_row() else {
            return;
        };
        let first_child = self.stack.len();
        for column in ones(node.board.open[row]) {
            let mut child = Prefix {
                board: node.board.with(row, column),
                ..node
            };
            child.columns[row] = column as u8;
            if Line::tightest(&child.board).is_none_or(|line| line.open != 0) {
                self.stack.push(child);
            }
        }
        if !self.descending {
            self.stack[first_child..].reverse();
        }
    }

    fn search_next_window(&mut self) {
        let mut window = Vec::new();
        while window.len() < self.window
            && let Some(node) = self.stack.pop()
        {
            if node.board.rows_left() <= SUBTREE_ROWS {
                window.push(node)
            } else {
                self.open(node)
            }
        }
        self.window = (2 * self.window).min(WINDOW_PER_WORKER * rayon::current_num_threads());
        let found: Vec<_> = window
            .par_iter_mut()
            .with_max_len(1)
            .map(RowSearch::solutions)
            .collect();
        for mut found in found.into_iter().rev() {
            if !self.descending {
                found.reverse();
            }
            self.ready.append(&mut found);
        }
    }

    /// Sorts the next subtree's solutions, or opens it if it has too many.
    fn search_next_sparse(&mut self) {
        let Some(node) = self.stack.pop() else { return };
        let stop = Stop::default();
        let mut search = TightestFirst::new(&stop, |columns: &_| {
            self.ready.push(*columns);
            if self.ready.len() > MAX_SORTED {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        search.columns = node.columns;
        if !is_crowded(&node.board) {
            search.budget = PLACEMENTS_IF_ROOMY;
        }
        if search.run(node.board.clone()).is_break() {
            self.ready.clear();
            self.open(node);
        }
        self.ready
            .sort_unstable_by(|a, b| if self.descending { a.cmp(b) } else { b.cmp(a) });
    }
}

impl fmt::Debug for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Solutions {
            n,
            unique,
            descending,
            ..
        } = self;
        write!(
            f,
            "Solutions {{ n: {n}, unique: {unique}, descending: {descending}, .. }}"
        )
    }
}

impl Iterator for Solutions {
    type Item = Solution;

    fn next(&mut self) -> Option<Solution> {
        loop {
            match self.ready.pop() {
                Some(columns) => {
                    let solution =
                        Solution::found(columns[..self.n].iter().map(|&column| column.into()));
                    if !self.unique || solution.is_first_of_class() {
                        return Some(solution);
                    }
                }
                None if self.stack.is_empty() => return None,
                None if self.sparse => self.search_next_sparse(),
                None => self.search_next_window(),
            }
        }
    }
}

/// A bitmask search that keeps its path, which the vector kernel does not.
struct RowSearch<'a> {
    columns: &'a mut [u8; 64],
    found: Vec<[u8; 64]>,
}

/// An unfilled row: its number, and its open cells at the root of the subtree.
type OpenRow = (u32, u64);

impl RowSearch<'_> {
    fn solutions(node: &mut Prefix) -> Vec<[u8; 64]> {
        let rows: Vec<OpenRow> = ones(node.board.rows)
            .map(|row| (row as u32, node.board.open[row]))
            .collect();
        let Some(&(_, open)) = rows.first() else {
            return vec![node.columns];
        };
        let mut search = RowSearch {
            columns: &mut node.columns,
            found: Vec::new(),
        };
        search.fill(&rows, open, node.board.columns, 0, 0);
        search.found
    }

    /// Diagonals are numbered absolutely, which fits 64 bits on boards up to n = 32.
    fn fill(&mut self, rows: &[OpenRow], mut untried: u64, free: u64, sums: u64, differences: u64) {
        let row = rows[0].0;
        let below = &rows[1..];
        while untried != 0 {
            let queen = untried & untried.wrapping_neg();
            untried ^= queen;
            self.columns[row as usize % 64] = queen.trailing_zeros() as u8;
            let free = free ^ queen;
            let sums = sums | queen << row;
            let differences = differences | queen << (31 - row);
            // The kernel's pruning, which saves more mispredicted branches than it costs.
            let mut next = 0;
            let mut fewest = u64::MAX;
            let mut covered = 0;
            for &(row, allowed) in below.iter().rev() {
                next = allowed & free & !(sums >> row | differences >> (31 - row));
                fewest = fewest.min(next);
                covered |= next;
            }
            if below.is_empty() {
                self.found.push(*self.columns);
            } else if (fewest != 0) & (covered == free) {
                self.fill(below, next, free, sums, differences);
            }
        }
    }
}
