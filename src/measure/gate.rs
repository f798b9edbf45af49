//! Decides whether a new binary is slower than an old one, from alternating pairs of runs.
//!
//! Drift hits both runs of a pair alike, so it leaves their ratio alone. Looking at an interval
//! after every pair and stopping when it pleases would raise false alarms; so the gate looks only
//! at set sample sizes, and divides a 5% chance of error among the looks beforehand.

use super::compare::ComparedRow;
use super::statistics::{Change, Verdict};

/// The early looks together: half of this goes to the first, a quarter to the second, and so on.
const EARLY_ALPHA: f64 = 0.01;
/// The look when the budget is spent. It gets the most, as the hard cases end there.
const FINAL_ALPHA: f64 = 0.04;
/// Pairs at the first look; each later one has twice as many.
const FIRST_LOOK: usize = 10;
/// With fewer pairs than this, the gate does not decide.
const MIN_PAIRS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

/// Times pairs with `run` until the verdict is sure or `budget` seconds are spent.
pub fn judge<E>(
    threshold: f64,
    budget: f64,
    mut run: impl FnMut(Side) -> Result<f64, E>,
    progress: impl Fn(f64),
) -> Result<ComparedRow, E> {
    // A first pair, not judged, brings both binaries into the caches.
    let mut spent = run(Side::Old)? + run(Side::New)?;
    let (mut pairs, mut look, mut alpha) = (Vec::new(), FIRST_LOOK, EARLY_ALPHA / 2.0);
    let change = loop {
        // Each goes first in turn, in case going first is an advantage.
        let pair = if pairs.len() % 2 == 0 {
            [run(Side::Old)?, run(Side::New)?]
        } else {
            let new = run(Side::New)?;
            [run(Side::Old)?, new]
        };
        pairs.push(pair);
        spent += pair[0] + pair[1];
        progress((spent / budget).min(1.0));
        if spent + spent / (pairs.len() + 1) as f64 > budget {
            let change = Change::paired(&pairs, FINAL_ALPHA);
            break Change { interval: change.interval.filter(|_| pairs.len() >= MIN_PAIRS), ..change };
        }
        if pairs.len() == look {
            let change = Change::paired(&pairs, alpha);
            if change.verdict(threshold) != Verdict::Undecided {
                break change;
            }
            (look, alpha) = (2 * look, alpha / 2.0);
        }
    };
    let [old_seconds, new_seconds] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect());
    Ok(ComparedRow {
        name: format!("{} pairs", pairs.len()),
        old_seconds,
        new_seconds,
        change,
        verdict: change.verdict(threshold),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    /// How many of 1000 gates reach `verdict`, on a fake clock that drifts, jitters and stalls.
    fn gates_reaching(verdict: Verdict, slowdown: f64) -> usize {
        let gate = |seed| {
            let (mut random, mut now) = (rand_pcg::Pcg64::seed_from_u64(seed), 0.0f64);
            let run = |side| {
                let drift = 1.0 + 0.2 * (now / 7.0 + seed as f64).sin();
                let noise = random.random_range(0.9..1.1) * if random.random_bool(0.03) { 3.0 } else { 1.0 };
                let seconds = 0.25 * drift * noise * if side == Side::New { slowdown } else { 1.0 };
                now += seconds;
                Ok::<_, ()>(seconds)
            };
            let row = judge(5.0, 50.0, run, |_| {}).unwrap();
            assert!(now < 52.0, "the budget was overrun: {now}");
            row.verdict
        };
        (0..1000).filter(|&seed| gate(seed) == verdict).count()
    }

    #[test]
    fn an_unchanged_binary_passes() {
        assert_eq!(gates_reaching(Verdict::Regression, 1.0), 0);
        assert!(gates_reaching(Verdict::Pass, 1.0) >= 950);
    }

    #[test]
    fn ten_percent_slower_is_caught() {
        assert!(gates_reaching(Verdict::Regression, 1.1) >= 950);
    }

    #[test]
    fn early_stopping_keeps_the_error_rate_at_the_threshold_itself() {
        // At most 2.5% on each side; 35 allows for chance in 1000 trials.
        assert!(gates_reaching(Verdict::Regression, 1.05) <= 35);
        assert!(gates_reaching(Verdict::Pass, 1.05) <= 35);
    }

    #[test]
    fn a_clear_case_stops_at_the_first_look_and_a_short_budget_decides_nothing() {
        let steady = |side| Ok::<_, ()>(if side == Side::New { 2.0 } else { 1.0 });
        let row = judge(5.0, 1000.0, steady, |_| {}).unwrap();
        assert_eq!((row.verdict, row.old_seconds.len()), (Verdict::Regression, FIRST_LOOK));
        assert_eq!(judge(5.0, 10.0, steady, |_| {}).unwrap().verdict, Verdict::Undecided);
    }
}
