//! The orders in which units are taken.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::collections::HashMap;

/// `value * numerator / denominator`, rounded down, without overflow.
pub(crate) fn scale(value: u64, numerator: u64, denominator: u64) -> u64 {
    (u128::from(value) * u128::from(numerator) / u128::from(denominator)) as u64
}

/// Visits every unit once, in equal steps. A *position* is a place in this order.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    units: u64,
    stride: u64,
}

impl Order {
    /// Steps of the golden ratio. Neighbouring units cost about the same, and this spreads any run
    /// of positions evenly over them: so shards are near-equal, and the share of units done is an
    /// honest share of the time. Shards and checkpoints refer to these positions, so it is part of
    /// every released plan.
    pub fn golden(units: u64) -> Order {
        // Consecutive Fibonacci numbers.
        let mut stride = scale(units, 1_134_903_170, 1_836_311_903);
        while units > 0 && greatest_common_divisor(stride, units) != 1 {
            stride += 1;
        }
        Order { units, stride }
    }

    pub fn unit_at(self, position: u64) -> u64 {
        (u128::from(position) * u128::from(self.stride) % u128::from(self.units)) as u64
    }
}

pub(crate) fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

/// The numbers below `len` in random order, drawn one at a time.
pub(crate) struct Shuffle {
    len: u64,
    /// The entries that differ from their index, in a Fisher-Yates shuffle.
    moved: HashMap<u64, u64>,
    random: Pcg64,
}

impl Shuffle {
    pub fn new(len: u64, seed: u64) -> Shuffle {
        Shuffle {
            len,
            moved: HashMap::new(),
            random: Pcg64::seed_from_u64(seed),
        }
    }
}

impl Iterator for Shuffle {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.len = self.len.checked_sub(1)?;
        let last = self.moved.remove(&self.len).unwrap_or(self.len);
        let index = self.random.random_range(0..=self.len);
        if index == self.len {
            return Some(last);
        }
        Some(self.moved.insert(index, last).unwrap_or(index))
    }
}
