//! Collects the runs of one row, in bounded memory.

use super::timing::Timing;
use crate::measure::machine::Reading;
use crate::measure::report::{Row, Slot};
use std::time::{Duration, Instant};

const READING_EVERY: Duration = Duration::from_secs(1);

pub struct Series {
    pub slot: Slot,
    pub at_seconds: Option<f64>,
    /// The mean time of each full batch of runs. When there get to be too many, neighbours are joined.
    batch_means: Vec<f64>,
    max_batches: usize,
    batch_size: u64,
    seconds_in_open_batch: f64,
    runs: u64,
    seconds: f64,
    cpu_seconds: f64,
    last_reading: Option<Instant>,
    total_mhz: f64,
    clock_readings: u64,
    hottest: Option<f64>,
}

impl Series {
    /// It will keep at most `max_batches` times, which must be even.
    pub fn new(slot: Slot, max_batches: usize) -> Series {
        Series {
            slot,
            at_seconds: None,
            batch_means: Vec::new(),
            max_batches,
            batch_size: 1,
            seconds_in_open_batch: 0.0,
            runs: 0,
            seconds: 0.0,
            cpu_seconds: 0.0,
            last_reading: None,
            total_mhz: 0.0,
            clock_readings: 0,
            hottest: None,
        }
    }

    pub fn add(&mut self, sample: &Timing) {
        if self.batch_means.len() == self.max_batches {
            self.join_batches();
        }
        self.runs += 1;
        self.seconds += sample.seconds;
        self.cpu_seconds += sample.cpu_seconds;
        self.seconds_in_open_batch += sample.seconds;
        if self.runs.is_multiple_of(self.batch_size) {
            self.batch_means.push(self.seconds_in_open_batch / self.batch_size as f64);
            self.seconds_in_open_batch = 0.0;
        }
    }

    /// Takes in the runs that followed its own. No more may be added after that.
    pub fn append(&mut self, mut later: Series) {
        while self.batch_size < later.batch_size {
            self.join_batches();
        }
        while later.batch_size < self.batch_size {
            later.join_batches();
        }
        self.batch_means.append(&mut later.batch_means);
        if self.batch_means.len() > self.max_batches {
            self.join_batches();
        }
        self.at_seconds = later.at_seconds.or(self.at_seconds);
        self.runs += later.runs;
        self.seconds += later.seconds;
        self.cpu_seconds += later.cpu_seconds;
        self.total_mhz += later.total_mhz;
        self.clock_readings += later.clock_readings;
        if later.hottest > self.hottest {
            self.hottest = later.hottest;
        }
    }

    fn join_batches(&mut self) {
        let mean = |pair: &[f64]| pair.iter().sum::<f64>() / pair.len() as f64;
        self.batch_means = self.batch_means.chunks(2).map(mean).collect();
        self.batch_size *= 2;
    }

    pub fn wants_a_reading(&self) -> bool {
        self.last_reading.is_none_or(|last| last.elapsed() >= READING_EVERY)
    }

    pub fn add_reading(&mut self, Reading { clock_mhz, celsius }: Reading) {
        self.last_reading = Some(Instant::now());
        if let Some(mhz) = clock_mhz {
            self.total_mhz += mhz;
            self.clock_readings += 1;
        }
        if celsius > self.hottest {
            self.hottest = celsius;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs == 0
    }

    /// Without the figures that depend on the workload or on other rows.
    pub fn row(&self) -> Option<Row> {
        (!self.is_empty()).then(|| Row {
            threads: self.slot.threads,
            cpu: self.slot.cpu,
            isa: self.slot.isa,
            at_seconds: self.at_seconds,
            seconds: self.batch_means.clone(),
            runs: self.runs,
            cpu_over_wall: self.cpu_seconds / self.seconds,
            clock_mhz: (self.clock_readings > 0).then(|| self.total_mhz / self.clock_readings as f64),
            temperature_celsius: self.hottest,
            ..Row::default()
        })
    }
}
