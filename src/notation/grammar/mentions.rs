//! Holds the squares that prose names against the board beside it. `Blocked: a1` above a grid that
//! leaves a1 open may be a part of the puzzle, so it cannot be skipped.

use super::terms::{FEWEST_QUEENS, Kind, Term, terms};
use crate::notation::boards::{Claim, MAX_GRID, Notation, Spot};
use crate::notation::text::{Place, quoted};
use crate::{Error, Square};

/// Lines between two boards. It bounds the memory.
const MAX_WAITING: usize = 1000;

#[derive(Default)]
pub struct Mentions {
    /// Lines that the next board may yet bear out.
    waiting: Vec<Line>,
    previous: Drawing,
}

struct Line {
    place: Place,
    text: String,
    /// Then it cannot be about the board above it.
    is_heading: bool,
    mentions: Vec<Mention>,
}

struct Mention {
    name: Name,
    role: Role,
}

enum Name {
    /// `b4` or `1:2`, as options take them.
    Word(String),
    /// Rows and columns by turns, or the column of each row; from 0 or from 1.
    Numbers(Vec<u32>),
}

/// What the words before a square say that it holds.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Queen,
    Blocked,
    Unsaid,
}

#[derive(Default)]
struct Drawing {
    /// A list is not held to what prose says of queens, as a solver may repeat the ones that it was
    /// given.
    is_a_list: bool,
    n: usize,
    queens: Vec<Spot>,
    blocked: Vec<Spot>,
}

pub fn speaks_of_blocking(text: &str) -> bool {
    let text = text.to_lowercase();
    ["block", "forbid", "obstacle"]
        .iter()
        .any(|word| text.contains(word))
}

/// `n8`, `Q8`, `v2` and `x86` are not meant as squares.
pub fn is_square(term: &Term) -> bool {
    match term.text.to_ascii_lowercase().as_bytes() {
        [b'a'..=b'm' | b'o' | b'p', rank @ ..] => {
            matches!(rank, [b'1'..=b'9'] | [b'1' | b'2', b'0'..=b'9'])
        }
        _ => term.kind == Kind::Value && term.text.contains(':'),
    }
}

impl Mentions {
    pub fn note(&mut self, place: Place, text: &str, is_heading: bool) -> Result<(), Error> {
        let mentions = mentions_in(text);
        if !mentions.is_empty() {
            self.waiting.push(Line {
                place,
                text: quoted(text.trim()),
                is_heading,
                mentions,
            });
        }
        place.ensure(
            self.waiting.len() <= MAX_WAITING,
            "many lines name squares, and no board follows",
        )
    }

    /// Call it with each board in turn.
    pub fn check_before(&mut self, next: &Claim) -> Result<(), Error> {
        let due = self
            .waiting
            .partition_point(|line| line.place.line <= next.line());
        let mut doubtful: Vec<_> = self.waiting.drain(..due).collect();
        doubtful.retain(|line| {
            line.is_heading || self.previous.n == 0 || !self.previous.bears_out(line)
        });
        self.previous.copy(next);
        self.refuse_any_unlike_previous(&doubtful)
    }

    /// Call it at the end of the text.
    pub fn check_rest(&mut self) -> Result<(), Error> {
        let rest = std::mem::take(&mut self.waiting);
        self.refuse_any_unlike_previous(&rest)
    }

    fn refuse_any_unlike_previous(&self, lines: &[Line]) -> Result<(), Error> {
        let Some(line) = lines.iter().find(|line| !self.previous.bears_out(line)) else {
            return Ok(());
        };
        let advice = "draw them, or put $ before this text if it is a comment";
        Err(line.place.error(format!(
            "{} names squares that the board does not show so; {advice}",
            line.text
        )))
    }
}

impl Drawing {
    /// Boards come by the million, so this reuses its memory. No prose is held against a huge one.
    fn copy(&mut self, claim: &Claim) {
        self.n = if claim.n <= MAX_GRID { claim.n } else { 0 };
        self.is_a_list = !matches!(claim.notation, Notation::Grid | Notation::Fen);
        if self.n > 0 {
            self.queens.clone_from(&claim.queens);
            self.blocked.clone_from(&claim.blocked);
        }
    }

