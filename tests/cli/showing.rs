//! `bench --show`.

use crate::{Outcome, run_in};
use serde_json::{Value, json};
use std::fs;
use tempfile::tempdir;

const SCALING: &str = include_str!("../data/bench-v1/scaling.json");
const SAMPLES: [&str; 4] = [
    SCALING,
    include_str!("../data/bench-v1/per-core.json"),
    include_str!("../data/bench-v1/soak.json"),
    include_str!("../data/bench-v1/per-core-soak.json"),
];

/// The sample with a million placements, and these times on one thread and on all.
fn timed(single: f64, multi: f64) -> Value {
    let mut result: Value = serde_json::from_str(SCALING).unwrap();
    result["workload"]["placements"] = json!("1000000");
    result["machine"]["usable_threads"] = json!(2);
    result["results"][0]["seconds"] = json!([single, single]);
    result["results"][1]["seconds"] = json!([multi, multi]);
    result
}

/// Runs `line` with the results in `0.json`, `1.json` and so on after it.
fn with(results: &[&Value], line: &str) -> Outcome {
    let folder = tempdir().unwrap();
    let mut line = line.to_owned();
    for (index, result) in results.iter().enumerate() {
        fs::write(
            folder.path().join(format!("{index}.json")),
            result.to_string(),
        )
        .unwrap();
        line += &format!(" {index}.json");
    }
    run_in(folder.path(), &line)
}

#[test]
fn every_stored_result_opens_whole_in_every_format() {
    for sample in SAMPLES {
        let stored: Value = serde_json::from_str(sample).unwrap();
        let shown = with(&[&stored], "bench --format json --show").json();
        for (index, row) in stored["results"].as_array().unwrap().iter().enumerate() {
            for (key, value) in row.as_object().unwrap() {
                assert_eq!(&shown["results"][index][key], value, "{key}");
            }
        }
        assert!(
            shown["warnings"] == stored["warnings"]
                && shown["machine"]["model"] == stored["machine"]["model"]
        );
        assert_eq!(shown["machine"]["caches"], stored["machine"]["caches"]);
        for options in ["", "--format csv", "--format markdown", "--plot -"] {
            for results in [&[&stored][..], &[&stored, &stored]] {
                assert!(
                    with(results, &format!("bench {options} --show"))
                        .exits(0)
                        .contains("n")
                );
            }
        }
    }
}

#[test]
fn the_fastest_comes_first() {
    let results = [&timed(0.5, 0.25), &timed(1.0, 0.125), &timed(2.0, 1.0)];
    let ranked = with(&results, "bench --format json --show").json();
    assert_eq!(
        [0, 1, 2].map(|rank| &ranked[rank]["file"]),
        ["1.json", "0.json", "2.json"]
    );
    assert_eq!(
        ranked[0]["score"],
        json!({ "unit": "million placements/s", "single": 1.0, "multi": 8.0 })
    );
    let table = with(&results, "bench --format markdown --show").exits(0);
    assert!(
        table.contains("| 1 | 1.00 | 50% | 8.00 | 100% |")
            && table.contains("| 2 threads | 8.00 | 4.00 | 1.00 |")
    );
    with(&results, "bench --format github --show").fails(2, "one result");
    with(&results, "bench --n 9 --show").fails(2, "cannot be used with");
}

#[test]
fn unlike_workloads_are_not_ranked() {
    let usual = timed(1.0, 0.5);
    for (field, value) in [
        ("name", json!("scalar")),
        ("version", json!(2)),
        ("n", json!(19)),
    ] {
        let mut other = usual.clone();
        other["workload"][field] = value;
        with(&[&usual, &usual, &other], "bench --show").fails(2, "unlike workloads");
    }
    let mut grown = usual.clone();
    grown["workload"]["n"] = json!(19);
    grown["workload"]["grown_from"] = usual["workload"]["n"].clone();
    for line in ["bench --show", "compare"] {
        with(&[&usual, &grown], line).fails(2, "give `bench` the same --n");
    }

    let mut unfixed = usual.clone();
    unfixed["workload"]["version"] = json!(0);
    let mut later = unfixed.clone();
    later["program"]["version"] = json!("9.0.0");
    with(&[&unfixed, &later], "bench --show").fails(2, "changes between releases");
}

