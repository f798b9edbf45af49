//! One side of a gate: what to run, and what to call it.

use super::shell::Shell;
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fmt, iter};

pub enum Contender {
    /// `path count ARGUMENTS`.
    Binary {
        path: PathBuf,
        arguments: Vec<OsString>,
    },
    /// A line for a shell.
    Command(String),
}

impl Contender {
    pub fn command(line: OsString) -> Result<Contender> {
        let line = line
            .into_string()
            .map_err(|line| anyhow::anyhow!("{} is not UTF-8", line.display()))?;
        let is_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
        ensure!(!line.lines().all(is_comment), "a command is empty");
        Ok(Contender::Command(line))
    }

    pub fn kind(&self) -> &'static str {
        if let Contender::Binary { .. } = self {
            "binary"
        } else {
            "command"
        }
    }

    pub fn name(&self) -> String {
        match self {
            Contender::Binary { path, .. } => path.display().to_string(),
            Contender::Command(line) => line.clone(),
        }
    }

    /// The program and its arguments, if the `shell` would do no more than start it with those.
    pub(super) fn words(&self, shell: Option<&Shell>) -> Option<Vec<OsString>> {
        match self {
            Contender::Binary { path, arguments } => {
                // A bare name means the file of that name here, before any on the `PATH`.
                let program = if path.is_file() {
                    &Path::new(".").join(path)
                } else {
                    path
                };
                Some([&[program.into(), "count".into()], &arguments[..]].concat())
            }
            Contender::Command(line) => {
                let words = shlex::split(line).filter(|_| !has_shell_syntax(line))?;
                let first = words.first()?;
                let is_plain = is_program(first)
                    && shell.is_none_or(|shell| shell.would_only_start(first.as_ref()));
                is_plain.then(|| words.into_iter().map(OsString::from).collect())
            }
        }
    }

    /// Every word that could name a file which it reads.
    pub fn possible_inputs(&self) -> Vec<PathBuf> {
        let words = match self {
            Contender::Binary { path, arguments } => {
                let arguments = arguments
                    .iter()
                    .map(|word| word.to_string_lossy().into_owned());
                iter::once(path.display().to_string())
                    .chain(arguments)
                    .collect()
            }
            Contender::Command(line) => shlex::split(line).unwrap_or_else(|| vec![line.clone()]),
        };
        let is_separator =
            |character: char| character.is_whitespace() || "<>|&;()=`".contains(character);
        let parts = words
            .iter()
            .flat_map(|word| word.split(is_separator).chain([word.as_str()]));
        parts
            .flat_map(|part| iter::once(PathBuf::from(part)).chain(which::which(part)))
            .collect()
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind(), self.name())
    }
}

/// Whether the line has more than letters, digits, plain punctuation and quotes. Starting a program
/// directly is only a short cut, so this errs towards the shell.
fn has_shell_syntax(line: &str) -> bool {
    let mut quote = None;
    line.trim().chars().any(|character| {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some('\''), _) => {}
            (None, '\'' | '"') => quote = Some(character),
            _ => return !character.is_alphanumeric() && !" '_-+=.,:/@%".contains(character),
        }
        false
    })
}

/// Not so a builtin such as `cd`, nor a script without `#!`, which only a shell can start.
fn is_program(word: &str) -> bool {
    let mut start = Vec::new();
    let is_read = |path| {
        File::open(path)
            .and_then(|file| file.take(128).read_to_end(&mut start))
            .is_ok()
    };
    which::which(word).is_ok_and(is_read) && (start.starts_with(b"#!") || start.contains(&0))
}
