//! Copies the files of a count for strangers to read: with every host numbered instead of named.

use super::Campaign;
use super::formats::audit_log::AuditLog;
use super::formats::{Origin, checkpoint};
use crate::Error;
use std::fs;
use std::path::Path;

/// The number that a record gives to each host of a count. See [`Campaign::host_numbers`].
#[derive(Clone, Debug, Default)]
pub struct HostNumbers(Vec<String>);

impl HostNumbers {
    /// What the record calls a host: `host-1`, `host-2` and so on.
    pub fn alias(&self, host: &str) -> String {
        let before = self.0.iter().take_while(|&other| other != host).count();
        format!("host-{}", before + 1)
    }

    /// The real names, in the order of their numbers.
    pub fn hosts(&self) -> &[String] {
        &self.0
    }

    fn add(&mut self, origin: &Origin) {
        if !self.0.contains(&origin.host) {
            self.0.push(origin.host.clone());
        }
    }

    fn hide(&self, origin: &mut Origin) {
        origin.host = self.alias(&origin.host);
    }
}

impl Campaign {
    /// Numbers every host that the files name, as [`Campaign::publish`] does.
    pub fn host_numbers(&self) -> Result<HostNumbers, Error> {
        let mut numbers = HostNumbers::default();
        for count in std::iter::once(self).chain(self.second_counts()) {
            for path in count
                .shards()
                .iter()
                .flat_map(|saved| saved.files_with_work())
            {
                let mut history = checkpoint::load(path)?.history;
                history.origins_mut().for_each(|origin| numbers.add(origin));
            }
            let findings = count.findings()?;
            for log in &findings.audits {
                numbers.add(&log.content.origin);
            }
            for note in &findings.refutations {
                numbers.add(&note.content.origin);
                note.content
                    .counted_by
                    .iter()
                    .for_each(|origin| numbers.add(origin));
            }
        }
        Ok(numbers)
    }

    /// Writes the checkpoints, audit records and refutations into `folder`, and reads them back
    /// from there. The hosts become `host-1`, `host-2` and so on. It needs a total, and a folder
    /// that is new or empty.
    ///
    /// ```
    /// # let temporary = tempfile::tempdir().unwrap();
    /// # let (folder, public) = (temporary.path().join("q8"), temporary.path().join("q8-record"));
    /// queencount::Counter::new(8).checkpoint(&folder).run()?;
    /// let published = queencount::Campaign::open([folder])?.publish(&public)?;
    /// assert_eq!(published.total(), Some(92));
    /// assert_eq!(published.contributions()[0].origin.as_ref().unwrap().host, "host-1");
    /// # Ok::<(), queencount::Error>(())
    /// ```
    pub fn publish(&self, folder: &Path) -> Result<Campaign, Error> {
        if self.total().is_none() {
            return Err(Error::Unfinished(
                "only a count that has a total can be published".into(),
            ));
        }
        if folder
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_some())
        {
            return Err(Error::checkpoint(
                folder,
                "it is not empty; name a new folder",
            ));
        }
        let numbers = self.host_numbers()?;
        self.copy_to(folder, &numbers)?;
        for second in self.second_counts() {
            let name = format!("{}-plan-{}", second.engine(), second.plan());
            second.copy_to(&folder.join(name), &numbers)?;
        }
        Campaign::open([folder])
    }

    fn copy_to(&self, folder: &Path, numbers: &HostNumbers) -> Result<(), Error> {
        let identity = self.whole_identity()?;
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        for saved in self.shards() {
            // A further copy may be the witness that overrules a wrong audit.
            for (earlier, path) in saved.files_with_work().enumerate() {
                let mut copy = checkpoint::load(path)?;
                copy.identity = identity.clone();
                copy.history
                    .origins_mut()
                    .for_each(|origin| numbers.hide(origin));
                copy.save(&match earlier {
                    0 => checkpoint::path(folder, saved.shard),
                    _ => checkpoint::path_beside(folder, saved.shard, &(earlier + 1).to_string()),
                })?;
            }
        }
        let findings = self.findings()?;
        for (number, log) in (1usize..).zip(findings.audits) {
            let mut log = log.content;
            numbers.hide(&mut log.origin);
            log.save(&AuditLog::path(folder, log.shard, &number.to_string()))?;
        }
        for (number, note) in (1usize..).zip(findings.refutations) {
            let mut note = note.content;
            numbers.hide(&mut note.origin);
            note.counted_by
                .iter_mut()
                .for_each(|origin| numbers.hide(origin));
            note.save(&note.path(folder, &number.to_string()))?;
        }
        Ok(())
    }
}
