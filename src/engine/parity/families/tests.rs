//! Plan 2 against the published counts, the reference search and the join.

use super::*;
use crate::engine::kernel::Kernel;
use crate::engine::parity::tests::assert_weighs_as_all_cells;
use crate::engine::parity::units::{ColumnSet, Pattern};
use crate::engine::parity::{arm::board_lines, sides};
use crate::engine::tests::{boards, plan, seeded, total};
use crate::simd::{Backend, Portable};
use crate::{Engine, published_count};
use proptest::prelude::*;

/// With fewer `free_bits` than usual, small boards have many blocks too.
fn cut(board: &Board, free_bits: u32) -> Option<Families> {
    let start = board.start()?;
    let ranges = Ranges::new(board, &start, [free_bits + 1, free_bits]);
    Some(Families {
        ranges,
        ..Families::new(board, start)
    })
}

fn empty(n: usize, free_bits: u32) -> Families {
    cut(&Board::new(n).unwrap(), free_bits).unwrap()
}

#[test]
fn the_published_counts_come_out_on_every_back_end_and_in_any_blocks() {
    for backend in Backend::available() {
        for (n, free_bits) in (0..=15)
            .map(|n| (n, 10))
            .chain([(11, 0), (12, 3), (13, 3), (14, 4)])
        {
            let counted = total(&empty(n, free_bits), &Context::for_test(backend)).solutions;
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
    for n in [12, 13] {
        let plan = empty(n, 10);
        let mut filling = empty(n, 10);
        filling.joiner.tuning.full_cell = 2;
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
        (31, 50),
        (32, 5),
        (32, 40),
    ] {
        let plan = empty(n, 10);
        let mut tile = plan.ranges.tile(plan.unit_count() * percent / 100);
        tile.patterns.truncate(6);
        tile.sets.iter_mut().for_each(|all| all.truncate(5));
        let expected = plan
            .joiner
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
            assert_eq!(
                plan.count(tile.clone(), [0, 1], &context)
                    .unwrap()
                    .solutions,
                expected,
                "n = {n}"
            );
        }
    }
}

#[test]
fn a_count_that_really_passes_sixteen_bits_is_exact() {
    let plan = empty(32, 9);
    let rows = 0xaad1;
    let columns = [ColumnSet::plain(0xf00f); 2];
    let pattern = Pattern {
        rows: board_lines(rows, 0) | board_lines(rows, 1),
        colour: 0,
        weights: [[1; 2]; 2],
    };
    let [dark, light] = [0, 1].map(|colour| {
        let cell = sides::cell(&plan.joiner.squares, &pattern, columns.each_ref(), colour);
        Kernel::default()
            .count(Portable, &cell, &Context::ample().stop)
            .unwrap()
    });
    assert!(dark > u16::MAX.into() && light > 0, "{dark} {light}");
    let tile = Tile {
        patterns: vec![pattern],
        sets: columns.map(|set| vec![set]),
    };
    assert_eq!(
        plan.count(tile, [0, 1], &Context::ample())
            .unwrap()
            .solutions,
        dark * light
    );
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
    for plan in (2..=25).map(|n| empty(n, 10)) {
        assert_weighs_as_all_cells(
            plan.n,
            (0..plan.unit_count()).map(|unit| plan.ranges.tile(unit)),
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_boards_agree_with_sparse(board in boards(8..=14, 3, 3), free_bits in 3..8u32) {
        let Some(families) = cut(&board, free_bits) else { return Ok(()) };
        let expected = total(&*plan(Engine::Sparse, &board), &Context::ample()).solutions;
        for backend in Backend::available() {
            prop_assert_eq!(total(&families, &Context::for_test(backend)).solutions, expected, "{}", backend.name());
        }
    }
}
