//! `gate`, on small scripts. `.ci/instructions-test` runs it under the real Valgrind, and
//! `.ci/source-checks` runs these tests again with other versions of bash.

use crate::{BINARY, Outcome, command, finish, run_in, shell};
use serde_json::json;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use tempfile::{TempDir, tempdir};

/// One pair, and no overtime.
const BRIEF: &str = "--budget 1us --threshold 10000 --no-strict";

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
        assert!(
            gate(&format!("good {new}")).exits(1).contains(words),
            "{new}"
        );
    }
    gate("crash good").fails(2, "the old binary crash crashed");

    gate("good good -- 20 --checkpoint q").fails(2, "only the first run would count");
    let mut help = command(folder.path(), "gate");
    help.args([BINARY, BINARY, "--", "--help"]);
    finish(help, "").fails(2, "printed no count");

    let mut real = command(folder.path(), "gate --threshold 10000 --format json");
    real.args([BINARY, BINARY, "--", "8", "--format", "json"]);
    assert_eq!(finish(real, "").json()["verdict"], "pass");
}

#[test]
fn an_undecided_verdict_says_what_would_decide_it() {
    let folder = tempdir().unwrap();
    let outcome = gate_commands(
        folder.path(),
        ["true", "true"],
        "--budget 1us --threshold 10000 --summary s.md",
    );
    let summary = fs::read_to_string(folder.path().join("s.md")).unwrap();
    assert!(summary.starts_with("### Undecided"));
    for advice in ["--budget", "shorter", "--metric instructions"] {
        assert!(
            outcome.stderr.contains(advice) && summary.contains(advice),
            "{advice}: {outcome:?}"
        );
    }
    outcome.exits(3);
    for (options, code) in [
        ("--strict", 3),
        ("--strict --no-strict", 0),
        ("--no-strict --strict --strict", 3),
    ] {
        gate_commands(
            folder.path(),
            ["true", "true"],
            &format!("{BRIEF} {options}"),
        )
        .exits(code);
    }
}

#[test]
fn a_line_means_what_it_means_to_a_shell() {
    let folder = scripts(&[("words", "printf '[%s]' \"$@\"")]);
    finish(
        shell(
            folder.path(),
            "echo data >file; echo 'echo bare' >bare; chmod +x bare",
        ),
        "",
    )
    .exits(0);
    for (line, printed) in [
        ("./words 'a |b' \"c d\"", "[a |b][c d]"),
        ("A=1; ./words $A fi* c\\ d $#", "[1][file][c d][0]"),
        ("true && echo a\necho b # c", "a\\nb\\n"),
        ("cat <file", "data\\n"),
        ("A=1 printenv A", "1\\n"),
        ("./bare", "bare\\n"),
        ("cd /; pwd", "/\\n"),
        (": a && echo $_", "a\\n"),
        ("false || echo a", "a\\n"),
        ("set +e; false; echo a", "a\\n"),
        ("echo \"$(false; echo a)\"", "a\\n"),
        ("echo 'a&b' | cut -d \"&\" -f1", "a\\n"),
        ("echo $(( 1 | 2 & 3 ))", "3\\n"),
        ("shopt -s extglob\necho @(file|none)", "file\\n"),
        ("set -u; yes | head -n 1; echo a", "y\\na\\n"),
        ("echo a | cat & wait", "a\\n"),
        ("echo a &", "a\\n"),
        ("trap 'echo a' EXIT", "a\\n"),
    ] {
        let options = format!("{BRIEF} --same-output --format json");
        let result = gate_commands(
            folder.path(),
            [line, &format!("printf '{printed}'")],
            &options,
        )
        .json();
        assert_eq!(result["old"], line);
    }
    let gate = |new| gate_commands(folder.path(), ["true", new], BRIEF);
    gate("echo 'a").fails(2, "is not valid");
    gate(" # nothing").fails(2, "empty");
    #[cfg(target_os = "linux")]
    gate_commands(folder.path(), ["sleep 600 >/dev/null 2>&1 &"; 2], BRIEF)
        .fails(2, "does not wait");
    assert!(
        gate("seq 300000 >&2; false")
            .exits(1)
            .contains("`false`: 300000")
    );
    assert!(
        gate("false")
            .exits(1)
            .contains("the new command false failed")
    );
}

