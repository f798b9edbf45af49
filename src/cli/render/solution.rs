//! The formats in which `list` and `solve` write solutions.

use super::grid::Mark;
use super::numbers::counted;
use super::svg;
use crate::cli::board_options::BoardOptions;
use anyhow::{Result, ensure};
use queencount::notation::Marks;
use queencount::{Board, Solution, Square};
use std::io::{self, Write};

/// Past this size a drawn board fits no screen or page.
const MAX_DRAWN_N: usize = 256;
const MAX_ALGEBRAIC_N: usize = 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The column of each row's queen, from the top row down
    Columns,
    /// Numbered grids, and the total
    Board,
    /// Squares in chess notation
    Algebraic,
    /// The piece placement of Forsyth-Edwards Notation
    Fen,
    /// One object a line
    Json,
    /// One picture of all the boards
    Svg,
}

#[derive(clap::Args)]
pub struct FormatOptions {
    /// How to write a solution [default: columns; board with --marks or `list --step`]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Count columns from 0, in `--format columns` and `json`
    #[arg(long)]
    zero_based: bool,
}

/// With its number, if that is known.
pub type Numbered = (Option<u64>, Solution);

pub struct Writer<'a> {
    pub format: Format,
    marks: Marks,
    /// The number of the first column.
    base: usize,
    /// For its blocked squares.
    board: Option<&'a Board>,
    with_class_size: bool,
    line: Vec<u8>,
}

impl FormatOptions {
    /// Refuses a format that cannot show an `n` board.
    pub fn writer<'a>(
        &self,
        n: usize,
        board: Option<&'a Board>,
        options: &BoardOptions,
        default: Format,
        with_class_size: bool,
    ) -> Result<Writer<'a>> {
        let draws = options.marks().is_some() && !self.zero_based;
        let format = self
            .format
            .unwrap_or(if draws { Format::Board } else { default });
        let uses_marks = format == Format::Board || options.has_file();
        let are_unused = options.marks().is_some() && !uses_marks;
        ensure!(
            !are_unused,
            "--marks applies only to --format board, and to --board"
        );
        let has_columns = matches!(format, Format::Columns | Format::Json);
        ensure!(
            !self.zero_based || has_columns,
            "--zero-based applies only to --format columns and json"
        );
        let marks = options.marks().unwrap_or_default();
        let draws_blocked =
            format == Format::Board && board.is_some_and(|board| board.blocked().next().is_some());
        let lacks_a_mark = draws_blocked && marks.blocked.is_none();
        ensure!(
            !lacks_a_mark,
            "--marks uses #, so it needs a third character for blocked squares"
        );
        let largest = match format {
            Format::Columns | Format::Json => usize::MAX,
            Format::Algebraic => MAX_ALGEBRAIC_N,
            Format::Board | Format::Fen | Format::Svg => MAX_DRAWN_N,
        };
        let name = format!("{format:?}").to_lowercase();
        ensure!(
            n <= largest,
            "--format {name} ends at n = {largest}; for n = {n} use columns or json"
        );
        let base = usize::from(!self.zero_based);
        Ok(Writer {
            format,
            marks,
            base,
            board,
            with_class_size,
            line: Vec::new(),
        })
    }
}

