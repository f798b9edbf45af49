//! Tells the user, once and early, that a count will be long.

use super::saving::Saving;
use crate::cli::console;
use crate::cli::render::numbers::{counted, duration};
use queencount::run::Start;
use queencount::{Counter, Engine, Progress, Sampling};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const LONG_SECONDS: f64 = 600.0;
/// By then the count has a pace to go by.
const SPEAK_AFTER: Duration = Duration::from_secs(12);
/// The second engine of `--verify` is sampled beside the count, and is given up on after twice this.
const SAMPLE_TIME: Duration = Duration::from_secs(3);

pub struct Forecast {
    /// What is counted, as in `n=28`.
    label: String,
    /// The count's own, for the board and the limits.
    counter: Counter,
    threads: usize,
    saving: Saving,
    start: Option<Start>,
    /// Gives the core seconds of the second count.
    sampling: Option<JoinHandle<Option<f64>>>,
    second_count: Option<(Engine, Option<f64>)>,
    has_spoken: bool,
}

impl Forecast {
    pub fn new(label: String, counter: Counter, threads: usize, saving: Saving) -> Forecast {
        let (start, sampling, second_count, has_spoken) = Default::default();
        Forecast { label, counter, threads, saving, start, sampling, second_count, has_spoken }
    }

    pub fn begin(&mut self, start: Start) {
        (self.start, self.sampling, self.second_count) = (Some(start), None, None);
    }

    pub fn follow(&mut self, progress: Progress) {
        let is_due = !self.has_spoken && progress.elapsed >= SPEAK_AFTER && !console::is_quiet();
        if let Some(start) = self.start.filter(|start| is_due && self.knows_second_count(start)) {
            let message = self.message(&start, progress.elapsed, progress.remaining);
            self.has_spoken = message.inspect(|message| console::status(message)).is_some();
        }
    }

    fn knows_second_count(&mut self, start: &Start) -> bool {
        let Some((engine, plan)) = start.verifier else { return true };
        if self.second_count.is_none() && self.sampling.is_none() {
            let counter =
                self.counter.clone().engine(engine).plan(plan).threads(1).time_limit(2 * SAMPLE_TIME);
            let sample =
                move || Some(counter.estimate(Sampling::For(SAMPLE_TIME), 1).ok()?.core_seconds.value);
            self.sampling = Some(thread::spawn(sample));
        }
        if let Some(sampling) = self.sampling.take_if(|sampling| sampling.is_finished()) {
            self.second_count = Some((engine, sampling.join().ok().flatten()));
        }
        self.second_count.is_some()
    }

    /// `None` if the count looks short.
    fn message(&self, start: &Start, elapsed: Duration, remaining: Option<Duration>) -> Option<String> {
        let threads = self.threads as f64;
        // With no unit finished, each takes longer than all the time so far.
        let at_least = elapsed.as_secs_f64() * (1.0 - start.fraction_done) * start.units as f64 / threads;
        let (word, first) =
            remaining.map_or(("over", at_least), |left| ("about", (elapsed + left).as_secs_f64()));
        let second = self.second_count.map_or(0.0, |(_, seconds)| seconds.unwrap_or(f64::INFINITY) / threads);
        let then = match self.second_count {
            Some((engine, Some(_))) => {
                format!(", and then about {} for {engine} to verify it", duration(second))
            }
            Some((engine, None)) => {
                format!(", and then {engine} verifies it, too slowly for a sample to tell")
            }
            None => String::new(),
        };
        let place = self.saving.planned_folder().map(|folder| format!("saving in {}", folder.display()));
        let (label, place) = (&self.label, place.unwrap_or("it is not being saved".into()));
        let (time, threads) = (duration(first), counted(self.threads as u64, "thread"));
        let message = format!("{label} will take {word} {time} on {threads}{then} (a projection); {place}");
        (first + second > LONG_SECONDS).then_some(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::{Arc, Mutex};

    #[test]
    fn only_a_long_count_is_announced_and_verifying_adds_to_it() {
        let started = Arc::new(Mutex::new(None));
        let noted = started.clone();
        Counter::new(8).on_start(move |start| *noted.lock().unwrap() = Some(start)).run().unwrap();
        let mut start = started.lock().unwrap().unwrap();
        start.units = 1000;
        let mut forecast = Forecast::new("n=8".into(), Counter::new(8), 2, Saving::Named("q".into()));
        let say = |forecast: &Forecast, left: Option<u64>| {
            forecast.message(&start, SPEAK_AFTER, left.map(Duration::from_secs))
        };
        assert_eq!(say(&forecast, Some(500)), None);
        let said = say(&forecast, Some(708)).unwrap();
        assert_eq!(said, "n=8 will take about 12.0 min on 2 threads (a projection); saving in q");
        assert!(say(&forecast, None).unwrap().contains("over 100 min"));
        forecast.second_count = Some((Engine::Halves, Some(600.0)));
        assert!(say(&forecast, Some(500)).unwrap().contains("then about 5.00 min for halves to verify it"));
    }
}
