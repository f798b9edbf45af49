//! Plan 2 against the published counts, the reference search and the join.

use super::{assert_weighs_as_all_cells, empty_squares, lone_cell};
use crate::engine::parity::cell::{ByParity, Squares};
use crate::engine::parity::families::{Families, Share};
use crate::engine::parity::plans::two::{BlockBits, Units};
use crate::engine::parity::{Plan2, backtracking};
use crate::engine::tests::{boards, plan, seeded, total};
use crate::engine::{Context, Plan};
use crate::simd::Backend;
use crate::{Board, Engine, Square, published_count};
use proptest::prelude::*;

/// With fewer `bits` than usual, small boards have many blocks too.
fn cut(squares: Squares, bits: u32) -> Plan2 {
    let units = Units::with_blocks_of(
        BlockBits {
            wide: bits + 1,
            narrow: bits,
        },
        &squares,
    );
    Plan2 {
        units,
        ..Plan2::new(squares)
    }
}

pub(super) fn empty(n: usize, bits: u32) -> Plan2 {
    cut(empty_squares(n), bits)
}

#[test]
fn the_published_counts_come_out_on_every_back_end_and_in_any_blocks() {
    for backend in Backend::available() {
        for (n, bits) in (0..=15)
            .map(|n| (n, 10))
            .chain([(11, 0), (12, 3), (13, 3), (14, 4)])
        {
            let counted = total(&empty(n, bits), &Context::for_test(backend)).solutions;
            assert_eq!(
                Some(counted),
                published_count(n),
                "n = {n} on {}",
                backend.name()
            );
        }
    }
}

#[test]
fn counts_that_fill_up_and_scarce_memory_change_no_unit() {
    for n in [7, 12, 13] {
        let plan = empty(n, 10);
        let mut filling = empty(n, 10);
        filling.families.full_count = 2;
        for unit in 0..plan.unit_count() {
            let expected = plan.count_unit(unit, &Context::ample()).unwrap().solutions;
            assert_eq!(
                filling
                    .count_unit(unit, &Context::ample())
                    .unwrap()
                    .solutions,
                expected
            );
            for worker_memory in [0, 30 << 10, 50 << 10, 100 << 10] {
                let scarce = Context {
                    worker_memory,
                    ..Context::ample()
                };
                assert_eq!(plan.count_unit(unit, &scarce).unwrap().solutions, expected);
            }
        }
    }
}

#[test]
fn corners_of_the_largest_units_agree_with_the_join() {
    for (n, percent) in [
        (24, 20),
        (25, 50),
        (26, 60),
        (28, 10),
        (28, 60),
        (29, 40),
        (30, 45),
        (31, 50),
        (32, 5),
        (32, 40),
    ] {
        let plan = empty(n, 10);
        let mut tile = plan.units.tile(plan.unit_count() * percent / 100);
        tile.patterns.truncate(6);
        tile.sets.even.truncate(5);
        tile.sets.odd.truncate(5);
        let expected = plan
            .auditor
            .count(&tile, &Context::ample())
            .unwrap()
            .solutions;
        assert!(expected > 0, "n = {n}");
        let scarce = Context {
            worker_memory: 400 << 10,
            ..Context::ample()
        };
        for context in Backend::available()
            .into_iter()
            .map(Context::for_test)
            .chain([scarce])
        {
            let counted = plan.families.count(&tile, Share::ALL, &context).unwrap();
            assert_eq!(counted.solutions, expected, "n = {n}");
        }
    }
}

#[test]
fn a_count_that_really_passes_sixteen_bits_is_exact() {
    let mut squares = empty_squares(32);
    let tile = lone_cell(ByParity::from_fn(|_| 0xaad1), ByParity::from_fn(|_| 0xf00f));
    let context = Context::ample();
    let by_families = |squares: &Squares| {
        let counted = Families::new(squares.clone()).count(&tile, Share::ALL, &context);
        counted.unwrap().solutions
    };
    let both_colours = backtracking::count_slice(&squares, &tile, 0, &context.stop).unwrap();
    assert!(both_colours > 0 && by_families(&squares) == both_colours);

    // With only dark's lines left to fill, the cell's count is dark's.
    squares.start.rows = tile.patterns[0].rows.bits().into();
    squares.start.columns = 0xff00_00ff;
    squares.is_uniform = false;
    let dark = backtracking::count_slice(&squares, &tile, 0, &context.stop).unwrap();
    assert!(
        dark > u16::MAX.into() && by_families(&squares) == dark,
        "{dark}"
    );
}

#[test]
fn an_arm_with_under_two_queens_to_place_is_counted_beside_a_long_one() {
    // Five dark queens in odd rows leave some cells only one more of those, or none.
    let mut board = Board::new(18).unwrap();
    for (row, column) in [(1, 3), (3, 7), (5, 11), (7, 1), (9, 5)] {
        board.place(Square::new(row, column)).unwrap();
    }
    let families = Plan2::new(Squares::new(&board, board.start().unwrap()));
    let has_tiny_arm = |unit| families.units.tile(unit).sets.odd[0].mask.len() < 2;
    let in_tiny_arms: u128 = (0..families.unit_count())
        .filter(|&unit| has_tiny_arm(unit))
        .map(|unit| {
            families
                .count_unit(unit, &Context::ample())
                .unwrap()
                .solutions
        })
        .sum();
    assert!(in_tiny_arms > 0);
    let expected = total(&*plan(Engine::Backtrack, &board), &Context::ample()).solutions;
    assert_eq!(total(&families, &Context::ample()).solutions, expected);
}

#[test]
fn the_samples_of_a_unit_add_up_to_it() {
    let plan = empty(23, 6);
    let context = Context {
        worker_memory: 1 << 20,
        ..Context::ample()
    };
    let unit = plan.unit_count() / 2;
    let sample = |sample| plan.count_sample(unit, sample, &context).unwrap().solutions;
    let whole = plan.count_unit(unit, &Context::ample()).unwrap().solutions;
    assert!(sample(1) > 0 && (0..plan.samples_in_a_unit()).map(sample).sum::<u128>() == whole);
}

#[test]
fn the_cells_of_large_boards_weigh_as_much_as_all_cells() {
    for n in 2..=25 {
        let units = empty(n, 10).units;
        assert_weighs_as_all_cells(n, (0..units.len()).map(|unit| units.tile(unit)));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_boards_agree_with_sparse(board in boards(8..=14, 3, 3), bits in 3..8u32) {
        let Some(start) = board.start() else { return Ok(()) };
        let families = cut(Squares::new(&board, start), bits);
        let expected = total(&*plan(Engine::Sparse, &board), &Context::ample()).solutions;
        for backend in Backend::available() {
            let counted = total(&families, &Context::for_test(backend)).solutions;
            prop_assert_eq!(counted, expected, "{}", backend.name());
        }
    }
}
