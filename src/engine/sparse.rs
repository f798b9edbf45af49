//! For heavily constrained boards, and those too wide for the kernel's lanes: always branch on the
//! row or column with the fewest open cells. A row-by-row search finds such a board's dead ends
//! far too late.

use super::{Context, Description, Facts, Plan, Stop, Stopped, Tally, kernel::MAX_N};
use crate::Engine;
use crate::Square;
use crate::board::{Partial, ones};
use std::collections::VecDeque;
use std::ops::ControlFlow;

pub(super) static FACTS: Facts = Facts {
    plans: &[|_, start| Box::new(Sparse::new(start).cut_to_size())],
    is_faster_on: |board| {
        board
            .start()
            .map_or(board.n() > MAX_N, |start| suits_sparse(board.n(), &start))
    },
    second_opinion: |board, _| {
        (
            if board.n() > MAX_N {
                Engine::Reference
            } else {
                Engine::Backtrack
            },
            1,
        )
    },
    has_vector_code: false,
    self_test_n: 12,
    ..Facts::USUAL
};

/// On random boards, `sparse` overtakes `backtrack` with about this many rows to fill and at most
/// this share of their cells open.
const SPARSE_FROM_ROWS: usize = 20;
const CROWDED_PERCENT_OPEN: usize = 36;

/// The search is opened breadth first until it has this many openings: their sizes vary widely.
/// Changing these constants, or the choice of line, needs a new plan version.
const OPENINGS: usize = 2048;
/// A count whose probed openings mostly take over this many placements runs for a minute or more.
const LONG_OPENING: u64 = 250_000;
const PROBES: usize = 3;
/// Shards and checkpoints then want small units, so the next few choices below each opening are
/// dealt out to `WAYS` parts each.
const DEALT_LEVELS: u32 = 4;
const WAYS: usize = 4;
const ROOTS_DESCRIBED: usize = 4;

/// Whether choosing the tightest line saves more than the kernel's speed per placement gains.
pub(crate) fn suits_sparse(n: usize, start: &Partial) -> bool {
    n > MAX_N || (start.rows_left() >= SPARSE_FROM_ROWS && is_crowded(start))
}

pub(crate) fn is_crowded(board: &Partial) -> bool {
    let open: usize = ones(board.rows)
        .map(|row| board.open[row].count_ones() as usize)
        .sum();
    open * 100 <= board.rows_left().pow(2) * CROWDED_PERCENT_OPEN
}

/// A row or column, and its open cells.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    is_row: bool,
    number: usize,
    pub open: u64,
}

impl Line {
    /// The line with the fewest open cells, or `None` on a full board.
    #[inline]
    pub fn tightest(board: &Partial) -> Option<Line> {
        // Counts the open cells of all 64 columns at once, one mask per binary digit.
        let mut digits = [0u64; 3];
        let mut many = 0;
        let mut best = u32::MAX;
        for row in ones(board.rows) {
            let mut carry = board.open[row];
            best = best.min(carry.count_ones() << 8 | row as u32);
            for digit in &mut digits {
                (*digit, carry) = (*digit ^ carry, *digit & carry);
            }
            many |= carry;
        }
        let cells = best >> 8;
        let number = (best & 0xff) as usize;
        let row = Line {
            is_row: true,
            number,
            open: *board.open.get(number)?,
        };

        let mut fewest = board.columns & !many;
        let mut column_cells = 0;
        for digit in digits.into_iter().rev() {
            let clear = fewest & !digit;
            column_cells = column_cells << 1 | u32::from(clear == 0);
            fewest = if clear == 0 { fewest } else { clear };
        }
        if fewest == 0 || column_cells >= cells {
            return Some(row);
        }
        let number = fewest.trailing_zeros() as usize;
        let open =
            ones(board.rows).fold(0, |open, row| open | (board.open[row] >> number & 1) << row);
        Some(Line {
            is_row: false,
            number,
            open,
        })
    }

    pub fn square(self, cell: usize) -> Square {
        if self.is_row {
            Square::new(self.number, cell)
        } else {
            Square::new(cell, self.number)
        }
    }
}

/// A depth-first search that reports each solution.
pub(crate) struct TightestFirst<'a, Found> {
    /// The column of each row's queen; only the rows that the search filled are written.
    pub columns: [u8; 64],
    pub placements: u64,
    /// The search breaks off after this many placements.
    pub budget: u64,
    pub stop: &'a Stop,
    pub found: Found,
}

impl<'a, Found: FnMut(&[u8; 64]) -> ControlFlow<()>> TightestFirst<'a, Found> {
    pub fn new(stop: &'a Stop, found: Found) -> Self {
        TightestFirst {
            columns: [0; 64],
            placements: 0,
            budget: u64::MAX,
            stop,
            found,
        }
    }

    /// Breaks if `found` does, on a stop, or when the budget is spent.
    pub fn run(&mut self, mut board: Partial) -> ControlFlow<()> {
        loop {
            let Some(line) = Line::tightest(&board) else {
                return (self.found)(&self.columns);
            };
            let mut cells = ones(line.open);
            let Some(mut cell) = cells.next() else {
                return ControlFlow::Continue(());
            };
            for next in cells {
                if self.placements >= self.budget || self.stop.check().is_err() {
                    return ControlFlow::Break(());
                }
                let mut child = board.clone();
                self.place(&mut child, line.square(cell));
                self.run(child)?;
                cell = next;
            }
            // The last cell, often the only one, needs no copy of the board.
            self.place(&mut board, line.square(cell));
        }
    }

