//! The objects of `list --format json`: `{"n":4,"columns":[2,4,1,3]}`.

use crate::Error;
use crate::notation::boards::{Claim, Purpose};
use crate::notation::text::{Cursor, Place};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use std::{fmt, io};

/// Room for the largest solution. It bounds what the parser may keep of keys and nesting.
const MAX_BYTES: usize = 128 << 20;

#[derive(serde::Deserialize)]
pub struct Object {
    pub n: Option<usize>,
    #[serde(deserialize_with = "bounded_list", alias = "q")]
    pub columns: Vec<u32>,
    #[serde(alias = "blocks")]
    blocked: Option<de::IgnoredAny>,
}

/// Reads an object whose `{`, at `start`, has been passed.
pub fn read(cursor: &mut Cursor, start: Place, purpose: Purpose) -> Result<Object, Error> {
    // A line that is one short object needs no streaming, which is slower.
    let length = cursor.rest().len();
    if length < 1000
        && purpose == Purpose::Solutions
        && let Ok(object) = serde_json::from_str(&format!("{{{}", cursor.rest()))
    {
        cursor.advance(length)?;
        return Ok(object);
    }
    let mut bytes = Bytes { cursor, waiting: vec![b'{'], failure: None };
    let limited = io::Read::take(&mut bytes, MAX_BYTES as u64);
    let object = Object::deserialize(&mut serde_json::Deserializer::from_reader(limited));
    if let Some(failure) = bytes.failure {
        return Err(failure);
    }
    let is_partial =
        |object: &Object| object.blocked.is_some() || object.n.is_some_and(|n| n != object.columns.len());
    if purpose == Purpose::Board && object.as_ref().is_ok_and(is_partial) {
        return Err(start.error(
            "JSON holds only whole solutions; draw this board as a grid, or use --place and --block",
        ));
    }
    object.map_err(|error| {
        // Its own idea of the place starts at the object.
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let place = if error.is_eof() { start } else { cursor.place() };
        place.error(format!("not a JSON object with a list of `columns`: {message:.100}"))
    })
}

fn bounded_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    struct Columns;

    impl<'de> Visitor<'de> for Columns {
        type Value = Vec<u32>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list of columns")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<u32>, A::Error> {
            let mut columns = Vec::new();
            while let Some(column) = list.next_element()? {
                if columns.len() == Claim::MAX_N {
                    return Err(de::Error::custom(format!("it may have at most {} queens", Claim::MAX_N)));
                }
                columns.push(column);
            }
            Ok(columns)
        }
    }

    deserializer.deserialize_seq(Columns)
}

/// Hands over one byte at a time, so that the cursor stops just after the object.
struct Bytes<'a, 'b> {
    cursor: &'a mut Cursor<'b>,
    /// The rest of the current character, last byte first.
    waiting: Vec<u8>,
    failure: Option<Error>,
}

impl Bytes<'_, '_> {
    fn next(&mut self) -> Result<Option<u8>, Error> {
        if let Some(byte) = self.waiting.pop() {
            return Ok(Some(byte));
        }
        let Some(character) = self.cursor.rest().chars().next() else {
            return Ok(self.cursor.next_line()?.then_some(b'\n'));
        };
        self.waiting.extend(self.cursor.rest().as_bytes()[..character.len_utf8()].iter().rev());
        self.cursor.advance(character.len_utf8())?;
        Ok(self.waiting.pop())
    }
}

impl io::Read for Bytes<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(slot) = buffer.first_mut() else { return Ok(0) };
        match self.next() {
            Ok(Some(byte)) => {
                *slot = byte;
                return Ok(1);
            }
            Ok(None) => {}
            Err(failure) => self.failure = Some(failure),
        }
        Ok(0)
    }
}
