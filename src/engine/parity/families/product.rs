//! Counts a unit in *parts*, each with a few families either way: both colours, and then their product.
//!
//! The method fixes an arm's columns, where a unit fixes its rows. So everything here is on the transposed
//! board: a tile's sets are rows, and its patterns columns.

use super::colour::{Colour, Levels};
use super::cover::{Family, cover};
use super::subsets::Subsets;
use crate::engine::kernel::Kernel;
use crate::engine::parity::arm::{Squares, arm_lines, board_lines};
use crate::engine::parity::matrix::Group;
use crate::engine::parity::units::{ColumnSet, Tile};
use crate::engine::parity::{Abandoned, sides};
use crate::engine::{Stop, Stopped, Tally};
use crate::simd::sideways::{Counts, SIDEWAYS_LANES};
use crate::simd::{Simd, array_of};

const DARK: usize = 0;
const LIGHT: usize = 1;
/// With more families in a part, little more is shared.
const MOST_FAMILIES: usize = 5;
/// The counts of so many patterns, for a family each way, fit the first cache.
const PATTERNS_AT_ONCE: usize = 32;

/// For each colour, the families whose rows have their queens in odd columns. Those of light have the rows
/// that a tile's even sets leave, and those of dark its odd sets.
pub(super) type Part<'a> = [&'a [Family]; 2];

/// The buffers of one worker.
#[derive(Default)]
pub(super) struct Buffers {
    levels: Levels,
    /// For each colour: by fixed arm, then family, then pattern. A `Group` holds two, and aligns them.
    counts: [Vec<Group>; 2],
    kernel: Kernel,
}

pub(super) struct Product<'a> {
    squares: &'a Squares,
    /// For each column, its open rows.
    open: [u64; 64],
    /// With the patterns that weigh alike together.
    tile: Tile,
    families: [Vec<Family>; 2],
    subsets: [Subsets; 2],
}

impl<'a> Product<'a> {
    /// Gives the tile back unless each colour has two queens in odd rows, to be the last two.
    pub fn new(n: usize, squares: &'a Squares, mut tile: Tile) -> Result<Product<'a>, Tile> {
        tile.patterns
            .sort_by_key(|pattern| (pattern.weights, pattern.rows));
        let odd_rows = |flip: u64| -> Vec<_> {
            tile.patterns
                .iter()
                .map(|pattern| arm_lines(u64::from(pattern.rows) ^ flip, 1) as u16)
                .collect()
        };
        let wanted = [odd_rows(0), odd_rows(squares.start.rows)];
        if wanted.iter().any(|sets| sets[0].count_ones() < 2) {
            return Err(tile);
        }
        let families = [(1, 0), (0, arm_lines(squares.start.columns, 0))].map(|(parity, flip)| {
            cover(
                &Vec::from_iter(tile.sets[parity].iter().map(|set| (set.mask ^ flip) as u16)),
                n,
                parity,
            )
        });
        let open = array_of(|column| {
            (0..n)
                .map(|row| (squares.start.open[row] >> column & 1) << row)
                .sum()
        });
        Ok(Product {
            squares,
            open,
            families,
            subsets: wanted.map(Subsets::new),
            tile,
        })
    }

    /// Their counts take at most half of `memory`, if those of one family each way do.
    pub fn parts(&self, memory: usize) -> Vec<Part<'_>> {
        let most = (2..=MOST_FAMILIES)
            .rfind(|&families| self.bytes([families; 2]) <= memory / 2)
            .unwrap_or(1);
        let [darks, lights] = self.families.each_ref().map(|all| {
            let runs = all.len().div_ceil(most);
            (0..runs).map(move |run| &all[all.len() * run / runs..all.len() * (run + 1) / runs])
        });
        darks
            .flat_map(|dark| lights.clone().map(move |light| [dark, light]))
            .collect()
    }

    /// How many counts are held of each colour: all of dark's, and light's for one family's fixed arms.
    fn held(&self, [dark, light]: [usize; 2]) -> [usize; 2] {
        [light * dark, light].map(|pairs| SIDEWAYS_LANES * pairs * (self.tile.patterns.len() + 1))
    }

    fn bytes(&self, families: [usize; 2]) -> usize {
        self.held(families).iter().sum::<usize>() * size_of::<Counts>()
    }

    /// The same cells as a part has.
    pub fn tile_of(&self, [dark, light]: Part) -> Tile {
        let sets = [(0, light), (1, dark)].map(|(parity, families)| {
            families
                .iter()
                .flat_map(|family| self.sets(parity, family))
                .copied()
                .collect()
        });
        Tile {
            patterns: self.tile.patterns.clone(),
            sets,
        }
    }

    fn sets(&self, parity: usize, family: &Family) -> impl Iterator<Item = &ColumnSet> {
        family
            .members
            .iter()
            .map(move |member| &self.tile.sets[parity][member.index])
    }

