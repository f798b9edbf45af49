//! No command shows a total that a check has refuted, or that rests on a file which cannot be read.

use crate::forgery::{add_to_piece, forge, set_field};
use crate::records::{Folder, assert_holds};
use std::fs;
use std::path::PathBuf;

/// No published count stands behind it, and it has more units than a shard has pieces.
const BOARD: &str = "11 --block 1:1 --engine sparse";
const TOTAL: &str = "2584\n";

impl Folder {
    fn spoil(&self, shard: &str) {
        forge(&self.shard(shard), |line| add_to_piece(line, 1, 8));
    }

    pub fn files(&self, extension: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.0.path().join("q"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|found| found == extension))
            .collect()
    }

    fn count_again(&self, shard: &str) {
        let _ = fs::remove_file(self.shard(&shard.replace('/', "-of-")));
        self.run(&format!("{BOARD} --shard {shard} --checkpoint q"))
            .exits(0);
    }

    #[track_caller]
    fn assert_refuted(&self, words: &str) {
        let count = format!("{BOARD} --checkpoint q");
        for line in [
            &count,
            "merge q",
            "merge q --format json",
            "merge q --report -",
            "merge q --publish out",
        ] {
            self.run(line).fails(1, words);
        }
        assert_eq!(self.run("audit q --seconds 10ms").exits(1), "");
        let status = self.run("status q --shards --format json").exits(1);
        assert!(
            status.contains(r#""verdict":"refuted""#) && !status.contains(r#""count":""#),
            "{status}"
        );
        assert!(!self.0.path().join("out").exists());
    }
}

#[test]
fn an_audits_refutation_stands_until_the_shard_is_counted_again() {
    let folder = Folder::with(BOARD, "1/1");
    folder.spoil("1-of-1");
    folder
        .run("audit q --piece 1")
        .fails(1, "piece 1 of shard 1/1");
    folder.assert_refuted("was recounted as");
    folder
        .files("audit")
        .iter()
        .for_each(|record| fs::write(record, "damaged").unwrap());
    folder.assert_refuted("was recounted as");
    folder.count_again("1/1");
    assert_eq!(folder.run("merge q").exits(0), TOTAL);
}

#[test]
fn a_refutation_holds_for_every_copy_and_link() {
    for (audited, merged) in [
        ("q copy", "copy"),
        ("q copy", "q"),
        ("q", "link"),
        ("link", "q"),
    ] {
        let folder = Folder::with(BOARD, "1/1");
        folder.spoil("1-of-1");
        let script = "mkdir copy link; cp q/*.checkpoint copy; cd link; ln -s ../q/*.checkpoint .";
        crate::finish(crate::shell(folder.0.path(), script), "").exits(0);
        folder.run(&format!("audit {audited} --piece 1")).exits(1);
        folder
            .run(&format!("merge {merged}"))
            .fails(1, "was recounted as");
    }
}

#[test]
fn a_recount_in_a_folder_below_is_heeded_by_every_command() {
    let folder = Folder::with(BOARD, "1/1");
    folder.spoil("1-of-1");
    folder
        .run(&format!("{BOARD} --checkpoint q/again"))
        .exits(0);
    folder.assert_refuted("ran twice with different results");
}

#[test]
fn no_shard_of_a_refuted_count_prints_its_part() {
    let folder = Folder::with(BOARD, "1/2 2/2");
    folder.spoil("1-of-2");
    folder
        .run("audit q/shard-1-of-2.checkpoint --piece 1")
        .exits(1);
    for shard in ["1/2", "2/2", "3/4"] {
        folder
            .run(&format!("{BOARD} --shard {shard} --checkpoint q"))
            .fails(1, "was recounted as");
    }
    fs::remove_file(folder.shard("1-of-2")).unwrap();
    folder
        .run(&format!("{BOARD} --shard 2/2 --checkpoint q"))
        .exits(0);
    assert_eq!(folder.run("merge q").exits(3), "--array=1\n");
}

/// The two halves of a count of n = 28, forged to be finished and to add up to `total`.
fn forged_q28(total: u128) -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    for (index, sum) in [(1, total), (2, 0)] {
        folder
            .run(&format!(
                "28 --shard {index}/2 --checkpoint q -j 1 --time-limit 1ns"
            ))
            .exits(3);
        let path = folder.shard(&format!("{index}-of-2"));
        let units = queencount::Counter::new(28).units().unwrap();
        set_field(&path, "next", &(units * index / 2).to_string());
        set_field(&path, "pending", "none");
        set_field(&path, "state", "finished");
        forge(&path, |line| add_to_piece(line, 1, sum));
    }
    folder
}

