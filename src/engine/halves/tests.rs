//! Single units against the reference search, and whole counts by every way of cutting them.

use super::tiling::Unit;
use super::*;
use crate::engine::tests::total;
use crate::engine::{Stop, reference};
use crate::simd::Backend;
use crate::{Board, Square, published_count};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

#[test]
fn belts_and_other_tiles_give_the_published_counts() {
    for backend in Backend::available() {
        for (tile, belt, largest) in [(1, true, 12), (1, false, 12), (3, false, 13)] {
            for n in 0..=largest {
                let counted = total(
                    &Halves::with_grain(n, Grain { tile, belt }),
                    &Context::for_test(backend),
                );
                assert_eq!(
                    Some(counted.solutions),
                    published_count(n),
                    "{n} {tile} {belt} {backend:?}"
                );
            }
        }
    }
}

#[test]
fn too_little_memory_subdivides_units_without_changing_them() {
    let ample = Context::ample();
    for (n, worker_memory) in [(12, 8 << 10), (13, 8 << 10), (14, 48 << 10)] {
        let plan = Halves::new(n);
        let scarce = Context {
            worker_memory,
            ..Context::ample()
        };
        for index in 0..plan.unit_count() {
            let [a, b] =
                [&ample, &scarce].map(|context| plan.count_unit(index, context).unwrap().solutions);
            assert_eq!(a, b, "unit {index} of n = {n}");
        }
        assert!(
            total(&plan, &scarce).placements > total(&plan, &ample).placements,
            "nothing was subdivided"
        );
    }
}

/// How many solutions this one stands for, straight from the rules in `docs/halves.md`.
fn weight(columns: &[usize]) -> u128 {
    let n = columns.len();
    let half = columns.len() / 2;
    let row_of = |column| columns.iter().position(|&other| other == column).unwrap();
    if n % 2 == 1 && columns[half] != half {
        return if columns[half] < half && row_of(half) < columns[half] {
            8
        } else {
            0
        };
    }
    let rank = |is_set: &dyn Fn(usize) -> bool| {
        (1..half)
            .map(|line| u32::from(is_set(line) != is_set(line - 1)) << (line - 1))
            .sum::<u32>()
    };
    let left = rank(&|line| row_of(line) < half);
    let right = rank(&|line| row_of(n - 1 - line) < half);
    let rows = rank(&|line| columns[line] < half).max(rank(&|line| columns[n - 1 - line] < half));
    if row_of(0) < half || right > left || rows > left {
        return 0;
    }
    (if right == left { 2 } else { 4 }) * (if rows == left { 1 } else { 2 })
}

fn upper_columns(columns: &[usize]) -> u32 {
    columns[..columns.len() / 2]
        .iter()
        .map(|column| 1 << column)
        .sum()
}

fn holds(unit: &Unit, columns: &[usize]) -> bool {
    let n = columns.len();
    let half = columns.len() / 2;
    let place = |rows: &[usize], column| rows.iter().filter(|&&other| other < column).count();
    let belt = [
        place(&columns[..half], columns[half - 1]),
        place(&columns[n - half..], columns[n - half]),
    ];
    let mut sets = unit
        .lefts
        .iter()
        .flat_map(|left| unit.rights.iter().map(|right| left.columns | right.columns));
    unit.middle.is_none_or(|column| column == columns[half])
        && unit.belt.is_none_or(|choices| choices == belt)
        && sets.any(|set| set == upper_columns(columns))
}

/// Counts a unit of `board` on every back end, and returns what the reference found in it.
fn check_unit(plan: &Halves, index: u64, board: &Board) -> u128 {
    let unit = plan.tiling.unit(index);
    let mut expected = 0;
    let add = |columns: &[usize]| {
        expected += if holds(&unit, columns) {
            weight(columns)
        } else {
            0
        }
    };
    reference::search(board, &Stop::default(), add).unwrap();
    for backend in Backend::available() {
        let counted = plan
            .count_unit(index, &Context::for_test(backend))
            .unwrap()
            .solutions;
        assert_eq!(
            counted,
            expected,
            "n = {}, {unit:?}, {}",
            board.n(),
            backend.name()
        );
    }
    expected
}

