//! Waits for the user between the steps of `--step`.

use std::io::{self, BufRead, IsTerminal};

/// Whether to go on: after one key on a terminal, or else one line. `q` and the end of input quit.
pub fn wait_for_next() -> io::Result<bool> {
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        return terminal::wait_for_key();
    }
    let mut line = Vec::new();
    let ended = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
    Ok(!ended && !line.trim_ascii().eq_ignore_ascii_case(b"q"))
}

#[cfg(unix)]
mod terminal {
    use crate::cli::signals::{self, Deferral};
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr};
    use std::io::{self, Write};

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

    pub fn wait_for_key() -> io::Result<bool> {
        let stdin = io::stdin();
        // Declared first, so that signals stay deferred until the terminal is restored.
        let _deferral = Deferral::new();
        let original = Restore(tcgetattr(&stdin)?);
        let mut raw = original.0.clone();
        // Without ISIG, Ctrl-Z and Ctrl-\ are keys like any other, and cannot leave it raw.
        raw.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        raw.special_codes[SpecialCodeIndex::VMIN] = 1;
        tcsetattr(&stdin, OptionalActions::Now, &raw)?;
        let _ = write!(io::stderr(), "any key: next, q: quit");

        let tenth = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
        while signals::exit_code().is_none() {
            match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&tenth)) {
                Ok(0) | Err(rustix::io::Errno::INTR) => continue,
                ready => ready?,
            };
            // An arrow key is several bytes, and still one step.
            let mut bytes = [0; 8];
            let length = rustix::io::read(&stdin, &mut bytes)?;
            let keys = &bytes[..length];
            if keys.contains(&CTRL_C) {
                signal_hook::low_level::raise(signal_hook::consts::SIGINT)?;
                break;
            }
            let quits = keys.is_empty() || keys.iter().any(|key| [b'q', b'Q', CTRL_D].contains(key));
            return Ok(!quits && signals::exit_code().is_none());
        }
        Ok(false)
    }
}
