//! Lists of columns. The first of a text settles whether they all count from 0 or from 1.

use super::{Boards, Claim, Notation, limit_queens};
use crate::Error;
use crate::board::Conflict;
use crate::notation::text::Place;

impl Boards {
    pub fn columns(
        &mut self,
        place: Place,
        mut columns: Vec<u32>,
        n: Option<usize>,
    ) -> Result<(), Error> {
        self.drop_index(&mut columns);
        self.end_board()?;
        limit_queens(place, n.unwrap_or(0).max(columns.len()))?;
        if let Some(claim) = self
            .lacking_its_last_queen(place, &columns)
            .filter(|_| n.is_none())
        {
            return self.claim(claim);
        }
        let n = n.unwrap_or(columns.len());
        let zeros = columns.iter().filter(|&&column| column == 0).count();
        let highest = columns.iter().copied().max().unwrap_or(0) as usize;
        // In a puzzle's `0 2 0 0`, a zero rather stands for a queen that is missing.
        let may_start_at_zero = zeros == 1 || (zeros > 1 && !self.is_puzzle());
        if self.summary.base.is_none() && may_start_at_zero && highest >= n {
            return Err(place.error(format!(
                "these {n} columns run from 0 to {highest}: a queen is missing, or a 0 stands for \
                 one"
            )));
        }
        let base = *self
            .summary
            .base
            .get_or_insert(u32::from(!may_start_at_zero));
        if let Some(index) = columns.iter().position(|&column| column < base) {
            return Err(place.error(format!(
                "entry {} is 0, but these columns count from 1",
                index + 1
            )));
        }
        self.claim(claim_of(place, &columns, base, n))
    }

    /// The board that is one larger than the list is long, if it has a column of that board and no
    /// other fault.
    fn lacking_its_last_queen(&self, place: Place, columns: &[u32]) -> Option<Claim> {
        let base = self
            .summary
            .base
            .unwrap_or_else(|| u32::from(!columns.contains(&0)));
        let has_extra_column = columns.contains(&(columns.len() as u32 + base));
        let is_like_the_last = self.last.is_some_and(|(n, _)| n == columns.len());
        if self.is_puzzle() || !has_extra_column || is_like_the_last {
            return None;
        }
        if columns.len() < 3 || columns.iter().any(|&column| column < base) {
            return None;
        }
        let claim = claim_of(place, columns, base, columns.len() + 1);
        matches!(claim.solution(), Err(Conflict::EmptyRow(_))).then_some(claim)
    }

    /// Columns that are run together: `2413`.
    pub fn digits(&mut self, place: Place, digits: &str) -> Result<(), Error> {
        self.columns(
            place,
            digits
                .chars()
                .filter_map(|digit| digit.to_digit(10))
                .collect(),
            None,
        )
    }

    /// Takes the number of a table's row off `columns`, as pandas and judges print one under
    /// labels.
    fn drop_index(&mut self, columns: &mut Vec<u32>) {
        let has_index = |width: usize| columns.len() == width + 1;
        let is_lone = !self.block.has_rows();
        let header = &mut self.block.header;
        if let Some(header) = header.take_if(|header| {
            let fits = header.are_names && header.width == columns.len();
            is_lone && (fits || (has_index(header.width) && columns[0] <= 1))
        }) {
            self.summary.skipped_lines += 1;
            self.next_index = has_index(header.width).then(|| (header.width, columns[0]));
        }
        self.next_index = self
            .next_index
            .filter(|&(width, index)| has_index(width) && columns[0] == index);
        if let Some((_, index)) = &mut self.next_index {
            *index = index.saturating_add(1);
            columns.remove(0);
        }
    }
}

fn claim_of(place: Place, columns: &[u32], base: u32, n: usize) -> Claim {
    let queens = (0..)
        .zip(columns)
        .map(|(row, column)| [row, column - base])
        .collect();
    Claim {
        base,
        queens,
        ..Claim::new(place, Notation::Columns, n)
    }
}
