//! Whether a line that no rule has read may be skipped, and what such prose says of the boards.

use super::fen;
use super::mentions::is_square;
use super::terms::{FEWEST_QUEENS, Kind, Term, count, is_mostly_one, terms};
use crate::notation::marks::{Alphabet, QUEENS};
use crate::notation::text::{Token, is_number, is_unseparated, tokens};

/// Whether a line has words, and nothing that could be a solution or a row, even a mistyped one.
pub fn is_prose(text: &str) -> bool {
    let terms = terms(text);
    let words = count(&terms, Kind::Word);
    let values = count(&terms, Kind::Value);
    let is_mostly_values = values > words + count(&terms, Kind::Letters).min(words) + 1;
    let names: Vec<_> = terms.iter().map(|term| term.text).collect();
    let is_prolog_query = text.trim_start_matches(['|', ' ']).starts_with("?-");
    let is_json = text.contains("\":") && text.contains(['{', '[']);
    let is_row = is_mostly_one(&names) || is_table_row(text);
    let has_solution = has_list(text, &terms) || has_board(text) || is_json;
    let is_short =
        |rest: &str| is_number(rest.trim_end_matches(':')) && rest.len() < FEWEST_QUEENS - 1;
    let is_ordinal = text.trim().strip_prefix('#').is_some_and(is_short);
    !has_solution && (is_prolog_query || is_ordinal || (words > 0 && !is_mostly_values && !is_row))
}

fn has_list(text: &str, terms: &[Term]) -> bool {
    let is_chain = |term: &Term| {
        term.kind == Kind::Value && term.text.split(['.', ':', '-', '/']).count() >= 4
    };
    let mut runs = terms.split(|term| term.kind == Kind::Word || term.kind == Kind::Letters);
    let has_run = runs.any(|run| count(run, Kind::Value) >= FEWEST_QUEENS);
    let bracketed = text
        .split_once('[')
        .map(|(_, rest)| self::terms(rest.split(']').next().unwrap_or(rest)));
    let has_array = bracketed.is_some_and(|terms| count(&terms, Kind::Value) >= FEWEST_QUEENS - 1);
    let is_file = |term: &Term| term.kind == Kind::Letters && term.text.len() == 1;
    let has_files = terms
        .windows(FEWEST_QUEENS)
        .any(|run| run.iter().all(is_file));
    let has_many_numbers =
        terms.iter().filter(|term| term.is_small_number()).count() >= 2 * FEWEST_QUEENS;
    let has_one_word = terms.iter().any(is_chain) || has_digits_of_solution(text);
    has_run || has_array || has_files || has_many_numbers || has_one_word
}

/// As in `Solution 1: 2413`. The same digits after `nodes:` are a statistic.
pub fn has_digits_of_solution(text: &str) -> bool {
    let [label @ .., last] = &terms(text)[..] else {
        return false;
    };
    let digits = last.text.bytes().filter(u8::is_ascii_digit).count();
    let is_after_label =
        last.kind == Kind::Value && text[..last.start].trim_end().ends_with([':', '=']);
    match label {
        _ if !is_after_label => false,
        [.., name, number] if is_number(number.text) => {
            name.kind == Kind::Word && digits + 1 >= FEWEST_QUEENS
        }
        [.., name] if name.is("queens") => is_unseparated(last.text),
        [.., name] => name.is("solution answer placement") && digits >= FEWEST_QUEENS,
        [] => false,
    }
}

/// Whether this is `#7`, `7.` or `Answer: 7`, for a `number` of 7.
pub fn is_heading_numbered(text: &str, number: u64) -> bool {
    let text = text.trim();
    let digits = match text.split_once(": ") {
        Some((name, digits)) if name.chars().all(char::is_alphabetic) => digits,
        _ => text
            .trim_start_matches('#')
            .trim_end_matches(['.', ':', ')']),
    };
    digits.len() < text.len() && is_number(digits) && digits.parse() == Ok(number)
}

/// Whether this is a heading that also lists the queens: `Queens at b4, d3, a2, c1:`, or
/// `Solution 1 (columns 2 4 1 3)`.
pub fn is_caption(text: &str) -> bool {
    let has_words = |text| count(&terms(text), Kind::Word) > 0;
    let aside = text
        .trim_end()
        .strip_suffix(')')
        .and_then(|text| text.split_once(" ("));
    let has_aside = aside.is_some_and(|(heading, aside)| {
        is_prose(heading) && !aside.contains('(') && has_words(aside)
    });
    (has_aside || (text.trim_end().ends_with(':') && has_words(text))) && !is_prose(text)
}

