//! A count with no options saves itself, and one in a named folder can be shared.

use crate::records::assert_holds;
use crate::signals::wait_until;
use crate::{Outcome, command, finish, run_in};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use tempfile::tempdir;

/// It has rows enough to be stored as several shards, and takes a second or more: long enough to be
/// caught running.
fn long_count() -> String {
    let is_blocked = |row: usize, column: usize| {
        (row * row * 37 + column * column * 53 + row * column * 29) % 101 < 44
    };
    let squares = (1..=21).flat_map(|row| (1..=21).map(move |column| (row, column)));
    let blocked: Vec<_> = squares
        .filter(|&(row, column)| is_blocked(row, column))
        .map(|(row, column)| format!("{row}:{column}"))
        .collect();
    format!(
        "21 --block {} --engine backtrack -j 1 --checkpoint-every 5ms",
        blocked.join(",")
    )
}

fn state_folders(home: &Path) -> Vec<PathBuf> {
    fs::read_dir(home.join("state/queencount"))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

fn status(folder: &Path) -> Option<serde_json::Value> {
    serde_json::from_str(&run_in(folder, "status . --format json").stdout).ok()
}

fn outcome_of(child: Child) -> Outcome {
    Outcome::of(child.wait_with_output().unwrap())
}

/// Starts it, kills it once it has saved some work, and returns where.
fn begin_and_kill(home: &Path, line: &str) -> PathBuf {
    let mut child = command(home, line).spawn().unwrap();
    wait_until(|| {
        state_folders(home).iter().any(|folder| {
            status(folder)
                .is_some_and(|status| status["seconds_left"].is_f64() && status["done"] != 0.0)
        })
    });
    child.kill().unwrap();
    child.wait().unwrap();
    state_folders(home).remove(0)
}

#[test]
fn a_killed_count_resumes_and_then_leaves_nothing() {
    let home = tempdir().unwrap();
    let line = long_count();
    let expected = run_in(home.path(), &format!("{line} --no-checkpoint")).exits(0);
    run_in(home.path(), "14").exits(0);
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);

    let folder = begin_and_kill(home.path(), &line);
    assert!(status(&folder).unwrap()["seconds_left"].is_null());
    let resumed = run_in(home.path(), &line);
    assert_holds(&resumed.stderr, &["resuming n=21 from"]);
    assert_eq!(
        (resumed.exits(0), state_folders(home.path())),
        (expected.clone(), vec![])
    );

    let twins = [0, 1].map(|_| command(home.path(), &line).spawn().unwrap());
    assert_eq!(
        twins.map(|twin| outcome_of(twin).exits(0)),
        [expected.clone(), expected]
    );
    assert!(state_folders(home.path()).is_empty());
}

#[test]
fn a_count_goes_on_if_it_cannot_save() {
    let home = tempdir().unwrap();
    let line = long_count();
    let child = command(home.path(), &line).spawn().unwrap();
    wait_until(|| {
        state_folders(home.path())
            .iter()
            .any(|folder| status(folder).is_some())
    });
    fs::rename(home.path().join("state"), home.path().join("gone")).unwrap();
    fs::write(home.path().join("state"), "no folder").unwrap();
    let [halfway, from_the_start] =
        [outcome_of(child), run_in(home.path(), &line)].map(|outcome| {
            assert_eq!(
                outcome
                    .stderr
                    .matches("warning: this count is not being saved")
                    .count(),
                1,
                "{outcome:?}"
            );
            outcome.exits(0)
        });
    assert_eq!(halfway, from_the_start);
}

#[test]
fn a_count_begun_alone_is_finished_by_two_and_then_audited_and_published() {
    let home = tempdir().unwrap();
    let line = long_count();
    fs::rename(begin_and_kill(home.path(), &line), home.path().join("q")).unwrap();
    let helpers = [0, 1].map(|_| {
        command(home.path(), &format!("{line} --checkpoint q"))
            .spawn()
            .unwrap()
    });
    let outcomes = helpers.map(outcome_of);
    let total = run_in(home.path(), &format!("{line} --no-checkpoint")).exits(0);
    assert!(outcomes.iter().any(|outcome| outcome.code == Some(0)));
    for outcome in outcomes {
        let has_run_out = outcome.code == Some(3) && outcome.stderr.contains("no shard is free");
        assert_eq!(
            outcome.stdout,
            if has_run_out { "" } else { &total },
            "{outcome:?}"
        );
    }
    assert!(
        status(&home.path().join("q")).unwrap()["shards"]
            .as_u64()
            .unwrap()
            >= 4
    );
    run_in(home.path(), "audit q --seconds 3s").exits(0);
    assert_eq!(
        run_in(home.path(), "merge q --publish out --seconds 50ms").exits(0),
        total
    );
    assert_eq!(run_in(home.path(), "merge out").exits(0), total);
}

#[test]
fn a_second_process_takes_another_shard() {
    let home = tempdir().unwrap();
    let mut first = command(home.path(), "24 -j 1 --checkpoint q --time-limit 2m")
        .spawn()
        .unwrap();
    wait_until(|| home.path().join("q").exists() && status(&home.path().join("q")).is_some());
    run_in(home.path(), "24 -j 1 --checkpoint q --time-limit 1ns").exits(3);
    let started = run_in(home.path(), "status q --shards --format json").json()["started"].take();
    let taken = started[0]["shard"].as_str().unwrap();
    let refusal = run_in(home.path(), &format!("24 --checkpoint q --shard {taken}"));
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(taken.starts_with("1/") && started[1]["shard"].as_str().unwrap().starts_with("2/"));
    assert!(
        refusal
            .stderr
            .contains("another process is counting shard 1/")
            && refusal.code == Some(2)
    );
}

#[test]
fn a_gated_count_never_saves_itself() {
    let home = tempdir().unwrap();
    let mut gate = command(
        home.path(),
        "gate --budget 1us --threshold 10000 --no-strict",
    );
    gate.args([
        crate::BINARY,
        crate::BINARY,
        "--",
        "15",
        "--checkpoint-every",
        "1ns",
    ]);
    finish(gate, "").exits(0);
    assert!(!home.path().join("state").exists());
}
