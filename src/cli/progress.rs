//! Shows progress on stderr: a bar on a terminal, and elsewhere a line now and then.

use super::console;
use super::render::numbers::time;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use queencount::Progress;
use std::io::{IsTerminal, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const BAR_AFTER: Duration = Duration::from_secs(1);
const BAR_EVERY: Duration = Duration::from_millis(90);
const LINE_EVERY: Duration = Duration::from_secs(30);
const EARLY_LINE_AFTER: Duration = Duration::from_secs(2);
const BAR_STEPS: f64 = 1000.0;

/// The bar is cleared when this is dropped.
pub struct Meter {
    label: String,
    started: Instant,
    on_terminal: bool,
    /// When to show something next, and the bar once it is up.
    state: Mutex<(Duration, Option<ProgressBar>)>,
}

impl Meter {
    pub fn new(label: impl Into<String>) -> Meter {
        let on_terminal =
            stderr().is_terminal() && !std::env::var("TERM").is_ok_and(|term| term == "dumb");
        let first = if on_terminal { BAR_AFTER } else { LINE_EVERY };
        Meter {
            label: label.into(),
            started: Instant::now(),
            on_terminal,
            state: Mutex::new((first, None)),
        }
    }

    /// For work that may be over before the first usual line. Lines then come ever more rarely.
    pub fn starting_early(mut self) -> Meter {
        let (first, _) = self.state.get_mut().expect("nothing has used it yet");
        *first = EARLY_LINE_AFTER.min(*first);
        self
    }

    /// A callback for [`queencount::Counter::progress`], which owns the meter.
    pub fn for_counter(label: String) -> impl Fn(Progress) + Send + Sync {
        Meter::new(label).into_callback()
    }

    /// The same, for this meter.
    pub fn into_callback(self) -> impl Fn(Progress) + Send + Sync {
        move |progress| self.show(progress.fraction, progress.remaining, &[])
    }

    /// For work that began with this meter, and goes at an even pace.
    pub fn update(&self, fraction: f64) {
        let remaining = self.started.elapsed().as_secs_f64() * (1.0 - fraction) / fraction;
        self.show(fraction, Duration::try_from_secs_f64(remaining).ok(), &[]);
    }

    pub fn show(&self, fraction: f64, remaining: Option<Duration>, details: &[String]) {
        let elapsed = self.started.elapsed();
        let state = self
            .state
            .try_lock()
            .ok()
            .filter(|state| elapsed >= state.0 && !console::is_quiet());
        let Some(mut state) = state else { return };
        let text = message(details, fraction, elapsed, remaining);
        state.0 = elapsed
            + if self.on_terminal {
                BAR_EVERY
            } else {
                LINE_EVERY.min(elapsed)
            };
        if !self.on_terminal {
            return console::status(format_args!("{}: {text}", self.label));
        }
        let bar = state.1.get_or_insert_with(|| {
            let width = if details.is_empty() { 24 } else { 12 };
            let style =
                ProgressStyle::with_template(&format!("{{prefix}} [{{bar:{width}}}] {{wide_msg}}"))
                    .expect("the template is valid");
            let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style.progress_chars("=> "));
            bar.with_prefix(self.label.clone())
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_position((fraction * BAR_STEPS) as u64);
        bar.set_message(text);
    }
}

/// The `details` come first, where a narrow terminal does not cut them off.
fn message(
    details: &[String],
    fraction: f64,
    elapsed: Duration,
    remaining: Option<Duration>,
) -> String {
    let eta = remaining.map_or("not known yet".to_owned(), time);
    let elapsed = time(elapsed);
    [
        details,
        &[format!("{:.2}% in {elapsed}, ETA {eta}", 100.0 * fraction)],
    ]
    .concat()
    .join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn details_are_set_apart_from_each_other_and_from_the_whole() {
        let seconds = Duration::from_secs;
        assert_eq!(
            message(&[], 0.25, seconds(10), None),
            "25.00% in 10.0 s, ETA not known yet"
        );
        let detailed = message(
            &["one".into(), "two".into()],
            0.25,
            seconds(10),
            Some(seconds(30)),
        );
        assert_eq!(detailed, "one; two; 25.00% in 10.0 s, ETA 30.0 s");
    }
}
