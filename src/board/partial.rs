//! A board part-way through a search: which cells can still take a queen.

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// A mask of the lowest `count` bits, for `count` up to 64.
#[inline]
pub(crate) fn low_bits(count: usize) -> u64 {
    ((1u128 << count) - 1) as u64
}

/// The lowest `length` bits of `mask` in reverse order.
pub(crate) fn reversed(mask: u32, length: usize) -> u32 {
    (u64::from(mask.reverse_bits()) << length >> 32) as u32
}

/// Bit `c` of a mask is column `c`.
#[derive(Clone, Debug)]
pub(crate) struct Partial {
    /// For each unfilled row, the cells that are neither blocked nor attacked.
    pub open: [u64; 64],
    /// The unfilled rows.
    pub rows: u64,
    /// The unfilled columns.
    pub columns: u64,
}

impl Partial {
    pub fn empty(n: usize) -> Partial {
        let all = low_bits(n);
        Partial {
            open: [all; 64],
            rows: all,
            columns: all,
        }
    }

    pub fn is_open(&self, row: usize, column: usize) -> bool {
        self.rows >> row & self.open[row] >> column & 1 == 1
    }

    /// Puts a queen on an open cell.
    #[inline]
    pub fn place(&mut self, row: usize, column: usize) {
        debug_assert!(self.is_open(row, column));
        let queen = 1u64 << column;
        self.rows ^= 1 << row;
        self.columns ^= queen;
        for other in ones(self.rows) {
            let distance = other.abs_diff(row);
            self.open[other] &= !(queen | queen << distance | queen >> distance);
        }
    }

    /// Puts a queen on a cell if it is open, and says whether it was.
    #[must_use]
    pub fn try_place(&mut self, row: usize, column: usize) -> bool {
        let open = self.is_open(row, column);
        if open {
            self.place(row, column);
        }
        open
    }

    /// This board with one more queen, on an open cell.
    #[inline]
    pub fn with(&self, row: usize, column: usize) -> Partial {
        let mut next = self.clone();
        next.place(row, column);
        next
    }

    /// The top unfilled row.
    pub fn first_row(&self) -> Option<usize> {
        ones(self.rows).next()
    }

    pub fn rows_left(&self) -> usize {
        self.rows.count_ones() as usize
    }
}
