//! Counts a tile's solutions apart for each *opening*: each placement of the first two rows.
//!
//! The tile's patterns are dark and have the first row. If the second queen is light, each colour's
//! matrix gets lines for every column of its top queen, and any two such parts multiply to an
//! opening's count. If it is dark too, the kernel searches dark from all the openings at once, and
//! each placement adds light's count in its cell.

use super::chain::Chain;
use super::joiner::{Joiner, Workspace};
use super::lists::Lists;
use super::matrix::{BATCH, LinePair, Matrix, Places};
use super::pairs::Budget;
use super::shifts::Pass;
use super::sides::{self, Link, Way};
use crate::board::Partial;
use crate::engine::kernel::{Kernel, Root};
use crate::engine::parity::cell::{BySide, Colour, ColumnMask, Pattern, Side, Tile};
use crate::engine::{Abandoned, Context, Stop, Stopped};
use crate::simd::Simd;

/// The number of an opening rides in the kernel's mask of columns, above so many of the board's.
pub const MAX_COLUMNS: usize = 23;

/// The columns of the queens in the first two rows.
#[derive(Clone, Copy)]
pub struct Opening {
    pub first: usize,
    pub second: usize,
}

/// The colour of the queen in the second row.
pub fn second_colour(pattern: &Pattern) -> Colour {
    if pattern.rows.contains(1) {
        Colour::Dark
    } else {
        Colour::Light
    }
}

/// The solutions in `tile` for each of the `openings`. Those and the tile's patterns must all give
/// the second queen one colour.
pub fn count<S: Simd>(
    simd: S,
    joiner: &Joiner,
    tile: &Tile,
    openings: &[Opening],
    context: &Context,
) -> Result<Vec<u128>, Abandoned> {
    let squares = &joiner.squares;
    let stop = &context.stop;
    let Workspace {
        kernel,
        unsorted,
        spare_blocks,
        matrices,
    } = &mut *joiner.workspace();
    let dark = sides::masks(squares, tile, Side::Named);
    let light = sides::masks(squares, tile, Side::Other);
    let second = second_colour(&tile.patterns[0]);
    let ways = match second {
        Colour::Dark => BySide {
            named: Way::Unused,
            other: Way::Joined(Pass::of_all(&light)),
        },
        Colour::Light => BySide {
            named: Way::ByTopQueen(Pass::of_all(&dark)),
            other: Way::ByTopQueen(Pass::of_all(&light)),
        },
    };
    let links = Link::all_of(squares, tile);
    // The matrices take up to 10 MB of the rest.
    let budget = Budget::new(context.worker_memory / 2, std::mem::take(spare_blocks));
    let mut lists = Lists::new(squares, &joiner.tuning, ways, budget);
    for arm in lists.arms(&links) {
        lists.add(arm, lists.make(simd, &arm, kernel, unsorted, stop)?);
    }

    let mut counts = vec![0; openings.len()];
    let mut chain = Chain::new(simd, &lists, stop, tile, matrices);
    match second {
        Colour::Dark => {
            let places = Places::new(squares.columns(), &dark);
            for link in &links {
                chain.make_matrix(link, Side::Other, kernel)?;
                let search = DarkSearch {
                    simd,
                    openings,
                    places: &places,
                    light: chain.matrix(Side::Other),
                    stop,
                };
                search.add_to(
                    &mut counts,
                    sides::board(squares, &link.pattern, Side::Named),
                    kernel,
                )?;
            }
        }
        Colour::Light => {
            let lines: Vec<_> = openings
                .iter()
                .map(|&opening| lines_of(opening, &dark.even))
                .collect();
            let cells = 0..dark.odd.len();
            for link in &links {
                chain.make_matrix(link, Side::Named, kernel)?;
                chain.make_matrix(link, Side::Other, kernel)?;
                for (count, lines) in counts.iter_mut().zip(&lines) {
                    *count += chain.matrix(Side::Named).dot(
                        simd,
                        chain.matrix(Side::Other),
                        lines,
                        &cells,
                    );
                }
            }
        }
    }
    *spare_blocks = lists.into_spare_blocks();
    Ok(counts)
}

/// The pairs of lines in which dark has the opening's first column, and light its second. Both are
/// even.
fn lines_of(opening: Opening, dark_sets: &[ColumnMask]) -> Vec<LinePair> {
    let dark = opening.first / 2;
    let light = opening.second / 2;
    let is_dark = |line: usize, column: usize| dark_sets[line].bits() >> column & 1 == 1;
    let lines = (0..dark_sets.len()).filter(|&line| is_dark(line, dark) && !is_dark(line, light));
    let pair = |line| LinePair {
        ours: dark * dark_sets.len() + line,
        theirs: light * dark_sets.len() + line,
    };
    lines.map(pair).collect()
}

struct DarkSearch<'a, S> {
    simd: S,
    openings: &'a [Opening],
    /// Finds the cell of dark's columns in light's matrix.
    places: &'a Places,
    light: &'a Matrix,
    stop: &'a Stop,
}

impl<S: Simd> DarkSearch<'_, S> {
    /// Adds to each opening's count, for every way to fill the other rows of the dark `board`, the
    /// light placements in that cell.
    fn add_to(
        &self,
        counts: &mut [u128],
        mut board: Partial,
        kernel: &mut Kernel,
    ) -> Result<(), Stopped> {
        board.rows &= !0b11;
        let columns = board.columns as u32;
        let next_row = board.first_row().unwrap_or(2);
        let mut roots = Vec::new();
        for (number, opening) in (0u32..).zip(self.openings) {
            let first = 1u32 << opening.first;
            let second = 1u32 << opening.second;
            roots.push(Root {
                free: (columns ^ first ^ second) | number << MAX_COLUMNS,
                rising: first << next_row | second << (next_row - 1),
                falling: first >> next_row | second >> (next_row - 1),
            });
        }
        let DarkSearch {
            simd,
            places,
            light,
            ..
        } = *self;
        kernel.leftovers(simd, &board, &roots, self.stop, |leftovers| {
            simd.enable(
                #[inline(always)]
                || {
                    for leftovers in leftovers.chunks(BATCH) {
                        let indexes = places.of(columns, leftovers);
                        light.read(&indexes[..leftovers.len()], |position, count| {
                            counts[leftovers[position] as usize >> MAX_COLUMNS] += count;
                        });
                    }
                },
            );
        })
    }
}
