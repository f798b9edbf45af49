//! Splits a line of a grid at its bars, commas or spaces.

use crate::notation::marks::Alphabet;

const BARS: &str = "|│┃║¦";
const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// A cell, several cells run together, or a label. It is empty for a cell with nothing in it.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    /// Its place in the line, from 1.
    pub column: usize,
    pub text: &'a str,
}

pub(super) struct Words<'a> {
    pub words: Vec<Word<'a>>,
    pub has_bars: bool,
}

/// `None` if there are more than `most`.
pub(super) fn split(line: &str, alphabet: Alphabet, most: usize) -> Option<Words<'_>> {
    let has_boxes = !alphabet.has('[') && !alphabet.has(']') && is_row_of_boxes(line);
    let is_bar =
        |character| (BARS.contains(character) && !alphabet.has(character)) || (has_boxes && character == ']');
    let has_bars = line.contains(is_bar);
    let ends_field = |character| if has_bars { is_bar(character) } else { SEPARATORS.contains(&character) };
    let ends_word = |character: char| {
        character.is_whitespace()
            || character == '"'
            || SEPARATORS.contains(&character)
            || (has_boxes && character == '[')
    };

    let fields = line.split(ends_field).count();
    let (mut words, mut column) = (Vec::new(), 1);
    for (index, field) in line.split(ends_field).enumerate() {
        let (words_before, field_column) = (words.len(), column);
        for text in field.split(ends_word) {
            // Underscores fill the floor of a cell: `|___|_Q_|`.
            let has_floor = has_bars && fields > 3 && text.len() > 1 && matches!(alphabet, Alphabet::Usual);
            let cell = if has_floor { text.trim_matches('_') } else { text };
            if !cell.is_empty() {
                words.push(Word { column, text: cell });
            }
            column += text.chars().count() + 1;
            if words.len() > most {
                return None;
            }
        }
        let is_margin = has_bars && ((index == 0 && !has_boxes) || index + 1 == fields);
        if words.len() == words_before && fields > 1 && !is_margin {
            words.push(Word { column: field_column, text: "" });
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
