//! Splits a line of a grid at its bars, commas or spaces.

use crate::notation::boards::MAX_GRID;
use crate::notation::marks::Alphabet;
use crate::notation::text::{Place, Token, tokens};

const BARS: &str = "|│┃║¦";
const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// A cell, several cells run together, or a label. It is empty for a cell with nothing in it.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// Its place in the line, from 1.
    pub column: usize,
    pub text: &'a str,
}

pub struct Words<'a> {
    pub words: Vec<Word<'a>>,
    pub has_bars: bool,
}

/// `None` if there are more than the widest grid has.
pub fn split(line: &str, mut place: Place, alphabet: Alphabet) -> Option<Words<'_>> {
    let has_boxes = !alphabet.has('[') && !alphabet.has(']') && is_row_of_boxes(line);
    let is_bar =
        |character| (BARS.contains(character) && !alphabet.has(character)) || (has_boxes && character == ']');
    let has_bars = line.contains(is_bar);
    let ends_field = |character| if has_bars { is_bar(character) } else { SEPARATORS.contains(&character) };
    let is_sign = |character, _| {
        ends_field(character)
            || SEPARATORS.contains(&character)
            || character == '"'
            || (has_boxes && character == '[')
    };
    let fields = line.split(ends_field).count();
    // Underscores fill the floor of a cell: `|___|_Q_|`.
    let has_floors = has_bars && fields > 3 && matches!(alphabet, Alphabet::Usual);

    let (mut words, mut passed, mut index, mut empty_field) = (Vec::new(), 0, 0, Some(place.column));
    for token in tokens(line, is_sign).chain([Token { start: line.len(), text: "", sign: Some('\n') }]) {
        (place, passed) = (place.after(&line[passed..token.start]), token.start);
        let text = if has_floors && token.text.len() > 1 { token.text.trim_matches('_') } else { token.text };
        if token.sign.is_none() && !text.is_empty() {
            words.push(Word { column: place.column, text });
            empty_field = None;
        } else if token.sign.is_some_and(|sign| sign == '\n' || ends_field(sign)) {
            let is_margin = has_bars && ((index == 0 && !has_boxes) || index + 1 == fields);
            words.extend(
                empty_field.filter(|_| fields > 1 && !is_margin).map(|column| Word { column, text: "" }),
            );
            (index, empty_field) = (index + 1, Some(place.column + 1));
        }
        if words.len() > MAX_GRID + 3 {
            return None;
        }
    }
    Some(Words { words, has_bars })
}

/// As in `[ ][Q][ ][ ]`.
fn is_row_of_boxes(line: &str) -> bool {
    let Some(boxes) = line.trim_end().strip_suffix(']') else { return false };
    let holds_one_mark = |part: &str| {
        part.split_once('[').is_some_and(|(_, mark)| !mark.is_empty() && mark.trim().chars().count() <= 1)
    };
    boxes.contains(']') && boxes.split(']').all(holds_one_mark) && !boxes.contains(',')
}
