//! Makes one run of a contender, and measures it. If it goes wrong, this finds whose fault that is.

use super::cachegrind::{self, Cachegrind};
use super::orphans::Leftovers;
use super::output::Output;
use super::pairs::{Cost, Party};
use super::process::{Ended, Launcher};
use super::shell::{self, HiddenFailures, Shell, Watch};
use super::{Contender, Gate, Metric, Mishap};
use anyhow::{Context, Result, anyhow, ensure};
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
    pub stdout: Output,
    /// Commands of its line that failed, and after which the line went on.
    pub failed_steps: usize,
    pub leftovers: Leftovers,
}

pub struct Runner<'a> {
    gate: &'a Gate,
    launcher: Launcher<'a>,
    /// Of OLD and NEW. If either needs the shell both get it, so that they bear the same costs.
    words: Option<[Vec<OsString>; 2]>,
    shell: Option<Shell>,
    /// How a measured run is watched. Unless wholly, one that is comes before each.
    watch: Watch,
    cachegrind: Option<Cachegrind>,
    /// What the shell costs by itself, which would water down a change in a short command.
    idle_shell: f64,
    scratch: TempDir,
}

impl<'a> Runner<'a> {
    pub fn new(gate: &'a Gate, cancel: &'a AtomicBool) -> Result<Runner<'a>> {
        let (cachegrind, grace) = match gate.metric {
            Metric::Time => (None, Duration::ZERO),
            Metric::Instructions => (Some(Cachegrind::find()?), cachegrind::TIME_TO_WRITE_A_COUNT),
        };
        let scratch = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let words = gate.old.words().zip(gate.new.words()).map(<[_; 2]>::from);
        let needs_shell = words.is_none() || gate.prepare.is_some();
        let shell = needs_shell.then(|| Shell::find(scratch.path())).transpose()?;
        for contender in [&gate.old, &gate.new].into_iter().chain(&gate.prepare) {
            if let (Some(shell), Contender::Command(line)) = (&shell, contender) {
                shell.check_syntax(line).with_context(|| format!("the {contender} is not valid"))?;
            }
        }
        let launcher = Launcher::new(cancel, grace);
        let loops =
            words.is_none() && [&gate.old, &gate.new].iter().any(|side| shell::may_loop(&side.name()));
        let watch = if loops { Watch::FailedStepsOnly } else { Watch::EveryCommand };
        let mut runner = Runner { gate, launcher, words, shell, watch, cachegrind, idle_shell: 0.0, scratch };
        if runner.words.is_none() {
            runner.idle_shell = runner.cost_of_an_empty_line().context("cannot run bash")?;
        }
        Ok(runner)
    }

    fn cost_of_an_empty_line(&self) -> Result<f64> {
        let words = self.shell().wrap("", self.watch)?;
        let run = |words: &[_]| self.launcher.run(words, Stdio::null(), Duration::MAX);
        let Some(cachegrind) = &self.cachegrind else {
            return (0..IDLE_RUNS).try_fold(f64::MAX, |least, _| Ok(least.min(run(&words)?.seconds)));
        };
        let profile = cachegrind.new_profile()?;
        run(&profile.wrap(&words))?;
        Ok(profile.instructions(|_| 0)? as f64)
    }

    fn shell(&self) -> &Shell {
        self.shell.as_ref().expect("it is found if any line needs it")
    }

    pub fn measure(&self, side: Party, timeout: Duration) -> Result<Measured, Mishap> {
        let started = Instant::now();
        if self.watch != Watch::EveryCommand {
            self.time(side, timeout, Watch::EveryCommand, <[_]>::to_vec)?;
        }
        let run = self.measure_once(side, timeout)?;
        Ok(Measured { cost: Cost { seconds: started.elapsed().as_secs_f64(), ..run.cost }, ..run })
    }

    fn measure_once(&self, side: Party, timeout: Duration) -> Result<Measured, Mishap> {
        let Some(cachegrind) = &self.cachegrind else {
            let mut run = self.time(side, timeout, self.watch, <[_]>::to_vec)?;
            // For a line that does next to nothing, the difference would be all noise.
            run.cost.amount -= self.idle_shell.min(run.cost.amount / 2.0);
            return Ok(run);
        };
        let (contender, profile) = (self.gate.contender(side), cachegrind.new_profile()?);
        let run = self.time(side, timeout, self.watch, |words| profile.wrap(words));
        // Valgrind has limits of its own, and can end a process whose failure no shell reports.
        if matches!(run, Err(Mishap::Failed(..))) || (run.is_ok() && profile.has_a_crash()) {
            let limit = profile.limit_met();
            if limit.is_none() {
                self.time(side, timeout, Watch::EveryCommand, <[_]>::to_vec)?;
            }
            let cause =
                limit.unwrap_or(if profile.has_a_crash() { cachegrind::CRASH } else { "it fails there" });
            return Err(anyhow!("Valgrind cannot count the {contender}, as {cause}; gate it by time").into());
        }
        let run = run?;
        if profile.lacks_a_process() {
            let advice = "wait for it, end it with SIGTERM, or gate by time";
            Err(anyhow!("a child of the {contender} was killed before Valgrind could count it; {advice}"))?;
        }
        // A subshell's count begins with all of its parent's.
        let ours =
            |command: &str| if command.contains(shell::SIGNATURE) { self.idle_shell as u64 } else { 0 };
        let amount = profile.instructions(ours)?.max(1) as f64;
        Ok(Measured { cost: Cost { amount, ..run.cost }, ..run })
    }

    /// Prepares, and runs the side's words in the `wrapper`.
    fn time(
        &self,
        side: Party,
        timeout: Duration,
        watch: Watch,
        wrapper: impl Fn(&[OsString]) -> Vec<OsString>,
    ) -> Result<Measured, Mishap> {
        self.prepare().context("--prepare")?;
        let words = match &self.words {
            Some(words) => words[side as usize].clone(),
            None => self.shell().wrap(&self.gate.contender(side).name(), watch)?,
        };
        let stdin = self.gate.input.open(self.scratch.path())?;
        let ended = self.launcher.run(&wrapper(&words), stdin, timeout).map_err(|error| {
            if error.is::<queencount::Error>() { Mishap::Gate(error) } else { Mishap::Other(side, error) }
        })?;
        let allowed = &self.gate.exit_codes;
        let hidden = self.words.is_none().then(|| self.shell().hidden_failures(allowed)).transpose()?;
        let HiddenFailures { fatal, failed_steps } = hidden.unwrap_or_default();
        check_ending(&ended, allowed, fatal).map_err(|error| Mishap::Failed(side, error))?;
        let cost = Cost { amount: ended.seconds, seconds: ended.seconds };
        Ok(Measured { cost, stdout: ended.stdout, failed_steps, leftovers: ended.leftovers })
    }

    fn prepare(&self) -> Result<()> {
        let Some(prepare) = &self.gate.prepare else { return Ok(()) };
        let words = self.shell().wrap(&prepare.name(), Watch::EveryCommand)?;
        let ended = self.launcher.run(&words, Stdio::null(), self.gate.patience())?;
        check_ending(&ended, &[0], self.shell().hidden_failures(&[])?.fatal)
    }
}

/// An error is in words that follow the command's name.
fn check_ending(Ended { status, stderr, .. }: &Ended, allowed: &[i32], hidden: Option<String>) -> Result<()> {
    let reason = || stderr.last_line().map_or(String::new(), |line| format!(": {line:.200}"));
    ensure!(status.code().is_some(), "crashed ({status}){}", reason());
    ensure!(status.code().is_some_and(|code| allowed.contains(&code)), "failed ({status}){}", reason());
    hidden.map_or(Ok(()), |hidden| Err(anyhow!("{hidden}{}", reason())))
}
