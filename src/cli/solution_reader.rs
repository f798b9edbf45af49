//! Reads back, as a stream, every text format that `list` and `solve` write.

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use queencount::Square;
use std::io::{BufRead, BufReader, Read};

/// The largest board that `solve` builds, and `check` reads.
pub const MAX_N: usize = 10_000_000;
/// What is read, in the words of an error message.
pub const FORMATS: &str = "columns (2 4 1 3), squares (b4 d3 a2 c1), FEN, JSON or a grid";
const MAX_LINE_BYTES: u64 = 128 << 20;
/// Far above the largest grid that `solve` draws.
const MAX_GRID_N: usize = 4096;
const QUEEN_MARKS: &str = "QqXx1";
const OTHER_MARKS: &str = ".0-#";

/// Some queens that claim to be a solution.
pub struct Claim {
    /// Where it starts, from 1.
    pub line: usize,
    pub n: usize,
    pub queens: Vec<Square>,
}

/// The rows of a drawn board, until there are as many as it is wide.
#[derive(Default)]
struct Grid {
    line: usize,
    rows: Vec<Vec<char>>,
    /// Under a `Solution K` heading, `--marks` may have chosen any two characters.
    has_heading: bool,
}

impl Grid {
    fn add(&mut self, line: usize, row: Vec<char>) -> Result<Option<Claim>> {
        let n = self.rows.first().unwrap_or(&row).len();
        ensure!(
            row.len() == n,
            "the grid is ragged: this row has {} cells, and the first has {n}",
            row.len()
        );
        ensure!(n <= MAX_GRID_N, "a grid may have at most {MAX_GRID_N} columns");
        if self.rows.is_empty() {
            self.line = line;
        }
        self.rows.push(row);
        if self.rows.len() < n {
            return Ok(None);
        }
        let Grid { line, rows, has_heading } = std::mem::take(self);
        let mut marks: Vec<_> = rows.iter().flatten().copied().filter(|&mark| mark != '#').collect();
        marks.sort_unstable();
        let runs: Vec<_> = marks.chunk_by(|a, b| a == b).collect();
        // Chosen marks are told apart by number: a solution has exactly n queens.
        let usual = marks.iter().filter(|&&mark| QUEEN_MARKS.contains(mark)).count();
        let chosen = runs
            .iter()
            .filter(|_| has_heading && usual != n && runs.len() <= 2)
            .min_by_key(|run| run.len().abs_diff(n));
        let chosen = chosen.filter(|run| run.len() == n || !OTHER_MARKS.contains(run[0])).map(|run| run[0]);
        let is_queen = |mark: char| chosen.map_or(QUEEN_MARKS.contains(mark), |queen| mark == queen);
        let squares = (0..n * n).map(|cell| Square::new(cell / n, cell % n));
        Ok(Some(Claim {
            line,
            n,
            queens: squares.filter(|square| is_queen(rows[square.row][square.column])).collect(),
        }))
    }

    fn finish(&self) -> Result<()> {
        let Some(first) = self.rows.first() else { return Ok(()) };
        bail!(
            "line {}: the grid is not square: it has {} columns but only {} rows",
            self.line,
            first.len(),
            self.rows.len()
        )
    }
}

/// Hands each claim in `input` to `judge`, until that returns false.
pub fn read(input: impl Read, mut judge: impl FnMut(Claim) -> bool) -> Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(input));
    let (mut bytes, mut grid, mut line, mut in_preamble) = (Vec::new(), Grid::default(), 0, true);
    loop {
        bytes.clear();
        if input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
            return grid.finish();
        }
        ensure!((bytes.len() as u64) < MAX_LINE_BYTES, "line {} is over 128 MB, the limit", line + 1);
        let text = String::from_utf8_lossy(&bytes);
        for text in text.trim_end_matches(['\r', '\n']).split('\r') {
            line += 1;
            let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').trim();
            let claim =
                read_line(line, text, &mut grid, in_preamble).with_context(|| format!("line {line}"))?;
            in_preamble &= claim.is_none();
            if claim.is_some_and(|claim| !judge(claim)) {
                return Ok(());
            }
        }
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"')
}

