//! Single cells and units against the reference search, and whole counts by every path of the join.

use super::{assert_weighs_as_all_cells, empty_squares, lone_cell};
use crate::board::Partial;
use crate::board::{low_bits, reversed};
use crate::engine::parity::cell::{
    ByParity, BySide, Colour, ColumnMask, ColumnSet, Columns, Parity, Pattern, Squares, Tile,
};
use crate::engine::parity::join::{Joiner, Tuning};
use crate::engine::parity::plans::one::{Grain, Units};
use crate::engine::parity::{Plan1, subtrees::Subtrees};
use crate::engine::tests::{boards, plan, seeded, total};
use crate::engine::{Context, Plan, Stop, SubtreeSums, reference};
use crate::simd::Backend;
use crate::{Board, Engine, Square, published_count};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::collections::BTreeSet;

/// The usual settings; classes as fine as they go, with and without leftovers; no classes; shifts
/// wherever they can be; and a search for every colour.
fn tunings() -> [Tuning; 6] {
    let usual = Tuning::new(&empty_squares(28));
    [
        usual,
        Tuning {
            depth: Some(usize::MAX),
            least_remainder: 0,
            ..usual
        },
        Tuning {
            depth: Some(2),
            least_remainder: 20,
            ..usual
        },
        Tuning {
            depth: Some(0),
            ..usual
        },
        Tuning {
            shift_from: 0,
            least_sets_to_shift: 0,
            ..usual
        },
        Tuning {
            search_from: BySide::default(),
            least_share_to_search: 0.0,
            ..usual
        },
    ]
}

fn empty(n: usize) -> Plan1 {
    Plan1::new(empty_squares(n))
}

fn tuned(mut plan: Plan1, tuning: Tuning) -> Plan1 {
    plan.joiner.tuning = tuning;
    plan
}

/// For an `n` board that has come to this `start` in some way.
fn on(n: usize, start: Partial, tuning: Tuning) -> Joiner {
    let mut joiner = Joiner::new(Squares {
        start,
        is_uniform: false,
        ..empty_squares(n)
    });
    joiner.tuning = tuning;
    joiner
}

fn with_grain(n: usize, grain: Grain) -> Plan1 {
    Plan1 {
        units: Units::with_grain(&empty_squares(n), |_| grain),
        ..empty(n)
    }
}

/// The mask of those `lines` that have this parity, 0 or 1, as the docs define it.
fn mask_of(lines: u32, parity: usize) -> u32 {
    (0..16)
        .map(|bit| (lines >> (2 * bit + parity) & 1) << bit)
        .sum()
}

#[test]
fn every_method_gives_the_published_counts_on_every_back_end() {
    for backend in Backend::available() {
        for tuning in tunings() {
            for n in 0..=14 {
                let counted =
                    total(&tuned(empty(n), tuning), &Context::for_test(backend)).solutions;
                assert_eq!(
                    Some(counted),
                    published_count(n),
                    "n = {n} on {}, {tuning:?}",
                    backend.name()
                );
            }
        }
    }
}

#[test]
fn too_little_memory_tiles_units_without_changing_them() {
    // The least leaves no room for any list.
    for (n, worker_memory) in [(10, 1), (11, 1), (13, 40 << 10), (14, 100 << 10)] {
        let plan = empty(n);
        let scarce = Context {
            worker_memory,
            ..Context::ample()
        };
        let mut placements = [0, 0];
        for index in 0..plan.unit_count() {
            let [whole, tiled] = [&Context::ample(), &scarce]
                .map(|context| plan.count_unit(index, context).unwrap());
            assert_eq!(whole.solutions, tiled.solutions, "unit {index} of n = {n}");
            placements = [
                placements[0] + whole.placements,
                placements[1] + tiled.placements,
            ];
        }
        assert!(
            placements[1] > placements[0],
            "nothing was tiled at n = {n}"
        );
    }
}

#[test]
fn bytes_and_cells_that_fill_up_are_counted_exactly() {
    // With 1 every product has two full cells; with more, some have one.
    for (n, full_cell) in [(11, 1), (12, 2), (13, 3)] {
        for tuning in tunings() {
            let plan = tuned(
                empty(n),
                Tuning {
                    full_byte: !(full_cell as u8 - 1),
                    full_cell,
                    ..tuning
                },
            );
            assert_eq!(
                Some(total(&plan, &Context::ample()).solutions),
                published_count(n)
            );
        }
    }
}

