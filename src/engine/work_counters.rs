//! A speed guard without noise: lost pruning or symmetry changes these numbers on any machine.
//! When a change lowers one on purpose, record the new value.

use super::tests::total;
use super::{Context, Engine};
use crate::Board;
use crate::simd::Backend;

/// Engine, plan, n and placements, then table look-ups on each kind of back end, widest first.
const RECORDED: [(Engine, u32, usize, u64, [u64; 4]); 9] = [
    (Engine::Backtrack, 1, 14, 3_259_248, [0; 4]),
    (Engine::Halves, 1, 15, 886_319, [205_462, 205_462, 342_023, 702_876]),
    (Engine::Halves, 1, 16, 1_072_968, [2_822_802, 2_585_306, 4_237_945, 7_690_110]),
    (Engine::Parity, 1, 15, 862_812, [572_589; 4]),
    (Engine::Parity, 1, 16, 3_781_877, [3_300_546; 4]),
    (Engine::Parity, 1, 17, 17_266_219, [15_174_258; 4]),
    (Engine::Parity, 2, 15, 535_226, [1_370_773, 1_379_956, 1_379_956, 1_379_956]),
    (Engine::Parity, 2, 16, 2_793_375, [7_264_268, 7_323_236, 7_323_236, 7_323_236]),
    (Engine::Sparse, 1, 11, 75_042, [0; 4]),
];

#[test]
fn each_engine_does_exactly_the_recorded_work() {
    let (mut measured, mut recorded) = (Vec::new(), Vec::new());
    for (engine, version, n, placements, lookups) in RECORDED {
        let plan = engine.plan(version, &Board::new(n).unwrap()).unwrap();
        for backend in Backend::available() {
            let work = total(&*plan, &Context::for_test(backend));
            let kind = match backend.name() {
                "avx512+vpopcntdq" => 0,
                "avx512" => 1,
                "avx2" => 2,
                _ => 3,
            };
            measured.push((engine, n, backend.name(), work.placements, work.lookups));
            recorded.push((engine, n, backend.name(), placements, lookups[kind]));
        }
    }
    assert_eq!(measured, recorded);
}
