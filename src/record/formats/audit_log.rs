//! What one audit found in one shard, as a file beside that shard's.
//!
//! Each audit writes files of its own, so any number may run at once, and none touches a checkpoint.

use super::{Format, Identity, Origin, file_stem};
use crate::run::ledger::Ledger;
use crate::{Error, Shard};
use std::path::{Path, PathBuf};

pub(crate) const FORMAT: Format = Format {
    name: "audit",
    version: 1,
    remedy: "audit again",
};

/// How far a recount is from the way in which its piece was counted. The further, the more it proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Method {
    SameCode,
    OtherIsa,
    SecondAlgorithm,
}

impl Method {
    /// In the order of the variants.
    const NAMES: [(Method, &str); 3] = [
        (Method::SameCode, "same-code"),
        (Method::OtherIsa, "other-isa"),
        (Method::SecondAlgorithm, "second-algorithm"),
    ];
}

#[derive(Clone)]
pub(crate) struct Recount {
    /// From 0.
    pub piece: usize,
    /// As it was recounted, whatever was saved.
    pub sum: u128,
    pub method: Method,
    pub isa: String,
}

impl Recount {
    fn parse(text: &str) -> Option<Recount> {
        let [piece, sum, method, isa] = text.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let piece = piece
            .parse()
            .ok()
            .filter(|piece| (1..=Ledger::MAX_PIECES as usize).contains(piece))?
            - 1;
        let (method, _) = Method::NAMES
            .into_iter()
            .find(|&(_, name)| name == method)?;
        Some(Recount {
            piece,
            sum: sum.parse().ok()?,
            method,
            isa: isa.to_owned(),
        })
    }
}

#[derive(Clone)]
pub(crate) struct AuditLog {
    pub identity: Identity,
    pub shard: Shard,
    pub origin: Origin,
    pub seed: u64,
    pub recounts: Vec<Recount>,
}

impl AuditLog {
    /// The `name` sets it apart from those of other audits.
    pub fn path(folder: &Path, shard: Shard, name: &str) -> PathBuf {
        folder.join(format!("{}.{name}.{}", file_stem(shard), FORMAT.name))
    }

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut fields = self.identity.fields(self.shard);
        fields.extend(self.origin.fields());
        fields.push(format!("seed {}", self.seed));
        for Recount {
            piece,
            sum,
            method,
            isa,
        } in &self.recounts
        {
            fields.push(format!(
                "recount {} {sum} {} {isa}",
                piece + 1,
                Method::NAMES[*method as usize].1
            ));
        }
        super::save(path, &FORMAT, fields)
    }

    pub fn load(path: &Path) -> Result<AuditLog, Error> {
        super::load(path, &FORMAT, |fields| {
            let identity = Identity::read(fields)?;
            let shard = fields.value("shard")?;
            let origin = Origin::read(fields)?;
            let seed = fields.value("seed")?;
            let mut recounts = Vec::new();
            while !fields.are_all_read() {
                recounts.push(Recount::parse(fields.text("recount")?).ok_or("recount")?);
            }
            Ok(AuditLog {
                identity,
                shard,
                origin,
                seed,
                recounts,
            })
        })
    }
}
