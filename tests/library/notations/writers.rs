//! Writes boards as other programs do. It shares no code with the product's own output.

use queencount::{Board, Square};

type Cells = Vec<Vec<&'static str>>;

fn cells(board: &Board, [queen, open, blocked]: [&'static str; 3]) -> Cells {
    let mark = |square| match (board.queens().any(|queen| queen == square), board.is_blocked(square)) {
        (true, _) => queen,
        (_, true) => blocked,
        _ => open,
    };
    (0..board.n()).map(|row| (0..board.n()).map(|column| mark(Square::new(row, column))).collect()).collect()
}

fn joined(items: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

fn lines(cells: Cells, line: impl Fn(usize, &[&str]) -> String) -> String {
    cells.iter().enumerate().map(|(row, cells)| line(row, cells) + "\n").collect()
}

fn letters(n: usize) -> impl Iterator<Item = char> {
    ('a'..='z').take(n)
}

/// Every drawing of a board of 3 to 26 rows. Those with numbers for marks still block with `#`.
pub fn grids(board: &Board) -> Vec<String> {
    let n = board.n();
    let usual = || cells(board, ["Q", ".", "#"]);
    let blank = || cells(board, ["Q", " ", "#"]);
    let numeric = || cells(board, ["1", "0", "#"]);
    let plain = |marks, between| lines(cells(board, marks), |_, row| joined(row, between));
    let rule = format!("+{}", "---+".repeat(n));
    let box_rule =
        |[left, middle, right]: [&str; 3]| format!("{left}{}{right}\n", joined(vec!["───"; n], middle));
    let box_rows = blank().iter().map(|row| format!("│ {} │\n", joined(row, " │ "))).collect::<Vec<_>>();
    vec![
        plain(["Q", ".", "#"], ""),
        plain(["X", "-", "#"], " "),
        plain(["Q", "_", "#"], " "),
        plain(["♛", "·", "#"], " "),
        plain(["1", "0", "#"], ""),
        plain(["1", "0", "#"], ", "),
        plain(["q", "", "#"], ";"),
        format!("{n}\n{}", plain(["Q", ".", "#"], "\t")),
        format!("n = {n}\n{}", plain(["♕", "-", "#"], "")),
        format!("{rule}\n{}", lines(blank(), |_, row| format!("| {} |\n{rule}", joined(row, " | ")))),
        lines(cells(board, ["Q", "_", "#"]), |_, row| format!("|{}|", joined(row, "|"))),
        lines(blank(), |_, row| format!("[{}]", joined(row, "]["))),
        format!("{rule}\n{}{rule}\n", lines(usual(), |_, row| format!("| {} |", joined(row, " ")))),
        box_rule(["┌", "┬", "┐"]) + &box_rows.join(&box_rule(["├", "┼", "┤"])) + &box_rule(["└", "┴", "┘"]),
        format!(
            "   {}\n{}",
            joined(1..=n, " "),
            lines(usual(), |index, row| format!("{:2} {}", index + 1, joined(row, " ")))
        ),
        format!(
            "{}   {}\n",
            lines(usual(), |index, row| format!("{:2} {}", n - index, joined(row, " "))),
            joined(letters(n), " ")
        ),
        lines(usual(), |index, row| format!("{}: {}", index, joined(row, ""))),
        format!(
            ",{}\n{}",
            joined(0..n, ","),
            lines(numeric(), |index, row| format!("{index},{}", joined(row, ",")))
        ),
        format!(
            "|   | {} |\n|{}\n{}",
            joined(letters(n), " | "),
            ":-:|".repeat(n + 1),
            lines(blank(), |index, row| format!("| {} | {} |", n - index, joined(row, " | ")))
        ),
        format!("[{}]\n", joined(usual().iter().map(|row| format!("\"{}\"", joined(row, ""))), ",")),
        format!("[\n{}]\n", lines(usual(), |_, row| format!("  '{}',", joined(row, "")))),
        lines(usual(), |_, row| format!("['{}']", joined(row, "', '"))),
        format!("[{}]\n", joined(numeric().iter().map(|row| format!("[{}]", joined(row, ", "))), ", ")),
        format!("[{}]\n", joined(numeric().iter().map(|row| format!("[{}]", joined(row, " "))), "\n ")),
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
    let (queens, blocked) = (|| board.queens().collect(), || board.blocked().collect());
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
pub fn fen(board: &Board) -> String {
    let rank = |row: &Vec<&str>| {
        let text = joined(row, "");
        let gaps =
            text.split('Q').map(|gap| if gap.is_empty() { String::new() } else { gap.len().to_string() });
        joined(gaps, "Q")
    };
    joined(cells(board, ["Q", ".", "."]).iter().map(rank), "/")
}

/// Files that hold these solutions, of 4 to 9 rows, in every notation.
pub fn files(solutions: &[Vec<usize>]) -> Vec<String> {
    let n = solutions[0].len();
    let from = |first: usize, between: &'static str| {
        move |columns: &Vec<usize>| joined(columns.iter().map(|column| column + first), between)
    };
    let pairs = |first: usize, form: &'static str, between: &'static str| {
        move |columns: &Vec<usize>| {
            let pair = |(row, column): (usize, &usize)| {
                form.replace('R', &(row + first).to_string()).replace('C', &(column + first).to_string())
            };
            joined(columns.iter().enumerate().map(pair), between)
        }
    };
    // `@` stands for the solution, and `K` for its number.
    let each = |form: &str, between: &str, write: &dyn Fn(&Vec<usize>) -> String| {
        let one =
            |(index, columns)| form.replace('K', &format!("{}", index + 1)).replace('@', &write(columns));
        joined(solutions.iter().enumerate().map(one), between)
    };
    let board = |columns: &Vec<usize>| {
        let mut board = Board::new(n).unwrap();
        columns.iter().enumerate().for_each(|(row, &column)| board.place(Square::new(row, column)).unwrap());
        board
    };
    let chess =
        |columns: &Vec<usize>| joined(board(columns).queens().map(|queen| queen.chess_name(n).unwrap()), " ");
    let mut files = vec![
        each("@\n", "", &from(1, " ")),
        format!("[[], [], [{}]]\n", each("[@]", ", ", &from(0, ", "))),
        each("@,\n", "", &from(0, ",")),
        each("@\n", "", &from(1, "")),
        each("@", " ", &from(0, "")),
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
        format!("?- queens({n}, Qs).\n{}false.\n", each("Qs = [@] ;\n", "", &from(1, ", "))),
        each("S = [@] ;\n", "", &pairs(1, "R/C", ", ")),
        each("[@]\n", "", &pairs(0, "(R, C)", ", ")),
        each("{@}\n", "", &pairs(0, "R: C", ", ")),
        each("@\n", "", &pairs(1, "R:C", " ")),
        each("@\n", "\n", &pairs(0, "R C", "\n")),
        format!("Solving...\n{}SATISFIABLE\n", each("Answer: K\n@\n", "", &pairs(1, "queen(R,C)", " "))),
        each("@\n", "\n", &pairs(1, "q(R, C).", "\n")),
        each("@\n", "", &chess),
        each("@ w - - 0 1\n", "", &|columns| fen(&board(columns))),
        each(&format!("{{\"n\":{n},\"columns\":[@]}}\n"), "", &from(1, ",")),
        format!(
            "[\n{}\n]\n",
            each("  {\n    \"columns\": [\n      @\n    ]\n  }", ",\n", &from(0, ",\n      "))
        ),
    ];
    let row = |column: usize| joined((0..n).map(|at| if at == column { "Q" } else { "." }), " ");
    let beside = |at: usize| joined(solutions.iter().map(|columns| row(columns[at])), "    ");
    files.push(joined((0..n).map(beside), "\n"));
    files.push(each("Board size? @\n", "\n", &|columns| {
        joined(columns.iter().map(|&column| row(column)), "\n")
    }));
    for index in 0..grids(&board(&solutions[0])).len() {
        let draw = |columns: &Vec<usize>| grids(&board(columns)).swap_remove(index);
        files.push(each("@", "\n", &draw));
        files.push(each("@", "", &draw));
        files.push(each("Solution K\n@\n", "", &draw) + &format!("{} solutions\n", solutions.len()));
    }
    files
}
