use crate::{run, run_in};
use serde_json::{Value, json};
use std::fs;
use tempfile::{TempDir, tempdir};

/// What version 1 of the result format really looked like.
const SAMPLE: &str = include_str!("../data/bench-v1/scaling.json");
const QUICK: &str = "bench --n 9 --runs 3 --threads 1,2";

/// A folder with the sample, given steady times, as `old.json`; and an edited copy as `new.json`.
fn results(edit: impl Fn(&mut Value)) -> TempDir {
    let folder = tempdir().unwrap();
    let mut result = serde_json::from_str::<Value>(SAMPLE).unwrap();
    (0..2).for_each(|row| result["results"][row]["seconds"] = json!([1.0, 1.01, 0.99, 1.0]));
    fs::write(folder.path().join("old.json"), result.to_string()).unwrap();
    edit(&mut result);
    fs::write(folder.path().join("new.json"), result.to_string()).unwrap();
    folder
}

#[test]
fn every_mode_writes_a_result_that_compare_reads_and_a_plot() {
    let folder = tempdir().unwrap();
    let modes = [
        QUICK,
        "bench --workload scalar --n 9 --duration 50ms",
        "bench --n 9 --runs 2 --per-core",
    ];
    for mode in &modes[..if cfg!(target_os = "linux") { 3 } else { 2 }] {
        let outcome = run_in(
            folder.path(),
            &format!("{mode} --output r.json --plot p.svg"),
        );
        assert!(outcome.stderr.contains("larger --n") && outcome.exits(0).contains("solutions/s"));
        assert!(
            fs::read_to_string(folder.path().join("p.svg"))
                .unwrap()
                .starts_with("<svg")
        );
        assert_eq!(
            run_in(
                folder.path(),
                "compare r.json r.json --format json --no-strict"
            )
            .json()["rows"][0]["change"]["percent"],
            0.0
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn exports_have_the_shapes_that_their_tools_document() {
    let export = |format: &str| run(&format!("{QUICK} --isa portable --format {format}"));
    let json = export("json").json();
    let name = "queencount simd v1 n=9 portable";
    assert!(
        json["results"][1]["threads"] == 2
            && json["results"][0]["speedup"] == 1.0
            && json["machine"].is_object()
    );
    assert_eq!(json["results"][0]["seconds"].as_array().unwrap().len(), 3);
    let github = &export("github").json()[0];
    assert!(
        github["name"] == format!("{name}, 1 thread")
            && github["unit"] == "ms"
            && github["value"].is_f64()
    );
    let bencher = &export("bencher").json()[name][1];
    assert!(
        bencher["parameters"]["threads"] == 2 && bencher["measures"]["latency"]["value"].is_f64()
    );
    let latency = &export("bencher-v0").json()[format!("{name}, 2 threads")]["latency"];
    assert!(
        ["lower_value", "value", "upper_value"]
            .map(|key| latency[key].as_f64().unwrap())
            .is_sorted()
    );
    assert_eq!(export("csv").exits(0).lines().count(), 3);
    assert!(export("markdown").exits(0).contains("| threads | median |"));
}

#[test]
fn an_unwritable_path_fails_before_the_run() {
    run("bench --duration 100h --output missing/result.json").fails(2, "missing/result.json");
    run("bench --duration 100h --plot .").fails(2, "folder");
}

#[test]
fn compare_judges_by_the_interval() {
    let judge = |seconds: Value, options: &str| {
        let folder = results(|result| result["results"][1]["seconds"] = seconds.clone());
        run_in(
            folder.path(),
            &format!("compare old.json new.json {options}"),
        )
    };
    let slower = json!([1.2, 1.21, 1.19, 1.2]);
    let noisy = json!([0.8, 1.5, 1.0]);
    assert!(
        judge(slower.clone(), "--format markdown")
            .exits(1)
            .starts_with("### Regression")
    );
    assert!(judge(slower, "--threshold 30").exits(0).contains("Pass"));
    assert!(
        judge(noisy.clone(), "")
            .stderr
            .contains("warning: undecided")
    );
    assert!(judge(noisy.clone(), "").exits(3).contains("Undecided"));
    judge(noisy, "--no-strict").exits(0);
    assert!(judge(json!([9.88]), "").exits(3).contains("+888.0%"));
}

#[test]
fn compare_does_not_pass_a_count_that_is_unchecked_or_differs() {
    let unchecked = results(|result| result["unchecked"] = json!(true));
    run_in(unchecked.path(), "compare old.json new.json").fails(3, "unchecked");
    let differing = results(|result| result["workload"]["solutions"] = json!("7"));
    run_in(differing.path(), "compare old.json new.json")
        .fails(1, "one of the two machines is wrong");
}

#[test]
fn a_speed_up_is_called_one() {
    let faster = |rows| {
        let folder = results(|result| {
            (0..rows)
                .for_each(|row: usize| result["results"][row]["seconds"] = json!([0.5, 0.51, 0.49]))
        });
        run_in(folder.path(), "compare old.json new.json").exits(0)
    };
    assert!(faster(2).ends_with("Pass: a speed-up, more than 5% faster\n"));
    assert!(faster(1).ends_with("Pass: not more than 5% slower\n"));
}

#[test]
fn a_comparison_does_not_pass_with_rows_missing() {
    let folder = results(|result| result["results"].as_array_mut().unwrap().truncate(1));
    let compare = |line: &str| run_in(folder.path(), &format!("compare {line}"));
    assert!(
        compare("old.json new.json")
            .stderr
            .contains("1 row of the old result went unjudged")
    );
    assert_eq!(
        compare("old.json new.json --format json --no-strict").json()["missing"],
        json!(["2 threads"])
    );
    assert!(
        compare("old.json new.json")
            .exits(3)
            .ends_with("Undecided: the new result lacks rows\n")
    );
    compare("new.json old.json").exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_verdict_survives_any_failure_to_write_it() {
    let exit = |seconds: &Value, options: &str| {
        let folder = results(|result| result["results"][1]["seconds"] = seconds.clone());
        crate::run_with_stdout_closed(
            folder.path(),
            &format!("compare old.json new.json {options}"),
        )
    };
    let slower = json!([1.2, 1.21, 1.19]);
    let noisy = json!([0.8, 1.5, 1.0]);
    let same = json!([1.0, 1.0, 1.01]);
    for (options, after_a_pass) in [
        ("", 0),
        ("--summary /dev/full", 2),
        ("--output /dev/full", 2),
    ] {
        assert_eq!(exit(&slower, options), Some(1), "{options}");
        assert_eq!(exit(&noisy, options), Some(3), "{options}");
        assert_eq!(exit(&same, options), Some(after_a_pass), "{options}");
    }
    let folder = results(|result| result["results"][1]["seconds"] = slower.clone());
    for verdict in ["compare old.json new.json", "gate \"$0\" false"] {
        let script = format!(
            "{{ sleep 0.2; \"$0\" {verdict} --summary /dev/stdout; echo $? >code; }} | true"
        );
        crate::shell(folder.path(), &script).output().unwrap();
        assert_eq!(
            fs::read_to_string(folder.path().join("code")).unwrap(),
            "1\n",
            "{verdict}"
        );
    }
}

#[test]
fn compare_refuses_other_work_and_points_out_other_differences() {
    for (field, value) in [
        ("name", json!("scalar")),
        ("version", json!(2)),
        ("n", json!(9)),
    ] {
        let folder = results(|result| result["workload"][field] = value.clone());
        run_in(folder.path(), "compare old.json new.json").fails(2, "must match");
    }
    let folder = results(|result| result["program"]["compiler"] = json!("<b>`x`\n@all"));
    let summary = run_in(folder.path(), "compare old.json new.json --format markdown").exits(0);
    assert!(
        summary.contains("- `` compiler differs") && summary.contains("is <b>`x` @all ``"),
        "{summary}"
    );
}

#[test]
fn stored_results_open_however_they_were_saved_and_bad_ones_are_named() {
    let folder = tempdir().unwrap();
    let compare = |bytes: &[u8]| {
        fs::write(folder.path().join("r.json"), bytes).unwrap();
        run_in(folder.path(), "compare r.json r.json --no-strict")
    };
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let clean = compare(SAMPLE.as_bytes()).exits(0);
    assert_eq!(compare(windows.as_bytes()).exits(0), clean);
    assert_eq!(
        compare(
            &windows
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>()
        )
        .exits(0),
        clean
    );
    for sample in [
        include_str!("../data/bench-v1/per-core.json"),
        include_str!("../data/bench-v1/soak.json"),
    ] {
        assert!(compare(sample.as_bytes()).exits(0).contains("+0.0%"));
    }
    let with_time =
        |time: &str| SAMPLE.replacen("\"seconds\": [", &format!("\"seconds\": [{time},"), 1);
    let bad = [
        (String::new(), "r.json: the file is empty"),
        (SAMPLE[..400].to_owned(), "truncated"),
        (
            SAMPLE.replace("\"format_version\": 1", "\"format_version\": 2"),
            "newer",
        ),
        ("[1, 2]".to_owned(), "not a result"),
        (with_time("NaN"), "NaN"),
        (with_time("null"), "NaN"),
        (with_time("-1.5"), "-1.5"),
        (" ".repeat((16 << 20) + 1), "16 MB"),
    ];
    bad.into_iter()
        .for_each(|(text, cause)| compare(text.as_bytes()).fails(2, cause));
}

#[test]
fn threads_can_be_ranges() {
    let result = run("bench --n 8 --runs 1 --threads 2..4,1..=2,6 --format json").json();
    let threads: Vec<_> = result["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["threads"])
        .collect();
    assert_eq!(threads, [1, 2, 3, 4, 6]);
    run("bench --threads 4..2").fails(2, "backwards");
    run("bench --threads 0..2").fails(2, "from 1 to 1024");
    run("8 --threads 1..2").fails(2, "only `bench`");
}

#[test]
fn a_result_has_a_score_and_says_only_what_was_measured() {
    let result = run("bench --n 9 --runs 2 --format json").json();
    let rows = result["results"].as_array().unwrap();
    let placements: f64 = result["workload"]["placements"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    for (score, row) in [("single", &rows[0]), ("multi", &rows[rows.len() - 1])] {
        assert_eq!(
            result["score"][score],
            placements / 1e6 / row["median_seconds"].as_f64().unwrap()
        );
    }
    assert!(result["interrupted"] == false && result["faults"] == json!([]));
    assert_eq!(
        result["peak_memory_bytes"].is_u64(),
        cfg!(target_os = "linux")
    );
    for key in ["family", "model_number", "caches", "cpus", "physical_cores"] {
        assert!(result["machine"].get(key).is_some(), "{key}");
    }

    let once = |format| {
        run(&format!(
            "bench --n 9 --runs 1 --threads 1 --format {format}"
        ))
        .exits(0)
    };
    assert!(!once("table").contains("0.0%") && !once("github").contains("range"));
    assert!(
        once("markdown").contains("| - |")
            && once("markdown").contains("- `warning: 1 thread: runs under 50 ms")
    );
}

#[test]
fn the_csv_of_a_soak_keeps_its_columns_and_names_the_share_of_the_fastest() {
    let csv = run("bench --n 9 --duration 20ms --format csv").exits(0);
    let released = "workload,workload_version,n,isa,threads,cpu,at_seconds,runs,median_seconds,spread,\
                    solutions_per_second,speedup,efficiency,cpu_over_wall,version,compiler,machine,";
    assert!(
        csv.strip_prefix(released)
            .unwrap()
            .starts_with("of_fastest,")
    );
    assert!(csv.lines().any(|line| line.rsplit(',').nth(9) == Some("1")));
}

#[test]
fn the_default_workload_is_what_count_runs() {
    let counted = run("15 --format json").json();
    let workload =
        &run("bench --workload default --n 15 --duration 10ms --format json").json()["workload"];
    assert!(workload["engine"] == counted["engine"] && workload["plan"] == counted["plan"]);
    assert_eq!(workload["solutions"], "2279184");
    run("bench --n 28").fails(2, "no published count");
    run("bench --memory 1GB").fails(2, "--workload default");
}

#[test]
fn instruction_sets_stand_side_by_side_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let isas = queencount::Isa::available();
    let run = |line: &str| crate::run_in(folder.path(), line);
    run("bench --n 9 --runs 2 --threads 1 --isa all --output all.json").exits(0);
    for options in [
        "table",
        "json",
        "csv",
        "markdown",
        "github",
        "bencher",
        "bencher-v0",
    ]
    .map(|format| format!("--format {format}"))
    .into_iter()
    .chain(["--plot -".into()])
    {
        let shown = run(&format!("bench --show all.json {options}")).exits(0);
        assert!(isas.iter().all(|isa| shown.contains(isa.name())), "{shown}");
        assert!(
            isas.len() == 1 || options.contains("bencher") || shown.contains("gain"),
            "{shown}"
        );
    }
    run("9 --isa all").fails(2, "only `bench` takes a list");
    if isas.len() > 1 {
        run("bench --isa all --per-core").fails(2, "cannot go with");
    }
}

#[test]
fn options_that_are_run_together_may_precede_a_command() {
    assert_eq!(run("-qj 2 info --format json").json()["threads"], 2);
    assert_eq!(run("-qj2 8").exits(0), "92\n");
}
