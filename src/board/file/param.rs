//! The Essence parameter files of CSPLib problems 79 and 80.

use crate::{Board, Error, Square};
use std::collections::HashMap;
use std::fmt::Display;

const NAMES: [&str; 5] = ["n", "init", "blocks", "numdiags", "diags"];

/// A word, a number, or one other character.
#[derive(Clone)]
struct Token {
    /// In lower case; empty at the end of the file.
    text: String,
    line: usize,
    column: usize,
}

impl Token {
    fn error(&self, message: impl Display) -> Error {
        Error::parse(self.line, self.column, message)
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

fn tokens(line: usize, text: &str) -> Vec<Token> {
    let (mut tokens, mut in_word) = (Vec::<Token>::new(), false);
    for (column, character) in (1..).zip(text.chars()) {
        let is_word = character.is_alphanumeric() || matches!(character, '_' | '-' | '.');
        match tokens.last_mut() {
            Some(token) if is_word && in_word => token.text.push(character.to_ascii_lowercase()),
            _ if character.is_whitespace() => {}
            _ => tokens.push(Token { text: character.to_ascii_lowercase().into(), line, column }),
        }
        in_word = is_word;
    }
    tokens
}

pub(super) fn starts_statement(line: &str) -> bool {
    match &tokens(0, line)[..] {
        [first, ..] if first.text == "letting" => true,
        [name, equals, ..] => NAMES.contains(&name.text.as_str()) && equals.text == "=",
        _ => false,
    }
}

/// The size that a line such as `n = 8` gives.
pub(super) fn stated_size(line: &str) -> Option<usize> {
    let tokens = tokens(0, line);
    match tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>()[..] {
        ["n", "=", size] | ["letting", "n", "=" | "be", size] => size.parse().ok(),
        _ => None,
    }
}

pub(super) fn has_list(line: &str) -> bool {
    line.contains('[') && (starts_statement(line) || line.trim_start().starts_with('['))
}

enum Value {
    Number(Token),
    Pairs(Vec<[Token; 2]>),
}

struct Parser {
    /// Last first, so that the next is popped; the end of the file is never removed.
    tokens: Vec<Token>,
}

impl Parser {
    fn next(&mut self) -> Token {
        self.tokens.pop_if(|token| !token.text.is_empty()).unwrap_or_else(|| self.tokens[0].clone())
    }

    fn accept(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.text == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.accept(text) { Ok(()) } else { Err(self.next().unexpected(&format!("`{text}`"))) }
    }

    fn statements(mut self) -> Result<HashMap<String, Value>, Error> {
        let mut values = HashMap::new();
        while self.tokens.len() > 1 {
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

    fn pairs(&mut self) -> Result<Vec<[Token; 2]>, Error> {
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

pub(super) fn parse(lines: &[&str], wanted: Option<usize>) -> Result<Board, Error> {
    // A `language` line or a title may come first. A misspelt statement must not pass for one.
    let is_preamble = |line: &&&str| !starts_statement(line) && !line.contains(['=', '[']);
    let preamble = lines.iter().take_while(is_preamble).count();
    let mut tokens: Vec<_> =
        (1..).zip(lines).skip(preamble).flat_map(|(line, text)| tokens(line, text)).collect();
    let (line, column) =
        tokens.last().map_or((1, 1), |last| (last.line, last.column + last.text.chars().count()));
    tokens.push(Token { text: String::new(), line, column });
    tokens.reverse();

    let values = Parser { tokens }.statements()?;
    let pairs = |name| if let Some(Value::Pairs(pairs)) = values.get(name) { &pairs[..] } else { &[] };
    let Some(Value::Number(size)) = values.get("n") else {
        return Err(Error::parse(line, column, "the size is missing; add `letting n = ...`"));
    };
    let n = size.number("a size", 0, Board::MAX_N + 1)?;
    if let Some(message) = super::contradiction(n, wanted) {
        return Err(size.error(message));
    }
    let square = |[row, column]: &[Token; 2], first| {
        let number =
            |token: &Token, what| token.number(&format!("a square on the board, with its {what}"), first, n);
        Ok::<_, Error>(Square::new(number(row, "row")?, number(column, "column")?))
    };
    let mut board = Board::new(n)?;
    // CSPLib numbers placed queens from 0, but blocked squares from 1.
    pairs("init").iter().try_for_each(|pair| board.place(square(pair, 0)?))?;
    pairs("blocks").iter().try_for_each(|pair| board.block(square(pair, 1)?))?;

    let diagonals = pairs("diags");
    if let Some(Value::Number(stated)) = values.get("numdiags")
        && stated.text.parse() != Ok(diagonals.len())
    {
        return Err(stated.error(format!(
            "numdiags is {:.24}, but diags lists {}",
            stated.text,
            diagonals.len()
        )));
    }
    for [value, kind] in diagonals {
        let value = value.number("a diagonal", 0, (2 * n).saturating_sub(1))?;
        let is_sum = kind.number("a direction", 0, 2)? == 1;
        for row in 0..n {
            let column = if is_sum { value.checked_sub(row) } else { (row + n - 1).checked_sub(value) };
            if let Some(column) = column.filter(|&column| column < n) {
                board.block(Square::new(row, column))?;
            }
        }
    }
    Ok(board)
}
