//! Waits for the user between the steps of `--step`.

#[cfg(unix)]
use std::io::IsTerminal;
use std::io::{self, BufRead};
use std::time::Duration;

/// Whether to go on: after one key on a terminal, or else one line. `q` and the end of input quit.
pub fn wait_for_next() -> io::Result<bool> {
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        return terminal::wait_for_key(Duration::MAX);
    }
    let mut line = Vec::new();
    let ended = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
    Ok(!ended && !line.trim_ascii().eq_ignore_ascii_case(b"q"))
}

/// Whether to go on after `pause`, which a key on a terminal cuts short. `q` quits.
pub fn pause(pause: Duration) -> io::Result<bool> {
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        return terminal::wait_for_key(pause);
    }
    std::thread::sleep(pause);
    Ok(true)
}

#[cfg(unix)]
mod terminal {
    use crate::cli::signals::{self, Deferral};
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr};
    use std::io::{self, IsTerminal, Write};
    use std::time::{Duration, Instant};

    const CTRL_C: u8 = 3;
    const CTRL_D: u8 = 4;

    /// Puts the terminal back as it was, however the wait ends.
    struct Restore(Termios);

    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }

    pub fn wait_for_key(longest: Duration) -> io::Result<bool> {
        let (stdin, started) = (io::stdin(), Instant::now());
        // Declared first, so that signals stay deferred until the terminal is restored.
        let _deferral = Deferral::new();
        let original = Restore(tcgetattr(&stdin)?);
        let mut raw = original.0.clone();
        // Without ISIG, Ctrl-Z and Ctrl-\ are keys like any other, and cannot leave it raw.
        raw.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        raw.special_codes[SpecialCodeIndex::VMIN] = 1;
        tcsetattr(&stdin, OptionalActions::Now, &raw)?;
        // Through a pipe, the output could arrive after the prompt and run into it.
        if io::stdout().is_terminal() {
            let _ = write!(io::stderr(), "any key: next, q: quit");
        }

        while !signals::was_signalled() {
            let Some(left) = longest.checked_sub(started.elapsed()) else { return Ok(true) };
            let nap = Timespec::try_from(left.min(Duration::from_millis(100))).unwrap_or_default();
            match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&nap)) {
                Ok(0) | Err(rustix::io::Errno::INTR) => continue,
                ready => ready?,
            };
            // An arrow key is several bytes, and still one step.
            let mut bytes = [0; 8];
            let length = rustix::io::read(&stdin, &mut bytes)?;
            let keys = &bytes[..length];
            if keys.contains(&CTRL_C) {
                signals::interrupt_as_if_typed()?;
                break;
            }
            let quits = keys.is_empty() || keys.iter().any(|key| [b'q', b'Q', CTRL_D].contains(key));
            return Ok(!quits && !signals::was_signalled());
        }
        Ok(false)
    }
}
