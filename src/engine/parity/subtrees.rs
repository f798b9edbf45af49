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
use super::tile::{Joiner, Workspace};
use super::tuning::Tuning;
use super::units::{Tile, Units};
use super::{Abandoned, FACTS};
use crate::Board;
use crate::board::{Partial, low_bits, ones};
use crate::engine::kernel::{Kernel, Root};
use crate::engine::{Context, Plan, Stop, Stopped, SubtreeSums, Tally};
use crate::simd::{Simd, with_simd};
use std::ops::RangeInclusive;

/// Smaller boards take no time either way. On larger ones the matrices outgrow the caches, and
/// counting each subtree by itself is about as quick.
const SIZES: RangeInclusive<usize> = 12..=22;
/// The number of an opening rides in the kernel's mask of columns, above those of the board.
const OPENING_SHIFT: usize = *SIZES.end() + 1;
const EVEN_COLUMNS: u64 = 0x5555_5555;

pub(super) fn plan(
    board: &Board,
    worker_memory: usize,
    sums: SubtreeSums,
) -> Option<Box<dyn Plan>> {
    let n = board.n();
    let has_memory = worker_memory as u64 >= (FACTS.memory)(n).most / 2;
    (board.is_empty() && SIZES.contains(&n) && has_memory)
        .then(|| Box::new(Subtrees::new(n, Tuning::new(board), sums)) as _)
}

pub(super) struct Subtrees {
    n: usize,
    sweeps: Vec<Sweep>,
    sums: SubtreeSums,
}

/// The cells whose first queen is dark, once the board is `moved` this many columns to the right.
struct Sweep {
    moved: usize,
    joiner: Joiner,
    units: Units,
    /// The columns of the first two queens, where their colours differ and where they are the same.
    openings: [Vec<[usize; 2]>; 2],
}

impl Sweep {
    fn new(n: usize, moved: usize, tuning: Tuning) -> Sweep {
        let mut start = Partial::empty(n);
        start.columns <<= moved;
        for row in 0..n {
            start.open[row] <<= moved;
        }
        start.open[0] &= EVEN_COLUMNS
            & low_bits(if n.is_multiple_of(2) {
                n
            } else {
                moved + n / 2 + 1
            });
        let mut openings = [Vec::new(), Vec::new()];
        for first in ones(start.open[0]) {
            for second in ones(start.open[1]).filter(|second| second.abs_diff(first) > 1) {
                openings[second % 2].push([first, second]);
            }
        }
        let units = Units::of_subtrees(n, &start);
        Sweep {
            moved,
            units,
            joiner: Joiner::on(
                Squares {
                    start,
                    is_uniform: false,
                },
                tuning,
            ),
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
            tile.patterns
                .retain(|pattern| (pattern.rows & 2 != 0) == is_one_colour);
            if !tile.patterns.is_empty() {
                self.count_tile(sweep, &tile, context)?;
            }
        }
        Ok(Tally::default())
    }
}

impl Subtrees {
    pub fn new(n: usize, tuning: Tuning, sums: SubtreeSums) -> Subtrees {
        let sweeps = (0..=n % 2)
            .map(|moved| Sweep::new(n, moved, tuning))
            .collect();
        Subtrees { n, sweeps, sums }
    }

    /// Its patterns all give the first two queens one colour, or none does.
    fn count_tile(&self, sweep: &Sweep, tile: &Tile, context: &Context) -> Result<(), Stopped> {
        let counts = match with_simd!(context.backend, |simd| sweep.count(simd, tile, context)) {
            Ok(counts) => counts,
            Err(Abandoned::Stopped) => return Err(Stopped),
            Err(_) => {
                return tile
                    .halves()
                    .iter()
                    .try_for_each(|half| self.count_tile(sweep, half, context));
            }
        };
        for (opening, count) in sweep.openings[usize::from(has_one_colour(tile))]
            .iter()
            .zip(counts)
        {
            let columns = opening.map(|column| column - sweep.moved);
            self.sums.add(columns, count);
            if 2 * columns[0] + 1 != self.n {
                self.sums
                    .add(columns.map(|column| self.n - 1 - column), count);
            }
        }
        Ok(())
    }
}

fn has_one_colour(tile: &Tile) -> bool {
    tile.patterns[0].rows & 2 != 0
}

impl Sweep {
    /// The solutions in `tile` for each of the openings of its kind.
    fn count<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        context: &Context,
    ) -> Result<Vec<u128>, Abandoned> {
        let squares = &self.joiner.squares;
        let stop = &context.stop;
        let is_one_colour = has_one_colour(tile);
        let Workspace {
            kernel,
            unsorted,
            spare_blocks,
            matrices,
        } = &mut *self.joiner.workspace();
        let [dark, light] = [0, 1].map(|side| sides::masks(squares, tile, side));
        let sides = if is_one_colour {
            [Side::Unused, Side::Joined(Pass::of_all(light))]
        } else {
            [
                Side::ByTopQueen(Pass::of_all(dark.clone())),
                Side::ByTopQueen(Pass::of_all(light)),
            ]
        };
        let steps: Vec<_> = tile
            .patterns
            .iter()
            .map(|&pattern| Link::new(squares, pattern))
            .collect();
        // The matrices take up to 10 MB of the rest.
        let budget = Budget::new(context.worker_memory / 2, std::mem::take(spare_blocks));
        let mut lists = Lists::new(&self.joiner, sides, budget);
        for arm in lists.arms(&steps) {
            lists.add(arm, lists.make(simd, &arm, (kernel, unsorted), stop)?);
        }

        let openings = &self.openings[usize::from(is_one_colour)];
        let mut counts = vec![0; openings.len()];
        let mut chain = Chain::new(simd, &lists, stop, tile, matrices);
        if is_one_colour {
            let places = Places::new(squares.start.columns, &dark);
            for step in &steps {
                chain.make_matrix(step, 1, kernel)?;
                let board = sides::board(squares, &step.pattern, 0);
                search(
                    simd,
                    board,
                    openings,
                    (&places, chain.matrix(1)),
                    &mut counts,
                    kernel,
                    stop,
                )?;
            }
        } else {
            let lines: Vec<_> = openings
                .iter()
                .map(|&opening| lines_of(opening, &dark[KEYS]))
                .collect();
            for step in &steps {
                chain.make_matrix(step, 0, kernel)?;
                chain.make_matrix(step, 1, kernel)?;
                for (count, lines) in counts.iter_mut().zip(&lines) {
                    *count +=
                        chain
                            .matrix(0)
                            .dot(simd, chain.matrix(1), lines, &(0..dark[PROBES].len()));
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
    let has_both =
        |&line: &usize| dark_sets[line] >> dark & 1 == 1 && dark_sets[line] >> light & 1 == 0;
    let pair = |line| [dark, light].map(|top| top * dark_sets.len() + line);
    (0..dark_sets.len()).filter(has_both).map(pair).collect()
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
    let columns = board.columns as u32;
    let next_row = board.first_row().unwrap_or(2);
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
                    light.read(
                        &places.of(columns, leftovers)[..leftovers.len()],
                        |position, count| {
                            counts[leftovers[position] as usize >> OPENING_SHIFT] += count;
                        },
                    );
                }
            },
        );
    })
}
