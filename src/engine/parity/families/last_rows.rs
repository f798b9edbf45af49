//! Counts the ways to add two more queens to a list, for every member of a family at once, without
//! listing them.
//!
//! With the entries on their side, one load gives the entries that leave a column's square free, in
//! a lane for each row. Each member picks its own two rows from that. For two columns, the entries
//! that are free on both squares are then one AND away.

use super::cover::Family;
use super::lists::{List, planes_of};
use super::subsets::{Ending, LastColumns};
use super::transposed::OpenSquares;
use crate::board::ones;
use crate::engine::parity::cell::{Columns, Parity};
use crate::simd::array_of;
use crate::simd::blocks::COLUMNS;
use crate::simd::sideways::{Counts, Planes, SIDEWAYS_LANES, Sideways};

/// The most groups that any back end counts at a time.
const MOST_GROUPS: usize = 15;

/// The entries of a group that leave a column's squares free: that in each member's first row, and
/// that in its second.
type Free<W> = [<W as Sideways>::Lanes; 2];

/// The last two rows of each member of one family.
pub struct LastRows<W: Sideways> {
    sideways: W,
    parity: Parity,
    /// By column: for the first of each member's own rows, and for the second. A square that is not
    /// open picks nothing.
    pickers: [[W::Lanes; 2]; COLUMNS],
    /// By the gap between two columns, the members whose two queens would not attack each other.
    at_peace: [Counts; 16],
}

/// Room for some groups of a list while they are counted.
pub struct Turned<W: Sideways> {
    planes: [Planes; MOST_GROUPS],
    /// For each column in turn, and then by group.
    free: [Free<W>; COLUMNS * MOST_GROUPS],
}

impl<W: Sideways> Turned<W> {
    pub fn new(sideways: W) -> Turned<W> {
        Turned {
            planes: [Planes::default(); MOST_GROUPS],
            free: [[sideways.no_sums(); 2]; COLUMNS * MOST_GROUPS],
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
        let pickers = |index: usize| {
            let column = Parity::Odd.line(index);
            let is_open = |row: &u8| open[parity.line(usize::from(*row))].contains(column);
            let picker = |rows: &[Option<u8>; SIDEWAYS_LANES]| {
                sideways.picker(array_of(|lane| rows[lane].filter(is_open)))
            };
            if open_anywhere.contains(column) {
                [picker(&own_rows[0]), picker(&own_rows[1])]
            } else {
                [nobody; 2]
            }
        };
        LastRows {
            sideways,
            parity,
            pickers: array_of(pickers),
            at_peace,
        }
    }

    /// Adds to the `counts` of the endings that the `last` columns give a `list`. Returns how many
    /// times it counted a group for an ending.
    #[inline(always)]
    pub fn count(
        &self,
        list: List,
        last: &LastColumns,
        turned: &mut Turned<W>,
        counts: &mut [Counts],
    ) -> usize {
        // Each group takes two registers, and adds to a sum twice.
        const { assert!(W::REGISTERS <= 2 * MOST_GROUPS && W::REGISTERS <= W::ROOM) };
        let at_a_time = W::REGISTERS / 2;
        let groups = list.entries.div_ceil(W::GROUP);
        let mut done = 0;
        while done < groups {
            macro_rules! by_groups {
                ($($groups:literal)*) => {
                    match at_a_time.min(groups - done) {
                        $($groups if const { 2 * $groups <= W::REGISTERS } => {
                            self.count_groups::<$groups>(list, done, last, turned, counts)
                        })*
                        _ => unreachable!("some are left"),
                    }
                };
            }
            by_groups!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
            done += at_a_time;
        }
        groups * last.endings.len()
    }

    /// Counts `G` groups, from `first_group` on. Their number is a constant so that one column's
    /// entries stay in registers, and no loop within an ending is left for the CPU to guess.
    #[inline(always)]
    fn count_groups<const G: usize>(
        &self,
        list: List,
        first_group: usize,
        last: &LastColumns,
        turned: &mut Turned<W>,
        counts: &mut [Counts],
    ) {
        let sideways = self.sideways;
        let planes = &mut turned.planes[..G];
        for (group, planes) in planes.iter_mut().enumerate() {
            sideways.turn(list.lines, first_group + group, planes);
        }
        let free = turned.free.as_chunks_mut::<G>().0;
        let mut endings = &last.endings[..];
        for (index, column) in ones(last.columns.into()).enumerate() {
            let pickers = self.pickers[column % COLUMNS];
            let [first, second] =
                planes_of(self.parity.line(0), Parity::Odd.line(column % COLUMNS));
            let mut ours = [[sideways.no_sums(); 2]; G];
            for group in 0..G {
                let by_row = sideways.in_neither(&planes[group], first, second);
                ours[group] = [
                    sideways.pick(by_row, pickers[0]),
                    sideways.pick(by_row, pickers[1]),
                ];
            }
            free[index] = ours;
            let these = endings
                .split_off(..index)
                .expect("it has one for every two columns");
            let theirs = &free[..index];
            for earlier in 0..index {
                let ending = these[earlier];
                let theirs = &theirs[earlier];
                let mut sums = sideways.no_sums();
                for group in 0..G {
                    sums = self.add_both_ways(sums, ours[group], theirs[group]);
                }
                self.add_to(counts, ending, sums);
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