    fn bears_out(&self, line: &Line) -> bool {
        let agrees_from = |base| {
            line.mentions
                .iter()
                .all(|mention| self.shows(mention, base))
        };
        self.n == 0 || agrees_from(1) || agrees_from(0)
    }

    fn shows(&self, mention: &Mention, base: u32) -> bool {
        if self.is_a_list && mention.role != Role::Blocked {
            return true;
        }
        let has = |spot: Spot| match mention.role {
            Role::Queen => self.queens.contains(&spot),
            Role::Blocked => self.blocked.contains(&spot),
            Role::Unsaid => self.queens.contains(&spot) || self.blocked.contains(&spot),
        };
        match &mention.name {
            Name::Word(word) => match Square::parse(word, self.n) {
                Ok(square) => has([square.row as u32, square.column as u32]),
                // Off the board, `i7` or `M1` is some other name.
                Err(_) => mention.role != Role::Blocked,
            },
            Name::Numbers(numbers) => {
                let from_zero: Vec<_> = numbers
                    .iter()
                    .map(|number| number.wrapping_sub(base))
                    .collect();
                let are_columns = from_zero.len() == self.n
                    && (0..)
                        .zip(&from_zero)
                        .all(|(row, &column)| has([row, column]));
                let are_pairs = from_zero
                    .chunks(2)
                    .all(|pair| pair.try_into().is_ok_and(has));
                let are_no_squares = mention.role != Role::Blocked
                    && numbers.iter().any(|&number| number as usize > self.n);
                are_columns || are_pairs || are_no_squares
            }
        }
    }
}

fn mentions_in(text: &str) -> Vec<Mention> {
    let terms = terms(text);
    let mut mentions = Vec::new();
    // In `a1 is blocked`, the role comes last.
    let first_role = terms.iter().find_map(role_of).unwrap_or(Role::Unsaid);
    let mut role = None;
    let mut at = 0;
    while let Some(term) = terms.get(at) {
        // `Blocked queens` is the name of a puzzle.
        let follows_a_role = at > 0 && role_of(&terms[at - 1]).is_some();
        if let Some(said) = role_of(term) {
            role = Some(if follows_a_role { Role::Unsaid } else { said });
        }
        // `1:12` could be a time of day.
        let is_late_square = role == Some(Role::Blocked) && term.text.matches(':').count() == 1;
        let run = run_of_numbers(text, &terms[at..], role.is_some());
        let role = role.unwrap_or(first_role);
        if is_square(term) || is_late_square {
            mentions.push(Mention {
                name: Name::Word(term.text.to_owned()),
                role,
            });
        } else if let Some(run) = run {
            let numbers = run
                .iter()
                .filter_map(|term| term.text.parse().ok())
                .collect();
            mentions.push(Mention {
                name: Name::Numbers(numbers),
                role,
            });
            at += run.len() - 1;
        }
        at += 1;
    }
    mentions
}

fn role_of(term: &Term) -> Option<Role> {
    if speaks_of_blocking(term.text) {
        Some(Role::Blocked)
    } else {
        term.is("queen queens").then_some(Role::Queen)
    }
}

/// The numbers with which `terms` begin, if they seem to be squares: `(1, 2)`, `row 1, column 2`, a
/// whole list of columns, or any two after a word that gives them a role.
fn run_of_numbers<'a>(text: &str, terms: &'a [Term<'a>], has_role: bool) -> Option<&'a [Term<'a>]> {
    let is_axis = |term: &Term| term.is("row col column");
    let mut length = terms
        .iter()
        .take_while(|term| term.is_small_number() || is_axis(term))
        .count();
    // As in `8 queens` or `2 solutions`.
    if terms
        .get(length)
        .is_some_and(|next| next.is("queens x solution solutions"))
    {
        length = length.saturating_sub(1);
    }
    let run = &terms[..length];
    let numbers = run.iter().filter(|term| term.is_small_number()).count();
    let [first, second, ..] = run else {
        return None;
    };
    // As in `Solution 1: 2 4 1 3` or `Puzzle 3 (1, 2)`.
    let is_ordinal = text[first.start + first.text.len()..second.start].contains([':', '(', '[']);
    let is_in_brackets = text[..first.start].trim_end().ends_with(['(', '[']);
    let is_marked = has_role || is_in_brackets || first.is("row");
    (!is_ordinal && (numbers >= FEWEST_QUEENS || (numbers >= 2 && is_marked))).then_some(run)
}
