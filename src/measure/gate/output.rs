//! What a run printed, and whether two runs agree.

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::io;

/// Output past this counts only towards the checksum.
const MAX_KEPT: usize = 1 << 20;
/// Enough of the end for a last line, where a program that fails says why.
const END_KEPT: usize = 4096;

#[derive(Clone, Default)]
pub struct Output {
    start: Vec<u8>,
    end: Vec<u8>,
    length: u64,
    checksum: crc32fast::Hasher,
}

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = MAX_KEPT - self.start.len();
        self.start.extend(&bytes[..bytes.len().min(room)]);
        self.end.extend(bytes);
        self.end.drain(..self.end.len().saturating_sub(END_KEPT));
        self.length += bytes.len() as u64;
        self.checksum.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Output {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.start).into_owned()
    }

    pub fn last_line(&self) -> Option<String> {
        String::from_utf8_lossy(&self.end)
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map(str::to_owned)
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn is_same(&self, other: &Output) -> bool {
        let [ours, theirs] =
            [self, other].map(|output| (output.length, output.checksum.clone().finalize()));
        ours == theirs && self.start == other.start
    }

    /// The counts that `count` printed, without the timings that its JSON and CSV carry.
    fn counts(&self) -> String {
        let printed = self.text();
        let has_timings = printed.starts_with("n,count,");
        let count =
            |line: &str| match serde_json::from_str::<Value>(line).unwrap_or_default()["count"]
                .as_str()
            {
                Some(count) => count.to_owned(),
                None if has_timings => line.split(',').nth(1).unwrap_or_default().to_owned(),
                None => line.trim().to_owned(),
            };
        printed
            .lines()
            .skip(has_timings.into())
            .map(count)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// What all runs must agree on. Its errors are words that follow a contender's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputCheck {
    Nothing,
    Counts,
    Bytes,
}

impl OutputCheck {
    pub(super) fn admit(self, output: &Output) -> Result<()> {
        if self == OutputCheck::Counts {
            let counts = output.counts();
            let is_numbers = counts
                .bytes()
                .all(|byte| byte.is_ascii_digit() || b", ".contains(&byte));
            ensure!(
                is_numbers && counts.contains(|digit: char| digit.is_ascii_digit()),
                "printed no count"
            );
        }
        Ok(())
    }

    pub(super) fn compare(self, expected: &Output, found: &Output) -> Result<()> {
        match self {
            OutputCheck::Nothing => {}
            OutputCheck::Counts => {
                let expected = expected.counts();
                let found = found.counts();
                ensure!(
                    found == expected,
                    "printed another count: {found:.60}, not {expected:.60}"
                );
            }
            OutputCheck::Bytes if found.is_same(expected) => {}
            OutputCheck::Bytes => {
                bail!("printed other output{}", first_difference(expected, found))
            }
        }
        Ok(())
    }
}

fn first_difference(expected: &Output, found: &Output) -> String {
    let expected = expected.text();
    let found = found.text();
    let mut wanted = expected.split_inclusive('\n');
    let mut lines = found.split_inclusive('\n');
    let quoted = |line: Option<&str>| {
        line.map_or("nothing".to_owned(), |line| {
            format!("{:?}", format!("{line:.60}"))
        })
    };
    let mut pairs = (1..).map(|number| (number, wanted.next(), lines.next()));
    match pairs.find(|(_, wanted, line)| wanted != line || line.is_none()) {
        Some((number, wanted, line)) if wanted != line => {
            format!(
                " in line {number}: {}, not {}",
                quoted(line),
                quoted(wanted)
            )
        }
        _ => ", past its first megabyte or in bytes that are not text".to_owned(),
    }
}
