//! The reader: boards and solutions as people and programs write them.

mod limits;
mod properties;
mod puzzles;
mod sizes;
mod solutions;
mod writers;

use queencount::Reader;
use queencount::notation::Summary;

/// The solutions in a text, as columns from 1; or the first fault, marked `wrong:` or `unread:`.
fn check(reader: Reader, text: impl AsRef<[u8]>) -> Result<(Vec<String>, Summary), String> {
    let mut claims = reader.claims(text.as_ref());
    let mut solutions = Vec::new();
    for claim in claims.by_ref() {
        let claim = claim.map_err(|error| format!("unread: {error}"))?;
        let solution = claim
            .solution()
            .map_err(|conflict| format!("wrong: line {}: {conflict}", claim.line()))?;
        solutions.push(solution.to_string());
    }
    Ok((solutions, claims.summary()))
}

fn marked(marks: &str) -> Reader {
    Reader::new().marks(marks.parse().unwrap())
}
