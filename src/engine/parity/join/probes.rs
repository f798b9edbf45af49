//! Lists an arm's placements in order of bin, and filters out those that a class's queens attack.

use super::blocks::NO_DIAGONAL;
use super::{Budget, Method};
use crate::engine::kernel::{ROWS_PER_WORD, Row};
use crate::engine::parity::Abandoned;
use crate::engine::parity::arm::{Diagonals, Lister};
use crate::simd::{MAX_LANES, Simd, Vector};

/// Vectors that the filter tests before it stores any, as some CPUs hold up every load until the
/// addresses of all earlier stores are known.
const STRIDE: usize = 4;
const SLACK: usize = STRIDE * MAX_LANES;

/// Some probes, one array per field, each with slack.
#[derive(Default)]
pub(super) struct Survivors {
    /// A probe's index into each table, a byte for each; when picking, then a byte for its bin.
    pub codes: [Vec<u32>; 2],
    /// Past the end, the sums have all their bits set.
    diagonals: [Vec<u32>; 2],
    pub len: usize,
    /// When summing, where each bin ends.
    pub ends: Vec<u32>,
    /// For each vector that the filter read: the probes kept before it, and its lanes kept.
    trail: Vec<[u32; 2]>,
}

pub(in crate::engine::parity) struct Probes {
    pub(super) rows: Vec<Row>,
    pub(super) method: Method,
    pub(super) all: Survivors,
}

impl Probes {
    pub fn list<S: Simd>(
        lister: &mut Lister<S>,
        rows: Vec<Row>,
        sets: &[u32],
        method: Method,
        budget: &Budget,
    ) -> Result<Probes, Abandoned> {
        budget.spend(0)?;
        let outcome = if rows.len() <= ROWS_PER_WORD {
            lister.list::<1>(&rows, sets, [0; 2])
        } else {
            lister.list::<2>(&rows, sets, [0; 2])
        };
        if let Err(Abandoned::TooLong) = outcome {
            budget.give_up();
            return Err(Abandoned::TooManyProbes);
        }
        outcome?;
        let mut probes = Probes { rows, method, all: Survivors::default() };
        let (listed, words) = (&mut *lister.listed, probes.code_words());
        budget.spend(size_of::<u32>() * (2 + words) * (listed.len() + SLACK))?;
        if method == Method::Picking {
            let (word, shift) = (probes.table_count() / 4, 8 * (probes.table_count() % 4));
            listed.path[word].resize(listed.bins.len(), 0);
            for (code, bin) in listed.path[word].iter_mut().zip(&listed.bins) {
                *code |= bin << shift;
            }
        }

        // A counting sort, which turns each probe's bin into its place.
        let mut ends = vec![0u32; sets.len()];
        for &bin in &listed.bins {
            ends[bin as usize] += 1;
        }
        let mut start = 0;
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }
        for bin in &mut listed.bins {
            let next = &mut ends[*bin as usize];
            *bin = *next;
            *next += 1;
        }
        let in_order = |field: &[u32]| {
            let mut sorted = vec![u32::MAX; listed.len() + SLACK];
            for (&place, &value) in listed.bins.iter().zip(field) {
                sorted[place as usize] = value;
            }
            sorted
        };
        probes.all.diagonals = listed.diagonals.each_ref().map(|field| in_order(field));
        for word in 0..words {
            probes.all.codes[word] = in_order(&listed.path[word]);
        }
        (probes.all.len, probes.all.ends) = (listed.len(), ends);
        Ok(probes)
    }

    /// One for each two rows, and one even for none.
    pub(super) fn table_count(&self) -> usize {
        self.rows.len().div_ceil(2).max(1)
    }

    fn code_words(&self) -> usize {
        (self.table_count() + usize::from(self.method == Method::Picking)).div_ceil(4)
    }

    /// Copies to `to` those of `from` that are on none of the diagonals `taken`. Their own
    /// diagonals go along only if they will be filtered `again`.
    pub(super) fn filter<S: Simd>(
        &self,
        simd: S,
        from: &Survivors,
        taken: Diagonals,
        again: bool,
        to: &mut Survivors,
    ) {
        let (words, room) = (self.code_words(), from.len + SLACK);
        let diagonals = &mut to.diagonals[..if again { 2 } else { 0 }];
        for field in to.codes[..words].iter_mut().chain(diagonals) {
            if field.len() < room {
                field.reserve_exact(room - field.len());
                field.resize(room, 0);
            }
        }
        to.trail.resize(to.trail.len().max(room / S::LANES), [0; 2]);
        let keeps_bins = self.method == Method::Summing;
        macro_rules! filter {
            ($words:literal, $again:literal) => {
                simd.enable(
                    #[inline(always)]
                    move || {
                        to.keep_unattacked::<S, $words, $again>(simd, from, taken);
                        if keeps_bins {
                            to.find_ends::<S>(from);
                        }
                    },
                )
            };
        }
        match (words, again) {
            (1, false) => filter!(1, false),
            (1, true) => filter!(1, true),
            (_, false) => filter!(2, false),
            (_, true) => filter!(2, true),
        }
    }
}

