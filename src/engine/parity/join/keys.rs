//! Lists an arm's placements class by class, and lays them on their side in blocks.

use super::{Budget, Method, Tuning};
use crate::board::ones;
use crate::engine::kernel::Row;
use crate::engine::parity::Abandoned;
use crate::engine::parity::arm::{Diagonals, Lister, attacked_columns, diagonals_of};
use crate::simd::transpose::transpose_bits;
use crate::simd::{MAX_LANES, Simd, Vector};
use bytemuck::Zeroable;
use std::ops::Range;

pub(super) const BLOCK_KEYS: usize = 32 * MAX_LANES;
/// A block with no more keys than this leaves its upper lanes out.
const NARROW_KEYS: usize = BLOCK_KEYS / 2;

/// The most vectors across a block.
pub(super) const MAX_VECTORS: usize = 4;

/// One bit for each key of a block.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub(super) struct Bits(pub [u32; MAX_LANES]);

/// No key is on this diagonal, and padding is on all of them.
pub(super) const NO_DIAGONAL: usize = 31;

pub(super) struct Block {
    /// For each sum, and each difference, the keys that have no queen on it.
    pub free: [[Bits; 32]; 2],
    /// When summing, the bin of each byte; when picking, that of each bit. Padding is in bin 0.
    pub bins: [u16; BLOCK_KEYS],
    /// The bits in use, padding between bins included.
    pub len: usize,
}

impl Block {
    #[inline(always)]
    pub fn is_narrow<S: Simd>(&self) -> bool {
        S::LANES < MAX_LANES && self.len <= NARROW_KEYS
    }
}

/// The keys that have the same first `depth` queens.
pub(super) struct Class {
    pub depth: usize,
    /// The diagonals of those queens.
    pub taken: Diagonals,
    /// Its keys that are in none of its subclasses.
    pub blocks: Range<usize>,
    /// Its subclasses follow it, up to this index.
    pub end: usize,
}

#[derive(Default)]
pub(in crate::engine::parity) struct Keys {
    pub(super) classes: Vec<Class>,
    /// Boxed, as growing one array of them would hold them twice.
    #[allow(clippy::vec_box)]
    pub(super) blocks: Vec<Box<Block>>,
}

impl Keys {
    pub fn list<S: Simd>(
        lister: &mut Lister<S>,
        rows: &[Row],
        sets: &[u32],
        method: Method,
        tuning: &Tuning,
        budget: &Budget,
    ) -> Result<Keys, Abandoned> {
        budget.spend(0)?;
        let mut builder = Builder {
            lister,
            method,
            tuning,
            budget,
            // Queens in central rows attack the most.
            twice_middle: rows.last().map_or(0, |last| rows[0].number + last.number),
            keys: Keys::default(),
            next_slots: vec![0; sets.len()],
            slots: Default::default(),
        };
        builder.add_class(0, [0; 2], rows, sets)?;
        Ok(builder.keys)
    }
}

struct Builder<'a, 'b, S> {
    lister: &'a mut Lister<'b, S>,
    method: Method,
    tuning: &'a Tuning,
    budget: &'a Budget,
    twice_middle: u32,
    keys: Keys,
    /// For each bin; all 0 between uses.
    next_slots: Vec<u32>,
    /// The diagonals of some keys, in the order that blocks transpose them from.
    slots: [Vec<u32>; 2],
}

