//! The one tokeniser: a line is words and signs, parted by any space. Each rule of the grammar says
//! what its signs are, as a bracket is a sign in a list, and may be a queen in a grid.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// In bytes.
    pub start: usize,
    pub text: &'a str,
    /// `None` for a word.
    pub sign: Option<char>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// `is_sign` is given a character and its place in bytes.
pub fn tokens(
    line: &str,
    is_sign: impl Fn(char, usize) -> bool,
) -> impl Iterator<Item = Token<'_>> {
    let mut characters = line.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) =
            characters.find(|&(at, next)| !next.is_whitespace() || is_sign(next, at))?;
        let sign = is_sign(first, start).then_some(first);
        let goes_on = |&(at, next): &(usize, char)| !next.is_whitespace() && !is_sign(next, at);
        while sign.is_none() && characters.next_if(goes_on).is_some() {}
        let end = characters.peek().map_or(line.len(), |&(at, _)| at);
        Some(Token {
            start,
            text: &line[start..end],
            sign,
        })
    })
}

/// Whether `word` is one of these, which spaces part, in any letter case.
pub fn is_any(word: &str, of_these: &str) -> bool {
    of_these
        .split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `word` could be the columns of one board, run together: `2413`. `1000` is rather a
/// number.
pub fn is_unseparated(word: &str) -> bool {
    let is_column = |digit: u8| digit.is_ascii_digit() && usize::from(digit - b'0') <= word.len();
    let different = (b'0'..=b'9')
        .filter(|&digit| word.as_bytes().contains(&digit))
        .count();
    (4..=10).contains(&word.len()) && word.bytes().all(is_column) && different > 2
}

/// `4`, or `4.0` as numeric tools write it. One that is too large is off any board.
pub fn whole_number(word: &str) -> Option<u32> {
    if is_number(word) {
        return Some(word.parse().unwrap_or(u32::MAX));
    }
    let is_decimal =
        word.starts_with(|first: char| first.is_ascii_digit()) && word.contains(['.', '+']);
    word.parse::<f64>()
        .ok()
        .filter(|value| is_decimal && value.fract() == 0.0)
        .map(|value| value as u32)
}