    /// A count that reaches `full` is counted again.
    pub fn count<S: Simd>(
        &self,
        simd: S,
        part: Part,
        (memory, full): (usize, u16),
        buffers: &mut Buffers,
        stop: &Stop,
    ) -> Result<Tally, Abandoned> {
        let Buffers {
            levels,
            counts,
            kernel,
        } = buffers;
        let sizes = part.map(<[_]>::len);
        // The last quarter is for the slack of the counts, and what the allocator keeps of lists that grew.
        levels.limit_to(
            (memory / 4 * 3)
                .checked_sub(self.bytes(sizes))
                .ok_or(Abandoned::TooLong)?,
        );
        for (counts, len) in counts.iter_mut().zip(self.held(sizes)) {
            counts.truncate(len / 2);
            counts.reserve_exact(len / 2 - counts.len());
            counts.resize(len / 2, Group::default());
            counts.shrink_to(len / 2 + memory / 16 / size_of::<Group>());
        }
        let start = &self.squares.start;
        let stride = self.tile.patterns.len() + 1;
        // Says whether any count is full.
        let mut count_colour = |colour: usize, fixed: &ColumnSet, counts: &mut [Counts]| {
            let flip = if colour == DARK { 0 } else { u32::MAX };
            let even_columns =
                arm_lines(u64::from(self.tile.patterns[0].rows ^ flip) & start.rows, 0) as u16;
            let fixed_rows =
                u64::from(board_lines((fixed.mask ^ flip) & 0xffff, colour as u32)) & start.columns;
            let open = &self.open;
            let parity = 1 - colour;
            let odd_columns = &self.subsets[colour];
            let families = part[colour];
            Colour {
                simd,
                open,
                parity,
                even_columns,
                odd_columns,
                families,
                stop,
            }
            .count(fixed_rows, levels, counts)
            .map(|()| {
                counts
                    .chunks(stride)
                    .any(|counts| is_any_full(simd, &counts[..stride - 1], full))
            })
        };

        let [darks, lights] = counts
            .each_mut()
            .map(|groups| bytemuck::cast_slice_mut::<_, Counts>(groups));
        let mut solutions = 0;
        let mut is_dark_full = false;
        let all_evens = part[LIGHT].iter().flat_map(|family| self.sets(0, family));
        for (even_rows, counts) in all_evens.zip(darks.chunks_mut(sizes[DARK] * stride)) {
            is_dark_full |= count_colour(DARK, even_rows, counts)?;
        }
        for (dark_index, dark_family) in part[DARK].iter().enumerate() {
            let mut is_full = is_dark_full;
            for (odd_rows, counts) in self
                .sets(1, dark_family)
                .zip(lights.chunks_mut(sizes[LIGHT] * stride))
            {
                is_full |= count_colour(LIGHT, odd_rows, counts)?;
            }
            let mut darks = darks.chunks(stride).skip(dark_index).step_by(sizes[DARK]);
            for (light_index, light_family) in part[LIGHT].iter().enumerate() {
                let evens: Vec<_> = self.sets(0, light_family).zip(&mut darks).collect();
                let lights = lights
                    .chunks(stride)
                    .skip(light_index)
                    .step_by(sizes[LIGHT]);
                let odds: Vec<_> = self.sets(1, dark_family).zip(lights).collect();
                solutions += self.multiply(&evens, &odds);
                if is_full {
                    solutions +=
                        self.lost_to_full_counts(simd, [&evens, &odds], full, kernel, stop)?;
                }
            }
        }
        Ok(Tally {
            solutions,
            ..std::mem::take(&mut levels.work)
        })
    }

    /// Each set of even rows comes with dark's counts, in which each set of odd rows is a lane; and the other
    /// way round for light.
    fn multiply(&self, evens: &[Fixed], odds: &[Fixed]) -> u128 {
        let mut solutions = 0;
        let mut start = 0;
        for band in self.tile.patterns.chunk_by(|a, b| a.weights == b.weights) {
            let mut dots = [[0u64; SIDEWAYS_LANES]; SIDEWAYS_LANES];
            for run in band.chunks(PATTERNS_AT_ONCE) {
                let run = start..start + run.len();
                for ((even, (_, dark)), dots) in (0..SIDEWAYS_LANES).zip(evens).zip(&mut dots) {
                    for ((odd, (_, light)), dot) in (0..SIDEWAYS_LANES).zip(odds).zip(dots) {
                        let product = |(dark, light): (&Counts, &Counts)| {
                            u64::from(dark[odd]) * u64::from(light[even])
                        };
                        *dot += dark[run.clone()]
                            .iter()
                            .zip(&light[run.clone()])
                            .map(product)
                            .sum::<u64>();
                    }
                }
                start = run.end;
            }
            for ((even, _), dots) in evens.iter().zip(dots) {
                for ((odd, _), dot) in odds.iter().zip(dots) {
                    solutions += band[0].weight([even, odd]) * u128::from(dot);
                }
            }
        }
        solutions
    }

    /// What `multiply` has missed, by backtracking each count that may have stopped short.
    fn lost_to_full_counts<S: Simd>(
        &self,
        simd: S,
        [evens, odds]: [&[Fixed]; 2],
        full: u16,
        kernel: &mut Kernel,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let mut lost = 0;
        for (place, pattern) in self.tile.patterns.iter().enumerate() {
            for (even_lane, &(even, dark)) in evens.iter().enumerate() {
                for (odd_lane, &(odd, light)) in odds.iter().enumerate() {
                    let held = [dark[place][odd_lane], light[place][even_lane]];
                    let mut exact = held.map(u128::from);
                    for colour in (DARK..=LIGHT).filter(|&colour| held[colour] >= full) {
                        let cell = sides::cell(self.squares, pattern, [even, odd], colour);
                        exact[colour] = kernel.count(simd, &cell, stop)?;
                    }
                    let counted = u128::from(held[DARK]) * u128::from(held[LIGHT]);
                    lost += pattern.weight([even, odd]) * (exact[DARK] * exact[LIGHT] - counted);
                }
            }
        }
        Ok(lost)
    }
}

/// The set that gives a colour its fixed arm, and that colour's counts for one family.
type Fixed<'a> = (&'a ColumnSet, &'a [Counts]);

fn is_any_full<S: Simd>(simd: S, counts: &[Counts], full: u16) -> bool {
    simd.enable(
        #[inline(always)]
        || {
            counts
                .as_flattened()
                .iter()
                .fold(0, |most, &count| most.max(count))
                >= full
        },
    )
}
