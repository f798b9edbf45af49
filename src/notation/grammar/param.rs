//! A line that states the size, and the Essence parameter files of CSPLib problems 79 and 80.

use crate::notation::boards::{Boards, Claim, Notation, Size};
use crate::notation::text::{Cursor, Place, Token, is_any, is_number, quoted, tokens};
use crate::{Board, Error};
use std::collections::{HashMap, HashSet};

const NAMES: &str = "n init blocks numdiags diags";

/// A word, a number or one other character, in lower case. It is empty at the end of the file.
#[derive(Clone, Default)]
struct Word(Place, String);

impl Word {
    fn unexpected(&self, wanted: &str) -> Error {
        match self.1.as_str() {
            "" => self
                .0
                .error(format!("expected {wanted}, but the file ends")),
            text => self
                .0
                .error(format!("expected {wanted}, found {}", quoted(text))),
        }
    }

    /// One of `count` numbers from the `first`, which gives 0.
    fn number(&self, what: &str, first: usize, count: usize) -> Result<usize, Error> {
        let number = self
            .1
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(first));
        let wanted = || {
            format!(
                "{what} from {first} to {}",
                (first + count).saturating_sub(1)
            )
        };
        number
            .filter(|&number| number < count)
            .ok_or_else(|| self.unexpected(&wanted()))
    }
}

fn words(mut place: Place, text: &str) -> impl Iterator<Item = Word> {
    let mut passed = 0;
    let is_sign =
        |sign: char, _| !sign.is_alphanumeric() && !"_-.".contains(sign) && !sign.is_whitespace();
    tokens(text, is_sign).map(
        move |Token {
                  start, text: word, ..
              }| {
            place = place.after(&text[passed..start]);
            passed = start;
            Word(place, word.to_ascii_lowercase())
        },
    )
}

/// A line such as `n = 8` or `8x8`.
pub fn size(line: Place, text: &str) -> Option<Size> {
    let statement = text.trim_start_matches(['/', '#', ' ', '\t']).trim_end();
    let statement = statement.trim_end_matches([';', ',', '.', ':', ' ', '\t']);
    let spaced = statement
        .to_ascii_lowercase()
        .replace(['=', ':'], " = ")
        .replace(['x', '×'], " x ");
    let digits = match spaced.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["n", "=", size] | ["letting" | "const", "n", "=" | "be", size] => size,
        [height, "x", width] if height == width => height,
        _ => return None,
    };
    let number = line.after(&text[..text.find(digits)?]);
    is_number(digits).then(|| Size {
        line,
        number,
        n: digits.parse().unwrap_or(usize::MAX),
    })
}

/// Whether a line starts the statements. One that only gives n may as well stand above a grid.
pub fn starts(line: &str, is_puzzle: bool) -> bool {
    let words: Vec<_> = words(Place::default(), line)
        .take(if is_puzzle { usize::MAX } else { 7 })
        .collect();
    let words: Vec<_> = words.iter().map(|word| word.1.as_str()).collect();
    match words[..] {
        ["letting"] | ["letting", _, "=" | "be", ..] | ["numdiags", "=" | "be", ..] => true,
        ["n", "="] | ["n", "=", _] => true,
        ["letting", name, ..] => is_any(name, NAMES),
        ["init" | "blocks" | "diags", "=" | "be", ref value @ ..] => {
            matches!(value, [] | ["[", ..])
        }
        ["n", "=", ref rest @ ..] => rest
            .windows(2)
            .any(|pair| is_any(pair[0], NAMES) && pair[1] == "="),
        // A misspelt statement: nothing else would say whether its squares are queens.
        _ => {
            is_puzzle
                && words
                    .windows(7)
                    .any(|words| matches!(words, ["=", "[", "[", _, ",", _, "]"]))
        }
    }
}

/// The words from the cursor to the end of the text, last first.
struct Parser(Vec<Word>);

impl Parser {
    fn new(cursor: &mut Cursor) -> Result<Parser, Error> {
        let mut all = Vec::new();
        let mut bytes = 0;
        while bytes == 0 || cursor.next_line()? {
            let place = cursor.place;
            let mut line = String::new();
            while !cursor.rest().is_empty() {
                line += cursor.rest();
                bytes += cursor.rest().len();
                let limit = "the parameters are over 1 MB, the limit for a board";
                place.ensure(bytes <= Board::MAX_FILE_BYTES, limit)?;
                cursor.advance(cursor.rest().len())?;
            }
            all.extend(words(place, &line));
        }
        let end = all
            .last()
            .map(|Word(place, text)| place.after(text))
            .unwrap_or_default();
        all.push(Word(end, String::new()));
        all.reverse();
        Ok(Parser(all))
    }

