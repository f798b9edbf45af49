//! What `merge`, `status`, `audit` and `estimate` tell of a campaign.

use crate::forgery::{add_to_piece, forge, set_field};
use crate::{Outcome, run, run_in};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::{TempDir, tempdir};

pub struct Folder(pub TempDir);

impl Folder {
    /// With these `shards` of a `count` in its folder `q`.
    pub fn with(count: &str, shards: &str) -> Folder {
        let folder = Folder(tempdir().unwrap());
        for shard in shards.split(' ') {
            folder
                .run(&format!("{count} --shard {shard} --checkpoint q"))
                .exits(0);
        }
        folder
    }

    pub fn run(&self, line: &str) -> Outcome {
        run_in(self.0.path(), line)
    }

    pub fn shard(&self, name: &str) -> PathBuf {
        self.0.path().join(format!("q/shard-{name}.checkpoint"))
    }

    pub fn report(&self, options: &str) -> String {
        self.run(&format!("merge {options} --report record.md"))
            .exits(0);
        fs::read_to_string(self.0.path().join("record.md")).unwrap()
    }
}

fn samples() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data"))
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "wanted {part:?} in:\n{text}");
    }
}

#[test]
fn a_recut_count_is_merged_and_described() {
    let folder = Folder::with("13 --engine parity", "1/3 3/6");
    assert_eq!(
        folder.run("merge q").exits(3),
        "--array=3 of 3\n--array=4 of 6\n"
    );
    assert_holds(&folder.run("status q").exits(0), &["2 of 4 finished"]);
    let unfinished = folder
        .run("merge q --format json --report record.md")
        .exits(3);
    assert_holds(
        &unfinished,
        &[r#""count":null"#, r#""missing":["4/6","3/3"]"#],
    );
    assert!(!folder.0.path().join("record.md").exists());

    for shard in ["4/6", "3/3"] {
        folder
            .run(&format!("13 --shard {shard} --checkpoint q"))
            .exits(0);
    }
    assert_eq!(folder.run("merge q --unique").exits(0), "9233\n");
    let audit = folder.run("audit q --format json --threads 3").json();
    assert!(audit["checked"] == 11 && audit["saved"] == 11 && audit["independent"] == true);
    let merged = folder.run("merge q --format json").json();
    assert!(merged["count"] == "73712" && merged["engine"] == "parity" && merged["plan"] == 1);
    assert!(merged["audited_pieces"] == 11 && merged["core_seconds"].is_f64());
    assert_eq!(merged["machines"][0]["version"], queencount::BUILD);

    folder
        .run("13 --engine parity --shard 2/4 --checkpoint other")
        .exits(0);
    folder.run("merge q other").fails(2, "partly overlaps");
}

#[test]
fn the_first_releases_checkpoints_get_a_unique_count_and_a_report() {
    let folder = Folder(tempdir().unwrap());
    fs::create_dir(folder.0.path().join("q")).unwrap();
    fs::copy(
        samples().join("checkpoints-v1/backtrack/shard-1-of-1.checkpoint"),
        folder.shard("1-of-1"),
    )
    .unwrap();
    assert_holds(
        &folder.run("status q --shards").exits(0),
        &["1/1", "unknown  unknown  unfinished"],
    );
    folder.run("14 --checkpoint q").exits(0);
    assert_eq!(folder.run("merge q --unique").exits(0), "45752\n");
    let report = folder.report("q");
    assert_holds(
        &report,
        &[
            "1. Not recorded: ",
            "2. Host `",
            "No piece was audited",
            "`44625c06`",
        ],
    );
    assert!(!report.contains("referee"));
}

#[test]
fn a_report_has_what_an_editor_asks_for_and_its_commands_work() {
    let folder = Folder::with("12 --engine parity", "1/2 3/4 4/4");
    folder
        .run("audit q/shard-1-of-2.checkpoint --piece 2")
        .exits(0);
    let report = folder.report("q");
    let wanted = [
        "# Q(12) = 14200",
        "14200 + 80 + 2 x 8 = 8 x 1787",
        "1 of 6 pieces",
        "`halves` with plan 1 counted every unit",
        "3 shards (1 of 2; 3-4 of 4)",
        "./referee shard-",
        "and the referee roughly",
        "does not prove",
    ];
    assert_holds(&report, &wanted);
    let commands: Vec<_> = report
        .lines()
        .filter_map(|line| line.strip_prefix("queencount "))
        .collect();
    assert_eq!(commands.len(), 6);
    for command in commands {
        run_in(&folder.0.path().join("q"), command).exits(0);
    }
}

#[test]
fn a_report_names_no_host_or_path_and_other_names_stay_text() {
    let folder = Folder::with("9", "1/1");
    set_field(&folder.shard("1-of-1"), "host", "secret \u{1b}[2J");
    set_field(
        &folder.shard("1-of-1"),
        "cpu",
        "a` <img src=x> | [b](c) \u{1b}[2J",
    );
    fs::rename(folder.0.path().join("q"), folder.0.path().join("```$(x)")).unwrap();
    let report = folder.report("```$(x)");
    assert_holds(
        &report,
        &["Host `host-1`, CPU `` a` <img src=x> | [b](c)  [2J ``,"],
    );
    assert!(!report.contains("secret") && !report.contains("$(x)"));
    assert!(
        !folder
            .run("status ```$(x) --shards")
            .exits(0)
            .contains('\u{1b}')
    );
}

#[test]
fn a_total_that_a_check_contradicts_is_never_printed() {
    let add_eight =
        |folder: &Folder| forge(&folder.shard("1-of-1"), |line| add_to_piece(line, 1, 8));
    let folder = Folder::with("9 --block 1:1", "1/1");
    folder
        .run("merge q --unique")
        .fails(2, "only on an empty board");
    assert_holds(
        &folder.report("q"),
        &["# 324 solutions of a constrained", "--block 1:1"],
    );
    add_eight(&folder);
    folder
        .run("merge q --report record.md")
        .fails(1, "add up to 332, but sparse counts 324");
    folder
        .run("merge q")
        .fails(1, "the total is refuted: the shards add up to 332");
    folder
        .run("audit q --quiet")
        .fails(1, "piece 1 of shard 1/1");
    folder.run("merge q").fails(1, "was recounted as");
    assert_holds(&folder.run("status q").exits(1), &["refuted"]);
}

#[test]
fn a_total_far_from_the_estimate_is_flagged() {
    let folder = Folder::with("16 --block 1:1 --engine parity", "1/1");
    forge(&folder.shard("1-of-1"), |line| {
        add_to_piece(line, 1, 1 << 60)
    });
    let outcome = folder.run("merge q --report record.md --seconds 10ms");
    assert_holds(&outcome.stderr, &["outside the 95% interval"]);
    assert_holds(
        &fs::read_to_string(folder.0.path().join("record.md")).unwrap(),
        &["**outside**"],
    );
}

#[test]
fn status_shows_each_shards_machine_and_the_stragglers() {
    let folder = Folder::with("12 --engine backtrack", "1/5 2/5 3/5");
    folder
        .run("12 --shard 4/5 --checkpoint q --time-limit 1ns")
        .exits(3);
    for (name, seconds) in [("1-of-5", "10"), ("2-of-5", "11"), ("3-of-5", "33")] {
        set_field(&folder.shard(name), "core-seconds", seconds);
    }
    set_field(&folder.shard("3-of-5"), "host", "node17");
    set_field(
        &folder.shard("4-of-5"),
        "dates",
        "2020-01-01T00:00:00Z 2020-01-02T00:00:00Z",
    );
    let table = folder.run("status q --shards").exits(0);
    let [_, first, _, third, fourth] = table.lines().collect::<Vec<_>>()[..] else {
        panic!("{table}")
    };
    assert!(!first.contains("slow") && !first.contains("node17"));
    assert_holds(third, &["3/5", "100.00%", "node17", "slow: 3.0 times"]);
    assert_holds(
        fourth,
        &[
            "4/5",
            " 0.00%",
            "2020-01-02T00:00:00Z",
            "unfinished, idle for",
        ],
    );
    assert_eq!(
        folder.run("status q --shards --format json").json()["started"][2]["machines"][0]["host"],
        "node17"
    );
}

#[test]
fn an_audit_warns_up_front_of_a_short_budget() {
    let folder = Folder::with("12 --engine sparse", "1/1");
    set_field(&folder.shard("1-of-1"), "core-seconds", "1e9");
    let outcome = folder.run("audit q --isa portable");
    assert!(
        outcome
            .stderr
            .starts_with("warning: the budget of 30.0 s is too short for one piece"),
        "{outcome:?}"
    );
    assert_holds(&outcome.exits(0), &["on portable, and"]);

    let outcome = run_in(
        samples(),
        "audit checkpoints-v2/parity-28 --seconds 1us --isa portable",
    );
    assert_holds(
        &outcome.stderr,
        &["--isa plays no part", "too short for one piece"],
    );
    outcome.exits(3);
}

#[test]
fn an_audit_of_a_shard_that_is_gone_is_reported() {
    let folder = Folder::with("10", "1/2 2/2 1/4 2/4");
    folder
        .run("audit q/shard-1-of-2.checkpoint --piece 1")
        .exits(0);
    fs::remove_file(folder.shard("1-of-2")).unwrap();
    assert_holds(
        &folder.run("merge q").stderr,
        &["shard 1/2 has no checkpoint here"],
    );
    assert_holds(&folder.report("q"), &["**Left out:** 1 audit record"]);
    folder
        .run("merge q --report q/shard-2-of-2.checkpoint")
        .fails(2, "would replace");
}

#[test]
fn a_damaged_audit_record_is_reported() {
    let folder = Folder::with("8", "1/1");
    fs::write(folder.0.path().join("q/x.audit"), "").unwrap();
    assert_holds(
        &folder.run("merge q").stderr,
        &["1 audit record(s) left out: q/x.audit: the file is empty"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_can_be_audited() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};
    const NOBODY: u32 = 65534;

    let folder = Folder::with("12 --engine parity", "1/1");
    let set_mode = |name, mode| {
        fs::set_permissions(folder.0.path().join(name), PermissionsExt::from_mode(mode)).unwrap()
    };
    // Root may write anywhere, so it has another user run a copy that is within their reach.
    let script = format!("cp '{}' . && chmod -R a+rX .", crate::BINARY);
    assert!(
        crate::shell(folder.0.path(), &script)
            .status()
            .unwrap()
            .success()
    );
    let mut audit = crate::shell(folder.0.path(), "exec ./queencount audit q --format json");
    if rustix::process::geteuid().is_root() {
        audit.uid(NOBODY).gid(NOBODY);
    }
    set_mode("q", 0o555);
    let outcome = crate::finish(audit, "");
    set_mode("q", 0o755);
    assert_holds(&outcome.stderr, &["this audit is not kept"]);
    let audit = outcome.json();
    assert!(audit["checked"] == 6 && audit["recorded"] == false);
}

#[test]
fn jobs_are_sized_to_fit_and_their_command_works() {
    let plan = |options: &str| {
        run(&format!(
            "estimate 22 --engine backtrack --units 20 {options} --format json"
        ))
        .json()
    };
    let whole = plan("--job-time 1000days --seed 1");
    assert!(whole["jobs"] == 1 && whole["memory_bytes"].is_null());
    let cut = plan(&format!(
        "--job-time {} --seed 2",
        whole["job_seconds"].as_f64().unwrap() / 2.0
    ));
    let number = |key: &str| cut[key].as_f64().unwrap();
    assert!(
        cut["shards"] == whole["shards"] && number("shards") % number("jobs") == 0.0,
        "{cut}"
    );
    let commands = cut["job_commands"].as_array().unwrap();
    let last = format!("{0}/{0}", cut["shards"]);
    assert!(
        commands.len() as f64 == number("jobs")
            && commands.last().unwrap().as_str().unwrap().ends_with(&last)
    );
    let filled = number("job_seconds") / (whole["job_seconds"].as_f64().unwrap() / 2.0);
    assert!(
        number("jobs") == 1.0 || (0.45..=0.9).contains(&filled),
        "{cut}"
    );

    let text = run("estimate 14 --block 2:2 --engine parity --job-time 12h --threads 256").exits(0);
    assert_holds(
        &text,
        &[
            "shards     1, ",
            "memory     up to 13.1 GiB",
            "by a second algorithm",
            "--time 720 --cpus-per-task 256",
        ],
    );
    let command = text
        .lines()
        .find_map(|line| line.strip_prefix("command    queencount "))
        .unwrap();
    assert_eq!(
        Folder(tempdir().unwrap()).run(command).exits(0),
        run("14 --block 2:2").exits(0)
    );

    assert_holds(
        &run("estimate 12 --engine parity --job-time 1ns").stderr,
        &["one shard takes longer than a job"],
    );
}

#[test]
fn the_reports_example_holds_solutions_and_merge_says_what_to_count() {
    let folder = Folder::with("14 --engine parity --plan 2", "2/4");
    assert_holds(&folder.run("merge q").stderr, &["--shard 1,3-4/4"]);
    folder.run("14 --shard 1,3-4/4 --checkpoint q").exits(0);
    let report = folder.report("q");
    let command = report
        .lines()
        .find(|line| line.contains(" --piece "))
        .unwrap();
    let audit = run_in(
        &folder.0.path().join("q"),
        &format!("{} --format json", &command["queencount ".len()..]),
    );
    let solutions: u64 = audit.json()["solutions"].as_str().unwrap().parse().unwrap();
    assert!(solutions >= 365_596 / 56, "{command}");
}
