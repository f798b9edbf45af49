//! The bitmask backtracker, a vector of boards at a time.
//!
//! A scalar search spends its time on mispredicted branches. This one keeps a buffer of partial
//! boards per depth, one array per field, and has no branch that depends on a board. A pass over a
//! depth takes the lowest untried cell of each board, packs the boards with cells left back in
//! place, and packs the children that are still alive onto the next depth.

use super::context::{Stop, Stopped};
use crate::Board;
use crate::board::{Partial, ones};
use crate::simd::{MAX_LANES, Simd, Vector, array_of};

/// The width of the lanes.
pub(super) const MAX_N: usize = 32;

/// Boards in one pass. Enough to hide the loop's exit branch; few enough that the busy depths
/// stay in the L1 cache.
const BATCH: usize = 256;
/// A depth holds less than a batch before a pass adds up to a batch and a vector to it, and
/// stores reach one more vector past the end.
const CAPACITY: usize = 2 * BATCH + 3 * MAX_LANES;

/// With this many rows to go or fewer, a child is checked against all of them, columns included.
const FULL_LOOKAHEAD: usize = 8;

/// When listing, the falling diagonals sit this many bits up, so that none is shifted out.
pub(super) const LISTING_MARGIN: u32 = 16;
// A listing spans half of the board, which fills the margin and the lane exactly at n = 32.
const _: () = assert!(Board::MAX_EMPTY_N.div_ceil(2) <= LISTING_MARGIN as usize);
const _: () = assert!(2 * LISTING_MARGIN <= u32::BITS);

/// Why an engine that runs on this kernel cannot count `board`.
pub(super) fn refusal(board: &Board) -> Option<&'static str> {
    (board.n() > MAX_N).then_some("its lanes hold 32 columns; use sparse")
}

/// A row that needs a queen.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub number: u32,
    pub allowed: u32,
}

/// A board to start from, with the fields of [`Level`] as seen from the first row.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub free: u32,
    pub rising: u32,
    pub falling: u32,
}

impl From<u32> for Root {
    /// An empty board with these columns.
    fn from(free: u32) -> Root {
        Root {
            free,
            rising: 0,
            falling: 0,
        }
    }
}

/// The boards at one depth. The diagonals are as seen from the row to be filled there.
#[repr(C, align(64))]
struct Level {
    /// Unused columns.
    free: [u32; CAPACITY],
    /// Attacked diagonals whose column rises with the row.
    rising: [u32; CAPACITY],
    /// Attacked diagonals whose column falls with the row.
    falling: [u32; CAPACITY],
    /// Cells of this row that remain to be tried.
    untried: [u32; CAPACITY],
    /// If the search keeps them, the columns of the queens so far: four bits each, first row
    /// lowest.
    path: Vec<[u32; CAPACITY]>,
    len: usize,
}

/// Some finished boards, with the fields of [`Level`] as seen from the last row.
pub(super) struct Finished<'a> {
    pub free: &'a [u32],
    pub rising: &'a [u32],
    pub falling: &'a [u32],
    pub path: [&'a [u32]; 2],
}

/// The rows whose columns fit a word of a path.
pub(super) const ROWS_PER_WORD: usize = 8;

/// The buffers of one worker, reused from search to search.
#[derive(Default)]
pub(super) struct Kernel {
    levels: Vec<Level>,
    /// Queens placed by the latest search.
    pub placements: u64,
}

