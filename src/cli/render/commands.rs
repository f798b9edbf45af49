//! Command lines for a reader to paste into a shell.

use crate::cli::console::one_line;
use queencount::{Board, Engine, Square};
use std::path::Path;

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

/// One word, which is neither expanded nor taken for an option.
pub fn path_argument(path: &Path) -> String {
    let mut text = one_line(&path.to_string_lossy());
    if text.starts_with('-') {
        text.insert_str(0, "./");
    }
    shlex::try_quote(&text)
        .expect("only a NUL cannot be quoted, and that is gone")
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word() {
        for (path, word) in [
            ("q/a.b", "q/a.b"),
            ("-rf", "./-rf"),
            ("$(x) `y`\nz", "'$(x) `y` z'"),
        ] {
            assert_eq!(path_argument(Path::new(path)), word);
        }
    }
}
