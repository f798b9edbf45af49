use crate::{command, finish, piped, run};
use std::io::Read;

#[test]
fn counts_print_exactly_as_promised() {
    assert_eq!(run("8").exits(0), "92\n");
    assert_eq!(
        run("-j 2 --quiet count 8 --verify --isa portable").exits(0),
        "92\n"
    );
    assert_eq!(run("--threads 3 8 --unique").exits(0), "12\n");
    assert_eq!(run("count 0..4").exits(0), "0 1\n1 1\n2 0\n3 0\n4 2\n");
    assert_eq!(
        run("count 4 --subtrees").exits(0),
        "1 3 0\n1 4 0\n2 4 1\n3 1 1\n4 1 0\n4 2 0\n"
    );
    assert_eq!(
        run("count 4..8 --place 1:1 --block 4:4").exits(0),
        "4 0\n5 2\n6 0\n7 4\n8 4\n"
    );
    assert_eq!(run("count 8 --place b4,D5").exits(0), "2\n");
    assert_eq!(
        piped("n = 8 blocks = [[1, 1]]", "count --board -").exits(0),
        "88\n"
    );
    let csv = run("count 5..6 --format csv --isa portable -j 1").exits(0);
    assert!(
        csv.starts_with("n,count,engine,isa,threads,seconds\n5,10,backtrack,portable,1,0."),
        "{csv}"
    );
    let json = run("count 14 --format json -j 3").json();
    assert!(
        json["count"] == "365596"
            && json["engine"] == "parity"
            && json["plan"] == 1
            && ["placements", "lookups"].iter().all(|work| json[work]
                .as_str()
                .unwrap()
                .parse::<u64>()
                .unwrap()
                > 0)
            && json["threads"] == 3
            && json["seconds"].is_f64()
    );
    assert_eq!(run("estimate 9 --format json").json()["count_low"], "352");
}

#[test]
fn bad_usage_gets_one_line_and_exit_2() {
    let lacking = if cfg!(target_arch = "aarch64") {
        "8 --isa avx2"
    } else {
        "8 --isa neon"
    };
    let cases = [
        ("33", "33"),
        ("-1", "'-1'"),
        ("8.5", "'8.5'"),
        ("eight", "'eight'"),
        ("12..4", "4..12"),
        ("lsit 8", "'list'"),
        ("4..33", "0 to 32"),
        ("4..8 --place 5:1", "n = 4: --place"),
        ("4..8 --board -", "give one N"),
        ("4..8 --subtrees", "give one N"),
        ("4..8 --checkpoint run", "give one N"),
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
        ("8 --time-limit 18446744073709551615s1000000000ns", "90s"),
        ("8 --shard 1/2 --verify", "only a part"),
        ("8 --shard 1/2 --unique", "only a part"),
        ("8 --subtrees --engine halves", "no subtrees"),
        ("1 --subtrees", "no second row"),
        ("count --board missing.txt", "missing.txt"),
        ("count", "give the size"),
    ];
    cases
        .into_iter()
        .for_each(|(line, words)| run(line).fails(2, words));
    piped("....\n....\n....\n....", "count 5 --board -").fails(2, "stdin: line 1, column 1");
}

