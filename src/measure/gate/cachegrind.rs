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

const OPTIONS: [&str; 10] = [
    // A .valgrindrc is meant for another tool.
    "--command-line-only=yes",
    "--tool=cachegrind",
    "--trace-children=yes",
    "--vgdb=no",
    // Otherwise a thread may get no turn in one run, and skip work that it does in the next.
    "--fair-sched=try",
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
        match Command::new("valgrind").arg("--version").output() {
            Ok(_) => Ok(Cachegrind(())),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "--metric instructions needs Valgrind, which is not on the PATH; on Debian or Ubuntu, run: sudo apt-get install valgrind"
            ),
            Err(error) => Err(error).context("cannot start valgrind"),
        }
    }

    pub fn new_profile(&self) -> Result<Profile> {
        Ok(Profile { folder: tempfile::tempdir().context("cannot make a folder for Valgrind's counts")? })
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
        let mut command = vec![OsString::from("valgrind")];
        command.extend(OPTIONS.map(OsString::from));
        command.push(format!("--cachegrind-out-file={folder}/%p.count").into());
        command.push(format!("--log-file={folder}/%p.log").into());
        command.push("--".into());
        command.extend_from_slice(words);
        command
    }

    pub fn instructions(&self) -> Result<u64> {
        let mut total = 0;
        for path in self.files("count") {
            let text = fs::read(path).context("cannot read Valgrind's counts")?;
            total += summary(&String::from_utf8_lossy(&text)).context(
                "Valgrind left a count unfinished: is the disk full, or was a child still running?",
            )?;
        }
        ensure!(total > 0, "Valgrind wrote no count of instructions");
        Ok(total)
    }

    /// Whether some process began a log, and wrote no count.
    pub fn lacks_a_process(&self) -> bool {
        self.files("log").any(|log| !log.with_extension("count").exists())
    }

    pub fn met_unknown_instruction(&self) -> bool {
        let mut logs = self.files("log").filter_map(|path| fs::read(path).ok());
        logs.any(|log| String::from_utf8_lossy(&log).contains("unhandled instruction"))
    }

    fn files(&self, extension: &str) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(move |path| path.extension().is_some_and(|found| found == extension))
    }
}

/// The last line sums each event, and the first event is instructions.
fn summary(counts: &str) -> Option<u64> {
    let totals = counts.lines().next_back()?.strip_prefix("summary:")?;
    totals.split_whitespace().next()?.parse().ok()
}
