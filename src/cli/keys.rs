//! Waits for the user between steps.

#[cfg(unix)]
use std::io::IsTerminal;
use std::io::{self, BufRead};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// `q`, or the end of input.
    Quit,
    Left,
    Space,
    Faster,
    Slower,
    ToSolution,
    /// Any other, or none before the time was up.
    Next,
}

impl Key {
    fn from_bytes(bytes: &[u8]) -> Key {
        match bytes {
            b"q" | b"Q" => Key::Quit,
            b"\x1b[D" | b"\x1bOD" => Key::Left,
            b" " => Key::Space,
            b"+" | b"=" => Key::Faster,
            b"-" => Key::Slower,
            b"s" | b"S" => Key::ToSolution,
            _ => Key::Next,
        }
    }
}

/// One key on a terminal, which shows the `prompt` meanwhile; or else one line.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn wait(prompt: &str) -> io::Result<Key> {
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        return terminal::wait_for_key(Duration::MAX, prompt);
    }
    let mut line = Vec::new();
    let has_ended = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
    Ok(if has_ended {
        Key::Quit
    } else {
        Key::from_bytes(line.trim_ascii())
    })
}

/// Waits for `pause`, which a key on a terminal cuts short.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn pause(pause: Duration, prompt: &str) -> io::Result<Key> {
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        return terminal::wait_for_key(pause, prompt);
    }
    std::thread::sleep(pause);
    Ok(Key::Next)
}

#[cfg(unix)]
mod terminal {
    use super::Key;
    use crate::cli::signals::{self, Deferral};
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{
        LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr,
    };
    use std::io::{self, IsTerminal, Write};
    use std::time::{Duration, Instant};

    const CTRL_C: u8 = 3;
    const CTRL_D: u8 = 4;
    const ESCAPE: u8 = 27;

    /// Puts the terminal back as it was, however the wait ends.
    struct Restore(Termios);

    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }

    pub fn wait_for_key(longest: Duration, prompt: &str) -> io::Result<Key> {
        let stdin = io::stdin();
        let started = Instant::now();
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
            let _ = write!(io::stderr(), "{prompt}");
        }

        while !signals::was_signalled() {
            let Some(left) = longest.checked_sub(started.elapsed()) else {
                return Ok(Key::Next);
            };
            if !has_input(left.min(Duration::from_millis(100)))? {
                continue;
            }
            match &read_key()?[..] {
                [CTRL_C] => signals::interrupt_as_if_typed()?,
                [] | [CTRL_D] => {}
                bytes if !signals::was_signalled() => return Ok(Key::from_bytes(bytes)),
                _ => {}
            }
            break;
        }
        Ok(Key::Quit)
    }

    fn has_input(wait: Duration) -> io::Result<bool> {
        let wait = Timespec::try_from(wait).unwrap_or_default();
        match poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&wait)) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }

    /// The bytes of one key, and none of the next. Arrows, and letters beyond ASCII, are several.
    fn read_key() -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut byte = [0];
        while rustix::io::read(io::stdin(), &mut byte)? == 1 {
            bytes.push(byte[0]);
            let is_whole = match bytes[..] {
                [ESCAPE] | [ESCAPE, b'[' | b'O'] => false,
                [ESCAPE, .., last] => last >= b'@',
                _ => str::from_utf8(&bytes).is_ok(),
            };
            if is_whole || bytes.len() == 8 || !has_input(Duration::from_millis(20))? {
                break;
            }
        }
        Ok(bytes)
    }
}
