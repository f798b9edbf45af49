//! `--place`, `--block`, `--board` and `--marks`.

use super::{console, render::grid::describe};
use anyhow::{Context, Result, bail, ensure};
use queencount::notation::{Marks, Summary};
use queencount::{Board, Reader, Square};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Board options")]
pub struct BoardOptions {
    /// Queens that every solution keeps, as in b4,d5 or 5:2,4:4
    #[arg(long, value_name = "SQUARES")]
    place: Vec<String>,

    /// Squares that no queen may use
    #[arg(long, value_name = "SQUARES")]
    block: Vec<String>,

    /// A grid, list, FEN, facts or a CSPLib .param file; `-` is stdin. N is then optional
    #[arg(long, value_name = "FILE")]
    board: Option<PathBuf>,

    /// A grid's marks for a queen, an open square and perhaps a blocked one, as in Q0 or 'Q.*'
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    marks: Option<Marks>,
}

impl BoardOptions {
    pub fn are_given(&self) -> bool {
        !self.place.is_empty() || !self.block.is_empty() || self.board.is_some()
    }

    pub fn has_file(&self) -> bool {
        self.board.is_some()
    }

    pub fn leave_stdin_to(&self, step: bool) -> Result<()> {
        let is_taken = self.board.as_deref().is_some_and(is_stdin);
        ensure!(
            !step || !is_taken,
            "--step reads keys from stdin, so the board must come from a file"
        );
        Ok(())
    }

    pub fn marks(&self) -> Option<Marks> {
        self.marks
    }

    /// The board that `n` and the options describe. Says so if its queens already conflict.
    pub fn board(&self, n: Option<usize>) -> Result<Board> {
        ensure!(
            self.marks.is_none() || self.has_file(),
            "--marks applies only to the file of --board"
        );
        self.board_read_by(n, &[self.marks])
    }

    /// For a command that also draws with `--marks`. A file that reads with the usual marks keeps
    /// them.
    pub fn board_to_draw(&self, n: Option<usize>) -> Result<Board> {
        let names_blocked_mark = self
            .marks
            .is_some_and(|marks| marks.blocked != Marks::default().blocked);
        self.board_read_by(
            n,
            &if names_blocked_mark {
                [self.marks, None]
            } else {
                [None, self.marks]
            },
        )
    }

    fn board_read_by(&self, n: Option<usize>, choices: &[Option<Marks>]) -> Result<Board> {
        let mut board = match (&self.board, n) {
            (Some(path), _) => read(path, n, choices).with_context(|| input_name(path))?,
            (None, Some(n)) => Board::new(n)?,
            (None, None) => bail!("give the size N, as in 8, or a file with --board"),
        };
        let n = board.n();
        squares(&self.place, n)
            .try_for_each(|square| board.place(square?))
            .context("--place")?;
        squares(&self.block, n)
            .try_for_each(|square| board.block(square?))
            .context("--block")?;
        if let Some(conflict) = board.conflict() {
            console::note(format!(
                "note: {}, so there is no solution",
                describe(conflict, n)
            ));
        }
        Ok(board)
    }
}

/// The squares in some lists. A list may end in a comma.
pub fn squares(
    lists: &[String],
    n: usize,
) -> impl Iterator<Item = Result<Square, queencount::Error>> {
    let words = lists
        .iter()
        .flat_map(|list| list.split([',', ';', ' ', '\t', '\n']));
    words
        .filter(|word| !word.trim().is_empty())
        .map(move |word| Square::parse(word, n))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn input_name(path: &Path) -> String {
    if is_stdin(path) {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    }
}

/// A file, or stdin for `-`.
pub fn open_input(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    })
}

pub fn reader(marks: Option<Marks>) -> Reader {
    marks.map_or(Reader::new(), |marks| Reader::new().marks(marks))
}

/// Says what a file was taken to be. `--quiet` does not hide that something was left out.
pub fn report_reading(path: &Path, summary: &Summary) {
    let report = if summary.left_something_out() {
        console::note
    } else {
        console::status
    };
    report(format!("{}: {summary}", input_name(path)));
}

/// Tries each choice of marks in turn. The error is that of the named ones.
fn read(path: &Path, n: Option<usize>, choices: &[Option<Marks>]) -> Result<Board> {
    let mut bytes = Vec::new();
    open_input(path)?
        .take(Board::MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    let attempt = |marks| {
        n.map_or(reader(marks), |n| reader(marks).size(n))
            .board(&bytes[..])
    };
    let read = choices.iter().find_map(|&marks| attempt(marks).ok());
    let (board, summary) = match read {
        Some(read) => read,
        None => attempt(choices.iter().find_map(|&marks| marks))?,
    };
    report_reading(path, &summary);
    Ok(board)
}