#[test]
fn a_total_is_held_against_the_reported_one_and_neither_is_called_wrong() {
    const REPORTED: &str = "2564269152506723832";
    let agreeing = forged_q28(REPORTED.parse().unwrap());
    for line in ["merge q", "28 --checkpoint q"] {
        let outcome = agreeing.run(line);
        assert_holds(
            &outcome.stderr,
            &["matches the Q(28) reported by", "pnqueens", "colorsplit"],
        );
        assert_eq!(outcome.exits(0).trim(), REPORTED);
    }

    let differing = forged_q28(1_234_567_888);
    let both =
        format!("Q(28) = 1234567888, but {REPORTED} was reported by github.com/peterallenwebb");
    differing.run("merge q").fails(1, &both);
    assert_holds(&differing.run("status q").exits(1), &["disputed"]);
    let own = differing.0.path().join("state/queencount/q28");
    fs::create_dir_all(own.parent().unwrap()).unwrap();
    fs::rename(differing.0.path().join("q"), &own).unwrap();
    fs::write(own.join(".owner"), "q28\n").unwrap();
    let counted = differing.run("28");
    assert_holds(&counted.stderr, &[&both, "is kept"]);
    assert_eq!(counted.exits(1), "");
    assert!(own.join("shard-1-of-2.checkpoint").exists());
}

#[test]
fn one_empty_unit_gives_no_forecast_and_no_comfort() {
    let folder = Folder::with("23", "1/1000000");
    let units = queencount::Counter::new(23).units().unwrap();
    let folder_of_one = Folder::with("23", &format!("1/{units}"));
    for folder in [&folder, &folder_of_one] {
        assert_holds(
            &folder.run("status q").exits(0),
            &["time left  not known yet"],
        );
    }
    let audit = folder_of_one.run("audit q").exits(0);
    assert!(
        audit.contains("they hold no solution") && !audit.contains("all agree"),
        "{audit}"
    );
}

#[test]
fn a_second_count_that_differs_refutes_the_total() {
    let folder = Folder::with(BOARD, "1/1");
    folder.spoil("1-of-1");
    folder
        .run(&format!("{BOARD} --checkpoint q --verify"))
        .fails(1, "but backtrack counts 2584");
    folder.assert_refuted("sparse counts 2592, but backtrack counts 2584");
    folder.run("merge q/shard-1-of-1.checkpoint").exits(1);
    folder.count_again("1/1");
    assert_eq!(folder.run("merge q").exits(0), TOTAL);
}

#[test]
fn a_refutation_reaches_the_same_units_in_another_cut() {
    // In the second case the refuted piece is only a part of one of the other cut.
    for (shards, outer, inner) in [
        ("1/2 2/2 1/4 2/4", "1-of-2", "1-of-4"),
        ("1/1 1/2", "1-of-1", "1-of-2"),
    ] {
        let folder = Folder::with(BOARD, shards);
        folder.spoil(outer);
        folder.spoil(inner);
        folder
            .run(&format!("audit q/shard-{inner}.checkpoint --piece 1"))
            .exits(1);
        folder.assert_refuted(&format!("piece 1 of shard {}", inner.replace("-of-", "/")));
        fs::remove_file(folder.shard(inner)).unwrap();
        folder.assert_refuted(&format!("q/shard-{outer}.checkpoint"));
        folder.count_again(&outer.replace("-of-", "/"));
        assert_eq!(folder.run("merge q").exits(0), TOTAL);
    }
}

#[test]
fn a_cut_that_was_right_all_along_is_cleared_by_the_recount() {
    let folder = Folder::with(BOARD, "1/1 1/2");
    folder.spoil("1-of-2");
    folder
        .run("audit q/shard-1-of-2.checkpoint --piece 1")
        .exits(1);
    folder.count_again("1/2");
    assert_eq!(folder.run("merge q").exits(0), TOTAL);
}

#[cfg(unix)]
#[test]
fn a_finding_that_cannot_be_kept_is_said_to_be_so_and_still_stands() {
    let folder = Folder::with(BOARD, "1/1");
    folder.spoil("1-of-1");
    let cramped = crate::shell(
        folder.0.path(),
        "ulimit -f 0; exec \"$0\" audit q --piece 1",
    );
    crate::finish(cramped, "").fails(1, "this finding was not kept");
    folder.assert_refuted("its note cannot be read");
}

