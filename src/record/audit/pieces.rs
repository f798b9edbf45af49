//! The finished pieces of a campaign, and how each is recounted.

use super::recounting::Algorithm;
use crate::record::SavedShard;
use crate::record::formats::audit_log::Method;
use crate::record::formats::checkpoint::{Checkpoint, load};
use crate::simd::Backend;
use crate::{Campaign, Error, Isa};
use std::ops::Range;

/// Numbered through the shards that are in use.
pub(super) struct Pieces<'a> {
    campaign: &'a Campaign,
    /// Each shard, and how many pieces come before its own.
    shards: Vec<(&'a SavedShard, u64)>,
    pub len: u64,
}

impl<'a> Pieces<'a> {
    pub fn of(campaign: &'a Campaign) -> Pieces<'a> {
        let mut shards = Vec::new();
        let mut len = 0;
        for saved in campaign.shards().iter().filter(|saved| saved.is_in_use) {
            shards.push((saved, len));
            len += saved.finished_pieces;
        }
        Pieces {
            campaign,
            shards,
            len,
        }
    }

    /// Each shard, and the number of its first piece.
    pub fn shards(&self) -> impl Iterator<Item = (&'a SavedShard, u64)> {
        self.shards.iter().copied()
    }

    /// Its shard, and its index there. This reads no file, as an audit may pass over millions.
    pub fn locate(&self, number: u64) -> (&'a SavedShard, usize) {
        let (saved, before) =
            self.shards[self.shards.partition_point(|&(_, before)| before <= number) - 1];
        let nth = (number - before) as usize;
        (
            saved,
            saved
                .unfinished_pieces
                .iter()
                .fold(nth, |index, &gap| index + usize::from(gap <= index)),
        )
    }

    pub fn load(&self, number: u64) -> Result<Piece<'a>, Error> {
        let (saved, index) = self.locate(number);
        let checkpoint = self.reload(saved)?;
        let is_finished = checkpoint.ledger.is_piece_finished(index);
        if is_finished {
            Ok(Piece {
                saved,
                index,
                checkpoint,
            })
        } else {
            Err(replaced(saved))
        }
    }

    /// The piece with this number, from 1, in the campaign's only shard.
    pub fn load_named(&self, number: usize) -> Result<Piece<'a>, Error> {
        let [(saved, _)] = self.shards[..] else {
            return Err(Error::Invalid(
                "a piece is numbered within its shard; name one shard's file".into(),
            ));
        };
        let checkpoint = self.reload(saved)?;
        let index = checkpoint
            .ledger
            .finished_pieces()
            .find(|index| index + 1 == number);
        let is_not_there =
            || Error::checkpoint(&saved.path, format!("it has no finished piece {number}"));
        Ok(Piece {
            saved,
            index: index.ok_or_else(is_not_there)?,
            checkpoint,
        })
    }

    fn reload(&self, saved: &SavedShard) -> Result<Checkpoint, Error> {
        let checkpoint = load(&saved.path)?;
        let is_same_count = checkpoint
            .identity
            .difference(&self.campaign.identity)
            .is_none();
        if is_same_count && checkpoint.shard == saved.shard {
            Ok(checkpoint)
        } else {
            Err(replaced(saved))
        }
    }
}

fn replaced(saved: &SavedShard) -> Error {
    Error::checkpoint(&saved.path, "it was replaced during the audit")
}

pub(super) struct Piece<'a> {
    pub saved: &'a SavedShard,
    pub checkpoint: Checkpoint,
    /// Within its shard, from 0.
    pub index: usize,
}

impl Piece<'_> {
    pub fn positions(&self) -> Range<u64> {
        self.checkpoint.ledger.piece(self.index)
    }

    pub fn was_counted_on(&self, isa: Isa) -> bool {
        self.checkpoint
            .history
            .isas_of(self.index)
            .contains(&isa.name())
    }

    /// How to recount it: on the `chosen` instruction set, or else on the fastest that did not
    /// count it.
    pub fn way_to_recount(
        &self,
        algorithm: Algorithm,
        chosen: Option<Isa>,
    ) -> Result<(Method, Backend), Error> {
        if let Some(second) = algorithm.second {
            let isa = if second.uses_lists() {
                chosen
            } else {
                Some(Isa::Portable)
            };
            return Ok((Method::SecondAlgorithm, Backend::select(isa)?));
        }
        let unused = Isa::available()
            .into_iter()
            .find(|&isa| !self.was_counted_on(isa));
        let backend = Backend::select(chosen.or(unused))?;
        let is_other_code =
            algorithm.job.engine.facts().has_vector_code && !self.was_counted_on(backend.isa());
        Ok((
            if is_other_code {
                Method::OtherIsa
            } else {
                Method::SameCode
            },
            backend,
        ))
    }
}
