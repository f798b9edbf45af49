//! Text that passes for prose only because of the board beside it. A drawing shows the whole board,
//! so its caption may say anything that agrees with it. Beside other notations, the same words
//! could be the part that was not read.

use super::mentions::speaks_of_blocking;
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
    pub caption: Option<Place>,
}

impl Surroundings {
    /// Any prose, label or remark.
    pub fn note(&mut self, place: Place, text: &str) {
        self.first_text = self.first_text.or((!text.is_empty()).then_some(place));
        if speaks_of_blocking(text) {
            self.blocking.get_or_insert(place);
        }
    }

    /// Prose that no sign marks as a comment.
    pub fn note_prose(
        &mut self,
        place: Place,
        text: &str,
        follows_size: bool,
    ) -> Result<(), Error> {
        let names_a_square = prose::names_a_square(text);
        if names_a_square || follows_size || text.contains(['=', '[']) {
            self.suspect.get_or_insert(place);
        }
        let earlier = self
            .naming
            .filter(|(first, lines)| first.line + lines == place.line);
        let (first, lines) = earlier.unwrap_or((place, 0));
        self.naming = names_a_square.then_some((first, lines + 1));
        let advice =
            "these lines seem to list queens in words; write only a row and a column on each";
        first.ensure(!names_a_square || lines + 1 < LINES_OF_A_LIST, advice)
    }

    /// Call it with each claim, and with `None` at the end.
    pub fn check_caption(&mut self, next: Option<&Claim>) -> Result<(), Error> {
        let caption = self
            .caption
            .take_if(|caption| next.is_none_or(|claim| claim.line() > caption.line));
        let has_grid = next.is_some_and(|claim| claim.notation == Notation::Grid);
        let fault =
            "this heading holds what could be a solution, and no grid follows; $ starts a comment";
        caption.map_or(Ok(()), |place| place.ensure(has_grid, fault))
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
        let fault = format!("this text leaves open {doubt}, and $ starts a comment");
        place.map_or(Ok(()), |place| Err(place.error(fault)))
    }
}
