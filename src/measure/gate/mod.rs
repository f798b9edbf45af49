//! Decides whether a new command costs more than an old one, by running both.

mod cachegrind;
mod contender;
mod doubts;
mod ending;
mod input;
mod orphans;
mod output;
mod pairs;
mod process;
mod runner;
mod shell;

pub use contender::Contender;
pub use doubts::Doubt;
pub use input::Input;
pub use output::OutputCheck;
pub use pairs::Judgement;

use anyhow::{Result, anyhow, ensure};
use doubts::Observations;
use output::Output;
use pairs::{Budget, Cost, Party};
use runner::{Measured, Runner};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Where this variable is set, a count saves itself only if told to. A run must not resume the one
/// before.
pub const NO_CHECKPOINT: &str = "QUEENCOUNT_NO_CHECKPOINT";

/// Unless a budget is given, the gate takes this long, or else as long as its first look needs.
const USUAL_BUDGET: Duration = Duration::from_secs(55);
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

impl Metric {
    /// In a run's effort: more than it takes to load a program from cold.
    fn least_real_effort(self) -> f64 {
        match self {
            Metric::Time => 0.01,
            Metric::Instructions => 1e6,
        }
    }
}

pub struct Gate {
    pub old: Contender,
    pub new: Contender,
    /// Runs before every run, unmeasured.
    pub prepare: Option<Contender>,
    pub input: Input,
    /// Those that mean success.
    pub exit_codes: Vec<i32>,
    pub metric: Metric,
    pub output_check: OutputCheck,
    /// In percent.
    pub threshold: f64,
    pub budget: Option<Duration>,
    pub timeout: Option<Duration>,
}

pub enum Outcome {
    Judged {
        judgement: Judgement,
        /// With one, there is no verdict.
        doubt: Option<Doubt>,
        /// Whether the runs left children, whose work is not measured.
        has_left_children: bool,
    },
    /// How NEW went wrong, other than by being slow.
    NewFailed(String),
}

/// Why a run gave no cost. A contender's own faults are in words that follow its name.
enum Mishap {
    /// It ended in a failure or a crash.
    Failed(Party, anyhow::Error),
    /// It did not start, did not end, or did not do what the other does.
    Other(Party, anyhow::Error),
    /// Ours or the machine's, which says nothing of NEW.
    Gate(anyhow::Error),
}

impl From<anyhow::Error> for Mishap {
    fn from(error: anyhow::Error) -> Mishap {
        Mishap::Gate(error)
    }
}

impl Gate {
    /// A fault of OLD is an error, as there is then nothing to compare against.
    pub fn run(&self, cancel: &AtomicBool, progress: impl Fn(f64)) -> Result<Outcome> {
        let mut umpire = Umpire {
            gate: self,
            runner: Runner::new(self, cancel)?,
            observations: Observations::default(),
            expected: None,
            slowest_old: 0.0,
            old_leaves_children: false,
        };
        let budget = self
            .budget
            .map(|budget| Budget::Exactly(budget.as_secs_f64()));
        let budget = budget.unwrap_or(Budget::AtLeast(USUAL_BUDGET.as_secs_f64()));
        let judged = pairs::judge(
            self.metric,
            self.threshold,
            budget,
            |side| umpire.checked(side),
            progress,
        );
        while judged.is_ok() && self.input.may_yet_come() {
            ensure!(!cancel.load(Relaxed), queencount::Error::Cancelled);
            std::thread::sleep(Duration::from_millis(10));
        }
        self.input.check()?;
        match judged {
            Ok(judgement) => Ok(Outcome::Judged {
                doubt: umpire.doubt(&judgement),
                judgement,
                has_left_children: umpire.old_leaves_children,
            }),
            Err(Mishap::Failed(side, error) | Mishap::Other(side, error)) => match side {
                Party::New => Ok(Outcome::NewFailed(format!(
                    "the new {} {error:#}",
                    self.new
                ))),
                Party::Old => Err(anyhow!("the old {} {error:#}", self.old)),
            },
            Err(Mishap::Gate(error)) => Err(error),
        }
    }

