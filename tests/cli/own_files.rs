//! A count takes up only a folder that it made for itself, and removes or replaces only its own
//! files.

use crate::forgery::{add_to_piece, forge, set_field};
use crate::records::{Folder, assert_holds};
use crate::signals::wait_until;
use crate::{Outcome, command, finish, shell};
use rustix::process::{Pid, Signal, kill_process};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The count of a folder in `tests/data/autosave-0.2.0`, that folder's name, and the total.
const SAMPLE: &str = "16 --block 1:1,5:7 --engine backtrack";
const SAMPLE_NAME: &str = "q16-f23c3498-backtrack";
const SAMPLE_TOTAL: &str = "13520867\n";
const WHOLE: &str = "shard-1-of-1.checkpoint";

impl Folder {
    fn with_state() -> Folder {
        let folder = Folder::empty();
        fs::create_dir_all(folder.state()).unwrap();
        folder
    }

    fn state(&self) -> PathBuf {
        self.0.path().join("state/queencount")
    }

    /// Copies a folder that release 0.2.0 saved into the state folder, under this `name`.
    fn add_sample(&self, sample: &str, name: &str) -> PathBuf {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/autosave-0.2.0");
        let copy = self.state().join(name);
        copy_folder(&samples.join(sample), &copy);
        copy
    }

    /// Runs a count that must leave every file in the state folder as it was.
    #[track_caller]
    fn assert_untouched_by(&self, line: &str) {
        let before = contents(&self.state());
        self.run(&format!("{line} --checkpoint-every 1ns")).exits(0);
        assert!(!before.is_empty() && contents(&self.state()) == before);
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
    }
}

