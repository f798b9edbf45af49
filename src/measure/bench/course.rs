//! Divides a soak into equal stretches of time. They start short and double as it goes on, so that one
//! which is interrupted early still shows its course.

use super::series::Series;
use crate::measure::report::Slot;
use std::time::Duration;

const STRETCHES: usize = 20;
const TIMES_PER_STRETCH: usize = 5000;
/// Enough for a soak of a year to start with stretches of a second or two.
const DOUBLINGS: u32 = 20;

pub struct Course {
    slot: Slot,
    all: Vec<Series>,
    seconds_each: f64,
    doublings_left: u32,
}

impl Course {
    pub fn new(slot: Slot, planned: Duration) -> Course {
        let seconds_each = planned.as_secs_f64() / STRETCHES as f64 / f64::from(1 << DOUBLINGS);
        Course { slot, all: Vec::new(), seconds_each, doublings_left: DOUBLINGS }
    }

    /// The series for a run that ended at `elapsed`. The last stretch takes those past the planned end.
    pub fn at(&mut self, elapsed: Duration) -> &mut Series {
        let elapsed = elapsed.as_secs_f64();
        while elapsed >= self.seconds_each * STRETCHES as f64 && self.doublings_left > 0 {
            self.double();
        }
        let index = ((elapsed / self.seconds_each) as usize).min(STRETCHES - 1);
        while self.all.len() <= index {
            self.all.push(Series::new(self.slot, TIMES_PER_STRETCH));
        }
        self.all[index].at_seconds = Some(elapsed);
        &mut self.all[index]
    }

    pub fn into_series(self) -> Vec<Series> {
        self.all
    }

    fn double(&mut self) {
        let mut halves = std::mem::take(&mut self.all).into_iter();
        while let Some(mut first) = halves.next() {
            if let Some(second) = halves.next() {
                first.append(second);
            }
            self.all.push(first);
        }
        self.seconds_each *= 2.0;
        self.doublings_left -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::bench::timing::Timing;
    use crate::measure::report::Row;
    use crate::measure::workload::Work;

    /// Of a soak that is planned for 600 s, and whose runs slow down to half speed after the first half.
    fn rows(runs: u32, first_seconds: f64) -> Vec<Row> {
        let mut stretches = Course::new(Slot { isa: None, threads: 1, cpu: None }, Duration::from_secs(600));
        let mut elapsed = 0.0;
        for run in 0..runs {
            let seconds = if run < runs / 2 { first_seconds } else { 2.0 * first_seconds };
            let work = Work { solutions: 1, placements: 1, engine: None };
            elapsed += seconds;
            stretches.at(Duration::from_secs_f64(elapsed)).add(&Timing {
                seconds,
                cpu_seconds: seconds,
                work,
            });
        }
        stretches.into_series().iter().filter_map(Series::row).collect()
    }

    #[test]
    fn a_soak_keeps_its_course_and_every_run_wherever_it_ends() {
        for (runs, seconds, stretches) in [(56, 0.125, 12), (3202, 0.125, 20), (409_600, 1.0 / 1024.0, 20)] {
            let rows = rows(runs, seconds);
            assert_eq!(rows.len(), stretches);
            assert_eq!(rows.iter().map(|row| row.runs).sum::<u64>(), u64::from(runs));
            assert!(rows.iter().all(|row| row.seconds.len() <= TIMES_PER_STRETCH));
            assert!(rows[0].seconds.iter().all(|&time| time == seconds));
            assert!(rows[stretches - 1].seconds.iter().all(|&time| time == 2.0 * seconds));
            assert!(rows.is_sorted_by(|a, b| a.at_seconds < b.at_seconds));
        }
    }
}