#[test]
fn all_of_a_line_is_measured() {
    let folder = scripts(&[("pause", "read -r time; sleep \"$time\"")]);
    finish(shell(folder.path(), "echo 0.001 >0.001; echo 0.2 >0.2"), "").exits(0);
    for line in [
        "true && sleep @",
        "true\nsleep @",
        "./pause <@",
        "sleep @ | cat",
        "echo @ > >(./pause >o)",
        "sleep @ &",
        "yes | head -n 1; sleep @",
    ] {
        let [old, new] = ["0.001", "0.2"].map(|seconds| line.replace('@', seconds));
        let printed =
            gate_commands(folder.path(), [&old, &new], "--budget 1us --format json").stdout;
        let result: serde_json::Value = serde_json::from_str(&printed).unwrap();
        assert!(
            result["rows"][0]["new_seconds"][0].as_f64().unwrap() >= 0.1,
            "{line}"
        );
    }
}

#[test]
fn a_line_stops_at_a_failed_step_which_is_named() {
    let folder = scripts(&[("crash", "kill -SEGV $$")]);
    for (line, words) in [
        (
            "false | cat",
            "failed (exit status: 1) in the pipe that ends with `cat`",
        ),
        ("./crash | cat", "crashed (signal: 11) in the pipe"),
        (
            "./crash | yes | head -n 1; true",
            "crashed (signal: 11) in the pipe",
        ),
        ("(cd . && ./crash | cat)", "crashed (signal: 11)"),
        (
            "./crash; true",
            "crashed (signal: 11) at the step `./crash`",
        ),
        ("false; true", "if this one may fail, write `false || true`"),
        ("f() { false | cat; }; f", "failed (exit status: 1)"),
        ("./crash | cat & wait $!", "crashed (signal: 11)"),
        ("for i in 1 2; do false | cat; done; true", "in the pipe"),
        (
            "./absent\ntrue",
            "(exit status: 127) at the step `./absent`",
        ),
        ("IFS=,; ./crash | cat; true", "crashed (signal: 11)"),
        ("trap 'echo oh' ERR; ./crash; true", "crashed (signal: 11)"),
        ("yes | head -n 1; ./crash; true", "at the step `./crash`"),
        (
            "yes | head -n 1; (false; true); true",
            "failed (exit status: 1)",
        ),
        ("yes | head -n 1 && true", "write `a | head; b`"),
    ] {
        let printed = gate_commands(folder.path(), ["true", line], BRIEF).exits(1);
        assert!(printed.contains(words), "{line}: {printed}");
        gate_commands(folder.path(), [line, "true"], BRIEF).fails(2, words);
    }
    let gate = |commands| gate_commands(folder.path(), commands, BRIEF);
    gate(["rm o; echo a >o; wc o", "rm o; ./crash >o; wc o"]).fails(2, "write `rm -f o`");
    gate(["rm -f o; echo a >o; wc o", "rm -f o; ./crash >o; wc o"]).exits(1);
}

#[test]
fn a_writer_that_dies_of_sigpipe_has_not_failed() {
    let folder = tempdir().unwrap();
    for (line, printed) in [
        ("yes | head -n 1", "y"),
        ("yes | head -n 1; echo a", "y\\na"),
        ("(yes | head -n 1); echo a", "y\\na"),
        ("a=$(yes | head -n 1); echo $a", "y"),
        ("f() { yes | head -n 1; }; f; f", "y\\ny"),
    ] {
        let expected = format!("printf '{printed}\\n'");
        gate_commands(
            folder.path(),
            [line, &expected],
            &format!("{BRIEF} --same-output"),
        )
        .exits(0);
    }
}

#[test]
fn background_jobs_are_the_shells_own_business() {
    let folder = tempdir().unwrap();
    let has_wait_for_next = "((BASH_VERSINFO[0] > 3)) || exit 0";
    for line in [
        &format!("{has_wait_for_next}; sleep 0.01 & wait -n"),
        "sleep 0.2 & kill $!; true",
    ] {
        gate_commands(folder.path(), [line; 2], "--threshold 10000").exits(0);
    }
}

#[test]
fn a_function_that_has_a_programs_name_is_run_as_the_shell_would() {
    let folder = tempdir().unwrap();
    let gate = format!("\"$0\" gate {BRIEF} --same-output --commands 'uname -s' 'expr 7'");
    let script = format!("uname() {{ echo 7; }}; export -f uname; {gate}");
    let mut bash = std::process::Command::new("bash");
    bash.args(["-c", &script, BINARY])
        .current_dir(&folder)
        .stdin(Stdio::null());
    Outcome::of(bash.output().unwrap()).exits(0);
}

