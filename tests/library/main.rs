//! The library, used as a program that depends on it would.

#[cfg(feature = "records")]
mod audits;
#[cfg(feature = "records")]
mod checkpoints;
mod counting;
mod estimates;
mod exploring;
#[cfg(feature = "records")]
mod forgery;
#[cfg(feature = "notation")]
mod notations;
#[cfg(feature = "records")]
mod recuts;

use proptest::test_runner::{Config, RngSeed};

/// The values of one OEIS sequence, by n.
fn oeis(id: &str) -> Vec<(usize, Vec<u128>)> {
    let lines = include_str!("../data/oeis.txt")
        .lines()
        .filter_map(|line| line.strip_prefix(id));
    let numbers = lines.map(|line| {
        line.split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect::<Vec<u128>>()
    });
    let values: Vec<_> = numbers
        .map(|numbers| (numbers[0] as usize, numbers[1..].to_vec()))
        .collect();
    assert!(!values.is_empty());
    values
}

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1850),
        failure_persistence: None,
        ..Config::default()
    }
}