impl Survivors {
    #[inline(always)]
    fn keep_unattacked<S: Simd, const WORDS: usize, const AGAIN: bool>(
        &mut self,
        simd: S,
        from: &Survivors,
        taken: Diagonals,
    ) {
        // The extra bit drops the lanes past the end.
        let taken = [simd.splat(taken[0] | 1 << NO_DIAGONAL), simd.splat(taken[1])];
        // Slices of one length let the compiler test each bound once.
        let room = (from.len + 1).next_multiple_of(STRIDE * S::LANES);
        let (sums, differences) = (&from.diagonals[0][..room], &from.diagonals[1][..room]);
        let codes = [&from.codes[0][..room], &from.codes[WORDS - 1][..room]];
        let ([low, high], [to_sums, to_differences]) = (&mut self.codes, &mut self.diagonals);
        let to_codes = [&mut low[..room], &mut high[..if WORDS > 1 { room } else { 0 }]];
        let to_sums = &mut to_sums[..if AGAIN { room } else { 0 }];
        let to_differences = &mut to_differences[..if AGAIN { room } else { 0 }];
        let mut len = 0;
        for (stride, marks) in
            self.trail[..room / S::LANES].as_chunks_mut::<STRIDE>().0.iter_mut().enumerate()
        {
            let start = stride * STRIDE * S::LANES;
            let (sums, differences) =
                (&sums[start..][..STRIDE * S::LANES], &differences[start..][..STRIDE * S::LANES]);
            let codes = [&codes[0][start..][..STRIDE * S::LANES], &codes[1][start..][..STRIDE * S::LANES]];
            let mut masks = [0; STRIDE];
            for (vector, kept) in masks.iter_mut().enumerate() {
                let diagonals =
                    [simd.load(sums, vector * S::LANES), simd.load(differences, vector * S::LANES)];
                *kept = diagonals[0].and(taken[0]).or(diagonals[1].and(taken[1])).zero_lanes();
            }
            for (vector, kept) in masks.into_iter().enumerate() {
                let at = vector * S::LANES;
                for word in 0..WORDS {
                    simd.load(codes[word], at).pack(kept).store(to_codes[word], len);
                }
                if AGAIN {
                    simd.load(sums, at).pack(kept).store(to_sums, len);
                    simd.load(differences, at).pack(kept).store(to_differences, len);
                }
                marks[vector] = [len as u32, kept];
                len += kept.count_ones() as usize;
            }
        }
        if AGAIN {
            self.diagonals[0][len..][..STRIDE * S::LANES].fill(u32::MAX);
        }
        self.len = len;
    }

    /// Follows the end of each bin of `from` through the latest filter.
    #[inline(always)]
    fn find_ends<S: Simd>(&mut self, from: &Survivors) {
        self.ends.resize(from.ends.len(), 0);
        for (end, &old_end) in self.ends.iter_mut().zip(&from.ends) {
            let [before, kept] = self.trail[old_end as usize / S::LANES];
            *end = before + (kept & ((1 << (old_end as usize % S::LANES)) - 1)).count_ones();
        }
    }
}