/// The placements of queens in the given rows and columns, on squares of one colour.
fn placements(rows: &[usize], columns: u32, colour: usize, queens: &mut Vec<Square>) -> u128 {
    let Some((&row, rest)) = rows.split_first() else {
        return 1;
    };
    let mut found = 0;
    for column in crate::board::ones(columns.into()).filter(|column| (row + column) % 2 == colour) {
        let square = Square::new(row, column);
        if queens.iter().all(|queen| !queen.attacks(square)) {
            queens.push(square);
            found += placements(rest, columns ^ 1 << column, colour, queens);
            queens.pop();
        }
    }
    found
}

/// Counts one dark cell of the n = 32 board, as if no other lines were left, by every path.
fn check_lone_cell(rows: [u32; 2], columns: [u32; 2]) -> u128 {
    let by_parity = |[even, odd]: [u32; 2]| ByParity { even, odd };
    let tile = lone_cell(by_parity(rows), by_parity(columns));
    let row_lines = tile.patterns[0].rows;
    let column_lines = Columns::of_masks(ByParity::from_fn(|parity| {
        ColumnMask::new(by_parity(columns)[parity])
    }))
    .bits();
    let expected = placements(
        &Vec::from_iter(row_lines.iter()),
        column_lines,
        0,
        &mut Vec::new(),
    );
    let start = Partial {
        rows: row_lines.bits().into(),
        columns: column_lines.into(),
        ..Partial::empty(32)
    };
    for backend in Backend::available() {
        for tuning in tunings() {
            let counted = on(32, start.clone(), tuning)
                .count(&tile, &Context::for_test(backend))
                .unwrap()
                .solutions;
            assert_eq!(
                counted,
                expected,
                "{rows:x?} {columns:x?} on {}, {tuning:?}",
                backend.name()
            );
        }
    }
    expected
}

#[test]
fn byte_sums_that_really_overflow_are_counted_exactly() {
    // Two rows have at most two keys, which share a nibble.
    assert!(check_lone_cell([0x0003, 0xfe00], [0x0801, 0xe11c]) > 255);
}

#[test]
fn arms_of_every_size_fit_their_tables() {
    let spread = |size: usize| {
        low_bits(size / 2) as u32 | (low_bits(size - size / 2) as u32) << (16 - (size - size / 2))
    };
    for size in 0..=9 {
        check_lone_cell([0x0180, spread(size)], [0x0180, spread(size)]);
        check_lone_cell([spread(size), 0], [spread(size), 0]);
    }
}

/// The least rotation of a ring of bits.
fn necklace(mask: u32, length: usize) -> u32 {
    let rotation = |steps: usize| {
        (0..length)
            .map(|bit| (mask >> ((bit + steps) % length) & 1) << bit)
            .sum()
    };
    (0..length).map(rotation).min().unwrap()
}

/// The rows and the columns of a solution's queens on one colour.
fn lines_of(columns: &[usize], colour: usize) -> [u32; 2] {
    let queens = columns
        .iter()
        .enumerate()
        .filter(|&(row, column)| (row + column) % 2 == colour);
    queens.fold([0, 0], |[rows, columns], (row, column)| {
        [rows | 1 << row, columns | 1 << column]
    })
}

