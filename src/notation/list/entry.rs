//! What one word of a list is.

use crate::Error;
use crate::notation::claim::Spot;
use crate::notation::cursor::Place;
use crate::notation::grid::spelled_mark;
use crate::notation::marks::{ADVICE, Alphabet};
use crate::notation::prose::{is_number, is_prose};

pub(super) enum Entry {
    /// A number with its count of digits, a mark, or both.
    Item(Option<(u32, usize)>, Option<char>),
    /// Several marks: `.Q..`.
    Row,
    /// `1-2` or `1/2`, as in Prolog.
    Pair(Spot),
    /// `b4`.
    ChessSquare,
}

pub(super) fn read(word: &str, place: Place, alphabet: Alphabet) -> Result<Entry, Error> {
    let mark = word.parse().ok().or_else(|| spelled_mark(word, true)).and_then(|mark| alphabet.mark(mark));
    if word.len() == 1 && is_number(word) {
        return Ok(Entry::Item(Some((u32::from(word.as_bytes()[0] - b'0'), 1)), mark));
    }
    // `0100` is a row. `10`, `100` and `1000` are columns, unless they are in quotes.
    let are_marks = word.chars().all(|character| alphabet.has(character));
    let is_row = are_marks && mark.is_none() && (word.starts_with('0') || !is_number(word));
    let is_padded =
        word.starts_with('0') && is_number(word) && word.trim_start_matches('0').len() <= 2 && !are_marks;
    match whole_number(word) {
        Some(number) if !is_row || is_padded || word.len() < 4 => {
            return Ok(Entry::Item(Some((number, word.len())), mark));
        }
        _ if mark.is_some() => return Ok(Entry::Item(None, mark)),
        _ => {}
    }
    let pair = word.split_once(['-', '/']).filter(|(row, column)| is_number(row) && is_number(column));
    if let Some((Some(row), Some(column))) =
        pair.map(|(row, column)| (whole_number(row), whole_number(column)))
    {
        return Ok(Entry::Pair([row, column]));
    }
    if is_row {
        return Ok(Entry::Row);
    }
    if word.starts_with(|file: char| file.is_ascii_alphabetic()) && is_number(&word[1..]) {
        return Ok(Entry::ChessSquare);
    }
    Err(unreadable(word, place, alphabet))
}

/// `4`, or `4.0` as numeric tools write it. One that is too large is off any board.
fn whole_number(word: &str) -> Option<u32> {
    if is_number(word) {
        return Some(word.parse().unwrap_or(u32::MAX));
    }
    let is_decimal = word.starts_with(|first: char| first.is_ascii_digit()) && word.contains(['.', '+']);
    let value = word.parse::<f64>().ok().filter(|value| is_decimal && value.fract() == 0.0)?;
    Some(value as u32)
}

/// Names the character at fault.
pub(super) fn unreadable(word: &str, place: Place, alphabet: Alphabet) -> Error {
    if is_prose(word) && word.chars().count() > 3 {
        let advice = "a line with words is skipped only if nothing in it could be a solution or a row";
        return place.error(format!("unexpected word {word:.24?}; {advice}, and $ starts a comment"));
    }
    let has_marks = word.contains(|character: char| alphabet.has(character) && !character.is_ascii_digit());
    let is_numeric = word.starts_with(|first: char| first.is_ascii_digit())
        && word.contains(|digit| ('2'..='9').contains(&digit));
    let is_known = |character: char| match is_numeric || !has_marks {
        true => character.is_ascii_digit(),
        false => alphabet.has(character),
    };
    let (at, character) =
        word.char_indices().find(|&(_, character)| !is_known(character)).unwrap_or((0, '?'));
    let within = if word.chars().count() > 1 { format!(" in {word:.24?}") } else { String::new() };
    place
        .after(&word[..at])
        .error(format!("unknown character {character:?}{within}; {ADVICE}, and $ starts a comment"))
}
