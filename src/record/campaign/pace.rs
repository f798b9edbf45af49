//! How long a count will go on, at the pace of the processes that are at work on it.

use super::Campaign;
use crate::record::formats::{Lock, Origin};
use crate::run::pace::{time_left, units_for_a_pace};
use std::collections::BTreeMap;
use std::time::Duration;

/// Locks may not reach across machines, so another machine is taken to be at work for this long
/// after a save.
const THREE_INTERVALS: Duration = Duration::from_secs(90);

impl Campaign {
    /// Whether enough is saved to project the rest from.
    fn has_a_pace(&self) -> bool {
        let in_flight = self.shards.iter().map(|saved| saved.in_flight).sum();
        self.positions_done >= units_for_a_pace(self.units(), in_flight)
    }

    /// A projection of the CPU time still needed; `None` until enough work is saved to go by.
    pub fn core_time_left(&self) -> Option<Duration> {
        if !self.has_a_pace() {
            return None;
        }
        // Recut shards have paid for some positions twice.
        let paid_for: f64 = self.shards.iter().map(|saved| saved.done as f64).sum();
        let useful_share = if paid_for == 0.0 {
            1.0
        } else {
            self.positions_done as f64 / paid_for
        };
        let useful =
            Duration::try_from_secs_f64(self.core_time().as_secs_f64() * useful_share).ok()?;
        time_left(0.0, self.fraction_done(), useful)
    }

    /// A projection of the wall time left; `None` if nothing is running, or nothing has shown its
    /// pace yet.
    pub fn time_left(&self) -> Option<Duration> {
        if !self.has_a_pace() {
            return None;
        }
        let here = Origin::here();
        let mut paces = BTreeMap::<String, f64>::new();
        let is_busy_elsewhere = |origin: &Origin| {
            origin.host != here.host && origin.saved.elapsed().unwrap_or_default() < THREE_INTERVALS
        };
        for saved in self.shards.iter().filter(|saved| saved.count.is_none()) {
            if let Some((is_held, pace)) = Lock::look_at(&saved.path.with_extension("lock"))
                && (is_held || saved.last_to_save.as_ref().is_some_and(is_busy_elsewhere))
            {
                let known = paces.entry(pace.process).or_default();
                *known = known.max(pace.positions_per_second);
            }
        }
        // A process that has just begun is taken to be like the others, or like the last one to
        // finish a shard.
        let known: Vec<_> = paces.values().filter(|&&pace| pace > 0.0).collect();
        let mean = known.iter().copied().sum::<f64>() / known.len() as f64;
        let usual = if known.is_empty() {
            self.latest_pace()?
        } else {
            mean
        };
        let left = (self.units() - self.positions_done) as f64;
        Duration::try_from_secs_f64(left / (usual * paces.len() as f64)).ok()
    }

    fn latest_pace(&self) -> Option<f64> {
        let finished = self.shards.iter().filter(|saved| saved.count.is_some());
        let latest =
            finished.max_by_key(|saved| saved.last_to_save.as_ref().map(|origin| origin.saved))?;
        Some(
            Lock::look_at(&latest.path.with_extension("lock"))?
                .1
                .positions_per_second,
        )
    }
}
