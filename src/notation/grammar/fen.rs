//! Forsyth-Edwards Notation, with queens only: `1Q2/3Q/Q3/2Q1`.

use crate::Error;
use crate::notation::boards::{Claim, Notation, too_many_queens};
use crate::notation::text::{Cursor, is_number};

pub fn is_character(character: char) -> bool {
    character.is_ascii_digit() || matches!(character, 'Q' | 'q' | '/')
}

/// Whether `word` starts a position. In a Prolog list, `1/4` is a square.
pub fn starts(word: &str) -> bool {
    let Some((first, rest)) = word.split_once('/') else { return false };
    let starts_with_rank = !first.is_empty() && first.chars().all(is_character);
    starts_with_rank && (word.contains(['Q', 'q']) || rest.contains('/'))
}

/// Reads a position, and the fields that may follow it. A rank too many is refused at once.
pub fn read(cursor: &mut Cursor) -> Result<Claim, Error> {
    let mut claim = Claim::new(cursor.place(), Notation::Fen, 0);
    let mut ranks = 0;
    loop {
        let place = cursor.place();
        let width = read_rank(cursor, ranks, &mut claim)?;
        ranks += 1;
        if ranks == 1 {
            claim.n = width;
        } else if width != claim.n {
            let n = claim.n;
            return Err(
                place.error(format!("this rank of the FEN has {width} squares, and the first has {n}"))
            );
        }
        if ranks > claim.n || !cursor.rest().starts_with('/') {
            break;
        }
        cursor.advance(1)?;
    }
    if ranks != claim.n {
        let (n, count) = (claim.n, if ranks > claim.n { "more".to_owned() } else { ranks.to_string() });
        return Err(claim.place.error(format!("the FEN is not square: it has {n} files, but {count} ranks")));
    }
    skip_fields(cursor)?;
    Ok(claim)
}

/// Returns its width.
fn read_rank(cursor: &mut Cursor, row: usize, claim: &mut Claim) -> Result<usize, Error> {
    let mut width = 0usize;
    loop {
        let (rest, place) = (cursor.rest(), cursor.place());
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        match rest.chars().next() {
            Some('Q' | 'q') => {
                claim.queens.push([row as u32, width as u32]);
                width += 1;
            }
            Some('0'..='9') => width = width.saturating_add(rest[..digits].parse().unwrap_or(usize::MAX)),
            Some(piece) if piece.is_alphabetic() => {
                return Err(place.error(format!("unknown character {piece:?}; a FEN here holds only queens")));
            }
            _ => return Ok(width),
        }
        if width > Claim::MAX_N || claim.queens.len() > Claim::MAX_N {
            return Err(too_many_queens(place));
        }
        cursor.advance(digits.max(1))?;
    }
}

/// The side to move, castling, en passant and the two clocks, as in `w - - 0 1`.
fn skip_fields(cursor: &mut Cursor) -> Result<(), Error> {
    let fields: [&dyn Fn(&str) -> bool; 5] = [
        &|field| matches!(field, "w" | "b"),
        &|field| field.chars().all(|right| "KQkq-".contains(right)),
        &|field| matches!(field.as_bytes(), [b'-'] | [b'a'..=b'h', b'3' | b'6']),
        &is_number,
        &is_number,
    ];
    for is_field in fields {
        cursor.skip_spaces()?;
        let rest = cursor.rest();
        let field = rest.split([' ', '\t', ',', ';', '"', '\'', ']']).next().unwrap_or_default();
        if field.is_empty() || !is_field(field) {
            break;
        }
        cursor.advance(field.len())?;
    }
    Ok(())
}
