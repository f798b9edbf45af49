//! Queens that are named one by one: `b4`, `1:2`, `(0, 1)` or `queen(1,2)`.

use super::{Boards, Claim, Notation, Purpose, Size, Spot, limit_queens};
use crate::board::CHESS_MAX_N;
use crate::notation::text::{Place, is_unseparated};
use crate::{Error, Square};

const TWO_SIZES: &str = "the facts give the board two sizes";

/// From this length on, a list is looked at whenever it has doubled, and ended if it can be no
/// solution.
const LONG_LIST: usize = 1 << 12;

pub enum Named {
    /// Two numbers that are inside no list of pairs. Alone, they are two columns or a grid's size.
    BarePair(Spot),
    Pair(Spot),
    /// `ROW:COLUMN` outside brackets, which counts from 1.
    PairFromOne(Spot),
    Chess(String),
    /// The others are facts.
    Queen(Spot),
    Blocked(Spot),
    /// 0 for rows or 1 for columns, and the first and the last of some of their numbers.
    Lines(usize, [u32; 2]),
    Size(usize),
}

/// Those of one board.
#[derive(Default)]
pub struct Squares {
    place: Place,
    /// As written: from 0 or from 1.
    pairs: Vec<Spot>,
    blocked: Vec<Spot>,
    /// Ranks count from the bottom, so they wait for the size.
    chess: Vec<(Place, String)>,
    lines: [Vec<[u32; 2]>; 2],
    size: Option<usize>,
    are_facts: bool,
    are_bare: bool,
    count_from_one: bool,
}

impl Squares {
    fn queens(&self) -> usize {
        self.pairs.len() + self.chess.len()
    }

    fn is_lone_pair(&self) -> bool {
        self.are_bare && self.queens() == 1
    }

    /// Whether it is long and already wrong, so that the rest, which may be endless, need not be
    /// read.
    fn is_hopeless(&self) -> bool {
        let Some((last, earlier)) = self.pairs.split_last() else {
            return false;
        };
        let is_due = self.pairs.len() >= LONG_LIST && self.pairs.len().is_power_of_two();
        is_due
            && earlier
                .iter()
                .any(|spot| spot[0] == last[0] || spot[1] == last[1])
    }

    /// The first line's number, if facts gave it. They also give the size.
    fn settle_lines(&mut self) -> Result<Option<u32>, Error> {
        let named = self.lines.iter_mut().zip(["rows", "columns"]);
        for (lines, name) in named.filter(|(lines, _)| !lines.is_empty()) {
            lines.sort_unstable();
            let mut next = lines[0][0].min(1) as usize;
            for &[start, end] in &*lines {
                let gap = format_args!("the facts that number the {name} leave out {next}");
                self.place.ensure(start as usize <= next, gap)?;
                next = next.max(end as usize + 1);
            }
            let n = next - lines[0][0] as usize;
            self.place
                .ensure(*self.size.get_or_insert(n) == n, TWO_SIZES)?;
        }
        Ok(self.lines.iter().find_map(|lines| Some(lines.first()?[0])))
    }
}

impl Boards {
    /// Whether the last thing read was a pair of numbers, or could be.
    pub fn is_among_pairs(&self) -> bool {
        self.block.lone_pair().is_some()
            || self
                .squares
                .as_ref()
                .is_some_and(|all| !all.pairs.is_empty())
    }

    /// Whether a line of two numbers, which could be a labelled row such as `1 1000`, is rather a
    /// square.
    pub fn expects_pair(&self, [_, cells]: Spot) -> bool {
        let width = cells.to_string().len() as u32;
        let is_size = |all: &Squares| all.is_lone_pair() && all.pairs[0] == [width, width];
        self.is_among_pairs() && !self.squares.as_ref().is_some_and(is_size)
    }

    pub fn square(&mut self, place: Place, named: Named) -> Result<(), Error> {
        // Only the second line can tell that the first was no row.
        if let Some((first_place, first)) = self.block.lone_pair() {
            self.block = Default::default();
            self.square(first_place, Named::BarePair(first))?;
        }
        self.end_grid()?;
        let are_facts = matches!(
            named,
            Named::Queen(_) | Named::Blocked(_) | Named::Lines(..) | Named::Size(_)
        );
        let first = || Squares {
            place,
            are_facts,
            are_bare: true,
            ..Squares::default()
        };
        let all = self.squares.get_or_insert_with(first);
        let mixed =
            "facts and bare squares are mixed; write queen(ROW,COLUMN) or block(ROW,COLUMN)";
        place.ensure(all.are_facts == are_facts, mixed)?;
        all.are_bare &= matches!(named, Named::BarePair(_));
        let is_queen = !matches!(named, Named::Blocked(_) | Named::Lines(..) | Named::Size(_));
        all.count_from_one |= matches!(named, Named::PairFromOne(_));
        match named {
            Named::BarePair(at) | Named::Pair(at) | Named::PairFromOne(at) | Named::Queen(at) => {
                all.pairs.push(at)
            }
            Named::Chess(name) => {
                let limit =
                    format_args!("chess notation ends at n = {CHESS_MAX_N}; write ROW:COLUMN");
                place.ensure(all.queens() < CHESS_MAX_N, limit)?;
                all.chess.push((place, name));
            }
            Named::Blocked(at) => all.blocked.push(at),
            Named::Lines(axis, range) => all.lines[axis].push(range),
            Named::Size(n) => place.ensure(*all.size.get_or_insert(n) == n, TWO_SIZES)?,
        }
        let lines = all.lines[0].len().max(all.lines[1].len());
        limit_queens(place, all.queens().max(all.blocked.len()).max(lines))?;
        if self.purpose == Purpose::Solutions && is_queen && all.is_hopeless() {
            let highest = all
                .pairs
                .iter()
                .flatten()
                .max()
                .map_or(0, |&number| number as usize);
            if lines == 0 {
                all.size.get_or_insert(all.queens().max(highest + 1));
            }
            return self.finish_squares();
        }
        Ok(())
    }

