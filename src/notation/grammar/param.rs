//! The Essence parameter files of CSPLib problems 79 and 80.

use crate::notation::boards::{Claim, Notation, Purpose, Size, Spot};
use crate::notation::text::{self, Cursor, Place, is_number};
use crate::{Board, Error};
use std::collections::HashMap;
use std::fmt::Display;

const NAMES: [&str; 5] = ["n", "init", "blocks", "numdiags", "diags"];

/// A word, a number, or one other character.
#[derive(Clone)]
struct Word {
    /// In lower case; empty at the end of the file.
    text: String,
    place: Place,
}

impl Word {
    fn error(&self, message: impl Display) -> Error {
        self.place.error(message)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        match self.text.as_str() {
            "" => self.error(format!("expected {wanted}, but the file ends")),
            text => self.error(format!("expected {wanted}, found {text:.24?}")),
        }
    }

    fn number(&self, what: &str, first: usize, count: usize) -> Result<usize, Error> {
        let number = self.text.parse::<usize>().ok().and_then(|number| number.checked_sub(first));
        let wanted = || format!("{what} from {first} to {}", (first + count).saturating_sub(1));
        number.filter(|&number| number < count).ok_or_else(|| self.unexpected(&wanted()))
    }
}

fn tokens(line: usize, text: &str) -> Vec<Word> {
    let (mut place, mut passed) = (Place { line, column: 1 }, 0);
    let owned = |token: text::Token| {
        (place, passed) = (place.after(&text[passed..token.start]), token.start);
        Word { text: token.text.to_ascii_lowercase(), place }
    };
    text::tokens(text, |character, _| {
        !character.is_alphanumeric() && !"_-.".contains(character) && !character.is_whitespace()
    })
    .map(owned)
    .collect()
}

/// A line such as `n = 8` or `8x8`.
pub fn size(line: usize, text: &str) -> Option<Size> {
    let statement = text
        .trim_start_matches(['/', '#', ' ', '\t'])
        .trim_end_matches(char::is_whitespace)
        .trim_end_matches([';', ',', '.', ':', ' ', '\t'])
        .to_ascii_lowercase();
    let spaced = statement.replace(['=', ':'], " = ").replace(['x', '×'], " x ");
    let digits = match spaced.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["n", "=", size] | ["letting" | "const", "n", "=" | "be", size] => size,
        [height, "x", width] if height == width => height,
        _ => return None,
    };
    let start = Place { line, column: 1 };
    let number = start.after(&text[..text.find(digits)?]);
    is_number(digits).then(|| Size { line: start, number, n: digits.parse().unwrap_or(usize::MAX) })
}

/// Whether a line starts the statements. One that only gives n may as well stand above a grid.
pub fn starts(line: &str, purpose: Purpose) -> bool {
    let tokens = tokens(0, line);
    let words: Vec<_> = tokens.iter().map(|token| token.text.as_str()).collect();
    match words[..] {
        ["letting"] | ["letting", _, "=" | "be", ..] => true,
        ["letting", name, ..] => NAMES.contains(&name),
        ["init" | "blocks" | "diags", "=" | "be", ref value @ ..] => {
            value.first().is_none_or(|&first| first == "[")
        }
        ["numdiags", "=" | "be", ..] | ["n", "="] | ["n", "=", _] => true,
        ["n", "=", ref rest @ ..] => rest.windows(2).any(|pair| NAMES.contains(&pair[0]) && pair[1] == "="),
        // A misspelt statement: nothing else would say whether its squares are queens.
        _ => {
            purpose == Purpose::Board
                && words.windows(7).any(|words| matches!(words, ["=", "[", "[", _, ",", _, "]"]))
        }
    }
}

enum Value {
    Number(Word),
    Pairs(Vec<[Word; 2]>),
}

struct Parser {
    /// Last first, so that the next is popped; the end of the file is never removed.
    tokens: Vec<Word>,
}

impl Parser {
    fn next(&mut self) -> Word {
        self.tokens.pop_if(|token| !token.text.is_empty()).unwrap_or_else(|| self.tokens[0].clone())
    }

    fn accept(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.text == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.accept(text) { Ok(()) } else { Err(self.next().unexpected(&format!("`{text}`"))) }
    }

    fn statements(mut self, mut values: HashMap<String, Value>) -> Result<HashMap<String, Value>, Error> {
        while self.tokens.len() > 1 {
            if self.accept(";") {
                continue;
            }
            self.accept("letting");
            let name = self.next();
            if !NAMES.contains(&name.text.as_str()) {
                return Err(name.unexpected(&format!("one of {}", NAMES.join(", "))));
            }
            if !self.accept("be") {
                self.expect("=")?;
            }
            let value = match name.text.as_str() {
                "n" | "numdiags" => Value::Number(self.next()),
                _ => Value::Pairs(self.pairs()?),
            };
            if values.insert(name.text.clone(), value).is_some() {
                return Err(name.error(format!("{} is given twice", name.text)));
            }
        }
        Ok(values)
    }

