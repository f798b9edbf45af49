//! Writes boards as other programs do. It shares no code with the product's own output.

use queencount::{Board, Square};
use std::collections::HashMap;

type Cells = Vec<Vec<&'static str>>;

/// A board of any size.
pub struct Position {
    n: usize,
    queens: Vec<Square>,
    blocked: Vec<Square>,
}

impl Position {
    pub fn of(board: &Board) -> Position {
        Position {
            n: board.n(),
            queens: board.queens().collect(),
            blocked: board.blocked().collect(),
        }
    }

    pub fn with_columns(columns: &[usize]) -> Position {
        let queens = columns
            .iter()
            .enumerate()
            .map(|(row, &column)| Square::new(row, column))
            .collect();
        Position {
            n: columns.len(),
            queens,
            blocked: Vec::new(),
        }
    }
}

fn cells(board: &Position, [queen, open, blocked]: [&'static str; 3]) -> Cells {
    let mut cells = vec![vec![open; board.n]; board.n];
    board
        .blocked
        .iter()
        .for_each(|square| cells[square.row][square.column] = blocked);
    board
        .queens
        .iter()
        .for_each(|square| cells[square.row][square.column] = queen);
    cells
}

fn joined(items: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(between)
}

fn lines(cells: Cells, line: impl Fn(usize, &[&str]) -> String) -> String {
    cells
        .iter()
        .enumerate()
        .map(|(row, cells)| line(row, cells) + "\n")
        .collect()
}

/// Of columns: letters, as far as those go.
fn labels(n: usize) -> Vec<String> {
    if n <= 26 {
        ('a'..='z').take(n).map(String::from).collect()
    } else {
        (1..=n).map(|label| label.to_string()).collect()
    }
}

/// Every drawing of a board of 3 rows or more. Those with numbers for marks still block with `#`.
pub fn grids(board: &Position) -> Vec<String> {
    let n = board.n;
    let usual = || cells(board, ["Q", ".", "#"]);
    let blank = || cells(board, ["Q", " ", "#"]);
    let numeric = || cells(board, ["1", "0", "#"]);
    let plain = |marks, between| lines(cells(board, marks), |_, row| joined(row, between));
    let rule = format!("+{}", "---+".repeat(n));
    let box_rule = |[left, middle, right]: [&str; 3]| {
        format!("{left}{}{right}\n", joined(vec!["───"; n], middle))
    };
    let box_rows = blank()
        .iter()
        .map(|row| format!("│ {} │\n", joined(row, " │ ")))
        .collect::<Vec<_>>();
    vec![
        plain(["Q", ".", "#"], ""),
        plain(["X", "-", "#"], " "),
        plain(["Q", "_", "#"], " "),
        plain(["♛", "·", "#"], " "),
        plain(["1", "0", "#"], ""),
        plain(["1", "0", "#"], ", "),
        plain(["q", "", "#"], ";"),
        plain(["\x1b[1;32mQ\x1b[0m", ".", "\x1b[41m#\x1b[m"], " "),
        lines(numeric(), |index, row| {
            format!("{} {}", index + 1, joined(row, ""))
        }),
        format!("{n}\n{}", plain(["Q", ".", "#"], "\t")),
        format!("n = {n}\n{}", plain(["♕", "-", "#"], "")),
        format!(
            "{rule}\n{}",
            lines(blank(), |_, row| format!(
                "| {} |\n{rule}",
                joined(row, " | ")
            ))
        ),
        lines(cells(board, ["Q", "_", "#"]), |_, row| {
            format!("|{}|", joined(row, "|"))
        }),
        lines(blank(), |_, row| format!("[{}]", joined(row, "]["))),
        format!(
            "{rule}\n{}{rule}\n",
            lines(usual(), |_, row| format!("| {} |", joined(row, " ")))
        ),
        box_rule(["┌", "┬", "┐"])
            + &box_rows.join(&box_rule(["├", "┼", "┤"]))
            + &box_rule(["└", "┴", "┘"]),
        format!(
            "   {}\n{}",
            joined(1..=n, " "),
            lines(usual(), |index, row| format!(
                "{:2} {}",
                index + 1,
                joined(row, " ")
            ))
        ),
        format!(
            "{}   {}\n",
            lines(usual(), |index, row| format!(
                "{:2} {}",
                n - index,
                joined(row, " ")
            )),
            joined(labels(n), " ")
        ),
        lines(usual(), |index, row| {
            format!("{}: {}", index, joined(row, ""))
        }),
        format!(
            ",{}\n{}",
            joined(0..n, ","),
            lines(numeric(), |index, row| format!(
                "{index},{}",
                joined(row, ",")
            ))
        ),
        format!(
            "|   | {} |\n|{}\n{}",
            joined(labels(n), " | "),
            ":-:|".repeat(n + 1),
            lines(blank(), |index, row| format!(
                "| {} | {} |",
                n - index,
                joined(row, " | ")
            ))
        ),
        format!(
            "[{}]\n",
            joined(
                usual().iter().map(|row| format!("\"{}\"", joined(row, ""))),
                ","
            )
        ),
        format!(
            "[\n{}]\n",
            lines(usual(), |_, row| format!("  '{}',", joined(row, "")))
        ),
        lines(usual(), |_, row| format!("['{}']", joined(row, "', '"))),
        format!(
            "[{}]\n",
            joined(
                numeric()
                    .iter()
                    .map(|row| format!("[{}]", joined(row, ", "))),
                ", "
            )
        ),
        format!(
            "[{}]\n",
            joined(
                numeric()
                    .iter()
                    .map(|row| format!("[{}]", joined(row, " "))),
                "\n "
            )
        ),
    ]
}

/// All the cells of a board of 4 to 64 rows, on one line.
pub fn on_a_line(board: &Position) -> Vec<String> {
    let line = |marks, between| joined(cells(board, marks).concat(), between);
    vec![
        line(["1", "0", "#"], " ") + " \n",
        line(["1", "0", "#"], "") + "\n",
        line(["Q", ".", "#"], "") + "\n",
        format!("[{}]\n", line(["1", "0", "#"], ", ")),
    ]
}

/// The notations that need no drawing, for a board with any queens and blocked squares.
pub fn statements(board: &Board) -> Vec<String> {
    let n = board.n();
    let written = |squares: Vec<Square>, first: usize, form: &str, between| {
        let square = |square: &Square| {
            form.replace('R', &(square.row + first).to_string())
                .replace('C', &(square.column + first).to_string())
        };
        joined(squares.iter().map(square), between)
    };
    let queens = || board.queens().collect();
    let blocked = || board.blocked().collect();
    vec![
        board.to_string(),
        format!(
            "letting n = {n}\nletting init = [{}]\nletting blocks = [{}]\n",
            written(queens(), 0, "[R, C]", ", "),
            written(blocked(), 1, "[R, C]", ", ")
        ),
        format!(
            "% A puzzle\n{}\n{}\n\n{}\n",
            joined((1..=n).map(|row| format!("num({row}).")), " "),
            written(blocked(), 1, "block(R,C).", "\n"),
            written(queens(), 1, "queen(R, C).", " ")
        ),
    ]
}

/// Queens only.
pub fn fen(board: &Position) -> String {
    let gap = |squares: usize| {
        if squares == 0 {
            String::new()
        } else {
            squares.to_string()
        }
    };
    let mut ranks = vec![Vec::new(); board.n];
    board
        .queens
        .iter()
        .for_each(|queen| ranks[queen.row].push(queen.column));
    let rank = |columns: &Vec<usize>| {
        let starts = [0]
            .into_iter()
            .chain(columns.iter().map(|column| column + 1));
        let ends = columns.iter().copied().chain([board.n]);
        joined(starts.zip(ends).map(|(start, end)| gap(end - start)), "Q")
    };
    joined(ranks.iter().map(rank), "/")
}

/// Several solutions, each in a `form` in which `@` stands for the solution and `K` for its number.
fn each(
    solutions: &[Vec<usize>],
    form: &str,
    between: &str,
    write: &dyn Fn(&Vec<usize>) -> String,
) -> String {
    let one = |(index, columns)| {
        form.replace('K', &format!("{}", index + 1))
            .replace('@', &write(columns))
    };
    joined(solutions.iter().enumerate().map(one), between)
}

/// Files that hold these solutions, in every notation that takes their size.
pub fn files(solutions: &[Vec<usize>]) -> Vec<String> {
    [lists(solutions), drawings(solutions)].concat()
}

pub fn lists(solutions: &[Vec<usize>]) -> Vec<String> {
    let n = solutions[0].len();
    let from = |first: usize, between: &'static str| {
        move |columns: &Vec<usize>| joined(columns.iter().map(|column| column + first), between)
    };
    let pairs = |first: usize, form: &'static str, between: &'static str| {
        move |columns: &Vec<usize>| {
            let pair = |(row, column): (usize, &usize)| {
                form.replace('R', &(row + first).to_string())
                    .replace('C', &(column + first).to_string())
            };
            joined(columns.iter().enumerate().map(pair), between)
        }
    };
    let each = |form: &str, between: &str, write: &dyn Fn(&Vec<usize>) -> String| {
        each(solutions, form, between, write)
    };
    let chess = |columns: &Vec<usize>| {
        joined(
            Position::with_columns(columns)
                .queens
                .iter()
                .map(|queen| queen.chess_name(n).unwrap()),
            " ",
        )
    };
    let upside_down =
        |columns: &Vec<usize>| joined(pairs(1, "R C", "\n")(columns).lines().rev(), "\n");
    let mut files = vec![
        each("@\n", "", &from(1, " ")),
        format!("[[], [], [{}]]\n", each("[@]", ", ", &from(0, ", "))),
        each("@,\n", "", &from(0, ",")),
        each("@", "; ", &from(1, " ")),
        each("(@)\n", "", &from(0, ", ")),
        each("[@ ]", " ", &from(1, " ")),
        format!("({})\n", each("(@)", " ", &from(1, " "))),
        format!("{{{}}}\n", each("{@}", ",\n ", &from(0, ", "))),
        format!("[{}]\n", each("[@]", ";\n", &from(1, "; "))),
        format!("List({})\n", each("Vector(@)", ", ", &from(0, ", "))),
        each("Solution K: @\n", "", &from(1, " ")),
        each("Solution K\n@\n", "", &from(1, " ")),
        each("K) [@]\n", "", &from(1, ", ")),
        each("q = [@];\n----------\n", "", &from(1, ", ")) + "==========\n",
        format!(
            "?- queens({n}, Qs).\n{}false.\n",
            each("Qs = [@] ;\n", "", &from(1, ", "))
        ),
        each("S = [@] ;\n", "", &pairs(1, "R/C", ", ")),
        each("[@]\n", "", &pairs(0, "(R, C)", ", ")),
        each("{@}\n", "", &pairs(0, "R: C", ", ")),
        each("@\n", "", &pairs(1, "R:C", " ")),
        each("@\n", "\n", &pairs(0, "R C", "\n")),
        format!(
            "Solving...\n{}SATISFIABLE\n",
            each("Answer: K\n@\n", "", &pairs(1, "queen(R,C)", " "))
        ),
        each("@\n", "\n", &pairs(1, "q(R, C).", "\n")),
        each("@\n", "\n", &pairs(1, "R C", "\n")),
        each("@\n", "\n", &pairs(1, "R,C", "\n")),
        each("@\n", "\n", &pairs(0, "(R, C)", "\n")),
        each("@\n", "\n", &upside_down),
        each("[@]\n", "", &pairs(1, "[R,C]", ",")),
        each("@ w - - 0 1\n", "", &|columns| {
            fen(&Position::with_columns(columns))
        }),
        each(
            &format!("{{\"n\":{n},\"columns\":[@]}}\n"),
            "",
            &from(1, ","),
        ),
        format!(
            "[\n{}\n]\n",
            each(
                "  {\n    \"columns\": [\n      @\n    ]\n  }",
                ",\n",
                &from(0, ",\n      ")
            )
        ),
    ];
    if n <= 9 {
        files.extend([each("@\n", "", &from(1, "")), each("@", " ", &from(0, ""))]);
    }
    if n <= 26 {
        files.push(each("@\n", "", &chess));
    }
    files
}