    /// Calls `visit` on the roots of one of `WAYS` to the power `levels` parts of the tree, which
    /// together cover it once.
    fn deal(
        &mut self,
        board: Partial,
        levels: u32,
        part: usize,
        visit: &mut impl FnMut(&mut Self, Partial) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(line) = Line::tightest(&board).filter(|_| levels > 0) else {
            return if part == 0 {
                visit(self, board)
            } else {
                ControlFlow::Continue(())
            };
        };
        let is_forced = line.open.is_power_of_two();
        let (ways, levels) = if is_forced {
            (1, levels)
        } else {
            (WAYS, levels - 1)
        };
        for cell in ones(line.open).skip(part % ways).step_by(ways) {
            let mut child = board.clone();
            self.place(&mut child, line.square(cell));
            self.deal(child, levels, part / ways, visit)?;
        }
        ControlFlow::Continue(())
    }

    #[inline]
    pub fn place(&mut self, board: &mut Partial, Square { row, column }: Square) {
        board.place(row, column);
        self.columns[row] = column as u8;
        self.placements += 1;
    }
}

pub(crate) struct Sparse {
    pub start: Partial,
    /// The queens that a unit places first.
    pub openings: Vec<Vec<Square>>,
    /// Levels of choices that are dealt out below each opening; with none, an opening is a unit.
    pub(super) dealt_levels: u32,
}

impl Sparse {
    pub fn new(start: Partial) -> Sparse {
        let mut frontier = VecDeque::from([(start.clone(), Vec::new())]);
        let mut openings = Vec::new();
        while frontier.len() + openings.len() < OPENINGS
            && let Some((board, queens)) = frontier.pop_front()
        {
            let Some(line) = Line::tightest(&board) else {
                openings.push(queens);
                continue;
            };
            for queen in ones(line.open).map(|cell| line.square(cell)) {
                frontier.push_back((
                    board.with(queen.row, queen.column),
                    [&queens[..], &[queen]].concat(),
                ));
            }
        }
        openings.extend(frontier.into_iter().map(|(_, queens)| queens));
        Sparse {
            start,
            openings,
            dealt_levels: 0,
        }
    }

    /// Cuts the units finer if the count will be long. Judged by placements, so every machine
    /// agrees.
    pub(super) fn cut_to_size(self) -> Sparse {
        let stop = Stop::default();
        let is_long = |&probe: &usize| {
            let mut search = TightestFirst::new(&stop, |_: &_| ControlFlow::Continue(()));
            search.budget = LONG_OPENING;
            self.run(
                self.openings.len() * (2 * probe + 1) / (2 * PROBES),
                &mut search,
            )
            .is_break()
        };
        let long =
            !self.openings.is_empty() && (0..PROBES).filter(is_long).nth(PROBES / 2).is_some();
        Sparse {
            dealt_levels: if long { DEALT_LEVELS } else { 0 },
            ..self
        }
    }

    /// Searches one unit.
    pub fn run(
        &self,
        index: usize,
        search: &mut TightestFirst<impl FnMut(&[u8; 64]) -> ControlFlow<()>>,
    ) -> ControlFlow<()> {
        self.visit_roots(index, search, TightestFirst::run)
    }

    /// Calls `visit` on each board whose subtree belongs to a unit.
    fn visit_roots<'a, Found: FnMut(&[u8; 64]) -> ControlFlow<()>>(
        &self,
        index: usize,
        search: &mut TightestFirst<'a, Found>,
        mut visit: impl FnMut(&mut TightestFirst<'a, Found>, Partial) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut board = self.start.clone();
        let part = index / self.openings.len();
        let opening = &self.openings[index % self.openings.len()];
        for &queen in opening {
            search.place(&mut board, queen);
        }
        search.deal(board, self.dealt_levels, part, &mut visit)
    }
}

impl Plan for Sparse {
    fn unit_count(&self) -> u64 {
        self.openings.len() as u64 * (WAYS as u64).pow(self.dealt_levels)
    }

    fn count_unit(&self, index: u64, context: &Context) -> Result<Tally, Stopped> {
        let mut solutions = 0;
        let mut search = TightestFirst::new(&context.stop, |_: &_| {
            solutions += 1;
            ControlFlow::Continue(())
        });
        self.run(index as usize, &mut search)
            .continue_value()
            .ok_or(Stopped)?;
        let placements = search.placements;
        Ok(Tally {
            solutions,
            placements,
            ..Tally::default()
        })
    }

    fn describe_unit(&self, index: u64, description: &mut Description) {
        let stop = Stop::default();
        let mut search = TightestFirst::new(&stop, |_: &_| ControlFlow::Continue(()));
        // A few roots show how the choices are dealt; all of them could be tens of thousands.
        let mut described = 0;
        let _ = self.visit_roots(index as usize, &mut search, |_, root| {
            description.board(&root);
            described += 1;
            if described < ROOTS_DESCRIBED {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
}
