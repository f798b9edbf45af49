//! Every engine on every back end, against published counts and the reference engine.

use super::*;
use crate::board::Partial;
use crate::simd::Backend;
use crate::{Board, Engine, Square, published_count};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::{io::Write, ops::RangeInclusive};

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1850);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// The latest plan of `engine`, or of the one that `auto` picks.
pub(super) fn plan(engine: Engine, board: &Board) -> Box<dyn Plan> {
    let engine = engine.resolve(board).unwrap();
    engine.plan(engine.usual_plan(board), board).unwrap()
}

pub(super) fn total(plan: &dyn Plan, context: &Context) -> Tally {
    (0..plan.unit_count())
        .map(|index| plan.count_unit(index, context).unwrap())
        .sum()
}

fn count(engine: Engine, board: &Board, backend: Backend) -> u128 {
    total(&*plan(engine, board), &Context::for_test(backend)).solutions
}

/// A board of any size with few open cells but some solutions: those of three images of the
/// formula's solution, and `extra` more, dealt to the rows in turn.
fn planted(n: usize, extra: &[usize]) -> Board {
    let solution = crate::construct(n).unwrap();
    let mut open: Vec<_> = (0..8)
        .step_by(3)
        .flat_map(|symmetry| solution.queens().map(move |q| q.image(symmetry, n)))
        .collect();
    open.extend(
        extra
            .iter()
            .enumerate()
            .map(|(index, column)| Square::new(index % n, column % n)),
    );
    let mut board = Board::new(n).unwrap();
    let squares = (0..n * n).map(|cell| Square::new(cell / n, cell % n));
    squares
        .filter(|square| !open.contains(square))
        .for_each(|square| board.block(square).unwrap());
    board
}

/// The test harness hides what `eprintln!` writes, and a back end that did not run must not look
/// as if it had passed.
#[test]
fn says_which_back_ends_are_skipped() {
    let tested: Vec<_> = Backend::available()
        .into_iter()
        .map(Backend::name)
        .collect();
    for name in Backend::NAMES.iter().filter(|name| !tested.contains(name)) {
        writeln!(
            std::io::stderr(),
            "SKIPPED: every test of the {name} back end; this CPU lacks it"
        )
        .unwrap();
    }
    assert!(tested.iter().all(|name| Backend::NAMES.contains(name)));
}

#[test]
fn every_engine_matches_the_published_counts_on_every_back_end() {
    for (backend, engine) in Backend::available()
        .into_iter()
        .flat_map(|b| Engine::real().map(move |e| (b, e)))
    {
        for n in 0..=engine.facts().self_test_n {
            let counted = count(engine, &Board::new(n).unwrap(), backend);
            assert_eq!(
                Some(counted),
                published_count(n),
                "{engine} on {} at n = {n}",
                backend.name()
            );
        }
    }
}

#[test]
fn sparse_units_cover_the_tree_once_however_finely_they_are_cut() {
    for (n, dealt_levels) in [(5, 4), (10, 3), (11, 2)] {
        let plan = sparse::Sparse {
            dealt_levels,
            ..sparse::Sparse::new(Partial::empty(n))
        };
        assert_eq!(
            Some(total(&plan, &Context::ample()).solutions),
            published_count(n)
        );
    }
    assert!(plan(Engine::Sparse, &Board::new(24).unwrap()).unit_count() > 500_000);
}

#[test]
fn backtrack_leaves_thousands_of_real_units_at_18() {
    let plan = plan(Engine::Backtrack, &Board::new(18).unwrap());
    let context = Context::ample();
    // A unit with work to do notices the stop; an empty one does not.
    context.stop.halt();
    let real = (0..plan.unit_count()).filter(|&index| plan.count_unit(index, &context).is_err());
    assert!(real.count() >= 5000);
}

