//! Lists the keys of a half, by pairing the fillings of its left and right quadrants.

use super::frame::{Frame, Half, Rank};
use crate::board::{low_bits, ones};

/// The bytes that a worker must have for each key of a half, and for each filling of a quadrant. Two lists
/// of each are held, which grow by doubling.
const BYTES_PER_KEY: usize = 64;
const BYTES_PER_FILLING: usize = 256;

/// Some queens, as the diagonals that they take: bit `row - column + n - 1`, and bit `row + column`.
type Filling = [u64; 2];

/// A key has a bit for each diagonal that crosses the middle.
pub(super) fn key_bits(frame: &Frame) -> usize {
    2 * (2 * frame.height()).saturating_sub(1)
}

/// The keys of `half` when the upper one has these columns: those whose arm ranks below `highest`, and those
/// whose arm ties with it. `None` if they need more `memory`.
pub(super) fn list_half(
    frame: &Frame,
    half: Half,
    upper_columns: u32,
    highest: Rank,
    memory: usize,
) -> Option<[Vec<u64>; 2]> {
    let (columns, cells) = (frame.columns(half, upper_columns), frame.unfilled_cells(half));
    let quadrant = |columns: u32| {
        let columns: Vec<_> =
            ones(columns.into()).map(|column| (column, frame.open_cells(half, column))).collect();
        let (by_cells, room) = (vec![Vec::new(); cells as usize + 1], memory / BYTES_PER_FILLING);
        let mut quadrant = Quadrant { n: frame.n, top: frame.top_row(half), by_cells, room };
        quadrant.fill(&columns, 0, [0; 2]).map(|()| quadrant.by_cells)
    };
    let [lefts, rights] =
        [quadrant(columns & frame.left_columns())?, quadrant(columns & !frame.left_columns())?];
    let (first_crossing, width) = (frame.n - frame.height(), key_bits(frame) / 2);
    let crossing = |diagonals: u64| diagonals >> first_crossing & low_bits(width);
    let mut keys = [Vec::new(), Vec::new()];
    for (taken, lefts) in (0..).zip(&lefts).filter(|(_, lefts)| !lefts.is_empty()) {
        let (rank, rights) = (frame.arm_rank(half, taken), &rights[(cells ^ taken) as usize]);
        for left in lefts.iter().filter(|_| rank <= highest) {
            (keys[0].len() + keys[1].len() + rights.len() <= memory / BYTES_PER_KEY).then_some(())?;
            let keys = &mut keys[usize::from(rank == highest)];
            let mut len = keys.len();
            keys.resize(len + rights.len(), 0);
            // Without a branch, which could not be predicted.
            for right in rights {
                keys[len] = crossing(left[0] | right[0]) | crossing(left[1] | right[1]) << width;
                len += usize::from(left[0] & right[0] | left[1] & right[1] == 0);
            }
            keys.truncate(len);
        }
    }
    Some(keys)
}

struct Quadrant {
    n: usize,
    top: usize,
    /// The fillings, by the cells that they take.
    by_cells: Vec<Vec<Filling>>,
    /// How many more it may have.
    room: usize,
}

impl Quadrant {
    /// Each column comes with its open cells.
    fn fill(&mut self, columns: &[(usize, u32)], taken: u32, filling: Filling) -> Option<()> {
        let Some((&(column, open), columns)) = columns.split_first() else {
            self.room = self.room.checked_sub(1)?;
            self.by_cells[taken as usize].push(filling);
            return Some(());
        };
        let at_the_top = [self.top + self.n - 1 - column, self.top + column];
        for cell in
            ones(u64::from(open & !taken) & !(filling[0] >> at_the_top[0] | filling[1] >> at_the_top[1]))
        {
            let filling =
                [filling[0] | 1 << (at_the_top[0] + cell), filling[1] | 1 << (at_the_top[1] + cell)];
            self.fill(columns, taken | 1 << cell, filling)?;
        }
        Some(())
    }
}
