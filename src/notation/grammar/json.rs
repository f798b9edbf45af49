//! The objects of `list --format json`: `{"n":4,"columns":[2,4,1,3]}`.

use crate::Error;
use crate::notation::boards::{Boards, limit_queens};
use crate::notation::text::{Cursor, Place};

/// Room for the largest solution.
const MAX_BYTES: usize = 128 << 20;

#[derive(serde::Deserialize)]
struct Object {
    n: Option<usize>,
    #[serde(alias = "q")]
    columns: Vec<u32>,
    #[serde(alias = "blocks")]
    blocked: Option<serde::de::IgnoredAny>,
}

/// Reads an object whose `{`, at `start`, has been passed.
pub fn read(cursor: &mut Cursor, start: Place, out: &mut Boards) -> Result<(), Error> {
    let mut text = String::from("{");
    let mut depth = 1;
    let mut commas_in_list = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    while depth > 0 {
        let end = cursor.rest().bytes().position(|byte| {
            match byte {
                b'"' if !is_escaped => is_quoted = !is_quoted,
                b'{' if !is_quoted => depth += 1,
                b'}' if !is_quoted => depth -= 1,
                b',' => commas_in_list += 1,
                b']' => commas_in_list = 0,
                _ => {}
            }
            is_escaped = byte == b'\\' && !is_escaped;
            depth == 0
        });
        let length = end.map_or(cursor.rest().len(), |end| end + 1);
        text += &cursor.rest()[..length];
        // A few of those commas may be between keys.
        limit_queens(start, usize::saturating_sub(commas_in_list, 100))?;
        start.ensure(text.len() <= MAX_BYTES, "this JSON object is over 128 MB")?;
        cursor.advance(length)?;
        if length == 0 {
            start.ensure(cursor.next_line()?, "this JSON object has no closing `}`")?;
            text.push('\n');
        }
    }
    let Object {
        n,
        columns,
        blocked,
    } = serde_json::from_str(&text).map_err(|error| {
        // Its own idea of the place starts at the object.
        let message = error.to_string();
        let message = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(message, _)| message);
        cursor.place.error(format!(
            "not a JSON object with a list of `columns`: {message:.100}"
        ))
    })?;
    drop(text);
    let is_whole = !out.is_puzzle() || (blocked.is_none() && n.is_none_or(|n| n == columns.len()));
    let advice = "draw this board as a grid, or use --place and --block";
    start.ensure(
        is_whole,
        format_args!("JSON holds only whole solutions; {advice}"),
    )?;
    out.columns(start, columns, n)
}
