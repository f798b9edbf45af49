//! Counts a tile within the memory limit: lists the placements of each of its arms once, joins them
//! into a matrix for each colour and row pattern, and adds up the products.

use super::Abandoned;
use super::arm::{ArmRows, Lister, Placements, Squares, arm_lines, board_lines, with_bins};
use super::join::{Budget, Join, Keys, MAX_PROBE_BINS, Probes, Tuning};
use super::matrix::Matrix;
use super::units::{ColumnSet, Pattern, Tile};
use crate::board::{Partial, ones};
use crate::engine::kernel::Kernel;
use crate::engine::{Context, Stopped, Tally};
use crate::simd::{Simd, with_simd};
use std::cell::RefCell;
use std::ops::Range;
use thread_local::ThreadLocal;

/// The parities of the columns of keys and of probes.
const KEYS: usize = 0;
const PROBES: usize = 1;

/// The buffers of one worker. No borrow of it spans a call to rayon, which could start other work.
#[derive(Default)]
pub(super) struct Workspace {
    kernel: Kernel,
    listed: Placements,
    join: Join,
    matrices: [Matrix; 2],
}

pub(super) struct TileCounter<'a> {
    pub squares: &'a Squares,
    pub tuning: Tuning,
    pub context: &'a Context,
    pub workspaces: &'a ThreadLocal<RefCell<Workspace>>,
}

/// A list to make. Side 0 is the colour that a pattern names, and side 1 the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Arm {
    side: usize,
    column_parity: usize,
    rows: ArmRows,
}

/// All that one side's matrix depends on. Neighbouring patterns often have one side's in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    arms: [Arm; 2],
    /// How many rows of the board the probes' first row lies below the keys'.
    offset: i32,
}

struct Step<'a> {
    pattern: &'a Pattern,
    shapes: [Shape; 2],
}

enum List {
    Keys(Keys),
    Probes(Probes),
}

struct Lists {
    /// Sorted.
    arms: Vec<Arm>,
    lists: Vec<List>,
    placements: u64,
}

impl Lists {
    fn of(&self, shape: &Shape) -> (&Keys, &Probes) {
        match shape.arms.map(|arm| &self.lists[self.arms.binary_search(&arm).expect("every arm is listed")]) {
            [List::Keys(keys), List::Probes(probes)] => (keys, probes),
            _ => unreachable!("keys have the even columns, and probes the odd ones"),
        }
    }
}

