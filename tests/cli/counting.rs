use crate::{command, finish, piped, run, run_in};
use std::io::Read;
use tempfile::tempdir;

#[test]
fn counts_print_exactly_as_promised() {
    assert_eq!(run("8").exits(0), "92\n");
    assert_eq!(run("-j 2 --quiet count 8 --verify --isa portable").exits(0), "92\n");
    assert_eq!(run("--threads 3 8 --unique").exits(0), "12\n");
    assert_eq!(run("count 0..4").exits(0), "0 1\n1 1\n2 0\n3 0\n4 2\n");
    assert_eq!(run("count 4 --subtrees").exits(0), "1 3 0\n1 4 0\n2 4 1\n3 1 1\n4 1 0\n4 2 0\n");
    assert_eq!(run("count 8 --place b4,D5").exits(0), "2\n");
    assert_eq!(piped("n = 8 blocks = [[1, 1]]", "count --board -").exits(0), "88\n");
    let csv = run("count 5..6 --format csv --isa portable -j 1").exits(0);
    assert!(csv.starts_with("n,count,engine,isa,threads,seconds\n5,10,backtrack,portable,1,0."), "{csv}");
    let json = run("count 14 --format json -j 3").json();
    assert!(
        json["count"] == "365596"
            && json["engine"] == "halves"
            && json["threads"] == 3
            && json["seconds"].is_f64()
    );
    assert_eq!(run("estimate 9 --format json").json()["count_low"], "352");
}

#[test]
fn bad_usage_gets_one_line_and_exit_2() {
    let lacking = if cfg!(target_arch = "aarch64") { "8 --isa avx2" } else { "8 --isa neon" };
    let cases = [
        ("33", "33"),
        ("-1", "'-1'"),
        ("8.5", "'8.5'"),
        ("eight", "'eight'"),
        ("12..4", "4..12"),
        ("lsit 8", "'list'"),
        ("4..33", "0 to 32"),
        ("8 --threads 0", "1 to 1024"),
        ("8 --threads 100000", "1 to 1024"),
        ("8 --threads 1,2", "one number"),
        (lacking, "this CPU lacks"),
        ("18 --memory 1MB", "need at least"),
        ("8 --place 9:1", "off the board"),
        ("8 --place b4 --unique", "symmetry"),
        ("8 --place b4 --engine halves", "symmetry"),
        ("8 --shard 5/4", "I/K"),
        ("8 --shard 1/1000001", "1000000"),
        ("8 --time-limit soon", "90s"),
        ("count --board missing.txt", "missing.txt"),
        ("count", "give the size"),
    ];
    cases.into_iter().for_each(|(line, words)| run(line).fails(2, words));
    piped("....\n....\n....\n....", "count 5 --board -").fails(2, "stdin: line 1, column 1");
}

#[test]
fn queens_that_conflict_count_zero_with_a_note() {
    for (line, squares) in [("8 --place 1:1,3:3", "1:1 and 3:3"), ("8 --place a1 --block a1", "8:1")] {
        let outcome = run(line);
        assert!(outcome.stderr.contains(squares), "{outcome:?}");
        assert_eq!(outcome.exits(0), "0\n");
    }
}

#[test]
fn the_thread_count_follows_the_flag_then_the_variable() {
    let threads = |line: &str, variable: &str| {
        let mut command = command(&std::env::temp_dir(), line);
        command.env("RAYON_NUM_THREADS", variable);
        finish(command, "")
    };
    assert_eq!(threads("info --format json", "5").json()["threads"], 5);
    assert_eq!(threads("8 --format json -j 3", "5").json()["threads"], 3);
    threads("8", "many").fails(2, "RAYON_NUM_THREADS");
}

#[test]
fn the_program_describes_and_tests_itself() {
    let selftest = run("selftest").exits(0);
    assert!(selftest.contains("skipped: this CPU lacks it") && selftest.contains(" 0 failed"));
    assert!(run("completions bash").exits(0).contains("--checkpoint-every"));
    assert!(run("man").exits(0).contains(".SH \"QUEENCOUNT GATE\""));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for line in ["list 16", "trace 12"] {
        let mut child = command(&std::env::temp_dir(), line).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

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
    assert_eq!(run("status runs --format json").json()["shards_finished"], 5);
    assert_eq!(early + [3, 7, 8, 0].map(shard).iter().sum::<u64>(), 14_200);
    assert!(run("merge runs").stderr.contains("matches the published"));
    assert_eq!(run("merge runs").exits(0), "14200\n");
    assert!(run("audit runs --seed 1").exits(0).contains("all agree"));
    run("count 11 --shard 1/9 --checkpoint runs").fails(2, "another count");
    run("count 30 --checkpoint runs/shard-1-of-9.checkpoint/below").fails(2, "below");
    run("count 30 --time-limit 50ms --checkpoint other").fails(3, "the same command resumes");
}

#[cfg(unix)]
#[test]
fn a_signal_saves_and_a_second_process_is_turned_away() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let (folder, line) = (tempdir().unwrap(), "count 32 --checkpoint run");
        let child = command(folder.path(), line).spawn().unwrap();
        while !folder.path().join("run/shard-1-of-1.checkpoint").exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let second = run_in(folder.path(), line);
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        second.fails(2, "another process");
        assert_eq!((output.status.code(), output.stdout), (Some(code), vec![]));
        assert!(run_in(folder.path(), "status run").exits(0).contains("n=32"));
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_runs_out_of_space_keeps_the_last_good_one() {
    let (folder, line) = (tempdir().unwrap(), "count 15 --engine backtrack --checkpoint run");
    run_in(folder.path(), &format!("{line} --time-limit 1ns")).exits(3);
    let saved = || std::fs::read(folder.path().join("run/shard-1-of-1.checkpoint")).unwrap();
    let (before, mut cramped) = (saved(), std::process::Command::new("sh"));
    cramped.args(["-c", &format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {line}"), crate::BINARY]);
    assert_eq!(cramped.current_dir(&folder).output().unwrap().status.code(), Some(2));
    assert_eq!(saved(), before);
    assert_eq!(run_in(folder.path(), line).exits(0), "2279184\n");
}
