//! Decides whether a new command costs more than an old one, by running both.

mod cachegrind;
mod contender;
mod orphans;
mod output;
mod pairs;
mod process;

pub use contender::Contender;
pub use output::OutputCheck;
pub use pairs::Judgement;

use anyhow::{Result, anyhow};
use cachegrind::Cachegrind;
use output::Output;
use pairs::{Cost, Side};
use process::Launcher;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Without a timeout, NEW hangs once it has taken this many times OLD's slowest run, and then some.
const HANG_FACTOR: f64 = 10.0;
const HANG_SLACK: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Metric {
    /// Wall time
    Time,
    /// Instructions, counted by Valgrind; load does not change them
    Instructions,
}

pub struct Gate {
    pub old: Contender,
    pub new: Contender,
    pub metric: Metric,
    pub output_check: OutputCheck,
    /// In percent.
    pub threshold: f64,
    pub budget: Duration,
    pub timeout: Option<Duration>,
}

pub enum Outcome {
    Judged(Judgement),
    /// How NEW went wrong, other than by being slow.
    NewFailed(String),
}

/// Why a run gave no cost.
enum Fault {
    /// The contender's own, in words that follow its name.
    Contender(Side, anyhow::Error),
    /// Ours or the machine's, which says nothing of NEW.
    Gate(anyhow::Error),
}

impl Gate {
    /// A fault of OLD is an error, as there is then nothing to compare against.
    pub fn run(&self, cancel: &AtomicBool, progress: impl Fn(f64)) -> Result<Outcome> {
        let (cachegrind, grace) = match self.metric {
            Metric::Time => (None, Duration::ZERO),
            Metric::Instructions => (Some(Cachegrind::find()?), cachegrind::TIME_TO_WRITE_A_COUNT),
        };
        let launcher = Launcher::new(cancel, grace);
        let mut runs = Runs { gate: self, launcher, cachegrind, expected: None, slowest_old: 0.0 };
        let budget = self.budget.as_secs_f64();
        match pairs::judge(self.metric, self.threshold, budget, |side| runs.checked(side), progress) {
            Ok(judgement) => Ok(Outcome::Judged(judgement)),
            Err(Fault::Contender(Side::New, error)) => {
                Ok(Outcome::NewFailed(format!("the new {} {error:#}", self.new)))
            }
            Err(Fault::Contender(Side::Old, error)) => Err(anyhow!("the old {} {error:#}", self.old)),
            Err(Fault::Gate(error)) => Err(error),
        }
    }
}

/// What the runs so far have taught.
struct Runs<'a> {
    gate: &'a Gate,
    launcher: Launcher<'a>,
    cachegrind: Option<Cachegrind>,
    /// What OLD printed first.
    expected: Option<Output>,
    slowest_old: f64,
}

impl Runs<'_> {
    fn checked(&mut self, side: Side) -> Result<Cost, Fault> {
        let (cost, output) = self.measure(side)?;
        let expected = self.expected.get_or_insert_with(|| output.clone());
        if let Err(difference) = self.gate.output_check.compare(expected, &output) {
            if side == Side::Old {
                let error = anyhow!("does not print the same every time: it {difference}");
                return Err(Fault::Contender(side, error));
            }
            // NEW is to blame only if OLD agrees with itself.
            if self.gate.output_check == OutputCheck::Bytes {
                self.checked(Side::Old)?;
            }
            return Err(Fault::Contender(side, difference));
        }
        if side == Side::Old {
            self.slowest_old = self.slowest_old.max(cost.seconds);
        }
        Ok(cost)
    }

    fn measure(&self, side: Side) -> Result<(Cost, Output), Fault> {
        let (contender, usual_timeout) = match side {
            Side::Old => (&self.gate.old, self.gate.budget.max(HANG_SLACK)),
            Side::New => {
                (&self.gate.new, Duration::from_secs_f64(HANG_FACTOR * self.slowest_old) + HANG_SLACK)
            }
        };
        let run = |words: &[_]| {
            let ended = self.launcher.run(words, self.gate.timeout.unwrap_or(usual_timeout));
            let checked = ended.and_then(|ended| self.gate.output_check.admit(&ended.stdout).map(|()| ended));
            checked.map_err(|error| {
                if error.is::<queencount::Error>() {
                    Fault::Gate(error)
                } else {
                    Fault::Contender(side, error)
                }
            })
        };
        let Some(cachegrind) = &self.cachegrind else {
            let ended = run(contender.words())?;
            return Ok((Cost { amount: ended.seconds, seconds: ended.seconds }, ended.stdout));
        };
        let profile = cachegrind.new_profile().map_err(Fault::Gate)?;
        let ended = run(&profile.wrap(contender.words()));
        if ended.is_err() && profile.met_unknown_instruction() {
            return Err(Fault::Gate(anyhow!(
                "the {contender} uses an instruction that Valgrind lacks, such as one of AVX-512; build it for a plainer CPU, or gate by time"
            )));
        }
        let ended = ended?;
        if profile.lacks_a_process() {
            return Err(Fault::Gate(anyhow!(
                "a child of the {contender} was killed before Valgrind could count it; wait for it, end it with SIGTERM, or gate by time"
            )));
        }
        let instructions = profile.instructions().map_err(Fault::Gate)?;
        Ok((Cost { amount: instructions as f64, seconds: ended.seconds }, ended.stdout))
    }
}