impl<S: Simd> Builder<'_, '_, S> {
    /// Adds the class whose other queens go in `rows`, and in the columns left in one of `sets`.
    /// Keys that are too few for a block stay listed, for the class above.
    fn add_class(
        &mut self,
        depth: usize,
        taken: Diagonals,
        rows: &[Row],
        sets: &[u32],
    ) -> Result<(), Abandoned> {
        let (index, first_key) = (self.keys.classes.len(), self.lister.listed.len());
        self.keys.classes.push(Class { depth, taken, blocks: 0..0, end: 0 });
        if self.is_worth_dividing(rows, sets) {
            self.add_subclasses(depth + 1, taken, rows, sets)?;
        } else {
            self.lister.list::<0>(rows, sets, taken)?;
        }

        let first_block = self.keys.blocks.len();
        let may_leave_keys = depth > 0;
        match self.method {
            Method::Summing => self.pack_by_bin(first_key, sets, may_leave_keys)?,
            Method::Picking => self.pack_densely(first_key, may_leave_keys)?,
        }
        let (blocks, end) = (first_block..self.keys.blocks.len(), self.keys.classes.len());
        if blocks.is_empty() && end == index + 1 {
            self.keys.classes.pop();
        } else {
            self.keys.classes[index] = Class { depth, taken, blocks, end };
        }
        Ok(())
    }

    /// Judges by a rough count of the keys, which spares listing them twice.
    fn is_worth_dividing(&self, rows: &[Row], sets: &[u32]) -> bool {
        let columns = sets.iter().fold(0, |columns, set| columns | set) & 0xffff;
        if rows.len() < 2 || columns == 0 {
            return false;
        }
        let width = columns.count_ones() as f32;
        let (mut per_bin, mut share_open) = (1.0, 1.0);
        for (placed, row) in rows.iter().enumerate() {
            share_open = (row.allowed & columns).count_ones() as f32 / width;
            // Each queen before it attacks about 1.3 of a row's cells.
            let share_safe = (0..placed).fold(1.0, |share, _| share * (1.0 - 1.3 / (width + 1.0)));
            per_bin *= (placed + 1) as f32 * share_open * share_safe;
        }
        let per_subclass = per_bin * sets.len() as f32 / (width * share_open);
        let per_subclass_bin = per_bin / (rows.len() as f32 * share_open);
        let fills_bytes = self.method == Method::Picking || per_subclass_bin >= self.tuning.least_bin;
        fills_bytes && per_subclass >= self.tuning.least_class
    }

    fn add_subclasses(
        &mut self,
        depth: usize,
        taken: Diagonals,
        rows: &[Row],
        sets: &[u32],
    ) -> Result<(), Abandoned> {
        let central = rows.iter().min_by_key(|row| (2 * row.number).abs_diff(self.twice_middle));
        let central = central.expect("a class that is divided has rows");
        let (mut other_rows, mut sets_left) = (Vec::with_capacity(rows.len()), vec![0; sets.len()]);
        for column in ones(central.allowed.into()) {
            let mut len = 0;
            for set in sets {
                sets_left[len] = set ^ 1 << column;
                len += (set >> column & 1) as usize;
            }
            if len == 0 {
                continue;
            }
            let queen = diagonals_of(central.number, column as u32);
            other_rows.clear();
            for &Row { number, allowed } in rows.iter().filter(|row| row.number != central.number) {
                other_rows.push(Row {
                    number,
                    allowed: allowed & !attacked_columns(number, queen) & !(1 << column),
                });
            }
            self.lister.queens_placed += 1;
            self.add_class(
                depth,
                [taken[0] | queen[0], taken[1] | queen[1]],
                &other_rows,
                &sets_left[..len],
            )?;
        }
        Ok(())
    }

