//! `gate`, on small scripts. `.ci/instructions-test` runs it under the real Valgrind.

use crate::{BINARY, Outcome, command, finish, run_in, shell};
use serde_json::json;
use std::fs;
use std::path::Path;
use tempfile::{TempDir, tempdir};

/// One pair, and no overtime.
const BRIEF: &str = "--budget 1us --threshold 10000";

fn scripts(scripts: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, body) in scripts {
        // Written by a shell: a file that this process has had open could be busy in its children.
        let write = shell(folder.path(), &format!("cat >{name}; chmod +x {name}"));
        finish(write, &format!("#!/bin/sh\n{body}\n")).exits(0);
    }
    folder
}

fn gate_commands(folder: &Path, commands: [&str; 2], options: &str) -> Outcome {
    let mut gate = command(folder, &format!("gate {options} --commands"));
    gate.args(commands);
    finish(gate, "")
}

#[test]
fn the_gate_says_how_a_binary_went_wrong() {
    let folder = scripts(&[
        ("good", "echo 92"),
        ("wrong", "echo 91"),
        ("mute", ":"),
        ("crash", "kill -SEGV $$"),
        ("hang", "sleep 600"),
    ]);
    let gate = |line: &str| run_in(folder.path(), &format!("gate {line}"));
    let faults = [
        ("wrong", "another count: 91, not 92"),
        ("mute", "no count"),
        ("crash", "crashed"),
        ("hang --timeout 2s", "hangs"),
        ("absent", "started"),
    ];
    for (new, words) in faults {
        assert!(gate(&format!("good {new}")).exits(1).contains(words), "{new}");
    }
    gate("crash good").fails(2, "the old binary crash crashed");

    let mut real = command(folder.path(), "gate --threshold 10000 --format json");
    real.args([BINARY, BINARY, "--", "8", "--format", "json"]);
    assert_eq!(finish(real, "").json()["verdict"], "pass");
}

#[test]
fn an_undecided_verdict_says_what_would_decide_it() {
    let folder = tempdir().unwrap();
    let outcome = gate_commands(folder.path(), ["true", "true"], &format!("{BRIEF} --strict --summary s.md"));
    let summary = fs::read_to_string(folder.path().join("s.md")).unwrap();
    assert!(summary.starts_with("### Undecided"));
    for advice in ["--budget", "shorter", "--metric instructions"] {
        assert!(outcome.stderr.contains(advice) && summary.contains(advice), "{advice}: {outcome:?}");
    }
    outcome.exits(3);
}

#[test]
fn commands_are_split_as_a_shell_would_and_label_the_result() {
    let folder = scripts(&[("words", "printf '[%s]' \"$@\" >seen")]);
    let new = "./words 'a b' \"$HOME\" c\\ d *";
    let result = gate_commands(folder.path(), ["true", new], &format!("{BRIEF} --format json")).json();
    assert_eq!((&result["old"], &result["new"]), (&json!("true"), &json!(new)));
    assert_eq!(fs::read_to_string(folder.path().join("seen")).unwrap(), "[a b][$HOME][c d][*]");

    let gate = |new| gate_commands(folder.path(), ["true", new], BRIEF);
    gate("echo 'a").fails(2, "unclosed quote");
    gate(" ").fails(2, "empty");
    gate("A=1 true").fails(2, "env A=1 true");
    for (new, character) in
        [("echo a|cat", '|'), ("echo a; true", ';'), ("echo \"'$A'\"", '$'), ("echo *", '*')]
    {
        assert!(gate(new).stderr.contains(&format!("{character} is plain text")), "{new}");
    }
    assert!(!gate(r#"echo "<a" '$b"' \; "\"|""#).stderr.contains("plain text"));
    assert!(gate("sh -c 'seq 300000 >&2; false'").exits(1).contains("): 300000"));
    assert!(gate("false").exits(1).contains("the new command false failed"));
}

#[test]
fn output_is_compared_only_when_asked() {
    let folder = scripts(&[("changing", "echo $$"), ("long", "head -c 2000000 /dev/zero; echo $1")]);
    let same = |commands| gate_commands(folder.path(), commands, &format!("{BRIEF} --same-output"));
    gate_commands(folder.path(), ["echo a", "echo b"], BRIEF).exits(0);
    same(["echo a", "printf 'a\\n'"]).exits(0);
    assert!(same(["echo a", "echo b"]).exits(1).contains(r#"line 1: "b\n", not "a\n""#));
    assert!(same(["./long a", "./long b"]).exits(1).contains("past its first megabyte"));
    same(["./changing", "./changing"]).fails(2, "does not print the same every time");
}

#[cfg(target_os = "linux")]
#[test]
fn children_that_a_run_leaves_are_ended() {
    let own_session = "setsid sh -c 'echo $$ >>left; touch ready; exec sleep 600' &";
    let untidy = format!(
        "rm -f ready; sleep 600 & echo $! >>left; {own_session} until [ -e ready ]; do sleep 0.01; done"
    );
    let folder = scripts(&[("untidy", &untidy)]);
    gate_commands(folder.path(), ["./untidy", "./untidy"], BRIEF).exits(0);
    let left = fs::read_to_string(folder.path().join("left")).unwrap();
    assert!(left.lines().count() >= 8);
    for child in left.lines() {
        let command_line = fs::read(format!("/proc/{child}/cmdline")).unwrap_or_default();
        assert!(command_line.is_empty(), "process {child} is still running");
    }
}

/// Takes each word of the command for the instructions of one process.
const FAKE_VALGRIND: &str = r#"
[ "$1" != --version ] || exit 0
for word; do
    shift
    case $word in --cachegrind-out-file=*) file=${word#*=} ;; --) break ;; esac
done
for count; do
    if [ "$count" = avx512 ]; then
        echo "vex amd64->IR: unhandled instruction bytes" >"${file%/*}/1.log"
        kill -ILL $$
    fi
    if [ "$count" = killed ]; then
        : >"${file%/*}/2.log"
        continue
    fi
    printf 'events: Ir\nsummary: %s\n' "$count" >"${file%/*}/$count.count"
done
"#;

#[test]
fn instructions_are_added_over_processes_and_a_missing_valgrind_is_explained() {
    let (folder, empty) = (scripts(&[("valgrind", FAKE_VALGRIND)]), tempdir().unwrap());
    let gate = |path: &Path, new: &str| {
        let mut gate = command(path, "gate --metric instructions --threshold 0.5 --format json --commands");
        gate.args(["1000000", new]).env("PATH", path);
        finish(gate, "")
    };
    let row = &gate(folder.path(), "1000000 4000").json()["rows"][0];
    assert_eq!(row["old_instructions"], json!([1_000_000, 1_000_000, 1_000_000]));
    assert!(row["new_instructions"][0] == 1_004_000 && row["verdict"] == "pass");
    gate(folder.path(), "1000000 6000").exits(1);
    gate(folder.path(), "avx512").fails(2, "an instruction that Valgrind lacks");
    gate(folder.path(), "1000000 cut-off").fails(2, "unfinished");
    gate(folder.path(), "1000000 killed").fails(2, "killed before Valgrind could count it");
    gate(empty.path(), "1").fails(2, "apt-get install valgrind");
}