impl Kernel {
    /// The number of ways to finish a board of at most 32 columns.
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        board: &Partial,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let rows = &rows_of(board)[..board.rows_left()];
        let mut solutions = 0;
        // A live board with one row to go has one column left, and that cell is open.
        let goal = rows.len().saturating_sub(1);
        let sink = |finished: Finished| {
            solutions += finished.free.len() as u128;
            Ok(())
        };
        Search::<S, 0, 0, true, _> {
            simd,
            rows,
            goal,
            stop,
            sink,
        }
        .run(self, &[board.columns as u32])?;
        Ok(solutions)
    }

    /// Hands `sink` the columns that are left over, for every way to fill the rows of `board` from
    /// each of `roots`. Those stand for its columns, and may have more than it has rows. Bits that
    /// no row allows are the caller's, and come back as they are.
    pub fn leftovers<S: Simd>(
        &mut self,
        simd: S,
        board: &Partial,
        roots: &[Root],
        stop: &Stop,
        mut sink: impl FnMut(&[u32]),
    ) -> Result<(), Stopped> {
        let rows = &rows_of(board)[..board.rows_left()];
        let sink = |finished: Finished| {
            sink(finished.free);
            Ok(())
        };
        Search::<S, 0, 0, false, _> {
            simd,
            rows,
            goal: rows.len(),
            stop,
            sink,
        }
        .run(self, roots)
    }

    /// Hands `sink` every way to put a queen in each of `rows` and in the columns of one of `sets`,
    /// where columns may be left over, with `PATH` words of its path. Allowed columns lie below
    /// [`LISTING_MARGIN`], and the last row at most that far after the first. The higher bits of a
    /// set are the caller's, and come back in `free`.
    pub fn list<S: Simd, const PATH: usize, E: From<Stopped>>(
        &mut self,
        simd: S,
        rows: &[Row],
        sets: &[u32],
        stop: &Stop,
        sink: impl FnMut(Finished) -> Result<(), E>,
    ) -> Result<(), E> {
        let row_span = rows.last().map_or(0, |last| last.number - rows[0].number);
        let columns_fit = rows.iter().all(|row| row.allowed >> LISTING_MARGIN == 0);
        assert!(
            row_span <= LISTING_MARGIN && columns_fit,
            "a diagonal would be lost"
        );
        assert!(
            PATH == 0 || rows.len() <= PATH * ROWS_PER_WORD,
            "a queen of the path would be lost"
        );
        let goal = rows.len();
        Search::<S, LISTING_MARGIN, PATH, false, _> {
            simd,
            rows,
            goal,
            stop,
            sink,
        }
        .run(self, sets)
    }
}

fn rows_of(board: &Partial) -> [Row; MAX_N] {
    let mut rows = [Row::default(); MAX_N];
    for (slot, row) in rows.iter_mut().zip(ones(board.rows)) {
        *slot = Row {
            number: row as u32,
            allowed: board.open[row] as u32,
        };
    }
    rows
}

/// One search. `MARGIN` is [`LISTING_MARGIN`] when listing, and else 0. The board is `SQUARE` if
/// every column gets a queen.
struct Search<'a, S, const MARGIN: u32, const PATH: usize, const SQUARE: bool, Sink> {
    simd: S,
    rows: &'a [Row],
    /// The depth whose boards go to `sink`.
    goal: usize,
    stop: &'a Stop,
    sink: Sink,
}

impl<S, const MARGIN: u32, const PATH: usize, const SQUARE: bool, Sink, E>
    Search<'_, S, MARGIN, PATH, SQUARE, Sink>
