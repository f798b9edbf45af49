//! Settles which marks of a square grid are queens, and which are blocked squares.

use super::row::{EMPTY, Row};
use crate::Error;
use crate::notation::boards::claim::{Claim, Notation, Purpose};
use crate::notation::marks::{ADVICE, Alphabet, Marks, OPEN, QUEENS};

pub fn claim(rows: &[Row], alphabet: Alphabet, purpose: Purpose, has_heading: bool) -> Result<Claim, Error> {
    let (queens, blocked) = match alphabet {
        Alphabet::Named(Marks { queen, blocked, .. }) => (vec![queen], blocked),
        Alphabet::Usual | Alphabet::Any => {
            let census = Census::new(rows);
            let chosen = if has_heading { census.chosen_queen() } else { None };
            (chosen.map_or_else(|| census.usual_queens(purpose), |queen| Ok(vec![queen]))?, Some('#'))
        }
    };
    let mut claim = Claim::new(rows[0].place(0), Notation::Grid, rows.len());
    for (row, cells) in (0..).zip(rows) {
        for (column, mark) in (0..).zip(cells.marks()) {
            if queens.contains(&mark) {
                claim.queens.push([row, column]);
            } else if Some(mark) == blocked {
                claim.blocked.push([row, column]);
            }
        }
    }
    Ok(claim)
}

struct Census<'a> {
    rows: &'a [Row],
    /// Each mark but `#`, and how often it occurs.
    marks: Vec<(char, usize)>,
}

impl Census<'_> {
    fn new(rows: &[Row]) -> Census<'_> {
        let mut marks: Vec<(char, usize)> = Vec::new();
        for mark in rows.iter().flat_map(Row::marks).filter(|&mark| mark != '#') {
            match marks.iter_mut().find(|(known, _)| *known == mark) {
                Some((_, count)) => *count += 1,
                None => marks.push((mark, 1)),
            }
        }
        Census { rows, marks }
    }

    fn count(&self, marks: &[char]) -> usize {
        self.marks.iter().filter(|(mark, _)| marks.contains(mark)).map(|(_, count)| count).sum()
    }

    /// The queen of `list --marks`, told by number: a solution has n.
    fn chosen_queen(&self) -> Option<char> {
        let n = self.rows.len();
        let usual: Vec<_> = QUEENS.chars().chain(['1', 'X', 'x']).collect();
        if self.marks.len() > 2 || self.count(&usual) == n {
            return None;
        }
        let &(mark, count) = self.marks.iter().min_by_key(|(_, count)| count.abs_diff(n))?;
        let are_usual = self.marks.iter().all(|&(mark, _)| Alphabet::Usual.has(mark));
        (mark != EMPTY && (count == n || !(are_usual || OPEN.contains(mark)))).then_some(mark)
    }

    fn usual_queens(&self, purpose: Purpose) -> Result<Vec<char>, Error> {
        let n = self.rows.len();
        let mut queens: Vec<_> = QUEENS.chars().collect();
        let has_letter = self.count(&queens) > 0;
        queens.push('1');
        for marks in [&['X', 'x'][..], &['*']] {
            let count = self.count(marks);
            if count == 0 {
                continue;
            }
            let has_all_queens = self.rows.iter().all(|row| row.marks().any(|mark| queens.contains(&mark)));
            let has_rival = marks[0] == 'X' && self.count(&['*']) == n && purpose == Purpose::Solutions;
            let is_usual_queen = marks[0] == 'X' && !has_letter && !has_rival;
            let is_queen = match purpose {
                _ if is_usual_queen => true,
                // Whether the other squares are open or blocked then changes nothing.
                _ if has_all_queens => false,
                // If neither reading gives n queens, it is no solution either way.
                Purpose::Solutions => {
                    self.count(&queens) + count == n || (self.count(&queens) == 0 && !has_rival)
                }
                Purpose::Board => return Err(self.ambiguity(marks)),
            };
            if is_queen {
                queens.extend(marks);
            }
        }
        Ok(queens)
    }

    fn ambiguity(&self, marks: &[char]) -> Error {
        let find = |row: &Row| Some(row.place(row.marks().position(|mark| marks.contains(&mark))?));
        let place = self.rows.iter().find_map(find).unwrap_or_default();
        let open = self.marks.iter().map(|&(mark, _)| mark).find(|&mark| OPEN.contains(mark));
        let (what, example) = match (marks[0], open) {
            ('*', open) => {
                let open = open.unwrap_or('.');
                ("* is ambiguous: a queen or a blocked square", format!("'*{open}' or 'Q{open}*'"))
            }
            (_, Some(open)) => ("the grid has both Q and X, so X is ambiguous", format!("'Q{open}X'")),
            (_, None) => ("the grid has both Q and X, so X is ambiguous", "QX".to_owned()),
        };
        place.error(format!("{what}; {ADVICE}, as in --marks {example}"))
    }
}
