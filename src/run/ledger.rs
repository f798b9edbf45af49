//! Hands out the positions of a shard, and records which are counted and what they found.
//!
//! A position's count enters a sum in the same step that takes it off the pending list, so every
//! copy of a ledger is consistent, and a resumed count can neither skip nor repeat anything.

use super::order::scale;
use super::sums::Sums;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ledger {
    pub positions: Range<u64>,
    /// Every position before this is counted, except the pending ones.
    pub next: u64,
    /// Batches handed out and not yet counted, start to end. None crosses from one piece to
    /// another.
    pub pending: BTreeMap<u64, u64>,
    /// What each piece has found so far.
    pub sums: Vec<Sums>,
    pub core_time: Duration,
}

impl Ledger {
    /// A shard is summed in at most this many pieces, each of which an audit can recount.
    /// The checkpoint format depends on it.
    pub const MAX_PIECES: u64 = 1024;

    pub fn new(positions: Range<u64>) -> Ledger {
        let sums =
            vec![Sums::NOTHING; (positions.end - positions.start).min(Ledger::MAX_PIECES) as usize];
        Ledger {
            next: positions.start,
            positions,
            pending: BTreeMap::new(),
            sums,
            core_time: Duration::ZERO,
        }
    }

    pub fn len(&self) -> u64 {
        self.positions.end - self.positions.start
    }

    pub fn done(&self) -> u64 {
        self.next
            - self.positions.start
            - self
                .pending
                .iter()
                .map(|(start, end)| end - start)
                .sum::<u64>()
    }

    pub fn is_finished(&self) -> bool {
        self.done() == self.len()
    }

    pub fn total(&self) -> Sums {
        self.sums.iter().copied().sum()
    }

    /// The positions of a piece.
    pub fn piece(&self, piece: usize) -> Range<u64> {
        let start = |piece: usize| {
            self.positions.start + scale(self.len(), piece as u64, self.sums.len() as u64)
        };
        start(piece)..start(piece + 1)
    }

    pub fn piece_at(&self, position: u64) -> usize {
        let past = u128::from(position - self.positions.start + 1);
        ((past * self.sums.len() as u128 - 1) / u128::from(self.len())) as usize
    }

    pub fn is_piece_finished(&self, piece: usize) -> bool {
        let positions = self.piece(piece);
        positions.end <= self.next && self.pending.range(positions).next().is_none()
    }

    /// What some `positions` hold, if they are whole pieces, all finished.
    pub fn sum_of(&self, positions: Range<u64>) -> Option<Sums> {
        let Range { start, end } = self.positions;
        if positions.is_empty() || positions.start < start || positions.end > end {
            return None;
        }
        let first = self.piece_at(positions.start);
        let last = self.piece_at(positions.end - 1);
        let are_whole =
            self.piece(first).start == positions.start && self.piece(last).end == positions.end;
        let sum = |piece| (are_whole && self.is_piece_finished(piece)).then_some(self.sums[piece]);
        (first..=last).map(sum).sum()
    }

    pub fn finished_pieces(&self) -> impl Iterator<Item = usize> {
        (0..self.sums.len()).filter(|&piece| self.is_piece_finished(piece))
    }

    /// The pieces in which more is counted than in an `earlier` state of this ledger.
    pub fn pieces_changed_since(&self, earlier: &Ledger) -> BTreeSet<usize> {
        (0..self.sums.len())
            .filter(|&piece| self.done_in(piece) > earlier.done_in(piece))
            .collect()
    }

    /// How many of a piece's positions are counted.
    pub fn done_in(&self, piece: usize) -> u64 {
        let positions = self.piece(piece);
        let handed_out = self.next.clamp(positions.start, positions.end) - positions.start;
        handed_out
            - self
                .pending
                .range(positions)
                .map(|(start, end)| end - start)
                .sum::<u64>()
    }

