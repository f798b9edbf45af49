//! Numbers for people to read.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

/// Three significant digits, in a unit that suits.
pub fn duration(seconds: f64) -> String {
    let long = [
        ("years", 31_557_600.0),
        ("days", 86_400.0),
        ("h", 3_600.0),
        ("min", 60.0),
    ];
    let short = if seconds >= 1.0 {
        ("s", 1.0)
    } else {
        ("ms", 0.001)
    };
    let (unit, size) = long
        .into_iter()
        .find(|(_, size)| seconds >= 2.0 * size)
        .unwrap_or(short);
    format!("{} {unit}", significant(seconds / size))
}

/// As [`duration`].
pub fn time(length: Duration) -> String {
    duration(length.as_secs_f64())
}

/// Three significant digits, or all the whole ones up to a million.
pub fn significant(value: f64) -> String {
    match value.abs() {
        1e6.. => format!("{value:.2e}"),
        99.95.. => format!("{value:.0}"),
        9.995.. => format!("{value:.1}"),
        0.9995.. | 0.0 => format!("{value:.2}"),
        0.01.. => format!("{value:.3}"),
        _ => format!("{value:.2e}"),
    }
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let groups = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// In UTC, as in `2026-01-31T12:00:00Z`.
pub fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

/// `1 solution`, `92 solutions`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Ascending numbers, as in `3,7-9`.
pub fn ranges(numbers: &[u32]) -> String {
    queencount::record::runs(numbers).join(",")
}

/// In binary units, as in `32.0 KiB`.
pub fn bytes(count: u64) -> String {
    bytesize::ByteSize(count).display().iec().to_string()
}
