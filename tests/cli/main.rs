//! The command, run as a user would run it.

mod counting;
mod documented;
mod faults;
#[path = "../library/forgery.rs"]
mod forgery;
#[cfg(unix)]
mod gating;
mod long_runs;
mod looking;
mod measuring;
#[cfg(target_os = "linux")]
mod output_files;
#[cfg(target_os = "linux")]
mod own_files;
mod reading;
mod records;
mod referee;
#[cfg(target_os = "linux")]
mod saving;
mod showing;
#[cfg(target_os = "linux")]
mod signals;
mod verdicts;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const BINARY: &str = env!("CARGO_BIN_EXE_queencount");

#[derive(Debug)]
struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

/// `line` holds the arguments, separated by spaces.
fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(line.split_whitespace())
        .current_dir(folder)
        .env_remove("RAYON_NUM_THREADS")
        .env_remove("SLURM_CPUS_PER_TASK")
        .env("XDG_STATE_HOME", folder.join("state"));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// In `script`, `$0` is the binary.
#[cfg(unix)]
fn shell(folder: &Path, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", script, BINARY])
        .current_dir(folder)
        .env_remove("RAYON_NUM_THREADS")
        .env_remove("SLURM_CPUS_PER_TASK")
        .env("XDG_STATE_HOME", folder.join("state"));
    shell
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    shell
}

/// The exit code when nothing reads the output.
fn run_with_stdout_closed(folder: &Path, line: &str) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    command(folder, line)
        .stdout(writer)
        .output()
        .unwrap()
        .status
        .code()
}

fn finish(mut command: Command, input: &str) -> Outcome {
    let mut child = command.spawn().unwrap();
    // The command may well end without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    Outcome::of(child.wait_with_output().unwrap())
}

fn run_in(folder: &Path, line: &str) -> Outcome {
    finish(command(folder, line), "")
}

fn piped(input: &str, line: &str) -> Outcome {
    finish(command(&std::env::temp_dir(), line), input)
}

fn run(line: &str) -> Outcome {
    piped("", line)
}

impl Outcome {
    fn of(output: std::process::Output) -> Outcome {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    /// Its stdout, having exited with `code`.
    #[track_caller]
    fn exits(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        self.stdout
    }

    #[track_caller]
    fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.exits(0)).unwrap()
    }

    /// It printed no result, and one line that holds `words`.
    #[track_caller]
    fn fails(self, code: i32, words: &str) {
        assert!(
            self.stderr.lines().count() == 1 && self.stderr.contains(words),
            "wanted {words:?}: {self:?}"
        );
        assert_eq!(self.exits(code), "");
    }
}
