//! Splits a line of a grid at its bars, commas or spaces.

use crate::notation::boards::MAX_GRID;
use crate::notation::marks::Alphabet;
use crate::notation::text::{Place, Token, tokens};

/// A cell, several cells run together, or a label. It is empty for a cell with nothing in it.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// Its place in the line, from 1.
    pub column: usize,
    pub text: &'a str,
    /// The width of what parts it from the word before.
    pub gap: usize,
}

/// Also returns whether bars part them. `None` if there are more than the widest grid has.
pub fn split(line: &str, mut place: Place, alphabet: Alphabet) -> Option<(Vec<Word<'_>>, bool)> {
    let has_boxes = !alphabet.has('[') && !alphabet.has(']') && is_row_of_boxes(line);
    let is_bar =
        |sign| ("|│┃║¦".contains(sign) && !alphabet.has(sign)) || (has_boxes && sign == ']');
    let has_bars = line.contains(is_bar);
    let is_separator = |sign| matches!(sign, ',' | ';' | '\t');
    let ends_field = |sign| {
        if has_bars {
            is_bar(sign)
        } else {
            is_separator(sign)
        }
    };
    let is_sign = |sign, _| {
        ends_field(sign) || is_separator(sign) || sign == '"' || (has_boxes && sign == '[')
    };
    let fields = line.split(ends_field).count();
    // Underscores fill the floor of a cell: `|___|_Q_|`.
    let has_floors = has_bars && fields > 3 && alphabet == Alphabet::Usual;

    let mut words = Vec::new();
    let mut passed = 0;
    let mut last_end = 0;
    let mut index = 0;
    let mut empty_field = Some(place.column);
    for token in tokens(line, is_sign).chain([Token {
        start: line.len(),
        text: "",
        sign: Some('\n'),
    }]) {
        place = place.after(&line[passed..token.start]);
        passed = token.start;
        let text = if has_floors && token.text.len() > 1 {
            token.text.trim_matches('_')
        } else {
            token.text
        };
        if token.sign.is_none() && !text.is_empty() {
            let gap = line[last_end..token.start]
                .chars()
                .map(|sign| if sign == '\t' { 8 } else { 1 })
                .sum();
            words.push(Word {
                column: place.column,
                text,
                gap,
            });
            empty_field = None;
            last_end = token.end();
        } else if token
            .sign
            .is_some_and(|sign| sign == '\n' || ends_field(sign))
        {
            let is_margin = has_bars && ((index == 0 && !has_boxes) || index + 1 == fields);
            let empty = |column| Word {
                column,
                text: "",
                gap: 0,
            };
            words.extend(empty_field.filter(|_| fields > 1 && !is_margin).map(empty));
            index += 1;
            empty_field = Some(place.column + 1);
        }
        (words.len() <= MAX_GRID + 3).then_some(())?;
    }
    Some((words, has_bars))
}

/// As in `[ ][Q][ ][ ]`.
fn is_row_of_boxes(line: &str) -> bool {
    let Some(boxes) = line.trim_end().strip_suffix(']') else {
        return false;
    };
    let holds_one_mark =
        |(_, mark): (_, &str)| !mark.is_empty() && mark.trim().chars().count() <= 1;
    boxes.contains(']')
        && !boxes.contains(',')
        && boxes
            .split(']')
            .all(|part| part.split_once('[').is_some_and(holds_one_mark))
}