#[test]
fn each_unit_holds_exactly_its_own_solutions() {
    for (n, tile, belt) in [(8, 2, false), (9, 2, false), (7, 1, true), (8, 1, true)] {
        let plan = Halves::with_grain(n, Grain { tile, belt });
        let board = Board::new(n).unwrap();
        let sum = (0..plan.unit_count())
            .map(|index| check_unit(&plan, index, &board))
            .sum();
        assert_eq!(Some(sum), published_count(n));
    }
}

/// A solution that the plan counts, among the images of one that `seed` picks.
fn counted_solution(n: usize, seed: usize) -> Vec<usize> {
    let mut board = Board::new(n).unwrap();
    board
        .place(Square::new(
            n / 2,
            if seed.is_multiple_of(3) {
                n / 2
            } else {
                seed % n
            },
        ))
        .unwrap();
    let solution = crate::solve(&board).unwrap();
    let image = |symmetry| {
        let mut queens: Vec<_> = solution
            .queens()
            .map(|queen| queen.image(symmetry, n))
            .collect();
        queens.sort();
        queens.iter().map(|queen| queen.column).collect::<Vec<_>>()
    };
    (0..8)
        .map(image)
        .find(|columns| weight(columns) > 0)
        .unwrap()
}

#[test]
fn units_of_the_largest_boards_agree_with_the_reference_when_cut_down() {
    for (seed, n) in [20, 23, 25, 28, 29, 30, 31, 31, 32, 32]
        .into_iter()
        .enumerate()
    {
        let columns = counted_solution(n, seed);
        let mut random = Pcg64::seed_from_u64(seed as u64);
        // Each row keeps its own queen's cell, and about a third of its half's other columns.
        let mut board = Board::new(n).unwrap();
        for (row, column) in (0..n * n).map(|cell| (cell / n, cell % n)) {
            let in_own_half = (upper_columns(&columns) >> column & 1 == 1) == (row < n / 2);
            if column != columns[row] && !(in_own_half && row != n / 2 && random.random_bool(0.3)) {
                board.block(Square::new(row, column)).unwrap();
            }
        }
        // Without a belt the keys are at their longest.
        for grain in [
            Grain::for_board(n),
            Grain {
                tile: 1,
                belt: false,
            },
        ] {
            let plan = Halves {
                start: board.start().unwrap(),
                ..Halves::with_grain(n, grain)
            };
            let mut candidates = plan
                .tiling
                .units_with_left(upper_columns(&columns) & low_bits(n - n / 2) as u32);
            let index = candidates
                .find(|&index| holds(&plan.tiling.unit(index), &columns))
                .unwrap();
            assert!(check_unit(&plan, index, &board) > 0);
        }
    }
}

#[test]
fn the_join_agrees_with_a_double_loop() {
    let mut random = Pcg64::seed_from_u64(1);
    for (bits, lens) in [
        (0, [3, 5]),
        (7, [511, 0]),
        (34, [512, 513]),
        (36, [2100, 3000]),
        (62, [9000, 600]),
    ] {
        // Keys that are all alike cannot be split.
        for chance in [0.0, 0.15, 1.0] {
            let mut key = |_| {
                (0..bits)
                    .map(|bit| u64::from(random.random_bool(chance)) << bit)
                    .sum()
            };
            let [mut a, mut b]: [Vec<u64>; 2] = lens.map(|len| (0..len).map(&mut key).collect());
            let expected: usize = a
                .iter()
                .map(|x| b.iter().filter(|&y| x & y == 0).count())
                .sum();
            for backend in Backend::available() {
                let found = join(
                    [&mut a, &mut b],
                    &mut tables_for(bits),
                    &Context::for_test(backend),
                );
                assert_eq!(
                    found.unwrap().solutions,
                    expected as u128,
                    "{bits} bits on {}",
                    backend.name()
                );
            }
        }
    }
}
