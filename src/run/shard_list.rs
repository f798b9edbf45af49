//! A sequence of shards, held as runs of neighbours: a count can lack a million shards, and must
//! not spend its memory on naming them.

use crate::{Error, Shard};
use std::collections::VecDeque;
use std::str::FromStr;

/// Some shards, in order. As text, it is their numbers and ranges of numbers, and then how many the
/// count has.
///
/// ```
/// let list: queencount::run::ShardList = "1,7-9/16".parse()?;
/// assert_eq!(Vec::from_iter(list.iter().map(|shard| shard.index())), [1, 7, 8, 9]);
/// assert_eq!(list.ranges(), ["1/16", "7-9/16"]);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShardList {
    runs: VecDeque<Neighbours>,
}

/// The shards from `first` to `last`, of a cut into `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Neighbours {
    first: u32,
    last: u32,
    count: u32,
}

impl Neighbours {
    fn shard(self, index: u32) -> Shard {
        Shard::new(index, self.count).expect("a run holds only valid shards")
    }
}

impl ShardList {
    /// The shards, in order.
    pub fn iter(&self) -> impl Iterator<Item = Shard> {
        self.runs
            .iter()
            .flat_map(|&run| (run.first..=run.last).map(move |index| run.shard(index)))
    }

    /// How many shards it has.
    pub fn len(&self) -> usize {
        self.runs
            .iter()
            .map(|run| (run.last - run.first + 1) as usize)
            .sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Each run of neighbours as text: `3/8`, `5-7/8`.
    pub fn ranges(&self) -> Vec<String> {
        let text = |&Neighbours { first, last, count }: &Neighbours| {
            if first == last {
                format!("{first}/{count}")
            } else {
                format!("{first}-{last}/{count}")
            }
        };
        self.runs.iter().map(text).collect()
    }

    pub(crate) fn push(&mut self, shard: Shard) {
        self.push_range(shard, shard);
    }

    /// Adds `first`, `last` and all between them, which are of one cut.
    pub(crate) fn push_range(&mut self, first: Shard, last: Shard) {
        let new = Neighbours {
            first: first.index(),
            last: last.index(),
            count: first.count(),
        };
        match self.runs.back_mut() {
            Some(run) if run.count == new.count && run.last + 1 == new.first => run.last = new.last,
            _ => self.runs.push_back(new),
        }
    }

    pub(crate) fn pop_front(&mut self) -> Option<Shard> {
        let first = self.iter().next()?;
        self.remove(first);
        Some(first)
    }

    /// Returns whether the list had it.
    pub(crate) fn remove(&mut self, shard: Shard) -> bool {
        let index = shard.index();
        let holds_it = |run: &Neighbours| {
            run.count == shard.count() && (run.first..=run.last).contains(&index)
        };
        let Some(place) = self.runs.iter().position(holds_it) else {
            return false;
        };
        let run = self.runs.remove(place).expect("it was just found");
        if index < run.last {
            self.runs.insert(
                place,
                Neighbours {
                    first: index + 1,
                    ..run
                },
            );
        }
        if run.first < index {
            self.runs.insert(
                place,
                Neighbours {
                    last: index - 1,
                    ..run
                },
            );
        }
        true
    }
}

impl FromIterator<Shard> for ShardList {
    fn from_iter<I: IntoIterator<Item = Shard>>(shards: I) -> ShardList {
        let mut list = ShardList::default();
        for shard in shards {
            list.push(shard);
        }
        list
    }
}

impl From<Shard> for ShardList {
    fn from(shard: Shard) -> ShardList {
        ShardList::from_iter([shard])
    }
}

impl FromStr for ShardList {
    type Err = Error;

    fn from_str(text: &str) -> Result<ShardList, Error> {
        let is_a_list = text.contains(',') || text.trim_start_matches('-').contains('-');
        if !is_a_list {
            return text.parse::<Shard>().map(ShardList::from);
        }
        parse_list(text).ok_or_else(|| {
            Error::Invalid(format!(
                "{text:?} is not a list of shards; write it as in 1,3,7-9/16, with numbers from 1 \
                 to the one \
                 after the slash, and each shard once"
            ))
        })
    }
}

fn parse_list(text: &str) -> Option<ShardList> {
    let (ranges, count) = text.split_once('/')?;
    let count = count.parse().ok()?;
    let shard =
        |index: &str| Shard::new(index.parse().ok().filter(|&index| index > 0)?, count).ok();
    let mut list = ShardList::default();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let first = shard(first)?;
        let last = shard(last)?;
        // Whoever adds up the printed parts would count a repeated shard twice.
        let repeats = list
            .runs
            .iter()
            .any(|run| run.first <= last.index() && first.index() <= run.last);
        if repeats || last.index() < first.index() {
            return None;
        }
        list.push_range(first, last);
    }
    Some(list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_a_shard_out_splits_its_run() {
        let mut list: ShardList = "1-1000000/1000000".parse().unwrap();
        let fifth = Shard::new(5, 1_000_000).unwrap();
        assert!(list.remove(fifth));
        assert!(!list.remove(fifth));
        assert!(!list.remove(Shard::new(6, 8).unwrap()));
        assert_eq!(list.pop_front().map(Shard::index), Some(1));
        assert_eq!(list.ranges(), ["2-4/1000000", "6-1000000/1000000"]);
        assert_eq!(list.len(), 999_998);
    }

    #[test]
    fn a_list_names_each_shard_once_and_within_its_cut() {
        for text in [
            "1,1/4", "1-3,2/4", "3-2/4", "0-2/4", "1,5/4", "1,/4", "1,2", "1/4,2/4",
        ] {
            assert!(text.parse::<ShardList>().is_err(), "{text}");
        }
        assert_eq!(
            "4,1,2/4".parse::<ShardList>().unwrap().ranges(),
            ["4/4", "1-2/4"]
        );
    }
}