/// Every file below `folder`, hidden ones too, by its path from there.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.insert(format!("{name}/"), Vec::new());
            files.extend(
                contents(&entry.path())
                    .into_iter()
                    .map(|(path, bytes)| (format!("{name}/{path}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

fn names(folder: &Path) -> Vec<String> {
    contents(folder).into_keys().collect()
}

#[test]
fn the_folders_that_the_release_saved_resume_and_are_then_removed() {
    let home = Folder::with_state();
    home.add_sample(SAMPLE_NAME, SAMPLE_NAME);
    home.add_sample("q17-backtrack", "q17-backtrack.2");
    for (line, total) in [
        (SAMPLE, SAMPLE_TOTAL),
        ("17 --engine backtrack", "95815104\n"),
    ] {
        let resumed = home.run(line);
        assert_holds(&resumed.stderr, &["resuming n=1"]);
        assert_eq!(resumed.exits(0), total);
    }
    assert!(names(&home.state()).is_empty());
}

#[test]
fn a_folder_with_a_similar_name_is_left_alone() {
    let home = Folder::with_state();
    for ending in [".bak", ".published", ".20261230", ".02", ".1"] {
        home.add_sample(SAMPLE_NAME, &format!("{SAMPLE_NAME}{ending}"));
    }
    for name in [SAMPLE_NAME, &format!("{SAMPLE_NAME}.results")] {
        fs::create_dir(home.state().join(name)).unwrap();
        fs::write(home.state().join(name).join("notes"), "hi").unwrap();
    }
    home.assert_untouched_by(SAMPLE);
}

#[test]
fn a_copy_of_a_counts_own_folder_is_left_alone() {
    let home = Folder::with_state();
    let original = home.add_sample(SAMPLE_NAME, SAMPLE_NAME);
    home.run(&format!("{SAMPLE} --time-limit 1ns")).exits(3);
    fs::rename(original, home.state().join(format!("{SAMPLE_NAME}.2"))).unwrap();
    home.assert_untouched_by(SAMPLE);
}

#[test]
fn a_named_folder_is_left_alone_whatever_its_board() {
    let home = Folder::with_state();
    home.run("13 --checkpoint state/queencount/q12").exits(0);
    home.run("12 --checkpoint state/queencount/q12.2").exits(0);
    home.assert_untouched_by("12");
    // Release 0.2.0 put an owner file into any folder that it took up.
    fs::write(home.state().join("q12/.owner"), "").unwrap();
    home.assert_untouched_by("12");
}

#[test]
fn a_folder_of_a_later_release_is_left_alone() {
    let home = Folder::with_state();
    let folder = home.add_sample(SAMPLE_NAME, SAMPLE_NAME);
    set_field(&folder.join(WHOLE), "queencount-checkpoint", "99");
    home.assert_untouched_by(SAMPLE);
}

#[test]
fn other_files_in_a_counts_own_folder_outlive_it() {
    let home = Folder::with_state();
    let folder = home.add_sample(SAMPLE_NAME, SAMPLE_NAME);
    fs::copy(folder.join(WHOLE), folder.join("backup.checkpoint")).unwrap();
    for name in [
        "notes",
        ".tmpAbC123",
        "shard-1-of-2.lock",
        "shard-2-of-2.checkpoint",
        "shard-2-of-2.damaged",
    ] {
        fs::write(folder.join(name), name).unwrap();
    }
    let resumed = home.run(SAMPLE);
    assert_holds(
        &resumed.stderr,
        &[
            "counting a shard again",
            "holds files that are not this count's",
        ],
    );
    assert_eq!(resumed.exits(0), SAMPLE_TOTAL);
    let left = [
        ".tmpAbC123",
        "backup.checkpoint",
        "notes",
        "shard-1-of-2.lock",
        "shard-2-of-2.damaged",
        "shard-2-of-2.damaged.2",
    ];
    assert_eq!(names(&folder), left);
    home.assert_untouched_by(SAMPLE);
}

#[test]
fn a_count_of_over_an_hour_keeps_its_folder() {
    let home = Folder::with_state();
    let folder = home.add_sample(SAMPLE_NAME, SAMPLE_NAME);
    set_field(&folder.join(WHOLE), "core-seconds", "3601");
    assert_holds(&home.run(SAMPLE).stderr, &["its evidence is kept"]);
    let again = home.run(SAMPLE);
    assert_holds(&again.stderr, &["was finished earlier"]);
    assert_eq!(again.exits(0), SAMPLE_TOTAL);
    assert!(folder.join(WHOLE).exists());
}

#[test]
fn the_hidden_leftovers_of_a_kill_are_removed() {
    let home = Folder::with_state();
    home.add_sample("q17-backtrack", ".0123456789abcdef");
    let own = home.add_sample(SAMPLE_NAME, SAMPLE_NAME);
    fs::write(own.join(".queencount-draft-aBc123"), "").unwrap();
    fs::write(own.join(".claim"), "").unwrap();
    fs::copy(own.join(WHOLE), own.join(".tmpaBc123")).unwrap();
    let named = home.0.path().join("q");
    copy_folder(&own, &named);

    home.run(SAMPLE).exits(0);
    assert!(names(&home.state()).is_empty());
    home.run(&format!("{SAMPLE} --checkpoint q --time-limit 1ns"))
        .exits(3);
    assert_eq!(names(&named), [".owner", WHOLE, "shard-1-of-1.lock"]);
}

#[test]
fn only_its_user_can_enter_the_folder_of_a_count() {
    let home = Folder(tempfile::tempdir().unwrap());
    home.run("20 --engine backtrack --checkpoint-every 1ns --time-limit 50ms")
        .exits(3);
    for folder in [home.state(), home.state().join("q20-backtrack")] {
        assert_eq!(
            folder.metadata().unwrap().permissions().mode() & 0o777,
            0o700
        );
    }
}

#[test]
fn a_limit_on_the_size_of_files_is_only_a_warning() {
    let home = Folder::with_state();
    let script = format!("ulimit -f 2; exec \"$0\" {SAMPLE} --checkpoint-every 1ns");
    let outcome = finish(shell(home.0.path(), &script), "");
    assert_holds(&outcome.stderr, &["warning: this count is not being saved"]);
    assert_eq!(outcome.exits(0), SAMPLE_TOTAL);
    assert!(names(&home.state()).is_empty());
}

/// Copies a finished shard into the folder `q` while a count there has the same one.
fn count_while_copying_in(home: &Folder, line: &str, finished: &Path) -> Outcome {
    let line = format!("{line} --checkpoint q --isa portable -j 1");
    let child = command(home.0.path(), &line).spawn().unwrap();
    wait_until(|| home.shard("1-of-2").exists());
    kill_process(Pid::from_child(&child), Signal::STOP).unwrap();
    fs::copy(finished, home.shard("1-of-2")).unwrap();
    kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
    let outcome = Outcome::of(child.wait_with_output().unwrap());
    assert!(fs::read(home.shard("1-of-2")).unwrap() == fs::read(finished).unwrap());
    outcome
}

#[test]
fn a_finished_shard_that_is_copied_in_is_never_replaced() {
    let elsewhere = Folder::with(SAMPLE, "1/2");
    let finished = elsewhere.shard("1-of-2");
    let line = format!("{SAMPLE} --shard 1/2");
    count_while_copying_in(
        &Folder::with_state(),
        &format!("{line} --time-limit 200ms"),
        &finished,
    );
    count_while_copying_in(&Folder::with_state(), &line, &finished).exits(0);

    forge(&finished, |line| add_to_piece(line, 1, 8));
    let differing = count_while_copying_in(&Folder::with_state(), &line, &finished);
    assert_holds(&differing.stderr, &["ran twice with different results"]);
    assert_eq!(differing.exits(1), "");
}

#[test]
fn a_million_shards_fit_in_little_memory() {
    let home = Folder::with("13", "1/1000000");
    for shard in ["--shard 2/1000000", "--shard 3-1000000/1000000", ""] {
        let script = format!(
            "ulimit -d 14000; exec \"$0\" 13 {shard} --checkpoint q -j 1 --time-limit 100ms"
        );
        let outcome = finish(shell(home.0.path(), &script), "");
        assert!(matches!(outcome.code, Some(0 | 3)), "{outcome:?}");
    }
}
