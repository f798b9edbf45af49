//! Counts the instructions of a command and its children, under Valgrind's cachegrind.

use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

/// A process writes its count as it ends, also on SIGTERM; SIGKILL loses it.
pub const TIME_TO_WRITE_A_COUNT: Duration = Duration::from_secs(10);

/// What Valgrind logs at a limit of its own, and what that says of a command.
const LIMITS: [(&str, &str); 4] = [
    (
        "unhandled instruction",
        "it uses an instruction that Valgrind lacks, such as one of AVX-512",
    ),
    (
        "Max number of threads is too low",
        "it starts more threads than Valgrind allows",
    ),
    ("Can't execute setuid", "it starts a setuid program"),
    ("the 'impossible' happened", "Valgrind itself fails on it"),
];
/// The log of a stack that is too small for Valgrind reads like that of any other crash.
pub const CRASH: &str =
    "one of its processes crashes there, perhaps on a stack over Valgrind's 16 MB";

const OPTIONS: [&str; 11] = [
    // A .valgrindrc is meant for another tool.
    "--command-line-only=yes",
    "--tool=cachegrind",
    "--trace-children=yes",
    "--vgdb=no",
    // Otherwise a thread may get no turn in one run, and skip work that it does in the next.
    "--fair-sched=try",
    // Otherwise it joins the code on both sides of a short branch, and counts instructions that the
    // branch skips.
    "--vex-guest-chase=no",
    "--cache-sim=no",
    "--branch-sim=no",
    // Older versions set up the caches even so, and refuse those of some CPUs.
    "--I1=32768,8,64",
    "--D1=32768,8,64",
    "--LL=1048576,16,64",
];

/// Holding one shows that Valgrind is installed.
pub struct Cachegrind(());

impl Cachegrind {
    pub fn find() -> Result<Cachegrind> {
        ensure!(
            std::env::temp_dir().is_absolute() || std::env::temp_dir().as_os_str().is_empty(),
            "TMPDIR is a relative path, which Valgrind loses when a command changes its folder; \
             make it absolute"
        );
        match Command::new("valgrind").arg("--version").output() {
            Ok(_) => Ok(Cachegrind(())),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "--metric instructions needs Valgrind, which is not on the PATH; on Debian or \
                 Ubuntu, run: sudo apt-get install valgrind"
            ),
            Err(error) => Err(error).context("cannot start valgrind"),
        }
    }

    pub fn new_profile(&self) -> Result<Profile> {
        Ok(Profile {
            folder: tempfile::tempdir().context("cannot make a folder for Valgrind's counts")?,
        })
    }
}

/// The files of one run: a log and a count for each process.
pub struct Profile {
    folder: TempDir,
}

impl Profile {
    /// The command that runs `words` and writes this profile.
    pub fn wrap(&self, words: &[OsString]) -> Vec<OsString> {
        let folder = self.folder.path().to_string_lossy().replace('%', "%%");
        let files = [
            format!("--cachegrind-out-file={folder}/%p.count"),
            format!("--log-file={folder}/%p.log"),
        ];
        let options = ["valgrind"]
            .into_iter()
            .chain(OPTIONS)
            .chain([&*files[0], &*files[1], "--"]);
        options
            .map(OsString::from)
            .chain(words.iter().cloned())
            .collect()
    }

    /// Of all processes, less what is `exempt` for the command line of each.
    pub fn instructions(&self, exempt: impl Fn(&str) -> u64) -> Result<u64> {
        let paths: Vec<_> = self.files("count").collect();
        ensure!(!paths.is_empty(), "Valgrind wrote no count of instructions");
        let mut total = 0;
        for path in paths {
            let bytes = fs::read(path).context("cannot read Valgrind's counts")?;
            let text = String::from_utf8_lossy(&bytes);
            let unfinished =
                "Valgrind left a count unfinished: is the disk full, or was a child still running?";
            let counted = summary(&text).context(unfinished)?;
            let command = text
                .lines()
                .find(|line| line.starts_with("cmd:"))
                .unwrap_or_default();
            total += counted.saturating_sub(exempt(command));
        }
        Ok(total)
    }

    /// Whether some process began a log, and wrote no count.
    pub fn lacks_a_process(&self) -> bool {
        self.files("log")
            .any(|log| !log.with_extension("count").exists())
    }

    pub fn limit_met(&self) -> Option<&'static str> {
        LIMITS
            .into_iter()
            .find(|(words, _)| self.logs_hold(words))
            .map(|(_, cause)| cause)
    }

    pub fn has_a_crash(&self) -> bool {
        let signals = [
            "(SIGILL)",
            "(SIGABRT)",
            "(SIGBUS)",
            "(SIGFPE)",
            "(SIGSEGV)",
            "'impossible'",
        ];
        signals.into_iter().any(|name| self.logs_hold(name))
    }

    fn logs_hold(&self, words: &str) -> bool {
        let mut logs = self.files("log").filter_map(|path| fs::read(path).ok());
        logs.any(|log| String::from_utf8_lossy(&log).contains(words))
    }

    fn files(&self, extension: &str) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        paths.filter(move |path| path.extension().is_some_and(|found| found == extension))
    }
}

/// The last line sums each event, and the first event is instructions.
fn summary(counts: &str) -> Option<u64> {
    let totals = counts.lines().next_back()?.strip_prefix("summary:")?;
    totals.split_whitespace().next()?.parse().ok()
}