impl TileCounter<'_> {
    pub fn count(&self, tile: &Tile) -> Result<Tally, Stopped> {
        self.context.stop.check()?;
        if tile.patterns.is_empty() || tile.sets.iter().any(Vec::is_empty) {
            return Ok(Tally::default());
        }
        let steps: Vec<_> = tile.patterns.iter().map(|pattern| self.step(pattern)).collect();
        let lists = match self.list_arms(tile, &steps) {
            Ok(lists) => lists,
            Err(Abandoned::Stopped) => return Err(Stopped),
            Err(Abandoned::TooManyProbes) if tile.sets[PROBES].len() > 1 => {
                return self.count_all(&tile.halves_by_columns(PROBES));
            }
            Err(Abandoned::TooLong | Abandoned::TooManyProbes) => return self.subdivide(tile, &steps),
        };
        let shares_a_matrix = |a: &Step, b: &Step| a.shapes[0] == b.shapes[0] || a.shapes[1] == b.shapes[1];
        let chains: Vec<_> = steps.chunk_by(shares_a_matrix).collect();
        let tallies = self.context.share(&chains, |chain| {
            let workspace = &mut *self.workspaces.get_or_default().borrow_mut();
            with_simd!(self.context.backend, |simd| self.count_chain(simd, tile, chain, &lists, workspace))
        });
        let mut tally: Tally = tallies.into_iter().sum::<Result<_, _>>()?;
        tally.placements += lists.placements;
        Ok(tally)
    }

    fn step<'a>(&self, pattern: &'a Pattern) -> Step<'a> {
        let shape = |side| {
            let (rows, colour) = self.rows_and_colour(pattern, side);
            let (keys, keys_top) = self.squares.arm(rows, colour);
            let (probes, probes_top) = self.squares.arm(rows, 1 - colour);
            let arms = [
                Arm { side, column_parity: KEYS, rows: keys },
                Arm { side, column_parity: PROBES, rows: probes },
            ];
            Shape { arms, offset: probes_top - keys_top }
        };
        Step { pattern, shapes: [shape(0), shape(1)] }
    }

    fn rows_and_colour(&self, pattern: &Pattern, side: usize) -> (u32, u32) {
        let (rows, colour) = (pattern.rows, u32::from(pattern.colour));
        if side == 0 { (rows, colour) } else { (self.squares.start.rows as u32 ^ rows, 1 - colour) }
    }

    /// The columns of this parity that `side` has in a cell with `set`.
    fn columns(&self, set: &ColumnSet, side: usize, column_parity: usize) -> u32 {
        let unfilled = arm_lines(self.squares.start.columns, column_parity as u32);
        if side == 0 { set.mask } else { unfilled ^ set.mask }
    }

    fn list_arms(&self, tile: &Tile, steps: &[Step]) -> Result<Lists, Abandoned> {
        let matrix_bytes = 2 * size_of::<u16>() * tile.sets[KEYS].len() * (tile.sets[PROBES].len() + 16);
        if tile.sets[PROBES].len() > MAX_PROBE_BINS {
            return Err(Abandoned::TooManyProbes);
        }
        if matrix_bytes > self.context.worker_memory / 8 {
            return Err(Abandoned::TooLong);
        }
        let mut arms: Vec<_> =
            steps.iter().flat_map(|step| step.shapes).flat_map(|shape| shape.arms).collect();
        arms.sort_unstable();
        arms.dedup();
        let budget = Budget::new(self.context.worker_memory / 8 * 7);
        let listed = self.context.share(&arms, |arm| {
            let workspace = &mut *self.workspaces.get_or_default().borrow_mut();
            with_simd!(self.context.backend, |simd| self.list(simd, tile, arm, &budget, workspace))
        });
        // The lists that then gave up must not hide it.
        if listed.iter().any(|list| matches!(list, Err(Abandoned::TooManyProbes))) {
            return Err(Abandoned::TooManyProbes);
        }
        let (lists, placements): (_, Vec<_>) = listed.into_iter().collect::<Result<_, _>>()?;
        Ok(Lists { arms, lists, placements: placements.iter().sum() })
    }

    /// The list of an arm, and the queens that were placed to make it.
    fn list<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        arm: &Arm,
        budget: &Budget,
        Workspace { kernel, listed, .. }: &mut Workspace,
    ) -> Result<(List, u64), Abandoned> {
        let Arm { side, column_parity, rows } = *arm;
        let rows = self.squares.rows(rows, column_parity as u32);
        let sets =
            with_bins(tile.sets[column_parity].iter().map(|set| self.columns(set, side, column_parity)));
        let queens = self.rows_and_colour(&tile.patterns[0], side).0.count_ones();
        let method = self.tuning.method(queens);
        listed.truncate(0);
        let (stop, limit) = (&self.context.stop, budget.longest_list());
        let mut lister = Lister { simd, kernel, stop, listed, limit, queens_placed: 0 };
        let list = if column_parity == KEYS {
            List::Keys(Keys::list(&mut lister, &rows, &sets, method, &self.tuning, budget)?)
        } else {
            List::Probes(Probes::list(&mut lister, rows, &sets, method, budget)?)
        };
        Ok((list, lister.queens_placed))
    }

    /// Counts patterns in turn, keeping a side's matrix for as long as its shape stays the same.
    fn count_chain<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        chain: &[Step],
        lists: &Lists,
        Workspace { kernel, join, matrices, .. }: &mut Workspace,
    ) -> Result<Tally, Stopped> {
        let (mut tally, mut held) = (Tally::default(), [None; 2]);
        let bands = tile.sets.each_ref().map(|sets| bands(sets));
        for Step { pattern, shapes } in chain {
            for (side, matrix) in matrices.iter_mut().enumerate() {
                if held[side] == Some(shapes[side]) {
                    continue;
                }
                held[side] = Some(shapes[side]);
                let (arms, offset) = (lists.of(&shapes[side]), shapes[side].offset);
                matrix.clear(tile.sets[KEYS].len(), tile.sets[PROBES].len());
                tally.lookups += join.count(simd, arms, offset, &self.tuning, matrix, &self.context.stop)?;
                matrix.mend_full_cells(simd, self.tuning.full_cell, |line, cell| {
                    let sets = [&tile.sets[KEYS][line], &tile.sets[PROBES][cell]];
                    kernel.count(simd, &self.cell(pattern, sets, side), &self.context.stop)
                })?;
            }
            for (even_set, lines) in &bands[KEYS] {
                for (odd_set, cells) in &bands[PROBES] {
                    let weight = pattern.weight([even_set, odd_set]);
                    if weight != 0 {
                        tally.solutions += weight * matrices[0].dot(simd, &matrices[1], lines, cells);
                    }
                }
            }
        }
        Ok(tally)
    }

    /// One side of one cell, as a board for the kernel.
    fn cell(&self, pattern: &Pattern, sets: [&ColumnSet; 2], side: usize) -> Partial {
        let (rows, colour) = self.rows_and_colour(pattern, side);
        let columns =
            [KEYS, PROBES].map(|parity| board_lines(self.columns(sets[parity], side, parity), parity as u32));
        let mut board = self.squares.start.clone();
        (board.rows, board.columns) = (rows.into(), (columns[0] | columns[1]).into());
        for row in ones(board.rows) {
            board.open[row] &= u64::from(columns[(row + colour as usize) % 2]);
        }
        board
    }

    /// Counts a tile whose lists are too long in smaller ones. Those that hold fewer arms come
    /// first, as a join is the quicker the more keys it has.
    fn subdivide(&self, tile: &Tile, steps: &[Step]) -> Result<Tally, Stopped> {
        let mut key_arms: Vec<_> = steps.iter().map(|step| step.shapes[0].arms[KEYS]).collect();
        key_arms.sort_unstable();
        key_arms.dedup();
        let [key_sets, probe_sets] = tile.sets.each_ref().map(Vec::len);
        let parts = if key_arms.len() > 1 {
            let with_arm = |arm| {
                let steps = steps.iter().filter(|step| step.shapes[0].arms[KEYS] == arm);
                Tile { patterns: steps.map(|step| *step.pattern).collect(), sets: tile.sets.clone() }
            };
            key_arms.into_iter().map(with_arm).collect()
        } else if key_sets > 1 && key_sets >= 4 * probe_sets {
            tile.halves_by_columns(KEYS)
        } else if probe_sets > 1 {
            tile.halves_by_columns(PROBES)
        } else if key_sets > 1 {
            tile.halves_by_columns(KEYS)
        } else {
            return self.backtrack(tile);
        };
        self.count_all(&parts)
    }

    fn count_all(&self, tiles: &[Tile]) -> Result<Tally, Stopped> {
        tiles.iter().map(|tile| self.count(tile)).sum()
    }

    /// Counts a tile of one column set each way, without any lists.
    fn backtrack(&self, tile: &Tile) -> Result<Tally, Stopped> {
        let kernel = &mut self.workspaces.get_or_default().borrow_mut().kernel;
        let (sets, mut tally) = (tile.sets.each_ref().map(|sets| &sets[0]), Tally::default());
        for pattern in &tile.patterns {
            let mut solutions = pattern.weight(sets);
            for side in 0..2 {
                let board = self.cell(pattern, sets, side);
                solutions *=
                    with_simd!(self.context.backend, |simd| kernel.count(simd, &board, &self.context.stop))?;
                tally.placements += kernel.placements;
            }
            tally.solutions += solutions;
        }
        Ok(tally)
    }
}

/// The runs of sets that weigh alike, each with its first set.
fn bands(sets: &[ColumnSet]) -> Vec<(ColumnSet, Range<usize>)> {
    let (mut bands, mut start) = (Vec::new(), 0);
    for band in sets.chunk_by(|a, b| (a.is_tied, a.weight) == (b.is_tied, b.weight)) {
        bands.push((band[0], start..start + band.len()));
        start += band.len();
    }
    bands
}
