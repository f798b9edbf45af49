//! Runs a line in bash, and learns of the failures that a shell would hide.
//!
//! `pipefail` would change what a line means: `seq 9999 | grep -q 5 && work` would skip the work now and
//! then. So `prelude.bash` only takes notes.

use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const PRELUDE: &str = include_str!("prelude.bash");
/// The command line of every such shell holds this.
pub const SIGNATURE: &str = "gate_line=$1";

/// A shell reports death by a signal as this plus its number.
const SIGNALLED: i32 = 128;
/// The writer's usual end in `yes | head`.
const BROKEN_PIPE: i32 = SIGNALLED + 13;
/// Not executable, not found, SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV: no line means these to happen.
const NEVER_MEANT: [i32; 7] = [126, 127, 132, 134, 135, 136, 139];

#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    /// That costs about 100,000 instructions each, which in a loop would drown a change.
    EveryCommand,
    FailedStepsOnly,
}

pub fn may_loop(line: &str) -> bool {
    line.split(|character: char| !character.is_alphanumeric()).any(|word| word == "done")
}

pub struct Shell {
    bash: PathBuf,
    log: PathBuf,
}

impl Shell {
    /// It keeps its notes in the `scratch` folder.
    pub fn find(scratch: &Path) -> Result<Shell> {
        let bash = which::which("bash").ok();
        let bash =
            bash.context("a line that is more than a program and its arguments needs bash on the PATH")?;
        Ok(Shell { bash, log: scratch.join("statuses") })
    }

    pub fn check_syntax(&self, line: &str) -> Result<()> {
        let bash = |words: &[&str]| Command::new(&self.bash).args(words).stdin(Stdio::null()).output();
        let checked = bash(&["-n", "-c", "--", line, "bash"])?;
        let complaint = String::from_utf8_lossy(&checked.stderr);
        ensure!(checked.status.success(), "{}", complaint.lines().next().unwrap_or_default());
        // The line is valid, so all of it stays inside the function, which is never called.
        let laid_out = bash(&["-c", &format!("f() {{ :; {line}\n\n}}; declare -f f")])?.stdout;
        ensure!(
            !has_a_pipe_in_the_background(&String::from_utf8_lossy(&laid_out)),
            "bash tells nothing of a pipe that fails in the background; put it in braces, as in `{{ a | b; }} &`"
        );
        Ok(())
    }

    /// The command that runs `line`.
    pub fn wrap(&self, line: &str, watch: Watch) -> Result<Vec<OsString>> {
        fs::write(&self.log, "").context("cannot write a temporary file")?;
        let words = ["-c", PRELUDE, "bash", line].map(OsString::from);
        let watches = if watch == Watch::EveryCommand { "yes" } else { "" };
        Ok([&[self.bash.clone().into()], &words[..], &[self.log.clone().into(), watches.into()]].concat())
    }

    /// Of the latest line, whose parts may exit with 0 or one of the `allowed` codes.
    pub fn hidden_failures(&self, allowed: &[i32]) -> Result<HiddenFailures> {
        let mut found = HiddenFailures::default();
        for entry in fs::read_to_string(&self.log).context("cannot read a temporary file")?.lines() {
            let (kind, statuses) = entry.split_once(' ').unwrap_or_default();
            let statuses = statuses.split(' ').filter_map(|word| word.parse().ok());
            let is_allowed = |status: &i32| [0, BROKEN_PIPE].contains(status) || allowed.contains(status);
            for status in statuses.filter(|status| !is_allowed(status)) {
                let how = match status - SIGNALLED {
                    signal @ 1..=64 => format!("crashed (signal: {signal})"),
                    _ => format!("failed (exit status: {status})"),
                };
                if kind == "pipe" {
                    found.fatal.get_or_insert(format!("{how} in a part of a pipe"));
                } else if NEVER_MEANT.contains(&status) {
                    found.fatal.get_or_insert(format!("{how} in one of its steps"));
                } else if kind == "step" {
                    found.failed_steps += 1;
                }
            }
        }
        Ok(found)
    }
}

/// As bash lays out a function: with spaces around operators, and what is nested indented.
fn has_a_pipe_in_the_background(function: &str) -> bool {
    let mut indents_in_a_pipe = Vec::new();
    for line in function.lines() {
        let indent = line.len() - line.trim_start().len();
        for word in shlex::Shlex::new(line) {
            match word.as_str() {
                "|" => indents_in_a_pipe.push(indent),
                "&" if indents_in_a_pipe.contains(&indent) => return true,
                _ => {}
            }
        }
        indents_in_a_pipe.retain(|&other| other < indent || (other == indent && !line.ends_with(';')));
    }
    false
}

#[derive(Default)]
pub struct HiddenFailures {
    /// The first that fails the run, in words that follow the command's name.
    pub fatal: Option<String>,
    /// Those that the line may well expect, as of `rm old.txt; work`.
    pub failed_steps: usize,
}
