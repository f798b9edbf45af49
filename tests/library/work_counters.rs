//! A speed guard without noise: lost pruning or symmetry changes these numbers on any machine.
//! When a change lowers one on purpose, record the new value.

use queencount::{Counter, Engine, Isa};

/// Engine, n and placements, then table look-ups with 16, 8 and 4 lanes. Those differ because
/// the lanes set the order of the keys, and so which ones are sampled.
const RECORDED: [(Engine, usize, u64, [u64; 3]); 4] = [
    (Engine::Backtrack, 14, 3_259_248, [0; 3]),
    (Engine::Halves, 15, 886_319, [539_144; 3]),
    (Engine::Halves, 16, 1_072_968, [3_303_120, 3_304_527, 3_301_370]),
    (Engine::Sparse, 11, 75_042, [0; 3]),
];

#[test]
fn each_engine_does_exactly_the_recorded_work() {
    let (mut measured, mut recorded) = (Vec::new(), Vec::new());
    for (engine, n, placements, lookups) in RECORDED {
        for isa in Isa::available() {
            let count = Counter::new(n).engine(engine).isa(isa).threads(2).memory(1 << 30).run().unwrap();
            let width = match isa {
                Isa::Avx512 => 0,
                Isa::Avx2 => 1,
                _ => 2,
            };
            measured.push((engine, n, isa, count.placements, count.lookups));
            recorded.push((engine, n, isa, placements, lookups[width]));
        }
    }
    assert_eq!(measured, recorded);
}
