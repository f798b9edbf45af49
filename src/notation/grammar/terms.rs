//! Tells the words of prose from the values among them.

use crate::notation::text::{Token, is_any, is_number, tokens};

/// No board but the 1x1 has a solution of fewer queens.
pub const FEWEST_QUEENS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A word or a date.
    Word,
    /// A single letter, or letters that look like a row of marks.
    Letters,
    /// A whole number, a square, or the like.
    Value,
    /// A decimal number or a time of day.
    Measure,
}

pub struct Term<'a> {
    /// In bytes.
    pub start: usize,
    pub text: &'a str,
    pub kind: Kind,
}

impl Term<'_> {
    pub fn is(&self, one_of_these: &str) -> bool {
        is_any(self.text, one_of_these)
    }

    pub fn is_small_number(&self) -> bool {
        self.text.len() <= 2 && is_number(self.text)
    }
}

/// Runs of letters and digits. Punctuation between digits, as in `0.5` or `1-2-3-4`, does not end
/// one.
pub fn terms(text: &str) -> Vec<Term<'_>> {
    let joins_digits = |at: usize| {
        matches!(
            text.as_bytes()[at.max(1) - 1..],
            [b'0'..=b'9', b'.' | b':' | b'-' | b'/', b'0'..=b'9', ..]
        )
    };
    let words = tokens(text, |character, at| {
        !character.is_alphanumeric() && !joins_digits(at)
    })
    .filter(|token| token.sign.is_none());
    words
        .map(|Token { start, text, .. }| Term {
            start,
            text,
            kind: kind(text),
        })
        .collect()
}

fn kind(term: &str) -> Kind {
    let parts: Vec<_> = term.split(['.', ':', '-', '/']).collect();
    let is_year =
        |part: &str| part.len() == 4 && (part.starts_with("19") || part.starts_with("20"));
    let is_date =
        parts.len() >= 3 && parts[1].len() <= 2 && (is_year(parts[0]) || is_year(parts[2]));
    let is_time = term.contains(':') && parts[1..].iter().all(|part| part.len() == 2);
    // Two letters among digits are more likely squares or ranks that have run together.
    let is_long_enough = |letters: &&str| letters.len() == term.len() || letters.len() > 2;
    let is_whole = match parts[..] {
        [_, fraction] => term.contains('.') && fraction.bytes().all(|digit| digit == b'0'),
        _ => false,
    };
    if is_any(term, "none na nan nil null undefined") || is_whole {
        Kind::Value
    } else if is_date
        || term
            .split(|character: char| !character.is_alphabetic())
            .filter(is_long_enough)
            .any(is_word)
    {
        Kind::Word
    } else if !term.contains(char::is_numeric) {
        Kind::Letters
    } else if (is_time && parts.len() < FEWEST_QUEENS) || term.contains('.') {
        Kind::Measure
    } else {
        Kind::Value
    }
}

fn is_word(letters: &str) -> bool {
    let letters: Vec<_> = letters.chars().collect();
    // In many scripts one character is a word.
    let is_long_enough =
        letters.len() >= 2 || letters.first().is_some_and(|&letter| letter >= '\u{2e80}');
    let are_marks = letters.iter().all(|&letter| "QXOqxo".contains(letter));
    is_long_enough && !are_marks && !is_mostly_one(&letters)
}

/// As the cells of a row are, whatever its marks.
pub fn is_mostly_one<T: PartialEq>(items: &[T]) -> bool {
    let is_most = |item: &T| 2 * items.iter().filter(|&other| other == item).count() > items.len();
    // What fills a row is at its start too, or else just after a queen.
    items.len() >= FEWEST_QUEENS && items[..2].iter().any(is_most)
}

pub fn count(terms: &[Term], kind: Kind) -> usize {
    terms.iter().filter(|term| term.kind == kind).count()
}
