//! Tells the user, once and early, that a count will be long.

use super::saving::Saving;
use crate::cli::console;
use crate::cli::render::numbers::{counted, duration};
use queencount::run::Start;
use queencount::{Counter, Engine, Progress, Sampling};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const LONG_SECONDS: f64 = 600.0;
const SPEAK_AFTER: Duration = Duration::from_secs(12);
/// A count that has no pace to go by at this time is sampled until it is time to speak.
const SAMPLE_AFTER: Duration = Duration::from_secs(3);
/// How long the second engine of `--verify` is sampled, and how long any sample may run over.
const SAMPLE_TIME: Duration = Duration::from_secs(3);

/// The core seconds of a whole count, once a thread beside the count has projected them or given
/// up.
type Sample = Arc<OnceLock<Option<f64>>>;

pub struct Forecast {
    /// What is counted, as in `n=28`.
    label: String,
    /// The count's own, for the board and the limits.
    counter: Counter,
    threads: usize,
    saving: Saving,
    /// Not so a shard, or a count whose memory is capped.
    pub may_be_sampled: bool,
    start: Option<Start>,
    /// Of the count, and of the one that verifies it.
    samples: [Option<Sample>; 2],
    has_spoken: bool,
}

impl Forecast {
    pub fn new(label: String, counter: Counter, threads: usize, saving: Saving) -> Forecast {
        Forecast {
            label,
            counter,
            threads,
            saving,
            may_be_sampled: false,
            start: None,
            samples: [None, None],
            has_spoken: false,
        }
    }

    pub fn begin(&mut self, start: Start) {
        self.start = Some(start);
        self.samples = Default::default();
    }

    pub fn follow(&mut self, progress: Progress) {
        let Some(start) = self
            .start
            .filter(|_| !self.has_spoken && !console::is_quiet())
        else {
            return;
        };
        let elapsed = progress.elapsed;
        let may_be_long =
            progress.remaining.is_none() && self.least_seconds(&start, progress) > LONG_SECONDS;
        if self.may_be_sampled && elapsed >= SAMPLE_AFTER && may_be_long {
            self.sample(0, start.engine, start.plan, SPEAK_AFTER - SAMPLE_AFTER);
        }
        if elapsed >= SPEAK_AFTER {
            if let Some((engine, plan)) = start.verifier {
                self.sample(1, engine, plan, SAMPLE_TIME);
            }
            if self
                .samples
                .iter()
                .flatten()
                .all(|sample| sample.get().is_some())
            {
                self.has_spoken = self
                    .message(&start, progress)
                    .map(console::status)
                    .is_some();
            }
        }
    }

    fn sample(&mut self, which: usize, engine: Engine, plan: u32, time: Duration) {
        if self.samples[which].is_none() {
            let sample = self.samples[which].insert(Sample::default()).clone();
            let counter = self.counter.clone().engine(engine).plan(plan).threads(1);
            let project = move || {
                counter
                    .time_limit(time + SAMPLE_TIME)
                    .estimate(Sampling::For(time), 1)
            };
            std::thread::spawn(move || {
                sample.set(project().ok().map(|found| found.core_seconds.value))
            });
        }
    }

    /// How long the run would take if the units in flight were all about to finish.
    fn least_seconds(&self, start: &Start, progress: Progress) -> f64 {
        let units_up_to = |share: f64| (share - start.fraction_done) * start.units as f64;
        progress.elapsed.as_secs_f64() * units_up_to(1.0)
            / (units_up_to(progress.fraction) + self.threads as f64)
    }

    /// `None` if the count looks short.
    fn message(&self, start: &Start, progress: Progress) -> Option<String> {
        let seconds =
            |sample: &Option<Sample>| Some((*sample.as_ref()?.get()?)? / self.threads as f64);
        let (word, first) = match (progress.remaining, seconds(&self.samples[0])) {
            (Some(remaining), _) => (
                "about",
                progress.elapsed.saturating_add(remaining).as_secs_f64(),
            ),
            (None, Some(whole)) => ("about", whole * (1.0 - start.fraction_done)),
            (None, None) => ("over", self.least_seconds(start, progress)),
        };
        let (second, then) = match (start.verifier, seconds(&self.samples[1])) {
            (Some((by, _)), Some(time)) => (
                time,
                format!("about {} for {by} to verify it", duration(time)),
            ),
            (Some((by, _)), None) => (
                f64::MAX,
                format!("{by} verifies it, too slowly for a sample to tell"),
            ),
            (None, _) => (0.0, String::new()),
        };
        let then = if then.is_empty() {
            then
        } else {
            format!(", and then {then}")
        };
        let place = self
            .saving
            .planned_folder()
            .map(|folder| format!("saving in {}", folder.display()));
        let label = &self.label;
        let place = place.unwrap_or("it is not being saved".into());
        let time = duration(first);
        let threads = counted(self.threads as u64, "thread");
        let message =
            format!("{label} will take {word} {time} on {threads}{then} (a projection); {place}");
        (first + second > LONG_SECONDS).then_some(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn only_a_long_count_is_announced_and_verifying_adds_to_it() {
        let started = Arc::new(OnceLock::new());
        let noted = started.clone();
        let reported = Arc::new(OnceLock::new());
        let first_report = reported.clone();
        let counter = Counter::new(8).on_start(move |start| noted.set(start).unwrap());
        counter
            .progress(move |progress| _ = first_report.set(progress))
            .run()
            .unwrap();
        let mut start = *started.get().unwrap();
        start.units = 1200;
        let mut forecast =
            Forecast::new("n=8".into(), Counter::new(8), 2, Saving::Named("q".into()));
        let say = |forecast: &Forecast, start, units: f64| {
            let mut progress = *reported.get().unwrap();
            progress.fraction = units / 1200.0;
            progress.elapsed = SPEAK_AFTER;
            progress.remaining = (units > 1.0).then(|| SPEAK_AFTER.mul_f64(1200.0 / units - 1.0));
            forecast.message(&start, progress)
        };
        assert_eq!(say(&forecast, start, 30.0), None);
        let said = say(&forecast, start, 20.0).unwrap();
        assert_eq!(
            said,
            "n=8 will take about 12.0 min on 2 threads (a projection); saving in q"
        );
        assert!(
            say(&forecast, start, 1.0)
                .unwrap()
                .contains("over 80.0 min")
        );
        forecast.samples = [72_000.0, 600.0].map(|seconds| Some(Arc::new(Some(seconds).into())));
        assert!(say(&forecast, start, 1.0).unwrap().contains("about 10.0 h"));
        start.verifier = Some((Engine::Halves, 1));
        assert!(
            say(&forecast, start, 30.0)
                .unwrap()
                .contains("then about 5.00 min for halves to verify it")
        );
    }
}
