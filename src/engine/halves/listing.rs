//! Lists the keys of a half, by pairing the fillings of its left and right quadrants.

use super::frame::{Frame, Half, Rank};
use crate::board::{low_bits, ones};

/// The bytes that a worker must have for each key of a half, and for each filling of a quadrant.
/// Lists grow by doubling; keys and fillings may each take half of the memory.
const BYTES_PER_KEY: usize = 64;
const BYTES_PER_FILLING: usize = 64;

/// A key has a bit for each diagonal that crosses the middle.
pub(super) fn key_bits(frame: &Frame) -> usize {
    2 * (2 * frame.height()).saturating_sub(1)
}

/// Some queens' bits of a key, from the diagonals that they take: bit `row - column + n - 1`, and
/// bit `row + column`. Above the key lie the two that join an odd board's quadrants without
/// crossing the middle.
fn share_of_key(frame: &Frame, [falling, rising]: [u64; 2]) -> u64 {
    let width = 2 * frame.height();
    let crossing = |diagonals: u64| diagonals >> (frame.n - frame.height()) & low_bits(width);
    (crossing(falling << 1) | crossing(rising) << width).rotate_right(1)
}

/// The ways to fill a quadrant: the cells that each takes, in order, and its share of a key.
pub(super) struct Quadrant(Vec<(u32, u64)>);

impl Quadrant {
    /// `None` if it needs more `memory`.
    pub fn list(frame: &Frame, half: Half, columns: u32, memory: usize) -> Option<Quadrant> {
        let columns: Vec<_> = ones(columns.into())
            .map(|column| (column, frame.open_cells(half, column)))
            .collect();
        let mut quadrant = Quadrant(Vec::new());
        quadrant.fill(
            (frame, frame.top_row(half)),
            &columns,
            (0, [0; 2]),
            memory / BYTES_PER_FILLING,
        )?;
        quadrant.0.sort_unstable_by_key(|&(cells, _)| cells);
        Some(quadrant)
    }

    /// Each column comes with its open cells.
    fn fill(
        &mut self,
        (frame, top): (&Frame, usize),
        columns: &[(usize, u32)],
        (taken, [falling, rising]): (u32, [u64; 2]),
        room: usize,
    ) -> Option<()> {
        let Some((&(column, open), columns)) = columns.split_first() else {
            return (self.0.len() < room)
                .then(|| self.0.push((taken, share_of_key(frame, [falling, rising]))));
        };
        let at_the_top = [top + frame.n - 1 - column, top + column];
        for cell in
            ones(u64::from(open & !taken) & !(falling >> at_the_top[0] | rising >> at_the_top[1]))
        {
            let diagonals = [
                falling | 1 << (at_the_top[0] + cell),
                rising | 1 << (at_the_top[1] + cell),
            ];
            self.fill((frame, top), columns, (taken | 1 << cell, diagonals), room)?;
        }
        Some(())
    }

    fn taking(&self, cells: u32) -> &[(u32, u64)] {
        let from_there = &self.0[self.0.partition_point(|filling| filling.0 < cells)..];
        &from_there[..from_there.partition_point(|filling| filling.0 == cells)]
    }
}

/// The keys of `half` whose arm ranks below `highest`, and those whose arm ties with it. `None` if
/// they need more `memory`.
pub(super) fn list_half(
    frame: &Frame,
    half: Half,
    [left, right]: [&Quadrant; 2],
    highest: Rank,
    memory: usize,
) -> Option<[Vec<u64>; 2]> {
    let mut keys = [Vec::new(), Vec::new()];
    let groups = left
        .0
        .chunk_by(|a, b| a.0 == b.0)
        .map(|lefts| (frame.arm_rank(half, lefts[0].0), lefts));
    for (rank, lefts) in groups.filter(|&(rank, _)| rank <= highest) {
        let rights = right.taking(frame.unfilled_cells(half) ^ lefts[0].0);
        let pairs = lefts.len() * rights.len();
        (keys[0].len() + keys[1].len() + pairs <= memory / BYTES_PER_KEY).then_some(())?;
        let keys = &mut keys[usize::from(rank == highest)];
        let mut len = keys.len();
        keys.resize(len + pairs, 0);
        for &(_, left) in lefts {
            // Without a branch, which could not be predicted.
            for &(_, right) in rights {
                keys[len] = left | right;
                len += usize::from(left & right == 0);
            }
        }
        keys.truncate(len);
    }
    Some(keys)
}
