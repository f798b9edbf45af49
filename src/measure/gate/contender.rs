//! One side of a gate: what to run, and what to call it.

use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::Path;

pub struct Contender {
    /// `binary` or `command`.
    kind: &'static str,
    name: String,
    /// The program, and then its arguments.
    words: Vec<OsString>,
}

impl Contender {
    /// `binary count ARGUMENTS`. A bare name means the file of that name here, before any on the `PATH`.
    pub fn counting(binary: &Path, arguments: &[OsString]) -> Contender {
        let program = if binary.is_file() { Path::new(".").join(binary) } else { binary.to_owned() };
        let words = [&[program.into(), "count".into()], arguments].concat();
        Contender { kind: "binary", name: binary.display().to_string(), words }
    }

    /// A command line, split as a shell would.
    pub fn command(line: &OsStr) -> Result<Contender> {
        let line = line.to_str().with_context(|| format!("the command {} is not UTF-8", line.display()))?;
        let words = shlex::split(line)
            .with_context(|| format!("the command {line} has an unclosed quote, or ends in a backslash"))?;
        let program = words.first().context("a command is empty")?;
        let is_name = |text: &str| text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let sets_variable = program.split_once('=').is_some_and(|(name, _)| is_name(name));
        ensure!(!sets_variable, "no shell runs the commands; to set a variable, write: env {line}");
        let words = words.into_iter().map(OsString::from).collect();
        Ok(Contender { kind: "command", name: line.to_owned(), words })
    }

    pub fn kind(&self) -> &'static str {
        self.kind
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn program(&self) -> &Path {
        Path::new(&self.words[0])
    }

    pub(super) fn words(&self) -> &[OsString] {
        &self.words
    }

    /// The first character of a command line that a shell would act on, and that is plain text here.
    pub fn shell_character(&self) -> Option<char> {
        let (mut characters, mut quote) = (self.name.chars(), None);
        while let Some(character) = characters.next() {
            match (quote, character) {
                (Some(open), _) if character == open => quote = None,
                (Some('\''), _) => {}
                (_, '\\') => {
                    characters.next();
                }
                (None, '\'' | '"') => quote = Some(character),
                (_, '$' | '`') | (None, '|' | '&' | ';' | '<' | '>' | '*') => return Some(character),
                _ => {}
            }
        }
        None
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}
