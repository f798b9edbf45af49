//! Runs one command to its end, times it, and leaves nothing of it running.

use super::orphans::{Leftovers, Orphans};
use super::output::Output;
use anyhow::{Context, Result, bail, ensure};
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
    pub stdout: Output,
    pub stderr: Output,
    pub leftovers: Leftovers,
}

pub struct Launcher<'a> {
    cancel: &'a AtomicBool,
    orphans: Orphans,
    /// How long what a run leaves behind gets to end by itself, before it is killed.
    grace: Duration,
}

impl Launcher<'_> {
    pub fn new(cancel: &AtomicBool, grace: Duration) -> Launcher<'_> {
        Launcher { cancel, orphans: Orphans::adopt(), grace }
    }

    /// An error is in words that follow the command's name.
    pub fn run(&self, words: &[OsString], stdin: Stdio, timeout: Duration) -> Result<Ended> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env(super::NO_CHECKPOINT, "1");
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let started = Instant::now();
        let child = Arc::new(SharedChild::spawn(&mut command).context("could not be started")?);
        let exit = watch(child.clone());
        let (stdout, stderr) = (collect(child.take_stdout()), collect(child.take_stderr()));

        let exited = self.wait_for(&exit, started, timeout);
        let mut leftovers = Leftovers::None;
        if exited.is_ok() {
            leftovers = self.orphans.leftovers();
            self.orphans.ask_to_end(self.grace);
        }
        // What it leaves behind would take CPU time from the next run, and may hold the pipes open.
        end_group(&child);
        self.orphans.end_all();
        let (status, ended) = exited??;
        let stdout = self.wait_for(&stdout, Instant::now(), timeout)?;
        let stderr = stderr.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        Ok(Ended { status, seconds: (ended - started).as_secs_f64().max(1e-9), stdout, stderr, leftovers })
    }

    fn wait_for<T>(&self, receiver: &Receiver<T>, since: Instant, timeout: Duration) -> Result<T> {
        let seconds = timeout.as_secs_f64();
        loop {
            ensure!(!self.cancel.load(Relaxed), queencount::Error::Cancelled);
            match receiver.recv_timeout(LOOK_EVERY.min(timeout)) {
                Err(RecvTimeoutError::Timeout) if since.elapsed() < timeout => {}
                Err(RecvTimeoutError::Timeout) => {
                    bail!("hangs: no answer within {seconds:.1} s (see --timeout)")
                }
                received => return Ok(received?),
            }
        }
    }
}

/// Sends how and when `child` exits. Its thread sleeps until then, where polling would compete with the run.
fn watch(child: Arc<SharedChild>) -> Receiver<io::Result<(ExitStatus, Instant)>> {
    let (sender, receiver) = channel();
    thread::spawn(move || sender.send(child.wait().map(|status| (status, Instant::now()))));
    receiver
}

/// Sends all that `pipe` carries, once it closes.
fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Output> {
    let (sender, receiver) = channel();
    let mut pipe = pipe.expect("both outputs are piped");
    thread::spawn(move || {
        let mut output = Output::default();
        let _ = io::copy(&mut pipe, &mut output);
        sender.send(output)
    });
    receiver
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
