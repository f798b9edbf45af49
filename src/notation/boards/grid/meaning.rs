//! Settles which marks of a square grid are queens, and which are blocked squares.

use super::row::{EMPTY, Row};
use crate::Error;
use crate::notation::boards::{Claim, Notation, Purpose};
use crate::notation::marks::{ADVICE, Alphabet, Marks, OPEN, QUEENS};

pub fn claim(
    rows: &[Row],
    alphabet: Alphabet,
    purpose: Purpose,
    has_heading: bool,
) -> Result<Claim, Error> {
    let (queens, blocked) = match alphabet {
        Alphabet::Named(Marks { queen, blocked, .. }) => (queen.into(), blocked),
        Alphabet::Usual => (usual_queens(rows, purpose, has_heading)?, Some('#')),
    };
    let mut claim = Claim::new(rows[0].place(0), Notation::Grid, rows.len());
    for (row, Row { cells, .. }) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(cells) {
            claim
                .queens
                .extend(queens.contains(cell.mark).then_some([row, column]));
            claim
                .blocked
                .extend((Some(cell.mark) == blocked).then_some([row, column]));
        }
    }
    Ok(claim)
}

fn usual_queens(rows: &[Row], purpose: Purpose, has_heading: bool) -> Result<String, Error> {
    // Each mark but `#`, and how often it occurs.
    let n = rows.len();
    let mut census = Vec::<(char, usize)>::new();
    for cell in rows
        .iter()
        .flat_map(|row| &row.cells)
        .filter(|cell| cell.mark != '#')
    {
        match census.iter_mut().find(|(mark, _)| *mark == cell.mark) {
            Some((_, count)) => *count += 1,
            None => census.push((cell.mark, 1)),
        }
    }
    let count = |marks: &str| {
        census
            .iter()
            .filter(|(mark, _)| marks.contains(*mark))
            .map(|(_, count)| count)
            .sum()
    };
    let mut queens: String = census
        .iter()
        .map(|&(mark, _)| mark)
        .filter(|&mark| QUEENS.contains(mark))
        .collect();
    // That of `list --marks` is told by number: a solution has n.
    if let Some(&(mark, found)) = census.iter().min_by_key(|(_, found)| found.abs_diff(n))
        && (has_heading && census.len() <= 2 && mark != EMPTY && count(&queens) + count("1Xx") != n)
        && (found == n
            || !(OPEN.contains(mark) || census.iter().all(|&(mark, _)| Alphabet::Usual.has(mark))))
    {
        return Ok(mark.into());
    }
    let has_letter = !queens.is_empty();
    let stars: usize = count("*");
    queens.push('1');
    for marks in ["Xx", "*"].into_iter().filter(|marks| count(marks) > 0) {
        let has_rival = marks == "Xx" && stars == n && purpose == Purpose::Solutions;
        let is_queen = match purpose {
            _ if marks == "Xx" && !has_letter && !has_rival => true,
            // Whether the other squares are open or blocked then changes nothing.
            _ if rows
                .iter()
                .all(|row| row.marks().any(|mark| queens.contains(mark))) =>
            {
                false
            }
            // If neither reading gives n queens, it is no solution either way.
            Purpose::Solutions => {
                count(&queens) + count(marks) == n || (count(&queens) == 0 && !has_rival)
            }
            Purpose::Board => {
                let find = |row: &Row| {
                    Some(
                        row.place(
                            row.cells
                                .iter()
                                .position(|cell| marks.contains(cell.mark))?,
                        ),
                    )
                };
                let open = census
                    .iter()
                    .map(|&(mark, _)| mark)
                    .find(|&mark| OPEN.contains(mark))
                    .unwrap_or('.');
                let (what, example) = match marks {
                    "*" => (
                        "* is ambiguous: a queen or a blocked square",
                        format!("'*{open}'"),
                    ),
                    _ => (
                        "the grid has both Q and X, so X is ambiguous",
                        "QX".to_owned(),
                    ),
                };
                let example = format!("{example} or 'Q{open}{marks:.1}'");
                let place = rows.iter().find_map(find).unwrap_or_default();
                return Err(place.error(format!("{what}; {ADVICE}, as in --marks {example}")));
            }
        };
        queens += if is_queen { marks } else { "" };
    }
    Ok(queens)
}
