//! Counts the solutions under every placement of the first two rows, in one sweep over the cells.
//!
//! If those two queens have different colours, each colour's matrix gets lines for every column of
//! its top queen, and any two such parts multiply to a subtree's count. If they have one colour, the
//! kernel searches it from all the openings at once, and each placement adds the other's count.
//!
//! The first queen is taken to be in an even column. Mirroring gives the odd ones on an even board.
//! An odd board is swept again, moved one column to the right; there mirroring spares half of each.

use super::arm::Squares;
use super::chain::Chain;
use super::join::Budget;
use super::lists::Lists;
use super::matrix::{BATCH, Matrix, Places};
use super::shifts::Pass;
use super::sides::{self, KEYS, Link, PROBES, Side};
use super::tile::Workspace;
use super::tuning::Tuning;
use super::units::{Tile, Units};
use super::{Abandoned, FACTS};
use crate::Board;
use crate::board::{Partial, low_bits, ones};
use crate::engine::kernel::{Kernel, Root};
use crate::engine::{Context, Description, Plan, Stop, Stopped, SubtreeSums, Tally};
use crate::simd::{Simd, with_simd};
use std::cell::RefCell;
use std::ops::RangeInclusive;
use thread_local::ThreadLocal;

/// Smaller boards take no time either way. On larger ones the matrices outgrow the caches, and
/// counting each subtree by itself is about as quick.
const SIZES: RangeInclusive<usize> = 12..=22;
/// The number of an opening rides in the kernel's mask of columns, above those of the board.
const OPENING_SHIFT: usize = *SIZES.end() + 1;
const EVEN_COLUMNS: u64 = 0x5555_5555;

pub(super) fn plan(board: &Board, worker_memory: usize, sums: SubtreeSums) -> Option<Box<dyn Plan>> {
    let n = board.n();
    let has_memory = worker_memory as u64 >= (FACTS.memory)(n).most / 2;
    (board.is_empty() && SIZES.contains(&n) && has_memory)
        .then(|| Box::new(Subtrees::new(n, Tuning::new(board), sums)) as _)
}

pub(super) struct Subtrees {
    n: usize,
    sweeps: Vec<Sweep>,
    tuning: Tuning,
    sums: SubtreeSums,
    workspaces: ThreadLocal<RefCell<Workspace>>,
}

/// The cells whose first queen is dark, once the board is `moved` this many columns to the right.
struct Sweep {
    moved: usize,
    squares: Squares,
    units: Units,
    /// The columns of the first two queens, where their colours differ and where they are the same.
    openings: [Vec<[usize; 2]>; 2],
}

impl Sweep {
    fn new(n: usize, moved: usize) -> Sweep {
        let mut start = Partial::empty(n);
        start.columns <<= moved;
        for row in 0..n {
            start.open[row] <<= moved;
        }
        start.open[0] &= EVEN_COLUMNS & low_bits(if n.is_multiple_of(2) { n } else { moved + n / 2 + 1 });
        let mut openings = [Vec::new(), Vec::new()];
        for first in ones(start.open[0]) {
            for second in ones(start.open[1]).filter(|second| second.abs_diff(first) > 1) {
                openings[second % 2].push([first, second]);
            }
        }
        Sweep {
            moved,
            units: Units::of_subtrees(n, &start),
            squares: Squares { start, is_uniform: false },
            openings,
        }
    }
}

impl Plan for Subtrees {
    fn unit_count(&self) -> u64 {
        self.sweeps.iter().map(|sweep| sweep.units.len()).sum()
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let (sweep, tile) = match index.checked_sub(self.sweeps[0].units.len()) {
            None => (&self.sweeps[0], self.sweeps[0].units.tile(index)),
            Some(index) => (&self.sweeps[1], self.sweeps[1].units.tile(index)),
        };
        for is_one_colour in [false, true] {
            let mut tile = tile.clone();
            tile.patterns.retain(|pattern| (pattern.rows & 2 != 0) == is_one_colour);
            self.count_tile(sweep, &tile, is_one_colour, context)?;
        }
        Ok(Tally::default())
    }

    /// Nothing is saved of these units.
    fn describe_unit(&self, _index: u64, _description: &mut Description) {}
}

impl Subtrees {
    pub fn new(n: usize, tuning: Tuning, sums: SubtreeSums) -> Subtrees {
        let sweeps = (0..=n % 2).map(|moved| Sweep::new(n, moved)).collect();
        Subtrees { n, sweeps, tuning, sums, workspaces: ThreadLocal::new() }
    }

