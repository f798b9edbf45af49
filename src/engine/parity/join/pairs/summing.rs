//! Counts the pairs that fit in bulk. Each nibble of a block holds keys of one bin, so the set bits
//! of that nibble, summed over a bin of probes, all belong to one cell.

use super::block::{BLOCK_KEYS, Bits, Block, MAX_VECTORS, NIBBLE, key_at};
use super::tables::Tables;
use crate::engine::parity::join::matrix::{GROUP, Group, Groups};
use crate::simd::transpose::transpose_sixteen_bytes;
use crate::simd::{Beside, MAX_LANES, Simd, Vector, array_of};

/// So few probes cannot fill a byte.
const SAFE_PROBES: u32 = u8::MAX as u32 / NIBBLE as u32;
/// The bins of probes that are transposed together.
const RUN: usize = 16;
const AT_ONCE: usize = 4;
const NIBBLES: usize = BLOCK_KEYS / NIBBLE;

/// For the low nibbles and the high ones, and each bin of a run: a byte for each sum.
type Sums = [[Bits; RUN]; 2];

/// A block, its tables, and the probes to look up in them.
#[derive(Clone, Copy)]
pub struct Meeting<'a> {
    pub tables: &'a Tables,
    pub block: &'a Block,
    /// The first word of each probe's path, and the last.
    pub paths: [&'a [u32]; 2],
    /// Where each bin of probes ends.
    pub ends: &'a [u32],
}

/// The sums of a group of bins.
#[derive(Default)]
pub struct Summer([Sums; GROUP / RUN]);

impl Summer {
    /// A sum that has one of the bits of `full_byte` may have stopped at 255.
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        meeting: &Meeting,
        tables: usize,
        full_byte: u8,
        groups: Groups,
    ) {
        // The loops are compiled for each number of tables and width of block.
        macro_rules! add {
            ($tables:literal) => {
                if const { S::LANES < MAX_LANES } && meeting.block.is_narrow::<S>() {
                    self.add_groups::<S, $tables, 8>(simd, meeting, full_byte, groups)
                } else {
                    self.add_groups::<S, $tables, 16>(simd, meeting, full_byte, groups)
                }
            };
        }
        match tables {
            1 => add!(1),
            2 => add!(2),
            3 => add!(3),
            4 => add!(4),
            5 => add!(5),
            6 => add!(6),
            _ => unreachable!("no board has room for an arm of more than twelve queens"),
        }
    }

    fn add_groups<S: Simd, const TABLES: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        meeting: &Meeting,
        full_byte: u8,
        groups: Groups,
    ) {
        let Meeting { block, ends, .. } = *meeting;
        let bins = &block.bins.as_chunks().0[..block.len.div_ceil(NIBBLE * AT_ONCE)];
        let mut start = 0;
        for (ends, lines) in ends.chunks(GROUP).beside(groups) {
            let sums = &mut self.0;
            // Each loop is compiled on its own, which keeps all that it needs in registers.
            let (is_empty, may_be_full) = simd.enable(
                #[inline(always)]
                move || {
                    let any = sum_group::<S, TABLES, WIDTH>(
                        simd,
                        meeting.tables,
                        meeting.paths,
                        start,
                        ends,
                        sums,
                    );
                    (
                        any.is_zero(),
                        !any.and(simd.splat(u32::from_le_bytes([full_byte; 4])))
                            .is_zero(),
                    )
                },
            );
            if may_be_full {
                self.add_with_care::<S, TABLES, WIDTH>(simd, meeting, start, ends, lines);
            } else if !is_empty {
                simd.enable(
                    #[inline(always)]
                    || match ends.len() {
                        ..=RUN => self.add_runs::<S, WIDTH, 1>(simd, bins, lines),
                        _ => self.add_runs::<S, WIDTH, 2>(simd, bins, lines),
                    },
                );
            }
            start = ends[ends.len() - 1];
        }
    }

    /// Counts a group again, so few probes of each bin at a time that no byte can overflow.
    #[cold]
    fn add_with_care<S: Simd, const TABLES: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        meeting: &Meeting,
        mut start: u32,
        ends: &[u32],
        lines: &mut [Group],
    ) {
        let Meeting {
            tables,
            block,
            paths,
            ..
        } = *meeting;
        let mut starts = [0; GROUP];
        for (bin_start, &end) in starts.iter_mut().beside(ends) {
            *bin_start = std::mem::replace(&mut start, end);
        }
        while starts.iter().beside(ends).any(|(start, end)| start < end) {
            let mut some = [Vec::new(), Vec::new()];
            let mut some_ends = Vec::new();
            for (start, &end) in starts.iter_mut().beside(ends) {
                let probes = *start as usize..end.min(*start + SAFE_PROBES) as usize;
                *start = probes.end as u32;
                for (some, paths) in some.iter_mut().beside(paths) {
                    some.extend_from_slice(&paths[probes.clone()]);
                }
                some_ends.push(some[0].len() as u32);
            }
            let some = Meeting {
                tables,
                block,
                paths: [&some[0], &some[1]],
                ends: &some_ends,
            };
            self.add_groups::<S, TABLES, WIDTH>(
                simd,
                &some,
                0,
                lines.chunks_exact_mut(lines.len()),
            );
        }
    }

    /// Adds the sums to the matrix, where `bins` names the line of each nibble.
    #[inline(always)]
    fn add_runs<S: Simd, const WIDTH: usize, const RUNS: usize>(
        &mut self,
        simd: S,
        bins: &[[u16; AT_ONCE]],
        lines: &mut [Group],
    ) {
        for rows in self.0[..RUNS].as_flattened_mut() {
            for lane in (0..WIDTH).step_by(S::LANES) {
                let vectors =
                    transpose_sixteen_bytes(array_of(|row| simd.load(&rows[row].0, lane)));
                for (vector, row) in vectors.iter().beside(&mut *rows) {
                    vector.store(&mut row.0, lane);
                }
            }
        }
        if cfg!(target_endian = "big") {
            for lane in bytemuck::cast_slice_mut::<_, u32>(&mut self.0) {
                *lane = lane.to_le();
            }
        }
        let runs: &[[[u8; RUN]; NIBBLES]; GROUP / RUN] = bytemuck::cast_ref(&self.0);
        // Several bins are read at once, so that the addresses of their stores are known early.
        for (&bins, &places) in bins
            .iter()
            .beside(const { &transposed_places::<S>() }.as_chunks::<AT_ONCE>().0)
        {
            for (bin, place) in (0..AT_ONCE).map(|at| (bins[at], places[at])) {
                let cells = lines[usize::from(bin)].0.as_chunks_mut::<RUN>().0;
                for (cells, sums) in cells[..RUNS].iter_mut().beside(runs) {
                    let sums = sums[usize::from(place) % NIBBLES];
                    *cells = array_of(|cell| cells[cell].saturating_add(sums[cell].into()));
                }
            }
        }
    }
}

