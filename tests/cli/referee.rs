//! `scripts/referee.rs`, built as its header says.

use crate::forgery::{add_one_to_first_piece, add_to_balance, forge, set_field};
use crate::{Outcome, finish, run_in};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use tempfile::tempdir;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub fn referee(file: &Path, piece: &str) -> Outcome {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = env!("CARGO_TARGET_TMPDIR");
        let mut rustc = Command::new("rustc");
        rustc
            .args(["-O", "scripts/referee.rs", "--out-dir", folder])
            .current_dir(PROJECT);
        assert!(rustc.status().unwrap().success());
        Path::new(folder).join("referee")
    });
    let mut command = Command::new(&*BINARY);
    command
        .arg(file)
        .arg(piece)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    finish(command, "")
}

#[test]
fn its_pieces_add_up_to_the_published_counts() {
    for (n, plan) in (2..=15).map(|n| (n, 1)).chain((2..=13).map(|n| (n, 2))) {
        let folder = tempdir().unwrap();
        let mut total = 0;
        for index in 1..=2 {
            run_in(
                folder.path(),
                &format!("{n} --engine parity --plan {plan} --shard {index}/2 --checkpoint ."),
            )
            .exits(0);
            let file = folder.path().join(format!("shard-{index}-of-2.checkpoint"));
            for piece in 1..=fs::read_to_string(&file)
                .unwrap()
                .matches("\npiece ")
                .count()
            {
                total += referee(&file, &piece.to_string())
                    .exits(0)
                    .trim()
                    .parse::<u128>()
                    .unwrap();
            }
        }
        assert_eq!(Some(total), queencount::published_count(n));
    }
}

/// It checks the number of units before it counts, and the shard here is empty.
#[test]
fn it_cuts_every_larger_board_into_as_many_units_as_the_engine() {
    for (n, plan) in (16..=32).flat_map(|n| [(n, 1), (n, 2)]) {
        let folder = tempdir().unwrap();
        run_in(
            folder.path(),
            &format!(
                "{n} --engine parity --plan {plan} --shard 1/2 --checkpoint . --time-limit 1ns"
            ),
        )
        .exits(3);
        let file = folder.path().join("shard-1-of-2.checkpoint");
        let text = fs::read_to_string(&file).unwrap();
        fs::write(&file, text.replace("shard 1/2", "shard 1/1000000000000000")).unwrap();
        assert_eq!(referee(&file, "1").exits(0), "0\n");
    }
}

#[test]
fn it_confirms_a_piece_of_the_kept_counts() {
    for (file, piece) in [
        (
            "tests/data/checkpoints-v2/q24/shard-1-of-8.checkpoint",
            "174",
        ),
        (
            "tests/data/checkpoints-v2/parity-23/shard-1-of-8.checkpoint",
            "1",
        ),
        (
            "tests/data/checkpoints-v2/parity-28/shard-500000-of-1000000.checkpoint",
            "4",
        ),
    ] {
        assert_ne!(
            referee(&Path::new(PROJECT).join(file), piece).exits(0),
            "0\n"
        );
    }
}

#[test]
fn it_fails_on_a_wrong_piece_and_refuses_what_it_cannot_judge() {
    let folder = tempdir().unwrap();
    let counted = |options: &str, name: &str| {
        run_in(folder.path(), &format!("12 {options} --checkpoint {name}")).exits(0);
        folder.path().join(name).join("shard-1-of-1.checkpoint")
    };
    let file = counted("--engine parity", "empty");
    let sum = referee(&file, "1").exits(0);
    forge(&file, add_one_to_first_piece);
    assert_eq!(referee(&file, "1").exits(1), sum);
    for piece in ["0", "7", "x"] {
        referee(&file, piece).fails(2, "has no line \"piece");
    }
    // All its pieces are 0, as they are saved before they are counted.
    run_in(
        folder.path(),
        "3 --engine parity --checkpoint begun --time-limit 1ns",
    );
    let begun = folder.path().join("begun/shard-1-of-1.checkpoint");
    for (next, pending) in [("0", "none"), ("1", "0..1")] {
        set_field(&begun, "next", next);
        set_field(&begun, "pending", pending);
        referee(&begun, "1").fails(2, "piece 1 has not been counted");
    }
    fs::write(
        &file,
        fs::read_to_string(&file)
            .unwrap()
            .replace("units 6", "units 7"),
    )
    .unwrap();
    referee(&file, "1").fails(2, "a shard of 6 units");
    referee(&counted("--engine halves", "halves"), "1").fails(2, "only plans 1 and 2 of parity");
    referee(&counted("--engine parity --block 1:1", "blocked"), "1").fails(2, "an empty board");
    referee(Path::new("missing"), "1").fails(2, "missing");
}

#[test]
fn it_fails_on_a_wrong_balance() {
    let folder = tempdir().unwrap();
    run_in(folder.path(), "13 --engine parity --plan 2 --checkpoint .").exits(0);
    let file = folder.path().join("shard-1-of-1.checkpoint");
    assert!(referee(&file, "2").stderr.contains("as saved"));
    forge(&file, |line| add_to_balance(line, 2));
    let outcome = referee(&file, "2");
    assert!(outcome.stderr.contains("but the file has"));
    outcome.exits(1);
}
