//! The sets of odd columns that a colour is wanted for, and all the smaller ones that lead to them.
//!
//! After `k` rows have been added to the fixed arm, a placement has used `k` odd columns. It is
//! kept in the list of that set, if the set is part of a wanted one.

use crate::board::ones;
use crate::engine::parity::cell::ColumnMask;
use std::ops::Range;

const UNWANTED: u16 = u16::MAX;

/// Bit `j` of a set is column `2j + 1`. A set's *place* is its number among those of its size. The
/// wanted ones keep their given order.
pub struct Subsets {
    /// By size, up to the sets that are two columns short; then for each set in turn, a step from
    /// each of its columns.
    steps: Vec<Vec<Step>>,
    /// For each set that is two columns short.
    last_columns: Vec<LastColumns>,
}

/// One way to reach a set: from the set that lacks one of its columns.
#[derive(Clone, Copy)]
pub struct Step {
    /// Of that smaller set.
    pub place: u16,
    pub column: u8,
}

/// How one set that is two columns short can end.
pub struct LastColumns {
    /// Those that lead on to a wanted set.
    pub columns: u16,
    /// Every two of them: by the later one, and then the earlier.
    pub endings: Box<[Ending]>,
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
        let mut places = vec![UNWANTED; 1 << 16];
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
        let place_of = |set: u16| places[usize::from(set)];

        let steps_to = |&set: &u16| {
            ones(set.into()).map(move |column| Step {
                place: place_of(set ^ 1 << column),
                column: column as u8,
            })
        };
        let last_columns = |&set: &u16| {
            let leads_on = |column: &usize| place_of(set | 1 << column) != UNWANTED;
            let columns: Vec<_> = ones((!set).into()).filter(leads_on).collect();
            let endings = columns.iter().enumerate().flat_map(|(index, later)| {
                columns[..index].iter().map(move |earlier| Ending {
                    place: place_of(set | 1 << later | 1 << earlier).min(past_the_last),
                    gap: (later - earlier) as u8,
                })
            });
            LastColumns {
                columns: columns.iter().map(|column| 1 << column).sum(),
                endings: endings.collect(),
            }
        };
        let listed = &by_size[..by_size.len() - 2];
        Subsets {
            steps: Vec::from_iter(
                listed
                    .iter()
                    .map(|sets| sets.iter().flat_map(steps_to).collect()),
            ),
            last_columns: listed[listed.len() - 1].iter().map(last_columns).collect(),
        }
    }

    /// For each set that is two columns short, how it can end.
    pub fn last_columns(&self) -> &[LastColumns] {
        &self.last_columns
    }

    /// The number of sets of one `size`.
    pub fn count(&self, size: usize) -> usize {
        self.steps[size].len().checked_div(size).unwrap_or(1)
    }

    /// Of any size that has lists.
    pub fn most_of_one_size(&self) -> usize {
        let counts = (0..self.steps.len()).map(|size| self.count(size));
        counts.max().unwrap_or(1)
    }

    /// The steps to each of the sets at some `places`. Their `size` is not 0.
    #[inline(always)]
    pub fn steps_to(&self, size: usize, places: Range<usize>) -> impl Iterator<Item = &[Step]> {
        self.steps[size][size * places.start..size * places.end].chunks(size)
    }
}
