//! Where a list of squares ends, and whether lists count from 0 or from 1.

use super::claim::{Claim, Notation, Spot, too_many_queens};
use super::squares::{Base, Fact, Named, Squares};
use super::{Boards, Purpose, Row, Run};
use crate::Error;
use crate::notation::text::Place;

/// What the grammar finds in a list.
pub enum Item {
    Run(Run),
    /// With the brackets around it.
    Row(Row, usize),
    /// Outside brackets, `ROW:COLUMN` counts from 1.
    Pair {
        place: Place,
        pair: Spot,
        counts_from_one: bool,
    },
    ChessSquare(Place, String),
    Fact(Place, Fact),
    Fen(Claim),
    Json {
        place: Place,
        columns: Vec<u32>,
        n: Option<usize>,
    },
    /// A list with nothing in it, and the brackets around that.
    Empty(Place, usize),
    EndOfRows,
    EndOfSquares,
}

/// Only n = 0, 2 and 3 are written with no solutions.
const MAX_EMPTY_LISTS: usize = 3;

pub fn empty_list(place: Place) -> Error {
    place.error("an empty list is no solution")
}

impl Boards {
    pub fn item(&mut self, item: Item) -> Result<(), Error> {
        match item {
            Item::Run(run) => self.explain_empty_lists(run.depth).and_then(|()| self.run(run)),
            Item::Row(row, depth) => self.explain_empty_lists(depth).and_then(|()| self.row(row)),
            Item::Pair { place, pair, counts_from_one } => {
                self.squares.count_from_one |= counts_from_one;
                self.squares(true)?.push_pair(place, pair)
            }
            Item::ChessSquare(place, name) => self.squares(true)?.push_chess(place, &name),
            Item::Fact(place, fact) => self.squares(true)?.push_fact(place, fact),
            Item::Fen(claim) => self.claim(claim),
            Item::Json { place, columns, n } => self.columns(place, columns, n),
            Item::Empty(place, depth) => {
                self.end_board()?;
                self.empty_lists.push((place, depth));
                let is_among_sizes = self.summary.sizes.is_none_or(|(_, largest)| largest <= 1)
                    && self.purpose == Purpose::Solutions;
                if is_among_sizes && self.empty_lists.len() <= MAX_EMPTY_LISTS {
                    Ok(())
                } else {
                    Err(empty_list(place))
                }
            }
            Item::EndOfRows => self.end_grid(),
            Item::EndOfSquares => self.end_squares(),
        }
    }

    /// Each stands for a size with no solutions, if the next solution lies deeper, in a list of its own size's.
    fn explain_empty_lists(&mut self, depth: usize) -> Result<(), Error> {
        self.empty_lists
            .drain(..)
            .find(|&(_, around)| depth <= around + 1)
            .map_or(Ok(()), |(place, _)| Err(empty_list(place)))
    }

    fn squares(&mut self, are_nested: bool) -> Result<&mut Squares, Error> {
        self.end_grid()?;
        self.squares.are_nested |= are_nested;
        Ok(&mut self.squares)
    }

    fn run(&mut self, run: Run) -> Result<(), Error> {
        if let Some(pair) = run.pair() {
            return self.squares(run.depth > 1)?.push_pair(run.place, pair);
        }
        // `1 1 1 1` is a wrong solution, but a puzzle's row of queens.
        let could_be_columns =
            run.are_numbers() && !run.numbers[1..].contains(&0) && self.purpose == Purpose::Solutions;
        if run.are_cells() && (self.expects_row() || !could_be_columns) {
            return self.row(Row::new(run.place.line, run.cells));
        }
        match run.digits_of_unseparated_lists() {
            Some(digits) => run
                .numbers
                .iter()
                .try_for_each(|number| self.digits(run.place, &format!("{number:0digits$}"))),
            None => self.columns(run.place, run.numbers, None),
        }
    }

    /// The facts of a puzzle go on to the end of the text, and those of a solution until it has queens.
    pub fn end_squares(&mut self) -> Result<(), Error> {
        let has_more_facts =
            self.squares.has_facts && (self.purpose == Purpose::Board || self.squares.queens() == 0);
        if has_more_facts { Ok(()) } else { self.finish_squares() }
    }

