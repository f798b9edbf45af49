//! What the units of every released plan hold, on each branch of its numbering.
//!
//! A change that fails here belongs in a new plan version, with rows of its own in the data file.

use super::formats::Identity;
use crate::engine::{Context, Sharing};
use crate::run::job::Job;
use crate::run::scheduler::Stretch;
use crate::{Board, Engine, Square};

/// The words of each row.
fn pins() -> impl Iterator<Item = Vec<&'static str>> {
    let lines = include_str!("../../tests/data/pinned-plans.txt").lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split(' ').collect())
}

#[test]
fn every_plan_of_every_engine_is_pinned() {
    for engine in Engine::real() {
        for plan in 1..=engine.facts().plans.len() {
            assert!(
                pins().any(|pin| pin[..2] == [engine.name(), &plan.to_string()]),
                "{engine} plan {plan}"
            );
        }
    }
}

#[test]
fn released_plans_keep_their_units() {
    let context = Context {
        sharing: Sharing::Steal(Default::default()),
        ..Context::ample()
    };
    for pin in pins() {
        let [
            engine,
            plan,
            n,
            placed,
            blocked,
            units,
            fingerprint,
            ref runs @ ..,
        ] = pin[..]
        else {
            panic!("{pin:?}")
        };
        let n = n.parse().unwrap();
        let squares = |list: &'static str| {
            list.split(',')
                .filter(|&word| word != "-")
                .map(|word| Square::parse(word, n).unwrap())
        };
        let mut board = Board::new(n).unwrap();
        squares(placed).for_each(|square| board.place(square).unwrap());
        squares(blocked).for_each(|square| board.block(square).unwrap());
        let job = Job::new(&board, engine.parse().unwrap(), Some(plan.parse().unwrap())).unwrap();
        let found = [
            job.units().to_string(),
            Identity::of(&job).fingerprint_text().unwrap(),
        ];
        assert_eq!(found, [units, fingerprint], "{pin:?}");
        for run in runs {
            let numbers = run.replace("..", "=");
            let numbers: Vec<u64> = numbers
                .split('=')
                .map(|number| number.parse().unwrap())
                .collect();
            let work = |at, context: &_| job.count_at(numbers[0] + at, context);
            let counted = Stretch::count(
                &Default::default(),
                numbers[1] - numbers[0],
                &work,
                &context,
            );
            assert_eq!(
                counted.map(|found| found.solutions),
                Ok(numbers[2].into()),
                "{run} of {pin:?}"
            );
        }
    }
}
