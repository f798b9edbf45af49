//! Makes one run of a contender, and measures it. If it goes wrong, this finds whose fault that is.

use super::cachegrind::{self, Cachegrind, Profile};
use super::ending;
use super::output::Output;
use super::pairs::{Cost, Party};
use super::process::{Ended, Launcher};
use super::shell::{self, Shell};
use super::{Contender, Gate, Metric, Mishap};
use anyhow::{Context, Result, anyhow};
use std::ffi::OsString;
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// The shell's own time is the least of so many runs.
const IDLE_RUNS: usize = 10;

/// A run that succeeded.
pub struct Measured {
    pub cost: Cost,
    /// The work that it did, whatever it waited for: its CPU seconds, or its instructions if those
    /// are counted.
    pub effort: f64,
    pub stdout: Output,
    pub stderr: Output,
    pub has_left_children: bool,
}

pub struct Runner<'a> {
    gate: &'a Gate,
    launcher: Launcher<'a>,
    shell: Option<Shell>,
    start: Start,
    cachegrind: Option<Cachegrind>,
    scratch: TempDir,
}

/// If either side needs the shell both get it, so that they bear the same costs.
enum Start {
    Directly {
        old: Vec<OsString>,
        new: Vec<OsString>,
    },
    /// With what the shell costs by itself, in the metric's unit. That would water down a change in
    /// a short command.
    InShell { idle: f64 },
}