/// How many solutions this one stands for, straight from the rules in `docs/parity-plan-1.md`, and
/// on an even board which of its arms tie with the lead.
fn weight(columns: &[usize], colour: usize) -> (u128, Option<[bool; 3]>) {
    let n = columns.len();
    let half = columns.len() / 2;
    let [rows, columns] = lines_of(columns, colour);
    let arm = mask_of;
    let lesser = |order: std::cmp::Ordering| [2, 1, 0][(order as i8 + 1) as usize];
    if n % 2 == 1 {
        if rows.count_ones() as usize <= half {
            return (0, None);
        }
        // The lead has the rows whose parity is the colour.
        let lead = colour;
        let partner = 1 - colour;
        let length = |parity: usize| half + 1 - parity;
        let flipped = |lines: u32| reversed(lines, n);
        let necklace = |lines, parity| necklace(arm(lines, parity), length(parity));
        let rank = |lines| necklace(lines, lead).min(necklace(flipped(lines), lead));
        let key = |rows| (necklace(rows, lead), necklace(rows, partner), rows);
        let transposed = lesser(rank(columns).cmp(&rank(rows)));
        let mirrored = lesser(arm(columns, 1).cmp(&arm(flipped(columns), 1)));
        return (
            transposed * mirrored * lesser(key(rows).cmp(&key(flipped(rows)))),
            None,
        );
    }

    let lead = arm(rows, colour);
    let partner = arm(rows, 1 - colour);
    let queens = rows.count_ones() as usize;
    let complements = if queens == half {
        vec![0, low_bits(half) as u32]
    } else {
        vec![0]
    };
    let images = |mask: u32| -> Vec<u32> {
        let both = |flip: &u32| {
            [mask ^ flip, reversed(mask ^ flip, half)].map(|mask| necklace(mask, half))
        };
        complements.iter().flat_map(both).collect()
    };
    let rank = |mask| images(mask).into_iter().min().unwrap();
    let others = [partner, arm(columns, 0), arm(columns, 1)].map(rank);
    let pairs: Vec<_> = images(lead).into_iter().zip(images(partner)).collect();
    let is_own_reversal = pairs[0] == pairs[1];
    let is_counted = queens >= half
        && others.iter().all(|&other| other <= rank(lead))
        && pairs.iter().all(|&pair| pairs[0] <= pair)
        && !(is_own_reversal && colour == 1);
    if !is_counted {
        return (0, None);
    }
    let ties = others.map(|other| other == rank(lead));
    let by_ties = match ties {
        [false, false, false] | [false, true, true] => 4,
        [true, false, false] | [false, true, false] | [false, false, true] => 2,
        [true, true, true] => 1,
        [true, true, false] | [true, false, true] => 0,
    };
    let by_rows =
        BTreeSet::from_iter(pairs).len() * if is_own_reversal { 2 } else { 1 } / complements.len();
    (by_ties * by_rows as u128, Some(ties))
}

fn holds(tile: &Tile, columns: &[usize], colour: usize) -> bool {
    let [rows, columns] = lines_of(columns, colour);
    let has_set = |parity| {
        tile.sets[parity]
            .iter()
            .any(|set| set.mask == Columns::new(columns).mask(parity))
    };
    let is_ours =
        |pattern: &Pattern| pattern.rows.bits() == rows && pattern.colour == Colour::BOTH[colour];
    has_set(Parity::Even) && has_set(Parity::Odd) && tile.patterns.iter().any(is_ours)
}

fn solutions_of(board: &Board) -> Vec<Vec<usize>> {
    let mut solutions = Vec::new();
    reference::search(board, &Stop::default(), |columns| {
        solutions.push(columns.to_vec())
    })
    .unwrap();
    solutions
}

/// Counts a tile on every back end, and returns what the reference found in it.
fn check_tile(joiner: &Joiner, tile: &Tile, solutions: &[Vec<usize>]) -> u128 {
    let mut expected = 0;
    for columns in solutions {
        for colour in (0..2).filter(|&colour| holds(tile, columns, colour)) {
            expected += weight(columns, colour).0;
        }
    }
    for backend in Backend::available() {
        let counted = joiner
            .count(tile, &Context::for_test(backend))
            .unwrap()
            .solutions;
        assert_eq!(counted, expected, "{tile:?} on {}", backend.name());
    }
    expected
}

#[test]
fn each_unit_holds_exactly_its_own_solutions_and_every_tie_occurs() {
    let mut ties = BTreeSet::new();
    for n in 4..=12 {
        let solutions = solutions_of(&Board::new(n).unwrap());
        let size = if n < 10 { 1 } else { 7 };
        let plan = with_grain(
            n,
            Grain {
                groups: size,
                even: size,
                odd: size,
            },
        );
        let sum = (0..plan.unit_count())
            .map(|unit| check_tile(&plan.joiner, &plan.units.tile(unit), &solutions))
            .sum();
        assert_eq!(Some(sum), published_count(n));
        ties.extend(solutions.iter().filter_map(|columns| weight(columns, 0).1));
    }
    assert_eq!(ties.len(), 8);
}

#[test]
fn units_of_the_largest_boards_agree_with_the_reference_when_cut_down() {
    for (seed, n) in [20, 23, 28, 29, 30, 31, 32].into_iter().enumerate() {
        let mut random = Pcg64::seed_from_u64(seed as u64);
        let plan = empty(n);
        // Spread over the numbering, and so over the sizes of the arms.
        let mut checked = 0;
        while checked < 2 {
            let tile = plan.units.tile(random.random_range(0..plan.unit_count()));
            let Some(board) = cut_down(n, &tile, &mut random) else {
                continue;
            };
            assert!(
                check_tile(
                    &on(n, board.start().unwrap(), plan.joiner.tuning),
                    &tile,
                    &solutions_of(&board)
                ) > 0
            );
            checked += 1;
        }
    }
}

