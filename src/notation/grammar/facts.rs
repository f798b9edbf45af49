//! Facts, as clingo and Prolog print them and the ASP competition posed its boards:
//! `num(1..4). block(1,2). queen(2,4).`

use crate::Error;
use crate::notation::boards::Named;
use crate::notation::text::{Cursor, is_any, is_number, quoted};

const QUEEN: &str = "queen queens q at pos";
const BLOCKED: &str = "block blocked";
/// These hold for each row's or column's number.
const LINE: &str = "num number row d col column";

/// Whether `text` starts like a fact, known or not.
pub fn starts_fact(text: &str) -> bool {
    let Some((name, rest)) = text.trim_start().split_once('(') else {
        return false;
    };
    let is_known = [QUEEN, BLOCKED, LINE]
        .iter()
        .any(|names| is_any(name.trim_end(), names));
    // `solve(8)` may be a title.
    let is_whole_line = rest.trim_end().strip_suffix(')').is_some_and(is_number);
    (name.starts_with(char::is_lowercase)
        && rest
            .trim_start()
            .starts_with(|first: char| first.is_ascii_digit()))
        && (is_known || (name.chars().all(char::is_alphanumeric) && !is_whole_line))
}

/// Reads `name(1)`, `name(1..4)` or `name(1,2)`, if that is next. Any other `name(...)` is left
/// alone: it may be a list, like `Vector(2, 4, 1, 3)`.
pub fn read(
    cursor: &mut Cursor,
    name_length: usize,
    is_puzzle: bool,
) -> Result<Option<Named>, Error> {
    let (name, rest) = cursor.rest().split_at(name_length);
    let Some(length) = rest.bytes().take(40).position(|byte| byte == b')') else {
        return Ok(None);
    };
    let arguments = &rest[..length].trim_start_matches(' ')[1..];
    let whole = &cursor.rest()[..=name_length + length];
    let number = |text: &str| {
        text.trim()
            .parse::<u32>()
            .ok()
            .filter(|_| is_number(text.trim()))
    };
    let two = |between| {
        arguments
            .split_once(between)
            .and_then(|(a, b)| Some([number(a)?, number(b)?]))
    };
    let is = |names| is_any(name, names);
    let one = number(arguments);
    // `List(1)` or `Point(1, 2)`. In a puzzle it might as well be `Wall(1, 2)`.
    let is_type = name.starts_with(char::is_uppercase) && !is_puzzle;
    let fact = match (two(","), two("..").or(one.map(|line| [line; 2])), one) {
        (Some(square), ..) if is(QUEEN) => Named::Queen(square),
        (Some(square), ..) if is(BLOCKED) => Named::Blocked(square),
        (_, Some(range), _) if is(LINE) => Named::Lines(is("col column").into(), range),
        (.., Some(size)) if is("size n dim") => Named::Size(size as usize),
        (square, range, _)
            if !is(BLOCKED) && !is(LINE) && (is_type || square.or(range).is_none()) =>
        {
            return Ok(None);
        }
        _ => {
            let known = "num(ROW), block(ROW,COLUMN) or queen(ROW,COLUMN)";
            return Err(cursor
                .place
                .error(format!("unknown fact {}; expected {known}", quoted(whole))));
        }
    };
    cursor.advance(whole.len()).map(|()| Some(fact))
}
