//! How large a tile is.
//!
//! Large tiles are quicker: more patterns share each list, and more keys make finer classes. But a
//! unit should take only seconds, and a cell costs about twice as much for each further queen in
//! its crowded colour.

/// The most that a tile takes of each of a slab's lists.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    pub groups: usize,
    pub even: usize,
    pub odd: usize,
}

/// More than any list has.
const ALL: usize = 1 << 16;

/// Whether the crowded colour's lists are so long, and the other's matrices so cheap, that a slab
/// should have one stretch of rotations and not all.
pub fn cuts_rotations(n: usize, crowd: usize) -> bool {
    n >= 23 && 2 * crowd >= n + 3
}

/// Whether a slab is cut for a search of its crowded colour, which goes through every set of
/// columns. On larger boards one would take too long, and on smaller ones a tile has every set
/// anyway.
pub fn is_searched(n: usize, crowd: usize) -> bool {
    (26..=29).contains(&n) && 8 * crowd > 5 * n
}

/// On a constrained board with this many `rows` to fill.
pub fn leads_in_slab(rows: usize) -> usize {
    match rows {
        ..=18 => 32,
        19..=24 => 16,
        _ => 8,
    }
}

impl Grain {
    pub const OF_SUBTREES: Grain = Grain {
        groups: 16,
        even: ALL,
        odd: ALL,
    };

    pub fn of_empty_board(n: usize, crowd: usize) -> Grain {
        if is_searched(n, crowd) {
            return Grain {
                groups: 1,
                even: ALL,
                odd: ALL,
            };
        }
        let groups = match (n, cuts_rotations(n, crowd)) {
            (..=19 | 21, _) => 64,
            (20 | 22, _) => 32,
            (23 | 24, false) => 4,
            (_, false) => 1,
            (23 | 24, true) => 12,
            (25 | 26, true) => 4,
            (27, true) => 3,
            (_, true) => 2,
        };
        Grain::with_groups(groups, n, crowd)
    }

    /// For a board with this many `rows` to fill.
    pub fn of_constrained_board(rows: usize, crowd: usize) -> Grain {
        let groups = match rows {
            ..=18 => 64,
            19..=22 => 16,
            _ => 1,
        };
        Grain::with_groups(groups, rows, crowd)
    }

    fn with_groups(groups: usize, rows: usize, crowd: usize) -> Grain {
        let (even, odd) = match (rows, crowd) {
            (..=25, _) | (26, ..=16) => (ALL, 512),
            (27 | 28, ..=16) => (ALL, 256),
            (26..=28, 17) => (ALL, 128),
            (26..=28, 18 | 19) => (ALL, 64),
            (26..=28, _) => (ALL, 32),
            (29 | 30, ..=15) => (ALL, 64),
            (29, 16) => (3300, 128),
            (29 | 30, 16..=19) => (1300, 128),
            (29 | 30, 20 | 21) => (128, 64),
            (29 | 30, _) => (32, 16),
            (_, ..=19) => (128, 128),
            (_, 20 | 21) => (64, 16),
            (_, 22) => (16, 8),
            (_, _) => (2, 2),
        };
        Grain { groups, even, odd }
    }
}