/// A board with a few open squares in each row, and a solution that weighs in `tile`.
fn cut_down(n: usize, tile: &Tile, random: &mut Pcg64) -> Option<Board> {
    let pattern = tile
        .patterns
        .get(random.random_range(0..tile.patterns.len().max(1)))?;
    let sets = ByParity::from_fn(|parity| {
        &tile.sets[parity][random.random_range(0..tile.sets[parity].len())]
    });
    let columns = Columns::of_masks(ByParity::from_fn(|parity| sets[parity].mask));
    let is_in_cell = |square: Square| {
        let has_colour = Colour::of(square) == pattern.colour;
        pattern.rows.contains(square.row) == has_colour
            && columns.contains(square.column) == has_colour
    };
    let all = || (0..n * n).map(|cell| Square::new(cell / n, cell % n));
    let mut board = Board::new(n).unwrap();
    all()
        .filter(|&square| !is_in_cell(square))
        .for_each(|square| board.block(square).unwrap());
    // A crowded cell may be empty, and slow to prove so.
    if pattern.weight(sets) == 0 || pattern.rows.len().abs_diff(n / 2) > 2 {
        return None;
    }
    let solution = crate::solve(&board)?;
    let mut board = Board::new(n).unwrap();
    for square in all().filter(|square| solution.columns()[square.row] != square.column) {
        if !random.random_bool(if is_in_cell(square) { 0.2 } else { 0.015 }) {
            board.block(square).unwrap();
        }
    }
    Some(board)
}

#[test]
fn the_cells_of_large_boards_weigh_as_much_as_all_cells() {
    for (n, units) in (2..=26).map(|n| (n, Units::new(&empty_squares(n)))) {
        assert_weighs_as_all_cells(n, (0..units.len()).map(|unit| units.tile(unit)));
    }
}

#[test]
fn placed_queens_never_leave_an_arm_too_long_for_its_tables() {
    for (n, parities) in [(31, [0, 0]), (31, [1, 0]), (32, [1, 0]), (32, [1, 1])] {
        let mut board = Board::new(n).unwrap();
        for (row, column) in [(1, 2), (2, 6), (5, 1), (9, 0), (13, 10)] {
            board
                .place(Square::new(2 * row + parities[0], 2 * column + parities[1]))
                .unwrap();
        }
        let squares = Squares::new(&board, board.start().unwrap());
        let units = Units::new(&squares);
        // The first unit has the most light queens, and the last the most dark ones.
        for rows in [0, units.len() - 1].map(|unit| units.tile(unit).patterns[0].rows) {
            for rows in [rows, squares.rows().without(rows)] {
                assert!(
                    Parity::BOTH
                        .iter()
                        .all(|&parity| rows.mask(parity).len() <= 12),
                    "n = {n}, {parities:?}"
                );
            }
        }
    }
}

#[test]
fn a_colour_is_not_crowded_by_queens_on_the_other() {
    let mut board = Board::new(32).unwrap();
    for square in
        "30:13,23:14,11:10,10:3,18:15,14:27,24:31,17:32,5:30,3:20,25:6,22:17,7:8,20:5,6:11"
            .split(',')
    {
        board.place(Square::parse(square, 32).unwrap()).unwrap();
    }
    let tally = total(&*plan(Engine::Parity, &board), &Context::ample());
    assert_eq!(
        tally.solutions,
        total(&*plan(Engine::Backtrack, &board), &Context::ample()).solutions
    );
    // Searching the dark colour would take five billion.
    assert!(tally.placements < 100_000_000, "{tally:?}");
}

#[test]
fn matrices_kept_across_rotations_equal_plain_backtracking() {
    for n in [20, 21, 24, 25] {
        let plan = empty(n);
        let mut tile = plan.units.tile(plan.unit_count() / 3);
        tile.patterns.truncate(n);
        for sets in [&mut tile.sets.even, &mut tile.sets.odd] {
            *sets = vec![sets[sets.len() / 3], sets[sets.len() / 2]];
        }
        let count = |context: &Context| plan.joiner.count(&tile, context).unwrap();
        // Without memory for lists, each cell goes to the kernel, where it really lies.
        let expected = count(&Context {
            worker_memory: 0,
            ..Context::ample()
        });
        assert!(expected.solutions > 0 && expected.lookups == 0, "n = {n}");
        for backend in Backend::available() {
            assert_eq!(
                count(&Context::for_test(backend)).solutions,
                expected.solutions,
                "n = {n}"
            );
        }
    }
}

