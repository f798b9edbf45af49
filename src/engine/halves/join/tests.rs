//! The join against a double loop.

use super::*;
use crate::board::low_bits;
use crate::engine::tests::seeded;
use crate::simd::{Backend, with_simd};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// Makes short lists take the paths of long ones.
const SPLIT_EARLY: Limits = Limits { pairs_to_split: 300 * 300, len_to_split: 50, probes: 700 };

fn check_join(a: &[u64], b: &[u64], bits: u32) {
    let clash = |x: u64, y: u64| x & y & low_bits(bits as usize) != 0;
    let expected: usize = a.iter().map(|&x| b.iter().filter(|&&y| !clash(x, y)).count()).sum();
    for backend in Backend::available() {
        for limits in [Limits::default(), SPLIT_EARLY] {
            let (mut left, mut right) = (KeyBuffer::from_keys(a), KeyBuffer::from_keys(b));
            let (mut join, stop) = (Join { limits, ..Join::default() }, Stop::default());
            let found =
                with_simd!(backend, |simd| join.count(simd, left.keys(bits), right.keys(bits), &stop));
            let case = format!("{} x {} keys of {bits} bits on {}", a.len(), b.len(), backend.name());
            assert_eq!(found.unwrap().solutions, expected as u128, "{case}");
        }
    }
}

/// Keys in which each bit is set with its own chance. Bits past a key's end are noise to ignore.
fn random_keys(random: &mut Pcg64, len: usize, chance: impl Fn(u32) -> f64) -> Vec<u64> {
    (0..len)
        .map(|_| (0..64).fold(0, |key, bit| key | u64::from(random.random_bool(chance(bit))) << bit))
        .collect()
}

#[test]
fn the_join_is_right_on_both_sides_of_every_boundary() {
    let mut random = Pcg64::seed_from_u64(1);
    for bits in [0, 1, 12, 24, 25, 31, 32, 33, 40, 62] {
        for a in [0, 1, 8, 17, 129, 511, 512, 513, 1025] {
            for b in [0, 3, 64, 65, 511, 512, 513] {
                check_join(
                    &random_keys(&mut random, a, |_| 0.2),
                    &random_keys(&mut random, b, |_| 0.2),
                    bits,
                );
            }
        }
    }
}

#[test]
fn the_join_is_right_when_all_keys_are_equal() {
    for (a, b) in [(0, 0), (0b0101, 0b1010), (1 << 61, 1 << 61), (!0, 0), (!0, !0), (1 << 32, 1)] {
        check_join(&[a; 3000], &[b; 2500], 62);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_join_agrees_with_a_double_loop(
        seed: u64,
        bits in prop_oneof![1..=62u32, 30..=40u32, Just(62)],
        lens in prop_oneof![(0..7000usize, 0..7000usize), (20_000..30_000usize, 0..600usize)],
        skew in 0..3,
    ) {
        let mut random = Pcg64::seed_from_u64(seed);
        // Even; a few bits nearly always set; or each list heavy where the other is light.
        let chance = |side: u32, bit: u32| match skew {
            0 => 0.25,
            1 => if bit.is_multiple_of(7) { 0.9 } else { 0.03 },
            _ => if bit % 2 == side { 0.8 } else { 0.05 },
        };
        let a = random_keys(&mut random, lens.0, |bit| chance(0, bit));
        check_join(&a, &random_keys(&mut random, lens.1, |bit| chance(1, bit)), bits);
    }
}