#[test]
fn one_bad_file_is_named_and_the_rest_reported_with_no_total() {
    let folder = Folder::with(BOARD, "1/4 2/4 3/4");
    fs::write(folder.shard("2-of-4"), "").unwrap();
    let status = folder.run("status q");
    assert_holds(
        &status.stderr,
        &[
            "shard-2-of-4.checkpoint: the file is empty",
            "move it away and count its shard",
        ],
    );
    assert_holds(&status.exits(2), &["2 of 4 finished"]);
    assert_eq!(folder.run("merge q").exits(2), "--array=2,4\n");
    assert_holds(&folder.run("audit q").exits(2), &["all agree"]);
    assert_eq!(folder.run(&format!("{BOARD} --checkpoint q")).exits(2), "");
    assert_eq!(folder.run("merge q").exits(2), "--array=2\n");

    // Nor is there one while a stray file might contradict it.
    fs::rename(folder.shard("2-of-4"), folder.shard("copy")).unwrap();
    folder.count_again("2/4");
    let merged = folder.run("merge q");
    assert_holds(&merged.stderr, &["no total yet: 1 file cannot be read"]);
    assert_eq!(merged.exits(2), "");
    fs::remove_file(folder.shard("copy")).unwrap();
    assert_eq!(folder.run("merge q").exits(0), TOTAL);
}

#[test]
fn a_partial_overlap_is_refused_whichever_neighbour_is_read_first() {
    // 1/6 is read first, and is of the same cut as the new shard.
    let folder = Folder::with(BOARD, "1/6 2/2 3/4");
    folder
        .run(&format!("{BOARD} --shard 5/6 --checkpoint q"))
        .fails(2, "overlaps one partly");
}

#[test]
fn a_million_missing_shards_are_one_range() {
    let folder = Folder::with(BOARD, "2/1000000");
    assert_holds(
        &folder.run("merge q --format json").exits(3),
        &[r#""missing":["1/1000000","3-1000000/1000000"]"#],
    );
}

#[test]
fn a_published_record_names_no_host_and_can_be_checked_again() {
    let folder = Folder::with("13", "1/2 2/2");
    folder.run("13 --checkpoint q --verify").exits(0);
    folder
        .run("audit q/shard-1-of-2.checkpoint --piece 2")
        .exits(0);
    let named = [
        folder.shard("1-of-2"),
        folder.files("audit").remove(0),
        folder.0.path().join("q/.verify/shard-1-of-1.checkpoint"),
    ];
    named
        .iter()
        .for_each(|file| set_field(file, "host", "secret"));
    assert_eq!(folder.run("merge q --publish out").exits(0), "73712\n");
    folder
        .run("merge q --publish out")
        .fails(2, "is there already");

    let out = folder.0.path().join("out");
    assert!(out.join("docs/parity.md").exists());
    for entry in [&out, &out.join("halves-plan-1")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
    {
        assert!(
            !fs::read_to_string(entry.unwrap().path())
                .unwrap_or_default()
                .contains("secret")
        );
    }
    let report = fs::read_to_string(out.join("report.md")).unwrap();
    assert_holds(
        &report,
        &["Host `host-1`", "Host `host-2`", "1 of 11 pieces"],
    );
    for command in report
        .lines()
        .filter_map(|line| line.strip_prefix("queencount "))
    {
        crate::run_in(&out, command).exits(0);
    }
    assert_eq!(
        fs::read_to_string(out.join("referee.rs")).unwrap(),
        include_str!("../../scripts/referee.rs")
    );
    crate::referee::referee(&out.join("shard-1-of-2.checkpoint"), "1").exits(0);
}

#[test]
fn the_stored_sample_of_a_refutation_still_refutes() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/refutation-v1");
    crate::run_in(sample.as_ref(), "merge .").fails(1, "is refuted: piece 1 of shard 1/1");
}

#[test]
fn plan_2_is_audited_by_the_join_and_verified_by_plan_1() {
    let folder = Folder::with("13 --engine parity --plan 2", "1/1");
    assert!(
        folder
            .run("audit q")
            .exits(0)
            .contains("by a second algorithm")
    );
    let verified = folder.run("13 --checkpoint q --verify");
    assert_holds(&verified.stderr, &["parity and its other plan agree"]);
    folder.spoil("1-of-1");
    let audited = folder.run("audit q --piece 1");
    assert_holds(&audited.stderr, &["recounted as 0 by a second algorithm"]);
    audited.exits(1);
}
