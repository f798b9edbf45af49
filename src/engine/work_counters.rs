//! A speed guard without noise: lost pruning or symmetry changes these numbers on any machine.
//! When a change lowers one on purpose, record the new value.

use super::Context;
use super::tests::total;
use crate::simd::Backend;
use crate::{Board, Engine};

/// Engine, plan, n and placements, then table look-ups: on the back end with the widest groups, and
/// on the others.
const RECORDED: [(Engine, u32, usize, u64, [u64; 2]); 9] = [
    (Engine::Backtrack, 1, 14, 3_259_248, [0; 2]),
    (Engine::Halves, 1, 15, 2_350_588, [1_621_642; 2]),
    (Engine::Halves, 1, 16, 4_993_916, [9_453_125; 2]),
    (Engine::Parity, 1, 15, 862_812, [572_589; 2]),
    (Engine::Parity, 1, 16, 3_781_877, [3_300_546; 2]),
    (Engine::Parity, 1, 17, 17_266_219, [15_174_258; 2]),
    (Engine::Parity, 2, 15, 518_982, [1_375_559, 1_384_526]),
    (Engine::Parity, 2, 16, 2_732_688, [7_479_222, 7_535_557]),
    (Engine::Sparse, 1, 11, 75_042, [0; 2]),
];

#[test]
fn each_engine_does_exactly_the_recorded_work() {
    let mut measured = Vec::new();
    let mut recorded = Vec::new();
    for (engine, version, n, placements, lookups) in RECORDED {
        let plan = engine.plan(version, &Board::new(n).unwrap()).unwrap();
        for backend in Backend::available() {
            let work = total(&*plan, &Context::for_test(backend));
            let kind = usize::from(backend.name() != "avx512+vpopcntdq");
            measured.push((engine, n, backend.name(), work.placements, work.lookups));
            recorded.push((engine, n, backend.name(), placements, lookups[kind]));
        }
    }
    assert_eq!(measured, recorded);
}
