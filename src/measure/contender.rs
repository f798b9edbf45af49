//! Runs one binary for the gate: times it, reads its count, and says how it went wrong.

use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Output past this is read and dropped.
const MAX_OUTPUT: u64 = 1 << 20;

/// A child process that is killed, with any children of its own, when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(Some(_))) {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.0),
                rustix::process::Signal::KILL,
            );
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

/// Sends all that `pipe` carries, once it closes.
fn collect(mut pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe
            .by_ref()
            .take(MAX_OUTPUT)
            .read_to_end(&mut bytes)
            .and_then(|_| io::copy(&mut pipe, &mut io::sink()));
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    receiver
}

/// Runs `binary count ARGUMENTS`, and returns the seconds it took and the count it printed.
pub fn run(
    binary: &Path,
    arguments: &[OsString],
    timeout: Duration,
    cancel: &AtomicBool,
) -> Result<(f64, String)> {
    let mut command = Command::new(binary);
    command.arg("count").args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let started = Instant::now();
    let mut child = Running(command.spawn().context("could not be started")?);
    let stdout = collect(child.0.stdout.take().context("has no output")?);
    let stderr = collect(child.0.stderr.take().context("has no output")?);

    let keep_waiting = || {
        ensure!(!cancel.load(Relaxed), queencount::Error::Cancelled);
        ensure!(
            started.elapsed() < timeout,
            "hangs: no answer within {:.1} s (see --timeout)",
            timeout.as_secs_f64()
        );
        Ok(())
    };
    // The pipe closes as the process ends, which wakes us at once without polling beside it.
    let printed = loop {
        keep_waiting()?;
        match stdout.recv_timeout(Duration::from_millis(100)) {
            Err(RecvTimeoutError::Timeout) => {}
            printed => break printed?,
        }
    };
    let status = loop {
        match child.0.try_wait()? {
            Some(status) => break status,
            None => keep_waiting().map(|()| std::thread::sleep(Duration::from_micros(20)))?,
        }
    };
    let seconds = started.elapsed().as_secs_f64();
    if !status.success() {
        let complaint = stderr.recv_timeout(Duration::from_millis(100)).unwrap_or_default();
        let reason = complaint
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map_or(String::new(), |line| format!(": {line:.200}"));
        bail!("{} ({status}){reason}", if status.code().is_none() { "crashed" } else { "failed" });
    }
    ensure!(printed.contains(|character: char| character.is_ascii_digit()), "printed no count");
    Ok((seconds, counts(&printed)))
}

/// The counts in the output, without the timings that JSON and CSV carry.
fn counts(printed: &str) -> String {
    let has_timings = printed.starts_with("n,count,");
    let count = |line: &str| match serde_json::from_str::<serde_json::Value>(line) {
        Ok(object) if object["count"].is_string() => object["count"].as_str().unwrap_or_default().to_owned(),
        _ if has_timings => line.split(',').nth(1).unwrap_or_default().to_owned(),
        _ => line.trim().to_owned(),
    };
    printed.lines().skip(has_timings.into()).map(count).collect::<Vec<_>>().join(", ")
}
