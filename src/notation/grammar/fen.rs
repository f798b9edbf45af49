//! Forsyth-Edwards Notation, with queens only: `1Q2/3Q/Q3/2Q1`.

use crate::Error;
use crate::notation::boards::{Claim, Notation, limit_queens};
use crate::notation::text::{Cursor, is_number};

pub fn is_character(character: char) -> bool {
    character.is_ascii_digit() || matches!(character, 'Q' | 'q' | '/')
}

/// Whether `word` starts a position. In a Prolog list, `1/4` is a square.
pub fn starts(word: &str) -> bool {
    let Some((first, rest)) = word.split_once('/') else {
        return false;
    };
    !first.is_empty()
        && first.chars().all(is_character)
        && (word.contains(['Q', 'q']) || rest.contains('/'))
}

/// Reads a position, and the fields that may follow it. A rank too many is refused at once.
pub fn read(cursor: &mut Cursor) -> Result<Claim, Error> {
    let mut claim = Claim::new(cursor.place, Notation::Fen, 0);
    let mut rank = 0;
    let mut width = 0usize;
    loop {
        let rest = cursor.rest();
        let place = cursor.place;
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        match rest.chars().next() {
            Some('Q' | 'q') => {
                claim.queens.push([rank as u32, width as u32]);
                width += 1;
            }
            Some('0'..='9') => {
                width = width.saturating_add(rest[..digits].parse().unwrap_or(usize::MAX))
            }
            Some(piece) if piece.is_alphabetic() => {
                return Err(place.error(format!(
                    "unknown character {piece:?}; a FEN here holds only queens"
                )));
            }
            end => {
                let n = if rank == 0 { width } else { claim.n };
                let misfit =
                    format_args!("this rank of the FEN has {width} squares, and the first has {n}");
                place.ensure(width == n, misfit)?;
                claim.n = n;
                rank += 1;
                width = 0;
                let misfit =
                    format_args!("the FEN is not square: it has {n} files, but not as many ranks");
                claim.place.ensure(
                    if end == Some('/') {
                        rank < n
                    } else {
                        rank == n
                    },
                    misfit,
                )?;
                if rank == n {
                    break;
                }
            }
        }
        limit_queens(place, width.max(claim.queens.len()))?;
        cursor.advance(digits.max(1))?;
    }
    // The side to move, castling, en passant and the two clocks, as in `w - - 0 1`.
    for index in 0..5 {
        cursor.skip_spaces()?;
        let field = cursor
            .rest()
            .split([' ', '\t', ',', ';', '"', '\'', ']'])
            .next()
            .unwrap_or_default();
        match (index, field.as_bytes()) {
            (0, b"w" | b"b") | (2, b"-" | [b'a'..=b'h', b'3' | b'6']) => {}
            (1, [_, ..]) if field.chars().all(|right| "KQkq-".contains(right)) => {}
            (3 | 4, _) if is_number(field) => {}
            _ => break,
        }
        cursor.advance(field.len())?;
    }
    Ok(claim)
}
