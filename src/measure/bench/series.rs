//! Collects the runs of one slot, in bounded memory.

use super::timing::Timing;
use crate::measure::machine::Reading;
use crate::measure::report::{Row, Slot};
use std::time::{Duration, Instant};

const READING_EVERY: Duration = Duration::from_millis(250);

/// Some runs in a row.
#[derive(Clone, Copy, Default)]
struct Batch {
    runs: u64,
    seconds: f64,
    cpu_seconds: f64,
    /// From the start of a soak.
    ended_at: Option<f64>,
    total_mhz: f64,
    clock_readings: u32,
    hottest: Option<f64>,
}

impl Batch {
    fn sum(batches: &[Batch]) -> Batch {
        batches.iter().fold(Batch::default(), |sum, next| Batch {
            runs: sum.runs + next.runs,
            seconds: sum.seconds + next.seconds,
            cpu_seconds: sum.cpu_seconds + next.cpu_seconds,
            ended_at: next.ended_at,
            total_mhz: sum.total_mhz + next.total_mhz,
            clock_readings: sum.clock_readings + next.clock_readings,
            hottest: sum.hottest.into_iter().chain(next.hottest).reduce(f64::max),
        })
    }
}

pub struct Series {
    pub slot: Slot,
    /// All but the last have `batch_size` runs. When there get to be too many, neighbours are
    /// joined.
    batches: Vec<Batch>,
    batch_size: u64,
    max_batches: usize,
    last_reading: Option<Instant>,
}

impl Series {
    pub fn new(slot: Slot, max_batches: usize) -> Series {
        Series {
            slot,
            batches: Vec::new(),
            batch_size: 1,
            max_batches,
            last_reading: None,
        }
    }

    /// Call it right after the run. It reads the sensors, unless it has a recent reading.
    pub fn add(&mut self, run: &Timing, ended_at: Option<f64>, read: impl FnOnce(Slot) -> Reading) {
        let Timing {
            seconds,
            cpu_seconds,
            ..
        } = *run;
        let mut batch = Batch {
            runs: 1,
            seconds,
            cpu_seconds,
            ended_at,
            ..Batch::default()
        };
        if self
            .last_reading
            .is_none_or(|last| last.elapsed() >= READING_EVERY)
        {
            let Reading { clock_mhz, celsius } = read(self.slot);
            (batch.total_mhz, batch.clock_readings) = clock_mhz.map_or((0.0, 0), |mhz| (mhz, 1));
            batch.hottest = celsius;
            self.last_reading = Some(Instant::now());
        }
        match self.batches.last_mut() {
            Some(last) if last.runs < self.batch_size => *last = Batch::sum(&[*last, batch]),
            _ => self.batches.push(batch),
        }
        if self.batches.len() > self.max_batches {
            self.batches = self.batches.chunks(2).map(Batch::sum).collect();
            self.batch_size *= 2;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// One for each of so many equal `stretches` of its time in which a run ended. They lack the
    /// figures that depend on the workload or on other rows.
    pub fn rows(&self, stretches: usize, copies: usize) -> impl Iterator<Item = Row> {
        let end = self
            .batches
            .last()
            .and_then(|last| last.ended_at)
            .unwrap_or(1.0);
        let stretch =
            move |batch: &Batch| (batch.ended_at.unwrap_or(0.0) / end * stretches as f64).ceil();
        self.batches
            .chunk_by(move |a, b| stretch(a) == stretch(b))
            .map(move |batches| {
                let sum = Batch::sum(batches);
                Row {
                    slot: self.slot,
                    at_seconds: sum.ended_at,
                    copies,
                    seconds: batches
                        .iter()
                        .map(|batch| batch.seconds / batch.runs as f64)
                        .collect(),
                    runs: sum.runs,
                    cpu_over_wall: sum.cpu_seconds / sum.seconds,
                    clock_mhz: (sum.clock_readings > 0)
                        .then(|| sum.total_mhz / f64::from(sum.clock_readings)),
                    temperature_celsius: sum.hottest,
                    ..Row::default()
                }
            })
    }
}
