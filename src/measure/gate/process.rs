//! Runs one command to its end, times it, and leaves nothing of it running.
//!
//! A run ends when its process has exited and its stdout and stderr are closed, as `$(...)` does.
//! So a child that still writes is waited for, and a daemon that has let go of both is not.

use super::orphans::Orphans;
use super::output::Output;
use anyhow::{Context, Result, anyhow, ensure};
use shared_child::SharedChild;
use std::ffi::OsString;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(50);

pub struct Ended {
    pub status: ExitStatus,
    pub seconds: f64,
    /// With that of its children. Where the system does not tell it, this is the wall time.
    pub cpu_seconds: f64,
    pub stdout: Output,
    pub stderr: Output,
    /// Whether any were still running when it ended. Only Linux can tell.
    pub has_left_children: bool,
}

pub struct Launcher<'a> {
    cancel: &'a AtomicBool,
    orphans: Orphans,
    /// How long what a run leaves behind gets to end by itself, before it is killed.
    grace: Duration,
}

/// What a thread waited for, and when that came.
struct Stamped<T> {
    value: T,
    at: Instant,
}

impl Launcher<'_> {
    pub fn new(cancel: &AtomicBool, grace: Duration) -> Launcher<'_> {
        Launcher {
            cancel,
            orphans: Orphans::adopt(),
            grace,
        }
    }

    /// An error is in words that follow the command's name.
    pub fn run(&self, words: &[OsString], stdin: Stdio, timeout: Duration) -> Result<Ended> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env(super::NO_CHECKPOINT, "1");
        command
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let cpu_before = cpu_seconds_of_children();
        let started = Instant::now();
        let child = Arc::new(SharedChild::spawn(&mut command).context("could not be started")?);

        let mut outcome = self.follow(&child, started, timeout);
        if let Ok(ended) = &mut outcome {
            ended.has_left_children = self.orphans.are_any_running();
            self.orphans.ask_to_end(self.grace);
        }
        // What it leaves behind would take CPU time from the next run.
        end_group(&child);
        self.orphans.end_all();

        let mut ended = outcome?;
        if let Some((before, after)) = cpu_before.zip(cpu_seconds_of_children()) {
            ended.cpu_seconds = after - before;
        }
        Ok(ended)
    }

    fn follow(
        &self,
        child: &Arc<SharedChild>,
        started: Instant,
        timeout: Duration,
    ) -> Result<Ended> {
        let waited = child.clone();
        let exit = in_background(move || waited.wait());
        let stdout = collect(child.take_stdout());
        let stderr = collect(child.take_stderr());

        let limit = timeout.as_secs_f64();
        let exit = self.wait_for(&exit, started, timeout)?;
        let exit =
            exit.ok_or_else(|| anyhow!("hangs: no answer within {limit:.1} s (see --timeout)"))?;
        let status = exit.value?;
        let still_open = || {
            anyhow!(
                "hangs: it has ended ({status}), but after {limit:.1} s a child of it still holds \
                 its output open; \
                 end that child, or start it with `>/dev/null 2>&1`"
            )
        };
        let stdout = self
            .wait_for(&stdout, started, timeout)?
            .ok_or_else(still_open)?;
        let stderr = self
            .wait_for(&stderr, started, timeout)?
            .ok_or_else(still_open)?;
        let seconds = (exit.at.max(stdout.at).max(stderr.at) - started)
            .as_secs_f64()
            .max(1e-9);
        Ok(Ended {
            status,
            seconds,
            cpu_seconds: seconds,
            stdout: stdout.value,
            stderr: stderr.value,
            has_left_children: false,
        })
    }

    /// `None` once the `timeout` has passed `since` then.
    fn wait_for<T>(
        &self,
        receiver: &Receiver<T>,
        since: Instant,
        timeout: Duration,
    ) -> Result<Option<T>> {
        loop {
            ensure!(!self.cancel.load(Relaxed), queencount::Error::Cancelled);
            match receiver.recv_timeout(LOOK_EVERY.min(timeout)) {
                Err(RecvTimeoutError::Timeout) if since.elapsed() < timeout => {}
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                received => return Ok(Some(received?)),
            }
        }
    }
}

/// A thread sleeps in `wait`, where polling would compete with the run.
fn in_background<T: Send + 'static>(
    wait: impl FnOnce() -> T + Send + 'static,
) -> Receiver<Stamped<T>> {
    let (sender, receiver) = channel();
    thread::spawn(move || {
        let value = wait();
        sender.send(Stamped {
            value,
            at: Instant::now(),
        })
    });
    receiver
}

/// Sends all that `pipe` carries, once it closes.
fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Stamped<Output>> {
    let mut pipe = pipe.expect("both outputs are piped");
    in_background(move || {
        let mut output = Output::default();
        let _ = io::copy(&mut pipe, &mut output);
        output
    })
}

/// A group's number is not given out again while any of its members lives.
fn end_group(leader: &SharedChild) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(leader.id() as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    let _ = leader.kill();
    let _ = leader.wait();
}

/// Of all that have ended and been waited for.
#[cfg(unix)]
#[allow(unsafe_code)]
fn cpu_seconds_of_children() -> Option<f64> {
    let mut usage = std::mem::MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: the call gets room for a whole `rusage`, and has filled it in if it returns 0.
    let usage = unsafe {
        (libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()) == 0)
            .then(|| usage.assume_init())
    }?;
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Some(seconds(usage.ru_utime) + seconds(usage.ru_stime))
}

#[cfg(not(unix))]
fn cpu_seconds_of_children() -> Option<f64> {
    None
}