#[test]
fn queens_that_conflict_count_zero_with_a_note() {
    for (line, squares) in [
        ("8 --place 1:1,3:3", "1:1 and 3:3"),
        ("8 --place a1 --block a1", "8:1"),
    ] {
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
fn a_slurm_task_keeps_to_its_cpus() {
    let threads = |line: &str, granted: &str| {
        let mut command = command(&std::env::temp_dir(), line);
        command.env("SLURM_CPUS_PER_TASK", granted);
        finish(command, "").json()["threads"].as_u64().unwrap() as usize
    };
    assert_eq!(
        [
            threads("8 --format json", "1"),
            threads("8 --format json -j 3", "1")
        ],
        [1, 3]
    );
    for granted in ["5000", "0", "many"] {
        assert_eq!(
            threads("8 --format json", granted),
            queencount::run::available_threads()
        );
    }
}

#[test]
fn the_program_describes_and_tests_itself() {
    let selftest = run("selftest").exits(0);
    assert!(selftest.contains("skipped: this CPU lacks it") && selftest.contains(" 0 failed"));
    assert!(
        run("completions bash")
            .exits(0)
            .contains("--checkpoint-every")
    );
    assert!(run("man").exits(0).contains(".SH \"QUEENCOUNT GATE\""));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for line in ["list 16", "trace 12"] {
        let mut child = command(&std::env::temp_dir(), line).spawn().unwrap();
        child
            .stdout
            .take()
            .unwrap()
            .read_exact(&mut [0; 10])
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}

#[test]
fn boards_that_plainly_have_no_solution_answer_at_once() {
    let last_column: Vec<_> = (1..=30).map(|row| format!("{row}:30")).collect();
    for board in [
        format!("30 --block {}", last_column.join(",")),
        "30 --place 29:1,30:2".to_owned(),
    ] {
        // The limit only turns a hang into a failure.
        let count =
            |options: &str| run(&format!("count {board} --time-limit 5m {options}")).exits(0);
        for options in [
            "",
            "--verify",
            "--engine reference",
            "--engine sparse --verify",
            "--shard 2/3",
        ] {
            assert_eq!(count(options), "0\n", "{options}");
        }
        assert!(count("--subtrees").lines().all(|line| line.ends_with(" 0")));
        let estimate = run(&format!("estimate {board} --format json")).json();
        assert!(estimate["count"] == "0" && estimate["exact"] == true);
        assert_eq!(run(&format!("list {board}")).exits(0), "");
        run(&format!("solve {board}")).exits(1);
    }
}

#[test]
fn more_shards_than_units_get_a_warning() {
    let warns = |shards| {
        run(&format!("8 --engine reference --shard 1/{shards}"))
            .stderr
            .contains("some shards are empty")
    };
    assert_eq!([1, 2].map(warns), [false, true]);
}

#[test]
fn the_longest_times_are_no_limit() {
    let longest = format!("{}s", u64::MAX);
    assert_eq!(run(&format!("8 --time-limit {longest}")).exits(0), "92\n");
    assert_eq!(
        run(&format!("estimate 8 --seconds {longest} --format json")).json()["count"],
        "92"
    );
}

#[test]
fn threads_that_could_only_wait_are_not_started() {
    let outcome = run("14 -j 1024 --format json");
    let started = queencount::run::threads_worth_starting(1024);
    assert_eq!(
        outcome
            .stderr
            .contains(&format!("starting {started} of 1024 threads")),
        started < 1024
    );
    assert_eq!(outcome.json()["threads"], 1024);
}

#[cfg(target_os = "linux")]
#[test]
fn a_lone_worker_is_the_main_thread() {
    let threads_of = |line: &str| {
        let mut child = command(&std::env::temp_dir(), line).spawn().unwrap();
        // Once it writes, its pool has started; then the full pipe keeps it alive.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let threads = std::fs::read_dir(format!("/proc/{}/task", child.id()))
            .unwrap()
            .count();
        child.kill().unwrap();
        child.wait().unwrap();
        threads
    };
    assert_eq!(["list 14 -j 1", "list 14 -j 2"].map(threads_of), [1, 3]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_count_keeps_within_the_limits_of_its_process_or_is_refused() {
    let limited = |limit: &str, line: &str| {
        let mut shell = crate::shell(
            &std::env::temp_dir(),
            &format!("ulimit {limit}; exec \"$0\" {line}"),
        );
        shell.env_remove("MALLOC_ARENA_MAX");
        finish(shell, "")
    };
    for limit in ["-v 200000", "-d 100000"] {
        assert_eq!(limited(limit, "14 -j 2").exits(0), "365596\n");
        for engine in ["halves", "parity"] {
            limited(
                limit,
                &format!("25 -j 2 --engine {engine} --memory 8GB --time-limit 1s"),
            )
            .fails(3, "time limit");
            limited(limit, &format!("25 -j 16 --engine {engine}")).fails(2, "need at least");
        }
    }
}

/// Each unit has lists and tables of other sizes than the last, and so leaves holes behind.
#[cfg(target_os = "linux")]
#[test]
fn many_units_in_turn_keep_within_the_memory_limit() {
    let line = "estimate 25 --units 20 --seed 1 -j 1 --memory 24MiB";
    // The rest of the limit is for the program's code, which is larger in a test build.
    let kib_for_data = 16 << 10;
    let mut child = command(&std::env::temp_dir(), line).spawn().unwrap();
    let mut most_kib = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let data = status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:"));
        let kib = data.map_or(0, |data| data.replace("kB", "").trim().parse().unwrap());
        most_kib = most_kib.max(kib);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(child.wait().unwrap().success());
    assert!((1..kib_for_data).contains(&most_kib), "{most_kib} KiB");
}
