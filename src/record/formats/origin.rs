//! Where and when some work was done.

use super::{Fields, Wrong};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use sysinfo::System;

/// Rented machines often all have one name, and a fault could then be traced to none of them.
const HOST_VARIABLE: &str = "QUEENCOUNT_HOST";
/// Names are cut to this many characters, to keep files small.
const MAX_NAME: usize = 200;
/// The last second of the year 9999, after which a date cannot be written.
const LAST_SECOND: u64 = 253_402_300_799;

/// The machine and the program that did some work, and when. It is what they said of themselves,
/// and the names may be any text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The host name, or the value of `QUEENCOUNT_HOST` if that was set.
    pub host: String,
    /// The model of the CPU.
    pub cpu: String,
    /// The version of queencount, with its commit if that was known. See [`BUILD`](crate::BUILD).
    pub version: String,
    /// When it began.
    pub began: SystemTime,
    /// When it last saved.
    pub saved: SystemTime,
}

impl Origin {
    /// This machine and program, beginning now.
    pub(crate) fn here() -> Origin {
        static CPU: LazyLock<String> =
            LazyLock::new(|| one_line(&crate::run::cpu_model().unwrap_or_default()));
        let given = std::env::var(HOST_VARIABLE)
            .ok()
            .filter(|name| !name.is_empty());
        let host = one_line(&given.or_else(System::host_name).unwrap_or_default());
        let cpu = CPU.clone();
        let now = storable(SystemTime::now());
        Origin {
            host,
            cpu,
            version: crate::BUILD.to_owned(),
            began: now,
            saved: now,
        }
    }

    pub(crate) fn saving_now(&self) -> Origin {
        Origin {
            saved: storable(SystemTime::now()),
            ..self.clone()
        }
    }

    /// What tells one machine from another.
    pub(crate) fn machine(&self) -> [&str; 2] {
        [&self.host, &self.cpu]
    }

    /// All but the dates.
    pub(crate) fn names(&self) -> [&str; 3] {
        [&self.host, &self.cpu, &self.version]
    }

    /// Widens the dates to take in those of `other`.
    pub(crate) fn include(&mut self, other: &Origin) {
        self.began = self.began.min(other.began);
        self.saved = self.saved.max(other.saved);
    }

    pub(crate) fn fields(&self) -> [String; 4] {
        let Origin {
            host, cpu, version, ..
        } = self;
        let date = humantime::format_rfc3339_millis;
        let dates = format!("dates {} {}", date(self.began), date(self.saved));
        [
            format!("host {host}"),
            format!("cpu {cpu}"),
            format!("version {version}"),
            dates,
        ]
    }

    pub(crate) fn read(fields: &mut Fields) -> Result<Origin, Wrong> {
        let mut name = |field| fields.text(field).map(one_line);
        let host = name("host")?;
        let cpu = name("cpu")?;
        let version = name("version")?;
        let dates = fields.list("dates", |date| humantime::parse_rfc3339(date).ok())?;
        let [began, saved] = dates[..] else {
            return Err("dates");
        };
        Ok(Origin {
            host,
            cpu,
            version,
            began,
            saved,
        })
    }
}

/// A name as the value of a field, which is one line, not empty, and has no space at its ends.
fn one_line(name: &str) -> String {
    let name: String = name
        .replace(char::is_control, " ")
        .trim()
        .chars()
        .take(MAX_NAME)
        .collect();
    if name.is_empty() {
        "unknown".to_owned()
    } else {
        name.trim_end().to_owned()
    }
}

/// In whole milliseconds. A wrong clock must not keep a count from saving.
fn storable(time: SystemTime) -> SystemTime {
    let milliseconds = time
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_millis();
    UNIX_EPOCH + Duration::from_millis(milliseconds.min(u128::from(LAST_SECOND) * 1000) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_and_any_clock_can_be_saved() {
        assert_eq!(one_line(" a\ncount 5\u{85}"), "a count 5");
        assert_eq!(one_line("\n"), "unknown");
        assert_eq!(one_line(&"é ".repeat(1000)).chars().count(), MAX_NAME - 1);
        let began = storable(UNIX_EPOCH - Duration::from_secs(1));
        let saved = storable(UNIX_EPOCH + Duration::from_secs(2 * LAST_SECOND));
        let dates = &Origin {
            began,
            saved,
            ..Origin::here()
        }
        .fields()[3];
        assert_eq!(
            dates,
            "dates 1970-01-01T00:00:00.000Z 9999-12-31T23:59:59.000Z"
        );
    }
}
