//! A check's finding that some saved work is wrong. It names the wrong sum, so it can be held
//! against any other checkpoint with the same units. It also names who counted that sum, so the
//! record can still tell of the fault once the checkpoint is gone.

use super::audit_log::Method;
use super::{Fields, Format, Identity, Origin, Wrong, file_stem, list, sums, unique_name};
use crate::run::ledger::Ledger;
use crate::run::sums::Sums;
use crate::{Error, Shard};
use std::collections::BTreeSet;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) const FORMAT: Format = Format {
    name: "refutation",
    version: 2,
    remedy: "count the shard in its name again",
};

#[derive(Clone, Debug)]
pub(crate) struct Refutation {
    pub identity: Identity,
    pub shard: Shard,
    /// Of the check.
    pub origin: Origin,
    pub target: Target,
    /// It names no host and no path, so that it can be published.
    pub reason: String,
    /// The machines that did the work in doubt, if that is known.
    pub counted_by: Vec<Origin>,
}

/// What a check found to be wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Piece {
        /// From 0.
        index: usize,
        wrong: Sums,
        /// How it was recounted.
        method: Method,
    },
    Total(Sums),
    /// Two results differed, and the check could not tell which was wrong. This refutes neither.
    Unknown,
}

impl Refutation {
    pub fn positions(&self) -> Range<u64> {
        let ledger = Ledger::new(self.shard.positions(self.identity.units));
        match self.target {
            Target::Piece { index, .. } => ledger.piece(index),
            Target::Total(_) | Target::Unknown => ledger.positions,
        }
    }

    /// The `name` sets it apart from other findings.
    pub fn path(&self, folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{}.{name}.{}", file_stem(self.shard), FORMAT.name))
    }

    /// Saves it in each of the `folders`. The error to report tells of the finding, and says so if
    /// it could not be kept.
    pub fn keep_in(&self, folders: BTreeSet<PathBuf>, finding: &str) -> Error {
        let mut failure = None;
        for folder in folders {
            let path = self.path(&folder, &unique_name());
            if let Err(error) = self.save(&path) {
                // A full disk often has room for a name, and a refutation that cannot be read
                // stands.
                let _ = File::create_new(&path);
                failure.get_or_insert(error);
            }
        }
        Error::Mismatch(match failure {
            None => finding.to_owned(),
            Some(error) => format!(
                "{finding}; this finding was not kept ({error}), so move the refuted work away \
                 yourself"
            ),
        })
    }

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let (piece, wrong, method) = match self.target {
            Target::Piece {
                index,
                wrong,
                method,
            } => (Some(index + 1), Some(wrong), Some(method.name())),
            Target::Total(wrong) => (None, Some(wrong), None),
            Target::Unknown => (None, None, None),
        };
        let mut fields = self.identity.fields(self.shard);
        fields.extend(self.origin.fields());
        fields.extend([
            format!("piece {}", list(piece)),
            format!("wrong-sum {}", list(wrong.map(sums::write))),
            format!("method {}", list(method)),
            format!(
                "reason {}",
                self.reason.replace(char::is_control, " ").trim()
            ),
        ]);
        fields.extend(self.counted_by.iter().flat_map(Origin::fields));
        super::save(path, &FORMAT, fields)
    }

    pub fn load(path: &Path) -> Result<Refutation, Error> {
        super::load(path, &FORMAT, |fields| {
            let identity = Identity::read(fields)?;
            let shard = fields.value::<Shard>("shard")?;
            let origin = Origin::read(fields)?;
            let pieces = shard.len(identity.units).min(Ledger::MAX_PIECES) as usize;
            let target = read_target(fields, pieces, &identity)?;
            let reason = fields.text("reason")?.to_owned();
            let mut counted_by = Vec::new();
            while !fields.are_all_read() {
                counted_by.push(Origin::read(fields)?);
            }
            Ok(Refutation {
                identity,
                shard,
                origin,
                target,
                reason,
                counted_by,
            })
        })
    }
}

fn read_target(fields: &mut Fields, pieces: usize, identity: &Identity) -> Result<Target, Wrong> {
    let index = |word: &str| {
        word.parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&index| index < pieces)
    };
    let index = fields.list("piece", index)?.pop();
    let wrong = match fields.text("wrong-sum")? {
        "none" => None,
        text => Some(sums::read(text).ok_or("wrong-sum")?),
    };
    let method = match fields.version {
        // Version 1 has no such line. Its audits of `parity` were all by a second algorithm.
        1 if identity.engine == crate::Engine::Parity => Some(Method::SecondAlgorithm),
        1 => Some(Method::OtherIsa),
        _ => fields.list("method", Method::named)?.pop(),
    };
    match (index, wrong, method) {
        (Some(index), Some(wrong), Some(method)) => Ok(Target::Piece {
            index,
            wrong,
            method,
        }),
        (Some(_), ..) => Err("piece"),
        (None, Some(wrong), _) => Ok(Target::Total(wrong)),
        (None, None, _) => Ok(Target::Unknown),
    }
}
