//! What the units of every released plan hold, on each branch of its numbering.
//!
//! A change that fails here belongs in a new plan version, with rows of its own in the data file.

use super::stored::Identity;
use crate::engine::{Context, Sharing};
use crate::run::job::Job;
use crate::run::scheduler::Stretch;
use crate::simd::Backend;
use crate::{Board, Engine, Square};
use std::ops::Range;

struct Pin<'a> {
    engine: Engine,
    plan: u32,
    board: Board,
    units: u64,
    fingerprint: &'a str,
    /// Some runs of positions, and what each counts.
    runs: Vec<(Range<u64>, u128)>,
}

fn pins() -> Vec<Pin<'static>> {
    let lines = include_str!("../../tests/data/pinned-plans.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse).collect()
}

fn parse(line: &str) -> Pin<'_> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [engine, plan, n, placed, blocked, units, fingerprint, ref runs @ ..] = words[..] else {
        panic!("too few fields: {line}");
    };
    let mut board = Board::new(n.parse().unwrap()).unwrap();
    let n = board.n();
    for square in placed.split(',').filter(|&word| word != "-") {
        board.place(Square::parse(square, n).unwrap()).unwrap();
    }
    for square in blocked.split(',').filter(|&word| word != "-") {
        board.block(Square::parse(square, n).unwrap()).unwrap();
    }
    let run = |word: &&str| {
        let (positions, solutions) = word.split_once('=').unwrap();
        let (start, end) = positions.split_once("..").unwrap();
        (start.parse().unwrap()..end.parse().unwrap(), solutions.parse().unwrap())
    };
    Pin {
        engine: engine.parse().unwrap(),
        plan: plan.parse().unwrap(),
        board,
        units: units.parse().unwrap(),
        fingerprint,
        runs: runs.iter().map(run).collect(),
    }
}

#[test]
fn every_plan_of_every_engine_is_pinned() {
    let pins = pins();
    for engine in Engine::real() {
        for plan in 1..=engine.facts().plans.len() as u32 {
            assert!(pins.iter().any(|pin| (pin.engine, pin.plan) == (engine, plan)), "{engine} plan {plan}");
        }
    }
}

#[test]
fn released_plans_keep_their_units() {
    let context =
        Context { sharing: Sharing::Steal(Default::default()), ..Context::for_test(Backend::available()[0]) };
    for Pin { engine, plan, board, units, fingerprint, runs } in pins() {
        let job = Job::new(&board, engine, Some(plan)).unwrap();
        let name = format!("{engine} plan {plan} at n = {}", board.n());
        assert_eq!(
            (job.units(), Identity::of(&job).fingerprint_text().unwrap().as_str()),
            (units, fingerprint),
            "{name}"
        );
        for (positions, solutions) in runs {
            let work = |at, context: &_| job.count_at(positions.start + at, context);
            let counted =
                Stretch::count(&Default::default(), positions.end - positions.start, &work, &context)
                    .unwrap();
            assert_eq!(counted, solutions, "{name}, positions {positions:?}");
        }
    }
}
