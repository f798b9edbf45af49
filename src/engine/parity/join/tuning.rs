//! Where the join changes its ways. None of it changes a count; tests move it to reach every path.

use crate::engine::parity::cell::{BySide, Squares};

/// With fewer queens to place, a colour takes no time either way.
const LEAST_TO_SEARCH: usize = 11;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// For each side, with this many queens to place or more it is crowded enough to search...
    pub search_from: BySide<usize>,
    /// ...if a tile has this share of all its sets of columns.
    pub least_share_to_search: f32,
    /// Shifts pay for a colour with this many queens or more...
    pub shift_from: usize,
    /// ...if a tile has this many sets of odd columns.
    pub least_sets_to_shift: usize,
    /// The queens that a class of keys fixes, in place of the number that should be quickest.
    pub depth: Option<usize>,
    /// Fewer keys than this are not worth padding to half a block, and go to the class above.
    pub least_remainder: usize,
    /// Sums of a nibble with one of these bits are counted again.
    pub full_byte: u8,
    /// A cell that reaches this is counted again.
    pub full_cell: u16,
}

impl Tuning {
    pub fn new(squares: &Squares) -> Tuning {
        let n = squares.n;
        let crowd = (5 * n / 8 + 1).max(n.div_ceil(2) + 3).max(12);
        // Placed queens crowd their colour too. Where there are any, the named side is dark.
        let beside = |placed: usize| crowd.saturating_sub(placed).max(LEAST_TO_SEARCH);
        Tuning {
            search_from: BySide {
                named: beside(squares.placed.dark),
                other: beside(squares.placed.light),
            },
            least_share_to_search: 0.06,
            // Smaller boards have too few necklaces that differ from their reversals.
            shift_from: if n >= 22 { 12 } else { usize::MAX },
            least_sets_to_shift: 100,
            depth: None,
            least_remainder: 96,
            full_byte: 0x80,
            full_cell: u16::MAX,
        }
    }
}
