//! `solve`.

use crate::cli::board_options::BoardOptions;
use crate::cli::render::solution::{Format, FormatOptions};
use crate::cli::{Exit, console, options};
use anyhow::Result;
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// The size, up to 10,000,000 (to 64 with board options)
    #[arg(
        value_parser = options::whole_number(0..=queencount::notation::Claim::MAX_N),
        allow_negative_numbers = true
    )]
    n: Option<usize>,

    #[command(flatten)]
    format: FormatOptions,

    #[command(flatten)]
    board: BoardOptions,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (n, board) = match args.n.filter(|_| !args.board.are_given()) {
        Some(n) => (n, None),
        None => args
            .board
            .board_to_draw(args.n)
            .map(|board| (board.n(), Some(board)))?,
    };
    let mut writer = args
        .format
        .writer(n, board.as_ref(), &args.board, Format::Columns, false)?;
    let Some(solution) = board
        .as_ref()
        .map_or_else(|| queencount::construct(n), queencount::solve)
    else {
        console::note("no solution");
        return Ok(Exit::CheckFailed);
    };
    let mut out = console::buffered_stdout();
    writer.write(&mut out, &(Some(1), solution))?;
    out.flush()?;
    Ok(Exit::Done)
}