/// With up to so many `queens`, and so many `blocked` squares for each row.
pub(super) fn boards(
    sizes: RangeInclusive<usize>,
    queens: usize,
    blocked: usize,
) -> impl Strategy<Value = Board> {
    let squares = |n, most| prop::collection::vec((0..n, 0..n), 0..=most);
    let parts =
        sizes.prop_flat_map(move |n| (Just(n), squares(n, queens), squares(n, blocked * n)));
    parts.prop_map(|(n, queens, blocked)| {
        let mut board = Board::new(n).unwrap();
        queens
            .into_iter()
            .for_each(|(row, column)| board.place(Square::new(row, column)).unwrap());
        blocked
            .into_iter()
            .for_each(|(row, column)| board.block(Square::new(row, column)).unwrap());
        board
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn random_boards_agree_with_the_reference(board in boards(1..=10, 2, 2)) {
        let expected = count(Engine::Reference, &board, Backend::available()[0]);
        prop_assert!(expected == 0 || !board.has_plainly_no_solution());
        for backend in Backend::available() {
            for engine in [Engine::Auto, Engine::Backtrack, Engine::Sparse, Engine::Parity] {
                prop_assert_eq!(count(engine, &board, backend), expected, "{} on {}", engine, backend.name());
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Filled rows make the kernel shift by anything up to 31.
    #[test]
    fn the_widest_boards_agree_with_the_reference(
        n in prop::sample::select(vec![28, 31, 32, 33, 63, 64]),
        extra in prop::collection::vec(0..64usize, 96),
        unfilled in prop::collection::vec(0..64usize, 0..16),
    ) {
        let mut board = planted(n, &extra);
        let is_filled = |row: usize| row != 0 && row != n - 1 && unfilled.iter().all(|other| other % n != row);
        crate::construct(n).unwrap().queens().filter(|q| is_filled(q.row)).for_each(|q| board.place(q).unwrap());
        let expected = count(Engine::Reference, &board, Backend::available()[0]);
        prop_assert!(expected > 0 && !board.has_plainly_no_solution());
        for backend in Backend::available() {
            let engines = [Engine::Sparse, Engine::Backtrack, Engine::Parity];
            for &engine in &engines[..if n <= kernel::MAX_N { 3 } else { 1 }] {
                prop_assert_eq!(count(engine, &board, backend), expected, "{} on {}", engine, backend.name());
            }
        }
    }
}

/// Unit by unit, as an audit compares them.
fn assert_second_algorithm_agrees(board: &Board) {
    let context = Context::ample();
    for plan in [1, 2].map(|version| Engine::Parity.plan(version, board).unwrap()) {
        let Some(second) = plan.second_algorithm() else {
            return assert!(board.conflict().is_some());
        };
        for unit in 0..plan.unit_count() {
            let slices =
                (0..SLICES).map(|slice| second.count_slice(unit, slice, &context).unwrap());
            let first = plan.count_unit(unit, &context).unwrap();
            let second: Tally = slices.sum();
            assert_eq!(second.solutions, first.solutions, "unit {unit}");
            assert_eq!(second.balance, first.balance, "unit {unit}");
        }
    }
}

#[test]
fn the_second_algorithm_matches_the_first_on_empty_boards() {
    for n in 0..=14 {
        assert_second_algorithm_agrees(&Board::new(n).unwrap());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Some queens of a solution are placed, so that wide boards have few rows to fill.
    #[test]
    fn the_second_algorithm_matches_the_first_on_constrained_boards(
        n in 4..=32usize,
        unfilled in prop::collection::vec(0..32usize, 0..=12),
        blocked in prop::collection::vec((0..32usize, 0..32usize), 0..6),
    ) {
        let mut board = Board::new(n).unwrap();
        for queen in crate::construct(n).unwrap().queens() {
            if !unfilled.iter().any(|row| row % n == queen.row) {
                board.place(queen).unwrap();
            }
        }
        for (row, column) in blocked {
            // It may hold a queen.
            let _ = board.block(Square::new(row % n, column % n));
        }
        assert_second_algorithm_agrees(&board);
    }
}

#[test]
fn a_stopped_second_algorithm_gives_no_number() {
    let context = Context::ample();
    context.stop.halt();
    for version in 1..=2 {
        let plan = Engine::Parity
            .plan(version, &Board::new(28).unwrap())
            .unwrap();
        assert_eq!(
            plan.second_algorithm().unwrap().count_slice(0, 0, &context),
            Err(Stopped)
        );
    }
}
