//! The reader decides by the length of numbers, lines and lists. A solution reads back on both
//! sides of each size at which one of those decisions turns.

use super::check;
use super::writers::{self, Position};
use crate::seeded;
use proptest::prelude::*;
use queencount::{Reader, Solution, Square, construct};

/// Where a number gains a digit or looks like a row, a board has n x n cells, or a notation ends.
const SMALL: &[usize] = &[
    4, 5, 9, 10, 11, 12, 14, 15, 16, 17, 24, 25, 26, 27, 63, 64, 65, 99, 100, 101, 102, 111, 112,
];
/// Where a line outgrows a trial, a number looks like a solution, a list counts as long, or a
/// grid's row ends.
const LARGE: &[usize] = &[
    250, 300, 999, 1000, 1001, 1002, 1003, 1023, 1024, 1235, 4095, 4096, 4097, 9999, 10_000, 10_002,
];
/// A line of it is longer than the reader's window.
const HUGE: usize = 50_000;

/// One of the eight images of the constructed solution, shifted along its columns if that leaves a
/// solution.
fn solution(n: usize, image: u8, shift: usize) -> Vec<usize> {
    let mut columns = vec![0; n];
    for Square { row, column } in construct(n).unwrap().queens() {
        let row = if image & 1 == 0 { row } else { n - 1 - row };
        let column = if image & 2 == 0 {
            column
        } else {
            n - 1 - column
        };
        if image & 4 == 0 {
            columns[row] = column
        } else {
            columns[column] = row
        }
    }
    let shifted: Vec<_> = columns.iter().map(|column| (column + shift) % n).collect();
    let queens = shifted
        .iter()
        .enumerate()
        .map(|(row, &column)| Square::new(row, column));
    if Solution::new(n, queens).is_ok() {
        shifted
    } else {
        columns
    }
}

fn assert_read_back(texts: Vec<String>, solutions: &[Vec<usize>]) {
    let from_one = |columns: &Vec<usize>| {
        Vec::from_iter(columns.iter().map(|column| (column + 1).to_string())).join(" ")
    };
    let expected: Vec<_> = solutions.iter().map(from_one).collect();
    for text in texts {
        let read = check(Reader::new(), &text).map(|(read, _)| read);
        assert!(
            read.as_ref() == Ok(&expected),
            "n = {}: {text:.600}\n{:.300}",
            solutions[0].len(),
            format!("{read:?}")
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(1) })]

    #[test]
    fn small_solutions_read_back_in_every_notation(images: [u8; 2], shift in 0..1000usize) {
        for &n in SMALL {
            let solutions = images.map(|image| solution(n, image, shift));
            assert_read_back(writers::files(&solutions), &solutions);
        }
    }

    #[test]
    fn large_solutions_read_back_in_every_list(images: [u8; 2], shift in 0..1000usize) {
        for &n in LARGE {
            let solutions = images.map(|image| solution(n, image, shift));
            assert_read_back(writers::lists(&solutions), &solutions);
        }
    }
}

#[test]
fn a_huge_solution_reads_back_in_every_list() {
    let solutions = [solution(HUGE, 0, 0)];
    assert_read_back(writers::lists(&solutions), &solutions);
}

#[test]
fn a_list_may_begin_with_a_square_that_looks_like_a_row() {
    // Every shift of this board's solution is one too, as its size is a prime.
    const N: usize = 10_007;
    for first in [9, 10, 99, 100, 999, 1000, 1010, 9999, 10_000] {
        let solutions = [Vec::from_iter((0..N).map(|row| (first + 2 * row) % N))];
        let mut texts = writers::lists(&solutions);
        texts.retain(|text| text.lines().count() >= N);
        assert_read_back(texts, &solutions);
    }
}

#[test]
fn grids_read_back_where_their_labels_gain_a_digit_and_at_the_limit() {
    let solutions = [solution(1001, 1, 0)];
    assert_read_back(
        writers::grids(&Position::with_columns(&solutions[0])),
        &solutions,
    );

    let draw = |columns: &[usize]| {
        let row = |&column: &usize| {
            format!(
                "{}Q{}\n",
                ".".repeat(column),
                ".".repeat(columns.len() - 1 - column)
            )
        };
        String::from_iter(columns.iter().map(row))
    };
    let widest = [solution(4096, 0, 0)];
    assert_read_back(vec![draw(&widest[0])], &widest);
    let refusal = check(Reader::new(), draw(&solution(4099, 0, 0))).unwrap_err();
    assert!(
        refusal.starts_with("unread") && refusal.contains("4096"),
        "{refusal}"
    );
}
