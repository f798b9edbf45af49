//! Text that passes for prose only because of the board beside it. A drawing shows the whole board, so its
//! caption may say anything. Beside other notations, the same words could be the part that was not read.

use super::prose;
use crate::Error;
use crate::notation::boards::{Claim, Notation};
use crate::notation::text::Place;

/// So many lines in a row that each name a square are a list in words.
const LINES_OF_A_LIST: usize = 3;

#[derive(Default)]
pub struct Surroundings {
    /// The first line, label or remark.
    first_text: Option<Place>,
    /// The first that could place a queen or block a square.
    suspect: Option<Place>,
    /// The first that speaks of blocking.
    blocking: Option<Place>,
    /// The last lines that each named a square: the first of them, and how many.
    naming: Option<(Place, usize)>,
    /// A heading that lists the queens, and so needs a grid below it.
    caption: Option<Place>,
}

impl Surroundings {
    /// A label or a remark.
    pub fn note(&mut self, place: Place, text: &str) {
        self.first_text.get_or_insert(place);
        let text = text.to_lowercase();
        if ["block", "forbid", "obstacle"].iter().any(|word| text.contains(word)) {
            self.blocking.get_or_insert(place);
        }
    }

    /// Prose that no sign marks as a comment.
    pub fn note_prose(&mut self, place: Place, text: &str, follows_size: bool) -> Result<(), Error> {
        self.note(place, text);
        let names_a_square = prose::names_a_square(text);
        if names_a_square || follows_size || text.contains(['=', '[']) {
            self.suspect.get_or_insert(place);
        }
        let earlier = self.naming.filter(|(first, lines)| first.line + lines == place.line);
        let (first, lines) = earlier.unwrap_or((place, 0));
        self.naming = names_a_square.then_some((first, lines + 1));
        if names_a_square && lines + 1 == LINES_OF_A_LIST {
            return Err(first
                .error("these lines seem to list queens in words; write only a row and a column on each"));
        }
        Ok(())
    }

    pub fn note_caption(&mut self, place: Place) {
        self.caption.get_or_insert(place);
    }

    /// Call it with each claim, and with `None` at the end.
    pub fn check_caption(&mut self, next: Option<&Claim>) -> Result<(), Error> {
        let caption = self.caption.take_if(|caption| next.is_none_or(|claim| claim.line() > caption.line));
        match caption {
            Some(place) if next.is_none_or(|claim| claim.notation != Notation::Grid) => Err(place.error(
                "this heading holds what could be a solution, and no grid follows; $ starts a comment",
            )),
            _ => Ok(()),
        }
    }

    pub fn check_puzzle(&self, puzzle: &Claim) -> Result<(), Error> {
        const QUEENS: &str = "whether the squares are queens; --place and --block take them";
        const PART: &str =
            "whether it is part of the board; expected one of n, init, blocks, diags, or a fact";
        let (place, doubt) = match puzzle.notation {
            Notation::Grid | Notation::Fen => return Ok(()),
            Notation::Columns => (self.blocking, QUEENS),
            Notation::Squares if puzzle.solution().is_ok() => (self.blocking, QUEENS),
            Notation::Squares => (self.first_text, QUEENS),
            Notation::Facts | Notation::Parameters => (self.suspect, PART),
        };
        match place {
            Some(place) => Err(place.error(format!("this text leaves open {doubt}, and $ starts a comment"))),
            None => Ok(()),
        }
    }
}