#[test]
fn a_failure_that_the_line_swallows_leaves_the_gate_undecided() {
    let folder = scripts(&[
        ("old", "sleep 0.2; echo 92"),
        ("fast", "echo 92"),
        ("new", "echo panicked >&2; exit 101"),
        ("mute", "exit 1"),
        ("wrapper", "./$1 >/dev/null; true"),
    ]);
    let gate = |form: &str, new| {
        let lines = ["old", new].map(|program| form.replace('@', program));
        gate_commands(folder.path(), [&lines[0], &lines[1]], "--budget 1us")
    };
    for (form, new, stream) in [
        ("./@ && echo ok; echo done", "new", "stderr"),
        ("if ./@; then echo ok; fi", "mute", "stdout"),
        ("./wrapper @", "absent", "stderr"),
        ("./@ & wait", "new", "stderr"),
    ] {
        let printed = gate(form, new).exits(3);
        assert!(
            printed.contains(&format!("prints something else on {stream}")),
            "{form}: {printed}"
        );
        assert!(
            !gate(form, "fast").stdout.contains("something else"),
            "{form}"
        );
    }
}

#[test]
fn work_that_only_the_first_run_does_leaves_the_gate_undecided() {
    let build = format!("[ -e $1 ] || '{BINARY}' 15 --engine backtrack --isa portable -j 1 >$1");
    let folder = scripts(&[("build", &build)]);
    let gate = |options: &[&str]| {
        let mut gate = command(
            folder.path(),
            "gate --budget 1us --threshold 10000 --format json --commands",
        );
        gate.args(["./build old", "./build new"]).args(options);
        finish(gate, "").stdout
    };
    let idle = gate(&[]);
    assert!(
        idle.contains("first run did over ten times") && idle.contains("--prepare"),
        "{idle}"
    );
    assert!(!gate(&["--prepare", "rm -f old new"]).contains("first run"));
}

#[test]
fn other_exit_codes_can_count_as_success_but_never_a_crash() {
    let folder = scripts(&[("crash", "kill -SEGV $$")]);
    let gate = |new| {
        gate_commands(
            folder.path(),
            ["grep -c x", new],
            &format!("{BRIEF} --exit-code 0,1"),
        )
    };
    gate("grep -c y").exits(0);
    gate("grep y | wc -l").exits(0);
    gate("grep -c y; exit 2").exits(1);
    gate("grep -c y absent").exits(1);
    gate("./crash | grep -c y").exits(1);
    gate_commands(folder.path(), ["grep -c x"; 2], BRIEF).fails(2, "exit status: 1");
}

#[test]
fn every_run_is_prepared_for() {
    let folder = tempdir().unwrap();
    let gate = |prepare: &str| {
        let mut gate = command(folder.path(), &format!("gate {BRIEF} --commands --prepare"));
        gate.args([prepare, "mkdir out", "mkdir out"]);
        finish(gate, "")
    };
    gate("rm -rf out && echo >>prepared").exits(0);
    assert_eq!(
        fs::read_to_string(folder.path().join("prepared")).unwrap(),
        "\n".repeat(4)
    );
    gate("false | cat").fails(2, "--prepare: failed");
}

#[test]
fn input_reaches_every_run_or_is_refused() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("data"), "b\na\n").unwrap();
    let run = |script: &str| finish(shell(folder.path(), script), "");
    for reader in ["sort", "sort | cat"] {
        let gate = format!(
            "\"$0\" gate {BRIEF} --same-output --commands '{reader}' 'printf \"a\\nb\\n\"'"
        );
        for script in [
            "@ --input data",
            "@ <data",
            "@ --input - <data",
            "cat data | @ --input -",
        ] {
            run(&script.replace('@', &gate)).exits(0);
        }
        run(&format!("cat data | {gate}")).fails(2, "add `--input -`");
    }
    let gate = format!("\"$0\" gate {BRIEF} --commands cat cat");
    run(&format!("(sleep 1; cat data) | {gate}")).fails(2, "add `--input -`");
    run(&format!("{gate} --input absent")).fails(2, "--input absent");
    assert_eq!(
        run(&format!("({gate} >/dev/null; cat) <data")).exits(0),
        "b\na\n"
    );
}

#[test]
fn a_pipe_that_never_speaks_does_not_hang_the_gate() {
    let folder = tempdir().unwrap();
    let mut gate = command(folder.path(), &format!("gate {BRIEF} --commands cat cat"));
    let mut gate = gate.stdout(Stdio::null()).spawn().unwrap();
    let _kept_open = gate.stdin.take();
    assert!(gate.wait().unwrap().success());
}

