//! Facts, as clingo and Prolog print them and the ASP competition posed its boards:
//! `num(1..4). block(1,2). queen(2,4).`

use crate::Error;
use crate::notation::boards::{Fact, Purpose};
use crate::notation::text::{Cursor, is_number};

const QUEEN: [&str; 5] = ["queen", "queens", "q", "at", "pos"];
const BLOCKED: [&str; 2] = ["block", "blocked"];
/// These hold for each row's number.
const LINE: [&str; 6] = ["num", "number", "row", "col", "column", "d"];
const SIZE: [&str; 3] = ["size", "n", "dim"];

/// Whether `text` starts like a fact, known or not.
pub fn starts_fact(text: &str) -> bool {
    let Some((name, rest)) = text.trim_start().split_once('(') else { return false };
    let is_name = name.starts_with(char::is_lowercase) && name.chars().all(char::is_alphanumeric);
    let is_known = [&QUEEN[..], &BLOCKED, &LINE].concat().contains(&name.trim_end());
    let has_number = rest.trim_start().starts_with(|first: char| first.is_ascii_digit());
    // `solve(8)` may be a title.
    let is_whole_line = rest.trim_end().strip_suffix(')').is_some_and(is_number);
    has_number && (is_known || (is_name && !is_whole_line))
}

/// Reads `name(1)`, `name(1..4)` or `name(1,2)`, if that is next. Any other `name(...)` is left alone: it may
/// be a list, like `Vector(2, 4, 1, 3)`.
pub fn read(cursor: &mut Cursor, name_length: usize, purpose: Purpose) -> Result<Option<Fact>, Error> {
    let (name, rest) = cursor.rest().split_at(name_length);
    let Some(arguments) = rest.trim_start_matches(' ').strip_prefix('(') else { return Ok(None) };
    let Some(length) = arguments.bytes().take(40).position(|byte| byte == b')') else { return Ok(None) };
    let end = cursor.rest().len() - arguments.len() + length + 1;
    let arguments = &arguments[..length];

    let number = |text: &str| text.trim().parse::<u32>().ok().filter(|_| is_number(text.trim()));
    let two = |between| arguments.split_once(between).and_then(|(a, b)| Some([number(a)?, number(b)?]));
    let is = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    // `List(1)` or `Point(1, 2)`. In a puzzle it might as well be `Wall(1, 2)`.
    let is_type = name.starts_with(char::is_uppercase) && purpose == Purpose::Solutions;
    let may_be_list = !is(&BLOCKED) && !is(&LINE);
    let fact = match (two(","), two(".."), number(arguments)) {
        (Some(square), ..) if is(&QUEEN) => Fact::Queen(square),
        (Some(square), ..) if is(&BLOCKED) => Fact::Blocked(square),
        (_, Some(range), _) if is(&["col", "column"]) => Fact::Columns(range),
        (.., Some(line)) if is(&["col", "column"]) => Fact::Columns([line, line]),
        (_, Some(range), _) if is(&LINE) => Fact::Lines(range),
        (.., Some(line)) if is(&LINE) => Fact::Lines([line, line]),
        (.., Some(size)) if is(&SIZE) => Fact::Size(size),
        (None, None, None) if may_be_list => return Ok(None),
        _ if may_be_list && is_type => return Ok(None),
        _ => {
            let fact = &cursor.rest()[..end];
            let known = "num(ROW), block(ROW,COLUMN) or queen(ROW,COLUMN)";
            return Err(cursor.place().error(format!("unknown fact {fact:.40?}; expected {known}")));
        }
    };
    cursor.advance(end)?;
    Ok(Some(fact))
}