    fn pairs(&mut self) -> Result<Vec<[Word; 2]>, Error> {
        let mut pairs = Vec::new();
        self.expect("[")?;
        while !self.accept("]") {
            self.expect("[")?;
            let first = self.next();
            self.expect(",")?;
            pairs.push([first, self.next()]);
            self.accept(",");
            self.expect("]")?;
            self.accept(",");
        }
        Ok(pairs)
    }
}

/// The tokens from here to the end of the text, last first.
fn remaining_tokens(cursor: &mut Cursor) -> Result<Vec<Word>, Error> {
    let (mut all, mut bytes) = (Vec::new(), 0);
    loop {
        let (line, mut text) = (cursor.place().line, String::new());
        while !cursor.rest().is_empty() {
            bytes += cursor.rest().len();
            if bytes > Board::MAX_FILE_BYTES {
                return Err(cursor.place().error("the parameters are over 1 MB, the limit for a board"));
            }
            text += cursor.rest();
            cursor.advance(cursor.rest().len())?;
        }
        all.extend(tokens(line, &text));
        if !cursor.next_line()? {
            break;
        }
    }
    let place = all.last().map(|last| last.place.after(&last.text)).unwrap_or_default();
    all.push(Word { text: String::new(), place });
    all.reverse();
    Ok(all)
}

/// Reads to the end of the text. Also returns how many diagonals were used and listed, if those differ.
pub fn read(cursor: &mut Cursor, size_above: Option<Size>) -> Result<(Claim, Option<(usize, usize)>), Error> {
    let tokens = remaining_tokens(cursor)?;
    let end = tokens[0].place;
    let mut values = HashMap::new();
    if let Some(Size { number, n, .. }) = size_above {
        values.insert("n".to_owned(), Value::Number(Word { text: n.to_string(), place: number }));
    }
    let values = Parser { tokens }.statements(values)?;
    let pairs = |name| if let Some(Value::Pairs(pairs)) = values.get(name) { &pairs[..] } else { &[] };
    let Some(Value::Number(size)) = values.get("n") else {
        return Err(end.error("the size is missing; add `letting n = ...`"));
    };
    let n = size.number("a size", 0, Board::MAX_N + 1)?;
    let squares = |name, first| {
        let number = |token: &Word, what| {
            token
                .number(&format!("a square on the board, with its {what}"), first, n)
                .map(|number| number as u32)
        };
        let square = |[row, column]: &[Word; 2]| Ok([number(row, "row")?, number(column, "column")?]);
        pairs(name).iter().map(square).collect::<Result<Vec<_>, Error>>()
    };
    let mut claim = Claim::new(size.place, Notation::Parameters, n);
    // CSPLib numbers placed queens from 0, but blocked squares from 1.
    (claim.queens, claim.blocked) = (squares("init", 0)?, squares("blocks", 1)?);

    // A list of diagonals is a family of boards: those with its first so many.
    let listed = pairs("diags").len();
    let used = match values.get("numdiags") {
        Some(Value::Number(stated)) => {
            stated.text.parse().ok().filter(|&used| used <= listed).ok_or_else(|| {
                stated.error(format!("numdiags is {:.24}, but diags lists {listed}", stated.text))
            })?
        }
        _ => listed,
    };
    let mut diagonals =
        pairs("diags").iter().map(|pair| Diagonal::read(pair, n)).collect::<Result<Vec<_>, _>>()?;
    diagonals.truncate(used);
    diagonals.sort_unstable();
    diagonals.dedup();
    claim.blocked.extend(diagonals.iter().flat_map(|diagonal| diagonal.squares(n)));
    Ok((claim, (used < listed).then_some((used, listed))))
}

/// The squares with `row + column == value`, or else with `row - column + n - 1 == value`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Diagonal {
    value: usize,
    is_sum: bool,
}

impl Diagonal {
    fn read([value, direction]: &[Word; 2], n: usize) -> Result<Diagonal, Error> {
        Ok(Diagonal {
            value: value.number("a diagonal", 0, (2 * n).saturating_sub(1))?,
            is_sum: direction.number("a direction", 0, 2)? == 1,
        })
    }

    fn squares(self, n: usize) -> impl Iterator<Item = Spot> {
        (0..n).filter_map(move |row| {
            let column = if self.is_sum {
                self.value.checked_sub(row)
            } else {
                (row + n - 1).checked_sub(self.value)
            }?;
            (column < n).then_some([row as u32, column as u32])
        })
    }
}
