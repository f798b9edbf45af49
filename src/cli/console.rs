//! Results go to stdout and everything else to stderr. Neither may panic when its pipe is closed.

use anstream::AutoStream;
use clap::builder::styling::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static QUIET: AtomicBool = AtomicBool::new(false);

pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Relaxed);
}

pub fn is_quiet() -> bool {
    QUIET.load(Relaxed)
}

/// For output too long to build in memory. The caller flushes it.
pub fn buffered_stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Writes a result. Its colours are dropped off a terminal and under `NO_COLOR`.
pub fn print(text: impl Display) -> io::Result<()> {
    let mut stdout = AutoStream::auto(io::stdout().lock());
    stdout.write_all(text.to_string().as_bytes())?;
    stdout.flush()
}

pub fn print_line(text: impl Display) -> io::Result<()> {
    print(format_args!("{text}\n"))
}

pub fn error(message: impl Display) {
    labelled("error: ", AnsiColor::Red.on_default().bold(), message);
}

pub fn warning(message: impl Display) {
    labelled("warning: ", AnsiColor::Yellow.on_default().bold(), message);
}

/// Something that the user needs in order to read the result, even with `--quiet`.
pub fn note(message: impl Display) {
    labelled("", Style::new(), message);
}

/// Lines of our own drawing, to go with a message.
pub fn picture(lines: &str) {
    let _ = anstream::stderr().write_all(lines.as_bytes());
}

/// Progress or timing, which `--quiet` silences.
pub fn status(message: impl Display) {
    if !is_quiet() {
        note(message);
    }
}

fn labelled(label: &str, style: Style, message: impl Display) {
    let line = format!(
        "{style}{label}{style:#}{}\n",
        one_line(&message.to_string())
    );
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Keeps a file name or a file's contents from breaking the line or driving the terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
