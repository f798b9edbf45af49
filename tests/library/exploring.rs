use crate::{oeis, seeded};
use proptest::prelude::*;
use queencount::*;

fn is_solution_of(board: &Board, solution: &Solution) -> bool {
    Solution::new(board.n(), solution.queens()).is_ok()
        && solution.queens().all(|queen| !board.is_blocked(queen))
        && board
            .queens()
            .all(|queen| solution.columns()[queen.row] == queen.column)
}

/// In order, all valid, as many as the count, and the same from either end.
fn check_listing(board: &Board, judge: Engine) {
    let listed: Vec<_> = Solutions::new(board).unwrap().collect();
    assert!(
        listed.is_sorted_by(|a, b| a < b)
            && listed
                .iter()
                .all(|solution| is_solution_of(board, solution))
    );
    assert_eq!(
        listed.len() as u128,
        Counter::for_board(board.clone())
            .engine(judge)
            .run()
            .unwrap()
            .solutions
    );
    let rest = Solutions::new(board)
        .map(|mut all| (all.by_ref().take(3).count(), all.descending()))
        .unwrap();
    assert!(rest.1.eq(listed[rest.0..].iter().rev().cloned()));
    assert_eq!(
        solve(board).map(|solution| listed.contains(&solution)),
        listed.first().map(|_| true)
    );
}

#[test]
fn empty_boards_list_in_order_from_the_published_first_solution() {
    for (n, first) in oeis("A141843") {
        let board = Board::new(n).unwrap();
        let found = Solutions::new(&board).unwrap().next();
        assert_eq!(
            found.map_or(vec![0; n], |s| s
                .columns()
                .iter()
                .map(|&column| column as u128 + 1)
                .collect()),
            first
        );
    }
    [0, 1, 3, 8, 13]
        .into_iter()
        .for_each(|n| check_listing(&Board::new(n).unwrap(), Engine::Auto));
}

#[test]
fn a_wide_board_with_many_solutions_lists_in_order() {
    let mut board = Board::new(33).unwrap();
    board.place(Square::new(32, 0)).unwrap();
    solve(&board)
        .unwrap()
        .queens()
        .skip(16)
        .for_each(|queen| board.place(queen).unwrap());
    check_listing(&board, Engine::Sparse);
    // More than the sparse listing sorts at once.
    assert!(Solutions::new(&board).unwrap().count() > 4096);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn random_boards_list_what_the_reference_counts(
        n in 1..=10usize,
        cells in prop::collection::vec((0..100usize, 0..100usize, prop::bool::weighted(0.08)), 0..20),
    ) {
        let mut board = Board::new(n).unwrap();
        for (row, column, is_queen) in cells {
            let square = Square::new(row % n, column % n);
            if is_queen { board.place(square) } else { board.block(square) }.unwrap();
        }
        check_listing(&board, Engine::Reference);
    }
}

#[test]
fn unique_listings_have_one_solution_of_each_class() {
    for (n, classes) in oeis("A002562").into_iter().take(12) {
        let sizes: Vec<_> = Solutions::unique(n)
            .unwrap()
            .map(|solution| solution.class_size() as u128)
            .collect();
        assert_eq!(
            (sizes.len() as u128, Some(sizes.iter().sum())),
            (classes[0], published_count(n))
        );
    }
}

#[test]
fn the_formula_solves_every_size_but_two_and_three() {
    for n in (0..400).chain(100_000..100_006) {
        let checked = construct(n).map(|solution| Solution::new(n, solution.queens()).is_ok());
        assert_eq!(checked, (n != 2 && n != 3).then_some(true), "n = {n}");
    }
}

#[test]
fn large_boards_with_one_queen_are_solved() {
    for (n, row, column) in [(33, 0, 0), (50, 25, 3), (64, 63, 63)] {
        let mut board = Board::new(n).unwrap();
        board.place(Square::new(row, column)).unwrap();
        assert!(is_solution_of(&board, &solve(&board).unwrap()));
    }
}

#[test]
fn tree_sizes_match_the_published_ones() {
    for (n, levels) in oeis("A319284") {
        assert_eq!(TreeSize::backtracking(n).unwrap().levels, levels);
    }
    for (n, nodes) in oeis("A319283") {
        assert_eq!(TreeSize::backtracking(n).unwrap().nodes(), nodes[0]);
    }
    assert_eq!(
        TreeSize::exhaustive(32).unwrap().levels[32],
        (1..=32).product()
    );
}

#[test]
fn tree_estimates_are_repeatable_and_unbiased() {
    assert_eq!(
        TreeEstimate::sample(32, 20, 7).unwrap(),
        TreeEstimate::sample(32, 20, 7).unwrap()
    );
    for (n, nodes) in oeis("A319283") {
        let estimate = TreeEstimate::sample(n, 20_000, 1).unwrap();
        assert!(
            (estimate.nodes - nodes[0] as f64).abs()
                <= 4.0 * estimate.standard_error.unwrap() + 1e-6,
            "n = {n}"
        );
    }
}

#[test]
fn a_trace_walks_the_published_tree() {
    for (n, nodes) in oeis("A319283").into_iter().take(9) {
        let mut placed = 0;
        let mut removed = 0;
        let mut solutions = Vec::new();
        for event in Trace::new(n).unwrap() {
            match event {
                Event::Place(_) => placed += 1,
                Event::StepBack(_) => removed += 1,
                Event::Solution(solution) => solutions.push(solution),
                Event::Clash { square, attacker } => assert!(attacker.attacks(square)),
                _ => {}
            }
        }
        assert_eq!((placed + 1, removed + 1), (nodes[0], nodes[0]));
        assert!(
            Solutions::new(&Board::new(n).unwrap())
                .unwrap()
                .eq(solutions)
        );
    }
}

#[test]
fn a_cloned_listing_goes_on_from_the_same_place() {
    let mut solutions = Solutions::new(&Board::new(8).unwrap()).unwrap();
    solutions.nth(9).unwrap();
    assert!(format!("{solutions:?}").starts_with("Solutions { n: 8"));
    let rest: Vec<_> = solutions.clone().collect();
    assert_eq!((rest.len(), rest), (82, solutions.collect()));
}

#[cfg(feature = "notation")]
#[test]
fn a_trace_of_any_board_finds_its_solutions() {
    for text in [
        "n = 6",
        "8/8/8/3Q4/1Q6/8/8/8",
        "size(7). block(1,2). block(4,4). queen(7,3).",
        "QQ2/4/4/4",
        "size(4). queen(1,2). block(1,2).",
    ] {
        let board: Board = text.parse().unwrap();
        let found = Trace::for_board(&board)
            .unwrap()
            .filter_map(|event| match event {
                Event::Solution(solution) => Some(solution),
                _ => None,
            });
        assert!(found.eq(Solutions::new(&board).unwrap()), "{text}");
    }
}
