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

impl Grain {
    /// For a board with this many `rows` to fill, `crowd` of them by one colour.
    pub(super) fn new(rows: usize, crowd: usize) -> Grain {
        let groups = match rows {
            ..=19 => 64,
            20..=22 => 32,
            23 | 24 => 12,
            25 | 26 => 3,
            _ => 1,
        };
        let odd = match crowd {
            _ if rows <= 22 => 256,
            ..=15 => 128,
            16 | 17 => 64,
            18 | 19 => 32,
            20 | 21 => 16,
            _ => 8,
        };
        let even = match crowd {
            _ if rows <= 28 => ALL,
            ..=15 => 4096,
            16 | 17 => 2048,
            18 | 19 => 1024,
            20 | 21 => 512,
            _ => 128,
        };
        Grain { groups, even, odd }
    }
}
