//! Counts the ways to add two more queens to a list, for every member of a family at once, without
//! listing them.
//!
//! With the entries on their side, one load gives the entries that leave a column's square free, in
//! a lane for each row. Each member picks its own two rows from that. For two columns, the entries
//! that are free on both squares are then one AND away.

use super::cover::Family;
use super::lists::planes_of;
use super::subsets::Ending;
use super::transposed::OpenSquares;
use crate::board::ones;
use crate::engine::parity::cell::{Columns, Parity};
use crate::simd::sideways::{Counts, Planes, SIDEWAYS_LANES, Sideways};
use crate::simd::{Beside, array_of};

/// The most groups that are counted at a time. The loops are compiled for each number of them, as
/// most lists are short.
const GROUPS: usize = 15;

#[derive(Clone, Copy)]
struct Column<W: Sideways> {
    planes: [usize; 2],
    /// For the first of each member's own rows, and for the second. A square that is not open picks
    /// nothing.
    pickers: [W::Lanes; 2],
}

pub struct LastRows<W: Sideways> {
    sideways: W,
    columns: [Column<W>; 16],
    /// By the gap between two columns, the members whose two queens would not attack each other.
    at_peace: [Counts; 16],
    planes: [Planes; GROUPS],
    /// For each column in turn and each group: the entries that leave each member's first square
    /// free, and its second.
    squares: [[W::Lanes; 2]; 16 * GROUPS],
}

impl<W: Sideways> LastRows<W> {
    /// `open` has each row's open squares. The family's rows have this `parity`.
    #[inline(always)]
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
        let planes = [Planes::default(); GROUPS];
        let squares = [[sideways.no_sums(); 2]; 16 * GROUPS];
        LastRows {
            sideways,
            columns: array_of(column),
            at_peace,
            planes,
            squares,
        }
    }

    /// Adds to the `counts` of the `endings` that every two of these `columns` give a `list`, which
    /// has whole groups.
    #[inline(always)]
    pub fn count(&mut self, list: &[u64], columns: u16, endings: &[Ending], counts: &mut [Counts]) {
        const { assert!(2 * GROUPS <= W::ROOM) };
        for part in list.chunks(GROUPS * W::GROUP) {
            macro_rules! by_groups {
                ($($groups:literal)*) => {
                    match part.len() / W::GROUP {
                        $($groups => self.count_groups::<$groups>(part, columns, endings, counts),)*
                        _ => unreachable!("it has whole groups"),
                    }
                };
            }
            by_groups!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
    }

    #[inline(always)]
    fn count_groups<const G: usize>(
        &mut self,
        list: &[u64],
        columns: u16,
        mut endings: &[Ending],
        counts: &mut [Counts],
    ) {
        let sideways = self.sideways;
        let planes = &mut self.planes[..G];
        for (planes, group) in planes.iter_mut().beside(list.chunks_exact(W::GROUP)) {
            sideways.turn(group, planes);
        }
        let squares = self.squares.as_chunks_mut::<G>().0;
        for (index, column) in ones(columns.into()).enumerate() {
            let Column {
                planes: [first, second],
                pickers,
            } = self.columns[column % 16];
            let mut ours = [[sideways.no_sums(); 2]; G];
            for group in 0..G {
                let by_row = sideways.in_neither(&planes[group], first, second);
                ours[group] = [
                    sideways.pick(by_row, pickers[0]),
                    sideways.pick(by_row, pickers[1]),
                ];
            }
            squares[index] = ours;
            let these = endings
                .split_off(..index)
                .expect("it has one for every two columns");
            for (ending, theirs) in these.iter().beside(&*squares) {
                let mut sums = sideways.no_sums();
                for group in 0..G {
                    sums = sideways.add_common(sums, ours[group][0], theirs[group][1]);
                    sums = sideways.add_common(sums, ours[group][1], theirs[group][0]);
                }
                let at_peace = &self.at_peace[usize::from(ending.gap % 16)];
                sideways.add_to(&mut counts[usize::from(ending.place)], sums, at_peace);
            }
        }
    }
}