impl<'a> Runner<'a> {
    pub fn new(gate: &'a Gate, cancel: &'a AtomicBool) -> Result<Runner<'a>> {
        let cachegrind = (gate.metric == Metric::Instructions)
            .then(Cachegrind::find)
            .transpose()?;
        let grace = if cachegrind.is_some() {
            cachegrind::TIME_TO_WRITE_A_COUNT
        } else {
            Duration::ZERO
        };
        let scratch =
            tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let shell = Shell::find(scratch.path());
        for contender in [&gate.old, &gate.new].into_iter().chain(&gate.prepare) {
            if let Some(shell) = &shell
                && let Contender::Command(line) = contender
            {
                shell
                    .check_syntax(line)
                    .with_context(|| format!("the {contender} is not valid"))?;
            }
        }
        let start = match (
            gate.old.words(shell.as_ref()),
            gate.new.words(shell.as_ref()),
        ) {
            (Some(old), Some(new)) => Start::Directly { old, new },
            _ => Start::InShell { idle: 0.0 },
        };
        let launcher = Launcher::new(cancel, grace);
        let mut runner = Runner {
            gate,
            launcher,
            shell,
            start,
            cachegrind,
            scratch,
        };
        if let Start::InShell { .. } = runner.start {
            runner.start = Start::InShell {
                idle: runner.cost_of_an_empty_line()?,
            };
        }
        Ok(runner)
    }

    fn cost_of_an_empty_line(&self) -> Result<f64> {
        let words = self.shell()?.wrap("", &self.gate.exit_codes);
        let run = |words: &[_]| {
            self.launcher
                .run(words, Stdio::null(), Duration::MAX)
                .context("cannot run bash")
        };
        let Some(cachegrind) = &self.cachegrind else {
            return (0..IDLE_RUNS)
                .try_fold(f64::MAX, |least, _| Ok(least.min(run(&words)?.seconds)));
        };
        let profile = cachegrind.new_profile()?;
        run(&profile.wrap(&words))?;
        Ok(profile.instructions(|_| 0)? as f64)
    }

    fn shell(&self) -> Result<&Shell> {
        let bash = if cfg!(windows) {
            "Git's bash"
        } else {
            "bash on the PATH"
        };
        self.shell.as_ref().ok_or_else(|| {
            anyhow!("a line that is more than a program and its arguments needs {bash}")
        })
    }

    fn idle_cost(&self) -> f64 {
        match self.start {
            Start::Directly { .. } => 0.0,
            Start::InShell { idle } => idle,
        }
    }

    pub fn measure(&self, side: Party, timeout: Duration) -> Result<Measured, Mishap> {
        let started = Instant::now();
        let ended;
        let amount;
        let effort;
        if let Some(cachegrind) = &self.cachegrind {
            let profile = cachegrind.new_profile()?;
            ended = self.run_under_valgrind(side, timeout, &profile)?;
            // A subshell's count begins with all of its parent's.
            let idle = |command: &str| {
                if command.contains(shell::OPENING) {
                    self.idle_cost() as u64
                } else {
                    0
                }
            };
            amount = profile.instructions(idle)?.max(1) as f64;
            effort = amount;
        } else {
            ended = self.run(side, timeout, None)?;
            // For a line that does next to nothing, the difference would be all noise.
            let without_shell = |seconds: f64| seconds - self.idle_cost().min(seconds / 2.0);
            amount = without_shell(ended.seconds);
            effort = without_shell(ended.cpu_seconds);
        }
        Ok(Measured {
            cost: Cost {
                amount,
                seconds: started.elapsed().as_secs_f64(),
            },
            effort,
            stdout: ended.stdout,
            stderr: ended.stderr,
            has_left_children: ended.has_left_children,
        })
    }

    fn run_under_valgrind(
        &self,
        side: Party,
        timeout: Duration,
        profile: &Profile,
    ) -> Result<Ended, Mishap> {
        let contender = self.gate.contender(side);
        let run = self.run(side, timeout, Some(profile));
        // Valgrind has limits of its own, and can end a process whose failure no shell reports.
        if matches!(run, Err(Mishap::Failed(..))) || (run.is_ok() && profile.has_a_crash()) {
            let cause = match profile.limit_met() {
                Some(limit) => limit,
                None => {
                    // If it fails without Valgrind too, the fault is its own.
                    self.run(side, timeout, None)?;
                    if profile.has_a_crash() {
                        cachegrind::CRASH
                    } else {
                        "it fails there"
                    }
                }
            };
            return Err(anyhow!(
                "Valgrind cannot count the {contender}, as {cause}; gate it by time"
            )
            .into());
        }
        if run.is_ok() && profile.lacks_a_process() {
            let advice = "wait for it, end it with SIGTERM, or gate by time";
            return Err(anyhow!(
                "a child of the {contender} was killed before Valgrind could count it; {advice}"
            )
            .into());
        }
        run
    }

    /// Prepares, and runs a side: under Valgrind if there is a `profile` to write.
    fn run(
        &self,
        side: Party,
        timeout: Duration,
        profile: Option<&Profile>,
    ) -> Result<Ended, Mishap> {
        self.prepare().context("--prepare")?;
        let allowed = &self.gate.exit_codes;
        let line = self.gate.contender(side).name();
        let mut words = match &self.start {
            Start::Directly { old, new } => if side == Party::Old { old } else { new }.clone(),
            Start::InShell { .. } => self.shell()?.wrap(&line, allowed),
        };
        if let Some(profile) = profile {
            words = profile.wrap(&words);
        }
        let stdin = self.gate.input.open(self.scratch.path())?;
        let ended = self.launcher.run(&words, stdin, timeout).map_err(|error| {
            if error.is::<queencount::Error>() {
                Mishap::Gate(error)
            } else {
                Mishap::Other(side, error)
            }
        })?;
        let checked = match self.start {
            Start::Directly { .. } => ending::check_program(&ended, allowed),
            Start::InShell { .. } => ending::check_line(&ended, allowed, &line, self.shell()?),
        };
        checked.map_err(|error| Mishap::Failed(side, error))?;
        Ok(ended)
    }

    fn prepare(&self) -> Result<()> {
        let Some(Contender::Command(line)) = &self.gate.prepare else {
            return Ok(());
        };
        let shell = self.shell()?;
        let ended =
            self.launcher
                .run(&shell.wrap(line, &[]), Stdio::null(), self.gate.patience())?;
        ending::check_line(&ended, &[0], line, shell)
    }
}