    fn contender(&self, side: Party) -> &Contender {
        if side == Party::Old {
            &self.old
        } else {
            &self.new
        }
    }

    /// When a run counts as hung, if there is none to compare it with.
    fn patience(&self) -> Duration {
        self.timeout
            .unwrap_or(self.budget.unwrap_or(USUAL_BUDGET).max(HANG_SLACK))
    }
}

/// Holds each run to what those of OLD have done.
struct Umpire<'a> {
    gate: &'a Gate,
    runner: Runner<'a>,
    observations: Observations,
    /// What OLD printed first.
    expected: Option<Output>,
    slowest_old: f64,
    old_leaves_children: bool,
}

impl Umpire<'_> {
    fn checked(&mut self, side: Party) -> Result<Cost, Mishap> {
        let gate = self.gate;
        gate.input.check()?;
        let timeout = match (side, gate.timeout) {
            (Party::New, None) => {
                Duration::from_secs_f64(HANG_FACTOR * self.slowest_old) + HANG_SLACK
            }
            _ => gate.patience(),
        };
        let run = self.runner.measure(side, timeout)?;
        self.observations.add(side, &run);
        gate.output_check
            .admit(&run.stdout)
            .map_err(|error| Mishap::Other(side, error))?;
        // Such a line has only started its work, whatever the other side does.
        if run.has_left_children && gate.contender(side).name().trim_end().ends_with('&') {
            return Err(anyhow!(
                "the {} does not wait for its work; end it with `& wait $!`",
                gate.contender(side)
            )
            .into());
        }
        match side {
            Party::Old => self.admit_old(&run)?,
            Party::New => self.admit_new(&run)?,
        }
        Ok(run.cost)
    }

    fn admit_old(&mut self, run: &Measured) -> Result<(), Mishap> {
        let expected = self.expected.get_or_insert_with(|| run.stdout.clone());
        if let Err(difference) = self.gate.output_check.compare(expected, &run.stdout) {
            return Err(Mishap::Other(
                Party::Old,
                anyhow!("does not print the same every time: it {difference}"),
            ));
        }
        self.slowest_old = self.slowest_old.max(run.cost.seconds);
        self.old_leaves_children |= run.has_left_children;
        Ok(())
    }

    fn admit_new(&mut self, run: &Measured) -> Result<(), Mishap> {
        let gate = self.gate;
        let expected = self.expected.as_ref().expect("OLD runs first");
        if gate.output_check == OutputCheck::Bytes && expected.is_empty() && run.stdout.is_empty() {
            let advice = "end each line by printing its result, as in `; cat out`";
            return Err(anyhow!(
                "neither command prints anything, so --same-output has nothing to compare; {advice}"
            )
            .into());
        }
        let comparison = gate.output_check.compare(expected, &run.stdout);
        if comparison.is_err() || self.skips_work(run) {
            // NEW is to blame only if OLD, run again, does as it did.
            self.checked(Party::Old)?;
        }
        comparison.map_err(|difference| Mishap::Other(Party::New, difference))?;
        if self.skips_work(run) {
            let fault =
                "ends with children still running, unlike the old, so their work is not measured";
            return Err(anyhow!("the new {} {fault}; wait for them", gate.new).into());
        }
        Ok(())
    }

    fn skips_work(&self, new: &Measured) -> bool {
        new.has_left_children && !self.old_leaves_children
    }

    fn doubt(&self, judgement: &Judgement) -> Option<Doubt> {
        let done_once = self
            .observations
            .work_done_once(self.gate.metric.least_real_effort());
        // A binary that has printed the right count has done its work.
        let may_have_failed = self.gate.output_check != OutputCheck::Counts;
        done_once.or_else(|| {
            self.observations
                .swallowed_failure(judgement.change)
                .filter(|_| may_have_failed)
        })
    }
}
