//! `attacks`.

use crate::cli::options::{self, TextOrSvg};
use crate::cli::render::grid::{self, Mark};
use crate::cli::render::{numbers::counted, svg};
use crate::cli::{Exit, board_options::squares, console};
use anyhow::Result;
use queencount::{Board, Square};

#[derive(clap::Args)]
pub struct Args {
    /// The size, from 1 to 64
    #[arg(value_parser = options::whole_number(1..=Board::MAX_N), allow_negative_numbers = true)]
    n: usize,

    /// Where the queens stand, as in b4 or 5:2
    #[arg(value_name = "SQUARE", required = true)]
    squares: Vec<String>,

    /// How to draw the board
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrSvg,
}

pub fn run(args: &Args) -> Result<Exit> {
    let n = args.n;
    let mut board = Board::new(args.n)?;
    squares(&args.squares, n).try_for_each(|square| board.place(square?))?;
    let queens: Vec<_> = board.queens().collect();
    let mark = grid::attack_marks(&queens);
    let count = |wanted| {
        (0..n * n)
            .filter(|cell| mark(Square::new(cell / n, cell % n)) == wanted)
            .count() as u64
    };
    let caption = format!(
        "{} attacked, {} safe",
        counted(count(Mark::Attacked), "square"),
        count(Mark::Open)
    );
    console::print(match args.format {
        TextOrSvg::Text => format!("{}{caption}\n", grid::text(n, 1, &mark)),
        TextOrSvg::Svg => svg::boards(n, &[caption], |_, square| mark(square)),
    })?;
    if let Some(conflict) = board.conflict() {
        console::note(format_args!("note: {}", grid::describe(conflict, n)));
    }
    Ok(Exit::Done)
}