    fn count_tile(
        &self,
        sweep: &Sweep,
        tile: &Tile,
        is_one_colour: bool,
        context: &Context,
    ) -> Result<(), Stopped> {
        if tile.patterns.is_empty() {
            return Ok(());
        }
        let openings = &sweep.openings[usize::from(is_one_colour)];
        let counted = with_simd!(context.backend, |simd| self.count_openings(
            simd,
            sweep,
            tile,
            is_one_colour,
            context
        ));
        let counts = match counted {
            Ok(counts) => counts,
            Err(Abandoned::Stopped) => return Err(Stopped),
            Err(Abandoned::TooLong) => {
                return tile
                    .halves()
                    .iter()
                    .try_for_each(|half| self.count_tile(sweep, half, is_one_colour, context));
            }
        };
        for (opening, count) in openings.iter().zip(counts) {
            let columns = opening.map(|column| column - sweep.moved);
            self.sums.add(columns, count);
            if 2 * columns[0] + 1 != self.n {
                self.sums.add(columns.map(|column| self.n - 1 - column), count);
            }
        }
        Ok(())
    }

    /// The solutions in `tile` for each of the sweep's openings of one kind.
    fn count_openings<S: Simd>(
        &self,
        simd: S,
        Sweep { squares, openings, .. }: &Sweep,
        tile: &Tile,
        is_one_colour: bool,
        Context { worker_memory, stop, .. }: &Context,
    ) -> Result<Vec<u128>, Abandoned> {
        let Workspace { kernel, unsorted, spare_blocks, matrices } =
            &mut *self.workspaces.get_or_default().borrow_mut();
        let [dark, light] = [0, 1].map(|side| sides::masks(squares, tile, side));
        let sides = if is_one_colour {
            [Side::Unused, Side::Joined(Pass::of_all(light))]
        } else {
            [Side::ByTopQueen(Pass::of_all(dark.clone())), Side::ByTopQueen(Pass::of_all(light))]
        };
        let steps: Vec<_> = tile.patterns.iter().map(|&pattern| Link::new(squares, pattern)).collect();
        // The matrices take up to 10 MB of the rest.
        let budget = Budget::new(worker_memory / 2, std::mem::take(spare_blocks));
        let mut lists = Lists::new(squares, &self.tuning, sides, budget);
        for arm in lists.arms(&steps) {
            lists.add(arm, lists.make(simd, &arm, (kernel, unsorted), stop)?);
        }

        let openings = &openings[usize::from(is_one_colour)];
        let mut counts = vec![0; openings.len()];
        let mut chain = Chain::new(squares, &self.tuning, stop, tile, matrices);
        if is_one_colour {
            let places = Places::new(squares.start.columns, &dark);
            for step in &steps {
                chain.make_matrix(simd, step, 1, &lists, kernel)?;
                let board = sides::board(squares, &step.pattern, 0);
                search(simd, board, openings, (&places, chain.matrix(1)), &mut counts, kernel, stop)?;
            }
        } else {
            let lines: Vec<_> = openings.iter().map(|&opening| lines_of(opening, &dark[KEYS])).collect();
            for step in &steps {
                chain.make_matrix(simd, step, 0, &lists, kernel)?;
                chain.make_matrix(simd, step, 1, &lists, kernel)?;
                for (count, lines) in counts.iter_mut().zip(&lines) {
                    *count += chain.matrix(0).dot(simd, chain.matrix(1), lines, &(0..dark[PROBES].len()));
                }
            }
        }
        *spare_blocks = lists.into_spare_blocks();
        Ok(counts)
    }
}

/// The pairs of lines that have a dark queen in one of these even `columns`, and a light one in the other.
fn lines_of(columns: [usize; 2], dark_sets: &[u32]) -> Vec<[usize; 2]> {
    let [dark, light] = columns.map(|column| column / 2);
    let has_both = |&line: &usize| dark_sets[line] >> dark & 1 == 1 && dark_sets[line] >> light & 1 == 0;
    (0..dark_sets.len())
        .filter(has_both)
        .map(|line| [dark, light].map(|top| top * dark_sets.len() + line))
        .collect()
}

/// Adds to each opening's count, for every way to fill the other rows of the dark `board`, the
/// light placements in that cell.
fn search<S: Simd>(
    simd: S,
    mut board: Partial,
    openings: &[[usize; 2]],
    (places, light): (&Places, &Matrix),
    counts: &mut [u128],
    kernel: &mut Kernel,
    stop: &Stop,
) -> Result<(), Stopped> {
    board.rows &= !0b11;
    let (columns, next_row) = (board.columns as u32, board.first_row().unwrap_or(2));
    let root = |(number, &opening): (u32, &[usize; 2])| {
        let [first, second] = opening.map(|column| 1u32 << column);
        Root {
            free: (columns ^ first ^ second) | number << OPENING_SHIFT,
            rising: first << next_row | second << (next_row - 1),
            falling: first >> next_row | second >> (next_row - 1),
        }
    };
    let roots: Vec<_> = (0..).zip(openings).map(root).collect();
    kernel.leftovers(simd, &board, &roots, stop, |leftovers| {
        simd.enable(
            #[inline(always)]
            || {
                for leftovers in leftovers.chunks(BATCH) {
                    light.read(&places.of(columns, leftovers)[..leftovers.len()], |position, count| {
                        counts[leftovers[position] as usize >> OPENING_SHIFT] += count;
                    });
                }
            },
        );
    })
}
