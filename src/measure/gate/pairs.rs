//! Reaches a verdict from alternating pairs of runs.
//!
//! Drift hits both runs of a pair alike, so it leaves their ratio alone. Looking at an interval
//! after every pair and stopping when it pleases would raise false alarms; so the gate looks only
//! at set sample sizes, and divides a 5% chance of error among the looks beforehand.

use super::Metric;
use crate::measure::statistics::{Change, SpeedVerdict};

/// The early looks together: half of this goes to the first, a quarter to the second, and so on.
const EARLY_ALPHA: f64 = 0.01;
/// The look when the budget is spent. It gets the most, as the hard cases end there.
const FINAL_ALPHA: f64 = 0.04;
/// A slowdown uses up the budget; so while NEW seems too slow, it gets this many pairs regardless.
const OVERTIME_PAIRS: usize = 10;
/// A change below this, in percent, is worth the few pairs that confirm it.
const LARGE_SPEED_UP: f64 = -25.0;

impl Metric {
    /// Pairs at the first look; each later one has twice as many.
    fn first_look(self) -> usize {
        if self == Metric::Time { 10 } else { 3 }
    }

    /// With fewer pairs than this, the gate does not decide.
    fn least_pairs(self) -> usize {
        if self == Metric::Time { 4 } else { 3 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Old,
    New,
}

/// In seconds.
#[derive(Clone, Copy)]
pub enum Budget {
    Exactly(f64),
    /// Or more, if the first look needs it: a slow command should get a verdict too.
    AtLeast(f64),
}

/// Of one run.
#[derive(Clone, Copy)]
pub struct Cost {
    /// In the metric's unit.
    pub amount: f64,
    /// What it took from the budget.
    pub seconds: f64,
}

/// The old amount, and the new one.
type Pair = [f64; 2];

pub struct Judgement {
    pub pairs: Vec<Pair>,
    pub change: Change,
    /// The seconds that would decide it, projected from these pairs.
    pub deciding_budget: f64,
}

/// Measures pairs with `run` until the verdict is sure, or `budget` and any overtime are spent.
pub fn judge<E>(
    metric: Metric,
    threshold: f64,
    budget: Budget,
    mut run: impl FnMut(Party) -> Result<Cost, E>,
    progress: impl Fn(f64),
) -> Result<Judgement, E> {
    // A first pair, not judged, brings both programs into the caches.
    let old = run(Party::Old)?;
    let new = run(Party::New)?;
    let warm_up = [old.amount, new.amount];
    let mut spent = old.seconds + new.seconds;
    let mut pairs = Vec::new();
    let mut look = metric.first_look();
    let mut alpha = EARLY_ALPHA / 2.0;
    let mut was_budget_too_short = false;
    let mut change = loop {
        // Each goes first in turn, in case going first is an advantage.
        let [old, new] = if pairs.len() % 2 == 0 {
            [run(Party::Old)?, run(Party::New)?]
        } else {
            let new = run(Party::New)?;
            [run(Party::Old)?, new]
        };
        pairs.push([old.amount, new.amount]);
        spent += old.seconds + new.seconds;
        let pair_seconds = spent / (pairs.len() + 1) as f64;
        let (Budget::Exactly(usual_seconds) | Budget::AtLeast(usual_seconds)) = budget;
        let seconds = match budget {
            Budget::Exactly(seconds) => seconds,
            Budget::AtLeast(seconds) => {
                seconds.max((metric.first_look() as f64 + 1.5) * pair_seconds)
            }
        };
        progress((spent / seconds).min(1.0));

        let can_decide = pairs.len() >= metric.least_pairs();
        let is_budget_spent = spent + pair_seconds > seconds;
        if is_budget_spent {
            was_budget_too_short |= !can_decide;
            let change = Change::paired(&pairs, FINAL_ALPHA);
            if !gets_overtime(metric, threshold, warm_up, &pairs, change) {
                break Change {
                    interval: change.interval.filter(|_| can_decide),
                    ..change
                };
            }
        }
        // Time past the usual budget is dear, so each pair in it gets a look.
        let is_past_usual_budget = spent + pair_seconds > usual_seconds;
        if pairs.len() == look || (is_past_usual_budget && can_decide) {
            let change = Change::paired(&pairs, alpha);
            if change.verdict(threshold) != SpeedVerdict::Undecided {
                break change;
            }
            alpha /= 2.0;
            if pairs.len() == look {
                look *= 2;
            }
        }
    };
    // Overtime looks for a change. Were it to pass the lack of one, noise would choose which of the
    // gates with too short a budget pass.
    let found_no_change =
        change.verdict(threshold) == SpeedVerdict::Pass && !change.is_speed_up(threshold);
    if metric == Metric::Time && was_budget_too_short && found_no_change {
        change.interval = None;
    }
    let deciding_pairs = match change.interval {
        // An interval narrows with the root of the pairs. Twice that many leaves room for luck.
        Some([low, high]) => {
            let narrowing = (high - low) / 2.0 / (change.percent - threshold);
            2.0 * pairs.len() as f64 * narrowing.powi(2).max(1.0)
        }
        // The first look, and a pair to spare.
        None => metric.first_look() as f64 + 1.0,
    };
    // Both the projection and what was spent include the warm-up.
    let deciding_budget = (deciding_pairs + 1.0) * spent / (pairs.len() + 1) as f64;
    Ok(Judgement {
        pairs,
        change,
        deciding_budget,
    })
}

/// Whether to go on though the budget is spent. `change` is that of all `pairs`.
fn gets_overtime(
    metric: Metric,
    threshold: f64,
    warm_up: Pair,
    pairs: &[Pair],
    change: Change,
) -> bool {
    // Half the threshold, so that noise does not end the overtime of a real slowdown.
    let suspect_percent = threshold / 2.0;
    if pairs.len() >= metric.least_pairs() {
        return change.percent > suspect_percent && pairs.len() < OVERTIME_PAIRS;
    }
    // Among so few pairs, one stall of OLD could outweigh the others.
    let is_suspect = |[old, new]: &Pair| 100.0 * (new / old - 1.0) > suspect_percent;
    let has_suspect_pair = is_suspect(&warm_up) || pairs.iter().any(is_suspect);
    // The least pairs of counted instructions nearly always decide.
    metric == Metric::Instructions
        || has_suspect_pair
        || change.percent < LARGE_SPEED_UP.min(-threshold)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    /// The verdict at 5%, and the pairs that it took.
    fn timed(budget: f64, mut seconds: impl FnMut(Party) -> f64) -> (SpeedVerdict, usize) {
        let run = |side| {
            let seconds = seconds(side);
            Ok::<_, ()>(Cost {
                amount: seconds,
                seconds,
            })
        };
        let judgement = judge(Metric::Time, 5.0, Budget::Exactly(budget), run, |_| {}).unwrap();
        (judgement.change.verdict(5.0), judgement.pairs.len())
    }

    /// How many of 1000 gates reach `verdict`, on a fake clock that drifts, jitters and stalls.
    fn gates_reaching(verdict: SpeedVerdict, slowdown: f64, budget: f64) -> usize {
        let gate = |seed| {
            let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
            let mut now = 0.0f64;
            let (verdict, pairs) = timed(budget, |side| {
                let drift = 1.0 + 0.2 * (now / 7.0 + seed as f64).sin();
                let noise = random.random_range(0.9..1.1)
                    * if random.random_bool(0.03) { 3.0 } else { 1.0 };
                let seconds =
                    0.25 * drift * noise * if side == Party::New { slowdown } else { 1.0 };
                now += seconds;
                seconds
            });
            assert!(
                now < budget + 2.0 || pairs <= OVERTIME_PAIRS,
                "the budget was overrun: {now}"
            );
            verdict
        };
        (0..1000).filter(|&seed| gate(seed) == verdict).count()
    }

    #[test]
    fn an_unchanged_binary_passes() {
        assert_eq!(gates_reaching(SpeedVerdict::Regression, 1.0, 50.0), 0);
        assert!(gates_reaching(SpeedVerdict::Pass, 1.0, 50.0) >= 950);
    }

    #[test]
    fn ten_percent_slower_is_caught() {
        assert!(gates_reaching(SpeedVerdict::Regression, 1.1, 50.0) >= 950);
    }

    #[test]
    fn early_stopping_and_overtime_keep_the_error_rate_at_the_threshold_itself() {
        // At most 2.5% on each side; 35 allows for chance in 1000 trials.
        for budget in [50.0, 3.0, 1.0] {
            assert!(gates_reaching(SpeedVerdict::Regression, 1.05, budget) <= 35);
            assert!(gates_reaching(SpeedVerdict::Pass, 1.05, budget) <= 35);
        }
    }

    #[test]
    fn a_clear_case_stops_at_the_first_look_and_a_short_budget_decides_nothing() {
        let doubled = |side| if side == Party::New { 2.0 } else { 1.0 };
        assert_eq!(timed(1000.0, doubled), (SpeedVerdict::Regression, 10));
        assert_eq!(timed(7.0, |_| 1.0), (SpeedVerdict::Undecided, 2));
    }

    #[test]
    fn a_slowdown_that_uses_up_the_budget_is_still_caught() {
        for (old, new) in [(1.2, 11.0), (30.0, 40.0), (30.0, 33.0)] {
            let mut random = rand_pcg::Pcg64::seed_from_u64(1);
            let run =
                |side| random.random_range(0.99..1.01) * if side == Party::New { new } else { old };
            assert_eq!(timed(55.0, run).0, SpeedVerdict::Regression);
        }
    }

    #[test]
    fn past_the_usual_budget_a_sure_verdict_ends_the_gate() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut spent = 0.0;
        let run = |side| {
            let seconds =
                random.random_range(0.9..1.1) * if side == Party::New { 10.8 } else { 1.2 };
            spent += seconds;
            Ok::<_, ()>(Cost {
                amount: seconds,
                seconds,
            })
        };
        let judgement = judge(Metric::Time, 5.0, Budget::AtLeast(55.0), run, |_| {}).unwrap();
        assert_eq!(judgement.change.verdict(5.0), SpeedVerdict::Regression);
        assert!(spent < 66.0, "{spent}");
    }

    #[test]
    fn neither_a_stall_of_old_nor_jitter_ends_the_overtime_of_a_slowdown() {
        for stalled_run in 0..4 {
            let mut old_runs = 0..;
            let run = |side| match side {
                Party::Old if old_runs.next() == Some(stalled_run) => 30.0,
                Party::Old => 10.0,
                Party::New => 20.0,
            };
            assert_eq!(
                timed(55.0, run).0,
                SpeedVerdict::Regression,
                "{stalled_run}"
            );
        }
        let gives_up_early = |&seed: &u64| {
            let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
            let run =
                |side| random.random_range(0.9..1.1) * if side == Party::New { 16.5 } else { 15.0 };
            let (verdict, pairs) = timed(55.0, run);
            verdict != SpeedVerdict::Regression && pairs < OVERTIME_PAIRS
        };
        let given_up = (0..1000).filter(gives_up_early).count();
        assert!(given_up < 120, "{given_up}");
    }

    #[test]
    fn a_large_speed_up_is_confirmed_past_the_budget() {
        assert_eq!(
            timed(55.0, |side| if side == Party::New { 1.2 } else { 11.0 }),
            (SpeedVerdict::Pass, 4)
        );
    }

    #[test]
    fn a_budget_that_is_too_short_is_undecided_even_after_overtime() {
        let mut slow_at_first = [2.0].into_iter();
        let run = |side| {
            if side == Party::New {
                slow_at_first.next().unwrap_or(1.0)
            } else {
                1.0
            }
        };
        assert_eq!(timed(1.0, run), (SpeedVerdict::Undecided, 4));
    }

    #[test]
    fn overtime_ends() {
        let mut erratic = [9.0, 9.0, 0.5].into_iter().cycle();
        let run = |side| {
            if side == Party::New {
                erratic.next().unwrap()
            } else {
                1.0
            }
        };
        assert_eq!(timed(1.0, run), (SpeedVerdict::Undecided, OVERTIME_PAIRS));
    }

    #[test]
    fn instructions_decide_half_a_percent_in_three_pairs_however_long_they_take() {
        let cases = [
            (1e9, SpeedVerdict::Pass),
            (1.004e9, SpeedVerdict::Pass),
            (1.006e9, SpeedVerdict::Regression),
        ];
        for (new, verdict) in cases {
            let mut random = rand_pcg::Pcg64::seed_from_u64(1);
            let run = |side| {
                let amount =
                    random.random_range(0.0..1e5) + if side == Party::New { new } else { 1e9 };
                Ok::<_, ()>(Cost {
                    amount,
                    seconds: 20.0,
                })
            };
            let judgement = judge(
                Metric::Instructions,
                0.5,
                Budget::Exactly(55.0),
                run,
                |_| {},
            )
            .unwrap();
            assert_eq!(
                (judgement.change.verdict(0.5), judgement.pairs.len()),
                (verdict, 3)
            );
        }
    }

    #[test]
    fn a_slow_command_gets_a_verdict_by_the_usual_budget_and_by_the_advised_one() {
        let slow = |_| {
            Ok::<_, ()>(Cost {
                amount: 20.0,
                seconds: 20.0,
            })
        };
        let judgement = judge(Metric::Time, 5.0, Budget::AtLeast(55.0), slow, |_| {}).unwrap();
        assert_eq!(
            (judgement.change.verdict(5.0), judgement.pairs.len()),
            (SpeedVerdict::Pass, 4)
        );
        let advised = judge(Metric::Time, 5.0, Budget::Exactly(55.0), slow, |_| {})
            .unwrap()
            .deciding_budget;
        assert_eq!(timed(advised, |_| 20.0), (SpeedVerdict::Pass, 10));
    }
}
