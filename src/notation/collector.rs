//! Puts rows, columns and squares together into claims, and holds them to the sizes and totals around them.

use super::claim::{Claim, Notation};
use super::cursor::Place;
use super::grid::{Block, Found, Header, Row};
use super::list::{Base, Named, Squares};
use super::marks::{ADVICE, Alphabet};
use super::numbers::{Explained, Numbers, Size};
use super::{Purpose, Summary};
use crate::Error;
use std::collections::VecDeque;

pub(super) struct Collector {
    pub purpose: Purpose,
    alphabet: Alphabet,
    /// The size that the caller expects.
    wanted: Option<usize>,
    /// At most one of these two is in progress.
    pub block: Block,
    squares: Squares,
    pub numbers: Numbers,
    /// The width of a grid that has just ended, whose labels may follow, and whether it had others.
    ended_grid: Option<(usize, bool)>,
    faint: Option<Claim>,
    pub claims: VecDeque<Claim>,
    pub summary: Summary,
}

impl Collector {
    pub fn new(purpose: Purpose, alphabet: Alphabet, wanted: Option<usize>) -> Collector {
        Collector {
            purpose,
            alphabet,
            wanted,
            block: Block::default(),
            squares: Squares::default(),
            numbers: Numbers::default(),
            ended_grid: None,
            faint: None,
            claims: VecDeque::new(),
            summary: Summary::default(),
        }
    }

    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// What the text has said, or else the caller.
    pub fn known_size(&self) -> Option<usize> {
        self.numbers.size.map(|size| size.n).or(self.wanted)
    }

    /// Whether numbers that could be either are a row rather than a list.
    pub fn expects_row(&self) -> bool {
        self.block.expects_row() || matches!(self.alphabet, Alphabet::Named(_))
    }

    pub fn row(&mut self, row: Row) -> Result<(), Error> {
        match self.squares.lone_pair() {
            Some((place, [height, width])) if height == width && height > 1 => {
                self.squares = Squares::default();
                self.size(Size { line: place, number: place, n: height as usize })?;
            }
            _ => self.end_squares()?,
        }
        if let Some(header) = self.block.take_unfit_header(&row) {
            self.header_without_grid(header)?;
        }
        if self.block.ends_before(&row) {
            self.end_grid()?;
        }
        self.block.push(row)?;
        if self.purpose == Purpose::Solutions && self.block.is_full(self.alphabet) {
            self.end_grid()?;
        }
        Ok(())
    }

    pub fn header(&mut self, header: Header) -> Result<(), Error> {
        self.end_squares()?;
        if self.block.has_rows() || self.block.header.is_some() {
            self.end_grid()?;
        }
        let is_footer = self.ended_grid.take().is_some_and(|(width, was_labelled)| {
            width == header.width && (was_labelled || header.first_number.is_none())
        });
        if !is_footer {
            self.block = Block::under(header);
        }
        Ok(())
    }

    /// `1 2 3 4` with no grid to label is a list, and a wrong one.
    fn header_without_grid(&mut self, header: Header) -> Result<(), Error> {
        match header.first_number {
            Some(first) => self.columns(header.place, (first..first + header.width as u32).collect(), None),
            None => Err(header.place.error("these look like the labels of columns, but no grid follows")),
        }
    }

    /// A blank line ends all but a grid, which may be double-spaced.
    pub fn blank_line(&mut self) -> Result<(), Error> {
        let has_lone_numbers = !self.block.has_rows()
            && self.block.header.as_ref().is_some_and(|header| header.first_number.is_some());
        if has_lone_numbers || self.block.width(self.alphabet) == Some(1) {
            self.end_grid()?;
        }
        self.ended_grid = None;
        self.end_squares()
    }

    pub fn end_grid(&mut self) -> Result<(), Error> {
        if self.block.is_blank() && self.block.header.is_none() {
            return Ok(());
        }
        let mut block = std::mem::take(&mut self.block);
        let was_labelled = block.is_labelled();
        if let Some(header) = block.take_lone_header() {
            self.header_without_grid(header)?;
        }
        match block.finish(self.alphabet, self.purpose)? {
            Found::Grid(claim) => {
                let n = claim.n;
                self.claim(claim)?;
                self.ended_grid = Some((n, was_labelled));
            }
            Found::Faint(claim) => self.faint = Some(claim),
            Found::Number(place, number) => self.number(place, number)?,
            Found::Nothing => {}
        }
        Ok(())
    }

    /// Ends whatever is in progress, as a line of another kind does.
    pub fn end_board(&mut self) -> Result<(), Error> {
        self.end_grid()?;
        self.end_squares()?;
        (self.ended_grid, self.block.has_heading) = (None, false);
        Ok(())
    }

    pub fn squares(&mut self) -> Result<&mut Squares, Error> {
        self.end_grid()?;
        Ok(&mut self.squares)
    }

    /// The facts of a puzzle go on to the end of the text, and those of a solution until it has queens.
    pub fn end_squares(&mut self) -> Result<(), Error> {
        let has_more_facts =
            self.squares.has_facts && (self.purpose == Purpose::Board || self.squares.queens() == 0);
        if has_more_facts { Ok(()) } else { self.finish_squares() }
    }

