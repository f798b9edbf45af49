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
    match line.rsplit_once(' ') {
        Some((name, sum)) if name == "count" || name == format!("piece {piece}") => {
            format!("{name} {}", sum.parse::<u128>().unwrap() + amount)
        }
        _ => line.to_owned(),
    }
}
