//! Two signs that runs which succeeded did not do their work. Neither needs to know what a command
//! is: they see a failure that a script swallowed, and a build that had nothing left to do.

use super::output::Output;
use super::pairs::Party;
use super::runner::Measured;
use crate::measure::statistics::{Change, median};

/// NEW is over twice as fast if its change is below this, in percent.
const TWICE_AS_FAST: f64 = -50.0;
const FIRST_RUN_FACTOR: f64 = 10.0;

/// Why the times of a gate cannot be taken at their word.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub cause: String,
    /// Words that follow "To decide it, ".
    pub remedy: &'static str,
}

/// What all the runs of a gate have shown.
#[derive(Default)]
pub struct Observations {
    old: Side,
    new: Side,
}

#[derive(Default)]
struct Side {
    /// Of each run.
    efforts: Vec<f64>,
    stdout: Printed,
    stderr: Printed,
}

/// On one stream, by all runs but the first, which may find no file where the others do.
#[derive(Default)]
enum Printed {
    #[default]
    NothingYet,
    Always(Output),
    Varying,
}

impl Printed {
    fn add(&mut self, output: &Output) {
        match self {
            Printed::NothingYet => *self = Printed::Always(output.clone()),
            Printed::Always(earlier) if !earlier.is_same(output) => *self = Printed::Varying,
            Printed::Always(_) | Printed::Varying => {}
        }
    }

    /// Whether this is repeatable, and `other` has been something else.
    fn is_contradicted_by(&self, other: &Printed) -> bool {
        match (self, other) {
            (Printed::Always(ours), Printed::Always(theirs)) => !ours.is_same(theirs),
            (Printed::Always(_), Printed::Varying) => true,
            _ => false,
        }
    }
}

impl Side {
    fn works_only_once(&self, least_effort: f64) -> bool {
        let [first, later @ ..] = &self.efforts[..] else {
            return false;
        };
        !later.is_empty() && *first >= least_effort && *first >= FIRST_RUN_FACTOR * median(later)
    }
}

impl Observations {
    pub fn add(&mut self, party: Party, run: &Measured) {
        let side = if party == Party::Old {
            &mut self.old
        } else {
            &mut self.new
        };
        if !side.efforts.is_empty() {
            side.stdout.add(&run.stdout);
            side.stderr.add(&run.stderr);
        }
        side.efforts.push(run.effort);
    }

    /// A first run of less than the `least_effort` may only have met cold caches.
    pub fn work_done_once(&self, least_effort: f64) -> Option<Doubt> {
        (self.old.works_only_once(least_effort) && self.new.works_only_once(least_effort)).then(
            || Doubt {
                cause:
                    "each side's first run did over ten times the work of its later ones, which \
                may have had nothing to do"
                        .to_owned(),
                remedy: "undo each run's work with --prepare, as in `make clean`",
            },
        )
    }

    pub fn swallowed_failure(&self, change: Change) -> Option<Doubt> {
        if change.percent >= TWICE_AS_FAST {
            return None;
        }
        let stream = if self.old.stderr.is_contradicted_by(&self.new.stderr) {
            "stderr"
        } else if self.old.stdout.is_contradicted_by(&self.new.stdout) {
            "stdout"
        } else {
            return None;
        };
        Some(Doubt {
            cause: format!(
                "the new command is over twice as fast but prints something else on {stream}, so \
                 a step may have failed unseen"
            ),
            remedy: "run the new command yourself; if its output is meant to differ, send that of \
                both to a file",
        })
    }
}
