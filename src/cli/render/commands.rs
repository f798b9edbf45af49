//! Command lines for a reader to paste into a shell.

use queencount::{Board, Engine, Square};

/// What `count` and `estimate` need after N, to take this `board` by this `engine` and `plan`.
pub fn count_options(board: &Board, engine: Engine, plan: u32) -> String {
    let option =
        |name, squares: Vec<Square>| match Vec::from_iter(squares.iter().map(Square::to_string)) {
            squares if squares.is_empty() => String::new(),
            squares => format!(" {name} {}", squares.join(",")),
        };
    let place = option("--place", board.queens().collect());
    let block = option("--block", board.blocked().collect());
    format!("--engine {engine} --plan {plan}{place}{block}")
}
