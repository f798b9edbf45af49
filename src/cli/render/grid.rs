//! Boards with coordinates, for `attacks`, `trace` and `check`, and the names of their squares.

use clap::builder::styling::{AnsiColor, Style};
use queencount::Square;
use queencount::board::Conflict;

/// What a square shows, in text and in pictures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Open,
    Queen,
    /// A queen to look at: one that attacks a try, or another queen.
    Attacker,
    Attacked,
    /// The attacked square that is being tried, or a queen at fault: it stands out without colour.
    Tried,
    Blocked,
}

/// Marks the queens, and the squares that they attack.
pub fn attack_marks(queens: &[Square]) -> impl Fn(Square) -> Mark {
    move |square| match (
        queens.contains(&square),
        queens.iter().any(|queen| queen.attacks(square)),
    ) {
        (true, true) => Mark::Attacker,
        (true, false) => Mark::Queen,
        (false, true) => Mark::Attacked,
        (false, false) => Mark::Open,
    }
}

/// Rows and columns are numbered from `base`.
pub fn text(n: usize, base: usize, mark: impl Fn(Square) -> Mark) -> String {
    let width = n.to_string().len();
    let mut text = " ".repeat(width)
        + &(base..base + n)
            .map(|column| format!(" {column:>width$}"))
            .collect::<String>()
        + "\n";
    for row in 0..n {
        text += &format!("{:>width$}", row + base);
        for column in 0..n {
            let (symbol, style) = match mark(Square::new(row, column)) {
                Mark::Open => ('.', Style::new()),
                Mark::Queen => ('Q', AnsiColor::Green.on_default().bold()),
                Mark::Attacker => ('Q', AnsiColor::Red.on_default().bold()),
                Mark::Attacked => ('x', AnsiColor::Red.on_default()),
                Mark::Tried => ('X', AnsiColor::Red.on_default().bold()),
                Mark::Blocked => ('#', Style::new()),
            };
            text += &format!(" {style}{symbol:>width$}{style:#}");
        }
        text.push('\n');
    }
    text
}

/// A conflict in words, with its squares in both notations where the board has both.
pub fn describe(conflict: Conflict, n: usize) -> String {
    let squares = match conflict {
        Conflict::Attack(a, b) => vec![a, b],
        Conflict::Blocked(square) => vec![square],
        _ => Vec::new(),
    };
    let names: Vec<_> = squares
        .iter()
        .filter_map(|square| square.chess_name(n))
        .collect();
    if names.is_empty() {
        conflict.to_string()
    } else {
        format!("{conflict} ({})", names.join(" and "))
    }
}