    /// Squares may stand one to a line, but `a1` above a longer line is the 1x1 solution.
    pub fn end_lone_square(&mut self) -> Result<(), Error> {
        if self.squares.is_one_named_square() && self.purpose == Purpose::Solutions {
            self.finish_squares()
        } else {
            Ok(())
        }
    }

    /// Takes the number of a table's row off `columns`, as pandas and judges print one under labels.
    fn drop_index(&mut self, columns: &mut Vec<u32>) {
        let has_index = |width: usize| columns.len() == width + 1;
        if !self.block.has_rows()
            && let Some(header) = self.block.header.take_if(|header| {
                (has_index(header.width) && columns[0] <= 1)
                    || (header.are_names && header.width == columns.len())
            })
        {
            self.summary.skipped_lines += 1;
            self.next_index = has_index(header.width).then(|| (header.width, columns[0]));
        }
        self.next_index = self.next_index.filter(|&(width, index)| has_index(width) && columns[0] == index);
        if let Some((_, index)) = &mut self.next_index {
            *index = index.saturating_add(1);
            columns.remove(0);
        }
    }

    pub fn finish_squares(&mut self) -> Result<(), Error> {
        if self.squares.is_empty() {
            return Ok(());
        }
        let squares = std::mem::take(&mut self.squares);
        if let Some((place, pair)) = squares.lone_pair().filter(|_| self.known_size().is_none()) {
            return self.columns(place, pair.to_vec(), None);
        }
        let is_puzzle = self.purpose == Purpose::Board;
        let (mut size, place) =
            (if is_puzzle { self.likely_size() } else { self.known_size() }, squares.place());
        if is_puzzle && size.is_some_and(|n| squares.may_start_with_size(n)) {
            return Err(
                place.error("this could be a size or a queen; write the queens as ROW:COLUMN, from 1")
            );
        }
        // A solver's answers are all of one board, so a shorter one lacks queens.
        if squares.has_facts {
            size = size.or(self.numbers.size_of_last(Notation::Facts).filter(|&n| n > squares.queens()));
        }
        let lacks_size = is_puzzle && size.is_none() && !squares.states_size();
        let named = squares.finish(size, self.summary.base);
        // The number of queens is the size only if they fill the board.
        if lacks_size && !named.as_ref().is_ok_and(|named| named.claim.has_queen_in_each_row()) {
            return Err(place.error("the size is missing; give N, or add a line such as `n = 8`"));
        }
        let Named { claim, base } = named?;
        match base {
            Base::Known(base) => self.summary.base = Some(base),
            Base::Unknown if is_puzzle => {
                return Err(claim
                    .place
                    .error("these squares could count from 0 or from 1; write them as ROW:COLUMN, from 1"));
            }
            Base::Unknown | Base::Unused => {}
        }
        self.claim(claim)
    }

    /// The first list of a text settles whether they all count from 0 or from 1.
    pub fn columns(&mut self, place: Place, mut columns: Vec<u32>, n: Option<usize>) -> Result<(), Error> {
        self.drop_index(&mut columns);
        self.end_grid()?;
        self.end_squares()?;
        let zero = columns.iter().position(|&column| column == 0);
        let n = n.unwrap_or(columns.len());
        if n > Claim::MAX_N {
            return Err(too_many_queens(place));
        }
        // In `0 2 0 0`, or `2 4 0 3`, a zero rather stands for a queen that is missing.
        let has_last_column = columns.iter().any(|&column| column as usize >= n);
        let has_one_zero = columns.iter().filter(|&&column| column == 0).count() == 1;
        let may_start_at_zero =
            zero.is_some() && !has_last_column && (has_one_zero || self.purpose == Purpose::Solutions);
        let base = *self.summary.base.get_or_insert(u32::from(!may_start_at_zero));
        if let Some(index) = zero.filter(|_| base == 1) {
            return Err(place.error(format!("entry {} is 0, but these columns count from 1", index + 1)));
        }
        let mut claim = Claim::new(place, Notation::Columns, n);
        claim.base = base;
        claim.queens = (0..).zip(columns).map(|(row, column)| [row, column - base]).collect();
        self.claim(claim)
    }

    /// Columns that are run together: `2413`.
    pub fn digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.columns(place, digits.chars().filter_map(|digit| digit.to_digit(10)).collect(), None)
    }
}
