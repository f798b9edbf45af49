//! What is kept of some counted units.

use crate::engine::{Balance, Tally};
use std::fmt;
use std::iter::Sum;
use std::num::Wrapping;
use std::ops::{Add, AddAssign};

/// Their solutions, and their part of the balance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sums {
    pub solutions: u128,
    /// `None` if any of them lacks one: their plan has none, or an earlier release counted them.
    pub balance: Option<Balance>,
}

/// Whether the balance of a whole count bears its total out. The balance is a second sum over the
/// same work, which must come to zero. Only plan 2 of [`Engine::Parity`](crate::Engine::Parity) has
/// one, on an empty board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BalanceCheck {
    /// It does.
    Zero,
    /// Some of the work has no balance.
    Unchecked,
    /// Some of the work is wrong, so the count has no total.
    Nonzero,
}

impl Sums {
    /// Of no units at all.
    pub const NOTHING: Sums = Sums {
        solutions: 0,
        balance: Some(Wrapping(0)),
    };

    pub fn of(tally: Tally, has_balance: bool) -> Sums {
        Sums {
            solutions: tally.solutions,
            balance: has_balance.then_some(tally.balance),
        }
    }

    /// Whether they differ in a number that both have.
    pub fn contradict(self, other: Sums) -> bool {
        let balances = self.balance.zip(other.balance);
        self.solutions != other.solutions || balances.is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// In words that show how they contradict some `other` sums.
    pub fn unlike(self, other: Sums) -> String {
        match self.balance {
            Some(balance) if self.solutions == other.solutions => {
                format!("{} with the balance {balance}", self.solutions)
            }
            _ => self.solutions.to_string(),
        }
    }

    /// If they are of a whole count.
    pub fn check(self) -> BalanceCheck {
        match self.balance {
            Some(Wrapping(0)) => BalanceCheck::Zero,
            Some(_) => BalanceCheck::Nonzero,
            None => BalanceCheck::Unchecked,
        }
    }

    /// If they are of a whole count, and its balance shows a fault: that finding, in words.
    pub fn imbalance(self) -> Option<String> {
        let balance = self.balance.filter(|balance| balance.0 != 0)?;
        Some(format!(
            "the balance is {balance} and not zero, so some of the work is wrong"
        ))
    }
}

impl Add for Sums {
    type Output = Sums;

    fn add(self, other: Sums) -> Sums {
        let balances = self.balance.zip(other.balance);
        Sums {
            solutions: self.solutions + other.solutions,
            balance: balances.map(|(ours, theirs)| ours + theirs),
        }
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Sums) {
        *self = *self + other;
    }
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Sums>>(all: I) -> Sums {
        all.fold(Sums::NOTHING, Add::add)
    }
}

impl fmt::Display for BalanceCheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            BalanceCheck::Zero => "zero",
            BalanceCheck::Unchecked => "unchecked",
            BalanceCheck::Nonzero => "nonzero",
        })
    }
}
