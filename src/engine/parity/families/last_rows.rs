//! Counts the ways to add two more queens to a list, for every member of a family at once, without
//! listing them.
//!
//! With the entries on their side, one load gives the entries that leave a column's square free, in
//! a lane for each row. Each member picks its own two rows from that. For two columns, the entries
//! that are free on both squares are then one AND away.

use super::cover::Family;
use super::lists::planes_of;
use super::subsets::{Ending, LastColumns};
use super::transposed::OpenSquares;
use crate::engine::parity::cell::{Columns, Parity};
use crate::simd::sideways::{Counts, Planes, SIDEWAYS_LANES, Sideways};
use crate::simd::{Beside, WordLine, array_of};

/// The most groups that are counted at a time. More would not stay in the first cache.
const GROUPS: usize = 31;

/// The entries of a group that leave a column's squares free: that in each member's first row, and
/// that in its second.
type Free<W> = [<W as Sideways>::Lanes; 2];

#[derive(Clone, Copy)]
struct Column<W: Sideways> {
    planes: [usize; 2],
    /// For the first of each member's own rows, and for the second. A square that is not open picks
    /// nothing.
    pickers: [W::Lanes; 2],
}

/// Those of one family.
pub struct LastRows<W: Sideways> {
    sideways: W,
    columns: [Column<W>; 16],
    /// By the gap between two columns, the members whose two queens would not attack each other.
    at_peace: [Counts; 16],
}

/// Room for some groups of a list while they are counted.
pub struct Turned<W: Sideways> {
    planes: [Planes; GROUPS],
    /// For every two columns in turn, and then by group.
    free: [[[Free<W>; 2]; GROUPS]; 8],
}

impl<W: Sideways> Turned<W> {
    pub fn new(sideways: W) -> Turned<W> {
        Turned {
            planes: [Planes::default(); GROUPS],
            free: [[[[sideways.no_sums(); 2]; 2]; GROUPS]; 8],
        }
    }
}

impl<W: Sideways> LastRows<W> {
    /// `open` has each row's open squares. The family's rows have this `parity`.
    pub fn new(sideways: W, family: &Family, parity: Parity, open: &OpenSquares) -> LastRows<W> {
        // For the first of each member's own rows, and for the second.
        let mut own_rows = [[None; SIDEWAYS_LANES]; 2];
        let mut at_peace = [[u16::MAX; SIDEWAYS_LANES]; 16];
        for (lane, member) in family.members.iter().enumerate() {
            let upper = member.own_rows.bits().trailing_zeros() as u8;
            let lower = member.own_rows.bits().ilog2() as u8;
            own_rows[0][lane] = Some(upper);
            own_rows[1][lane] = Some(lower);
            // They attack each other if their columns are as far apart as their rows.
            at_peace[usize::from(lower - upper)][lane] = 0;
        }
        let open_anywhere = Columns::new(open.iter().fold(0, |all, row| all | row.bits()));
        let nobody = sideways.picker([None; SIDEWAYS_LANES]);
        let column = |index: usize| {
            let column = Parity::Odd.line(index);
            let is_open = |row: &u8| open[parity.line(usize::from(*row))].contains(column);
            let picker = |rows: &[Option<u8>; SIDEWAYS_LANES]| {
                sideways.picker(array_of(|lane| rows[lane].filter(is_open)))
            };
            Column {
                planes: planes_of(parity.line(0), column),
                pickers: if open_anywhere.contains(column) {
                    [picker(&own_rows[0]), picker(&own_rows[1])]
                } else {
                    [nobody; 2]
                },
            }
        };
        LastRows {
            sideways,
            columns: array_of(column),
            at_peace,
        }
    }

    /// Adds to the `counts` of the endings that the `last` columns give so many `groups` of a
    /// `list`.
    #[inline(always)]
    pub fn count(
        &self,
        list: &[WordLine],
        groups: usize,
        last: LastColumns,
        turned: &mut Turned<W>,
        counts: &mut [Counts],
    ) {
        // Each group adds to a sum twice.
        let at_a_time = GROUPS.min(W::ROOM / 2);
        let mut done = 0;
        while done < groups {
            let planes = &mut turned.planes[..at_a_time.min(groups - done)];
            for planes in &mut *planes {
                self.sideways.turn(list, done, planes);
                done += 1;
            }
            let mut left = last;
            let columns = last.columns.count_ones() as usize;
            for two in 0..columns / 2 {
                self.add_columns::<2>(planes, &mut left, &mut turned.free[..=two], counts);
            }
            if columns % 2 == 1 {
                self.add_columns::<1>(planes, &mut left, &mut turned.free[..=columns / 2], counts);
            }
        }
    }

    /// Takes the next `N` of the columns that are `left`, and counts the endings in which one of
    /// them is the later. The last of `free` is for them; the others have the columns before.
    ///
    /// Columns go in twos, so that each load serves two endings.
    #[inline(always)]
    fn add_columns<const N: usize>(
        &self,
        planes: &[Planes],
        left: &mut LastColumns,
        free: &mut [[[Free<W>; 2]; GROUPS]],
        counts: &mut [Counts],
    ) {
        let sideways = self.sideways;
        let (ours, earlier) = free.split_last_mut().expect("there is one for these");
        let ours = &mut ours[..planes.len()];
        let mut columns = [self.columns[0]; N];
        let mut endings: [&[Ending]; N] = [&[]; N];
        for index in 0..N {
            columns[index] = self.columns[left.columns.trailing_zeros() as usize % 16];
            left.columns &= left.columns - 1;
            endings[index] = left
                .endings
                .split_off(..2 * earlier.len() + index)
                .expect("it has one for every two columns");
        }

        let mut between_ours = sideways.no_sums();
        for (ours, planes) in ours.iter_mut().beside(planes) {
            for (ours, column) in ours.iter_mut().beside(&columns) {
                let by_row = sideways.in_neither(planes, column.planes[0], column.planes[1]);
                *ours = [
                    sideways.pick(by_row, column.pickers[0]),
                    sideways.pick(by_row, column.pickers[1]),
                ];
            }
            between_ours = self.add_both_ways(between_ours, ours[0], ours[1]);
        }
        if N == 2 {
            self.add_to(counts, endings[N - 1][2 * earlier.len()], between_ours);
        }

        for (index, theirs) in earlier.iter().enumerate() {
            let mut sums = [[sideways.no_sums(); 2]; N];
            for (ours, theirs) in ours.iter().beside(&theirs[..planes.len()]) {
                for (sums, &ours) in sums.iter_mut().beside(ours) {
                    sums[0] = self.add_both_ways(sums[0], ours, theirs[0]);
                    sums[1] = self.add_both_ways(sums[1], ours, theirs[1]);
                }
            }
            for (sums, endings) in sums.iter().beside(endings) {
                self.add_to(counts, endings[2 * index], sums[0]);
                self.add_to(counts, endings[2 * index + 1], sums[1]);
            }
        }
    }

    /// Either of two columns can have the queen of the first row.
    #[inline(always)]
    fn add_both_ways(&self, sums: W::Lanes, a: Free<W>, b: Free<W>) -> W::Lanes {
        let sums = self.sideways.add_common(sums, a[0], b[1]);
        self.sideways.add_common(sums, a[1], b[0])
    }

    #[inline(always)]
    fn add_to(&self, counts: &mut [Counts], ending: Ending, sums: W::Lanes) {
        let at_peace = &self.at_peace[usize::from(ending.gap % 16)];
        self.sideways
            .add_to(&mut counts[usize::from(ending.place)], sums, at_peace);
    }
}
