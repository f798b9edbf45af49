//! Runs a line as CI runs a step: in bash, with `-e` and `pipefail`. The line's status is the
//! shell's.
//!
//! `prelude.bash` lets the line go on past a status that is no failure, and leaves two notes: the
//! step at which it stopped, and whether a writer died of SIGPIPE.

use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

const PRELUDE: &str = include_str!("prelude.bash");
/// Stands before the line, and on the same line of text, so that bash numbers the user's lines as
/// they are.
pub const OPENING: &str = r#"gate_notes=$1 gate_allowed=$2; eval "$3"; set --; "#;

/// After a blank line, as the user's may end in a comment or a backslash.
const CLOSING: &str = "\n\ngate_end \"$?\"";

const FAILED_STEP: &str = "failed-step";
const BROKEN_PIPE: &str = "broken-pipe";

pub struct Shell {
    bash: PathBuf,
    notes: PathBuf,
}

/// The step at which a line stopped.
pub struct FailedStep {
    /// Of a pipe, bash tells only the last part.
    pub command: String,
    pub is_a_pipe: bool,
}

impl Shell {
    /// It keeps its notes in the `scratch` folder. `None` if there is no bash.
    pub fn find(scratch: &Path) -> Option<Shell> {
        let mut bashes = which::which_all("bash").into_iter().flatten();
        let bash = if cfg!(windows) {
            bash_of_git(which::which("git").ok(), bashes)
        } else {
            bashes.next()
        };
        Some(Shell {
            bash: bash?,
            notes: scratch.to_owned(),
        })
    }

    /// Has bash read `line` without running it.
    pub fn check_syntax(&self, line: &str) -> Result<()> {
        // The line may turn on extglob itself, which takes effect only if it is run.
        let checked =
            self.ask(&["-O", "extglob", "-n", "-c", "--", line, "bash"].map(OsStr::new))?;
        let complaint = String::from_utf8_lossy(&checked.stderr);
        ensure!(
            checked.status.success(),
            "{}",
            complaint.lines().next().unwrap_or_default()
        );
        Ok(())
    }

    /// Whether bash would do nothing with this word but start a program: it is no function or
    /// builtin, and no start-up file could change its environment.
    pub fn would_only_start(&self, word: &OsStr) -> bool {
        let has_start_up_file = env::var_os("BASH_ENV").is_some_and(|file| !file.is_empty());
        let question = [
            "-c".as_ref(),
            r#"type -t -- "$1""#.as_ref(),
            "bash".as_ref(),
            word,
        ];
        !has_start_up_file
            && self
                .ask(&question)
                .is_ok_and(|answer| answer.stdout.trim_ascii() == b"file")
    }

    fn ask(&self, arguments: &[&OsStr]) -> Result<Output> {
        Command::new(&self.bash)
            .args(arguments)
            .stdin(Stdio::null())
            .output()
            .context("cannot run bash")
    }

    /// The command that runs `line`, whose steps may end with 0 or one of the `allowed` codes. It
    /// clears the notes of the line before.
    pub fn wrap(&self, line: &str, allowed: &[i32]) -> Vec<OsString> {
        for note in [FAILED_STEP, BROKEN_PIPE] {
            let _ = fs::remove_file(self.notes.join(note));
        }
        let allowed: String = allowed.iter().map(|code| format!("{code} ")).collect();
        vec![
            self.bash.clone().into(),
            "-c".into(),
            format!("{OPENING}{line}{CLOSING}").into(),
            "bash".into(),
            self.notes.clone().into(),
            format!(" 0 {allowed}").into(),
            PRELUDE.into(),
        ]
    }

    /// Of the latest line, if it failed.
    pub fn failed_step(&self) -> Option<FailedStep> {
        let note = fs::read(self.notes.join(FAILED_STEP)).ok()?;
        let note = String::from_utf8_lossy(&note);
        let (parts, command) = note.split_once('\n')?;
        Some(FailedStep {
            command: command.to_owned(),
            is_a_pipe: parts != "1",
        })
    }
}

/// The first `bash` on Windows' PATH is often the launcher of WSL, which runs a line in another
/// system, with other programs and paths. Git's own is in `bin` of the folder that it is installed
/// in.
fn bash_of_git(
    git: Option<PathBuf>,
    mut on_path: impl Iterator<Item = PathBuf>,
) -> Option<PathBuf> {
    let folders_of_git = git.iter().flat_map(|git| git.ancestors().skip(2).take(2));
    let mut beside_git = folders_of_git.map(|folder| folder.join("bin").join("bash.exe"));
    beside_git
        .find(|bash| bash.is_file())
        .or_else(|| on_path.find(|bash| !is_wsl(bash)))
}

fn is_wsl(bash: &Path) -> bool {
    let folder = bash.parent().and_then(Path::file_name).unwrap_or_default();
    ["System32", "Sysnative", "WindowsApps"]
        .iter()
        .any(|name| folder.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_gits_bash_is_taken_and_never_that_of_wsl() {
        let drive = tempfile::tempdir().unwrap();
        let path = |name: &str| drive.path().join(name);
        let of_git = path("Git/bin/bash.exe");
        fs::create_dir_all(path("Git/bin")).unwrap();
        fs::write(&of_git, "").unwrap();
        let of_wsl = || {
            ["Windows/system32/bash.exe", "WindowsApps/bash.exe"]
                .map(path)
                .into_iter()
        };

        for git in ["Git/cmd/git.exe", "Git/mingw64/bin/git.exe"] {
            assert_eq!(bash_of_git(Some(path(git)), of_wsl()), Some(of_git.clone()));
        }
        assert_eq!(bash_of_git(None, of_wsl()), None);
        let of_msys = path("msys64/usr/bin/bash.exe");
        assert_eq!(
            bash_of_git(None, of_wsl().chain([of_msys.clone()])),
            Some(of_msys)
        );
    }
}
