//! Divides the order of a count's units into shards.

use super::order::{greatest_common_divisor, scale};
use crate::Error;
use std::{cmp::Ordering, fmt, ops::Range, str::FromStr};

/// One of several near-equal parts of a count. The parts add up to the total, and are the same on
/// every machine.
///
/// ```
/// use queencount::{Counter, Shard};
/// let mut total = 0;
/// for index in 1..=3 {
///     total += Counter::new(12).shard(Shard::new(index, 3)?).run()?.solutions;
/// }
/// assert_eq!(total, 14_200);
/// assert_eq!("0/3".parse::<Shard>()?, Shard::new(3, 3)?);
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The most shards that a count can have.
    pub const MAX_COUNT: u32 = 1_000_000;
    /// The whole count.
    pub const WHOLE: Shard = Shard { index: 1, count: 1 };

    /// Part `index` of `count`, from 1. Index 0 means `count`, for job arrays numbered from 0.
    pub fn new(index: u32, count: u32) -> Result<Shard, Error> {
        if !(1..=Shard::MAX_COUNT).contains(&count) || index > count {
            return Err(invalid(&format!("{index}/{count}")));
        }
        Ok(Shard {
            index: if index == 0 { count } else { index },
            count,
        })
    }

    /// Which part this is, from 1.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Its positions in the order of `units` units.
    pub(crate) fn positions(self, units: u64) -> Range<u64> {
        let boundary = |index: u32| scale(units, index.into(), self.count.into());
        boundary(self.index - 1)..boundary(self.index)
    }

    pub(crate) fn len(self, units: u64) -> u64 {
        let positions = self.positions(units);
        positions.end - positions.start
    }

    /// The shards of a cut into `count` that have a part of this one.
    pub(crate) fn overlapping(self, count: u32) -> impl Iterator<Item = Shard> {
        let ours = u64::from(self.count);
        let theirs = u64::from(count);
        let first = u64::from(self.index - 1) * theirs / ours + 1;
        (first..=(u64::from(self.index) * theirs).div_ceil(ours)).map(move |index| Shard {
            index: index as u32,
            count,
        })
    }

    pub(crate) fn start(self) -> Point {
        Point::new(self.index - 1, self.count)
    }

    pub(crate) fn end(self) -> Point {
        Point::new(self.index, self.count)
    }

    /// Then it has all of `other`'s positions, however many units there are.
    pub(crate) fn contains(self, other: Shard) -> bool {
        self.start() <= other.start() && other.end() <= self.end()
    }

    pub(crate) fn overlaps_partly(self, other: Shard) -> bool {
        let overlaps = self.start() < other.end() && other.start() < self.end();
        overlaps && !self.contains(other) && !other.contains(self)
    }
}

/// A place in a count, as a fraction of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    parts: u64,
    /// In lowest terms, so it is the least number of shards that has a boundary here.
    pub of: u64,
}

impl Point {
    fn new(parts: u32, of: u32) -> Point {
        let common = greatest_common_divisor(parts.into(), of.into());
        Point {
            parts: u64::from(parts) / common,
            of: u64::from(of) / common,
        }
    }

    /// How many shards of a cut into `count` come before this point, which must be a boundary of
    /// it.
    pub fn shards_before(self, count: u32) -> u32 {
        (self.parts * u64::from(count) / self.of) as u32
    }
}

impl Ord for Point {
    fn cmp(&self, other: &Point) -> Ordering {
        (self.parts * other.of).cmp(&(other.parts * self.of))
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Point) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn invalid(text: &str) -> Error {
    let most = Shard::MAX_COUNT;
    Error::Invalid(format!(
        "{text:?} is not a shard; write I/K, with K from 1 to {most} and I from 0 to K"
    ))
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Shard, Error> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| invalid(text))?;
        Shard::new(index, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::order::Order;

    #[test]
    fn shards_visit_every_unit_once() {
        for units in (0..70).chain([210, 1024, 2310]) {
            for count in [1, 2, 7, 100] {
                let positions = |index| Shard::new(index, count).unwrap().positions(units);
                let unit_at = |position| Order::golden(units).unit_at(position);
                let mut visited: Vec<_> = (0..count).flat_map(positions).map(unit_at).collect();
                visited.sort_unstable();
                assert_eq!(visited, (0..units).collect::<Vec<_>>());
            }
        }
    }
}