    fn next(&mut self) -> Word {
        self.0
            .pop_if(|word| !word.1.is_empty())
            .unwrap_or_else(|| self.0[0].clone())
    }

    fn accept(&mut self, text: &str) -> bool {
        self.0.pop_if(|word| word.1 == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.accept(text) {
            Ok(())
        } else {
            Err(self.next().unexpected(&format!("`{text}`")))
        }
    }

    /// Its name, and its one number or the numbers of its pairs.
    fn statement(&mut self) -> Result<(Word, Vec<Word>), Error> {
        self.accept("letting");
        let name = self.next();
        let mut numbers = Vec::new();
        if !is_any(&name.1, NAMES) {
            return Err(name.unexpected(&format!("one of {}", NAMES.replace(' ', ", "))));
        } else if !self.accept("be") {
            self.expect("=")?;
        }
        if is_any(&name.1, "n numdiags") {
            return Ok((name, vec![self.next()]));
        }
        self.expect("[")?;
        while !self.accept("]") {
            for sign in ["[", ","] {
                self.expect(sign)?;
                numbers.push(self.next());
            }
            self.accept(",");
            self.expect("]")?;
            self.accept(",");
        }
        Ok((name, numbers))
    }
}

/// Reads to the end of the text.
pub fn read(cursor: &mut Cursor, out: &mut Boards) -> Result<(), Error> {
    out.end_board()?;
    let mut parser = Parser::new(cursor)?;
    let mut values = HashMap::new();
    values.extend(
        out.numbers
            .size
            .map(|size| ("n".to_owned(), vec![Word(size.number, size.n.to_string())])),
    );
    while parser.0.len() > 1 {
        let (Word(place, name), numbers) = parser.statement()?;
        place.ensure(
            values.insert(name.clone(), numbers).is_none(),
            format!("{name} is given twice"),
        )?;
        parser.accept(";");
    }
    let value = |name| values.get(name).map_or(&[][..], Vec::as_slice);
    let missing = "the size is missing; add `letting n = ...`";
    let size = value("n")
        .first()
        .ok_or_else(|| parser.next().0.error(missing))?;
    let n = size.number("a size", 0, Board::MAX_N + 1)?;
    let pairs = |name, [a, b]: [(&str, usize); 2], first| -> Result<Vec<_>, Error> {
        let pair = |two: &[Word]| {
            Ok([
                two[0].number(a.0, first, a.1)? as u32,
                two[1].number(b.0, first, b.1)? as u32,
            ])
        };
        value(name).chunks(2).map(pair).collect()
    };
    // CSPLib numbers placed queens from 0, but blocked squares from 1.
    let square = [
        ("a square on the board, with its row", n),
        ("a square on the board, with its column", n),
    ];
    let queens = pairs("init", square, 0)?;
    let mut blocked = pairs("blocks", square, 1)?;
    let mut diagonals = pairs(
        "diags",
        [
            ("a diagonal", (2 * n).saturating_sub(1)),
            ("a direction", 2),
        ],
        0,
    )?;
    // A list of diagonals is a family of boards: those with its first so many.
    if let (Some(Word(place, stated)), listed) = (value("numdiags").first(), diagonals.len()) {
        let used = stated.parse().unwrap_or(usize::MAX);
        place.ensure(
            used <= listed,
            format!("numdiags is {stated:.24}, but diags lists {listed}"),
        )?;
        out.summary.diagonals = (used < listed).then_some((used, listed));
        diagonals.truncate(used);
    }
    let diagonals = HashSet::<_>::from_iter(diagonals);
    let last = (n as u32).saturating_sub(1);
    let is_cut = |&[row, column]: &[u32; 2]| {
        [[row + column, 1], [row + last - column, 0]]
            .iter()
            .any(|line| diagonals.contains(line))
    };
    blocked.extend(
        (0..n * n)
            .map(|square| [(square / n) as u32, (square % n) as u32])
            .filter(is_cut),
    );
    out.claim(Claim {
        queens,
        blocked,
        ..Claim::new(size.0, Notation::Parameters, n)
    })
}
