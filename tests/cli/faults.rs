//! How a fault is caught, found and mended, and what the record then says of it.

use crate::forgery::{add_to_balance, add_to_piece, forge};
use crate::records::{Folder, assert_holds};
use crate::{Outcome, command, finish};
use std::fs;
use std::path::Path;

const BALANCED: &str = "14 --engine parity --plan 2";
const Q14: &str = "365596\n";

impl Folder {
    pub fn empty() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    fn run_on(&self, host: &str, line: &str) -> Outcome {
        let mut command = command(self.0.path(), line);
        command.env("QUEENCOUNT_HOST", host);
        finish(command, "")
    }

    /// Host `big` has counted the first three quarters of [`BALANCED`], and `small` the last.
    fn of_two_hosts() -> Folder {
        let folder = Folder::empty();
        for (host, shards) in [("big", "1-3/4"), ("small", "4/4")] {
            folder
                .run_on(host, &format!("{BALANCED} --shard {shards} --checkpoint q"))
                .exits(0);
        }
        folder
    }

    /// Has a `host` audit a `piece` of the only shard, and spoils what it recorded.
    fn audit_wrongly(&self, host: &str, piece: usize) {
        let audit = format!("audit q/shard-1-of-1.checkpoint --piece {piece}");
        self.run_on(host, &audit).exits(0);
        forge(&self.files("audit")[0], |line| {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["recount", _, _, ref rest @ ..] => {
                    format!("recount {piece} 777 {}", rest.join(" "))
                }
                _ => line.to_owned(),
            }
        });
        self.run_on("desk", "merge q").fails(1, "recounted as 777");
    }
}

#[test]
fn every_command_tells_of_the_balance_once_there_is_one() {
    let folder = Folder::with(BALANCED, "1/2");
    let balance = |line: &str| {
        let printed = folder.run(&format!("{line} --format json")).stdout;
        serde_json::from_str::<serde_json::Value>(&printed).unwrap()["balance"].clone()
    };
    for line in ["merge q", "status q", &format!("{BALANCED} --shard 1/2")] {
        assert!(balance(line).is_null(), "{line}");
    }
    for line in ["14 --checkpoint q", "merge q", "status q", BALANCED] {
        assert_eq!(balance(line), "zero", "{line}");
    }
    for line in ["14", &format!("{BALANCED} --block 1:1")] {
        assert_eq!(balance(line), "unchecked", "{line}");
    }
    assert_holds(
        &folder.report("q"),
        &["**Balance:** zero", "It cannot see", "tell of no fault"],
    );
}

