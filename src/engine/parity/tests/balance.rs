//! The balance is zero whenever all is well, and faults move it.

use super::empty_squares;
use super::plan_2::empty;
use crate::engine::parity::Plan2;
use crate::engine::parity::cell::{TieWeights, Tile};
use crate::engine::parity::families::Share;
use crate::engine::parity::families::flips::{self, Flip};
use crate::engine::parity::plans::two::{BlockBits, Units};
use crate::engine::tests::total;
use crate::engine::{Context, Plan, Tally};
use crate::published_count;
use crate::simd::Backend;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn count(plan: &Plan2, tile: &Tile) -> Tally {
    plan.families
        .count(tile, Share::ALL, &Context::ample())
        .unwrap()
}

#[track_caller]
fn assert_is_right(n: usize, plan: &Plan2, context: &Context) {
    let found = total(plan, context);
    assert_eq!(Some(found.solutions), published_count(n));
    assert_eq!(found.balance.0, 0, "n = {n} on {}", context.backend.name());
}

#[test]
fn it_is_zero_on_every_back_end() {
    for backend in Backend::available() {
        for n in 2..=15 {
            assert_is_right(n, &empty(n, 10), &Context::for_test(backend));
        }
    }
}

#[test]
fn it_is_zero_with_full_counts_and_the_least_memory() {
    for n in [11, 12, 13] {
        let mut plan = empty(n, 10);
        for full_count in [2, u16::MAX] {
            plan.families.full_count = full_count;
            for worker_memory in [0, 30 << 10, 1 << 28] {
                assert_is_right(
                    n,
                    &plan,
                    &Context {
                        worker_memory,
                        ..Context::ample()
                    },
                );
            }
        }
    }
}

/// A small board's codes are shorter, so its blocks lose as many bits as its codes do.
#[test]
fn it_is_zero_on_small_boards_that_are_cut_as_the_largest_are() {
    /// Of each parity.
    const LINES_FEWER: u32 = 8;
    for large in 29..=32 {
        let bits = BlockBits::of(&empty_squares(large));
        let n = large - 2 * LINES_FEWER as usize;
        let scaled = BlockBits {
            wide: bits.wide - LINES_FEWER,
            narrow: bits.narrow - LINES_FEWER,
        };
        let squares = empty_squares(n);
        let plan = Plan2 {
            units: Units::with_blocks_of(scaled, &squares),
            ..Plan2::new(squares)
        };
        assert!(plan.unit_count() > 2 * empty(n, 10).unit_count());
        assert_is_right(n, &plan, &Context::ample());
    }
}

/// Losing a unit takes its balance away, and doubling it adds that.
#[test]
fn nearly_every_unit_with_solutions_would_be_missed_or_seen_twice() {
    for n in [15, 16] {
        let plan = empty(n, 10);
        let units = (0..plan.unit_count()).map(|unit| count(&plan, &plan.units.tile(unit)));
        let unseen: u128 = units
            .filter(|unit| unit.balance.0 == 0)
            .map(|unit| unit.solutions)
            .sum();
        assert!(
            100 * unseen < published_count(n).unwrap(),
            "n = {n}: {unseen}"
        );
    }
}

#[track_caller]
fn assert_shows(n: usize, spoil: impl Fn(&mut Tile)) {
    let plan = empty(n, 10);
    let spoiled = |unit| {
        let mut tile = plan.units.tile(unit);
        spoil(&mut tile);
        count(&plan, &tile)
    };
    let found: Tally = (0..plan.unit_count()).map(spoiled).sum();
    assert_ne!(Some(found.solutions), published_count(n));
    assert_ne!(found.balance.0, 0);
}

#[test]
fn a_wrong_weight_shows() {
    // Three tied images each take the whole weight.
    assert_shows(16, |tile| {
        for pattern in &mut tile.patterns {
            if pattern.weights.0[0][1] == 0 {
                pattern.weights = TieWeights([[4, 8], [8, 2]]);
            }
        }
    });
    // A cell that is its own image is counted as two.
    assert_shows(15, |tile| {
        for set in &mut tile.sets.even {
            set.weight.factor = set.weight.factor.max(2);
        }
    });
}

#[test]
fn the_join_finds_the_same_balance_in_any_memory() {
    for n in [11, 12] {
        let plan = empty(n, 10);
        for unit in 0..plan.unit_count() {
            let tile = plan.units.tile(unit);
            for worker_memory in [0, 1 << 28] {
                let context = Context {
                    worker_memory,
                    ..Context::ample()
                };
                let joined = plan.auditor.count(&tile, &context).unwrap();
                assert_eq!(joined.balance, count(&plan, &tile).balance);
            }
        }
    }
}

/// What flipped bits did to the count.
#[derive(Debug, Default)]
struct Flipped {
    /// The flips that changed the number of solutions.
    harmful: u32,
    /// Those, weighted by the list entries that each stands for.
    weight: f64,
    /// The weight of those that changed the balance too.
    shown: f64,
    weight_squared: f64,
}

/// Flips a random bit of a random list entry, a few times in each of some random `strips` of units.
/// A strip has one set of columns each way.
fn flip_bits(n: usize, strips: usize) -> Flipped {
    const FLIPS_IN_A_STRIP: usize = 3;
    let plan = Plan2::new(empty_squares(n));
    let mut random = Pcg64::seed_from_u64(n as u64);
    // Drawing a unit in proportion to its strips makes every strip as likely.
    let strips_of = |tile: &Tile| tile.sets.even.len() * tile.sets.odd.len();
    let mut any_tile = || plan.units.tile(random.random_range(0..plan.unit_count()));
    let most = (0..1000).map(|_| strips_of(&any_tile())).max().unwrap();
    let mut flipped = Flipped::default();
    for _ in 0..strips {
        let mut tile = loop {
            let tile = plan.units.tile(random.random_range(0..plan.unit_count()));
            if random.random_range(0..most) < strips_of(&tile) {
                break tile;
            }
        };
        for sets in [&mut tile.sets.even, &mut tile.sets.odd] {
            *sets = vec![sets[random.random_range(0..sets.len())]];
        }
        let (right, entries) = flips::with(None, || count(&plan, &tile));
        for _ in 0..FLIPS_IN_A_STRIP.min(entries as usize) {
            let flip = Flip {
                entry: random.random_range(0..entries),
                bit: random.random_range(0..64),
            };
            let (found, _) = flips::with(Some(flip), || count(&plan, &tile));
            if found.solutions != right.solutions {
                let weight = entries as f64;
                flipped.harmful += 1;
                flipped.weight += weight;
                flipped.weight_squared += weight * weight;
                if found.balance != right.balance {
                    flipped.shown += weight;
                }
            }
        }
    }
    flipped
}

#[test]
fn most_flipped_bits_that_change_a_count_show() {
    for n in [20, 21] {
        let flipped = flip_bits(n, 1000);
        assert!(
            flipped.harmful > 50 && flipped.shown > 0.5 * flipped.weight,
            "n = {n}: {flipped:?}"
        );
    }
}

#[test]
#[ignore = "it measures the figures of docs/parity.md, and takes minutes"]
fn share_of_flipped_bits_that_show() {
    for n in 28..=30 {
        let flipped = flip_bits(n, 1500);
        let share = flipped.shown / flipped.weight;
        let margin = 2.0 * (share * (1.0 - share) * flipped.weight_squared).sqrt() / flipped.weight;
        println!(
            "n = {n}: {} flips changed a count; the balance shows {:.0}% +- {:.0}",
            flipped.harmful,
            100.0 * share,
            100.0 * margin
        );
        assert!(flipped.harmful > 100);
    }
}