#[test]
fn runs_get_the_users_limits() {
    // The child that it leaves makes the gate look through the processes.
    let folder = scripts(&[("limit", "sleep 600 >/dev/null 2>&1 & ulimit -Sn")]);
    let script =
        format!("ulimit -Sn 321; \"$0\" gate {BRIEF} --same-output --commands ./limit 'echo 321'");
    finish(shell(folder.path(), &script), "").exits(0);
}

#[test]
fn output_is_compared_only_when_asked() {
    let folder = scripts(&[
        ("changing", "echo $$"),
        ("long", "head -c 2000000 /dev/zero; echo $1"),
    ]);
    let same = |commands| gate_commands(folder.path(), commands, &format!("{BRIEF} --same-output"));
    gate_commands(folder.path(), ["echo a", "echo b"], BRIEF).exits(0);
    same(["echo a", "printf 'a\\n'"]).exits(0);
    assert!(
        same(["echo a", "echo b"])
            .exits(1)
            .contains(r#"line 1: "b\n", not "a\n""#)
    );
    assert!(
        same(["./long a", "./long b"])
            .exits(1)
            .contains("past its first megabyte")
    );
    same(["echo a >old", "echo b >new"]).fails(2, "neither command prints anything");
    same(["./changing", "./changing"]).fails(2, "does not print the same every time");
}

#[cfg(target_os = "linux")]
#[test]
fn children_that_a_run_leaves_are_ended() {
    let own_session = "setsid sh -c 'echo $$ >>left; touch ready; exec sleep 600' &";
    let untidy = format!(
        "exec >/dev/null 2>&1; rm -f ready; sleep 600 & echo $! >>left; {own_session} until [ -e \
         ready ]; do sleep 0.01; done"
    );
    let folder = scripts(&[("untidy", &untidy)]);
    gate_commands(folder.path(), ["./untidy", "./untidy"], BRIEF).exits(0);
    gate_commands(folder.path(), ["true", "./untidy"], BRIEF).fails(2, "children still running");
    let holding = ["true", "sleep 600 & echo $! >>left"];
    let printed = gate_commands(folder.path(), holding, &format!("{BRIEF} --timeout 2s")).exits(1);
    assert!(printed.contains("still holds its output open"), "{printed}");
    let left = fs::read_to_string(folder.path().join("left")).unwrap();
    assert!(left.lines().count() >= 8);
    for child in left.lines() {
        let command_line = fs::read(format!("/proc/{child}/cmdline")).unwrap_or_default();
        assert!(command_line.is_empty(), "process {child} is still running");
    }
}

/// Takes each argument of the command for the instructions of one process.
const FAKE_VALGRIND: &str = r#"
[ "$1" != --version ] || exit 0
for word; do
    shift
    case $word in --cachegrind-out-file=*) file=${word#*=} ;; --) break ;; esac
done
shift
for count; do
    [ "$count" != fails ] && [ "$count" != fails-in-valgrind ] || exit 1
    [ "$count" != hidden-crash ] || { echo "signal 11 (SIGSEGV)" >"${file%/*}/1000000.log"; continue; }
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
    let folder = scripts(&[("valgrind", FAKE_VALGRIND), ("work", "[ \"$1\" != fails ]")]);
    let empty = tempdir().unwrap();
    let gate = |path: &Path, new: &str| {
        let mut gate = command(
            path,
            "gate --metric instructions --threshold 0.5 --format json --commands",
        );
        gate.args(["./work 1000000", &format!("./work {new}")])
            .env("PATH", path);
        finish(gate, "")
    };
    let row = &gate(folder.path(), "1000000 4000").json()["rows"][0];
    assert_eq!(
        row["old_instructions"],
        json!([1_000_000, 1_000_000, 1_000_000])
    );
    assert!(row["new_instructions"][0] == 1_004_000 && row["verdict"] == "pass");
    gate(folder.path(), "1000000 6000").exits(1);
    gate(folder.path(), "avx512").fails(2, "an instruction that Valgrind lacks");
    gate(folder.path(), "1000000 cut-off").fails(2, "unfinished");
    gate(folder.path(), "1000000 killed").fails(2, "killed before Valgrind could count it");
    gate(folder.path(), "1000000 hidden-crash").fails(2, "a stack over Valgrind's 16 MB");
    gate(folder.path(), "fails-in-valgrind").fails(2, "Valgrind cannot count");
    gate(folder.path(), "fails").exits(1);
    let mut relative = command(
        folder.path(),
        "gate --metric instructions --commands true true",
    );
    relative.env("TMPDIR", ".");
    finish(relative, "").fails(2, "TMPDIR is a relative path");
    gate(empty.path(), "1").fails(2, "apt-get install valgrind");
}
