//! How long a count will go on, at the pace of the processes that are at work on it.

use super::Campaign;
use crate::record::stored::{Lock, Origin};
use std::collections::BTreeMap;
use std::time::Duration;

/// Locks may not reach across machines, so another machine is taken to be at work for this long after a save.
const THREE_INTERVALS: Duration = Duration::from_secs(90);

impl Campaign {
    /// A projection of the wall time left; `None` if nothing is running, or nothing has shown its pace yet.
    pub fn time_left(&self) -> Option<Duration> {
        let (here, mut paces) = (Origin::here(), BTreeMap::<String, f64>::new());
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
        // A process that has just begun is taken to be like the others, or like the last one to finish a shard.
        let known: Vec<_> = paces.values().filter(|&&pace| pace > 0.0).collect();
        let mean = known.iter().copied().sum::<f64>() / known.len() as f64;
        let usual = if known.is_empty() { self.latest_pace()? } else { mean };
        let left = (self.units() - self.positions_done) as f64;
        Duration::try_from_secs_f64(left / (usual * paces.len() as f64)).ok()
    }

    fn latest_pace(&self) -> Option<f64> {
        let finished = self.shards.iter().filter(|saved| saved.count.is_some());
        let latest = finished.max_by_key(|saved| saved.last_to_save.as_ref().map(|origin| origin.saved))?;
        Some(Lock::look_at(&latest.path.with_extension("lock"))?.1.positions_per_second)
    }
}