    /// Moves the listed keys from `first` on into blocks, each bin starting on a new byte.
    fn pack_by_bin(&mut self, first: usize, sets: &[u32], may_leave_keys: bool) -> Result<(), Abandoned> {
        let listed = &*self.lister.listed;
        let bins = &listed.bins[first..];
        if may_leave_keys && (bins.len() as f32) < self.tuning.least_class / 2.0 {
            return Ok(());
        }
        for &bin in bins {
            self.next_slots[bin as usize] += 1;
        }
        let mut byte_bins = Vec::with_capacity(bins.len() / 8 + sets.len());
        for bin in sets.iter().map(|set| set >> 16) {
            let keys = std::mem::replace(&mut self.next_slots[bin as usize], 8 * byte_bins.len() as u32);
            byte_bins.extend(std::iter::repeat_n(bin as u16, keys.div_ceil(8) as usize));
        }
        for slots in &mut self.slots {
            slots.clear();
            slots.resize((8 * byte_bins.len()).next_multiple_of(BLOCK_KEYS), u32::MAX);
        }
        for (key, &bin) in (first..).zip(bins) {
            let slot = self.next_slots[bin as usize] as usize;
            self.next_slots[bin as usize] += 1;
            let (block, lane, bit) = (slot / BLOCK_KEYS, slot / 32 % MAX_LANES, slot % 32);
            for direction in 0..2 {
                self.slots[direction][block * BLOCK_KEYS + bit * MAX_LANES + lane] =
                    listed.diagonals[direction][key];
            }
        }
        for set in sets {
            self.next_slots[*set as usize >> 16] = 0;
        }
        for (block, bins) in byte_bins.chunks(BLOCK_KEYS / 8).enumerate() {
            let block = self.add_block(block * BLOCK_KEYS, 8 * bins.len())?;
            block.bins[..bins.len()].copy_from_slice(bins);
        }
        self.lister.listed.truncate(first);
        Ok(())
    }

    /// Moves the listed keys from `first` on into blocks, with no gaps.
    fn pack_densely(&mut self, first: usize, may_leave_keys: bool) -> Result<(), Abandoned> {
        loop {
            let listed = &*self.lister.listed;
            let waiting = listed.len() - first;
            // A key costs about 2.6 times as much in the class above, and padding as much as here.
            let is_worth_padding = !may_leave_keys || waiting % NARROW_KEYS >= NARROW_KEYS * 3 / 8;
            let len =
                if is_worth_padding { waiting } else { waiting - waiting % NARROW_KEYS }.min(BLOCK_KEYS);
            if len == 0 {
                return Ok(());
            }
            let (start, lanes) =
                (listed.len() - len, if len <= NARROW_KEYS { MAX_LANES / 2 } else { MAX_LANES });
            // Neighbours in the list are alike, and go to different lanes so that few hits share one.
            for (slots, diagonals) in self.slots.iter_mut().zip(&listed.diagonals) {
                slots.clear();
                slots.resize(BLOCK_KEYS, u32::MAX);
                for (slots, keys) in slots.chunks_mut(MAX_LANES).zip(diagonals[start..].chunks(lanes)) {
                    slots[..keys.len()].copy_from_slice(keys);
                }
            }
            let mut bins = [0; BLOCK_KEYS];
            for (bit, keys) in listed.bins[start..].chunks(lanes).enumerate() {
                for (lane, &bin) in keys.iter().enumerate() {
                    bins[32 * lane + bit] = bin as u16;
                }
            }
            self.add_block(0, len)?.bins = bins;
            self.lister.listed.truncate(start);
        }
    }

    /// Transposes the slots from `at` into a new block, whose bins are still to be written.
    fn add_block(&mut self, at: usize, len: usize) -> Result<&mut Block, Abandoned> {
        self.budget.spend(size_of::<Block>() + size_of::<Class>())?;
        let mut block = Box::new(Block { free: [[Bits([0; MAX_LANES]); 32]; 2], bins: [0; BLOCK_KEYS], len });
        let (simd, slots) = (self.lister.simd, &self.slots);
        let lanes = if block.is_narrow::<S>() { MAX_LANES / 2 } else { MAX_LANES };
        simd.enable(
            #[inline(always)]
            || {
                let all = simd.splat(u32::MAX);
                for (free, slots) in block.free.iter_mut().zip(slots) {
                    for lane in (0..lanes).step_by(S::LANES) {
                        let mut rows = [all; 32];
                        for (bit, row) in rows.iter_mut().enumerate() {
                            *row = simd.load(&slots[at..at + BLOCK_KEYS], bit * MAX_LANES + lane);
                        }
                        transpose_bits(simd, &mut rows);
                        for (free, row) in free.iter_mut().zip(rows) {
                            row.xor(all).store(&mut free.0, lane);
                        }
                    }
                }
            },
        );
        self.keys.blocks.push(block);
        Ok(self.keys.blocks.last_mut().expect("one was just added"))
    }
}
