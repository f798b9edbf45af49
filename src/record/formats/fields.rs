//! A stored file as text: its format and version, one `name value` line per field, and a checksum.

use std::fmt::Display;
use std::str::FromStr;

pub(crate) struct Format {
    /// Also the extension of its files.
    pub name: &'static str,
    /// Raise it with any change to the fields, and keep reading the older versions.
    pub version: u32,
    /// What makes up for a file that is lost.
    pub remedy: &'static str,
}

/// The name of the field at fault.
pub(crate) type Wrong = &'static str;

impl Format {
    pub(crate) fn write(&self, mut lines: Vec<String>) -> String {
        lines.insert(0, format!("queencount-{} {}", self.name, self.version));
        lines.push(checksum(lines.iter().map(String::as_str)));
        lines.join("\n") + "\n"
    }

    /// The version that a file's first line states, if it is of this format.
    pub(crate) fn version_in(&self, first_line: &str) -> Option<u32> {
        first_line
            .strip_prefix(&format!("queencount-{}", self.name))?
            .trim()
            .parse()
            .ok()
    }

    /// The error says what is wrong with the file.
    pub(crate) fn read<T>(
        &self,
        text: &str,
        read: impl FnOnce(&mut Fields) -> Result<T, Wrong>,
    ) -> Result<T, String> {
        let mut lines: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let damaged = |how: &str| {
            format!(
                "{how}; restore it from a copy, or move it away and {}",
                self.remedy
            )
        };
        let first = lines.first().ok_or_else(|| damaged("the file is empty"))?;
        let Format {
            name,
            version: newest,
            ..
        } = self;
        let version = self.version_in(first).ok_or_else(|| {
            damaged(&format!(
                "this is not a queencount {name}, or its first line is damaged"
            ))
        })?;
        if version > *newest {
            return Err(format!(
                "its format version {version} is newer than this program's {newest}; upgrade \
                 queencount"
            ));
        }
        let stated =
            lines.pop_if(|line| line.starts_with("crc32 ") && line.len() >= "crc32 01234567".len());
        let stated = stated
            .ok_or_else(|| damaged("the file is truncated: it does not end with a checksum"))?;
        if stated != checksum(lines.iter().copied()) {
            return Err(damaged("the file is damaged: its checksum does not match"));
        }
        read(&mut Fields {
            version,
            lines: &lines[1..],
        })
        .map_err(|field| damaged(&format!("the file is damaged: its `{field}` line is wrong")))
    }
}

/// Over the lines without their line ends, so that a copy through another system still reads.
fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for line in lines {
        hasher.update(line.as_bytes());
        hasher.update(b"\n");
    }
    format!("crc32 {:08x}", hasher.finalize())
}

/// A value that [`Fields::list`] reads.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() {
        "none".into()
    } else {
        items.join(" ")
    }
}

/// Ascending numbers, with each run of neighbours as one range: `3`, `7-9`.
pub fn runs(numbers: &[u32]) -> Vec<String> {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers
        .chunk_by(|a, b| a.checked_add(1) == Some(*b))
        .map(range)
        .collect()
}

/// Reads fields in order.
pub(crate) struct Fields<'a> {
    /// Of the file's format.
    pub version: u32,
    lines: &'a [&'a str],
}

impl<'a> Fields<'a> {
    pub fn are_all_read(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn is_next(&self, name: &str) -> bool {
        self.peek(name).is_some()
    }

    fn peek(&self, name: &str) -> Option<&'a str> {
        self.lines.first()?.strip_prefix(name)?.strip_prefix(' ')
    }

    pub fn text(&mut self, name: &'static str) -> Result<&'a str, Wrong> {
        let text = self.peek(name).ok_or(name)?;
        self.lines = &self.lines[1..];
        Ok(text)
    }

    pub fn value<T: FromStr>(&mut self, name: &'static str) -> Result<T, Wrong> {
        self.text(name)?.parse().map_err(|_| name)
    }

    pub fn list<T>(
        &mut self,
        name: Wrong,
        item: impl FnMut(&str) -> Option<T>,
    ) -> Result<Vec<T>, Wrong> {
        let words = self.text(name)?.split(' ').filter(|&word| word != "none");
        words.map(item).collect::<Option<_>>().ok_or(name)
    }
}
