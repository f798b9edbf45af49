//! The characters with which a grid is drawn.

use crate::Error;
use std::str::FromStr;

/// Queens, in any grid.
pub const QUEENS: &str = "Qq♛♕👑";
pub const OPEN: &str = ".0-_·∙⋅□⬜⭘–";
/// Some people draw queens with these, and others draw blocked or open squares.
pub const AMBIGUOUS: &str = "Xx*";
/// How to get round a mark that is unknown or ambiguous.
pub const ADVICE: &str = "--marks names a queen, an open square and a blocked one";

/// A grid's marks for a queen, an open square and a blocked one. They parse from those two or three
/// characters; with two, `#` is the blocked one.
///
/// ```
/// let marks: queencount::notation::Marks = "Q+".parse()?;
/// assert_eq!((marks.queen, marks.open, marks.blocked), ('Q', '+', Some('#')));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marks {
    /// A queen.
    pub queen: char,
    /// An open square.
    pub open: char,
    /// A blocked square. `None` if none was named, and `#` is taken.
    pub blocked: Option<char>,
}

impl Default for Marks {
    fn default() -> Marks {
        Marks {
            queen: 'Q',
            open: '.',
            blocked: Some('#'),
        }
    }
}

impl FromStr for Marks {
    type Err = Error;

    fn from_str(text: &str) -> Result<Marks, Error> {
        let marks: Vec<_> = text.chars().collect();
        let are_usable = marks.iter().all(|&mark| can_be_mark(mark));
        let are_different = (0..marks.len()).all(|index| !marks[..index].contains(&marks[index]));
        let usual = Some('#').filter(|usual| !marks.contains(usual));
        match marks[..] {
            [queen, open] | [queen, open, _] if are_usable && are_different => Ok(Marks {
                queen,
                open,
                blocked: marks.get(2).copied().or(usual),
            }),
            _ => Err(Error::Invalid(
                "expected different characters for a queen, an open square and perhaps a blocked \
                 one, \
                 as in Q0 or Q.*, and none of , ; \" $"
                    .into(),
            )),
        }
    }
}

/// Anything that neither parts cells nor starts a comment.
pub fn can_be_mark(character: char) -> bool {
    !character.is_whitespace() && !character.is_control() && !",;\"$".contains(character)
}

/// The characters that may stand in a cell.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Alphabet {
    #[default]
    Usual,
    Named(Marks),
}

impl Alphabet {
    /// The mark that `character` writes. Named letters may change case, unless that is another
    /// mark.
    pub fn mark(self, character: char) -> Option<char> {
        match self {
            Alphabet::Usual => {
                let is_usual = [OPEN, QUEENS, "1#", AMBIGUOUS]
                    .iter()
                    .any(|marks| marks.contains(character));
                is_usual.then_some(character)
            }
            Alphabet::Named(Marks {
                queen,
                open,
                blocked,
            }) => {
                let named = || [queen, open].into_iter().chain(blocked);
                let exact = named().find(|&mark| mark == character);
                exact.or_else(|| named().find(|mark| mark.eq_ignore_ascii_case(&character)))
            }
        }
    }

    pub fn has(self, character: char) -> bool {
        self.mark(character).is_some()
    }

    /// Whether `mark` can only be an open square.
    pub fn is_open(self, mark: char) -> bool {
        match self {
            Alphabet::Named(marks) => mark == marks.open,
            Alphabet::Usual => OPEN.contains(mark),
        }
    }
}