impl Writer<'_> {
    pub fn write(&mut self, out: &mut impl Write, (number, solution): &Numbered) -> io::Result<()> {
        let number = *number;
        let n = solution.n();
        self.line.clear();
        match self.format {
            Format::Columns => self.push_columns(solution, b' '),
            Format::Algebraic => {
                let names: Vec<_> = solution
                    .queens()
                    .filter_map(|queen| queen.chess_name(n))
                    .collect();
                self.line.extend(names.join(" ").bytes());
            }
            Format::Fen => {
                let gap = |squares: usize| {
                    if squares == 0 {
                        String::new()
                    } else {
                        squares.to_string()
                    }
                };
                let rank = |&column: &usize| format!("{}Q{}", gap(column), gap(n - 1 - column));
                self.line.extend(
                    Vec::from_iter(solution.columns().iter().map(rank))
                        .join("/")
                        .bytes(),
                );
            }
            Format::Json => {
                write!(self.line, r#"{{"n":{n},"columns":["#)?;
                self.push_columns(solution, b',');
                let class_size = self
                    .with_class_size
                    .then(|| format!(r#","class_size":{}"#, solution.class_size()));
                writeln!(self.line, "]{}}}", class_size.unwrap_or_default())?;
                return out.write_all(&self.line);
            }
            Format::Board => return self.write_grid(out, number, solution),
            Format::Svg => {
                return out.write_all(self.picture(&[(number, solution.clone())]).as_bytes());
            }
        }
        if self.with_class_size {
            write!(self.line, " ({})", solution.class_size())?;
        }
        self.line.push(b'\n');
        out.write_all(&self.line)
    }

    /// The last line of numbered boards.
    pub fn write_total(&self, out: &mut impl Write, count: u64, is_all: bool) -> io::Result<()> {
        if self.format != Format::Board {
            return Ok(());
        }
        let scope = if self.with_class_size {
            " up to rotation and reflection"
        } else {
            ""
        };
        writeln!(
            out,
            "{}{scope}{}",
            counted(count, "solution"),
            if is_all { "" } else { " shown" }
        )
    }

    pub fn picture(&self, solutions: &[Numbered]) -> String {
        let n = solutions.first().map_or(0, |(_, solution)| solution.n());
        let captions: Vec<_> = solutions
            .iter()
            .map(|(number, solution)| self.heading(*number, solution))
            .collect();
        svg::boards(n, &captions, |index, square| {
            self.mark(&solutions[index].1, square)
        })
    }

    fn write_grid(
        &self,
        out: &mut impl Write,
        number: Option<u64>,
        solution: &Solution,
    ) -> io::Result<()> {
        let mut text = self.heading(number, solution) + "\n";
        for row in 0..solution.n() {
            for column in 0..solution.n() {
                text.push(match self.mark(solution, Square::new(row, column)) {
                    Mark::Queen => self.marks.queen,
                    Mark::Blocked => self.marks.blocked.unwrap_or('#'),
                    _ => self.marks.open,
                });
                text.push(if column + 1 == solution.n() {
                    '\n'
                } else {
                    ' '
                });
            }
        }
        writeln!(out, "{text}")
    }

    fn heading(&self, number: Option<u64>, solution: &Solution) -> String {
        let title = number.map_or("Last solution".to_owned(), |number| {
            format!("Solution {number}")
        });
        if self.with_class_size {
            format!("{title} (class of {})", solution.class_size())
        } else {
            title
        }
    }

    fn mark(&self, solution: &Solution, square: Square) -> Mark {
        match self.board {
            _ if solution.columns()[square.row] == square.column => Mark::Queen,
            Some(board) if board.is_blocked(square) => Mark::Blocked,
            _ => Mark::Open,
        }
    }

    /// `write!` would take longer than finding the solutions does.
    fn push_columns(&mut self, solution: &Solution, separator: u8) {
        let base = self.base;
        for column in solution.columns().iter().map(|column| column + base) {
            if column < 100 {
                // No branch on the number of digits, which cannot be predicted.
                let short = usize::from(column < 10);
                let text = [
                    b'0' + (column / 10) as u8,
                    b'0' + (column % 10) as u8,
                    separator,
                    0,
                ];
                self.line
                    .extend((u32::from_le_bytes(text) >> (8 * short)).to_le_bytes());
                self.line.truncate(self.line.len() - 1 - short);
            } else {
                self.line.extend(
                    itoa::Buffer::new()
                        .format(column)
                        .bytes()
                        .chain([separator]),
                );
            }
        }
        self.line.pop_if(|last| *last == separator);
    }
}
