//! Signals from programs, and keys typed at a real pseudo-terminal.

use crate::{BINARY, command, run_in, shell};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::tempdir;

/// Runs for minutes in tiny units, and saves only when it is stopped.
const LONG_COUNT: &str =
    "count 20 --engine backtrack -j 1 --checkpoint run --checkpoint-every 1h --time-limit 2m";

/// Gives the signals their default effects, whatever the tests themselves were started with.
const DEFAULT_SIGNALS: &str = "env --default-signal=INT,TERM,HUP,USR1,USR2,XCPU";

pub fn wait_until(is_ready: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_ready() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "gave up waiting"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Waits until the count has used a tenth of a second of CPU time since its first save.
fn wait_for_unsaved_work(folder: &Path, child: &Child) {
    let ticks = || {
        let stat = fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        stat.rsplit_once(") ")
            .unwrap()
            .1
            .split(' ')
            .nth(11)
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    wait_until(|| folder.join("run/shard-1-of-1.checkpoint").exists());
    let before = ticks();
    wait_until(|| ticks() >= before + 10);
}

fn share_saved(folder: &Path) -> f64 {
    run_in(folder, "status run --format json").json()["done"]
        .as_f64()
        .unwrap()
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn a_signal_saves_and_a_second_process_is_turned_away() {
    for signal in [
        Signal::INT,
        Signal::TERM,
        Signal::HUP,
        Signal::USR1,
        Signal::USR2,
        Signal::XCPU,
    ] {
        let code = 128 + signal.as_raw();
        let folder = tempdir().unwrap();
        let child = shell(
            folder.path(),
            &format!("exec {DEFAULT_SIGNALS} \"$0\" {LONG_COUNT}"),
        )
        .spawn()
        .unwrap();
        wait_for_unsaved_work(folder.path(), &child);
        let second = run_in(folder.path(), LONG_COUNT);
        let before = share_saved(folder.path());
        send(&child, signal);
        let output = child.wait_with_output().unwrap();
        second.fails(3, "another process is counting each that is left (1/1)");
        assert_eq!((output.status.code(), output.stdout), (Some(code), vec![]));
        let said = "the units in flight are dropped, and the rest is saved in run; the same \
            command resumes";
        assert!(String::from_utf8_lossy(&output.stderr).contains(said));
        assert!(before == 0.0 && share_saved(folder.path()) > 0.0);
    }
}

#[test]
fn a_signal_ends_a_command_that_has_nothing_to_save() {
    let mut child = command(&std::env::temp_dir(), "list 20").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    send(&child, Signal::TERM);
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = tempdir().unwrap();
    let mut child = shell(
        folder.path(),
        &format!("trap '' INT HUP; exec \"$0\" {LONG_COUNT}"),
    )
    .spawn()
    .unwrap();
    wait_for_unsaved_work(folder.path(), &child);
    send(&child, Signal::INT);
    send(&child, Signal::HUP);
    wait_for_unsaved_work(folder.path(), &child);
    send(&child, Signal::TERM);
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

/// Runs `script` in bash on a new terminal, whose keyboard and screen are the returned file.
fn on_terminal(folder: &Path, script: &str) -> (Child, File) {
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&terminal).unwrap();
    let device = ptsname(&terminal, Vec::new())
        .unwrap()
        .into_string()
        .unwrap();
    // The first terminal that a session's leader opens becomes its own.
    let script = format!("exec <>{device} >&0 2>&0; {script}");
    let mut bash = Command::new("setsid");
    bash.args(DEFAULT_SIGNALS.split(' '))
        .args(["bash", "-c", &script, BINARY]);
    (
        bash.current_dir(folder)
            .stdin(Stdio::null())
            .spawn()
            .unwrap(),
        File::from(terminal),
    )
}

/// What the screen shows from now until `words` appear.
fn read_until(terminal: &mut File, words: &str) -> String {
    let mut screen = Vec::new();
    while !String::from_utf8_lossy(&screen).contains(words) {
        let mut shown = [0; 256];
        let length = terminal.read(&mut shown).unwrap();
        screen.extend(&shown[..length]);
    }
    String::from_utf8_lossy(&screen).into_owned()
}

#[test]
fn left_steps_back_and_space_pauses() {
    const LEFT: &str = "\x1b[D";
    const RIGHT: &str = "\x1b[C";
    // A key, and then the step and the prompt that it leads to.
    let stepping = [
        ("", "1:1", "any"),
        (" ", "2:1", "any"),
        (RIGHT, "2:2", "any"),
        (LEFT, "2:1", "any"),
        (LEFT, "1:1", "any"),
        (LEFT, "1:1", "any"),
        ("x", "2:1", "any"),
    ];
    let animated = [
        ("", "1:1", "Space: pause"),
        (" ", "1:1", "paused"),
        (RIGHT, "2:1", "paused"),
        (" ", "2:1", "Space: pause"),
        ("-", "2:1", "Space: pause"),
        ("x", "2:2", "Space: pause"),
        (LEFT, "2:1", "paused"),
    ];
    for (option, keys) in [("--step", &stepping[..]), ("--delay 1h", &animated[..])] {
        let folder = tempdir().unwrap();
        let script =
            format!("stty rows 40 cols 100; timeout --foreground 60 \"$0\" trace 4 {option}");
        let (mut bash, mut terminal) = on_terminal(folder.path(), &script);
        for (key, square, prompt) in keys {
            terminal.write_all(key.as_bytes()).unwrap();
            let screen = read_until(&mut terminal, "q: quit");
            assert!(
                screen.contains(&format!("try {square}"))
                    && screen.contains(&format!("\n{prompt}")),
                "{screen:?}"
            );
        }
        terminal.write_all(b"q").unwrap();
        assert!(read_until(&mut terminal, "so far").contains("2 tried, 1 placement"));
        assert!(bash.wait().unwrap().success());
    }
}

#[test]
fn plus_hurries_an_animation_that_would_take_days() {
    let folder = tempdir().unwrap();
    let script = "stty rows 40 cols 100; timeout --foreground 60 \"$0\" trace 4 --delay 1h";
    let (mut bash, mut terminal) = on_terminal(folder.path(), script);
    read_until(&mut terminal, "q: quit");
    terminal.write_all(&[b'+'; 30]).unwrap();
    let mut screen = Vec::new();
    // It ends in an error, once the last process has left the terminal.
    let _ = terminal.read_to_end(&mut screen);
    assert!(bash.wait().unwrap().success());
    assert!(
        String::from_utf8_lossy(&screen)
            .trim_end()
            .ends_with("2 solutions")
    );
}

#[test]
fn a_typed_ctrl_c_stops_the_script_around_the_command() {
    // One defers the signal, one does not, and one reads Ctrl-C as a key.
    for (line, ready) in [
        (LONG_COUNT, "n=20 ["),
        ("list 20", "1 3 5"),
        ("list 8 --step", "any key"),
    ] {
        let folder = tempdir().unwrap();
        let (mut bash, mut terminal) = on_terminal(
            folder.path(),
            &format!("TERM=xterm \"$0\" {line}; touch went-on; :"),
        );
        let mut screen = read_until(&mut terminal, ready).into_bytes();
        terminal.write_all(b"\x03").unwrap();
        // It ends in an error, once the last process has left the terminal.
        let _ = terminal.read_to_end(&mut screen);
        assert_eq!(
            bash.wait().unwrap().signal(),
            Some(Signal::INT.as_raw()),
            "{line}"
        );
        assert!(!folder.path().join("went-on").exists(), "{line}");
    }
}

#[test]
fn a_signal_keeps_what_an_audit_has_recounted() {
    let folder = tempdir().unwrap();
    run_in(
        folder.path(),
        "18 --engine backtrack --shard 1/4 --checkpoint run",
    )
    .exits(0);
    let script =
        format!("exec {DEFAULT_SIGNALS} \"$0\" audit run --isa portable -j 1 --seconds 2m");
    let mut child = shell(folder.path(), &script).spawn().unwrap();
    // Its first line of progress.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    send(&child, Signal::TERM);
    assert_eq!(child.wait().unwrap().code(), Some(143));
    let merged = run_in(folder.path(), "merge run --format json").exits(3);
    assert!(!merged.contains(r#""audited_pieces":0,"#), "{merged}");
}

#[test]
fn a_signal_keeps_what_a_soak_has_measured() {
    for (signal, code, mode) in [(Signal::INT, 130, ""), (Signal::TERM, 143, "--per-core")] {
        let folder = tempdir().unwrap();
        let line = format!("bench --n 11 --duration 10m {mode} --output r.json --plot p.svg");
        let mut child = shell(
            folder.path(),
            &format!("exec {DEFAULT_SIGNALS} \"$0\" {line}"),
        )
        .spawn()
        .unwrap();
        let mut progress = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        assert!(progress.any(|line| line.unwrap().contains("solutions/s")));
        send(&child, signal);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8_lossy(&output.stdout).contains("of fastest"));
        assert!(
            fs::read_to_string(folder.path().join("p.svg"))
                .unwrap()
                .contains("interrupted after")
        );
        assert_eq!(
            run_in(folder.path(), "bench --show r.json --format json").json()["interrupted"],
            true
        );
    }
}

#[test]
fn a_soak_that_measured_nothing_leaves_the_old_result() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("r.json"), "old").unwrap();
    let script = format!(
        "exec {DEFAULT_SIGNALS} \"$0\" bench --workload scalar --n 24 -j 1 --duration 1s --output \
         r.json"
    );
    let mut child = shell(folder.path(), &script).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(
        progress
            .next()
            .unwrap()
            .unwrap()
            .contains("no run is finished yet")
    );
    send(&child, Signal::TERM);
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert_eq!(
        fs::read_to_string(folder.path().join("r.json")).unwrap(),
        "old"
    );
}

#[test]
fn a_paused_soak_says_so_and_still_runs_for_its_whole_time() {
    let mut child = command(
        &std::env::temp_dir(),
        "bench --n 11 -j 1 --duration 3s --format json",
    )
    .spawn()
    .unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("solutions/s")));
    send(&child, Signal::STOP);
    std::thread::sleep(Duration::from_secs(3));
    send(&child, Signal::CONT);
    let result: serde_json::Value =
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    let warnings = result["warnings"].to_string();
    assert!(warnings.contains("the soak was paused for"), "{warnings}");
    let rows = result["results"].as_array().unwrap();
    let times = rows
        .iter()
        .flat_map(|row| row["seconds"].as_array().unwrap());
    assert!(
        times
            .map(|time| time.as_f64().unwrap())
            .all(|seconds| seconds < 3.0)
    );
    assert!(rows.last().unwrap()["at_seconds"].as_f64().unwrap() > 2.0);
}
