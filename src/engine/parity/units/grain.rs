//! How large a tile is.
//!
//! Large tiles are quicker: more patterns share each list, and more keys make finer classes. But a
//! unit should take only seconds, and a cell costs about twice as much for each further queen in
//! its crowded colour.

/// The most that a tile takes of each of a slab's lists.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine::parity) struct Grain {
    pub groups: usize,
    pub even: usize,
    pub odd: usize,
}

/// More than any list has.
const ALL: usize = 1 << 16;

/// Whether the crowded colour's lists are so long, and the other's matrices so cheap, that a slab
/// should have one stretch of rotations and not all.
pub(super) fn cuts_rotations(n: usize, crowd: usize) -> bool {
    n >= 23 && 2 * crowd >= n + 3
}

impl Grain {
    pub(super) fn of_empty_board(n: usize, crowd: usize) -> Grain {
        let groups = match (n, cuts_rotations(n, crowd)) {
            (..=19, _) => 64,
            (20..=22, _) => 32,
            (23 | 24, false) => 8,
            (25 | 26, false) => 2,
            (_, false) => 1,
            (23 | 24, true) => 12,
            (25 | 26, true) => 6,
            (_, true) => 3,
        };
        Grain::with_groups(groups, n, crowd)
    }

    /// For a board with this many `rows` to fill.
    pub(super) fn of_constrained_board(rows: usize, crowd: usize) -> Grain {
        let groups = match rows {
            ..=22 => 32,
            23..=26 => 4,
            _ => 1,
        };
        Grain::with_groups(groups, rows, crowd)
    }

    fn with_groups(groups: usize, rows: usize, crowd: usize) -> Grain {
        let (even, odd) = match (rows, crowd) {
            (..=22, _) => (ALL, 256),
            (23..=28, ..=17) => (ALL, 128),
            (23..=28, 18 | 19) => (ALL, 64),
            (23..=28, _) => (ALL, 32),
            (29 | 30, ..=17) => (512, 128),
            (29 | 30, 18 | 19) => (1024, 64),
            (29 | 30, 20 | 21) => (256, 32),
            (29 | 30, _) => (64, 32),
            (_, ..=19) => (128, 128),
            (_, 20 | 21) => (64, 32),
            (_, 22) => (16, 8),
            (_, _) => (2, 2),
        };
        Grain { groups, even, odd }
    }
}
