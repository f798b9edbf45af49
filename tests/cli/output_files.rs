//! Only a regular file, named as such, is replaced.

use crate::{finish, run_in, shell};
use std::fs;
use tempfile::tempdir;

const SAMPLE: &str = include_str!("../data/bench-v1/scaling.json");

/// Each option that writes a file, and how what it writes begins and ends.
const WRITERS: [(&str, &str, &str); 6] = [
    ("bench --n 8 --runs 1 --output", "{", "}"),
    ("bench --show r.json --plot", "<svg", "</svg>"),
    ("compare r.json r.json --threshold 10000 --output", "{", "}"),
    (
        "compare r.json r.json --threshold 10000 --summary",
        "### ",
        "",
    ),
    (
        "gate --commands true true --threshold 10000 --output",
        "{",
        "}",
    ),
    ("merge run --seconds 10ms --report", "# ", ""),
];

#[test]
fn a_log_behind_a_descriptor_is_added_to_and_gets_only_the_chosen_format() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("r.json"), SAMPLE).unwrap();
    std::os::unix::fs::symlink("/dev/stdout", folder.path().join("link")).unwrap();
    run_in(folder.path(), "8 --checkpoint run").exits(0);
    for (line, first, last) in WRITERS {
        let mut lengths = Vec::new();
        for place in [
            "- >>log",
            "/dev/stdout >>log",
            "link >>log",
            "/dev/fd/3 3>>log",
            "/dev/stdout | cat >>log",
        ] {
            fs::write(folder.path().join("log"), "earlier\n").unwrap();
            finish(shell(folder.path(), &format!("\"$0\" {line} {place}")), "").exits(0);
            let log = fs::read_to_string(folder.path().join("log")).unwrap();
            let added = log
                .strip_prefix("earlier\n")
                .unwrap_or_else(|| panic!("{line} {place}: {log}"));
            assert!(
                added.starts_with(first) && added.trim_end().ends_with(last),
                "{line} {place}: {log}"
            );
            lengths.push(added.lines().count());
        }
        // Descriptor 3 got nothing but the file, and so did the others. JSON varies with its
        // warnings.
        assert!(
            first == "{" || lengths.iter().all(|&length| length == lengths[3]),
            "{line}: {lengths:?}"
        );
    }
    assert!(!folder.path().join("-").exists());
}

#[test]
fn a_pipe_is_written_through_and_a_link_is_followed() {
    let folder = tempdir().unwrap();
    let script = r#"set -e; mkfifo pipe; ln -s new.json link; cat pipe >piped &
        "$0" bench --n 8 --runs 1 --output link --plot pipe; wait; test -p pipe; test -L link"#;
    assert!(
        finish(shell(folder.path(), script), "")
            .exits(0)
            .contains("solutions/s")
    );
    assert!(
        fs::read_to_string(folder.path().join("piped"))
            .unwrap()
            .starts_with("<svg")
    );
    run_in(folder.path(), "bench --show new.json").exits(0);
}

#[test]
fn two_things_are_not_written_to_one_place_nor_over_an_input() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("r.json"), SAMPLE).unwrap();
    let script = "\"$0\" 8 --checkpoint run; ln r.json hard; ln -s run/*.checkpoint link.md; ln \
        run/*.checkpoint hard.md";
    finish(shell(folder.path(), script), "").exits(0);
    let refusals = [
        ("bench --output - --plot /dev/stdout", "both have stdout"),
        ("bench --output a.svg --plot ./a.svg", "same file"),
        ("bench --plot - --format json", "needs an --output"),
        ("bench --output /dev/fd/77", "cannot write"),
        ("merge run --report - --format json", "both have stdout"),
        (
            "bench --show r.json --format csv --output ./r.json",
            "to be read",
        ),
        ("compare r.json r.json --output r.json", "to be read"),
        (
            "gate --commands true ./r.json --output r.json",
            "to be read",
        ),
        (
            "gate --commands true cat<r.json --output r.json",
            "to be read",
        ),
        (
            "gate --commands true true --input r.json --summary hard",
            "to be read",
        ),
        (
            "gate --commands sleep sleep --output f --summary f",
            "same file",
        ),
        ("compare r.json r.json --summary hard", "to be read"),
        ("merge run --report link.md", "a file of a count"),
        (
            "compare r.json r.json --summary hard.md",
            "a file of a count",
        ),
        (
            "bench --output run/shard-1-of-1.checkpoint",
            "a file of a count",
        ),
        ("bench --output run/shard-1-of-1.lock", "a file of a count"),
        ("bench --plot r.json", "only SVG"),
        (
            "compare r.json r.json --output - --summary /dev/stdout",
            "both have stdout",
        ),
    ];
    refusals
        .into_iter()
        .for_each(|(line, cause)| run_in(folder.path(), line).fails(2, cause));
    assert_eq!(
        fs::read_to_string(folder.path().join("r.json")).unwrap(),
        SAMPLE
    );
    assert_eq!(run_in(folder.path(), "merge run").exits(0), "92\n");
}
