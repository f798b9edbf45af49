//! Projects the time that work has left, and says when too little is done for that.

use std::time::Duration;

/// Many units of a large board are empty and others take minutes, so fewer than this say little of
/// the rest.
const UNITS_FOR_A_PACE: u64 = 32;

/// How many of its `units` some work must have finished before their pace is worth a projection.
/// The quickest finish first, so the finished ones must also be no fewer than those `in_flight`.
/// Half is always enough.
pub(crate) fn units_for_a_pace(units: u64, in_flight: u64) -> u64 {
    UNITS_FOR_A_PACE.max(in_flight).min(units.div_ceil(2))
}

/// A projection, for work that went from the share `before` to `now` in `elapsed`.
pub(crate) fn time_left(before: f64, now: f64, elapsed: Duration) -> Option<Duration> {
    if now == 1.0 {
        return Some(Duration::ZERO);
    }
    Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - now) / (now - before)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_goes_by_this_runs_own_pace() {
        let seconds = Duration::from_secs;
        assert_eq!(time_left(0.125, 0.25, seconds(10)), Some(seconds(60)));
        assert_eq!(time_left(0.5, 0.5, seconds(10)), None);
        assert_eq!(time_left(1.0, 1.0, seconds(10)), Some(Duration::ZERO));
    }

    #[test]
    fn a_pace_takes_more_units_on_more_threads() {
        assert_eq!(units_for_a_pace(1_000_000, 2), 32);
        assert_eq!(units_for_a_pace(1_000_000, 192), 192);
        assert_eq!(units_for_a_pace(6, 2), 3);
    }
}