#[test]
fn a_wrong_count_stays_an_alarm() {
    let right = timed(1.0, 0.5);
    let mut wrong = timed(0.1, 0.1);
    wrong["faults"] =
        json!([{ "threads": 1, "counted": "7", "expected": "8", "wrong_runs": 1, "runs": 2 }]);
    assert!(
        with(&[&wrong], "bench --format markdown --show")
            .exits(1)
            .contains("error: counted 7")
    );
    assert!(
        with(&[&wrong, &right], "bench --plot - --show")
            .exits(1)
            .contains("WRONG")
    );
    assert!(
        with(&[&wrong, &right], "bench --show")
            .exits(1)
            .contains("0.json  WRONG")
    );
    with(&[&right, &wrong], "compare").fails(1, "hardware fault");

    let mut shard = right.clone();
    shard["workload"]["shard"] = json!("1/9");
    let mut other = shard.clone();
    other["workload"]["solutions"] = json!("5");
    for line in ["compare", "bench --show"] {
        with(&[&shard, &other], line).fails(1, "one of the two machines is wrong");
    }
}

#[test]
fn a_ranking_keeps_each_result_apart_with_its_marks_and_says_a_warning_once() {
    let mut result: Value = serde_json::from_str(SAMPLES[3]).unwrap();
    result["results"][1]["slow"] = json!(true);
    result["interrupted"] = json!(true);
    result["warnings"] = json!(["hot"]);
    let folder = tempdir().unwrap();
    for name in ["all/a", "all/b"] {
        fs::create_dir_all(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("r.json"), result.to_string()).unwrap();
    }
    let show = |options| {
        run_in(
            folder.path(),
            &format!("bench --show all/a/r.json all/b/r.json {options}"),
        )
        .exits(0)
    };
    let table = show("--format markdown");
    let svg = show("--plot -");
    assert!(
        table.contains("| SLOW CPU, interrupted |") && table.contains("| cpu 1 | SLOW "),
        "{table}"
    );
    assert!(
        svg.contains("] a/r: ")
            && svg.contains("] b/r: ")
            && svg.contains("2. [")
            && svg.contains("SLOW CPU")
    );
    assert_eq!(svg.matches("warning: hot").count(), 1);

    show("--output both.json");
    run_in(folder.path(), "bench --show both.json").fails(2, "several results");
}

#[test]
fn a_plot_has_values_and_warnings_and_text_from_a_file_stays_text() {
    let mut result = timed(1.0, 0.8);
    result["machine"]["model"] = json!("=<b>|x\u{1b}[0m\u{ffff}");
    result["warnings"] = json!(["<i>hot</i>\n# too"]);
    for results in [&[&result][..], &[&result, &result]] {
        let show = |options: &str| with(results, &format!("bench {options} --show")).exits(0);
        let svg = show("--plot -");
        assert!(
            svg.contains("&lt;i&gt;hot")
                && svg.contains("\n1.25\n")
                && !svg.contains(['\u{1b}', '\u{ffff}'])
        );
        assert!(!svg.contains("<b>") && show("--format csv").contains("'=<b>"));
        assert!(show("--format markdown").contains("warning: <i>hot</i> # too`"));
    }
    assert!(
        with(&[&result, &result], "bench --format markdown --show")
            .exits(0)
            .contains(r"`=<b>\|x")
    );
    let absurd = with(&[&timed(1e300, 1e-300)], "bench --plot - --show");
    assert!(absurd.stderr.contains("cannot be plotted") && absurd.exits(2).is_empty());
}

#[test]
fn a_result_that_was_left_unchecked_is_no_success() {
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join("whole.json"),
        timed(2.0, 1.0).to_string(),
    )
    .unwrap();
    let mut result = timed(2.0, 1.0);
    result["unchecked"] = true.into();
    fs::write(folder.path().join("part.json"), result.to_string()).unwrap();
    for files in ["part.json", "whole.json part.json"] {
        assert!(
            run_in(folder.path(), &format!("bench --show {files}"))
                .exits(3)
                .contains("simd")
        );
    }
}