/// A row such as `.Q..`, a FEN position, or all the cells of a board run together.
pub fn has_board(text: &str) -> bool {
    let is_a_board = |word: &str| {
        let strangers = word
            .chars()
            .filter(|&character| !Alphabet::Usual.has(character))
            .count();
        let len = word.chars().count();
        // Besides one slip, the number of a heading may have run into it.
        len >= FEWEST_QUEENS.pow(2)
            && strangers <= 1 + len / 8
            && word.matches(['Q', '1']).count() > 2
    };
    if text.split_whitespace().any(is_a_board) {
        return true;
    }
    tokens(text, |character, _| ",;:='\"[]()".contains(character)).any(
        |Token { text: word, .. }| {
            let is_row = word.chars().all(|character| Alphabet::Usual.has(character))
                && word.contains(|character| QUEENS.contains(character));
            let strangers = word
                .chars()
                .filter(|&character| !fen::is_character(character))
                .count();
            let slashes = word.matches('/').count();
            let is_mistyped_fen = slashes >= 2 && word.contains('Q') && strangers <= 1;
            let is_fen = is_mistyped_fen || (slashes >= 3 && strangers == 0);
            is_fen || (is_row && word.chars().count() >= FEWEST_QUEENS)
        },
    )
}

/// A spreadsheet's row with a word in one cell, such as `NaN,0,0`.
fn is_table_row(text: &str) -> bool {
    let cells = text
        .split([',', ';', '\t'])
        .map(str::trim)
        .filter(|cell| !cell.is_empty());
    let is_mark = |cell: &&str| cell.parse().is_ok_and(|mark| Alphabet::Usual.has(mark));
    let marks = cells.clone().filter(is_mark).count();
    marks >= 2 && marks + 1 == cells.count()
}

/// Whether prose seems to say where a queen is. That is a caption only if the board is drawn as
/// well.
pub fn names_a_square(text: &str) -> bool {
    let terms = terms(text);
    let is_coordinate = |pair: &[Term]| {
        let is_size = text[pair[1].start + pair[1].text.len()..]
            .trim_start_matches([' ', '-'])
            .starts_with("queens");
        (pair[0].is("row col column") || pair[0].is_small_number())
            && pair[1].is_small_number()
            && !is_size
    };
    let is_like_a_fact = text.trim_end().ends_with(").") && text.contains(char::is_numeric);
    terms.iter().any(is_square) || terms.windows(2).any(is_coordinate) || is_like_a_fact
}

/// The number in `92 solutions`, `Total: 92` or `Solutions for n = 8: 92`, and the size if the line
/// has one.
pub fn stated_total(text: &str) -> Option<(u128, Option<usize>)> {
    let terms = terms(text);
    let is_size = |at: usize| {
        (at > 0 && terms[at - 1].is("n size"))
            || terms.get(at + 1).is_some_and(|next| next.is("queens x"))
    };
    let numbers = (0..terms.len()).filter(|&at| is_number(terms[at].text));
    let size = numbers
        .clone()
        .find(|&at| is_size(at))
        .and_then(|at| terms[at].text.parse().ok());
    let is_counted = |&at: &usize| {
        terms[at + 1..]
            .iter()
            .take(2)
            .any(|next| next.is("solutions solution"))
    };
    let is_labelled = |&at: &usize| {
        let is_bare_label = terms[..at]
            .iter()
            .all(|term| term.is("total count found number in is"));
        let is_after_sign = text[..terms[at].start].trim_end().ends_with([':', '=']);
        at > 0
            && at + 1 == terms.len()
            && (is_bare_label || (is_after_sign && terms.iter().any(|term| term.is("solutions"))))
    };
    let is_of_classes = terms
        .iter()
        .any(|term| term.is("unique fundamental rotation symmetry first time"));
    let at = numbers
        .filter(|&at| !is_size(at) && !is_of_classes)
        .find(|at| is_counted(at) || is_labelled(at))?;
    Some((terms[at].text.parse().ok()?, size))
}

/// Whether this is how `list` heads a board.
pub fn is_heading_of_list(text: &str) -> bool {
    let heading = text
        .split('(')
        .next()
        .unwrap_or_default()
        .trim_end_matches([',', ';', ' ', '\t']);
    let [first, second] = &terms(heading)[..] else {
        return false;
    };
    let is_numbered = first.is("solution") && is_number(second.text);
    heading.ends_with(second.text) && (is_numbered || (first.is("last") && second.is("solution")))
}