    /// The share of the positions that is counted, from 0 to 1.
    pub fn fraction_done(&self) -> f64 {
        if self.is_finished() {
            1.0
        } else {
            self.done() as f64 / self.len() as f64
        }
    }

    /// Records that none of the remaining positions holds a solution.
    pub fn finish_with_nothing(&mut self) {
        self.next = self.positions.end;
        self.pending.clear();
        // One colour may still have placements, and nothing has counted those.
        self.sums.iter_mut().for_each(|sums| sums.balance = None);
    }

    /// Up to `most` new positions of one piece, which stay pending until they are recorded.
    pub fn hand_out(&mut self, most: u64) -> Option<Range<u64>> {
        let start = self.next;
        if start == self.positions.end {
            return None;
        }
        self.next = self.piece(self.piece_at(start)).end.min(start + most);
        self.pending.insert(start, self.next);
        Some(start..self.next)
    }

    /// Records that the start of a pending batch, or all of it, has these `sums`.
    pub fn record(&mut self, counted: Range<u64>, sums: Sums) {
        let end = self
            .pending
            .remove(&counted.start)
            .expect("only pending batches are counted");
        if counted.end < end {
            self.pending.insert(counted.end, end);
        }
        let piece = self.piece_at(counted.start);
        self.sums[piece] += sums;
    }

    /// Whether the invariants hold, for a ledger read from a file.
    pub fn is_consistent(&self) -> bool {
        let mut previous_end = self.positions.start;
        let is_sound = |(&start, &end): (&u64, &u64)| {
            let is_in_order = std::mem::replace(&mut previous_end, end) <= start
                && start < end
                && end <= self.next;
            is_in_order && self.piece_at(start) == self.piece_at(end - 1)
        };
        (self.positions.start..=self.positions.end).contains(&self.next)
            && self.pending.iter().all(is_sound)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_that_could_skip_or_repeat_a_position_are_inconsistent() {
        // Pieces are four positions long.
        let is_consistent = |next, pending: &[(u64, u64)]| {
            Ledger {
                next,
                pending: pending.iter().copied().collect(),
                ..Ledger::new(8..8 + 4096)
            }
            .is_consistent()
        };
        assert!(is_consistent(16, &[(8, 10), (10, 12), (15, 16)]));
        assert!(!is_consistent(7, &[]) && !is_consistent(8 + 4097, &[]));
        for pending in [
            &[(7, 9)][..],
            &[(9, 9)],
            &[(8, 11), (10, 12)],
            &[(11, 13)],
            &[(16, 17)],
        ] {
            assert!(!is_consistent(16, pending), "{pending:?}");
        }
    }

    #[test]
    fn a_piece_is_finished_once_none_of_it_is_pending() {
        let pending = [(5, 6)].into();
        let ledger = Ledger {
            next: 13,
            pending,
            ..Ledger::new(0..4096)
        };
        assert_eq!(ledger.finished_pieces().collect::<Vec<_>>(), [0, 2]);
        assert_eq!((ledger.done(), ledger.fraction_done()), (12, 12.0 / 4096.0));
    }

    #[test]
    fn each_position_is_summed_once_in_its_own_piece() {
        let sums_at = |position: u64| Sums {
            solutions: position.into(),
            balance: Some(std::num::Wrapping(!position)),
        };
        for len in [0, 1, 5, 1023, 1024, 1025, 5000] {
            let mut ledger = Ledger::new(7..7 + len);
            let batches: Vec<_> = std::iter::from_fn(|| ledger.hand_out(3)).collect();
            assert_eq!(ledger.done(), 0);
            for position in batches.into_iter().rev().flatten() {
                ledger.record(position..position + 1, sums_at(position));
                assert!(ledger.is_consistent());
            }
            assert!(ledger.is_finished());
            for (piece, &sum) in ledger.sums.iter().enumerate() {
                assert_eq!(sum, ledger.piece(piece).map(sums_at).sum());
            }
            assert_eq!(ledger.total(), (7..7 + len).map(sums_at).sum());
        }
    }
}
