//! Summaries of run times, and confidence intervals on how they changed.
//!
//! Changes are worked out on logarithms, so that twice as slow and twice as fast weigh the same.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::{Data, OrderStatistics, Statistics};

/// The share of values ignored at each end. Shared machines stall now and then, and one stall
/// would otherwise widen an interval until it decides nothing.
const TRIM: f64 = 0.2;

pub fn median(values: &[f64]) -> f64 {
    Data::new(values.to_vec()).median()
}

/// The interquartile range, as a share of the median.
pub fn spread(values: &[f64]) -> f64 {
    Data::new(values.to_vec()).interquartile_range() / median(values)
}

/// The bounds of the middle half. One value has none.
pub fn quartiles(values: &[f64]) -> Option<[f64; 2]> {
    let mut data = Data::new(values.to_vec());
    (values.len() > 1).then(|| [data.lower_quartile(), data.upper_quartile()])
}

/// A trimmed mean, and what Yuen's t-interval needs to go with it.
struct Location {
    mean: f64,
    squared_error: f64,
    freedom: f64,
}

impl Location {
    fn of(mut values: Vec<f64>) -> Location {
        values.sort_by(f64::total_cmp);
        let len = values.len() as f64;
        let cut = (TRIM * values.len() as f64) as usize;
        let kept = &values[cut..values.len() - cut];
        let winsorized = values
            .iter()
            .map(|value| value.clamp(kept[0], kept[kept.len() - 1]));
        let size = kept.len() as f64;
        let squared_error = winsorized.variance() * (len - 1.0) / (size * (size - 1.0));
        Location {
            mean: kept.mean(),
            squared_error,
            freedom: size - 1.0,
        }
    }

    fn change(&self, alpha: f64) -> Change {
        let percent = |log_ratio: f64| 100.0 * log_ratio.exp_m1();
        let student = StudentsT::new(0.0, 1.0, self.freedom)
            .ok()
            .filter(|_| self.squared_error.is_finite());
        let margin = student
            .map(|student| student.inverse_cdf(1.0 - alpha / 2.0) * self.squared_error.sqrt());
        let interval = margin.map(|margin| [self.mean - margin, self.mean + margin].map(percent));
        Change {
            percent: percent(self.mean),
            interval,
        }
    }
}

/// How much longer the new runs take than the old, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Change {
    pub percent: f64,
    /// `None` with too few runs to tell.
    pub interval: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Default)]
#[serde(rename_all = "lowercase")]
pub enum SpeedVerdict {
    /// Surely not slower by more than the threshold.
    Pass,
    #[default]
    Undecided,
    /// Surely slower by more than the threshold.
    Regression,
}

impl Change {
    /// From pairs of old and new times. The interval misses the truth with chance `alpha`.
    pub fn paired(pairs: &[[f64; 2]], alpha: f64) -> Change {
        Location::of(pairs.iter().map(|[old, new]| (new / old).ln()).collect()).change(alpha)
    }

    /// From two independent sets of times, which may differ in spread.
    pub fn unpaired(old: &[f64], new: &[f64], alpha: f64) -> Change {
        let [old, new] =
            [old, new].map(|times| Location::of(times.iter().map(|time| time.ln()).collect()));
        let squared_error = old.squared_error + new.squared_error;
        let welch = squared_error.powi(2)
            / (old.squared_error.powi(2) / old.freedom + new.squared_error.powi(2) / new.freedom);
        // With no spread at all that is 0/0, and `max` skips it.
        Location {
            mean: new.mean - old.mean,
            squared_error,
            freedom: welch.max(1.0),
        }
        .change(alpha)
    }

    /// Whether it is surely faster, by more than `threshold`.
    pub fn is_speed_up(&self, threshold: f64) -> bool {
        self.interval.is_some_and(|[_, high]| high < -threshold)
    }

    pub fn verdict(&self, threshold: f64) -> SpeedVerdict {
        match self.interval {
            Some([low, _]) if low > threshold => SpeedVerdict::Regression,
            Some([_, high]) if high <= threshold => SpeedVerdict::Pass,
            _ => SpeedVerdict::Undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_sample_gets_the_textbook_t_interval() {
        // Logarithms 1, 2, 3, 4: mean 2.5, standard error 0.6455, t(3) = 3.1824.
        let change = Change::paired(&[1.0, 2.0, 3.0, 4.0].map(|log: f64| [1.0, log.exp()]), 0.05);
        let [low, high] = change
            .interval
            .unwrap()
            .map(|percent| (percent / 100.0).ln_1p());
        assert!(
            (low - 0.4457).abs() < 1e-3 && (high - 4.5543).abs() < 1e-3,
            "{low} {high}"
        );
    }

    #[test]
    fn one_stall_does_not_hide_a_regression() {
        let change = Change::unpaired(
            &[1.0, 1.01, 0.99, 1.0, 9.0, 1.0],
            &[1.2, 1.21, 1.19, 1.2, 1.2, 1.2],
            0.05,
        );
        assert_eq!(change.verdict(5.0), SpeedVerdict::Regression);
        assert_eq!(change.verdict(25.0), SpeedVerdict::Pass);
        assert_eq!(change.verdict(20.0), SpeedVerdict::Undecided);
    }

    #[test]
    fn single_runs_decide_nothing_and_identical_ones_pass() {
        assert_eq!(
            Change::unpaired(&[1.0], &[2.0, 2.0], 0.05).verdict(5.0),
            SpeedVerdict::Undecided
        );
        assert_eq!(Change::paired(&[[1.0, 2.0]], 0.05).interval, None);
        assert_eq!(
            Change::unpaired(&[1.0; 3], &[1.0; 3], 0.05).verdict(5.0),
            SpeedVerdict::Pass
        );
    }

    #[test]
    fn median_and_spread() {
        assert_eq!(median(&[3.0, 1.0, 2.0]), 2.0);
        assert_eq!(
            (spread(&[2.0]), spread(&[1.0, 1.0, 2.0, 3.0, 3.0])),
            (0.0, 1.0)
        );
    }
}
