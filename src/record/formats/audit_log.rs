//! What one audit found in one shard, as a file beside that shard's.
//!
//! Each audit writes files of its own, so any number may run at once, and none touches a
//! checkpoint.

use super::refutation::{Refutation, Target};
use super::{Format, Identity, Origin, file_stem, sums};
use crate::run::ledger::Ledger;
use crate::run::sums::Sums;
use crate::{Error, Shard};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) const FORMAT: Format = Format {
    name: "audit",
    version: 2,
    remedy: "audit again",
};

/// How far a recount is from the way in which its piece was counted. The further, the more it
/// proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Method {
    SameCode,
    OtherIsa,
    SecondAlgorithm,
}

impl Method {
    pub(super) fn name(self) -> &'static str {
        match self {
            Method::SameCode => "same-code",
            Method::OtherIsa => "other-isa",
            Method::SecondAlgorithm => "second-algorithm",
        }
    }

    pub(super) fn named(name: &str) -> Option<Method> {
        let all = [Method::SameCode, Method::OtherIsa, Method::SecondAlgorithm];
        all.into_iter().find(|method| method.name() == name)
    }
}

#[derive(Clone)]
pub(crate) struct Recount {
    /// From 0.
    pub piece: usize,
    /// As it was recounted, whatever was saved.
    pub sums: Sums,
    pub method: Method,
    pub isa: String,
}

impl Recount {
    fn parse(text: &str) -> Option<Recount> {
        let (piece, rest) = text.split_once(' ')?;
        let (rest, isa) = rest.rsplit_once(' ')?;
        let (sums, method) = rest.rsplit_once(' ')?;
        let is_a_piece = |piece: &usize| (1..=Ledger::MAX_PIECES as usize).contains(piece);
        Some(Recount {
            piece: piece.parse().ok().filter(is_a_piece)? - 1,
            sums: sums::read(sums)?,
            method: Method::named(method)?,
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

    /// Each recount, after the positions of its piece.
    pub fn by_positions(&self) -> impl Iterator<Item = (Range<u64>, &Recount)> {
        let ledger = Ledger::new(self.shard.positions(self.identity.units));
        let pieces = ledger.sums.len();
        let recounts = self
            .recounts
            .iter()
            .filter(move |recount| recount.piece < pieces);
        recounts.map(move |recount| (ledger.piece(recount.piece), recount))
    }

    /// What a `recount` of this audit says of the `saved` sums that differ from it.
    pub fn refutation(
        &self,
        recount: &Recount,
        saved: Sums,
        counted_by: Vec<Origin>,
    ) -> Refutation {
        let how = match recount.method {
            Method::SecondAlgorithm => "by a second algorithm".to_owned(),
            Method::OtherIsa | Method::SameCode => format!("on {}", recount.isa),
        };
        Refutation {
            identity: self.identity.clone(),
            shard: self.shard,
            origin: self.origin.clone(),
            target: Target::Piece {
                index: recount.piece,
                wrong: saved,
                method: recount.method,
            },
            reason: format!(
                "piece {} of shard {} is saved as {}, but was recounted as {} {how}",
                recount.piece + 1,
                self.shard,
                saved.unlike(recount.sums),
                recount.sums.unlike(saved)
            ),
            counted_by,
        }
    }

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut fields = self.identity.fields(self.shard);
        fields.extend(self.origin.fields());
        fields.push(format!("seed {}", self.seed));
        for recount in &self.recounts {
            let piece = recount.piece + 1;
            let sums = sums::write(recount.sums);
            let method = recount.method.name();
            fields.push(format!("recount {piece} {sums} {method} {}", recount.isa));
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