where
    S: Simd,
    Sink: FnMut(Finished) -> Result<(), E>,
    E: From<Stopped>,
{
    fn run(&mut self, kernel: &mut Kernel, roots: &[impl Into<Root> + Copy]) -> Result<(), E> {
        kernel.placements = 0;
        let columns = roots
            .iter()
            .fold(0, |columns, &root| columns | root.into().free);
        if self.rows.iter().any(|row| row.allowed & columns == 0) {
            return Ok(());
        }
        if kernel.levels.len() <= self.goal {
            let [free, rising, falling, untried] = [[0; CAPACITY]; 4];
            let level = || Level {
                free,
                rising,
                falling,
                untried,
                path: Vec::new(),
                len: 0,
            };
            kernel.levels.resize_with(self.goal + 1, level);
        }
        for level in &mut kernel.levels {
            // A stopped search leaves boards behind.
            level.len = 0;
            if level.path.len() < PATH {
                level.path.resize(PATH, [0; CAPACITY]);
            }
        }
        let first_allowed = self.rows.first().map_or(0, |row| row.allowed);
        for roots in roots.chunks(BATCH) {
            kernel.levels[0].add_roots::<PATH>(roots, first_allowed);
            self.drain(kernel, 0, 1)?;
        }
        (1..=self.goal).try_for_each(|depth| self.drain(kernel, depth, 1))
    }

    /// Works on `depth` until it holds fewer than `floor` boards.
    fn drain(&mut self, kernel: &mut Kernel, depth: usize, floor: usize) -> Result<(), E> {
        if depth == self.goal {
            let level = &mut kernel.levels[depth];
            let len = std::mem::take(&mut level.len);
            return (self.sink)(Finished {
                free: &level.free[..len],
                rising: &level.rising[..len],
                falling: &level.falling[..len],
                path: array_of(|word| {
                    if word < PATH {
                        &level.path[word][..len]
                    } else {
                        &[]
                    }
                }),
            });
        }
        while kernel.levels[depth].len >= floor {
            self.stop.check()?;
            let (above, below) = kernel.levels.split_at_mut(depth + 1);
            kernel.placements += self.pass(&self.rows[depth..], &mut above[depth], &mut below[0]);
            if below[0].len >= BATCH {
                self.drain(kernel, depth + 1, BATCH)?;
            }
        }
        Ok(())
    }

    /// Picks the pass that suits the number of rows to go.
    fn pass(&self, rows: &[Row], parents: &mut Level, children: &mut Level) -> u64 {
        let simd = self.simd;
        let depth = self.rows.len() - rows.len();
        macro_rules! pass {
            ($ahead:expr, $last:expr) => {
                simd.enable(
                    #[inline(always)]
                    move || {
                        pass::<S, MARGIN, PATH, $ahead, $last>(simd, depth, rows, parents, children)
                    },
                )
            };
        }
        let to_go = rows.len() - 1;
        if MARGIN != 0 {
            return if to_go == 0 {
                pass!(0, false)
            } else {
                pass!(1, false)
            };
        }
        if !SQUARE {
            return match to_go {
                0 => pass!(0, false),
                1 => pass!(1, false),
                _ => pass!(2, false),
            };
        }
        match to_go {
            1 => pass!(1, true),
            2 => pass!(2, true),
            3 => pass!(3, true),
            4 => pass!(4, true),
            5 => pass!(5, true),
            6 => pass!(6, true),
            7 => pass!(7, true),
            FULL_LOOKAHEAD => pass!(FULL_LOOKAHEAD, true),
            _ => pass!(2, false),
        }
    }
}

impl Level {
    /// Fills this empty level, whose row has these `allowed` cells.
    fn add_roots<const PATH: usize>(&mut self, roots: &[impl Into<Root> + Copy], allowed: u32) {
        self.len = roots.len();
        for (at, &root) in roots.iter().enumerate() {
            let Root {
                free,
                rising,
                falling,
            } = root.into();
            self.free[at] = free;
            self.rising[at] = rising;
            self.falling[at] = falling;
            self.untried[at] = free & allowed & !(rising | falling);
        }
        for word in &mut self.path[..PATH] {
            word[..roots.len()].fill(0);
        }
    }

    /// Stores the lanes in `keep` from `at`, and returns the next position.
    #[inline(always)]
    fn put<V: Vector>(
        &mut self,
        at: usize,
        keep: u32,
        [free, rising, falling, untried]: [V; 4],
    ) -> usize {
        free.pack(keep).store(&mut self.free, at);
        rising.pack(keep).store(&mut self.rising, at);
        falling.pack(keep).store(&mut self.falling, at);
        untried.pack(keep).store(&mut self.untried, at);
        at + keep.count_ones() as usize
    }
}