fn read_line(line: usize, text: &str, grid: &mut Grid, in_preamble: bool) -> Result<Option<Claim>> {
    ensure!(!text.contains('\0'), "a NUL byte: this is not text, or it is UTF-16 without a byte order mark");
    if grid.has_heading && !text.is_empty() {
        return grid.add(line, text.chars().filter(|&character| !is_separator(character)).collect());
    }
    // A comment, or the class size that `--unique` adds.
    let text = text.trim_start_matches(['[', '(']).split(['$', '(']).next().unwrap_or_default().trim();
    // The brackets of a list or a tuple.
    let text = text.trim_end_matches([']', ')']);
    let mut words = text.split(is_separator).filter(|word| !word.is_empty());
    let Some(first) = words.clone().next() else { return Ok(None) };
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let cells = || text.chars().filter(|&character| !is_separator(character));
    let is_row = cells().all(|mark| QUEEN_MARKS.contains(mark) || OTHER_MARKS.contains(mark));
    // `1 1 1 1` is a wrong list of columns, not a row of queens.
    if is_row
        && (!grid.rows.is_empty() || cells().any(|mark| mark != '1'))
        && !(is_number(first) && first == "10")
    {
        return grid.add(line, cells().collect());
    }
    ensure!(
        grid.rows.is_empty(),
        "{text:.40?} is inside a grid; use Q, X or 1 for a queen, and ., 0, - or # elsewhere"
    );
    let second = words.clone().nth(1).unwrap_or_default().to_ascii_lowercase();
    let is_numbered = first.eq_ignore_ascii_case("solution") && !second.is_empty() && is_number(&second);
    if (is_numbered || (first.eq_ignore_ascii_case("last") && second == "solution"))
        && words.clone().count() == 2
    {
        grid.has_heading = true;
        return Ok(None);
    }
    let (n, queens) = if text.starts_with('{') {
        let object: serde_json::Value = serde_json::from_str(text).context("not valid JSON")?;
        let columns = object["columns"].as_array().context("the JSON object has no `columns` list")?;
        let (n, queens) = by_columns(
            columns.iter().map(|column| column.as_u64().and_then(|column| column.try_into().ok())),
        )?;
        (object["n"].as_u64().map_or(n, |n| n.min(MAX_N as u64) as usize), queens)
    } else if is_number(first) && second.starts_with("solution") {
        return Ok(None);
    } else if first.contains('/')
        && first.contains(char::is_alphanumeric)
        && first.chars().all(|mark| "/Qq0123456789".contains(mark))
    {
        by_fen(first)?
    } else if is_number(first)
        && !(in_preamble && second.starts_with(char::is_alphabetic) && !words.clone().skip(1).any(is_number))
    {
        let mut cells = text.trim_matches(is_separator).split([',', ';', '\t']);
        if let Some(index) = cells.position(|cell| cell.trim_matches(is_separator).is_empty()) {
            bail!("entry {} is empty; every row needs a column", index + 1);
        }
        by_columns(words.map(|word| word.parse().ok()))?
    } else if Square::parse(first, 26).is_ok() || Square::parse(first, MAX_N).is_ok() {
        let n = words.clone().count();
        (n, words.by_ref().map(|word| Square::parse(word, n)).collect::<Result<_, _>>()?)
    } else if in_preamble
        && (text.contains(char::is_alphabetic) || !text.contains(char::is_numeric))
        && 2 * words.clone().filter(|word| is_number(word)).count() <= words.count()
    {
        // A title. Later on, skipping a line could pass a solution that was never checked.
        return Ok(None);
    } else {
        bail!("{text:.40?} is not a solution; expected {FORMATS}");
    };
    Ok(Some(Claim { line, n, queens }))
}

fn by_columns(columns: impl Iterator<Item = Option<usize>>) -> Result<(usize, Vec<Square>)> {
    let queen = |(row, column): (usize, Option<usize>)| {
        ensure!(row < MAX_N, "a solution may have at most {MAX_N} queens");
        let column = column.and_then(|column| column.checked_sub(1));
        column
            .map(|column| Square::new(row, column))
            .ok_or_else(|| anyhow!("entry {} is not a column; columns are whole numbers from 1", row + 1))
    };
    let queens: Vec<_> = columns.enumerate().map(queen).collect::<Result<_>>()?;
    Ok((queens.len(), queens))
}

fn by_fen(ranks: &str) -> Result<(usize, Vec<Square>)> {
    let (n, mut queens) = (ranks.split('/').count(), Vec::new());
    for (row, rank) in ranks.split('/').enumerate() {
        let mut width = 0usize;
        for (index, gap) in rank.split(['Q', 'q']).enumerate() {
            if index > 0 {
                queens.push(Square::new(row, width));
            }
            let gap = if gap.is_empty() { 0 } else { gap.parse().unwrap_or(usize::MAX) };
            width = width.saturating_add(usize::from(index > 0)).saturating_add(gap);
        }
        ensure!(width == n, "the FEN has {n} ranks, but number {} from the top has {width} squares", row + 1);
    }
    Ok((n, queens))
}
