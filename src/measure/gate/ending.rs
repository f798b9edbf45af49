//! Says whether a run succeeded, and if not, which step failed and what to write instead.

use super::process::Ended;
use super::shell::{FailedStep, Shell};
use anyhow::{Result, bail};

/// A shell reports death by a signal as this plus its number.
const SIGNALLED: i32 = 128;
const SIGPIPE: i32 = SIGNALLED + 13;
/// Not executable, and not found.
const CANNOT_START: [i32; 2] = [126, 127];

/// Of a program that was started without a shell. An error is in words that follow its name.
pub fn check_program(ended: &Ended, allowed: &[i32]) -> Result<()> {
    match ended.status.code() {
        Some(code) if allowed.contains(&code) => Ok(()),
        Some(_) => bail!("failed ({}){}", ended.status, last_words(ended)),
        None => bail!("crashed ({}){}", ended.status, last_words(ended)),
    }
}

/// Of the latest `line` that the `shell` ran. An error is in words that follow its name.
pub fn check_line(ended: &Ended, allowed: &[i32], line: &str, shell: &Shell) -> Result<()> {
    let Some(code) = ended.status.code().filter(|code| !allowed.contains(code)) else {
        return check_program(ended, allowed);
    };
    let how = match code - SIGNALLED {
        signal @ 1..=64 => format!("crashed (signal: {signal})"),
        _ => format!("failed (exit status: {code})"),
    };
    let step = shell
        .failed_step()
        .filter(|step| code != 0 && step.command != line.trim());
    let place = match &step {
        Some(FailedStep {
            command,
            is_a_pipe: true,
        }) => {
            format!(" in the pipe that ends with `{command:.200}`")
        }
        Some(FailedStep {
            command,
            is_a_pipe: false,
        }) => format!(" at the step `{command:.200}`"),
        None => String::new(),
    };
    bail!(
        "{how}{place}{}{}",
        last_words(ended),
        advice(code, step.as_ref())
    )
}

fn advice(code: i32, step: Option<&FailedStep>) -> String {
    match step {
        None if code == SIGPIPE => {
            "; after SIGPIPE bash skips what follows `&&`, so write `a | head; b` for `a | head \
             && b`"
                .to_owned()
        }
        None => String::new(),
        // Nobody means these to happen.
        Some(_) if code > SIGNALLED || CANNOT_START.contains(&code) => String::new(),
        Some(FailedStep {
            is_a_pipe: true, ..
        }) => "; a pipe fails with any of its parts, so write one that may fail as \
             `{ part || true; }`"
            .to_owned(),
        Some(FailedStep { command, .. }) => {
            let tolerant = match command.strip_prefix("rm ") {
                Some(files) => format!("rm -f {files:.200}"),
                None => format!("{command:.200} || true"),
            };
            format!("; a line stops at a failed step, so if this one may fail, write `{tolerant}`")
        }
    }
}

fn last_words(ended: &Ended) -> String {
    ended
        .stderr
        .last_line()
        .map_or(String::new(), |line| format!(": {line:.200}"))
}