    /// The facts of a puzzle go on to the end of the text, and those of a solution until it has
    /// queens.
    pub fn end_squares(&mut self) -> Result<(), Error> {
        let goes_on = |all: &Squares| all.are_facts && (self.is_puzzle() || all.queens() == 0);
        if self.squares.as_ref().is_none_or(goes_on) {
            Ok(())
        } else {
            self.finish_squares()
        }
    }

    /// Squares may stand one to a line, but `a1` above a longer line is the 1x1 solution.
    pub fn end_lone_square(&mut self) -> Result<(), Error> {
        let is_lone =
            |all: &Squares| all.queens() == 1 && (all.count_from_one || !all.chess.is_empty());
        let is_over = self.squares.as_ref().is_some_and(is_lone) && !self.is_puzzle();
        if is_over {
            self.finish_squares()
        } else {
            Ok(())
        }
    }

    /// Above a grid, `8 8` is its size.
    pub fn end_squares_before_row(&mut self) -> Result<(), Error> {
        let is_size = |all: &mut Squares| {
            all.is_lone_pair() && matches!(all.pairs[0], [a, b] if a == b && a > 1)
        };
        let Some(Squares { place, pairs, .. }) = self.squares.take_if(is_size) else {
            return self.end_squares();
        };
        self.size(Size {
            line: place,
            number: place,
            n: pairs[0][0] as usize,
        })
    }

    pub fn finish_squares(&mut self) -> Result<(), Error> {
        let Some(mut all) = self.squares.take() else {
            return Ok(());
        };
        let place = all.place;
        let queens = all.queens();
        let first_line = all.settle_lines()?;
        // A solver's answers are all of one board, so a shorter one lacks queens.
        let last = self
            .last
            .filter(|&(n, notation)| all.are_facts && notation == Notation::Facts && n > queens);
        let size = all
            .size
            .or(self.likely_size().filter(|&n| n > 0))
            .or(last.map(|(n, _)| n));
        if all.is_lone_pair() && size.is_none() {
            // Two solutions with their columns run together, of which one is wrong.
            let lists = all.pairs[0].map(|number| number.to_string());
            if lists[0].len() == lists[1].len() && lists.iter().any(|list| is_unseparated(list)) {
                return lists.iter().try_for_each(|list| self.digits(place, list));
            }
            return self.columns(place, all.pairs[0].to_vec(), None);
        }
        let n = size.unwrap_or(queens);
        limit_queens(place, n)?;
        let numbers = || {
            all.pairs
                .iter()
                .chain(&all.blocked)
                .flatten()
                .map(|&number| number as usize)
        };
        let shown = match numbers().min() {
            Some(0) => Some(0),
            _ => (all.are_facts || numbers().any(|number| number >= n)).then_some(1),
        };
        let stated = first_line.or(all.count_from_one.then_some(1));
        let known = stated
            .or(self.summary.base)
            .or(shown)
            .filter(|_| numbers().next().is_some());
        let base = known.unwrap_or(1);
        if self.is_puzzle() {
            // A judge's `n n`, or `n k` above k squares.
            let is_size = |&[a, b]: &Spot| {
                a as usize == n && queens < n && [n, queens - 1].contains(&(b as usize))
            };
            let advice = "write the queens as ROW:COLUMN, from 1";
            let may_be_size = all.are_bare && all.pairs.first().is_some_and(is_size);
            place.ensure(
                !may_be_size,
                format_args!("this could be a size or a queen; {advice}"),
            )?;
            let is_clear = known.is_some() || all.pairs.is_empty() || size.is_none();
            place.ensure(
                is_clear,
                format_args!("these squares could count from 0 or from 1; {advice}"),
            )?;
        }
        let end = if all.count_from_one { n } else { usize::MAX };
        for spot in all.pairs.iter_mut().chain(&mut all.blocked) {
            let [row, column] = *spot;
            let last = (n + base as usize).saturating_sub(1);
            let off = format_args!(
                "{row}:{column} is off the board: rows and columns run from {base} to {last}"
            );
            place.ensure(
                row.min(column) >= base && row.max(column) as usize <= end,
                off,
            )?;
            *spot = [row - base, column - base];
        }
        for (place, name) in all.chess {
            let Square { row, column } =
                Square::parse(&name, n).map_err(|error| place.error(error))?;
            all.pairs.push([row as u32, column as u32]);
        }
        // The number of queens is the size only if they fill the board.
        let fills_board = || {
            n > 0 && (0..n.min(64) as u32).all(|row| all.pairs.iter().any(|spot| spot[0] == row))
        };
        let has_size = size.is_some() || !self.is_puzzle() || fills_board();
        place.ensure(
            has_size,
            "the size is missing; give N, or add a line such as `n = 8`",
        )?;
        self.summary.base = known.or(self.summary.base);
        let notation = if all.are_facts {
            Notation::Facts
        } else {
            Notation::Squares
        };
        self.claim(Claim {
            place,
            notation,
            n,
            base,
            queens: all.pairs,
            blocked: all.blocked,
        })
    }
}
