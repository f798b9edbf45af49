//! What only the join itself can be made to meet.

use super::*;
use crate::Board;
use crate::board::Partial;
use crate::engine::kernel::{Kernel, Row};
use crate::engine::parity::cell::{ColumnMask, Squares};
use crate::engine::parity::join::arm::with_bins;
use crate::engine::parity::join::matrix::At;
use crate::simd::{Backend, with_simd};

/// The cell after each of `joins` joins of two arms, on the squares that their rows allow.
fn cell_after_each<S: Simd>(
    simd: S,
    [keys, probes]: [&[Row]; 2],
    offset: i32,
    depth: Option<usize>,
    joins: usize,
) -> Vec<u16> {
    let tuning = Tuning {
        depth,
        ..Tuning::new(&Squares::new(&Board::new(28).unwrap(), Partial::empty(28)))
    };
    let stop = Stop::default();
    let budget = Budget::new(1 << 30, Vec::new());
    let kernel = &mut Kernel::default();
    let unsorted = &mut Unsorted::default();
    let mut lister = Lister {
        simd,
        kernel,
        stop: &stop,
        unsorted,
        budget: &budget,
        queens_placed: 0,
    };
    let set = |rows: &[Row]| {
        with_bins([ColumnMask::new(
            rows.iter().fold(0, |set, row| set | row.allowed),
        )])
    };
    let opposite = Opposite {
        rows: probes.len(),
        bins: 1,
    };
    let keys = Keys::list(
        &mut lister,
        keys,
        &set(keys),
        Bins::BySet,
        opposite,
        &tuning,
    )
    .unwrap();
    let probes = Probes::list(&mut lister, probes.to_vec(), &set(probes)).unwrap();
    let mut join = PairCounter::default();
    let mut matrix = Matrix::default();
    matrix.clear(1, 1);
    let mut join_again = |_| {
        join.count(
            simd,
            Arms {
                keys: &keys,
                probes: &probes,
                offset,
            },
            &tuning,
            &mut matrix,
            0,
            &stop,
        )
        .unwrap();
        matrix.cell(At { line: 0, cell: 0 })
    };
    (0..joins).map(&mut join_again).collect()
}

fn square_arm(size: u32) -> Vec<Row> {
    (0..size)
        .map(|number| Row {
            number,
            allowed: (1 << size) - 1,
        })
        .collect()
}

fn on_every_path(arms: [&[Row]; 2], offset: i32, expected: &[u16]) {
    for backend in Backend::available() {
        for depth in [Some(0), Some(1)] {
            let cells = with_simd!(backend, |simd| cell_after_each(
                simd,
                arms,
                offset,
                depth,
                expected.len()
            ));
            assert_eq!(cells, expected, "{depth:?} on {}", backend.name());
        }
    }
}

#[test]
fn a_cell_stops_at_its_largest_value() {
    // So far apart that they share no diagonal: each join adds Q(7) * Q(8) = 3680.
    let expected: Vec<_> = (1..=20u16)
        .map(|joins| joins.saturating_mul(40 * 92))
        .collect();
    on_every_path([&square_arm(7), &square_arm(8)], 31, &expected);
    // Two keys add too little at a time to fill a byte.
    let expected: Vec<_> = (1..=900u16)
        .map(|joins| joins.saturating_mul(2 * 40))
        .collect();
    on_every_path([&square_arm(4), &square_arm(7)], 31, &expected);
}

#[test]
fn the_longest_probes_keep_their_last_queens() {
    // Q(n), and from OEIS A059963 the solutions that have a queen in a given corner.
    for (size, solutions, in_corner) in [
        (9, 352, 28),
        (10, 724, 64),
        (11, 2680, 96),
        (12, 14_200, 500),
    ] {
        let probes = square_arm(size);
        on_every_path([&[], &probes], 1, &[solutions]);
        // One key, and the probes moved until its sum meets only their last row's last square.
        let key = [Row {
            number: 15,
            allowed: 1,
        }];
        on_every_path(
            [&key, &probes],
            33 - 4 * size as i32,
            &[solutions - in_corner],
        );
    }
}
