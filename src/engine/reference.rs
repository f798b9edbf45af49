//! The plain backtracker that judges the other engines. It shares no search code with them.

use super::{Context, Facts, Plan, Stop, Stopped, Tally};
use crate::Engine;
use crate::{Board, Square};

pub(super) static FACTS: Facts = Facts {
    plans: &[|board, _| Box::new(Reference(board.clone()))],
    second_opinion: |_, _| (Engine::Sparse, 1),
    has_vector_code: false,
    self_test_n: 11,
    ..Facts::USUAL
};

/// The whole search is one unit.
struct Reference(Board);

impl Plan for Reference {
    fn unit_count(&self) -> u64 {
        1
    }

    fn count_unit(&self, _index: u64, context: &Context) -> Result<Tally, Stopped> {
        let mut tally = Tally::default();
        search(&self.0, &context.stop, |_| tally.solutions += 1)?;
        Ok(tally)
    }
}

/// Calls `found` with each solution's columns, in lexicographic order.
pub(crate) fn search(
    board: &Board,
    stop: &Stop,
    mut found: impl FnMut(&[usize]),
) -> Result<(), Stopped> {
    let n = board.n();
    let permitted = |square: Square| {
        !board.is_blocked(square) && board.queens().all(|queen| !queen.attacks(square))
    };
    let choices = |row| {
        (0..n)
            .filter(|&column| permitted(Square::new(row, column)))
            .collect()
    };
    let choices: Vec<_> = (0..n).map(choices).collect();
    let queens = Vec::new();
    let attacked = vec![false; 5 * n];
    Textbook {
        choices: &choices,
        queens,
        attacked,
        stop,
        found: &mut found,
    }
    .fill_row()
}

struct Textbook<'a> {
    /// For each row, the columns that the board permits.
    choices: &'a [Vec<usize>],
    queens: Vec<usize>,
    /// One flag for each column and each diagonal.
    attacked: Vec<bool>,
    stop: &'a Stop,
    found: &'a mut dyn FnMut(&[usize]),
}

impl Textbook<'_> {
    fn fill_row(&mut self) -> Result<(), Stopped> {
        let n = self.choices.len();
        let row = self.queens.len();
        if row == n {
            (self.found)(&self.queens);
            return Ok(());
        }
        self.stop.check()?;
        for &column in &self.choices[row] {
            let lines = [column, n + row + column, 4 * n + row - column];
            if lines.iter().any(|&line| self.attacked[line]) {
                continue;
            }
            lines.iter().for_each(|&line| self.attacked[line] = true);
            self.queens.push(column);
            self.fill_row()?;
            self.queens.pop();
            lines.iter().for_each(|&line| self.attacked[line] = false);
        }
        Ok(())
    }
}
