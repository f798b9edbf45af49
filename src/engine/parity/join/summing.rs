//! Counts the pairs that fit in bulk. Each byte of a block holds keys of one bin, so the set bits of
//! that byte, summed over a bin of probes, all belong to one cell.

use super::Meeting;
use super::blocks::MAX_VECTORS;
use crate::engine::parity::matrix::{GROUP, Matrix};
use crate::simd::transpose::transpose_sixteen_bytes;
use crate::simd::{MAX_LANES, Simd, Vector};
use std::ops::Range;

/// So few probes cannot fill a byte, as each adds at most 8.
const SAFE_PROBES: usize = 31;

/// A sum that has one of the bits of `full_byte` may have stopped at 255.
#[inline(always)]
pub(super) fn add<S: Simd, const TABLES: usize, const WIDTH: usize>(
    simd: S,
    meeting: Meeting,
    full_byte: u8,
    matrix: &mut Matrix,
) {
    let zero = simd.splat(0);
    let mut start = 0;
    let mut sums = [[zero; GROUP]; MAX_VECTORS];
    for (group, ends) in meeting.survivors.ends.chunks(GROUP).enumerate() {
        let (group_start, mut any) = (start, zero);
        for bin in 0..GROUP {
            let end = ends.get(bin).map_or(start, |&end| end as usize);
            let sum = sum::<S, TABLES, WIDTH>(simd, meeting, start..end);
            for (sums, sum) in sums[..WIDTH / S::LANES].iter_mut().zip(sum) {
                sums[bin] = sum;
                any = any.or(sum);
            }
            start = end;
        }
        if any.and(simd.splat(u32::from_le_bytes([full_byte; 4]))).nonzero_lanes() != 0 {
            add_with_care::<S, TABLES, WIDTH>(simd, meeting, group, group_start, matrix);
        } else if any.nonzero_lanes() != 0 {
            add_group::<S, WIDTH>(
                &sums,
                &meeting.block.bins.as_chunks().0[..meeting.block.len.div_ceil(32)],
                group,
                matrix,
            );
        }
    }
}

/// For each byte of the block, the pairs that fit among its keys and `probes`; at most 255.
#[inline(always)]
fn sum<S: Simd, const TABLES: usize, const WIDTH: usize>(
    simd: S,
    Meeting { tables, survivors, .. }: Meeting,
    probes: Range<usize>,
) -> [S::Vector; MAX_VECTORS] {
    let mut sum = [simd.splat(0); MAX_VECTORS];
    let (lows, highs) = (&survivors.codes[0][probes.clone()], &survivors.codes[(TABLES - 1) / 4][probes]);
    for (&low, &high) in lows.iter().zip(highs) {
        for (vector, sum) in sum[..WIDTH / S::LANES].iter_mut().enumerate() {
            *sum = sum
                .add_bytes(tables.look_up::<S, TABLES>(simd, [low, high], vector * S::LANES).ones_per_byte());
        }
    }
    sum
}

/// Adds the sums of a group of probe bins, where `bins` names the line of each byte.
#[inline(always)]
fn add_group<S: Simd, const WIDTH: usize>(
    sums: &[[S::Vector; GROUP]; MAX_VECTORS],
    bins: &[[u16; 4]],
    group: usize,
    matrix: &mut Matrix,
) {
    // Row `r` gets the sums of bytes `r`, `r + 16`, ... of the block, sixteen bytes for each.
    let mut rows = [[0; MAX_LANES]; GROUP];
    for (vector, &sums) in sums[..WIDTH / S::LANES].iter().enumerate() {
        for (row, bytes) in rows.iter_mut().zip(transpose_sixteen_bytes(sums)) {
            bytes.store(row, vector * S::LANES);
        }
    }
    let rows = rows.map(|row| row.map(u32::to_le));
    let rows: &[[[u8; GROUP]; 4]; GROUP] = bytemuck::cast_ref(&rows);
    let groups_in_line = matrix.stride / GROUP;
    let groups = &mut matrix.cells.as_chunks_mut::<GROUP>().0[group..];
    // Four bins are read at once, so that the places of their stores are known early.
    for (four, bins) in bins.iter().enumerate() {
        let (rows, quarter) = (&rows[four % 4 * 4..][..4], four / 4 % 4);
        let lines = bins.map(|bin| usize::from(bin) * groups_in_line);
        for (line, row) in lines.into_iter().zip(rows) {
            let (cells, sums) = (&mut groups[line], row[quarter]);
            *cells = std::array::from_fn(|cell| cells[cell].saturating_add(sums[cell].into()));
        }
    }
}

/// Counts a group of probe bins again, so few probes at a time that no byte can overflow.
#[inline(always)]
fn add_with_care<S: Simd, const TABLES: usize, const WIDTH: usize>(
    simd: S,
    meeting: Meeting,
    group: usize,
    mut start: usize,
    matrix: &mut Matrix,
) {
    for (probe_bin, &end) in meeting.survivors.ends.iter().enumerate().skip(group * GROUP).take(GROUP) {
        while start < end as usize {
            let probes = start..(start + SAFE_PROBES).min(end as usize);
            start = probes.end;
            let mut lanes = [0; MAX_LANES];
            for (vector, sum) in
                sum::<S, TABLES, WIDTH>(simd, meeting, probes)[..WIDTH / S::LANES].iter().enumerate()
            {
                sum.store(&mut lanes, vector * S::LANES);
            }
            let bytes = lanes.into_iter().flat_map(u32::to_le_bytes);
            for (&bin, sum) in meeting.block.bins[..meeting.block.len / 8].iter().zip(bytes) {
                let cell = &mut matrix.cells[usize::from(bin) * matrix.stride + probe_bin];
                *cell = cell.saturating_add(sum.into());
            }
        }
    }
}
