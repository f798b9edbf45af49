//! Checkpoints, shards, and the checks that judge a saved count.

use crate::forgery::{add_one_to_first_piece, forge};
use crate::{run_in, run_with_stdout_closed};
use tempfile::tempdir;

#[test]
fn shards_merge_only_when_all_are_there() {
    let folder = tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    let shard = |index: u32| {
        let outcome = run(&format!("count 12 --shard {index}/9 --checkpoint runs"));
        assert!(outcome.stderr.contains("not the total"));
        outcome.exits(0).trim().parse::<u64>().unwrap()
    };
    let early: u64 = [1, 2, 4, 5, 6].map(shard).iter().sum();
    assert_eq!(run("merge runs").exits(3), "--array=3,7-9\n");
    assert_eq!(run_with_stdout_closed(folder.path(), "merge runs"), Some(3));
    assert_eq!(
        run("status runs --format json").json()["shards_finished"],
        5
    );
    assert_eq!(early + [3, 7, 8, 0].map(shard).iter().sum::<u64>(), 14_200);
    assert!(run("merge runs").stderr.contains("matches the published"));
    assert_eq!(run("merge runs").exits(0), "14200\n");
    assert!(run("audit runs --seed 1").exits(0).contains("all agree"));
    run("count 11 --shard 1/9 --checkpoint runs").fails(2, "another count");
    let unwritable = run("count 30 --checkpoint runs/shard-1-of-9.checkpoint/below");
    assert_eq!(
        unwritable.stderr.matches("os error").count(),
        1,
        "{unwritable:?}"
    );
    unwritable.fails(2, "below");
    run("count 30 --time-limit 50ms --checkpoint other").fails(3, "the same command resumes");
}

#[test]
fn a_shard_takes_the_fastest_engine_and_names_it() {
    let outcome = crate::run("15 --shard 2/2 --format json --quiet");
    assert!(
        outcome.stderr.contains("shard 2/2, by parity with plan 1"),
        "{outcome:?}"
    );
    let json = outcome.json();
    assert!(json["engine"] == "parity" && json["plan"] == 1 && json["shard"] == "2/2");
    assert_eq!(
        crate::run("15 --shard 2/2 --engine halves --plan 1").exits(0),
        "1197740\n"
    );
    crate::run("15 --plan 9").fails(2, "parity has no plan version 9");
    assert_eq!(
        crate::run("estimate 13 --plan 1 --format json").json()["plan"],
        1
    );
    let parts = crate::run("13 --shard 1-4/4").exits(0);
    assert_eq!(
        parts
            .lines()
            .map(|part| part.parse::<u32>().unwrap())
            .sum::<u32>(),
        73_712
    );
}

#[test]
fn a_wrong_count_is_never_printed() {
    let folder = tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    let spoil = |line: &str, file: &str| {
        run(line).exits(0);
        forge(
            &folder.path().join(file).join("shard-1-of-1.checkpoint"),
            add_one_to_first_piece,
        );
    };
    spoil("10 --checkpoint whole", "whole");
    run("10 --checkpoint whole").fails(1, "725, which does not match the published Q(10) = 724");
    run("10 --checkpoint whole --shard 1/1").fails(1, "Q(10) = 724");
    run("10 --checkpoint whole --unique").fails(1, "Q(10) = 724");
    run("merge whole").fails(1, "725, which does not match the published Q(10) = 724");
    run("audit whole --quiet").fails(1, "piece 1 of shard 1/1");
    for command in ["10 --checkpoint whole", "merge whole", "audit whole"] {
        assert_eq!(
            run_with_stdout_closed(folder.path(), command),
            Some(1),
            "{command}"
        );
    }

    // No published count stands behind a constrained board.
    spoil("8 --block 1:1 --checkpoint first", "first");
    assert!(run("merge first").stderr.contains("no published count"));
    run("8 --block 1:1 --checkpoint first --verify")
        .fails(1, "backtrack counts 89, but sparse counts 88");
    spoil(
        "8 --block 1:1 --checkpoint second --verify",
        "second/.verify",
    );
    run("8 --block 1:1 --checkpoint second --verify")
        .fails(1, "backtrack counts 88, but sparse counts 89");
}

#[test]
fn an_audit_says_when_it_proves_little() {
    let folder = tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    run("14 --checkpoint begun --time-limit 1ns").exits(3);
    run("audit begun").fails(3, "no piece is finished");
    run("8 --checkpoint scalar --engine sparse").exits(0);
    run("audit scalar --seconds 1ns").fails(3, "give more --seconds");
    assert!(
        run("audit scalar")
            .stderr
            .contains("by the same machine code")
    );
    run("8 --checkpoint vector --isa portable").exits(0);
    let has_another = queencount::Isa::available().len() > 1;
    assert_eq!(run("audit vector").stderr.is_empty(), has_another);
}

#[test]
fn a_stopped_count_claims_only_what_it_saved() {
    let folder = tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    run("20 --engine reference --checkpoint one --time-limit 20ms")
        .fails(3, "one holds no work yet");
    run("20 --checkpoint many --time-limit 1ns").fails(3, "many holds no work yet");
    run("20 --time-limit 1ns").fails(3, "nothing is saved without --checkpoint");
    let message = run("30 --checkpoint none --time-limit 1ns --engine sparse").stderr;
    assert!(!message.contains("saved"), "{message}");
}

#[test]
fn of_two_counts_started_together_in_one_folder_only_one_writes() {
    for _ in 0..10 {
        let folder = tempdir().unwrap();
        let start = |line| crate::command(folder.path(), line).spawn().unwrap();
        let children = [
            "9 --shard 1/2 --checkpoint run",
            "10 --shard 2/2 --checkpoint run",
        ]
        .map(start);
        let mut codes = children.map(|mut child| child.wait().unwrap().code());
        codes.sort();
        assert_eq!(codes, [Some(0), Some(2)]);
        assert!(
            run_in(folder.path(), "merge run")
                .exits(3)
                .starts_with("--array=")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_in_the_folder_is_never_opened() {
    let folder = tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    let script = "mkdir a b c; mkfifo a/x.checkpoint b/shard-1-of-1.checkpoint c/shard-1-of-1.lock";
    assert!(
        crate::shell(folder.path(), script)
            .status()
            .unwrap()
            .success()
    );
    for line in [
        "merge a",
        "status a",
        "audit a",
        "8 --checkpoint a",
        "8 --checkpoint b",
        "8 --checkpoint c",
    ] {
        run(line).fails(2, "not a regular file");
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_runs_out_of_space_keeps_the_last_good_one() {
    let folder = tempdir().unwrap();
    let line = "count 15 --engine backtrack --checkpoint run";
    run_in(folder.path(), &format!("{line} --time-limit 1ns")).exits(3);
    let saved = || std::fs::read(folder.path().join("run/shard-1-of-1.checkpoint")).unwrap();
    let before = saved();
    let mut cramped = crate::shell(folder.path(), &format!("ulimit -f 2; exec \"$0\" {line}"));
    assert_eq!(cramped.output().unwrap().status.code(), Some(2));
    assert_eq!(saved(), before);
    assert_eq!(run_in(folder.path(), line).exits(0), "2279184\n");
}