/// Places one more queen in `rows[0]` on the newest batch of `parents`, and returns how many.
///
/// A child is dead if one of the next `AHEAD` rows has no open cell, or, if those are the `LAST`
/// rows, if some free column is open in none of them. Stores cost more than this arithmetic.
#[inline(always)]
fn pass<S: Simd, const MARGIN: u32, const PATH: usize, const AHEAD: usize, const LAST: bool>(
    simd: S,
    depth: usize,
    rows: &[Row],
    parents: &mut Level,
    children: &mut Level,
) -> u64 {
    let zero = simd.splat(0);
    let margin = simd.splat(MARGIN);
    let mut gaps = [zero; AHEAD];
    let mut allowed = [zero; AHEAD];
    for ahead in 0..AHEAD {
        gaps[ahead] = simd.splat(rows[ahead + 1].number - rows[0].number);
        allowed[ahead] = simd.splat(rows[ahead + 1].allowed);
    }
    let next_gap = if AHEAD == 0 { zero } else { gaps[0] };

    let end = parents.len;
    let start = end.saturating_sub(BATCH) / MAX_LANES * MAX_LANES;
    // Lanes past the end have nothing to try, so they yield neither parent nor child.
    zero.store(&mut parents.untried, end);
    let mut at = start;
    let mut kept = start;
    let mut born = children.len;
    while at < end {
        let free = simd.load(&parents.free, at);
        let rising = simd.load(&parents.rising, at);
        let falling = simd.load(&parents.falling, at);
        let untried = simd.load(&parents.untried, at);
        let rest = untried.and(untried.add(simd.splat(u32::MAX)));
        let queen = untried.xor(rest);
        let unfinished = rest.nonzero_lanes();
        let mut path = [zero; PATH];
        for (word, path) in path.iter_mut().enumerate() {
            *path = simd.load(&parents.path[word], at);
            path.pack(unfinished).store(&mut parents.path[word], kept);
        }
        kept = parents.put(kept, unfinished, [free, rising, falling, rest]);

        let free = free.xor(queen);
        let rising = rising.or(queen);
        let falling = falling.or(queen.shl(margin));
        let mut fewest = untried;
        let mut covered = zero;
        let mut next_row = zero;
        for ahead in 0..AHEAD {
            let attacked = rising
                .shl(gaps[ahead])
                .or(falling.shr(gaps[ahead]).shr(margin));
            let open = free.and(allowed[ahead]).without(attacked);
            fewest = fewest.min(open);
            covered = covered.or(open);
            if ahead == 0 {
                next_row = open;
            }
        }
        let mut alive = fewest.nonzero_lanes();
        if LAST && AHEAD > 1 {
            alive &= covered.xor(free).zero_lanes();
        }
        for (word, mut path) in path.into_iter().enumerate() {
            if word == depth / ROWS_PER_WORD {
                path = path
                    .or(column_of(simd, queen).shl(simd.splat(4 * (depth % ROWS_PER_WORD) as u32)));
            }
            path.pack(alive).store(&mut children.path[word], born);
        }
        born = children.put(
            born,
            alive,
            [free, rising.shl(next_gap), falling.shr(next_gap), next_row],
        );
        at += S::LANES;
    }
    parents.len = kept;
    children.len = born;
    (end - start) as u64
}

/// The position of each lane's one set bit, which is among its lowest sixteen.
#[inline(always)]
fn column_of<S: Simd>(simd: S, queen: S::Vector) -> S::Vector {
    let below = queen.add(simd.splat(u32::MAX)).ones_per_byte();
    below.add(below.shr(simd.splat(8))).and(simd.splat(15))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;

    /// The diagonals of a queen in the first row, as seen from a row `gap` further on.
    fn diagonals_after(gap: u32, column: u32) -> [u32; 2] {
        let rows = [
            Row {
                number: 0,
                allowed: 1 << column,
            },
            Row {
                number: gap,
                allowed: 1 << 7,
            },
        ];
        let mut seen = [0; 2];
        let keep = |Finished {
                        rising, falling, ..
                    }: Finished| {
            seen = [rising[0] ^ 1 << 7, falling[0] ^ 1 << (7 + LISTING_MARGIN)];
            Ok::<(), Stopped>(())
        };
        let sets = [1 << column | 1 << 7];
        let stop = Stop::default();
        Kernel::default()
            .list::<_, 0, _>(Portable, &rows, &sets, &stop, keep)
            .unwrap();
        seen
    }

    #[test]
    fn a_listing_keeps_its_outermost_diagonals() {
        assert_eq!(diagonals_after(16, 0), [1 << 16, 1]);
        assert_eq!(diagonals_after(16, 15), [1 << 31, 1 << 15]);
    }

    #[test]
    #[should_panic(expected = "a diagonal would be lost")]
    fn a_listing_over_too_many_rows_is_refused() {
        diagonals_after(17, 0);
    }

    #[test]
    #[should_panic(expected = "a diagonal would be lost")]
    fn a_listing_over_too_many_columns_is_refused() {
        diagonals_after(1, 16);
    }
}
