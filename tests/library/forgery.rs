//! Spoils checkpoints as a faulty machine would, to set off the checks.

use std::fs;
use std::path::Path;

/// Edits each line of a checkpoint, and mends its checksum.
pub fn forge(path: &Path, edit: impl Fn(&str) -> String) {
    let text = fs::read_to_string(path).unwrap();
    let body: String = text
        .lines()
        .filter(|line| !line.starts_with("crc32"))
        .map(|line| edit(line) + "\n")
        .collect();
    fs::write(
        path,
        format!("{body}crc32 {:08x}\n", crc32fast::hash(body.as_bytes())),
    )
    .unwrap();
}

pub fn set_field(path: &Path, name: &str, value: &str) {
    forge(path, |line| {
        if line.split(' ').next() == Some(name) {
            format!("{name} {value}")
        } else {
            line.to_owned()
        }
    });
}

pub fn add_one_to_first_piece(line: &str) -> String {
    add_to_piece(line, 1, 1)
}

pub fn add_to_piece(line: &str, piece: usize, amount: u128) -> String {
    let mut words: Vec<_> = line.split(' ').map(str::to_owned).collect();
    let sum = match words[0].as_str() {
        "count" => &mut words[1],
        "piece" if words[1] == piece.to_string() => &mut words[2],
        _ => return line.to_owned(),
    };
    *sum = (sum.parse::<u128>().unwrap() + amount).to_string();
    words.join(" ")
}

#[allow(dead_code, reason = "only the command's tests use it")]
pub fn add_to_balance(line: &str, piece: usize) -> String {
    match line.split(' ').collect::<Vec<_>>()[..] {
        ["piece", number, sum, balance] if number == piece.to_string() => {
            format!(
                "piece {piece} {sum} {}",
                balance.parse::<u64>().unwrap().wrapping_add(1)
            )
        }
        _ => line.to_owned(),
    }
}
