//! How the files write what some units hold: their solutions, and then their balance if they have
//! one.

use crate::run::sums::Sums;
use std::num::Wrapping;

/// No real piece comes near this, and sums of a million shards of such pieces cannot overflow.
pub(super) const MAX_PIECE_SUM: u128 = 1 << 96;

pub(super) fn write(sums: Sums) -> String {
    match sums.balance {
        Some(balance) => format!("{} {balance}", sums.solutions),
        None => sums.solutions.to_string(),
    }
}

pub(super) fn read(text: &str) -> Option<Sums> {
    let (solutions, balance) = match text.split_once(' ') {
        Some((solutions, balance)) => (solutions, Some(Wrapping(balance.parse().ok()?))),
        None => (text, None),
    };
    Some(Sums {
        solutions: solutions.parse().ok()?,
        balance,
    })
}
