//! The sets of odd columns that a colour is wanted for, and all the smaller ones that lead to them.
//!
//! After `k` rows have been added to the fixed arm, a placement has used `k` odd columns. It is
//! kept in the list of that set, if the set is part of a wanted one.

use crate::board::ones;
use crate::engine::parity::cell::ColumnMask;
use crate::simd::Beside;

const UNWANTED: u16 = u16::MAX;

/// Bit `j` of a set is column `2j + 1`.
pub struct Subsets {
    /// By size. The last are the wanted ones, in their given order.
    pub by_size: Vec<Vec<u16>>,
    /// For each set, its place among those of its size.
    places: Box<[u16; 1 << 16]>,
    /// For each set that is two columns short, the columns that lead on to a wanted one.
    last_columns: Vec<u16>,
    /// For each of those sets in turn, every two of those columns: by the later one, and then the
    /// earlier.
    endings: Vec<Ending>,
}

/// How one set that is two columns short can end.
#[derive(Clone, Copy)]
pub struct LastColumns<'a> {
    /// Those that lead on to a wanted set.
    pub columns: u16,
    /// Every two of them: by the later one, and then the earlier.
    pub endings: &'a [Ending],
}

/// Two more columns for a set.
#[derive(Clone, Copy)]
pub struct Ending {
    /// Of the set that they make; one past the last if that is not wanted.
    pub place: u16,
    pub gap: u8,
}

impl Subsets {
    /// There must be some, all of one size, which is two or more.
    pub fn new(wanted: impl Iterator<Item = ColumnMask>) -> Subsets {
        let wanted: Vec<_> = wanted.map(|mask| mask.bits() as u16).collect();
        let mut places: Box<[u16; 1 << 16]> = vec![UNWANTED; 1 << 16]
            .try_into()
            .expect("it has that length");
        let past_the_last = wanted.len() as u16;
        let mut by_size = vec![wanted];
        while by_size[0] != [0] {
            let smaller = by_size[0]
                .iter()
                .flat_map(|&set| ones(set.into()).map(move |column| set ^ 1 << column));
            let is_new =
                |&set: &u16| std::mem::replace(&mut places[usize::from(set)], 0) == UNWANTED;
            let mut smaller: Vec<_> = smaller.filter(is_new).collect();
            smaller.sort_unstable();
            by_size.insert(0, smaller);
        }
        for (place, &set) in by_size.iter().flat_map(|sets| (0..).zip(sets)) {
            places[usize::from(set)] = place;
        }

        let mut last_columns = Vec::new();
        let mut endings = Vec::new();
        for &set in &by_size[by_size.len() - 3] {
            let columns = ones((!set).into())
                .filter(|column| places[usize::from(set | 1 << column)] != UNWANTED);
            let columns: Vec<_> = columns.collect();
            for (index, later) in columns.iter().enumerate() {
                endings.extend(columns[..index].iter().map(|earlier| Ending {
                    place: places[usize::from(set | 1 << later | 1 << earlier)].min(past_the_last),
                    gap: (later - earlier) as u8,
                }));
            }
            last_columns.push(columns.iter().map(|column| 1 << column).sum());
        }
        Subsets {
            by_size,
            places,
            last_columns,
            endings,
        }
    }

    /// Each set that is two columns short, and how it can end.
    #[inline(always)]
    pub fn two_short(&self) -> impl Iterator<Item = (u16, LastColumns<'_>)> {
        let mut rest = &self.endings[..];
        let last_columns = self.last_columns.iter().map(move |&columns| {
            let count = columns.count_ones() as usize;
            let endings = rest
                .split_off(..count * (count - 1) / 2)
                .expect("it has one for every two columns");
            LastColumns { columns, endings }
        });
        let sets = &self.by_size[self.by_size.len() - 3];
        sets.iter().copied().beside(last_columns)
    }

    #[inline(always)]
    pub fn place_of(&self, set: u16) -> usize {
        self.places[usize::from(set)].into()
    }
}
