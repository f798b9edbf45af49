//! Reads what Linux says of the hardware under /sys, for which no crate is both light and kept.
//! Elsewhere every reading is absent.

use std::fs;
use std::path::{Path, PathBuf};

pub const CPU_FOLDER: &str = "sys/devices/system/cpu";

/// The root of the file system, for which tests put a folder.
#[derive(Clone)]
pub struct SystemFiles(pub PathBuf);

impl SystemFiles {
    pub fn real() -> SystemFiles {
        SystemFiles("/".into())
    }

    pub fn text(&self, path: impl AsRef<Path>) -> Option<String> {
        let text = fs::read_to_string(self.0.join(path)).ok()?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn number(&self, path: impl AsRef<Path>) -> Option<u64> {
        self.text(path)?.parse().ok()
    }

    /// A list such as `0-3,8`.
    pub fn cpus(&self, path: impl AsRef<Path>) -> Option<Vec<usize>> {
        let mut cpus = Vec::new();
        for range in self.text(path)?.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            cpus.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
        }
        Some(cpus)
    }

    /// The paths in `folder` whose names begin with `prefix`.
    pub fn entries(&self, folder: &str, prefix: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.0.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let matching =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        matching
            .map(|entry| Path::new(folder).join(entry.file_name()))
            .collect()
    }
}

#[cfg(test)]
pub fn fake(files: &[(String, String)]) -> (tempfile::TempDir, SystemFiles) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
    }
    let root = SystemFiles(folder.path().to_owned());
    (folder, root)
}
