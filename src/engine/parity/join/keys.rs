//! Lists an arm's placements class by class.

use super::blocks::{Blocks, Packer};
use super::{Budget, Method, Tuning};
use crate::board::ones;
use crate::engine::kernel::Row;
use crate::engine::parity::Abandoned;
use crate::engine::parity::arm::{Diagonals, Lister, attacked_columns, diagonals_of};
use crate::simd::Simd;
use std::ops::Range;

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

pub(in crate::engine::parity) struct Keys {
    pub(super) classes: Vec<Class>,
    pub(super) blocks: Blocks,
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
            packer: Packer::new(lister.simd, sets.len(), budget),
            lister,
            method,
            tuning,
            // Queens in central rows attack the most.
            twice_middle: rows.last().map_or(0, |last| rows[0].number + last.number),
            classes: Vec::new(),
        };
        builder.add_class(0, [0; 2], rows, sets)?;
        budget.spend(size_of::<Class>() * builder.classes.capacity())?;
        Ok(Keys { classes: builder.classes, blocks: builder.packer.blocks })
    }
}

struct Builder<'a, 'b, S> {
    lister: &'a mut Lister<'b, S>,
    method: Method,
    tuning: &'a Tuning,
    twice_middle: u32,
    classes: Vec<Class>,
    packer: Packer<'a, S>,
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
        let (index, first_key) = (self.classes.len(), self.lister.listed.len());
        self.classes.push(Class { depth, taken, blocks: 0..0, end: 0 });
        if self.is_worth_dividing(rows, sets) {
            self.add_subclasses(depth + 1, taken, rows, sets)?;
        } else {
            self.lister.list::<0>(rows, sets, taken)?;
        }

        let first_block = self.packer.blocks.len();
        let (listed, may_leave_keys) = (&mut *self.lister.listed, depth > 0);
        let are_few = ((listed.len() - first_key) as f32) < self.tuning.least_class / 2.0;
        match self.method {
            Method::Summing if may_leave_keys && are_few => {}
            Method::Summing => self.packer.pack_by_bin(listed, first_key, sets)?,
            Method::Picking => self.packer.pack_densely(listed, first_key, may_leave_keys)?,
        }
        let (blocks, end) = (first_block..self.packer.blocks.len(), self.classes.len());
        if blocks.is_empty() && end == index + 1 {
            self.classes.pop();
        } else {
            self.classes[index] = Class { depth, taken, blocks, end };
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
}