pub fn drawings(solutions: &[Vec<usize>]) -> Vec<String> {
    let n = solutions[0].len();
    let each = |form: &str, between: &str, write: &dyn Fn(&Vec<usize>) -> String| {
        each(solutions, form, between, write)
    };
    let mut files = Vec::new();
    let row = |column: usize| joined((0..n).map(|at| if at == column { "Q" } else { "." }), " ");
    let beside = |at: usize| joined(solutions.iter().map(|columns| row(columns[at])), "    ");
    files.push(joined((0..n).map(beside), "\n"));
    files.push(each("Board size? @\n", "\n", &|columns| {
        joined(columns.iter().map(|&column| row(column)), "\n")
    }));
    let all_ways = |columns: &Vec<usize>| {
        let board = Position::with_columns(columns);
        [
            grids(&board),
            if n <= 64 {
                on_a_line(&board)
            } else {
                Vec::new()
            },
        ]
        .concat()
    };
    let drawn: HashMap<_, _> = solutions
        .iter()
        .map(|columns| (columns, all_ways(columns)))
        .collect();
    for (index, _) in drawn[&solutions[0]].iter().enumerate() {
        let draw = |columns: &Vec<usize>| drawn[columns][index].clone();
        files.push(each("@", "\n", &draw));
        files.push(each("@", "", &draw));
        files
            .push(each("Solution K\n@\n", "", &draw) + &format!("{} solutions\n", solutions.len()));
    }
    files
}