    fn finish_squares(&mut self) -> Result<(), Error> {
        if self.squares.is_empty() {
            return Ok(());
        }
        let squares = std::mem::take(&mut self.squares);
        if let Some((place, pair)) = squares.lone_pair().filter(|_| self.known_size().is_none()) {
            return self.columns(place, pair.to_vec(), None);
        }
        let is_puzzle = self.purpose == Purpose::Board;
        let size_above =
            self.numbers.last_waiting().filter(|&size| is_puzzle && size > 1).map(|size| size as usize);
        let (size, place) = (self.known_size().or(size_above), squares.place());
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
    pub fn columns(&mut self, place: Place, columns: Vec<u32>, n: Option<usize>) -> Result<(), Error> {
        self.end_grid()?;
        self.end_squares()?;
        let zero = columns.iter().position(|&column| column == 0);
        let n = n.unwrap_or(columns.len());
        if n > Claim::MAX_N {
            return Err(super::claim::too_many_queens(place));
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
        claim.queens = (0..).zip(columns).map(|(row, column)| [row, column - base]).collect();
        self.claim(claim)
    }

    /// Columns that are run together: `2413`.
    pub fn digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.columns(place, digits.chars().filter_map(|digit| digit.to_digit(10)).collect(), None)
    }

    /// A line that holds only these digits.
    pub fn bare_digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.end_board()?;
        let number = digits.parse().unwrap_or(u64::MAX);
        let is_count = |n| crate::published_count(n) == Some(number.into());
        let is_a_total = number == self.summary.boards() || (4..=20).any(is_count);
        if super::list::is_unseparated(digits) && !is_a_total {
            return self.digits(place, digits);
        }
        self.number(place, number)
    }

    fn number(&mut self, place: Place, number: u64) -> Result<(), Error> {
        if self.numbers.take_as_total(number) {
            self.summary.skipped_lines += 1;
            return Ok(());
        }
        self.numbers.wait(place, number);
        if self.numbers.is_crowded() {
            self.explain_number(None)?;
        }
        Ok(())
    }

    pub fn size(&mut self, size: Size) -> Result<(), Error> {
        self.end_board()?;
        self.numbers.state_size(size, self.purpose)
    }

    /// Returns whether one was waiting.
    fn explain_number(&mut self, next: Option<&Claim>) -> Result<bool, Error> {
        match self.numbers.explain(next, self.purpose)? {
            None => return Ok(false),
            Some(Explained::Skipped) => self.summary.skipped_lines += 1,
            Some(Explained::Digit(place, digit)) => {
                let is_open_square = digit == 0 && self.purpose == Purpose::Board;
                let mut claim =
                    Claim::new(place, if is_open_square { Notation::Grid } else { Notation::Columns }, 1);
                if !is_open_square {
                    claim.queens.push([0, 0]);
                }
                self.push(claim)?;
            }
        }
        Ok(true)
    }

    pub fn claim(&mut self, claim: Claim) -> Result<(), Error> {
        self.end_board()?;
        while self.explain_number(Some(&claim))? {}
        self.numbers.check_size(Some(&claim))?;
        self.push(claim)
    }

    fn push(&mut self, claim: Claim) -> Result<(), Error> {
        if self.purpose == Purpose::Board && self.summary.boards() > 0 {
            return Err(claim.place.error("a second board starts here, but the file must hold one"));
        }
        if let Some(wanted) = self.wanted.filter(|&wanted| wanted != claim.n) {
            return Err(claim
                .place
                .error(format!("the file's board has n = {}, but n = {wanted} was asked for", claim.n)));
        }
        self.numbers.count(&claim);
        self.summary.add(&claim);
        self.claims.push_back(claim);
        Ok(())
    }

    /// At the end of the text.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.end_board()?;
        self.finish_squares()?;
        if self.purpose == Purpose::Board && self.summary.boards() == 0 {
            self.last_resort()?;
        }
        while self.explain_number(None)? {}
        self.numbers.check_size(None)?;
        self.numbers.check_promise()?;
        if self.purpose == Purpose::Solutions {
            self.summary.other_total = self.numbers.other_total();
        }
        Ok(())
    }

    /// A puzzle with nothing on it may be only commas, one open square, or its size.
    fn last_resort(&mut self) -> Result<(), Error> {
        let is_believable = |claim: &Claim| {
            claim.n > 1
                || self.summary.skipped_lines == 0
                || self.known_size() == Some(1)
                || self.numbers.last_waiting() == Some(1)
        };
        match (self.faint.clone().filter(is_believable), self.numbers.size) {
            (Some(claim), _) => self.claim(claim),
            (None, Some(size)) if size.n > crate::Board::MAX_N => {
                Err(size.number.error(format!("expected a size from 0 to {}", crate::Board::MAX_N)))
            }
            (None, Some(size)) => self.claim(Claim::new(size.number, Notation::Parameters, size.n)),
            (None, None)
                if self.numbers.last_waiting().is_some_and(|number| number <= 1)
                    && self.summary.skipped_lines == 0 =>
            {
                Ok(())
            }
            (None, None) => Err(no_board()),
        }
    }
}

pub(super) fn no_board() -> Error {
    Error::parse(
        1,
        1,
        format!(
            "no board here; expected a grid of Q, . and #, a list, FEN, facts or `letting n = ...`; {ADVICE}"
        ),
    )
}
