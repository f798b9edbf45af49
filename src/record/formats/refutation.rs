//! A check's finding that some saved work is wrong. It names the wrong sum, so it can be held against any
//! other checkpoint with the same units, and outlives the one in which it was found.

use super::{Format, Identity, Origin, file_stem, origin::one_line, unique_name};
use crate::run::ledger::Ledger;
use crate::{Error, Shard};
use std::collections::BTreeSet;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) const FORMAT: Format = Format {
    name: "refutation",
    version: 1,
    remedy: "count the shard in its name again",
};

pub(crate) struct Refutation {
    pub identity: Identity,
    pub shard: Shard,
    pub origin: Origin,
    /// From 0; `None` if all that is known is that the shard's count is wrong.
    pub piece: Option<usize>,
    pub wrong_sum: u128,
    pub reason: String,
}

impl Refutation {
    pub fn positions(&self) -> Range<u64> {
        let ledger = Ledger::new(self.shard.positions(self.identity.units));
        self.piece
            .map_or(ledger.positions.clone(), |piece| ledger.piece(piece))
    }

    /// Saves it in each of the `folders`. The error to report tells of the finding, and says so if it could
    /// not be kept.
    pub fn keep_in(&self, folders: BTreeSet<PathBuf>, finding: &str) -> Error {
        let failures: Vec<_> = folders
            .iter()
            .filter_map(|folder| self.save(folder).err())
            .collect();
        let Some(error) = failures.first() else {
            return Error::Mismatch(finding.to_owned());
        };
        let advice = "so move the refuted work away yourself";
        Error::Mismatch(format!(
            "{finding}; this finding was not kept ({error}), {advice}"
        ))
    }

    fn save(&self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(format!(
            "{}.{}.{}",
            file_stem(self.shard),
            unique_name(),
            FORMAT.name
        ));
        let mut fields = self.identity.fields(self.shard);
        fields.extend(self.origin.fields());
        fields.push(format!(
            "piece {}",
            super::list(self.piece.map(|piece| piece + 1))
        ));
        fields.extend([
            format!("wrong-sum {}", self.wrong_sum),
            format!("reason {}", one_line(&self.reason)),
        ]);
        // A full disk often has room for a name, and a refutation that cannot be read stands.
        super::save(&path, &FORMAT, fields).inspect_err(|_| drop(File::create_new(&path)))
    }

    pub fn load(path: &Path) -> Result<Refutation, Error> {
        super::load(path, &FORMAT, |fields| {
            let identity = Identity::read(fields)?;
            let shard = fields.value::<Shard>("shard")?;
            let origin = Origin::read(fields)?;
            let pieces = 0..shard.len(identity.units).min(Ledger::MAX_PIECES) as usize;
            let piece = |word: &str| {
                word.parse::<usize>()
                    .ok()?
                    .checked_sub(1)
                    .filter(|at| pieces.contains(at))
            };
            let piece = fields.list("piece", piece)?.pop();
            let wrong_sum = fields.value("wrong-sum")?;
            let reason = fields.text("reason")?.to_owned();
            Ok(Refutation {
                identity,
                shard,
                origin,
                piece,
                wrong_sum,
                reason,
            })
        })
    }
}
