//! Copies the files of a count for strangers to read: with every host numbered instead of named.

use super::Campaign;
use super::formats::audit_log::{self, AuditLog};
use super::formats::{Origin, SECOND_COUNT, checkpoint};
use crate::Error;
use std::fs;
use std::path::Path;

impl Campaign {
    /// Writes the checkpoints and audit records into `folder`, and reads them back from there. The hosts
    /// become `host-1`, `host-2` and so on. It needs a total, and a folder that is new or empty.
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
        let mut hosts = Vec::new();
        self.copy_to(folder, &mut hosts)?;
        for second in self
            .second_counts()
            .iter()
            .flat_map(|folder| Campaign::open([folder]))
            .take(1)
        {
            second.copy_to(&folder.join(SECOND_COUNT), &mut hosts)?;
        }
        Campaign::open([folder])
    }

    fn copy_to(&self, folder: &Path, hosts: &mut Vec<String>) -> Result<(), Error> {
        let mut number = |origin: &mut Origin| {
            if !hosts.contains(&origin.host) {
                hosts.push(origin.host.clone());
            }
            origin.host = format!(
                "host-{}",
                1 + hosts
                    .iter()
                    .take_while(|&host| *host != origin.host)
                    .count()
            );
        };
        let identity = self.whole_identity()?;
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        for saved in self.shards() {
            let mut copy = checkpoint::load(&saved.path)?;
            copy.identity = identity.clone();
            copy.history.origins_mut().for_each(&mut number);
            copy.save(&checkpoint::path(folder, saved.shard))?;
        }
        for (index, path) in self.files_beside(&audit_log::FORMAT)?.iter().enumerate() {
            let Ok(mut log) = self.load_audit_log(path) else {
                continue;
            };
            number(&mut log.origin);
            log.save(&AuditLog::path(folder, log.shard, &(index + 1).to_string()))?;
        }
        Ok(())
    }
}