#[test]
fn sets_that_shifts_lead_out_of_are_all_joined() {
    let cut = tuned(
        with_grain(
            14,
            Grain {
                groups: 64,
                even: 20,
                odd: 9,
            },
        ),
        tunings()[4],
    );
    assert_eq!(
        Some(total(&cut, &Context::ample()).solutions),
        published_count(14)
    );
}

#[test]
fn long_runs_of_sets_hold_whole_ranks() {
    for n in [26, 28] {
        let plan = empty(n);
        let mut cut_tiles = 0;
        for tile in (0..50).map(|sample| plan.units.tile(plan.unit_count() / 50 * sample)) {
            let ByParity { even, odd } = &tile.sets;
            let in_rank =
                |sets: &[ColumnSet], rank| sets.iter().filter(|set| set.rank == rank).count();
            for rank in [odd[0].rank, odd[odd.len() - 1].rank] {
                assert_eq!(in_rank(odd, rank), in_rank(even, rank), "n = {n}");
            }
            cut_tiles += usize::from(odd.len() < even.len());
        }
        assert!(cut_tiles >= 10, "n = {n}");
    }
}

#[test]
fn real_units_count_the_same_by_shifts_or_a_search_as_by_plain_joins() {
    for (n, crowd) in [(22, 12), (23, 15), (26, 18)] {
        let plan = empty(n);
        let tiles = (0..200).map(|sample| plan.units.tile(plan.unit_count() * sample / 200));
        let has_crowd = |tile: &Tile| {
            tile.patterns
                .first()
                .is_some_and(|first| first.rows.len() == crowd)
        };
        let mut tile = tiles.filter(has_crowd).nth(8).unwrap();
        tile.patterns.truncate(2);
        let tuning = Tuning {
            search_from: BySide::from_fn(|_| usize::MAX),
            shift_from: usize::MAX,
            ..plan.joiner.tuning
        };
        let joined = tuned(empty(n), tuning)
            .joiner
            .count(&tile, &Context::ample())
            .unwrap();
        let usual = plan.joiner.count(&tile, &Context::ample()).unwrap();
        assert!(
            usual.solutions > 0 && usual.lookups < joined.lookups,
            "n = {n}"
        );
        assert_eq!(usual.solutions, joined.solutions, "n = {n}");
    }
}

#[test]
fn one_sweep_gives_every_subtree_by_every_path() {
    for n in 4..=12 {
        let solutions = solutions_of(&Board::new(n).unwrap());
        let usual = empty(n).joiner.tuning;
        let scarce = Context {
            worker_memory: 400 << 10,
            ..Context::ample()
        };
        let mut ways = vec![
            (
                Tuning {
                    full_byte: 0xff,
                    full_cell: 1,
                    ..usual
                },
                Context::ample(),
            ),
            (usual, scarce),
        ];
        ways.extend(tunings().map(|tuning| (tuning, Context::ample())));
        ways.extend(
            Backend::available()
                .into_iter()
                .map(|backend| (usual, Context::for_test(backend))),
        );
        for (tuning, context) in ways {
            let sums = SubtreeSums::default();
            let mut plan = Subtrees::new(n, sums.clone());
            plan.sweeps
                .iter_mut()
                .for_each(|sweep| sweep.joiner.tuning = tuning);
            total(&plan, &context);
            for columns in (0..n * n).map(|pair| [pair / n, pair % n]) {
                let expected = solutions
                    .iter()
                    .filter(|solution| solution[..2] == columns)
                    .count();
                assert_eq!(
                    sums.of(columns),
                    expected as u128,
                    "n = {n}, {columns:?}, {tuning:?}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn random_boards_agree_with_sparse(
        board in boards(11..=14, 3, 4),
        tuning in prop::sample::select(tunings().to_vec()),
    ) {
        let Some(start) = board.start() else { return Ok(()) };
        let expected = total(&*plan(Engine::Sparse, &board), &Context::ample()).solutions;
        let parity = tuned(Plan1::new(Squares::new(&board, start)), tuning);
        for backend in Backend::available() {
            prop_assert_eq!(total(&parity, &Context::for_test(backend)).solutions, expected, "{}", backend.name());
        }
    }
}