#[test]
fn a_fault_is_caught_hunted_mended_and_told_of() {
    let folder = Folder::of_two_hosts();
    forge(&folder.shard("4-of-4"), |line| {
        add_to_balance(&add_to_piece(line, 3, 8), 3)
    });
    for line in ["merge q", "14 --checkpoint q", "merge q --publish out"] {
        folder.run_on("desk", line).fails(
            1,
            "not zero, so some of the work is wrong; run `queencount audit`",
        );
    }
    assert_holds(
        &folder.run("status q --format json").exits(1),
        &[r#""balance":"nonzero""#],
    );

    let hunt = folder.run_on("desk", "audit q");
    assert_holds(
        &hunt.stderr,
        &[
            "hunts for the wrong piece among 56",
            "piece 3 of shard 4/4 is saved as",
        ],
    );
    assert_eq!(hunt.exits(1), "");
    fs::remove_file(folder.shard("4-of-4")).unwrap();
    assert_eq!(
        folder.run_on("small", "14 --shard 4/4 --checkpoint q").code,
        Some(0)
    );

    assert_eq!(folder.run("merge q --publish out").exits(0), Q14);
    let report = fs::read_to_string(folder.0.path().join("out/report.md")).unwrap();
    assert_holds(
        &report,
        &[
            "a check on `host-3` found that `the balance is ",
            "`piece 3 of shard 4/4 is saved as",
            "has been counted again",
            "Host `host-2`, CPU",
            "counted the wrong sum. It counted 14 pieces of the total, in 1 shard (4 of 4)",
            "**the faults below**",
        ],
    );
    assert!(
        !report.contains("all agree") && report.matches("found that").count() == 2,
        "{report}"
    );
    for entry in fs::read_dir(folder.0.path().join("out")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        assert!(
            !["host big", "host small", "host desk"]
                .iter()
                .any(|host| text.contains(host))
        );
    }
    assert_eq!(folder.report("out").matches("found that").count(), 2);
}

#[test]
fn a_lost_or_doubled_unit_sets_the_alarm_off() {
    for times in [0, 2] {
        let folder = Folder::with(BALANCED, "1/1");
        let text = fs::read_to_string(folder.shard("1-of-1")).unwrap();
        let piece = text
            .lines()
            .find_map(|line| line.strip_prefix("piece 3 "))
            .unwrap();
        let (sum, balance) = piece.split_once(' ').unwrap();
        let sum: u64 = sum.parse().unwrap();
        let balance = balance.parse::<u64>().unwrap().wrapping_mul(times);
        forge(&folder.shard("1-of-1"), |line| match line {
            "count 365596" => format!("count {}", 365_596 - sum + times * sum),
            _ if line.starts_with("piece 3 ") => format!("piece 3 {} {balance}", times * sum),
            _ => line.to_owned(),
        });
        folder.run("merge q").fails(1, "and not zero");
    }
}

#[test]
fn a_hunt_takes_each_machine_in_turn_and_goes_on_where_it_stopped() {
    let folder = Folder::of_two_hosts();
    // Every piece of the small host is wrong, and only in its balance.
    for piece in 1..=14 {
        forge(&folder.shard("4-of-4"), |line| add_to_balance(line, piece));
    }
    let stopped = folder.run_on("desk", "audit q --seconds 1ns");
    assert_holds(&stopped.stderr, &["goes on with the 56 that are left"]);
    stopped.exits(1);
    for piece in [1, 2] {
        folder
            .run_on(
                "desk",
                &format!("audit q/shard-1-of-4.checkpoint --piece {piece}"),
            )
            .exits(0);
    }
    let hunt = folder.run_on("desk", "audit q");
    assert_holds(
        &hunt.stderr,
        &[
            "among 54 pieces",
            "of shard 4/4 is saved as",
            "with the balance",
        ],
    );
    let recounts = |path| {
        fs::read_to_string(path)
            .unwrap()
            .matches("\nrecount ")
            .count()
    };
    assert_eq!(
        folder
            .files("audit")
            .into_iter()
            .map(recounts)
            .sum::<usize>(),
        4
    );
}

#[test]
fn a_machine_that_repeats_its_own_fault_clears_nothing_for_the_others() {
    let folder = Folder::empty();
    folder
        .run_on("bad", &format!("{BALANCED} --checkpoint q"))
        .exits(0);
    folder.run_on("bad", "audit q").exits(0);
    forge(&folder.shard("1-of-1"), |line| add_to_balance(line, 5));
    let text = fs::read_to_string(folder.shard("1-of-1")).unwrap();
    let sums = text
        .lines()
        .find_map(|line| line.strip_prefix("piece 5 "))
        .unwrap();
    forge(&folder.files("audit")[0], |line| {
        if line.starts_with("recount 5 ") {
            format!("recount 5 {sums} same-code avx2")
        } else {
            line.to_owned()
        }
    });
    folder
        .run_on("bad", "audit q --quiet")
        .fails(1, "every piece agrees with its recount");
    folder
        .run_on("good", "audit q --quiet")
        .fails(1, "piece 5 of shard 1/1");
}

#[test]
fn only_the_second_algorithm_on_another_machine_overrules_it() {
    let folder = Folder::empty();
    folder
        .run_on("a", &format!("{BALANCED} --checkpoint q"))
        .exits(0);
    folder.audit_wrongly("b", 2);
    folder
        .run_on("c", &format!("{BALANCED} --checkpoint again"))
        .exits(0);
    folder.run("merge q again").fails(1, "recounted as 777");
    folder
        .run_on("a", "audit q --quiet")
        .fails(1, "on another machine, which decides");

    let deciding = folder.run_on("c", "audit q");
    assert_holds(
        &deciding.stderr,
        &["recounting 1 piece,", "the saved sum stands"],
    );
    deciding.exits(0);
    assert_eq!(folder.run("merge q --publish out").exits(0), Q14);
    for place in ["q", "out"] {
        let report = folder.report(place);
        assert_holds(
            &report,
            &[
                "the recount was the wrong one",
                "made the wrong recount. It counted nothing",
            ],
        );
        assert_eq!(report.matches("found that").count(), 1);
    }
}

#[test]
fn a_count_on_another_machine_overrules_a_recount_by_the_same_algorithm() {
    const COUNT: &str = "10 --engine backtrack";
    for is_kept in [true, false] {
        let folder = Folder::empty();
        folder
            .run_on("a", &format!("{COUNT} --checkpoint q"))
            .exits(0);
        folder.audit_wrongly("b", 2);
        folder
            .run_on("a", &format!("{COUNT} --checkpoint q/same"))
            .exits(0);
        folder.run("merge q").exits(1);
        folder
            .run_on("c", &format!("{COUNT} --checkpoint q/other"))
            .exits(0);
        if !is_kept {
            fs::remove_file(folder.shard("1-of-1")).unwrap();
            fs::remove_dir_all(folder.0.path().join("q/same")).unwrap();
        }
        assert_eq!(folder.run("merge q --publish out").exits(0), "724\n");
        assert_eq!(folder.run("merge out").exits(0), "724\n");
    }
}

#[test]
fn an_audit_tells_which_of_two_copies_is_wrong_and_the_record_remembers() {
    let folder = Folder::of_two_hosts();
    folder
        .run_on("odd", &format!("{BALANCED} --shard 2/4 --checkpoint again"))
        .exits(0);
    let copy = folder.0.path().join("again/shard-2-of-4.checkpoint");
    forge(&copy, |line| add_to_piece(line, 1, 8));
    folder
        .run("merge q again")
        .fails(1, "will tell which is wrong");
    folder
        .run("audit q again --quiet")
        .fails(1, "again/shard-2-of-4.checkpoint: piece 1");
    fs::remove_file(copy).unwrap();
    assert_holds(
        &folder.report("q"),
        &["ran twice with different results", "counted the wrong sum"],
    );
}

#[test]
fn a_second_whole_count_enters_the_record_or_refutes_it() {
    const BOARD: &str = "13 --block 1:1";
    let folder = Folder::with(&format!("{BOARD} --engine parity --plan 2"), "1/1");
    let total = folder.run("merge q").exits(0);
    folder
        .run(&format!(
            "{BOARD} --engine backtrack --shard 1/2 --checkpoint b"
        ))
        .exits(0);
    folder.run("merge q b").fails(2, "only once both are whole");
    folder.run(&format!("{BOARD} --checkpoint b")).exits(0);
    folder.run("12 --engine backtrack --checkpoint c").exits(0);
    folder.run("merge q c").fails(2, "its n is 12, not 13");

    assert_eq!(folder.run("merge q b --publish out").exits(0), total);
    for place in ["q b", "out"] {
        assert_holds(
            &folder.report(place),
            &["`parity` engine counted", "**Second count:** `backtrack`"],
        );
    }
    forge(&folder.0.path().join("b/shard-1-of-2.checkpoint"), |line| {
        add_to_piece(line, 1, 8)
    });
    folder.run("merge q b").fails(1, "but backtrack counts");
    folder.run("merge b q").fails(1, "but parity counts");
}

#[test]
fn a_published_copy_is_no_second_witness() {
    let folder = Folder::with("16 --block 1:1 --engine backtrack", "1/1");
    forge(&folder.shard("1-of-1"), |line| add_to_piece(line, 2, 1));
    folder.run("merge q --publish out --seconds 10ms").exits(0);
    folder.run_on("desk", "audit q --piece 2").exits(1);
    folder.run("merge q out").fails(1, "was recounted as");
}

#[test]
fn a_wrong_audit_is_overruled_in_a_finer_cut_and_left_open_in_an_unrelated_one() {
    const COUNT: &str = "13 --engine backtrack";
    for (shards, outcome) in [
        ("1-2/2", "the recount was the wrong one"),
        ("1-7/7", "not known which"),
    ] {
        let folder = Folder::empty();
        folder
            .run_on("a", &format!("{COUNT} --checkpoint q"))
            .exits(0);
        folder.audit_wrongly("b", 500);
        fs::remove_file(folder.shard("1-of-1")).unwrap();
        for shard in shards.parse::<queencount::run::ShardList>().unwrap().iter() {
            folder.run_on("a", &format!("{COUNT} --shard {shard} --checkpoint q/new"));
        }
        folder.run_on("c", "audit q --seconds 1s").exits(0);
        assert_holds(&folder.report("q"), &[outcome]);
    }
}

#[test]
fn the_record_tells_of_what_verifying_found_in_either_count() {
    const COUNT: &str = "13 --place 1:1 --checkpoint q --verify";
    let folder = Folder::empty();
    folder.run_on("a", COUNT).exits(0);
    let second = folder.0.path().join("q/.verify/shard-1-of-1.checkpoint");
    forge(&second, |line| add_to_piece(line, 1, 1));
    folder
        .run_on("a", COUNT)
        .fails(1, "on each folder by itself");
    folder.run_on("a", "audit q/.verify").exits(1);
    fs::remove_file(second).unwrap();
    folder.run_on("b", COUNT).exits(0);
    let report = folder.report("q");
    assert_holds(
        &report,
        &[
            "counts",
            "in the second count, piece 1",
            "in 1 shard (1 of 1), and recounts",
        ],
    );
    assert_eq!(report.matches("found that").count(), 2);
}

#[test]
fn a_copy_or_a_cut_without_balances_hides_no_fault() {
    for shard in ["1/4", "1/2"] {
        let folder = Folder::of_two_hosts();
        forge(&folder.shard("4-of-4"), |line| add_to_balance(line, 3));
        folder
            .run(&format!("{BALANCED} --shard {shard} --checkpoint old"))
            .exits(0);
        let name = format!("old/shard-{}.checkpoint", shard.replace('/', "-of-"));
        forge(&folder.0.path().join(name), |line| {
            match line.rsplit_once(' ') {
                Some((without, _)) if line.starts_with("piece ") => without.to_owned(),
                _ => line.to_owned(),
            }
        });
        assert_holds(&folder.run("status old q").exits(1), &["nonzero"]);
    }
}

#[test]
fn the_releases_folders_resume_and_merge_with_their_balance_unchecked() {
    let folder = Folder::empty();
    let sample =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/checkpoints-v2/parity-18-plan-2");
    fs::create_dir(folder.0.path().join("q")).unwrap();
    fs::copy(
        sample.join("shard-1-of-1.checkpoint"),
        folder.shard("1-of-1"),
    )
    .unwrap();
    let resumed = folder.run("18 --checkpoint q --format json").json();
    assert!(resumed["count"] == "666090624" && resumed["balance"] == "unchecked");
    let text = fs::read_to_string(folder.shard("1-of-1")).unwrap();
    let numbers: Vec<_> = text
        .lines()
        .filter(|line| line.starts_with("piece "))
        .map(|line| line.split(' ').count() - 2)
        .collect();
    assert_eq!([numbers[0], numbers[numbers.len() - 1]], [1, 2]);
    assert_holds(
        &folder.report("q --seconds 10ms"),
        &["**Balance:** unchecked"],
    );
}

#[test]
fn the_stored_records_of_q24_still_open_with_their_audits() {
    for (version, balance, audited) in [(2, "unchecked", 18), (3, "zero", 12)] {
        let project = env!("CARGO_MANIFEST_DIR");
        let sample = format!("{project}/tests/data/checkpoints-v{version}/q24");
        let merged = crate::run_in(sample.as_ref(), "merge . --format json").json();
        assert_eq!(merged["count"], "227514171973736");
        assert_eq!(merged["balance"], balance);
        assert_eq!(merged["audited_pieces"], audited);
    }
}

#[test]
fn the_stored_sample_of_a_mended_fault_still_tells_of_it() {
    let sample = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/data/checkpoints-v3/mended"
    );
    let campaign = queencount::Campaign::open([sample]).unwrap();
    assert_eq!(
        campaign.balance(),
        Some(queencount::run::BalanceCheck::Zero)
    );
    let faults = campaign.faults().unwrap();
    assert!(
        faults.len() == 2 && faults[1].suspects[0].pieces > 0,
        "{faults:?}"
    );
    assert!(campaign.coverage().unwrap().audited > 0);

    // A recount must give the balances that were stored, or shards of two releases would not add up.
    let shard = queencount::Campaign::open([format!("{sample}/shard-4-of-4.checkpoint")]).unwrap();
    assert!(
        queencount::Auditor::new(&shard)
            .piece(41)
            .run()
            .unwrap()
            .solutions
            > 0
    );
}
