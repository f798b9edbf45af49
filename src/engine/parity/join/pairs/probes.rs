//! Lists an arm's placements in order of bin, and filters out those that a class's queens attack.

use super::block::NO_DIAGONAL;
use super::listing::{Lister, Placements, SLACK};
use crate::engine::Abandoned;
use crate::engine::kernel::{ROWS_PER_WORD, Row};
use crate::engine::parity::join::arm::Diagonals;
use crate::simd::{MAX_LANES, Simd, Vector};

/// Vectors that the filter tests before it stores any, as some CPUs hold up every load until the
/// addresses of all earlier stores are known.
const STRIDE: usize = SLACK / MAX_LANES;

/// The probes that a class's queens leave.
#[derive(Default)]
pub struct Survivors {
    pub probes: Placements,
    /// For each vector that the filter read: the probes kept before it, and its lanes kept.
    trail: Vec<[u32; 2]>,
}

pub struct Probes {
    pub rows: Vec<Row>,
    /// Each byte of a path is an index into a table.
    pub all: Placements,
}

impl Probes {
    pub fn list<S: Simd>(
        lister: &mut Lister<S>,
        rows: Vec<Row>,
        sets: &[u32],
    ) -> Result<Probes, Abandoned> {
        lister.budget.check()?;
        let list = if rows.len() <= ROWS_PER_WORD {
            Lister::list::<1>
        } else {
            Lister::list::<2>
        };
        let all = list(lister, &rows, sets).inspect_err(|_| lister.budget.give_up())?;
        let probes = Probes { rows, all };
        lister.budget.spend(probes.bytes()).map(|()| probes)
    }

    fn bytes(&self) -> usize {
        size_of::<u32>()
            * ((2 + self.path_words()) * (self.all.len() + SLACK) + self.all.ends.len())
    }

    pub fn path_words(&self) -> usize {
        self.rows.len().div_ceil(ROWS_PER_WORD).max(1)
    }

    /// Copies to `to` those of `from` that are on none of the diagonals `taken`. Their own
    /// diagonals go along only if they will be filtered `again`.
    pub fn filter<S: Simd>(
        &self,
        simd: S,
        from: &Placements,
        taken: Diagonals,
        again: bool,
        to: &mut Survivors,
    ) {
        let words = self.path_words();
        let room = from.len() + SLACK;
        let Diagonals { sums, differences } = &mut to.probes.diagonals;
        let diagonals = [sums, differences].into_iter().filter(|_| again);
        for field in to.probes.path[..words].iter_mut().chain(diagonals) {
            if field.len() < room {
                field.reserve_exact(room - field.len());
                field.resize(room, 0);
            }
        }
        to.trail.resize(to.trail.len().max(room / S::LANES), [0; 2]);
        macro_rules! filter {
            ($words:literal, $again:literal) => {
                simd.enable(
                    #[inline(always)]
                    move || {
                        to.keep_unattacked::<S, $words, $again>(simd, from, taken);
                        to.find_ends::<S>(from);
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
        from: &Placements,
        taken: Diagonals,
    ) {
        // The extra bit drops the lanes past the end.
        let taken_sums = simd.splat(taken.sums | 1 << NO_DIAGONAL);
        let taken_differences = simd.splat(taken.differences);
        // Slices of one length let the compiler test each bound once.
        let room = (from.len() + 1).next_multiple_of(STRIDE * S::LANES);
        let sums = &from.diagonals.sums[..room];
        let differences = &from.diagonals.differences[..room];
        let paths = [&from.path[0][..room], &from.path[WORDS - 1][..room]];
        let [low, high] = &mut self.probes.path;
        let to_paths = [
            &mut low[..room],
            &mut high[..if WORDS > 1 { room } else { 0 }],
        ];
        let to_sums = &mut self.probes.diagonals.sums[..if AGAIN { room } else { 0 }];
        let to_differences = &mut self.probes.diagonals.differences[..if AGAIN { room } else { 0 }];
        let mut len = 0;
        let strides = self.trail[..room / S::LANES].as_chunks_mut::<STRIDE>().0;
        let width = STRIDE * S::LANES;
        for (stride, marks) in strides.iter_mut().enumerate() {
            let start = stride * width;
            let sums = &sums[start..][..width];
            let differences = &differences[start..][..width];
            let paths = [&paths[0][start..][..width], &paths[1][start..][..width]];
            let mut masks = [0; STRIDE];
            for (vector, kept) in masks.iter_mut().enumerate() {
                let on_a_sum = simd.load(sums, vector * S::LANES).and(taken_sums);
                let on_a_difference = simd
                    .load(differences, vector * S::LANES)
                    .and(taken_differences);
                *kept = on_a_sum.or(on_a_difference).zero_lanes();
            }
            for (vector, kept) in masks.into_iter().enumerate() {
                let at = vector * S::LANES;
                for word in 0..WORDS {
                    simd.load(paths[word], at)
                        .pack(kept)
                        .store(to_paths[word], len);
                }
                if AGAIN {
                    simd.load(sums, at).pack(kept).store(to_sums, len);
                    simd.load(differences, at)
                        .pack(kept)
                        .store(to_differences, len);
                }
                marks[vector] = [len as u32, kept];
                len += kept.count_ones() as usize;
            }
        }
        if AGAIN {
            self.probes.diagonals.sums[len..][..STRIDE * S::LANES].fill(u32::MAX);
        }
    }

    /// Follows the end of each bin of `from` through the latest filter.
    #[inline(always)]
    fn find_ends<S: Simd>(&mut self, from: &Placements) {
        self.probes.ends.resize(from.ends.len(), 0);
        for (end, &old_end) in self.probes.ends.iter_mut().zip(&from.ends) {
            let [before, kept] = self.trail[old_end as usize / S::LANES];
            *end = before + (kept & ((1 << (old_end as usize % S::LANES)) - 1)).count_ones();
        }
    }
}