/// For each nibble's worth of keys, where its sixteen sums are in [`Sums`] once transposed: row `r`
/// then has those of bytes `r`, `r + 16`, ... of the block.
const fn transposed_places<S: Simd>() -> [u8; NIBBLES] {
    let mut places = [0; NIBBLES];
    let mut nibble = 0;
    while nibble < NIBBLES {
        let byte = nibble / 2;
        let half = nibble % 2;
        let key = key_at::<S>(nibble / 8, NIBBLE * (nibble % 8));
        places[key / NIBBLE] =
            ((half * RUN + byte % RUN) * (size_of::<Bits>() / RUN) + byte / RUN) as u8;
        nibble += 1;
    }
    places
}

/// Fills `sums` for the bins of probes that lie between `start` and each of `ends`, and returns the
/// OR of them all. A sum stops at 255.
#[inline(always)]
fn sum_group<S: Simd, const TABLES: usize, const WIDTH: usize>(
    simd: S,
    tables: &Tables,
    paths: [&[u32]; 2],
    start: u32,
    ends: &[u32],
    sums: &mut [Sums; GROUP / RUN],
) -> S::Vector {
    let zero = simd.splat(0);
    let firsts = paths[0];
    let lasts = &paths[1][..firsts.len()];
    let mut probe = start as usize;
    let mut any = zero;
    // Over `sums` itself this loop would be unrolled, and a second copy of the inner one costs 4%.
    for (run, ends) in ends.chunks(RUN).enumerate() {
        let [lows, highs] = &mut sums[run % (GROUP / RUN)];
        for bin in 0..ends.len().min(RUN) {
            let end = ends[bin];
            let low = &mut lows[bin];
            let high = &mut highs[bin];
            let mut sum = [[zero; 2]; MAX_VECTORS];
            while probe < firsts.len().min(end as usize) {
                for (vector, sum) in sum[..WIDTH / S::LANES].iter_mut().enumerate() {
                    let fits = tables.look_up::<S, TABLES>(
                        simd,
                        [firsts[probe], lasts[probe]],
                        vector * S::LANES,
                    );
                    let ones = fits.ones_per_nibble();
                    *sum = [sum[0].add_bytes(ones[0]), sum[1].add_bytes(ones[1])];
                }
                probe += 1;
            }
            for (vector, sum) in sum[..WIDTH / S::LANES].iter().enumerate() {
                sum[0].store(&mut low.0, vector * S::LANES);
                sum[1].store(&mut high.0, vector * S::LANES);
                any = any.or(sum[0].or(sum[1]));
            }
        }
        if ends.len() < RUN {
            lows[ends.len()..].fill(Bits::default());
            highs[ends.len()..].fill(Bits::default());
        }
    }
    any
}
